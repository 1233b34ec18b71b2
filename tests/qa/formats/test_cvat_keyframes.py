"""CVAT's tracks that hold only keyframes, which are interpolated as CVAT does."""

import numpy as np
import pytest

from boxscore import AnnotationError, read
from tests.qa.formats.test_cvat_video import export, is_perfect, project, task, track


def key(frame, x=0, outside=0, more="", **attributes):
    inside = "".join(f'<attribute name="{k}">{v}</attribute>' for k, v in attributes.items())
    return (
        f'<box frame="{frame}" keyframe="1" outside="{outside}" xtl="{x}" ytl="5" '
        f'xbr="{2 * x + 50}" ybr="90" {more}>{inside}</box>'
    )


def keyframes(*boxes, id=0, more=""):
    return f'<track id="{id}" label="cart" {more}>{"".join(boxes)}</track>'


def lefts(video):
    return dict(zip(video.frames[video.image].tolist(), video.boxes[:, 0].tolist(), strict=True))


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("true", "false"), ("True", "False")])
def test_a_script_may_write_the_flags_as_words(save, yes, no):
    boxes = key(0, outside=no), key(2, 8, outside=yes)
    video = read(save("video.xml", export(task(size=6), keyframes(*boxes))))
    assert lefts(video) == {0: 0, 1: 4}
    filled = [key(0), key(2, 8).replace('keyframe="1"', f'keyframe="{no}"')]
    assert lefts(read(save("filled.xml", export(task(size=6), keyframes(*filled))))) == {0: 0, 2: 8}


@pytest.mark.parametrize(
    ("meta", "boxes", "expected"),
    [
        (task(size=6), [key(0), key(4, 8)], {0: 0, 1: 2, 2: 4, 3: 6, 4: 8, 5: 8}),
        (task(size=6), [key(4, 8), key(0)], {0: 0, 1: 2, 2: 4, 3: 6, 4: 8, 5: 8}),
        (task(size=6), [key(0), key(4, 8, outside=1)], {0: 0, 1: 2, 2: 4, 3: 6}),
        (task(size=7), [key(0), key(2, 8, 1), key(5, 3)], {0: 0, 1: 4, 5: 3, 6: 3}),
        (task(size=4), [key(2, 7)], {2: 7, 3: 7}),
        (task(size=4, start=10, step=5), [key(10), key(20, 8)], {10: 0, 15: 4, 20: 8, 25: 8}),
        (task(size=3), [key(0), key(4, 8, outside=1)], {0: 0, 1: 2, 2: 4}),
        ("", [key(3), key(7, 8)], {3: 0, 4: 2, 5: 4, 6: 6, 7: 8}),
        ("", [key(3), key(7, 8, outside=1)], {3: 0, 4: 2, 5: 4, 6: 6}),
        (task(size=2, stop=90, tag="job"), [key(3), key(70, 8)], {3: 0, 70: 8}),
        (task(size=9), [key(0), key(1, 2), key(2, 4)], {0: 0, 1: 2, 2: 4}),
    ],
    ids=[
        "to the end of the task",
        "out of order",
        "towards a box outside",
        "comes back",
        "one keyframe",
        "start and step",
        "closed after the end",
        "no task",
        "no task, and closed",
        "ground-truth job",
        "a keyframe on every frame",
    ],
)
def test_the_frames_and_places_of_a_track(save, meta, boxes, expected):
    assert lefts(read(save("a.xml", export(meta, keyframes(*boxes))))) == expected


def test_every_corner_moves_and_the_note_counts_the_boxes(save):
    video = read(save("a.xml", export(task(size=3), keyframes(key(0), key(2, 8)))))
    assert video.boxes[1].tolist() == [4, 5, 58, 90]
    assert video.attributes["keyframe"].tolist() == [True, False, True]
    assert video.notes == ["Its tracks hold only keyframes, so CVAT's interpolation added 1 box."]


def test_a_box_turns_by_the_shortest_arc(save):
    turning = keyframes(key(0, more='rotation="340"'), key(4, more='rotation="20"'))
    video = read(save("a.xml", export(task(size=5), turning)))
    assert (-video.boxes[:, 4]).tolist() == [340, 350, 0, 10, 20]


