"""Decisions: making them, keeping them, and the file that carries them."""

import csv
import io

import numpy as np
import pytest
from playwright.sync_api import expect

from boxscore import AnnotationSet
from boxscore.core.cells import guard_formula
from boxscore.qa.report.html import choice, decision_file
from boxscore.qa.report.saved_findings import read_findings
from tests.qa.report.html.reviewer import (
    answers,
    column,
    listed,
    load,
    press,
    progress,
    saved,
    saved_rows,
)
from tests.qa.scenes import SAMPLE, jittered, scattered, set_of

CAR = 0, 0, 9, 9


@pytest.fixture
def report(local):
    return local.compare(SAMPLE / "gold.json", SAMPLE / "vendor")


def ids_on(page):
    return page.locator("article li:visible code").all_inner_texts()


def test_keys_decide_comment_and_undo_and_a_reload_keeps_it_all(show, report, tmp_path):
    page = show(report)
    ids = ids_on(page)
    assert sorted(ids) == sorted(one.id for one in report.findings)
    report.write_csv(tmp_path / "plain.csv")
    assert saved(page) == (tmp_path / "plain.csv").read_bytes()

    press(page, "a")  # Nothing has the focus, so this decides nothing.
    assert progress(page) == "15 of 15 left · 0 accepted · 0 rejected"
    press(page, "a", "R", "a", "u", "c")
    page.keyboard.type("a rare jaguar")  # These letters are all keys elsewhere.
    press(page, "Enter", "r", "c")
    page.keyboard.type("no")
    press(page, "Escape", "u", "a", "k", "x")
    page.keyboard.down("a")
    page.keyboard.down("a")  # A key that is held down repeats.
    page.keyboard.up("a")
    page.reload()
    assert page.inner_text("#position") == "5 of 15"
    page.click("#close")
    assert progress(page) == "11 of 15 left · 2 accepted · 2 rejected"
    assert "rejected\na rare jaguar" in listed(page)[2]
    assert answers(page) == {
        ids[0]: ("accept", ""),
        ids[1]: ("reject", ""),
        ids[2]: ("reject", "a rare jaguar"),
        ids[3]: ("accept", ""),
    }
    page.select_option("[name=decision]", "undecided")
    assert ids_on(page) == ids[4:]


def test_buttons_decide_on_a_phone(show, report):
    page = show(report, SAMPLE / "images")
    page.set_viewport_size({"width": 360, "height": 640})
    ids = ids_on(page)
    page.click("li .reject")
    page.click("li:nth-child(2) a")
    for control in ("#accept", "#reject", "#viewer .undo"):
        expect(page.locator(control)).to_be_in_viewport(ratio=1)
        page.click(control)
    page.fill("#comment", "later")
    page.click("#close")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert answers(page) == {ids[0]: ("reject", ""), ids[1]: ("accept", ""), ids[2]: ("", "later")}


def test_two_reports_never_share_decisions_but_two_tabs_do(show, local, html, browser):
    gold = set_of([("a", "car", CAR), ("b", "car", CAR)])
    first, second = (local.compare(gold, set_of(rows)) for rows in ([], [("b", "car", CAR)]))
    assert first.findings[0].id == second.findings[0].id
    press(show(first), "j", "a")
    assert progress(show(second)).startswith("1 of 1 left")
    assert progress(show(first)).startswith("1 of 2 left")

    with browser.new_context() as context:
        tabs = context.new_page(), context.new_page()
        for tab in tabs:
            tab.goto(html.as_uri())
        tabs[0].click("article:first-child .accept")
        expect(tabs[1].locator("#decisions")).to_contain_text("1 of 2 left")
        tabs[1].click("article:last-child .reject")
        expect(tabs[0].locator("#decisions")).to_contain_text("0 of 2 left")


def test_a_full_storage_is_reported_and_the_file_still_has_the_decisions(show, report):
    page = show(report)
    assert page.locator(".no-storage:visible").count() == 0
    page.evaluate("""() => {
        for (let size = 1 << 22, key = 0; size; ) {
            try { localStorage.setItem(key++, "x".repeat(size)); } catch { size >>= 1; }
        }
    }""")
    press(page, "j", "a")
    assert "not keeping your decisions" in page.inner_text("#decisions")
    assert list(answers(page).values()) == [("accept", "")]


def test_comments_stay_text_on_the_page_and_in_a_spreadsheet(show, report, tmp_path):
    texts = ["=1+1", '-"x", y', "a;@b\n+c", "'=quoted", "<img src=x> $& {name}", "\uff1d猫é"]
    page = show(report)
    ids = ids_on(page)
    page.click("article a")
    for text in texts:
        page.fill("#comment", text)
        page.click("#accept")
    page.click("#close")
    assert page.locator("img").count() == 0
    assert answers(page) == {
        id: ("accept", guard_formula(text)) for id, text in zip(ids, texts, strict=False)
    }
    (path := tmp_path / "saved.csv").write_bytes(saved(page))
    assert set(read_findings(path).texts["comment"].values) == set(texts)
    page.evaluate("localStorage.clear()")
    page.reload()
    assert load(page, path.read_bytes()) == ["Loaded handed-on.csv: 6 decisions and 6 comments."]
    assert page.locator(".answer bdi").all_inner_texts() == texts
    assert saved(page) == path.read_bytes()


