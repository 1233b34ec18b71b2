"""Each case shows what its lesson says."""

import math

import pytest
from playwright.sync_api import expect


def across(page, case, read):
    page.tab.locator("#cases").select_option(case)
    values = []
    for button in page.tab.locator("#variants button").all():
        button.click()
        assert button.get_attribute("aria-pressed") == "true"
        values.append(read(page.settled()))
    return values


def table(page, case, kind):
    rows = across(page, case, lambda shown: shown.numbers(kind))
    return {name: [row[name] for row in rows] for name in rows[0]}


def test_grades(page):
    grades = across(page, "Grades", lambda shown: shown.tab.inner_text("#grade"))
    assert grades == ["poor", "good", "excellent"]


def test_equal_l2_distance(page):
    def read(shown):
        return math.dist(shown.box("pred"), shown.box("target")), shown.numbers("score")["iou"]

    distances, ious = zip(*across(page, "IoU: equal L2 distance", read), strict=True)
    assert distances == (30,) * 4
    assert len(set(ious)) == 4


def test_giou(page):
    apart = table(page, "GIoU: no overlap", "loss")
    assert (apart["iou"], apart["log_iou"]) == ([1, 1], [math.inf] * 2)
    assert apart["giou"][0] < apart["giou"][1]
    failing = table(page, "GIoU: where it fails", "score")
    collapses = [a == b for a, b in zip(failing["iou"], failing["giou"], strict=True)]
    assert collapses == [False, True, True]


def test_diou_and_ciou(page):
    placed = table(page, "DIoU: centre distance", "loss")
    assert placed["iou"] == placed["giou"] == [0.75] * 3
    assert placed["diou"] == pytest.approx([0.81, 0.77, 0.75], abs=0.005)
    shaped = table(page, "CIoU: aspect ratio", "loss")
    assert shaped["diou"] == [0.75] * 3
    assert min(shaped["ciou"][:2]) > shaped["ciou"][2]


def test_tiny_objects_and_containment(page):
    tiny = table(page, "NWD: tiny objects", "score")
    assert (len(set(tiny["nwd"])), len(set(tiny["iou"])), tiny["iou"][0]) == (1, 4, 0)
    inside = table(page, "IoA and IoS: containment", "score")
    assert (inside["ioa"], inside["ios"]) == ([1, 0.5, 0.192], [1, 0.5, 1])


def test_rotated_boxes(page):
    turned = table(page, "Rotated boxes", "score")
    assert turned["iou"][1:] == [0.2, 0.7071]
    assert turned["probiou"][2] == 1


def test_a_lesson_goes_when_its_boxes_do(page):
    lesson, pressed = page.tab.locator("#lesson"), page.tab.get_by_role("button", pressed=True)
    page.choose("GIoU: no overlap", "Far").tab.select_option("#format", "xywh")
    page.tab.reload()
    expect(lesson).to_contain_text("near from far")
    expect(lesson).to_be_visible()
    expect(pressed).to_have_text("Far")
    for text in ("117", ""):
        page.fields("pred").first.fill(text)
        expect(lesson).to_be_hidden()
        expect(pressed).to_have_count(0)


def test_back_returns_from_the_examples_to_ones_own_boxes(page):
    page.enter("xywh", [1, 2, 3, 4], [2, 2, 3, 4]).choose("GIoU: no overlap", "Far")
    assert page.box("pred") == [116, 85, 40, 30]
    page.tab.go_back()
    expect(page.fields("pred").first).to_have_value("1")
