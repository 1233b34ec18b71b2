"""One long video with tracks, of another shape than the tracking benchmark's.

Objects come and go, so the number of tracks grows with the number of boxes.
"""

from functools import cache

import numpy as np

from benchmarks.sweep.sets import PEOPLE, SIZE, Pair, as_team
from boxscore import AnnotationSet

_AT_A_TIME, _MEAN_FRAMES = 12, 60
_CLASSES = np.array(["piéton", "vélo", "voiture"], object)
_COLOURS = np.array(["rouge", "vert", "bleu", "noir"], object)


@cache
def video(count: int, seed: int | None = None) -> AnnotationSet:
    """Makes so many true boxes. A seed makes someone's attempt, with gaps and switches of ids."""
    random = np.random.default_rng(1618)
    is_new = random.random(count) < 1 / _MEAN_FRAMES
    frames = -(-count // _AT_A_TIME)
    frame = np.arange(count) % frames
    is_new |= frame == 0
    track = is_new.cumsum() - 1
    age = np.arange(count) - np.flatnonzero(is_new)[track]
    start, step, sides = random.random((3, track[-1] + 1, 2))[:, track]
    corner = start * SIZE * 0.8 + (step - 0.5) * 4 * age[:, None]
    boxes, ids, rows = np.hstack([corner, 30 + 150 * sides]), track, np.arange(count)
    if seed is not None:
        random = np.random.default_rng(seed)
        boxes += random.normal(0, 2, boxes.shape)
        ids = (is_new | (random.random(count) < 0.003)).cumsum()
        rows = rows[is_new | (random.random(count) > 0.03)]
    rows = rows[np.argsort(frame[rows], kind="stable")]
    names = np.array([f"{at + 1:06}" for at in range(frames)], object)
    return AnnotationSet.from_arrays(
        names[frame[rows]],
        _CLASSES[track[rows] % len(_CLASSES)],
        boxes[rows].round(2),
        format="xywh",
        attributes={"couleur": _COLOURS[ids[rows] % 2 + track[rows] % 3]},
        tracks=ids[rows],
        sequences="carrefour",
        frames=frame[rows] + 1,
        sizes=dict.fromkeys(names, SIZE),
        all_images=names,
        source=f"video {seed}",
    )


def video_pair(count: int) -> Pair:
    """Makes a reference and a candidate, with about so many boxes in all."""
    return video(half := max(1, count // 2)), video(half, 0)


@cache
def video_team(count: int) -> AnnotationSet:
    """Makes everyone's attempt at the video, with about so many boxes in all."""
    return as_team([video(max(1, count // len(PEOPLE)), seed) for seed in range(len(PEOPLE))])
