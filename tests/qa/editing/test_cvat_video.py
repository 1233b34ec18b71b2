"""A change to one frame of a CVAT video shows on no other, in boxscore or in CVAT."""

import random
import re
from operator import attrgetter

import pytest

import boxscore
from boxscore import AnnotationError
from tests.qa.editing import videos
from tests.qa.editing.deliveries import rewrite
from tests.qa.editing.videos import (
    FRAMES,
    Seen,
    as_boxscore_reads,
    as_cvat_reads,
    interpolated,
    is_same,
    keyframes_of,
    two_videos,
)
from tests.qa.scenes import SAMPLE, set_of

CAR = Seen("car", (0, 0, 100, 100))
DRIVE = {0: CAR, 10: CAR.moved(500), 12: CAR.moved(500)._replace(outside=True)}
"""The keyframes of a car that is in view on the frames 0 to 11."""
STYLES = [{}, {"is_filled": True}, {"has_ids": False}]


@pytest.fixture
def write(tmp_path):
    return lambda name, tracks, **style: videos.write(tmp_path / f"{name}.xml", tracks, **style)


def written_delivery(write, tracks, seed):
    """Writes a file of keyframes, or CVAT's export of them if a reader could not tell that."""
    path = write("set", tracks, **STYLES[seed % 3])
    is_clear = as_boxscore_reads(path).keys() == as_cvat_reads(path).keys()
    return path if is_clear else write("set", tracks, is_filled=True)


def assert_same(boxes, others):
    assert boxes.keys() == others.keys()
    assert [key for key in boxes if not is_same(boxes[key], others[key])] == []


def test_the_sample_is_left_with_only_what_needs_a_person(local, mend):
    gold, spec = SAMPLE / "video/gold.xml", SAMPLE / "video/spec.toml"
    fixed, applied = mend(gold, SAMPLE / "video/delivery.xml", spec=spec)
    assert (applied.applied["missing"], applied.applied["wrong_attribute"]) == (10, 24)
    left = local.compare(gold, fixed, spec=spec).findings
    assert {one.id for one in left} == {one.id for one in applied.needs_person}
    assert applied.applied["id_switch"] == 2
    assert local.compare(gold, fixed, spec=spec).verdict.passed
    assert fixed.read_text().count("<track ") == 6


@pytest.mark.parametrize("seed", range(30))
def test_one_round_mends_a_video(local, mend, write, seed):
    right, wrong = two_videos(seed)
    gold = write("gold", right)
    fixed, applied = mend(gold, written_delivery(write, wrong, seed))
    assert applied.needs_person == []
    assert list(local.compare(gold, fixed).findings) == []
    assert_same(as_cvat_reads(fixed), as_boxscore_reads(fixed))


# With the seed 215, a new box is left to a person in a file that must be written out in full.
@pytest.mark.parametrize("seed", [*range(30), 215])
def test_boxes_that_no_applied_finding_touches_stay_as_they_are(local, write, tmp_path, seed):
    right, wrong = two_videos(seed)
    gold, delivery = write("gold", right), written_delivery(write, wrong, seed)
    report, chance = local.compare(gold, delivery), random.Random(seed)
    accepted = {one.id for one in report.findings if chance.random() < 0.5}
    report.write_findings(findings := tmp_path / "findings.csv")
    rewrite(
        findings,
        lambda rows: [row | {"decision": "accept" * (row["id"] in accepted)} for row in rows],
    )
    applied = boxscore.apply(delivery, findings, fixed := tmp_path / "fixed.xml")

    accepted -= {one.id for one in applied.needs_person}
    made = [one for one in report.findings if one.id in accepted]
    touched = {(one.candidate_track, one.frame) for one in made}
    for read in (as_boxscore_reads, as_cvat_reads):
        before, after = read(delivery), read(fixed)
        untouched = before.keys() - touched
        assert_same(*({key: one[key] for key in untouched} for one in (before, after)))
        assert len(after) - len(before) == applied.boxes["added"] - applied.boxes["removed"]
    assert_same(as_cvat_reads(fixed), as_boxscore_reads(fixed))
    subject = attrgetter("kind", "frame", "reference_track", "candidate_track", "attribute")
    assert set(map(subject, made)).isdisjoint(map(subject, local.compare(gold, fixed).findings))


def keyframes_in(path):
    return list(map(int, re.findall(r'frame="(\d+)" keyframe="1"', path.read_text())))


@pytest.mark.parametrize("is_filled", [False, True])
def test_only_a_moved_box_and_its_neighbours_become_keyframes(mend, write, is_filled):
    boxes = interpolated(DRIVE)
    gold = write("gold", {0: keyframes_of(boxes | {5: boxes[5].moved(25)})})
    delivery = write("set", {0: DRIVE}, is_filled=is_filled)
    fixed, _ = mend(gold, delivery)
    assert keyframes_in(fixed) == [0, 4, 5, 6, 10, 12]
    lost = set(delivery.read_text().splitlines()) - set(fixed.read_text().splitlines())
    assert len(lost) == 3 * is_filled


@pytest.mark.parametrize("change", [{"label": "van"}, {"pose": "flying"}, {"make": "c"}])
def test_a_change_to_a_whole_track_adds_no_keyframe(mend, write, change):
    right = {at: one._replace(**change) for at, one in DRIVE.items()}
    fixed, _ = mend(gold := write("gold", {0: right}), write("set", {0: DRIVE}))
    assert keyframes_in(fixed) == [0, 10, 12]
    assert_same(as_cvat_reads(fixed), as_cvat_reads(gold))
    assert ("<name>van</name>" in fixed.read_text()) == ("label" in change)


