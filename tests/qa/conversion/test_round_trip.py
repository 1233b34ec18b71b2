"""What is written is read back, by boxscore and by others."""

import csv
import json

import numpy as np
import pytest
import supervision as sv
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools.coco import COCO

from boxscore import AnnotationSet, read
from boxscore.errors import InvalidRequestError, UnknownSizeError
from boxscore.qa.conversion.convert import WRITTEN_FORMATS
from tests.servers import ROOT

NAMES = ["car", "a b", "<&>\"'", "=1+1", "-x", "猫", "a,b;=c", "no", "a: #b", "]]>", "Total", "50%"]
SIDE = st.floats(2, 90).map(lambda side: round(side, 3))
ANGLE = st.sampled_from([0, 0, 30, -12.5, 90, 181])
BOX = st.tuples(st.floats(100, 500), st.floats(100, 300), SIDE, SIDE, ANGLE)


def scene(images, labels, boxes, every=(), **more):
    every = list(dict.fromkeys([*images, *every]))
    more = {"format": "xyxy", "sizes": dict.fromkeys(every, (640, 400)), "all_images": every} | more
    return AnnotationSet.from_arrays(images, labels, boxes, **more)


@pytest.mark.parametrize("format", WRITTEN_FORMATS)
@settings(max_examples=30)
@given(
    rows=st.lists(
        st.tuples(st.sampled_from(NAMES), st.sampled_from(NAMES), BOX),
        max_size=6,
        unique_by=lambda row: row[:2],
    ),
    empty=st.sampled_from(NAMES),
    turns=st.booleans(),
)
def test_a_set_is_read_back_with_the_same_boxes(
    local, tmp_path_factory, format, rows, empty, turns
):
    images, labels = [f"{row[0]}.jpg" for row in rows], [row[1] for row in rows]
    boxes = np.array([row[2] for row in rows]).reshape(-1, 5) * [1, 1, 1, 1, turns]
    original = scene(images, labels, boxes, [f"{empty}.jpg"], format="cxcywhr")
    original.write(path := tmp_path_factory.mktemp("set") / "out", format)
    again = read(path)
    assert (again.format, len(again), len(again.images)) == (
        format,
        len(rows),
        len(original.images),
    )
    report = local.compare(original, again, iou=0.999999)
    assert (report.tp, report.alignment.images_not_in_candidate) == (len(rows), 0)


@pytest.mark.parametrize("format", ["yolo", "voc"])
def test_names_never_choose_where_a_file_lands(tmp_path, format):
    names = ["../../a.jpg", "/tmp/a.jpg", "..", ".hidden.png", "b.jpg", "B.png", "nul.jpg", "C:\\x"]
    names += ["é" * 300 + ".jpg", "x\0\udce9.jpg", "c.jpg", "C.jpg", "classes.jpg", "d/"]
    folder = tmp_path / "inner/out"
    folder.parent.mkdir()
    notes = scene(names, ["\x07"] * len(names), [[1, 2, 30, 40]] * len(names)).write(folder, format)
    files = [one for one in tmp_path.rglob("*") if one.is_file() and one.name != "data.yaml"]
    assert {one.parent for one in files} == {folder / "labels" if format == "yolo" else folder}
    assert len({one.name.casefold() for one in files}) == len(read(folder)) == len(names)
    assert "escapes" in notes[0]
    assert "needed another name" in notes[1]


def test_a_spreadsheet_sees_no_formula(tmp_path):
    scene(["=a.jpg"], ["@b;+c"], [[-1, 2, 3, 4]]).write(path := tmp_path / "a.csv")
    assert list(csv.reader(path.read_text().splitlines()))[1][:3] == ["'=a.jpg", "'@b;'+c", "-1.0"]


@pytest.mark.parametrize(
    ("format", "lost"),
    [
        ("coco", ["annotator"]),
        ("yolo", ["confidence", "crowd", "annotator"]),
        *((name, ["crowd", "annotator"]) for name in ("voc", "cvat", "label-studio")),
        ("csv", []),
        ("parquet", []),
    ],
)
def test_what_a_format_cannot_hold_is_counted(tmp_path, format, lost):
    more = {"confidences": [0.25, 1], "crowd": [True, False], "annotators": ["ann"] * 2}
    original = scene(["a.jpg"] * 2, ["car"] * 2, [[1, 2, 30, 40], [1, 2, np.nan, 4]], **more)
    note, *_ = original.write(tmp_path / "out", format)
    again = read(tmp_path / "out")
    kept = {
        "confidence": again.confidence.tolist() == [0.25],
        "crowd": again.crowd.all(),
        "annotator": [one.name for one in again.annotators] == ["ann"],
    }
    assert (
        [what for what in kept if not kept[what]] == [what for what in kept if what in note] == lost
    )
    assert "invalid box (1)" in note


