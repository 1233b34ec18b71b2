from boxscore.qa.report.html import choice
from tests.browsers import firefox
from tests.qa.scenes import SAMPLE
from tests.servers import eventually


def test_reviewing_in_firefox(local, html, program, monkeypatch):
    monkeypatch.setattr(choice, "IMAGES_PER_FILE", 4)
    local.compare(SAMPLE / "gold.json", SAMPLE / "vendor").write_html(
        html, images=SAMPLE / "images", all_images=True
    )
    with firefox(program) as tab:
        tab.goto(html.as_uri())
        tab.click("#kinds [data-kind=loose]")
        tab.fill("#search", "street-01")
        tab.click("article:not([hidden]) li:not([hidden]) a")
        tab.fill("#comment", "too wide")
        tab.click("#accept")
        tab.send("Refresh")
        text = tab.evaluate("document.getElementById('viewer').innerText")
        assert "1 of 1" in text
        assert "Move the left edge 15 px right" in text
        assert "1 accepted" in text
        tab.send("Back")
        assert not tab.evaluate("document.getElementById('viewer').open")

        # Each file has a storage of its own here, so the link must carry the decision.
        tab.click(".pages a")
        eventually(lambda: "1 row decided beyond" in tab.evaluate("document.body.innerText"))
        tab.click("#save")
        (file,) = eventually(
            lambda: [one for one in tab.downloads.glob("*.csv") if one.read_text()]
        )
        assert file.read_text().count(",accept,too wide,") == 1