def test_a_file_loads_as_spreadsheets_save_it(show, report):
    page = show(report)
    rows = saved_rows(page)
    rows[0] |= {"decision": " Accept ", "comment": 'café; "sure",\nreally'}
    rows[7] |= {"decision": "REJECT"}
    expected = {rows[0]["id"]: ("accept", rows[0]["comment"]), rows[7]["id"]: ("reject", "")}
    for encoding, delimiter, above in [
        ("utf-8", ",", ""),
        ("utf-8-sig", ";", "sep=;\r\n"),
        ("cp1252", ";", "Second delivery;;\r\n;;\r\n"),
        ("utf-16", "\t", ""),
    ]:
        text = io.StringIO()
        titles = sorted(rows[0])
        csv.writer(text, delimiter=delimiter).writerows(
            [map(str.title, titles), *(map(row.get, titles) for row in rows[7::-1]), [""] * 3]
        )
        first, *rest = load(page, (above + text.getvalue()).encode(encoding))
        assert first == "Loaded handed-on.csv: 2 decisions and 1 comment."
        assert ["not UTF-8" in line for line in rest] == [True] * (encoding == "cp1252")
        assert answers(page) == expected
        page.click("#decisions .undo")
        assert progress(page).startswith("15 of 15 left")


def test_loading_says_what_did_not_fit(show, report):
    page = show(report)
    ids = ids_on(page)
    press(page, "j", "a", "a")
    rows = [f"{ids[0]},reject", f"{ids[1]},", f"{ids[2]},maybe", "f123,accept", f"{ids[0]},accept"]
    assert load(page, "\n".join(["id,decision", *rows]).encode()) == [
        "Loaded handed-on.csv: 1 decision and 0 comments.",
        "That changed 1 decision made here. Undo takes the whole file back.",
        "Passed over 1 row whose id is not among this page's findings: row 5 (f123).",
        "Passed over 1 row whose decision is not accept or reject: row 4 (maybe).",
        f"Passed over 1 row that an earlier row with the id contradicts: row 6 ({ids[0]}).",
    ]
    for name, content in ("empty.csv", b""), ("book.xlsx", b'PK\3\4\xff"\0'):
        assert "was not loaded: it is not a CSV file" in load(page, content, name)[0]
    assert answers(page) == {ids[0]: ("reject", ""), ids[1]: ("accept", "")}


def test_the_file_is_whole_or_says_what_it_holds(show, report, tmp_path, monkeypatch):
    monkeypatch.setattr(choice, "IMAGES", 1)
    report.write_csv(tmp_path / "plain.csv")
    page = show(report)
    assert (len(listed(page)), saved(page)) == (4, (tmp_path / "plain.csv").read_bytes())
    assert page.inner_text("#holds") == "The saved file has all 15 findings."
    monkeypatch.setattr(decision_file, "MOST_ROWS", 10)
    assert [row["id"] for row in saved_rows(show(report))] == ids_on(page)
    assert page.inner_text("#holds") == "The saved file has only this page's 4 of the 15 findings."


def test_a_check_goes_by_suspicion_and_says_how_many_of_the_latest_were_real(show, local):
    images, labels, boxes = scattered(images=30)
    confidences = np.random.default_rng(0).uniform(0.5, 1, len(boxes))
    model = AnnotationSet.from_arrays(
        images, labels, jittered(boxes, 0.02), format="xyxy", confidences=confidences
    )
    kept = np.arange(len(boxes)) % 5 > 1
    labelled = AnnotationSet.from_arrays(images[kept], labels[kept], boxes[kept], format="xyxy")
    report = local.check(labelled, model, min_suspicion=0)
    page, first = show(report), [one.id for one in report.findings[:25]]
    assert ids_on(page)[:25] != first
    page.click("article a")
    press(page, *"a" * 10, *"r" * 15)
    assert page.inner_text("#viewer .latest") == "Real among the last 20 decided: 5 (25%)"
    press(page, "Escape")
    expected = [("accept", "")] * 10 + [("reject", "")] * 15
    assert answers(page) == dict(zip(first, expected, strict=True))


def test_a_second_delivery_shows_what_changed_and_the_earlier_decisions(show, local, tmp_path):
    gold = set_of([(name, "car", CAR) for name in ("fixed", "open", "new")])
    page = show(local.compare(gold, set_of([("new", "car", CAR)], all_images=gold.images)))
    press(page, "j", "a", "c")
    page.keyboard.type("=hidden, mostly")
    press(page, "Enter", "r", "Escape")
    (earlier := tmp_path / "first.csv").write_bytes(saved(page))

    second = set_of([("fixed", "car", CAR)], all_images=gold.images)
    report = local.compare(gold, second, since=earlier)
    page = show(report)
    assert page.inner_text(".changes h2") == "Since first.csv: 1 fixed, 1 still open, 1 new"
    assert (column(page, "Fixed"), column(page, "Fixed", 5)) == (["fixed"], ["accept"])
    assert progress(page) == "1 of 2 left · 0 accepted · 1 rejected"
    report.write_csv(tmp_path / "second.csv")
    assert saved(page) == (tmp_path / "second.csv").read_bytes()
    for status in ("new", "open"):
        page.select_option("[name=status]", status)
        assert page.locator("h3:visible").all_inner_texts() == [status]
    assert listed(page)[0].endswith("rejected\n=hidden, mostly")
    page.click("li:visible .reject")
    page.reload()
    assert list(answers(page).values()) == [("", "'=hidden, mostly")]
