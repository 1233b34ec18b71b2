"""The pages of `agree` and `merge`."""

import pickle

import pytest

from boxscore import Client
from tests.qa.report.html.reviewer import column, listed, press, progress, saved
from tests.qa.scenes import SAMPLE, run, set_of

TEAM = SAMPLE / "team.csv"
CAR, FAR = (0, 0, 100, 100), (500, 0, 600, 100)


def disputes(page):
    rows = page.locator("article li:visible").all()
    return [(row.get_attribute("data-kind"), row.locator(".advice").inner_text()) for row in rows]


def test_a_merge_shows_every_dispute_with_everyones_box(show, local, html, tmp_path):
    result = run(
        "merge", TEAM, "-o", tmp_path / "m.json", "--html", html, "--images", SAMPLE / "images"
    )
    assert f"See {html}" in result.stdout
    page, merged = show(), local.merge(TEAM)
    assert page.locator("article li").count() == len(merged.disputes) == 23
    assert page.locator("#totals .value").all_inner_texts() == ["72", "49", "23"]
    first = merged.disputes[0]
    page.click("article a")
    assert page.inner_text("#viewer-image") == first.image
    assert f"{first.votes} of {first.voters} drew it · merged box #{first.id}" in page.inner_text(
        "#viewer"
    )
    ballots = [f"{name}: {label}" for name, label in first.drawn_by.items()]
    assert page.locator("#viewer-shapes button").all_inner_texts() == [*ballots, "the merged box"]
    page.click("#viewer-shapes button")
    assert page.locator("#viewer .box.active").count() == 1


def test_agreement_shows_its_verdict_and_pairs(show, local, html):
    assert run("agree", TEAM, "--min-f1", 0.8, "--html", html).exit_code == 1
    page, agreement = show(), local.agree(TEAM)
    assert page.inner_text(".failed h2") == "Failed 2 of 3 rules"
    low, high = agreement.interval
    assert low < agreement.overall.f1 < high
    assert f"95%: {low:.3f} to {high:.3f}" in page.inner_text("#totals")
    assert page.locator("[aria-label=Pairs] tbody tr").count() == 3
    assert page.locator("h3").all_inner_texts() == [one.image for one in agreement.disputes]


def test_each_kind_of_disagreement_names_those_who_differ(show, local):
    works = {
        "ann": [("a", "car", CAR), ("b", "car", CAR), ("c", "car", CAR), ("d", "car", FAR)],
        "bob": [("a", "car", CAR), ("b", "car", CAR), ("c", "car", CAR)],
        "cy": [("a", "bus", CAR), ("c", "car", (0, 0, 100, 60))],
    }
    sets = {name: set_of(rows, all_images=list("abcd")) for name, rows in works.items()}
    expected = [
        ("label", "Drawn as “car” by ann, bob. Drawn as “bus” by cy."),
        ("minority", "Drawn by ann. Not drawn by bob, cy."),
        ("overlooked", "Drawn by ann, bob. Not drawn by cy."),
    ]
    assert sorted(disputes(show(local.agree(sets)))) == expected
    page = show(local.agree(sets, iou=0.7))
    assert sorted(disputes(page)) == [("apart", "Drawn by ann, bob, cy."), *expected]
    page.select_option("#annotator", "bob")
    assert [kind for kind, _ in disputes(page)] == ["apart"]


def test_pages_need_neither_the_service_nor_the_process(show, server):
    with Client(server.address) as client:
        outcomes = client.agree(TEAM), client.merge(TEAM)
    for outcome in pickle.loads(pickle.dumps(outcomes)):
        assert show(outcome).inner_text("#status") == "23 disputes on 8 images"


def test_a_team_that_agrees_or_draws_nothing(show, local):
    for rows in ([("a", "car", CAR)], []):
        sets = [set_of(rows, all_images=["a"])] * 2
        for outcome in (local.agree(sets), local.merge(sets)):
            assert show(outcome).inner_text("#status") == "No disputes."


def test_a_page_is_not_written_over_another_output(tmp_path):
    files = ["-o", tmp_path / "m.json", "--disputes", tmp_path / "x", "--html", tmp_path / "x"]
    result = run("merge", TEAM, *files)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert f"{tmp_path / 'x'} would be overwritten" in result.stderr


def test_agreement_says_which_counted_boxes_it_does_not_show(show, local):
    sets = {
        "1": set_of([("a", "car", CAR)] * 2 + [("a", "car", FAR)]),
        "2": set_of([("a", "car", CAR)]),
    }
    page = show(local.agree(sets))
    assert disputes(page) == [("overlooked", "Drawn by #1. Not drawn by #2.")]
    assert "also count 1 invalid or repeated box" in page.inner_text("#left-out")


@pytest.fixture
def team(save):
    rows = [
        *(f"a,car,0,0,9,9,red,{who}" for who in ("ann", "bob")),
        "a,car,0,0,9,9,blue,cy",
        *(f"b,car,0,0,9,9,red,{who}" for who in ("ann", "bob", "cy")),
        "b,bus,50,50,90,90,red,bob",
    ]
    return save(
        "team.csv", "\n".join(["image,label,x1,y1,x2,y2,attributes.colour,annotator", *rows])
    )


def test_disputes_are_decided_on_the_page_and_merge_makes_the_changes(show, local, team, tmp_path):
    merged = local.merge(team)
    merged.write_csv(tmp_path / "plain.csv")
    page = show(merged)
    assert saved(page) == (tmp_path / "plain.csv").read_bytes()
    assert "attribute: colour is red or blue" in listed(page)[0]
    press(page, "j", "a", "r")
    page.reload()
    (decisions := tmp_path / "disputes.csv").write_bytes(saved(page))
    decided = local.merge(team, decisions=decisions)
    assert list(merged.annotations.attributes["colour"]) == ["red", "red"]
    assert list(decided.annotations.attributes["colour"]) == ["blue", "red"]
    assert progress(show(decided)) == "0 of 2 left · 1 accepted · 1 rejected"


def test_a_search_for_an_annotator_finds_their_disputes(show, local, team):
    page = show(local.merge(team))
    for name, kinds in {"Bob": ["dropped"], "cy": ["attribute"], "ann": []}.items():
        page.fill("#search", name)
        assert [kind for kind, _ in disputes(page)] == kinds
    assert page.inner_text("#elsewhere") == "An annotator with no dispute on this page: ann."


def test_agreement_on_attributes_leads_to_its_disputes_which_need_no_decision(show, local, team):
    page = show(local.agree(team))
    assert column(page, "Attributes", 2)[0] == "0.667"
    page.click("[aria-label='Confused values'] >> text=blue")
    assert [kind for kind, _ in disputes(page)] == ["attribute"]
    assert page.locator("#save:visible, .accept:visible").count() == 0
