"""Filters, search and the keyboard."""

from collections import Counter

import pytest

from boxscore.qa.report.html import choice, elsewhere
from tests.qa.report.html.reviewer import listed
from tests.qa.scenes import PLANTED_IN_SAMPLE, SAMPLE, set_of


@pytest.fixture
def page(show, local):
    return show(local.compare(SAMPLE / "gold.json", SAMPLE / "vendor"), SAMPLE / "images")


def chips(page):
    return page.locator("#kinds b").all_inner_texts()


def test_each_kind_is_explained_and_filters(page):
    assert page.locator("figure image").count() == 7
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


def test_back_leaves_the_close_view_and_not_the_report(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.click("#kinds [data-kind=loose]")
    for leave in (page.go_back, lambda: page.click("#close"), page.go_back):
        page.click("article a:visible")
        page.click("#next")
        page.reload()
        leave()
        page.wait_for_function("() => !history.state && !document.querySelector('dialog').open")
        assert len(listed(page)) == PLANTED_IN_SAMPLE["loose"]
    page.go_back()
    assert page.url == "about:blank"


def test_a_search_says_where_an_image_is_that_the_page_lacks(show, local, monkeypatch):
    monkeypatch.setattr(choice, "IMAGES", 1)
    rows = [(name, "car", (0, 0, 9, 9)) for name in ("shown", "spotless", "surplus")]
    report = local.compare(set_of(rows), set_of(rows[1:2], all_images=[row[0] for row in rows]))
    page = show(report)
    for words, expected in {
        "spot": "Clean, with no finding: spotless.",
        "surp": "With findings that this page has no room for: surplus. --all-images shows them.",
        "other": "No image that was scored has this name.",
        "shown": "",
        report.findings[0].id: "",
    }.items():
        page.fill("#search", words)
        assert page.text_content("#elsewhere") == expected
        assert len(listed(page)) == (not expected)
    monkeypatch.setattr(elsewhere, "MOST_NAMES", 1)
    show(report).fill("#search", "spot")
    assert "knows the names of only 1 of the images" in page.inner_text("#elsewhere")


def test_a_click_on_a_confusion_lists_only_its_findings(page):
    page.click("[aria-label='Confused classes'] td >> text=person")
    (text,) = listed(page)
    assert "sign labelled as person" in text
    assert page.inner_text("#status").endswith("for “sign labelled as person”")


def test_a_rare_confusion_has_an_image_on_the_page(show, local, monkeypatch):
    for name in ("WORST_OVERALL", "PER_KIND", "PER_CLASS"):
        monkeypatch.setattr(choice, name, 1)
    monkeypatch.setattr(choice, "IMAGES", 2)
    pairs = [*[("cat", "dog")] * 5, ("dog", "cat")]
    sets = (
        set_of([(f"{at}", pair[side], (0, 0, 9, 9)) for at, pair in enumerate(pairs)])
        for side in (0, 1)
    )
    page = show(local.compare(*sets))
    page.click("[aria-label='Confused classes'] tr:last-child td button")
    assert page.locator("h3:visible").all_inner_texts() == ["5"]
