import pytest

from tests.fronts.page.playground import Playground


@pytest.fixture
def visit(browser):
    """Opens the page in a new tab, and fails the test if a script or the CSP raised an error."""
    opened, errors = [], []

    def note(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            errors.append(message.text)

    def open_page(url, **options):
        tab = browser.new_page(**{"viewport": {"width": 1200, "height": 900}} | options)
        opened.append(tab)
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("console", note)
        tab.goto(url)
        return Playground(tab).settled()

    yield open_page
    for tab in opened:
        tab.close()
    assert errors == []


@pytest.fixture
def page(visit, server):
    return visit(server.url)
