"""A user's own numbers, in each format."""

import pytest
from playwright.sync_api import expect

from boxscore.core.vocabulary import FORMATS_2D

ONE_BOX = {
    "xyxy": ["10.1", "-30.3", "50.3", "50"],
    "xywh": ["10.1", "-30.3", "40.2", "80.3"],
    "cxcywh": ["30.2", "9.85", "40.2", "80.3"],
    "xyxy_inclusive": ["10.1", "-30.3", "49.3", "49"],
    "cxcywhr": ["30.2", "9.85", "40.2", "80.3", "0"],
}


def test_typing_1280_key_by_key(page, remote):
    right = page.fields("pred").nth(2)
    right.clear()
    right.press_sequentially("1280")
    assert page.box("pred") == [56, 42, 1280, 108]
    page.assert_agrees_with(remote)
    page.assert_is_fitted()


def test_any_valid_boxes_are_scored_and_fitted(page, remote):
    for case in [
        ("xyxy", [-20.5, -1e3, 1280, 720], [0, 0, 1920, 1080]),
        ("xywh", [1e12, -5000, 300, 200], [1e12 + 100, -4950, 300, 200]),
        ("cxcywh", [0.41, 0.5, 3e-4, 2e-4], [0.4101, 0.5, 3e-4, 3e-4]),
        ("xyxy_inclusive", [5, 5, 5, 5], [5, 5, 6, 5]),
        ("cxcywhr", [640, 360, 200, 50, -400.5], [650, 350, 180, 60, 30]),
        ("xyxy", [-1e15, -1e15, 1e15, 1e15], [3, 3, 3, 3]),
    ]:
        page.enter(*case).assert_agrees_with(remote)
        page.assert_is_fitted()
    page.enter("xyxy", [0] * 4, [0] * 4).assert_agrees_with(remote)
    for side in ("#pred", "#target"):
        expect(page.tab.locator(side)).to_be_in_viewport()


def test_a_bad_box_gives_its_cause_and_no_numbers(page, remote):
    for side, index, text, cause in [
        ("pred", 2, "55", "Prediction has a negative width as xyxy"),
        ("target", 1, "97", "Target has a negative height as xyxy"),
        ("target", 3, "1e308", "Target has a coordinate beyond ±1e+15"),
        ("pred", 0, " ", "Prediction has no left."),
        ("pred", 1, "<b>4</b>", "Prediction has “<b>4</b>” for top."),
        ("pred", 1, "0,5", "Prediction has “0,5” for top."),
        ("pred", 1, "0x10", "Prediction has “0x10” for top."),
        ("pred", 1, "1e999", "Prediction has “1e999” for top."),
        ("pred", 0, "[1, 2, 3, 4, 5]", "Give one number, or a list of all 4."),
    ]:
        field = page.fields(side).nth(index)
        before = field.input_value()
        field.fill(text)
        page.assert_has_no_numbers()
        assert cause in page.tab.inner_text("#fault")
        expect(field).to_have_attribute("aria-invalid", "true")
        expect(field).to_have_value(text)
        field.fill(before)
    page.assert_agrees_with(remote)
    expect(page.tab.locator("#banner")).to_be_hidden()
    expect(page.tab.locator("[aria-invalid=true]")).to_have_count(0)


def test_a_pasted_list_fills_the_box(visit, server, remote):
    page = visit(server.url, permissions=["clipboard-write"])
    for text, box in {
        "[10, 20, 30, 40]": [10, 20, 30, 40],
        "1\t2\t3\t4\n": [1, 2, 3, 4],
        "tensor([[-1., 2.5, 3e1, 40.]], device='cuda:0')": [-1, 2.5, 30, 40],
        '"bbox": [\n  5,\n  6,\n  7,\n  8\n],': [5, 6, 7, 8],
        "(np.float32(0.5), np.float32(1), np.float32(2), np.float32(3))": [0.5, 1, 2, 3],
        '{"id": 7, "bbox": [2, 3, 4, 5], "score": 0.9}': [2, 3, 4, 5],
        "Box(id=7, y_min=2, x_min=1, x_max=3, y_max=4)": [1, 2, 3, 4],
    }.items():
        page.tab.evaluate("text => navigator.clipboard.writeText(text)", text)
        page.fields("target").nth(1).press("Control+V")
        assert page.box("target") == box
    page.fields("pred").first.clear()
    page.fields("pred").first.press_sequentially("0, 0, 8, 6\n")
    assert page.box("pred") == [0, 0, 8, 6]
    page.assert_agrees_with(remote)


