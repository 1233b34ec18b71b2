"""Seeded attributes for synthetic boxes, and files that hold them."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.datasets import CLASSES, HEIGHT, WIDTH, Dataset
from boxscore import AnnotationSet

TRACK_FRAMES = 500
TRACKS_AT_A_TIME = 50

_CHOICES: dict[str, list[Any]] = {
    "colour": ["red", "green", "blue", "white", "black", "silver"],
    "parked": [True, False],
    "view": ["front", "side", "rear"],
    "doors": [2, 3, 4, 5],
    "weather": ["dry", "wet"],
}


def attributes_of(dataset: Dataset, has_plates: bool) -> dict[str, NDArray[Any]]:
    """Makes five attributes, on which two sets agree for nine of ten boxes of an image and class.

    With `has_plates`, one of them has another value on nearly every box.
    """
    count = len(dataset.image)
    random = np.random.default_rng(count)
    identity = dataset.image * len(CLASSES) + dataset.label
    columns = {
        name: np.array(choices, object)[(identity + (random.random(count) < 0.05)) % len(choices)]
        for name, choices in _CHOICES.items()
    }
    if has_plates:
        del columns["weather"]
        columns["plate"] = np.array(
            [f"AB{n:08}" for n in random.integers(10**8, size=count)], object
        )
    return columns


def as_set(dataset: Dataset, attributes: dict[str, NDArray[Any]]) -> AnnotationSet:
    names = np.array([f"{index:012}.jpg" for index in range(dataset.image_count)], object)
    return AnnotationSet.from_arrays(
        names[dataset.image],
        np.array(CLASSES, object)[dataset.label],
        dataset.xyxy,
        format="xyxy",
        sizes=dict.fromkeys(names, (WIDTH, HEIGHT)),
        attributes=attributes,
    )


def write_video(path: Path, tracks: int, seed: int, attributes: int) -> Path:
    """Writes CVAT's export of a video. Files of any two seeds differ by about a pixel a box."""
    layout, noise = np.random.default_rng(0), np.random.default_rng(seed + 1)
    frames = -(-tracks // TRACKS_AT_A_TIME) * TRACK_FRAMES
    with path.open("w") as file:
        file.write(
            f"<annotations><meta><task><name>road</name><size>{frames}</size>"
            "<mode>interpolation</mode><original_size><width>1920</width><height>1080</height>"
            "</original_size></task></meta>\n"
        )
        for id in range(tracks):
            first = id // TRACKS_AT_A_TIME * TRACK_FRAMES
            start, end = layout.uniform(0, (1800, 960), (2, 2))
            corners = np.linspace(start, end, TRACK_FRAMES)
            boxes = np.hstack([corners, corners + 100]) + noise.normal(0, 1, (TRACK_FRAMES, 4))
            values = {name: own[id % len(own)] for name, own in list(_CHOICES.items())[:attributes]}
            inside = "".join(
                f'      <attribute name="{name}">{value}</attribute>\n'
                for name, value in values.items()
            )
            file.write(f'  <track id="{id}" label="{CLASSES[id % 3]}" source="manual">\n')
            for frame, (x1, y1, x2, y2) in enumerate(boxes.tolist(), first):
                file.write(
                    f'    <box frame="{frame}" keyframe="{frame % 10 == 0:d}" outside="0" '
                    f'occluded="0" xtl="{x1:.2f}" ytl="{y1:.2f}" xbr="{x2:.2f}" ybr="{y2:.2f}" '
                    f'z_order="0">\n{inside}    </box>\n'
                )
            file.write("  </track>\n")
        file.write("</annotations>\n")
    return path
