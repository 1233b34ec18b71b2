from tests.browsers import firefox
from tests.qa.scenes import SAMPLE


def test_reviewing_in_firefox(local, html, program):
    local.compare(SAMPLE / "gold.json", SAMPLE / "vendor").write_html(
        html, images=SAMPLE / "images"
    )
    with firefox(program) as tab:
        tab.goto(html.as_uri())
        tab.click("#kinds [data-kind=loose]")
        tab.fill("#search", "street-01")
        tab.click("article:not([hidden]) li:not([hidden]) a")
        tab.send("Refresh")
        text = tab.evaluate("document.getElementById('viewer').innerText")
        assert "1 of 1" in text
        assert "Move the left edge 15 px right" in text
