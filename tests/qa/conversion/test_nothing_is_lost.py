"""Whatever a file holds is in the output or counted as lost, and nothing is made up."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxscore import AnnotationSet, read
from boxscore.qa.conversion.convert import WRITTEN_FORMATS
from tests.qa.conversion import exporters
from tests.qa.conversion.exporters import FRAMES, HEIGHT, WIDTH, boxes

TRACKS = {"tracks": lambda box: box.track}
OCCLUDED = {"attributes.occluded": lambda box: box.occluded}
DESCRIBED = OCCLUDED | {"attributes.colour": lambda box: box.colour}
# For each exporter: the values that it gives each box, and what else it holds, given the boxes.
HELD = {
    "coco": (DESCRIBED | TRACKS, lambda rows: {"segmentation": sum(b.occluded for b in rows)}),
    "cvat": (DESCRIBED, lambda rows: {"polygon": FRAMES}),
    "cvat_video": (DESCRIBED | TRACKS, lambda rows: {}),
    "voc": (DESCRIBED, lambda rows: {"part": len(rows)}),
    "label_studio": (DESCRIBED, lambda rows: {"data.batch": FRAMES}),
    "labelme": (DESCRIBED, lambda rows: {"circle": FRAMES}),
    "table": (DESCRIBED | TRACKS, lambda rows: {}),
    "mot": (
        TRACKS | {"attributes.visibility": lambda b: 0.25 if b.occluded else 1.0},
        lambda _: {},
    ),
    "yolo": (TRACKS | {"confidence": lambda box: 0.5}, lambda rows: {}),
    "dota": ({"attributes.difficult": lambda box: box.occluded}, lambda rows: {"gsd": FRAMES}),
}
HOLD_ATTRIBUTES = ("coco", "voc", "cvat", "label-studio", "csv", "parquet")
HOLD_TRACKS = ("coco", "voc", "cvat", "csv", "parquet")


def spelled(value):
    return None if value is None or value != value else str(value).lower()


def values_by_box(annotations, what):
    """Returns the sorted (class, left, top, width, value) of each box."""
    columns = {"tracks": annotations.tracks, "confidence": annotations.confidence}
    columns |= {f"attributes.{name}": one for name, one in annotations.attributes.items()}
    values = [None] * len(annotations) if columns.get(what) is None else columns[what].tolist()
    edges = annotations.boxes * ([WIDTH, HEIGHT] * 2 if annotations.normalized else 1)
    rows = zip(annotations.label, edges.round(3).tolist(), values, strict=True)
    return sorted(((annotations.classes[at], *box, spelled(one)) for at, box, one in rows), key=str)


@pytest.mark.parametrize("exporter", HELD)
@settings(max_examples=8)
@given(rows=boxes())
def test_what_a_file_held_is_written_or_counted(tmp_path_factory, exporter, rows):
    folder, (per_box, others) = tmp_path_factory.mktemp("set"), HELD[exporter]
    original = read(getattr(exporters, exporter)(rows, folder / "in"))
    for output in WRITTEN_FORMATS:
        lost = original.write(folder / output, output, image_size=(WIDTH, HEIGHT)).lost
        again = read(folder / output)
        assert {what: lost.get(what, 0) for what in others(rows)} == others(rows)
        for what, value_of in per_box.items():
            holders = HOLD_TRACKS if what == "tracks" else HOLD_ATTRIBUTES
            values = [value_of(box) if output in holders else None for box in rows]
            expected = [
                (b.label, *map(float, b.edges), spelled(v))
                for b, v in zip(rows, values, strict=True)
            ]
            assert values_by_box(again, what) == sorted(expected, key=str), (output, what)
            given_values = [value_of(box) for box in rows if value_of(box) is not None]
            count = len(set(given_values) if what == "tracks" else given_values)
            assert lost.get(what, 0) == (0 if output in holders else count), (output, what)
        required = {"occluded", "keyframe"} if output == "cvat" else set()
        assert set(again.attributes) <= set(original.attributes) | required


def everything(annotations):
    """Returns all that a set says about each box, in no order."""
    columns = [annotations.boxes.round(6), annotations.turns, annotations.tracks, annotations.ids]
    columns = [
        one.tolist()
        for one in columns[: 3 if annotations.format == "csv" else 4]
        if one is not None
    ]
    columns += [annotations.attributes[name].tolist() for name in sorted(annotations.attributes)]
    images = [annotations.images[at] for at in annotations.image]
    labels = [annotations.classes[at] for at in annotations.label]
    return sorted(zip(images, labels, *columns, strict=True), key=str)


@pytest.mark.parametrize("exporter", ["coco", "cvat", "label_studio", "table"])
@settings(max_examples=15)
@given(rows=boxes(angles=(0, 0, 30)), cut=st.integers(1, FRAMES - 1))
def test_a_set_in_parts_is_the_set_as_a_whole(tmp_path_factory, local, exporter, rows, cut):
    folder, export = tmp_path_factory.mktemp("set"), getattr(exporters, exporter)
    whole = read(export(rows, folder / "whole"))
    for split, frames in (("train", range(cut)), ("val", range(cut, FRAMES))):
        export([box for box in rows if box.frame in frames], folder / "parts" / split, frames)
    parts = read(folder / "parts")
    if exporter != "label_studio":  # A part without a rotation has no pivots.
        assert everything(parts) == everything(whole)
    report = local.compare(whole, parts, iou=0.999999)
    assert (report.tp, len(report.findings)) == (len(rows), 0)
    assert sorted(parts.attributes) == sorted(whole.attributes)
    assert (parts.skipped, parts.unread) == (whole.skipped, whole.unread)
    assert parts.class_ids == whole.class_ids or exporter != "coco"
    assert parts.splits.tolist() == [
        "train" if int(name[6:12]) < cut else "val" for name in parts.images
    ]


def test_a_model_stays_a_model_in_parts(save, tmp_path):
    value = {"x": 1, "y": 1, "width": 9, "height": 9, "rectanglelabels": ["car"]}
    result = [{"type": "rectanglelabels", "from_name": "label", "to_name": "image", "value": value}]
    for split in ("train", "val"):
        work = {"annotations": [{"completed_by": 4, "result": result, "ground_truth": True}]}
        save(
            f"{split}.json",
            [{"data": {"image": f"{split}.jpg"}, "predictions": [{"result": result}]} | work],
        )
    both = read(tmp_path)
    assert [(one.name, one.is_model) for one in both.annotators] == [
        ("4", False),
        ("predictions", True),
        ("ground-truth", False),
    ]
    assert [len(both.by(who)) for who in ("4", "predictions", "ground-truth")] == [2, 2, 2]


@pytest.mark.parametrize("output", WRITTEN_FORMATS)
def test_splits_survive_every_format(tmp_path, output):
    rows = [exporters.Box(frame, 1, 60, 70, False, None) for frame in range(2)]
    exporters.coco(rows[:1], tmp_path / "in/train/_annotations", [0])
    exporters.coco(rows[1:], tmp_path / "in/valid/_annotations", [1])
    assert "splits" not in read(tmp_path / "in").write(tmp_path / "out", output).lost
    assert read(tmp_path / "out").splits.tolist() == ["train", "val"]


def test_every_key_that_coco_holds_is_kept_or_counted(save, tmp_path):
    many = {f"key {at}": at for at in range(40)} | {'odd "key"': 1, "keypoints": [1, 2, 2]}
    annotation = {"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 2, 30, 40], "area": 5}
    annotation["attributes"] = {"rotation": "left", "tags": ["a", "b"], "nested": {"a": 1}}
    document = {
        "info": {"year": ""},
        "licenses": [{"id": 1, "name": "CC BY"}],
        "images": [{"id": 1, "file_name": "a.jpg", "width": 64, "height": 48, "license": 1}],
        "categories": [{"id": 1, "name": "car", "supercategory": "vehicle", "skeleton": [[1, 2]]}],
        "annotations": [annotation | many],
    }
    original = read(save("in.json", document))
    assert original.boxes.tolist() == [[1, 2, 31, 42]]
    unread = [*many, "licenses", "images.license", "categories.skeleton", "attributes.nested"]
    assert original.write(tmp_path / "out.json").lost == dict.fromkeys(unread, 1)
    written = json.loads((tmp_path / "out.json").read_text())
    assert written["annotations"][0]["attributes"] == {"rotation": "left", "tags": ["a", "b"]}
    assert (written["annotations"][0]["area"], written["categories"][0]["supercategory"]) == (
        5,
        "vehicle",
    )
    assert {"area", "supercategory"} < original.write(tmp_path / "out.csv").lost.keys()


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize(
    "names", [["1", "1.0"], ["1.0", "2.0"], ["a\u00a0b", "a b"], ["'1.0'", "''x''"], ["007", "7"]]
)
def test_a_table_gives_back_the_same_names(tmp_path, names, suffix):
    AnnotationSet.from_arrays(names, names, [[0, 0, 5, 5]] * 2, format="xyxy").write(
        tmp_path / f"a{suffix}"
    )
    again = read(tmp_path / f"a{suffix}")
    assert sorted(again.images) == sorted(again.classes) == sorted(names)


def test_attributes_may_be_called_like_a_table_s_own_columns(tmp_path):
    attributes = {name: [name] for name in ("id", "label", "score", "a_b", "a b", "=x,y")}
    AnnotationSet.from_arrays(
        ["a"], ["car"], [[0, 0, 5, 5]], format="xyxy", attributes=attributes
    ).write(tmp_path / "a.csv")
    again = read(tmp_path / "a.csv")
    assert {name: one.tolist() for name, one in again.attributes.items()} == attributes
    assert (again.classes, again.ids.tolist()) == (["car"], [0])


@pytest.mark.parametrize("name", ["video_0001.xml", "video_0007.xml", "video_0055.xml", ""])
def test_real_tracks_go_to_coco_and_back(corpus, tmp_path, name):
    original = read(corpus / "jaad" / name)
    assert original.write(tmp_path / "a.json").lost == {}
    lost = read(tmp_path / "a.json").write(tmp_path / "a.xml").lost
    again = read(tmp_path / "a.xml")

    def by_frame(one):
        columns = [one.sequences[one.image], one.frames[one.image], one.tracks, one.boxes]
        columns += [np.array(one.classes)[one.label], *map(one.attributes.get, original.attributes)]
        return sorted(zip(*(column.tolist() for column in columns), strict=True), key=str)

    assert by_frame(again) == by_frame(original)
    assert len(original.attributes) == 11
    # One file for three videos is a project, which names its frames by numbering them on.
    assert set(lost) == (set() if name else {"image names"})
