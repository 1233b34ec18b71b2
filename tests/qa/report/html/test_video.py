"""Videos, whose findings the page joins by track."""

import numpy as np
import pytest

from boxscore import AnnotationSet
from boxscore.qa.report.html import decision_file
from tests.qa.report.html.reviewer import answers, listed, load, press, progress, saved_rows


def video(tracks):
    """From the frames of each track, by its id and its place."""
    rows = [(id, place, frame) for (id, place), frames in tracks.items() for frame in frames]
    ids, places, frames = map(np.array, zip(*rows, strict=True))
    return AnnotationSet.from_arrays(
        [f"frame-{frame:02}" for frame in frames],
        ["car"] * len(rows),
        np.outer(places, (100, 0, 100, 0)) + np.array([0, 0, 50, 50]),
        format="xyxy",
        tracks=ids,
        frames=frames,
        sequences=["street"] * len(rows),
    )


@pytest.fixture
def report(local):
    gold = video({(1, 0): range(20), (7, 1): [*range(5, 15), 18, 19]})
    return local.compare(gold, video({(1, 0): range(12), (2, 0): range(12, 20), (7, 1): [18, 19]}))


def test_one_missed_car_is_one_decision_that_covers_all_its_frames(show, report, monkeypatch):
    page = show(report)
    assert page.inner_text("#status") == "2 track findings on 2 images"
    assert "Track 7 is missing in frames 5 to 14 (10 boxes). On frame 10: draw" in listed(page)[0]
    assert f"HOTA\n{report.tracking.hota:.3f}" in page.inner_text("#totals")
    press(page, "j", "a")
    missing = [one.id for one in report.findings.where(kind="missing")]
    assert answers(page) == dict.fromkeys(missing, ("accept", ""))

    load(page, f"id,decision\n{missing[0]},reject".encode())
    assert listed(page)[0].endswith("decided frame by frame")
    assert progress(page).startswith("1 of 2 left")
    assert [decision for decision, _ in answers(page).values()] == ["reject"] + ["accept"] * 9
    page.fill("#search", "frame-06")
    assert "shown on other frames of their tracks: frame-06" in page.inner_text("#elsewhere")

    monkeypatch.setattr(decision_file, "MOST_ROWS", 5)
    assert len(saved_rows(show(report))) == len(report.findings) == 11


def test_a_timeline_shows_where_a_track_is_and_where_it_is_wrong(show, report):
    page = show(report)
    track = page.locator(".track:has-text('track 7')")
    spans = "all => all.map(one => ['x', 'width'].map(name => one.getAttribute(name)))"
    assert track.locator(".present").evaluate_all(spans) == [["25%", "50%"], ["90%", "10%"]]
    assert track.locator("[data-kind=missing]").evaluate_all(spans) == [["25%", "50%"]]
    page.click(".track [data-kind=id_switch]")
    assert "Track 1 goes on as track 2 at frame 12." in page.inner_text("#viewer")
    assert page.locator("#viewer .timeline .current").count() == 1


def test_all_frames_can_be_shown(show, report):
    page = show(report, all_images=True)
    kinds = [row.get_attribute("data-kind") for row in page.locator("article li").all()]
    assert sorted(kinds) == ["clean"] * 10 + ["continued"] * 8 + ["id_switch", "missing"]


def test_a_check_of_a_video_shows_its_gap_on_a_timeline(show, local):
    report = local.check(video({(1, 0): range(20), (2, 1): [*range(8), *range(10, 20)]}))
    page = show(report)
    assert page.locator(".track button").all_inner_texts() == ["street · track 2"]
    assert [text.split("\n")[1] for text in listed(page)] == ["gap: car"]
    press(page, "j", "r")
    assert answers(page) == {one.id: ("reject", "") for one in report.findings}


def test_real_tracks(show, local, corpus):
    folder = corpus / "tracks"
    report = local.compare(folder / "gt/TUD-Stadtmitte", folder / "tracker/TUD-Stadtmitte.txt")
    page = show(report)
    assert page.locator("article li").count() == len(report.track_findings)
    assert page.locator(".track [data-kind]").count() == len(report.track_findings)
    press(page, "j", "a")
    members = report.findings.take(report.track_findings.members(0))
    assert set(answers(page)) == {one.id for one in members}
