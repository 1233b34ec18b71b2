"""Filters, search and the keyboard."""

from collections import Counter

import pytest

from tests.qa.scenes import PLANTED_IN_SAMPLE, SAMPLE, set_of


@pytest.fixture
def page(show, local):
    return show(local.compare(SAMPLE / "gold.json", SAMPLE / "vendor"), SAMPLE / "images")


def listed(page):
    return page.locator("article li:visible").all_inner_texts()


def chips(page):
    return page.locator("#kinds b").all_inner_texts()


def test_each_kind_is_explained_and_filters(page):
    assert page.locator("article image").count() == 7
    assert page.locator("#histogram rect.matches").count() == 20
    assert "the right place, another class" in page.inner_text("#kinds [data-kind=wrong_label]")
    for kind, count in (+Counter(PLANTED_IN_SAMPLE)).items():
        page.click(f"#kinds [data-kind={kind}]")
        assert [text.split("\n")[1].split(":")[0] for text in listed(page)] == [
            kind.replace("_", " ")
        ] * count
        assert page.locator("article:visible g[data-kind]").count() == count


def test_counts_follow_the_filters_which_survive_a_reload(page):
    page.click("#kinds [data-kind=wrong_label]")
    assert "sign (1)" in page.locator("#label option").all_inner_texts()
    page.select_option("#label", "sign")
    page.fill("#search", " STREET-01.png")
    for _ in range(2):
        assert chips(page)[:4] == ["all 3", "missing 1", "extra 1", "wrong label 1"]
        (text,) = listed(page)
        assert "sign labelled as person" in text
        assert page.inner_text("#status").startswith("1 of this page's 15 findings, on 1 image")
        assert page.inner_text("article:visible header small").endswith("1 of 4 findings")
        page.reload()
    assert (page.input_value("#search"), page.input_value("#label")) == (" STREET-01.png", "sign")
    page.click("#clear")
    assert len(listed(page)) == 15


def test_search_and_the_browsers_own_find_see_every_card(show, local):
    ours = set_of([(f"Straße/é{n}.jpg", "car", (0, 0, 9, 9)) for n in range(113)])
    page = show(local.compare(ours, set_of([])))
    assert page.evaluate("find('é99.jpg')")
    page.keyboard.press("/")
    page.keyboard.type("straße\\e\u0301112")
    assert page.locator("h3:visible").all_inner_texts() == ["Straße/é112.jpg"]
    page.keyboard.type("jk")
    assert page.inner_text("#status").startswith("No finding on this page fits search")


def test_the_keyboard_steps_from_finding_to_finding(page):
    texts, seen = listed(page), []
    for _ in texts:
        page.keyboard.press("j")
        seen.append(page.inner_text(":focus"))
    assert seen == texts
    for key in ("j", "ArrowUp", "Enter", "ArrowLeft"):
        page.keyboard.press(key)
    page.reload()
    assert page.inner_text("#position") == "13 of 15"
    assert page.inner_text("#viewer .advice") in texts[12]
    close = page.locator("#viewer svg").get_attribute("viewBox")
    page.keyboard.press("w")
    assert close != page.locator("#viewer svg").get_attribute("viewBox") == "0 0 640 480"
    page.keyboard.press("h")
    assert page.locator("#viewer .box").count() == 0
    page.keyboard.press("Escape")
    page.wait_for_function("() => !location.hash.includes('at=')")
    assert page.inner_text(":focus") == texts[12]


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_sides_differ_by_more_than_colour(page):
    style = "path => getComputedStyle(path).strokeDasharray"
    ours, theirs = (
        page.locator(f"g[data-kind] .{side}").first for side in ("reference", "candidate")
    )
    assert ours.evaluate(style) != theirs.evaluate(style) == "none"


def test_the_keys_go_on_from_where_the_reader_is(page):
    assert page.evaluate("find('street-04')")
    page.focus("article:has-text('street-04') button")
    for key in ("j", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#viewer[open] h2") == "street-04"
