"""What a comparison says about tracks: id switches, repeated ids, and runs of findings."""

import json
import pickle
import tracemalloc
from typing import NamedTuple

import numpy as np
import pytest
from click.testing import CliRunner

from boxscore import AnnotationSet, InvalidRequestError, Report, read
from boxscore.cli import main
from boxscore.core import limits
from boxscore.core.vocabulary import ALL_FINDING_KINDS
from boxscore.qa.report import track_sentences


class Box(NamedTuple):
    frame: int
    track: object
    x: float
    label: str = "car"
    video: str = "street"
    size: float = 40
    colour: str = "red"
    crowd: bool = False
    annotator: str = "ann"


def track(id, x, frames=range(1, 101), **fields):
    return [Box(frame, id, x, **fields) for frame in frames]


def video(boxes, angle=0, is_team=False, **changes):
    frame, id, x, label, name, size, colour, crowd, person = zip(*boxes, strict=True)
    columns = {"tracks": id, "frames": frame, "sequences": name, "crowd": crowd}
    columns |= {"attributes": {"colour": colour}, "annotators": person if is_team else None}
    return AnnotationSet.from_arrays(
        [f"{one.video}/{one.frame}" for one in boxes],
        label,
        [(at, 500, side, side, angle) for at, side in zip(x, size, strict=True)],
        format="cxcywhr",
        **columns | changes,
    )


def sentences(report):
    return [one.description for one in report.track_findings]


EARLY, LATE = range(1, 61), range(61, 101)
TWO = track(1, 100) + track(2, 200)
SWAPPED = track(3, 100, EARLY) + track(5, 200, EARLY) + track(5, 100, LATE) + track(3, 200, LATE)


def test_a_swap_is_found_on_its_frame_and_changes_no_total(client):
    report = client.compare(video(TWO), video(SWAPPED), require=["idf1>=0.9", "car:mota>=0.99"])
    assert (report.tp, report.fp, report.fn) == (200, 0, 0)
    found = [(f.kind, f.frame, f.reference_track, f.candidate_track) for f in report.findings]
    assert found == [("id_switch", 61, 1, 5), ("id_switch", 61, 2, 3)]
    assert sentences(report) == ["tracks 3 and 5 swap at frame 61"]
    assert [(one.value, one.passed) for one in report.verdict.rules] == [(0.6, False), (0.99, True)]
    assert report.as_dict()["tracking"]["sequences"]["street"]["switches"] == 2
    assert pickle.loads(pickle.dumps(report)) == report


def test_an_object_gets_a_new_id_and_an_id_moves_on(local):
    truth = track(1, 100) + track(2, 200, EARLY) + track(3, 300, LATE)
    given = track(4, 100, EARLY) + track(6, 100, LATE) + track(5, 200, EARLY) + track(5, 300, LATE)
    report = local.compare(video(truth), video(given))
    assert sentences(report) == [
        "track 4 goes on as track 6 at frame 61",
        "track 5 moves to another object at frame 61",
    ]
    assert report.tracking.switches == 1


@pytest.mark.parametrize("step", [1, 5])
def test_findings_on_consecutive_frames_are_one_thing_to_fix(local, step):
    frames = range(step, 101 * step, step)
    truth = track(7, 100, frames) + track(8, 200, frames) + track(9, 300, frames)
    given = track(1, 200, frames, label="bus") + track(2, 300, frames[:10], colour="blue")
    given += track(2, 300, frames[10:20]) + track(2, 300, frames[20:], colour="blue")
    given += track(None, 600, frames[:2]) + track(4, 700, frames[:3])
    report = local.compare(video(truth), video(given))
    assert sentences(report) == [
        f"track 7 is missing in frames {step} to {100 * step}",
        f"track 1 has the wrong class in frames {step} to {100 * step}",
        f"track 2 has the wrong colour in frames {21 * step} to {100 * step}",
        f"track 2 has the wrong colour in frames {step} to {10 * step}",
        f"track 4 is extra in frames {step} to {3 * step}",
        *(f"a box is extra in frame {at}" for at in sorted(frames[:2], key=str)),
    ]
    runs = report.track_findings
    assert runs[0][:7] == ("missing", "street", 7, None, step, 100 * step, 100)
    members = [runs.members(at) for at in range(len(runs))]
    assert sorted(np.concatenate(members)) == list(range(len(report.findings)))
    assert [one.frame for one in report.findings.take(members[2])] == list(frames[20:])
    assert runs[2:].members(0).tolist() == members[2].tolist()
    assert runs.to_arrow()["boxes"].to_pylist() == list(map(len, members))


