"""`check` finds the faults of tracks, and the boxes that break a spec."""

import json

import numpy as np
import pytest

from boxscore import AnnotationSet, InvalidRequestError, read
from tests.qa.scenes import run, set_of


def walking(frames=30, tracks=3, speed=4):
    """Maps (frame, track) to the xywh box of an object that moves to the right."""
    return {
        (frame, track): [10 + speed * frame, 100 * track, 40, 60]
        for frame in range(frames)
        for track in range(tracks)
    }


def video(boxes, step=1, more=(), **options):
    rows = [*boxes.items(), *more]
    frames = [step * frame for (frame, _), _ in rows]
    return AnnotationSet.from_arrays(
        [f"{frame}.jpg" for frame in frames],
        ["car"] * len(rows),
        [box for _, box in rows],
        format="xywh",
        tracks=[track for (_, track), _ in rows],
        sequences="road",
        frames=frames,
        **options,
    )


def faults(report):
    return sorted(
        (
            one.kind,
            one.frame,
            one.reference_track if one.candidate_box is None else one.candidate_track,
        )
        for one in report.findings
    )


@pytest.mark.parametrize("step", [1, 5])
def test_each_planted_fault_is_found_where_it_is(client, step):
    boxes = walking()
    del boxes[10, 0], boxes[11, 0]
    boxes[20, 1][0] += 35
    for frame in range(15, 30):
        boxes[frame, 2][1] += 200
    report = client.check(video(boxes, step, [((5, 1), [500, 500, 40, 60])]), require="jump<=1")
    assert faults(report) == [
        ("gap", 10 * step, 0),
        ("gap", 11 * step, 0),
        ("jump", 15 * step, 2),
        ("jump", 20 * step, 1),
        ("repeated_id", 5 * step, 1),
    ]
    mending = {(one.kind, one.frame // step): one.reference_box for one in report.findings}
    assert mending["gap", 10] == pytest.approx((50, 0, 90, 60))
    assert mending["jump", 20] == pytest.approx((90, 100, 130, 160))
    assert (mending["jump", 15], report.verdict.rules[0][1:]) == (None, (2, False))


def test_the_summary_of_a_video_lists_what_to_fix(tmp_path):
    boxes = walking()
    del boxes[10, 0], boxes[11, 0]
    video(boxes).write(path := tmp_path / "road.csv")
    assert "review 1 track finding" in run("check", path).stdout
    [row] = json.loads(run("check", path, "--json").stdout)["track_findings"]
    assert row["description"] == "track 0 has a gap in frames 10 to 11"


def test_track_ids_that_cannot_be_told_apart_are_refused(save):
    rows = "".join(f"1,{2**53 + at},0,0,9,9,1,1,1\n" for at in (0, 1))
    with pytest.raises(InvalidRequestError, match=r"gt\.txt: a track id is over the limit"):
        read(save("gt.txt", rows))


def test_speed_a_long_absence_and_a_moving_camera_are_no_faults(local):
    assert faults(local.check(video(walking(speed=90)))) == []
    boxes = {key: box for key, box in walking().items() if key[1] or not 10 <= key[0] < 16}
    for (frame, _), box in boxes.items():
        box[1] += 80 * (frame >= 22)
    assert faults(local.check(video(boxes))) == []


def test_an_invalid_box_is_not_also_a_gap(local):
    boxes = walking() | {(7, 1): [38, 100, 0, 60]}
    assert faults(local.check(video(boxes))) == [("invalid", 7, 1)]


def test_videos_and_annotators_that_share_ids_are_kept_apart(local):
    frames, far = np.tile(np.arange(10), 4), np.arange(4).repeat(10)
    boxes = AnnotationSet.from_arrays(
        far // 2 * 100 + frames,
        None,
        np.column_stack([200 * far + frames, far, far + 40, far + 40]),
        format="xywh",
        tracks=[1] * 40,
        sequences=(far // 2).astype(str),
        frames=frames,
        annotators=(far % 2).astype(str),
    )
    assert faults(local.check(boxes)) == []


def test_real_tracks_have_few_findings_and_a_planted_swap_is_found(local, corpus, save):
    path = corpus / "tracks/gt/MOT20-01/gt/gt.txt"
    for one in (path, *corpus.glob("jaad/*.xml")):
        counts = local.check(one).counts
        assert counts["jump"] + counts["repeated_id"] <= len(read(one)) / 1000
    rows = np.loadtxt(path, delimiter=",")
    ids = rows[(rows[:, 0] == 100) & (rows[:, 7] == 1), 1][:2]
    late = (rows[:, 0] >= 100) & np.isin(rows[:, 1], ids)
    rows[late, 1] = ids.sum() - rows[late, 1]
    np.savetxt(swapped := save("gt.txt", ""), rows, "%g", ",")
    assert {("jump", 100, id) for id in ids} <= set(faults(local.check(swapped)))


def test_a_rule_on_tracks_fails_a_set_with_none(local):
    verdict = local.check(
        set_of([("a", "car", (0, 0, 9, 9))]), require=["gap<=0", "boxes>=1"]
    ).verdict
    assert [one[1:] for one in verdict.rules] == [(None, False), (1, True)]


def test_a_spec_finds_small_boxes_and_unknown_classes(client):
    rows = [("car", 7), ("car", 8), ("ball", 3), ("Car", 20), ("sky", 2)]
    boxes = set_of([(str(at), name, (0, 0, 50, side)) for at, (name, side) in enumerate(rows)])
    spec = {"min_size": 8, "per_class": {"ball": {"min_size": 2}}, "ignore_classes": "sky"}
    report = client.check(boxes, allowed_classes=["car", "ball"], require="findings<=2", **spec)
    assert [(one.image, one.kind) for one in report.findings] == [
        ("0", "too_small"),
        ("3", "unknown_class"),
    ]
    assert report.verdict.passed
    with pytest.raises(InvalidRequestError, match="could never fail without --min-size"):
        client.check(boxes, require="too_small<=0")


def test_a_model_is_not_heeded_where_the_spec_ignores_boxes(local, save):
    agreed = [(str(at), "car", (0, 0, 50, 50)) for at in range(30)]
    seen = [
        ("0", "car", (110, 10, 160, 60)),
        ("1", "car", (200, 0, 250, 5)),
        ("2", "car", (90, 0, 140, 50)),
    ]
    drawn = set_of([*agreed, ("0", "ignore", (100, 0, 300, 300))])
    model = set_of([*agreed, *seen], confidences=[0.99] * 33)
    assert local.check(drawn, model, min_suspicion=0).counts["missing"] == 3
    spec = save("spec.toml", 'min_size = 8\nignore_classes = ["ignore"]\nrequire = ["f1>=1"]')
    report = local.check(drawn, model, min_suspicion=0, spec=spec)
    assert [(one.image, one.kind) for one in report.findings] == [("2", "missing")]
    assert (report.verdict, "were not tested" in report.notes[0]) == (None, True)
