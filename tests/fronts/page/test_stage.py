"""Drawing the boxes, and changing them by mouse, finger and keys."""

import subprocess

import pytest
from playwright.sync_api import expect

from tests.fronts.page.playground import PHONE

PRED, TARGET = [56, 42, 146, 108], [32, 24, 128, 96]


@pytest.mark.parametrize(
    ("start", "end", "pred", "target"),
    [
        ((100, 70), (90, 75), [46, 47, 136, 113], TARGET),
        ((40, 32), (50, 30), PRED, [42, 22, 138, 94]),
        ((146, 108), (120, 100), [56, 42, 120, 100], TARGET),
        ((32, 60), (20, 70), PRED, [20, 24, 128, 96]),
        ((146, 108), (10, 10), [56, 42, 56, 42], TARGET),
        ((80, 20), (85, 25), PRED, [37, 29, 133, 101]),
    ],
    ids=["move", "move target", "corner", "edge", "past the opposite corner", "by its name"],
)
def test_mouse(page, remote, start, end, pred, target):
    page.drag(start, end)
    page.tab.mouse.move(*page.on_screen(100, 60))
    assert page.boxes() == (pred, target)
    page.assert_agrees_with(remote)


def test_a_box_inside_the_other_can_be_grabbed(page):
    for variant, side in (("Prediction inside", "pred"), ("Target inside", "target")):
        page.choose("IoA and IoS: containment", variant).drag((70, 50), (72, 53))
        assert page.box(side) == [60, 43, 84, 63]


def test_a_box_shrunk_to_a_point_can_be_pulled_open(page):
    page.drag((146, 108), (10, 10))
    page.drag((60, 46), (80, 56))
    assert page.box("pred") == [56, 42, 76, 52]


def test_the_stage_refits_only_after_the_drag(page):
    target = page.rectangle("#target")
    page.tab.mouse.move(*page.on_screen(100, 70))
    page.tab.mouse.down()
    page.tab.mouse.move(*page.on_screen(170, 70), steps=3)
    page.tab.keyboard.press("Shift")
    assert page.settled().rectangle("#target") == target
    page.tab.mouse.up()
    assert page.box("pred") == [126, 42, 216, 108]
    page.assert_is_fitted()


def test_dragging_normalized_boxes_gives_short_decimals(page):
    page.enter("xywh", [0.41, 0.3, 0.2, 0.1], [0.5, 0.35, 0.2, 0.2])
    page.drag((0.45, 0.33), (0.47, 0.36))
    assert page.texts("pred") == ["0.43", "0.33", "0.2", "0.1"]


def test_a_rotated_box_is_resized_along_its_own_sides_and_turned(page, remote):
    page.choose("Rotated boxes", "90°").drag((80, 108), (85, 98))
    assert page.box("pred") == [80, 55, 86, 32, 90]
    knob = page.tab.locator("#target .knob")
    knob.hover(force=True)
    page.tab.mouse.down()
    page.tab.mouse.move(*page.on_screen(120, 20))
    page.tab.mouse.up()
    page.tab.keyboard.press("r")
    assert page.box("target") == [80, 60, 96, 32, 46]
    page.assert_agrees_with(remote)


def test_touch_moves_and_resizes_and_scrolls_only_away_from_the_boxes(visit, server, remote):
    page = visit(server.url, **PHONE)
    page.swipe((90, 70), (85, 55), (80, 40))
    assert page.box("pred") == [46, 12, 136, 78]
    page.swipe((30, 98), (25, 108), (20, 118))
    assert page.box("target") == [22, 24, 128, 116]
    assert page.tab.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 360]
    page.assert_agrees_with(remote)
    page.swipe((165, 120), (165, 90), (165, 60))
    page.tab.wait_for_function("() => scrollY > 0")


def test_a_finger_moves_the_tiny_box_that_it_touches(visit, server):
    page = visit(f"{server.url}/#xyxy/64,44,66,46/62,42,64,44", **PHONE)
    page.swipe((65, 45), (70, 50), (75, 55))
    page.swipe((63, 43), (70, 50), (76, 53))
    assert page.boxes() == ([74, 54, 76, 56], [75, 52, 77, 54])
    page.swipe((75, 55), (70, 60), (65, 65))
    assert page.boxes() == ([64, 64, 66, 66], [75, 52, 77, 54])


@pytest.mark.parametrize(("width", "height"), [(360, 640), (740, 360)])
def test_a_phones_first_screen_has_the_stage_and_every_score(visit, server, width, height):
    page = visit(server.url, **PHONE | {"viewport": {"width": width, "height": height}})
    for part in ("#stage", "#grade", "table"):
        expect(page.tab.locator(part)).to_be_in_viewport(ratio=0.99)


def test_keyboard(page, remote):
    page.fields("target").last.focus()
    keys = "ArrowUp", "Tab", "ArrowRight", "ArrowUp", "Shift+ArrowLeft", "Tab", "Shift+ArrowDown"
    for key in keys:
        page.tab.keyboard.press(key)
    assert page.boxes() == ([57, 41, 146, 107], [32, 24, 128, 98])
    page.assert_agrees_with(remote)
    expect(page.tab.locator("#spoken")).to_have_text(f"IoU {page.column('score')['iou']}, poor")


def test_the_drawing_follows_the_boxes(page):
    page.drag((100, 70), (90, 75))
    for id, box in {
        "pred": (46, 47, 136, 113),
        "target": TARGET,
        "enclosure": (32, 24, 136, 113),
        "distance": (80, 60, 91, 80),
    }.items():
        expected = [*page.on_screen(*box[:2]), *page.on_screen(*box[2:])]
        assert page.rectangle(f"#{id}") == pytest.approx(expected, abs=1.5), id


def test_a_positive_angle_is_drawn_counter_clockwise(page):
    page.choose("Rotated boxes", "30°")
    assert page.rectangle("#pred .knob")[1] < page.rectangle("#target .knob")[1]


def test_it_prints_on_one_sheet(page, program):
    page.enter("xywh", [1280.5, 300, 200, 100], [1300, 320, 200, 100])
    command = [program("pdftotext"), "-", "-"]
    text = subprocess.check_output(command, input=page.tab.pdf()).decode()
    assert text.count("\f") == 1
    assert {"1280.5", "Prediction", *page.column("score").values()} <= set(text.split())
    assert "Copy" not in text
