"""Findings that go back into the labeling tool."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

from boxscore import AnnotationSet, read

NAME = "/data/upload/1/0a1b2c3d-street.jpg"


def region(id, label, x):
    box = {"x": x, "y": 10, "width": 10, "height": 20, "rotation": 0}
    shared = {"id": id, "to_name": "photo", "original_width": 200, "original_height": 100}
    return [
        shared | {"from_name": "shape", "type": "rectangle", "value": box},
        shared | {"from_name": "kind", "type": "labels", "value": box | {"labels": [label]}},
    ]


@pytest.fixture
def gold():
    images, boxes = ["street.jpg", "street.jpg", "undone.jpg"], [[20, 10, 40, 30], [60, 50, 80, 90]]
    return AnnotationSet.from_arrays(
        images, ["car", "<bus>", "car"], [*boxes, boxes[0]], format="xyxy"
    )


def test_predictions_use_the_project_s_tasks_tags_and_classes(local, gold, save, tmp_path):
    result = region("a", "<bus>", 10) + region("b", "Auto", 70)
    export = save(
        "a.json", [{"id": 41, "data": {"photo": NAME}, "annotations": [{"result": result}]}]
    )
    report = local.compare(gold, export, rename_classes={"Auto": "car"})
    notes = report.write_findings(path := tmp_path / "fix.json", "label-studio")
    [prediction] = json.loads(path.read_text())
    boxes, labels = prediction["result"][::2], prediction["result"][1::2]
    assert (prediction["task"], prediction["model_version"]) == (41, "boxscore")
    assert {(one["to_name"], one["from_name"], one["type"]) for one in boxes + labels} == {
        ("photo", "shape", "rectangle"),
        ("photo", "kind", "labels"),
    }
    assert {
        one["meta"]["text"][0]: (one["value"]["x"], *one["value"]["labels"]) for one in labels
    } == {
        "Missing: draw this <bus>.": (30, "<bus>"),
        "Extra: delete this Auto.": (70, "Auto"),
        "Wrong class: change <bus> to Auto.": (10, "Auto"),
    }
    assert "Left out 1 finding" in notes[0]
    assert "import/predictions" in notes[1]


@pytest.fixture
def frames(save):
    box = '<box label="car" xtl="{}" ytl="10" xbr="{}" ybr="30"/>'
    street = f'<image id="7" name="x/street.jpg" width="200" height="100">{box.format(20, 52)}'
    undone = '<image id="3" name="x/undone.jpg" width="200" height="100"/>'
    return save("a.xml", f"<annotations>{undone}{street}{box.format(9, 5)}</image></annotations>")


def test_cvat_gets_its_own_frames_and_names(local, gold, frames, tmp_path):
    local.compare(gold, frames).write_findings(path := tmp_path / "fix.xml", "cvat")
    root = ElementTree.parse(path).getroot()
    assert {
        (image.get("id"), image.get("name"), box.get("xtl"), box.findtext("attribute"))
        for image in root.iter("image")
        for box in image
    } == {
        ("3", "x/undone.jpg", "20.0", "Missing: draw this car."),
        ("7", "x/street.jpg", "60.0", "Missing: draw this <bus>."),
        ("7", "x/street.jpg", "20.0", "Loose: fit the car box to this one."),
        (
            "7",
            "x/street.jpg",
            "5.0",
            "Invalid: this car box has a negative width. Redraw or delete it.",
        ),
    }
    assert {one.text for one in root.iterfind(".//label//attribute/name")} == {"boxscore"}


def test_a_frame_s_number_is_never_taken_for_a_task_s(local, gold, frames, tmp_path):
    local.compare(gold, frames).write_findings(path := tmp_path / "fix.json", "label-studio")
    tasks = read(path, annotator="predictions:boxscore")
    assert (tasks.images, len(tasks)) == (["x/street.jpg", "x/undone.jpg"], 4)
    np.testing.assert_allclose(tasks.boxes[-1], [0.1, 0.1, 0.2, 0.3])


@pytest.mark.parametrize(("tool", "name"), [("cvat", "fix.xml"), ("label-studio", "fix.json")])
def test_a_check_and_a_clean_comparison_go_back_too(local, gold, frames, tmp_path, tool, name):
    local.check(frames).write_findings(tmp_path / name, tool)
    assert "Suspicion: 1.00" in (tmp_path / name).read_text()
    local.compare(gold, gold).write_findings(tmp_path / name, tool)
    assert len(read(tmp_path / name)) == 0
