"""The curves of precision against recall."""

import numpy as np

from boxscore import AnnotationSet
from tests.qa.scenes import SAMPLE, jittered, scattered, set_of


def names(page):
    return page.locator(".curve > button").all_inner_texts()


def test_a_curve_shows_the_precision_under_the_pointer(show, local):
    boxes = [(name, "<i>car", (0, 0, 9, 9)) for name in "abcd"]
    found = [boxes[0], ("a", "<i>car", (50, 50, 59, 59)), boxes[1]]
    report = local.compare(set_of(boxes), set_of(found, confidences=[3, 2, 1]), ap_protocol="voc")
    page = show(report)
    assert "Pascal VOC's average precision, at IoU 0.5" in page.inner_text("#totals")
    assert names(page) == ["<i>car"]
    curve = page.locator(".curve").last
    assert curve.locator("small").inner_text() == "AP 0.417"
    line = curve.locator(".line").evaluate("path => path.getBBox().width")
    assert line == 50
    curve.scroll_into_view_if_needed()
    square = curve.locator(".grid").bounding_box()
    for share, precision in [(0.1, 100), (0.4, 67), (0.9, 0)]:
        page.mouse.move(square["x"] + share * square["width"], square["y"] + 20)
        assert curve.locator("small").inner_text().startswith(f"{precision}% at recall")


def test_many_classes_are_searched_and_drawn_a_few_at_a_time(show, local):
    images, _, boxes = scattered(images=120, per_image=20)
    labels = [f"jar {at % 1200}" for at in range(len(boxes))]
    confidences = np.random.default_rng(0).random(len(boxes))
    sets = (
        AnnotationSet.from_arrays(images, labels, one, format="xyxy", confidences=confidences)
        for one in (boxes, jittered(boxes, 0.1))
    )
    report = local.compare(*sets, ap=True)
    page = show(report)
    assert [report.ap.classes[one] for one in names(page)] == sorted(report.ap.classes.values())[
        :13
    ]
    assert "showing 13 of 1,200 classes" in page.inner_text("#curves h2")
    page.click("#curves >> text=Show more")
    assert len(names(page)) == 83
    page.locator("#curves input").press_sequentially("Jar 1199")
    assert names(page) == ["jar 1199"]


def test_there_are_no_curves_without_ap(show, local):
    page = show(local.compare(SAMPLE / "gold.json", SAMPLE / "predictions.json"))
    assert page.locator("#curves").count() == 0
