"""What a finding tells its reader to do."""

import math

import pytest

from tests.qa.scenes import set_of

BOX = 100, 100, 200, 150
TILTED = 100, 100, 80, 20, 30


@pytest.mark.parametrize(
    ("ours", "theirs", "advice"),
    [
        (BOX, None, "Draw a box of class “car”: left 100, top 100, right 200, bottom 150 px."),
        (None, (1.26, 0, 4, 3), "Delete the box at left 1.3, top 0, right 4, bottom 3 px."),
        (BOX, (85, 100, 200, 162), "Move the left edge 15 px right and the bottom edge 12 px up."),
        ((0, 0, 1, 1), (0, 0, 1.4, 1), "Move the right edge 0.4 px left."),
        (
            TILTED,
            None,
            "Draw a box of class “car”: centre (100, 100), 80 × 20 px, turned 30° "
            "counter-clockwise.",
        ),
        (TILTED, (100, 100, 80, 20, 42), "Turn it 12° clockwise."),
        (  # The same box as one of 70 × 20 at 25°.
            TILTED,
            (103, 96, 20, 70, 115),
            "Move the centre 3 px left and 4 px down; resize it from 20 × 70 to 20 × 80 px; turn "
            "it 5° counter-clockwise.",
        ),
        (
            None,
            (50, 10, 20, 40),
            "Redraw or delete this box, which has a negative width: left 50, top 10, right 20, "
            "bottom 40 px.",
        ),
        (
            (math.nan, 0, math.inf, 9),
            None,
            "The reference's own box has a coordinate that is NaN or infinite: left NaN, top 0, "
            "right inf, bottom 9 px. Mend the reference.",
        ),
    ],
)
def test_advice_in_pixels(show, local, ours, theirs, advice):
    format = "xyxy" if len(ours or theirs) == 4 else "cxcywhr"
    sets = (
        set_of([("a", "car", box)] if box else [], format, all_images=["a"])
        for box in (ours, theirs)
    )
    page = show(local.compare(*sets))
    assert page.inner_text(".advice") == advice
    page.click("article a")
    assert ("cannot be drawn" in page.inner_text("#viewer")) == ("NaN" in advice)


def test_fractions_are_worded_as_shares_of_the_picture(show, local):
    ours = set_of(
        [("a", "car", (0.1, 0.1, 0.3, 0.3)), ("a", "dog", (0.5, 0.5, 0.625, 1))], normalized=True
    )
    page = show(
        local.compare(ours, set_of([("a", "car", (0.15, 0.1, 0.3, 0.32))], normalized=True))
    )
    assert page.locator(".advice").all_inner_texts() == [
        "Draw a box of class “dog”: left 50%, top 50%, right 62.5%, bottom 100% of the image.",
        "Move the left edge 5% of the width left and the bottom edge 2% of the height up.",
    ]


def test_the_vendors_own_names_are_used(show, local):
    ours, theirs = (
        set_of([("a.jpg", "car", BOX)]),
        set_of([("IMG_7", "Hund", BOX), ("IMG_7", "Auto", (0, 0, 9, 9))]),
    )
    names = {"rename_images": {"IMG_7": "a.jpg"}, "rename_classes": {"Auto": "car", "Hund": "dog"}}
    page = show(local.compare(ours, theirs, **names))
    assert page.inner_text("h3") == "IMG_7"
    assert "a.jpg in the reference" in page.inner_text("article header")
    assert "Change the class from “Hund” to “Auto”." in page.inner_text("article")


@pytest.mark.parametrize(
    ("iou", "threshold", "kind", "shown"),
    [
        (0.4996, 0.5, "misplaced", "0.4996"),
        (0.5, 0.5, "loose", "0.50"),
        (0.749, 0.5, "loose", "0.749"),
        (0.6249, 0.6248, "loose", "0.625"),
        (0.7, 0.5, "loose", "0.70"),
    ],
)
def test_rounding_never_contradicts_a_kind(show, local, iou, threshold, kind, shown):
    sets = (set_of([("a", "car", (0, 0, 100 * width, 100))]) for width in (1, iou))
    page = show(local.compare(*sets, iou=threshold))
    assert f"IoU {shown} " in page.inner_text(f"li[data-kind={kind}]")


def test_rounding_never_contradicts_a_rule_or_feigns_perfection(show, local):
    rows = [(f"{n}", "car", BOX) for n in range(2501)]
    page = show(local.compare(set_of(rows), set_of(rows[1:]), require="recall>=0.99961"))
    assert "does not hold: it is 0.9996." in page.inner_text(".failed")
    assert page.locator("#totals .value").all_inner_texts()[:3] == ["0.9998", "1.000", "0.9996"]


def test_inclusive_coordinates_are_given_as_the_files_have_them(show, local):
    page = show(local.compare(set_of([("a", "car", (10, 10, 19, 19))]), set_of([]), inclusive=True))
    assert page.inner_text(".advice").endswith("right 19, bottom 19 px, both ends included.")
