import pytest


@pytest.fixture
def html(tmp_path):
    return tmp_path / "report.html"


@pytest.fixture
def show(browser, html):
    """Writes an outcome's page, and opens it as a file. It must log nothing and fetch nothing."""
    page, noise = browser.new_page(), []
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", noise.append)
    page.on(
        "request",
        lambda r: (
            r.url.startswith(("data:", html.as_uri().removesuffix(".html"), "blob:"))
            or noise.append(r.url)
        ),
    )

    def open_page(outcome=None, images=None, **options):
        if outcome is not None:
            outcome.write_html(html, images=images, **options)
        page.goto("about:blank")
        page.goto(html.as_uri())
        return page

    yield open_page
    page.close()
    assert noise == []
