"""What `merge` and `agree` do with the tracks of a video."""

from collections import defaultdict

import numpy as np
import pytest

from boxscore import AnnotationSet, read

FRAMES = range(1, 11)


def video(rows, frames=FRAMES, tracked=True, sequence="street"):
    """From rows of (frame, object, track id). Each object has a place of its own."""
    frame, place, track = np.array(rows, int).reshape(-1, 3).T
    names = {at: f"{sequence}/{at:06}.jpg" for at in frames}
    return AnnotationSet.from_arrays(
        [names[at] for at in frame.tolist()],
        ["car"] * len(frame),
        20 * place[:, None] * [1, 0, 1, 0] + [0, 0, 10, 10],
        format="xyxy",
        tracks=track if tracked else None,
        all_images=list(names.values()),
        frames={name: at for at, name in names.items()},
        sequences=dict.fromkeys(names.values(), sequence),
    )


def track(place, id, frames=FRAMES):
    return [(frame, place, id) for frame in frames]


def tracks_of(annotations):
    """The (frame, object) pairs of each track, by its id."""
    found = defaultdict(list)
    for image, box, id in zip(
        annotations.image, annotations.boxes, annotations.tracks, strict=True
    ):
        found[id].append((int(annotations.images[image][-10:-4]), int(box[0]) // 20))
    return found


def whole(*places):
    return [[(frame, place) for frame in FRAMES] for place in places]


def test_a_video_and_its_copy_keep_every_track_and_id(client, tmp_path):
    hidden = [(frame, 0 if frame == 5 else 2, 9) for frame in FRAMES]  # It passes behind track 7.
    one = video(track(0, 7) + track(1, 3, [1, 2, 8, 9]) + track(3, 4, [6]) + hidden)
    merged = client.merge([one, one])
    assert tracks_of(merged.annotations) == tracks_of(one)
    assert merged.as_dict()["lost"] == {}
    assert "linked into 4 tracks" in merged.notes[-1]
    merged.annotations.write(tmp_path / "m.json")
    assert tracks_of(read(tmp_path / "m.json")) == tracks_of(one)


def test_one_annotators_swap_is_outvoted(local):
    early, late = FRAMES[:5], FRAMES[5:]
    swapped = track(0, 1, early) + track(1, 2, early) + track(0, 2, late) + track(1, 1, late)
    merged = local.merge([video(swapped), *[video(track(0, 5) + track(1, 6))] * 2])
    assert sorted(tracks_of(merged.annotations).values()) == whole(0, 1)
    assert "overruled 2 links" in merged.notes[-1]


def test_gaps_and_breaks_are_bridged_by_the_others(local):
    broken = video(track(0, 1, [1, 2, 4]) + track(0, 2, [7, 8, 9, 10]))
    merged = local.merge([broken, video(track(0, 8, [1, 3, 4, 5, 6, 7]))])
    assert list(tracks_of(merged.annotations).values()) == whole(0)


def test_a_link_that_most_deny_is_not_made(local):
    two = video(track(0, 1, FRAMES[:5]) + track(0, 2, FRAMES[5:]))
    merged = local.merge([two, two, video(track(0, 1))])
    assert [len(one) for one in tracks_of(merged.annotations).values()] == [5, 5]


def test_a_box_that_nobody_tracked_gets_no_id_and_a_dropped_track_is_lost(local):
    untracked = video(track(0, 0) + track(1, 0), tracked=False)
    merged = local.merge([untracked, untracked, video(track(0, 4) + track(2, 5))])
    assert tracks_of(merged.annotations) == dict(zip([4, None], whole(0, 1), strict=True))
    assert merged.as_dict()["lost"] == {"tracks": 1}


def test_one_id_in_two_videos_is_two_tracks(local, save):
    rows = [f"{name}/{at}.jpg,{name},{at},1,0,0,9,9" for name in "ab" for at in (1, 2)]
    path = save("videos.csv", "\n".join(["image,sequence,frame,track_id,x1,y1,x2,y2", *rows]))
    merged = local.merge([path, path])
    assert (list(merged.annotations.tracks), "2 tracks" in merged.notes[-1]) == ([1] * 4, True)


@pytest.mark.parametrize("seed", range(10))
def test_no_track_has_two_boxes_on_a_frame_in_any_order(local, seed):
    random, sets = np.random.default_rng(seed), []
    for _ in range(random.integers(2, 5)):
        ids, rows = np.arange(6), []
        for frame in FRAMES:
            ids = random.integers(0, 7, 6) if random.random() < 0.3 else ids
            rows += [(frame, at, id) for at, id in enumerate(ids) if random.random() < 0.8]
        sets.append(video(rows))
    forwards, backwards = (tracks_of(local.merge(one).annotations) for one in (sets, sets[::-1]))
    assert forwards == backwards
    assert all(len(dict(boxes)) == len(boxes) for boxes in forwards.values())


def test_agree_says_that_it_compares_no_tracks(local):
    agreement = local.agree([video(track(0, 1)), video([(at, 0, at) for at in FRAMES])])
    assert (agreement.overall.f1, agreement.notes[0][:27]) == (1, "Track ids were not compared")


def coverage(client, runs, objects=12, miss=0.15, tracked=True, lapses=0.0, seed=0):
    """The share of simulated videos whose interval holds the true F1.

    Each of three annotators overlooks whole objects, and skips stretches of five frames.
    """
    random, covered, frames = np.random.default_rng(seed), 0, range(1, 51)
    for _ in range(runs):
        starts, lengths = random.integers(0, 25, objects), random.integers(15, 40, objects)
        sets = []
        for _ in range(3):
            is_skipped = random.random(11) < lapses
            rows = [
                row
                for at in np.flatnonzero(random.random(objects) > miss)
                for row in track(at, at, frames[starts[at] : starts[at] + lengths[at]])
                if not is_skipped[row[0] // 5]
            ]
            sets.append(video(rows, frames, tracked))
        low, high = client.agree(sets).interval
        covered += low <= (1 - miss) * (1 - lapses) <= high
    return covered / runs


@pytest.mark.parametrize(
    "scene",
    [
        {},
        {"tracked": False},
        {"miss": 0.02},
        {"lapses": 0.1},
        {"objects": 60, "miss": 0.02, "lapses": 0.1},
    ],
)
@pytest.mark.slow
def test_the_interval_of_a_video_covers_the_truth(local, scene):
    assert coverage(local, 30, **scene) >= 0.93


def test_annotators_in_one_file_have_their_own_ids(local, save):
    rows = [
        f"{frame}.jpg,{frame},{who},{id},{x},0,{x + 9},9"
        for frame in (1, 2)
        for who, id, x in (("x", 1, 0), ("y", 2, 0), ("z", 1, 50))
    ]
    path = save("team.csv", "\n".join(["image,frame,annotator,track_id,x1,y1,x2,y2", *rows]))
    merged = local.merge(path)
    assert (list(merged.annotations.tracks), merged.as_dict()["lost"]) == ([1, 1], {"tracks": 1})


@pytest.mark.parametrize("seed", range(12))
def test_the_interval_ignores_the_order_of_annotators_and_videos(local, seed):
    random, sets = np.random.default_rng(seed), []
    for _ in range(4):
        # Some boxes are repeated, and each annotator starts with any of the three videos.
        frame, place = random.integers(0, 9, 30), random.integers(0, 4, 30)
        names = [f"v{at // 3}/{at}.jpg" for at in frame.tolist()]
        boxes = 20 * place[:, None] * [1, 0, 1, 0] + [0, 0, 10, 10]
        sequences = [name[:2] for name in names]
        sets.append(
            AnnotationSet.from_arrays(
                names, None, boxes, format="xyxy", tracks=place, frames=frame, sequences=sequences
            )
        )
    assert local.agree(sets).interval == local.agree(sets[::-1]).interval