def test_attributes_carry_on_within_their_track(save):
    first = keyframes(
        key(0, more='occluded="0"', door="shut", colour="red"),
        key(2, more='occluded="1"', door="open"),
        key(3, outside=1, colour="blue"),
        key(6, more='occluded="0"'),
    )
    video = read(save("a.xml", export(task(size=8), first, keyframes(key(7), id=1))))
    assert {name: video.attributes[name].tolist() for name in ("door", "colour", "occluded")} == {
        "door": ["shut", "shut", "open", "open", "open", None],
        "colour": ["red", "red", "red", "blue", "blue", None],
        "occluded": [False, False, True, False, False, None],
    }


def test_keyframes_skip_the_frame_that_a_filled_track_shows_to_be_deleted(save):
    tracks = track([0, 1, 3, 4]), keyframes(key(0), key(4, 8), id=1)
    video = read(save("a.xml", export(task(size=5), *tracks)))
    assert video.boxes[video.tracks == 1, 0].tolist() == [0, 2, 6, 8]
    assert video.frames.tolist() == [0, 1, 3, 4]


def test_a_track_of_a_project_ends_with_its_own_task(save):
    tracks = keyframes(key(1), more='task_id="1"'), keyframes(key(6), id=1, more='task_id="2"')
    videos = read(save("a.xml", export(project(task("a"), task("b", 2)), *tracks)))
    places = zip(videos.sequences[videos.image], videos.frames[videos.image], strict=True)
    assert list(places) == [("a", 1), ("a", 2), ("a", 3), ("b", 2), ("b", 3)]


def test_random_keyframes_equal_a_plain_loop_and_survive_writing(local, save, tmp_path):
    random, tracks, expected = np.random.default_rng(0), [], set()
    for id in range(30):
        frames = np.sort(random.choice(60, random.integers(1, 6), replace=False)).tolist()
        rows = [(n, int(random.integers(200)), int(random.random() < 0.3)) for n in frames]
        tracks.append(keyframes(*(key(*row) for row in rows), id=id))
        ends = [*rows[1:], (60, rows[-1][1], 1)]
        for (start, x, outside), (end, next_x, _) in zip(rows, ends, strict=True):
            for frame in () if outside else range(start, end):
                left = x + (next_x - x) * ((frame - start) / (end - start))
                expected.add((id, frame, left))
    video = read(save("a.xml", export(task(size=60), *tracks)))
    found = zip(video.tracks, video.frames[video.image], video.boxes[:, 0], strict=True)
    assert sorted(found) == sorted(expected)
    video.write(tmp_path / "b.xml")
    assert local.compare(video, tmp_path / "b.xml", iou=0.999999).tp == len(expected)


def test_keyframes_equal_the_export_that_fills_them_in(local, save):
    ends = track([0, 1, 2, 3]).split("<box")
    only_ends = "<box".join([*ends[:2], ends[-1]]).replace('keyframe="0"', 'keyframe="1"')
    full = save("a.xml", export(task(), track(range(4))))
    assert is_perfect(local.compare(full, save("b.xml", export(task(), only_ends))), 4)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (export("", keyframes(key(0), key(999_999_999))), "over the limit of 1,048,576 frames"),
        (export(task(size=10**6), *[keyframes(key(0))] * 9), "over the limit of 8,388,608"),
        (
            export(task(), keyframes(key(0), key(3, 9), id=7)).replace('"9"', '"x"'),
            "track 7, frame 3, xtl: 'x' is not",
        ),
    ],
    ids=["frames", "boxes", "number"],
)
def test_bad_keyframes_are_refused(save, content, message):
    with pytest.raises(AnnotationError, match=message):
        read(save("a.xml", content))


@pytest.mark.parametrize("as_list", [True, False], ids=["backup", "API"])
@pytest.mark.parametrize("shapes", [[], [{"type": "rectangle", "points": [1, 2, 3, 4]}]])
def test_cvat_s_own_json_is_refused_by_name(save, as_list, shapes):
    job = {"version": 0, "tags": [], "shapes": shapes, "tracks": [{"frame": 0, "shapes": shapes}]}
    with pytest.raises(AnnotationError, match="this is the JSON of a CVAT backup"):
        read(save("annotations.json", [job] if as_list else job))
