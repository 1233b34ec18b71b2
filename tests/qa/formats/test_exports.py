"""One made-up scene, laid out as each tool exports it."""

from pathlib import Path

import numpy as np
import pytest

from boxscore import read
from boxscore.qa.formats.registry import FILE_FORMATS
from tests.qa.joining import align

FOLDER = Path(__file__).with_name("exports")
EXPORTS = {
    "coco.json": "coco",
    "coco-results.json": "coco",
    "yolo": "yolo",
    "voc": "voc",
    "cvat.xml": "cvat",
    "label-studio.json": "label-studio",
    "boxes.csv": "csv",
    "labelme": "labelme",
    "dota": "dota",
    "metadata.jsonl": "jsonl",
}


def test_every_format_has_an_export():
    # MOT names no pictures, and Parquet is no text: their tests make their own files.
    assert {*EXPORTS.values(), "mot", "parquet"} == set(FILE_FORMATS)


@pytest.mark.parametrize(("name", "format"), EXPORTS.items())
def test_each_export_holds_the_scene(name, format):
    annotations = read(FOLDER / name, box_format="xywh")
    joined = align(read(FOLDER / "coco.json"), annotations)
    side = joined.candidate
    assert (annotations.format, annotations.skipped) == (format, {})
    assert [joined.images.name[at] for at in side.image] == [
        "harbour.jpg",
        "harbour.jpg",
        "pier 2.jpg",
    ]
    assert [joined.classes[at] for at in side.label] == ["boat", "buoy", "boat"]
    expected = [[32, 48, 352, 240], [480, 360, 544, 456], [100, 125, 700, 375]]
    np.testing.assert_allclose(side.coordinates, expected, atol=1e-3)