def test_pasted_numbers_never_land_in_the_wrong_fields(page):
    record, field = '{"id": 7, "x": 10, "y": 20, "w": 30, "h": 40}', page.fields("pred").first
    for text, cause in (
        (record, "for left"),
        ("[1, nan, 3, 4]", "“nan” for top"),
        ("1 nan 3 4 5", "for left"),
    ):
        field.fill(text)
        expect(page.tab.locator("#fault")).to_contain_text(cause)
        page.assert_has_no_numbers()
    page.enter("xyxy", [0, 0, 1, 1], [0, 0, 1, 1]).tab.select_option("#format", "xywh")
    field.fill(record)
    assert page.box("pred") == [10, 20, 30, 40]


def test_each_format_converts_to_each_other(page):
    offered = page.tab.locator("#format option").evaluate_all("all => all.map(one => one.value)")
    assert offered == list(FORMATS_2D)
    for start, given in ONE_BOX.items():
        page.enter(start, given, given)
        for format, expected in ONE_BOX.items():
            page.tab.select_option("#format", format)
            assert page.texts("pred") == expected, (start, format)


def test_a_conversion_says_what_it_could_not_keep(page):
    note, rotated = page.tab.locator("#note"), ([0, 0, 12, 4, 30], [0, 0, 12, 4, -90])
    page.enter("cxcywhr", *rotated).tab.select_option("#format", "xyxy")
    expect(note).to_have_text("Prediction lost its angle of 30°.")
    assert page.boxes() == ([-6, -2, 6, 2], [-2, -6, 2, 6])
    page.tab.select_option("#format", "cxcywhr")
    assert page.boxes() == rotated

    page.enter("xywh", [1e15, 0, 0.01, 1], [5, 5, -1, 1]).tab.select_option("#format", "xyxy")
    expect(note).to_have_text(
        "Prediction had to be rounded. Target was no box, so it kept its numbers."
    )


def test_numbers_entered_under_the_wrong_format_can_be_kept(page, remote):
    boxes = [10, 10, 40, 20], [12, 10, 40, 20]
    page.enter("xyxy", *boxes).tab.select_option("#format", "xywh")
    page.tab.get_by_role("button", name="Keep the numbers").press("Enter")
    assert page.boxes() == boxes
    expect(page.tab.locator("#format")).to_be_focused()
    page.assert_agrees_with(remote)


def test_rounding_never_contradicts_the_grade(page):
    for right, iou, grade in [
        (0.49996, "<0.5000", "poor"),
        (0.4999999999, "0.5000", "good"),
        (0.89996, "<0.9000", "good"),
        (0.9, "0.9000", "excellent"),
        (0.99996, "<1.0000", "excellent"),
    ]:
        page.enter("xyxy", [0, 0, right, 1], [0, 0, 1, 1])
        assert (page.column("score")["iou"], page.tab.inner_text("#grade")) == (iou, grade)


def test_the_boxes_outlast_a_visit_elsewhere_and_a_reload(page, remote):
    page.enter("xywh", ["1e3", "0.50", 300, 200], [900, 0, 300, 200]).drag((950, 100), (940, 100))
    page.tab.get_by_role("link", name="OpenAPI").click()
    page.tab.wait_for_url("**/openapi.json")
    for move in (page.tab.go_back, page.tab.reload):
        move()
        assert page.settled().texts("pred") == ["1e3", "0.50", "300", "200"]
        assert page.box("target") == [890, 0, 300, 200]
        page.assert_agrees_with(remote)
        page.assert_is_fitted()

    page.fields("pred").first.fill("0,5 / 100%")
    page.tab.reload()
    page.assert_has_no_numbers()
    assert page.texts("pred")[0] == "0,5 / 100%"


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("xywh/1,2,3,4/1,2", "Target has no width."),
        ("xywh/1,2,3,4,5/1,2,3,4", "Prediction has “4,5” for height."),
        ("cxcywhr/%", "Prediction has “%” for centre x."),
    ],
)
def test_a_damaged_link_is_not_guessed_at(page, server, link, cause):
    page.tab.goto(f"{server.url}/#{link}")
    expect(page.tab.locator("#fault")).to_contain_text(cause)
    page.assert_has_no_numbers()
