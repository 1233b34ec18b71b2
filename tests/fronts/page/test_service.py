"""What the page asks of the service, and what it does when no answer comes."""

from playwright.sync_api import expect

from tests.fronts.page.playground import PHONE
from tests.servers import Server

TOKEN = "open-sesame"


def test_it_works_under_a_proxys_prefix_and_loads_nothing_else(page, server, remote):
    prefix, asked = f"{server.url}/tools/boxes/", []

    def forward(route):
        asked.append(route.request.url)
        route.fulfill(response=route.fetch(url=route.request.url.replace("/tools/boxes", "")))

    page.tab.route("**/*", forward)
    page.tab.goto(prefix)
    page.assert_agrees_with(remote)
    assert f"{prefix}v1/score" in asked
    assert [url for url in asked if not url.startswith(prefix)] == []


def test_a_slow_service_gets_one_request_at_a_time_and_then_the_newest(page, remote):
    held = []
    page.tab.route("**/v1/score", lambda route: held.append(route))
    page.tab.focus("#pred")
    for _ in range(10):
        page.tab.keyboard.press("ArrowLeft")
    with page.tab.expect_request("**/v1/score"):
        while not held:
            page.tab.wait_for_timeout(10)
        held[0].continue_()
    while len(held) < 2:
        page.tab.wait_for_timeout(10)
    expect(page.tab.get_by_text("out of date")).to_be_visible()
    held[1].continue_()
    page.assert_agrees_with(remote)
    assert [route.request.post_data_json["pred"][0][0] for route in held] == [55, 46]


def test_a_refusal_is_shown_as_text(page):
    body = {"error": {"reason": "overloaded", "message": "<b>full</b>"}}
    page.tab.route("**/v1/score", lambda route: route.fulfill(status=503, json=body))
    page.choose("Grades", "Good")
    expect(page.tab.locator("#failure")).to_contain_text("<b>full</b>")


def test_a_late_answer_does_not_cover_an_empty_field(page):
    held = []
    page.tab.route("**/v1/score", lambda route: held.append(route))
    page.fields("pred").first.fill("50")
    page.fields("pred").first.fill("")
    while not held:
        page.tab.wait_for_timeout(10)
    with page.tab.expect_request_finished():
        held[0].continue_()
    page.tab.evaluate("new Promise(requestAnimationFrame)")
    page.assert_has_no_numbers()
    expect(page.tab.locator("#fault")).to_have_text("Prediction has no left.")


def test_banners_move_neither_the_stage_nor_the_focus(visit, server):
    def refuse(status):
        page.tab.route("**/v1/score", lambda route: route.fulfill(status=status))

    def places():
        return [page.rectangle(part) for part in ("#stage", "#pred-fields", "#target-fields")]

    for screen in ({}, PHONE):
        page = visit(server.url, **screen)
        field = page.fields("pred").first
        field.focus()
        before = places()
        for text, status in (("", 200), ("words " * 40, 200), ("999", 200), ("1", 503), ("2", 401)):
            if status != 200:
                refuse(status)
            page.tab.keyboard.press("Control+A")
            page.tab.keyboard.press("Delete")
            page.tab.keyboard.insert_text(text)
            expect(page.settled().tab.locator("#banner")).to_be_visible()
            expect(field).to_be_focused()
            assert places() == before


def test_an_outage_clears_the_numbers_until_it_ends_and_a_token_is_given(visit, remote):
    with Server() as first:
        page = visit(first.url)
    failure, field = page.tab.locator("#failure"), page.tab.locator("#token")
    page.choose("Grades", "Good")
    expect(failure).to_contain_text("not answering")
    page.assert_has_no_numbers()
    expect(field).to_be_hidden()

    with Server(f"--http-port={first.http_port}", f"--token={TOKEN}"):
        expect(failure).to_have_text("This service needs a token.")
        for token, message in (("wrong", "That token was refused."), (TOKEN, "")):
            field.fill(token)
            field.press("Enter")
            expect(failure).to_have_text(message)
        expect(field).to_be_hidden()
        expect(page.tab.locator("#results")).to_be_focused()
        page.assert_agrees_with(remote)
    kept = page.tab.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie])")
    assert TOKEN not in page.tab.content() + page.tab.url + kept


def test_the_snippets_and_banners_follow_a_restart_with_other_settings(visit, remote):
    with Server(f"--token={TOKEN}") as first:
        page = visit(first.url)
        expect(page.tab.locator("#python")).to_contain_text("BOXSCORE_TOKEN")
    with Server(f"--http-port={first.http_port}") as second:
        port = second.address.rpartition(":")[2]
        expect(page.tab.locator("#python")).to_contain_text(f':{port}")', timeout=30_000)
        expect(page.tab.locator("#failure")).to_be_empty()
        expect(page.tab.locator("#token")).to_be_hidden()
        assert "TOKEN" not in page.tab.text_content("#curl")
        page.assert_agrees_with(remote)
