"""The top of the page, its limits, and what it must keep to itself."""

import re
import shutil
import subprocess

import numpy as np
import pytest

from boxscore import AnnotationSet
from boxscore.qa.report.html import choice
from tests.qa.report.html.reviewer import column, saved_rows
from tests.qa.scenes import SAMPLE, jittered, run, scattered, set_of

GOLD, VENDOR, TEAM = SAMPLE / "gold.json", SAMPLE / "vendor", SAMPLE / "team.csv"


def printed(page, program):
    command = [program("pdftotext"), "-raw", "-", "-"]
    text = subprocess.run(command, input=page.pdf(), capture_output=True, check=True).stdout
    return " ".join(text.decode().split())


def test_the_verdict_intervals_and_annotators_are_on_the_first_screen(show, local):
    report = local.compare(GOLD, TEAM, by="annotator", require=["fn<=0", "recall>=0.89"])
    page = show(report)
    assert page.inner_text(".failed").splitlines() == [
        "Failed 1 of 2 rules; other images could reverse 1",
        "fn<=0 does not hold: it is 23.",
        f"recall>=0.89 holds: it is 0.894. That is {report.unsettled[0].warning}.",
    ]
    low, high = report.intervals["f1"]
    assert f"F1\n{report.f1:.3f}\n95%: {low:.3f} to {high:.3f}" in page.inner_text("#totals")
    assert column(page, "Annotators") == ["hasty", "roomy", "careful"]
    table = page.locator("[aria-label=Annotators]").bounding_box()
    assert table["y"] + table["height"] < page.viewport_size["height"]
    page.click("td >> text=roomy")
    assert page.locator("article li:visible").count() == len(
        report.findings.where(annotator="roomy")
    )


def test_an_image_that_several_did_counts_once(show, local, tmp_path):
    page = show(local.compare(GOLD, TEAM, by="annotator"), tmp_path)
    assert page.locator("article").count() == 16
    assert page.inner_text("#status") == "69 findings on 8 images"
    assert page.inner_text("#left-out").startswith("8 thumbnails left out (not found)")


def test_a_check_shows_its_most_suspect_image_first(show, local):
    page = show(local.check(VENDOR, SAMPLE / "predictions.json"), SAMPLE / "images")
    assert page.inner_text("#subject") == "vendor, checked against predictions.json."
    assert page.locator("article h3").first.inner_text() == "street-04"
    assert "suspicion 1.00" in page.locator("article li").first.inner_text()
    page.click("#kinds [data-kind=missing]")
    assert page.locator("article .tag:visible").count() == 2
    assert page.locator(".advice:visible").first.inner_text().startswith("If the model is right")


def test_a_check_of_a_team_counts_each_ones_findings(show, local, save):
    rows = "a,car,0,0,9,9,ann\na,car,0,0,9,9,bob\na,car,0,0,9,9,bob"
    page = show(local.check(save("team.csv", f"image,label,x1,y1,x2,y2,annotator\n{rows}")))
    assert page.inner_text("#subject") == "team.csv, checked by itself."
    assert (column(page, "Annotators"), column(page, "Annotators", 3)) == (
        ["bob", "ann"],
        ["1", "0"],
    )


def test_classes_sort_and_are_counted(show, local):
    rows = [
        (f"{at}", name, (0, 0, 9, 9)) for name, n in [("c10", 1200), ("c9", 30)] for at in range(n)
    ]
    candidate = set_of([*rows[:1000], *rows[1200:], ("0", "ghost", (20, 20, 29, 29))])
    page = show(local.compare(set_of(rows), candidate))
    assert "3 rows, lowest F1 first" in page.inner_text("[aria-label=Classes] h2")
    assert column(page, "Classes") == ["ghost", "c10", "c9"]
    for heading, expected in [
        ("class", ["c9", "c10", "ghost"]),
        ("matched", ["ghost", "c9", "c10"]),
        ("matched", ["c10", "c9", "ghost"]),
        ("recall", ["c10", "c9", "ghost"]),  # A class with no recall comes last both ways.
        ("recall", ["c9", "c10", "ghost"]),
    ]:
        page.click(f"[aria-label=Classes] th >> text={heading}")
        assert column(page, "Classes") == expected