def test_sizes_are_needed_only_to_change_the_unit(save, tmp_path):
    fractions = read(save("in/a.txt", "3 .5 .5 .25 .5\n").parent)
    fractions.write(tmp_path / "yolo", "yolo")
    assert (tmp_path / "yolo/labels/a.txt").read_text() == "3 0.5 0.5 0.25 0.5\n"
    with pytest.raises(UnknownSizeError, match="COCO holds pixels"):
        fractions.write(tmp_path / "a.json")
    fractions.write(tmp_path / "a.json", image_size="80x40")
    assert json.loads((tmp_path / "a.json").read_text())["annotations"][0]["bbox"] == [
        30,
        10,
        20,
        20,
    ]
    with pytest.raises(UnknownSizeError, match="YOLO holds fractions"):
        scene(["a"], ["car"], [[1, 2, 30, 40]], sizes=None).write(tmp_path / "b", "yolo")
    assert not (tmp_path / "b").exists()


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        ("new", None, "does not say which format"),
        ("a.json", "cvat", "would hold XML"),
        ("a.zip", "voc", "name a new or empty one"),
        ("full", "yolo", "name a new or empty one"),
        ("full", "coco", "is a folder"),
    ],
)
def test_an_output_that_would_mislead_or_destroy_is_refused(save, tmp_path, name, format, message):
    save("full/mine.txt", "mine")
    with pytest.raises(InvalidRequestError, match=message):
        scene(["a"], ["car"], [[1, 2, 30, 40]]).write(tmp_path / name, format)
    assert sorted(one.name for one in tmp_path.rglob("*")) == ["full", "mine.txt"]


def test_others_read_it(tmp_path):
    from PIL import Image

    (pictures := tmp_path / "images").mkdir()
    for name in ("a.jpg", "empty.jpg"):
        Image.new("RGB", (640, 400)).save(pictures / name)
    boxes = [[10, 20, 110, 220], [300, 50, 340, 90]]
    original = scene(["a.jpg"] * 2, ["car", "a & b"], boxes, ["empty.jpg"])
    for name, format in (("a.json", None), ("yolo", "yolo"), ("voc", "voc")):
        original.write(tmp_path / name, format)
    coco, theirs = COCO(tmp_path / "a.json"), sv.DetectionDataset
    assert [one["bbox"] for one in coco.anns.values()] == [[10, 20, 100, 200], [300, 50, 40, 40]]
    yolo = str(pictures), str(tmp_path / "yolo/labels"), str(tmp_path / "yolo/data.yaml")
    for dataset, shift in [
        (theirs.from_coco(str(pictures), str(tmp_path / "a.json")), 0),
        (theirs.from_yolo(*yolo), 0),
        (
            theirs.from_pascal_voc(str(pictures), str(tmp_path / "voc")),
            [1, 1, 0, 0],
        ),  # It counts from 1.
    ]:
        found = dataset.annotations[str(pictures / "a.jpg")]
        assert (len(dataset), [dataset.classes[at] for at in found.class_id]) == (
            2,
            ["car", "a & b"],
        )
        np.testing.assert_allclose(found.xyxy + shift, boxes, atol=1e-3)

    turned = scene(["a.jpg"], ["car"], [[5, 5.5, 5, 10, 36.8699]], format="cxcywhr")
    turned.write(tmp_path / "obb", "yolo")
    dataset = theirs.from_yolo(yolo[0], str(tmp_path / "obb/labels"), yolo[2], is_obb=True)
    corners = dataset.annotations[str(pictures / "a.jpg")].data["xyxyxyxy"]
    np.testing.assert_allclose(corners, [[[0, 3], [4, 0], [10, 8], [6, 11]]], atol=1e-3)


@pytest.mark.parametrize("format", ["coco", "csv", "parquet"])
def test_a_results_list_still_fits_its_data_set(local, tmp_path, format):
    exports = ROOT / "tests/qa/formats/exports"
    results = read(exports / "coco-results.json")
    results.write(tmp_path / "out", format)
    assert local.compare(exports / "coco.json", tmp_path / "out", iou=0.9999).f1 == 1
    with pytest.raises(InvalidRequestError, match="ids of images and no names"):
        results.write(tmp_path / "a.xml")


def test_numbers_and_absent_classes_do_not_become_names(save, tmp_path):
    numbered = read(save("a.csv", "image,class_id,x1,y1,x2,y2\na,10,0,0,4,4\na,2,0,0,4,4"))
    numbered.write(tmp_path / "yolo", "yolo", image_size=(8, 8))
    assert (tmp_path / "yolo/labels/a.txt").read_text().split()[::5] == ["10", "2"]
    assert "--classes" in numbered.write(tmp_path / "a.json")[0]
    assert read(tmp_path / "a.json").class_ids == [2, 10]
    numbered.write(tmp_path / "b.csv")
    assert not read(tmp_path / "b.csv").dataset.classes.has_names
    read(save("c.csv", "image,x1,y1,x2,y2\na,0,0,4,4")).write(tmp_path / "c.parquet")
    assert not read(tmp_path / "c.parquet").dataset.classes.has_labels