def test_a_new_id_on_every_box_is_one_row_for_each_object(local):
    truth = track(1, 100) + track(2, 200, [*range(1, 30), *range(50, 101)])
    given = [one._replace(track=at) for at, one in enumerate(truth)]
    report = local.compare(video(truth), video(given), require="id_switch<=0")
    assert sentences(report) == [
        "the reference's track 1 changes id 99 times in frames 2 to 100",
        "the reference's track 2 changes id 79 times in frames 2 to 100",
    ]
    assert not report.verdict
    assert local.compare(video(truth), video(given), require="track_findings_count=2").verdict


def test_new_ids_on_both_sides_take_no_table_of_all_pairs_of_tracks(local):
    boxes = video([Box(at // 20, at, at % 20 * 30) for at in range(20_000)])
    local.compare(video(TWO), video(TWO))  # This loads the kernels.
    tracemalloc.start()
    scores, peak = local.compare(boxes, boxes).tracking, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (scores.hota, scores.idf1) == (1, 1)
    assert peak < 2000 * 20_000


def test_a_repeated_id_is_the_box_on_the_other_object(client):
    given = track(1, 200, LATE) + track(1, 100) + track(2, 200, EARLY)
    report = client.compare(video(TWO), video(given))
    assert sentences(report) == [
        "track 1 has a second box in frames 61 to 100",
        "track 2 goes on as track 1 at frame 61",
    ]
    assert {one.candidate_box[0] for one in report.findings} == {180}
    assert (report.fp, report.fn, report.tracking.switches) == (0, 0, 1)


def test_a_repeated_id_of_the_reference_is_a_note(local):
    report = local.compare(video(TWO + track(2, 400, [7])), video(TWO))
    assert "several boxes on one frame: track 2 on frame 7 of street." in " ".join(report.notes)
    assert report.tracking.idr == 200 / 201


def test_without_ids_on_both_sides_no_rule_on_tracks_passes(local):
    rules = ["switches<=0", "id_switch<=0", "repeated_id<=0", "tracking.hota>=0"]
    report = local.compare(video(TWO), video(TWO[:100], tracks=None), require=rules)
    assert report.tracking is report.as_dict()["tracking"] is None
    assert "Tracks were not scored: the candidate arrays has no track ids." in report.notes
    assert not any(one.passed for one in report.verdict.rules)
    assert sentences(report) == ["track 2 is missing in frames 1 to 100"]


def test_a_delivery_without_ids_has_not_fixed_its_switches(local, tmp_path):
    local.compare(video(TWO), video(SWAPPED)).write_findings(earlier := tmp_path / "fix.csv")
    assert local.compare(video(TWO), video(TWO), since=earlier).since.fixed == 2
    assert local.compare(video(TWO), video(TWO, tracks=None), since=earlier).since.fixed == 0


def test_still_images_have_no_tracking_and_no_track_findings(local):
    still = {"frames": None, "sequences": None}
    report = local.compare(video(TWO, **still), video(TWO[:100], **still))
    assert (report.tracking, len(report.track_findings), report.fn) == (None, 0, 100)
    assert any("which frame of a video" in note for note in report.notes)


def test_a_rule_on_a_misspelt_video_is_refused(local):
    with pytest.raises(InvalidRequestError, match="did you mean"):
        local.compare(video(TWO), video(TWO), require="tracking.sequences.stret.hota>=0.5")


def test_boxes_with_no_id_are_tracks_of_their_own(local):
    report = local.compare(video(TWO), video(track(1, 100) + track(None, 200)))
    assert (report.tracking.switches, report.tracking.idf1) == (99, 101 / 200)
    assert any("100 boxes with no track id" in note for note in report.notes)
    assert not local.compare(video(track(1, 100) + track(None, 200)), video(TWO)).findings


def test_what_counts_in_nothing_plays_no_part(client):
    truth = TWO + track(3, 400, size=4) + track(4, 600, crowd=True, size=99)
    truth += track(5, 800, label="ignore", size=99)
    given = SWAPPED + track(6, 450, size=4) + track(7, 600) + track(7, 800, label="bus")
    spec = {"min_size": 8, "ignore_classes": ["ignore"]}
    report = client.compare(video(truth), video(given), **spec)
    assert report.tracking == client.compare(video(TWO), video(SWAPPED)).tracking
    assert len(report.findings) == 2


def test_rotated_and_invalid_boxes(client):
    given = SWAPPED + track(8, np.nan, [1, 2]) + track(9, 100, [3], size=0)
    upright = client.compare(video(TWO), video(given)).tracking
    assert (upright.idp, upright.mota) == (120 / 203, 195 / 200)
    turned = client.compare(video(TWO, angle=45), video(given, angle=90)).tracking
    assert (turned.idp, turned.mota, turned.switches) == (upright.idp, upright.mota, 2)
    assert turned.motp == pytest.approx(0.5**0.5)


def test_each_annotator_has_their_own_ids(local):
    team = SWAPPED + [one._replace(annotator="bob", track=one.track + 2) for one in TWO]
    report = local.compare(video(TWO), video(team, is_team=True), by="annotator")
    assert (report.tracking.switches, report.tracking.idf1) == (2, 0.8)
    assert [one.annotator for one in report.track_findings] == ["ann"]


def test_reports_on_whole_videos_combine(local):
    def moved(boxes):
        return [one._replace(video="avenue", label="bus") for one in boxes]

    sides = (TWO, SWAPPED), (moved(TWO), moved(SWAPPED[20:]))
    parts = [pickle.loads(pickle.dumps(local.compare(*map(video, one)))) for one in sides]
    whole = local.compare(*(video(one + other) for one, other in zip(*sides, strict=True)))
    combined = Report.combine(parts)
    assert combined.tracking == whole.tracking
    assert combined.track_findings == whole.track_findings
    assert len(whole.track_findings) == 3


def test_a_video_that_is_split_over_reports_is_not_scored(local):
    parts = [
        local.compare(*(video([b for b in side if b.frame in part]) for side in (TWO, SWAPPED)))
        for part in (EARLY, LATE)
    ]
    combined = Report.combine(parts, require="id_switch<=0")
    assert (combined.tracking, bool(combined.verdict)) == (None, False)
    assert any("put each video in one part" in note for note in combined.notes)


def test_a_pile_leaves_the_comparison_of_boxes(local, monkeypatch):
    boxes = video([Box(1, at, 100 + 25 * at) for at in range(40)])
    monkeypatch.setattr(limits, "MATRIX_VALUES", 100)
    report = local.compare(boxes, boxes)
    assert (report.tp, report.tracking) == (40, None)
    assert any("Tracks were not scored: over 100 pairs" in note for note in report.notes)


def test_a_check_joins_its_findings_too(local):
    boxes = track(3, 300, LATE, size=0) + track(4, 400, [*range(1, 9), *range(12, 20)])
    boxes += track(5, 500, EARLY) + track(5, 600, LATE) + track(6, 700, EARLY, label="ufo")
    report = local.check(video(TWO + boxes + track(1, 900, [8, 9])), allowed_classes=["car"])
    assert sorted(sentences(report)) == [
        "track 1 has a second box in frames 8 to 9",
        "track 3 has an invalid box in frames 61 to 100",
        "track 4 has a gap in frames 9 to 11",
        "track 5 jumps at frame 61",
        "track 6 has a class that is not allowed in frames 1 to 60",
    ]


def test_every_kind_of_finding_has_a_sentence():
    assert {*track_sentences._PREDICATES, "id_switch"} == set(ALL_FINDING_KINDS)


def test_the_command_counts_and_writes_things_to_fix(save, tmp_path):
    def mot(boxes):
        return "".join(f"{b.frame},{b.track},{b.x},50,40,40,1,-1,-1,-1\n" for b in boxes)

    save("gt/street/seqinfo.ini", "[Sequence]\nseqLength=100\nimWidth=640\nimHeight=480\n")
    truth = save("gt/street/gt/gt.txt", mot(TWO + track(7, 300)))
    words = ["compare", str(truth), str(save("street.txt", mot(TWO + track(9, 400, LATE))))]
    fixes = ["--findings", str(tmp_path / "fix.xml"), "--findings-as", "cvat"]
    printed = CliRunner().invoke(main, [*words, *fixes]).stdout
    assert printed.startswith("Next: fix 2 track findings, made of 140 findings on 100 frames.")
    assert "track 7 is missing in frames 1 to 100" in printed
    assert "HOTA" in printed
    assert len(read(tmp_path / "fix.xml")) == 2
    assert "Track 9 is extra in frames 61 to 100." in (tmp_path / "fix.xml").read_text()
    summary = json.loads(CliRunner().invoke(main, [*words, "--json", "--top", "1"]).stdout)
    assert [one["boxes"] for one in summary["track_findings"]] == [100]
    assert (summary["track_findings_count"], summary["tracking"]["idr"]) == (2, 2 / 3)


def test_gold_that_was_drawn_as_shapes_gives_no_switches(local):
    shapes = [one._replace(track=at) for at, one in enumerate(TWO)]
    report = local.compare(video(shapes), video(TWO))
    assert not report.findings
    assert "has a single box" in report.notes[-1]