def test_1200_classes_give_a_true_statement(show, local):
    page = show(
        local.compare(set_of([(f"{n}", f"c{n}", (0, 0, 9, 9)) for n in range(1200)]), set_of([]))
    )
    assert len(column(page, "Classes")) == 1200
    assert page.locator("article").count() == page.locator("#label option").count() - 1 == 300
    assert page.inner_text("#left-out").startswith(
        "This page holds 300 of the 1,200 findings, on 300 of the 1,200 images with any, chosen "
        "worst first. It has no example of 900 of the 1,200 classes with findings."
    )
    page.click("td >> text='c999'")
    assert page.inner_text("#status") == "No finding on this page fits class “c999”."


def test_a_large_set_gives_a_small_page_that_keeps_rare_findings(show, local, html):
    images, labels, boxes = scattered(images=20_000)
    reference = AnnotationSet.from_arrays(
        [*images, "calm"], [*labels, "zebra"], [*boxes, (0, 0, 5, 5)], format="xyxy"
    )
    candidate = AnnotationSet.from_arrays(images, labels, jittered(boxes, 0.15), format="xyxy")
    page = show(local.compare(reference, candidate))
    assert html.stat().st_size < 2.5e6
    assert page.locator("article").count() == choice.IMAGES
    page.select_option("#label", "zebra")
    assert page.locator("article h3:visible").all_inner_texts() == ["calm"]


def test_a_crowded_image_says_what_it_leaves_out(show, local):
    page = show(
        local.compare(AnnotationSet.from_arrays(*scattered(1, 3000), format="xyxy"), set_of([]))
    )
    assert "1,000 of 3,000 findings, 2,000 of 3,000 reference boxes" in page.inner_text(".remark")
    assert "1,000 of the 3,000 findings" in page.inner_text("#left-out")


def test_printing_gives_everything_or_says_what_was_cut(show, local, corpus, program):
    report = local.compare(*sorted((corpus / "coco-val100").glob("*.json"), reverse=False))
    page = show(report)
    text = printed(page, program)
    for one in report.findings:
        assert f"#{one.reference_id or one.candidate_id}" in text
    assert len(report.classes) == 76
    assert all(f"{name} {tally.f1:.3f}" in text for name, tally in report.classes.items())
    page.click("#kinds [data-kind=missing]")
    assert "96 of this page's 277 findings" in printed(page, program)


def test_a_long_page_prints_whole_too(show, local, program):
    page = show(
        local.compare(AnnotationSet.from_arrays(*scattered(30, 70), format="xyxy"), set_of([]))
    )
    assert page.locator("#cards.long").count() == 1
    assert printed(page, program).count("Draw a box") == 2100


def test_markup_stays_text(show, local):
    name = "</script><!--<script><img src=x onerror=\"document.title='run'\">$data &amp;"
    reference = set_of([(name, name, (0, 0, 9, 9), name)], source=name)
    page = show(local.compare(reference, set_of([(name, "car", (0, 0, 9, 9))])))
    for place in ("#subject", "#notes", "#panels", "#label", "article"):
        assert name in page.locator(place).text_content()
    page.click("article a")
    assert name in page.text_content("#viewer")
    assert page.locator("img").count() == 0
    assert page.title() == "boxscore report"


def test_a_name_cannot_turn_the_words_around_it(show, local):
    page = show(local.compare(set_of([("a", "car\u202e\udc80", (0, 0, 9, 9))]), set_of([])))
    assert r"“car\u202e\udc80”" in page.inner_text(".advice")


def test_the_policy_stops_any_other_script(browser, local, html):
    local.compare(set_of([]), set_of([])).write_html(html)
    html.write_text(html.read_text().replace("<main>", "<script>document.title=1</script><main>"))
    with browser.new_page() as page:
        page.goto(html.as_uri())
        assert page.inner_text("#status").startswith("There is no box")
        assert page.title() == "boxscore report"


@pytest.mark.parametrize("is_relative", [False, True])
@pytest.mark.parametrize("command", ["compare", "check", "agree", "merge"])
def test_no_local_path_appears(command, is_relative, show, html, tmp_path, monkeypatch):
    home = shutil.copytree(SAMPLE, tmp_path / "secret [client]" / "job")
    (home / "vendor" / "classes.txt").unlink(missing_ok=True)
    (home / "images" / "street-01.png").unlink()
    monkeypatch.chdir(tmp_path)
    home = home.relative_to(tmp_path) if is_relative else home
    second = ["--predictions"] * (command == "check") + [home / "predictions.json"]
    sets = [home / "gold.json", *second, *["-o", "m.json"] * (command == "merge")]
    options = ["--images", home / "images", "--classes", home / "gold.json", "--html", html]
    assert run(command, *sets, *options).exit_code == 0
    assert not re.search(f"secret|job|{tmp_path.name}", html.read_text())
    page = show()
    assert "gold.json" in page.inner_text("body")
    if command != "agree":
        assert not re.search(f"secret|job|{tmp_path.name}", str(saved_rows(page)))