@pytest.mark.parametrize("change", [{"label": "van"}, {"make": "c"}])
def test_what_a_track_has_one_of_does_not_change_on_a_part(mend, write, change):
    boxes = list(interpolated(DRIVE).items())
    parts = dict(boxes[:9]), {at: one._replace(**change) for at, one in boxes[9:]}
    tracks = parts if "label" in change else [parts[0] | parts[1]]
    gold = write("gold", dict(enumerate(map(keyframes_of, tracks))))
    fixed, applied = mend(gold, delivery := write("set", {0: DRIVE}))
    assert ["a track has one" in one.reason for one in applied.needs_person] == [True] * 3
    assert (applied.applied, applied.boxes["changed"]) == ({}, 0)
    assert fixed.read_bytes() == delivery.read_bytes()


def test_a_box_with_no_value_does_not_inherit_its_neighbours_new_one(mend, write, save):
    boxes = interpolated(DRIVE)
    gold = write(
        "gold",
        {
            0: keyframes_of(
                boxes | {at: one._replace(pose="") for at, one in boxes.items() if at != 5}
            )
        },
    )
    text = write("set", {0: DRIVE, 1: {0: CAR.moved(1500)}}).read_text()
    fixed, _ = mend(
        gold, save("set.xml", text.replace('<attribute name="pose">still</attribute>', "", 3))
    )
    assert [at for (_, at), one in as_boxscore_reads(fixed).items() if one.pose] == [5]


def test_many_new_keyframes_do_not_hide_the_frames_between_the_old(mend, write):
    boxes = interpolated({0: CAR, FRAMES - 1: CAR.moved(130)})
    right = boxes | {at: boxes[at].moved(25) for at in range(9)}
    delivery = write("set", {0: {at: boxes[at] for at in (0, FRAMES - 1)}})
    fixed, _ = mend(gold := write("gold", {0: right}), delivery)
    assert_same(as_boxscore_reads(fixed), as_cvat_reads(gold))
    assert keyframes_in(fixed) == [*range(10), FRAMES - 1]


def test_a_rotated_box_is_held_where_it_was_interpolated(local, mend, write, save):
    def turning(path):
        text = path.read_text().replace('"0" keyframe', '"0" rotation="350" keyframe')
        return save(path.name, text.replace('"10" keyframe', '"10" rotation="30" keyframe'))

    delivery = turning(write("set", {0: DRIVE}))
    boxscore.read(delivery).write(gold := delivery.with_name("gold.xml"))
    save("gold.xml", re.sub(r'(frame="5".*?xbr=")\d+', r"\g<1>390", gold.read_text()))
    fixed, applied = mend(gold, delivery, edge_tolerance=0.01)
    assert applied.applied == {"loose": 1}
    assert not local.compare(gold, fixed, edge_tolerance=0.01).findings


def test_an_empty_video_gets_the_references_tracks(local, mend, write):
    gold = write("gold", {4: DRIVE, 7: {3: CAR.moved(900)}})
    fixed, _ = mend(gold, write("set", {}))
    assert not local.compare(gold, fixed).findings
    assert fixed.read_text().count("<track ") == 2


def test_other_shapes_stay_and_keep_their_ids(mend, write, save):
    polygon = (
        '<track id="1" label="car"><polygon frame="0" keyframe="1" points="1,1;2,2;3,1"/></track>'
    )
    text = (
        write("set", {0: DRIVE}).read_text().replace("</annotations>", f"{polygon}</annotations>")
    )
    fixed, _ = mend(write("gold", {0: DRIVE, 1: {3: CAR.moved(900)}}), save("set.xml", text))
    assert fixed.read_text().startswith(text.removesuffix("</annotations>\n") + '\n<track id="2"')


def test_each_task_of_a_project_gets_its_own_boxes(local, mend, tmp_path):
    def project(name, places):
        rows = [(f"{video}/frame_{at:06}", "car", (x, 0, x + 9, 9)) for video, at, x in places]
        frames = [(video, at) for video in "ab" for at in range(3)]
        set_of(
            rows,
            sequences=[one[0] for one in places],
            frames=[one[1] for one in places],
            tracks=[one[2] for one in places],
            sizes={f"{video}/frame_{at:06}": (99, 99) for video, at in frames},
        ).write(path := tmp_path / f"{name}.xml")
        return path

    places = [(video, at, 10) for video in "ab" for at in range(3)]
    gold = project("gold", [*places, ("b", 0, 50), ("b", 1, 50)])
    fixed, applied = mend(gold, project("set", [*places, ("a", 2, 70), ("b", 2, 30)]))
    assert "<project>" in fixed.read_text()
    assert applied.applied == {"missing": 2, "extra": 2}
    assert not local.compare(gold, fixed).findings


def test_two_tracks_with_one_id_are_refused(mend, write, save):
    text = write("set", {0: DRIVE, 1: {3: CAR.moved(900)}}).read_text().replace('id="1"', 'id="0"')
    with pytest.raises(AnnotationError, match="the id 0 is on two tracks"):
        mend(write("gold", {0: DRIVE}), save("set.xml", text))
