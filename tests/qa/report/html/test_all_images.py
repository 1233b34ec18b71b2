"""Pages that together show every image."""

import pytest

from boxscore import InvalidRequestError
from boxscore.qa.report.html import choice, decision_file
from tests.qa.report.html.reviewer import answers, press, saved_rows
from tests.qa.scenes import SAMPLE, run, set_of

ROWS = [(f"photo-{at}", "car", (0, 0, 9, 9)) for at in range(7)]


@pytest.fixture
def report(local, monkeypatch):
    monkeypatch.setattr(choice, "IMAGES_PER_FILE", 3)
    return local.compare(set_of(ROWS), set_of(ROWS[:3], all_images=[row[0] for row in ROWS]))


def test_linked_pages_hold_every_image_once_and_share_their_decisions(show, report, html):
    page = show(report, all_images=True)
    names = page.locator("h3").all_inner_texts()
    press(page, "j", "a")
    page.click(".pages >> text='2'")
    page.wait_for_selector(".pages:has-text('Page 2 of 3')")
    names += page.locator("h3").all_inner_texts()
    assert page.inner_text("#status") == "1 finding on 1 image · 2 images with nothing to decide"
    press(page, "j", "r", "a", "Enter")  # The second is a clean image, which has no decision.
    assert page.inner_text("#viewer [data-kind=clean]:has(b)").split() == [
        "clean",
        "No",
        "findings.",
    ]
    page.click("#close")
    assert [decision for decision, _ in answers(page).values()] == ["accept", "reject"]
    page.fill("#search", "photo-2")
    page.click("#elsewhere >> text='On page 3: photo-2.'")
    page.wait_for_selector(".pages:has-text('Page 3 of 3')")
    names += page.locator("h3:visible").all_inner_texts()
    assert names == [f"photo-{at}" for at in (3, 4, 5, 6, 0, 1, 2)]
    written = sorted(path.name for path in html.parent.iterdir())
    assert written == ["report.html", "report.page-2.html", "report.page-3.html"]


def test_a_long_file_is_whole_only_on_the_first_page(show, report, monkeypatch):
    monkeypatch.setattr(decision_file, "MOST_COPIED_ROWS", 1)
    page = show(report, all_images=True)
    page.click(".pages >> text='2'")
    page.wait_for_selector("#holds:has-text('1 of the 4 findings. Page 1 saves them all.')")
    press(page, "j", "a")
    assert len(saved_rows(page)) == 1
    page.click(".pages >> text='1'")
    page.wait_for_selector("#holds:has-text('has all 4 findings')")
    assert [row["decision"] for row in saved_rows(page)] == ["", "", "", "accept"]


def test_nothing_is_written_unless_every_page_can_be(report, html):
    html.with_name("report.page-3.html").mkdir()
    with pytest.raises(InvalidRequestError, match=r"page-3\.html is a folder"):
        report.write_html(html, all_images=True)
    with pytest.raises(InvalidRequestError, match=r"need 3 files.*end its name in \.html"):
        report.write_html(html.with_name("report"), all_images=True)
    assert len(list(html.parent.iterdir())) == 1


@pytest.mark.parametrize("command", ["compare", "check", "agree", "merge"])
def test_each_command_shows_its_clean_images(command, show, html, tmp_path):
    sets = [SAMPLE / "gold.json", SAMPLE / "vendor"][command == "check" :]
    arguments = [command, *sets, *["-o", tmp_path / "m.json"] * (command == "merge")]
    refused = run(*arguments, "--all-images")
    assert (refused.exit_code, "add --html FILE" in refused.stderr) == (2, True)
    run(*arguments, "--all-images", "--html", html, "--images", SAMPLE / "images")
    page = show()
    assert page.locator("article figure > svg > image").count() == 8
    assert page.locator("article.clean .context .box").count() > 0