def test_paths_keep_what_tells_them_apart(show, local, html):
    names = [r"C:\Users\ann\train\1.jpg", r"C:\Users\ann\val\1.jpg", "~/ann/my pictures/2.jpg"]
    ours = set_of([(name, "car", (0, 0, 9, 9)) for name in names], source="/home/ann/old/a.json")
    theirs = set_of([], source="/home/ann/new/a.json", all_images=[names[2], r"\\nas\ann\3.jpg"])
    page = show(local.compare(ours, theirs, unlisted_images="ignore"))
    assert "(3.jpg)" in page.inner_text("#notes")
    assert sorted(page.locator("h3").all_inner_texts()) == ["2.jpg", "train/1.jpg", "val/1.jpg"]
    assert re.search("new/a.json.*old/a.json", page.inner_text("#subject"))
    assert not re.search(r"\bann\b", html.read_text())


def test_the_current_folder_as_an_input(show, html, monkeypatch):
    monkeypatch.chdir(VENDOR)
    run("compare", "../gold.json", ".", "--html", html)
    page = show()
    assert page.inner_text("#subject").startswith("The candidate vendor (74 boxes) against")
    assert page.locator("#totals .value").first.inner_text() == "0.890"


def test_a_positive_angle_turns_counter_clockwise(show, local):
    page = show(
        local.compare(set_of([("a", "car", (100, 100, 80, 20, 30))], "cxcywhr"), set_of([]))
    )
    points = page.locator("[data-kind=missing] path").get_attribute("d").strip("MZ")
    corners = np.array([point.split(",") for point in points.split()], float)
    # The middle of the right side has moved up the screen.
    assert corners[1:3].mean(0) == pytest.approx([100 + 40 * np.cos(np.pi / 6), 80])
    assert np.hypot(*(corners[2] - corners[0])) == pytest.approx(np.hypot(80, 20))


@pytest.mark.parametrize("rules", [[], ["invalid<=0"]])
def test_an_empty_set_is_called_empty(show, local, rules):
    empty = set_of([], all_images=["a"])
    for outcome in local.check(empty, require=rules), local.compare(empty, empty, require=rules):
        page = show(outcome)
        assert page.inner_text("#status").startswith("There is no box: check that")
        lines = page.locator(".failed li").all_inner_texts()
        assert lines == [f"{rule} does not hold: there is no box." for rule in rules]


@pytest.mark.parametrize(("wanted", "given"), [("قطة", "كلب"), ("חתול", "כלב")])
def test_names_written_from_the_right_keep_their_places_in_a_phrase(show, local, wanted, given):
    page = show(local.compare(*(set_of([("a", one, (0, 0, 9, 9))]) for one in (wanted, given))))
    left_of = """(title, word) => {
        const texts = document.createTreeWalker(title, NodeFilter.SHOW_TEXT), range = new Range();
        while (!texts.nextNode().data.includes(word));
        const at = texts.currentNode.data.indexOf(word);
        range.setStart(texts.currentNode, at), range.setEnd(texts.currentNode, at + 1);
        return range.getBoundingClientRect().left;
    }"""
    lefts = [page.locator("article li").evaluate(left_of, one) for one in (wanted, " as", given)]
    assert lefts == sorted(lefts)


def test_the_signature_of_a_url_is_neither_on_the_page_nor_in_its_file(show, local, html):
    names = {
        "https://b.s3.example/a/1.jpg?X-Amz-Signature=SECRET&X-Amz-Date=2": "https://b.s3.example/a/1.jpg",
        "https://ann:SECRET@cdn.example/get?id=7&sig=SECRET": "https://cdn.example/get?id=7",
        "/data/upload/3.jpg?jwt=SE/CRET.SECRET": "3.jpg",
    }
    clean = "https://cdn.example/4.png?token=SECRET"
    rows = [(name, "car", (0, 0, 9, 9)) for name in names]
    report = local.compare(set_of(rows, all_images=[*names, clean]), set_of([]))
    page = show(report, html.parent)
    assert "CRET" not in html.read_text()
    assert sorted(page.locator("h3").all_inner_texts()) == sorted(names.values())
    assert {row["image"] for row in saved_rows(page)} == set(names.values())
    assert "lack their folders and signatures" in page.inner_text("#holds")
