"""Draws the sample's short video, with its true tracks and a vendor's two deliveries as CVAT XML.

Run it with `python examples/sample/generate_video.py`.
"""

import random
from pathlib import Path
from typing import NamedTuple

from generate import HEIGHT, SIZES, WIDTH, Box, draw_object, draw_street, shaken
from PIL import Image, ImageDraw

from boxscore import AnnotationSet

FRAMES = 24
PAINTS = {"red": "#c0504d", "blue": "#4f81bd", "yellow": "#e3c14b", "white": "#e8e8e8"}


class Mover(NamedTuple):
    """An object that crosses the scene at a steady speed, in pixels for each frame."""

    label: str
    colour: str
    left: int
    base: int
    speed: int

    def box(self, frame: int) -> Box:
        """Returns where the object is on a frame, as `xyxy`."""
        (width, height), left = SIZES[self.label], self.left + self.speed * frame
        return left, self.base - height, left + width, self.base


class Row(NamedTuple):
    """One box of a track."""

    frame: int
    track: int
    label: str
    colour: str
    box: Box


MOVERS = [
    Mover("person", "yellow", 200, 225, 5),
    Mover("person", "blue", 330, 228, -5),
    Mover("car", "red", 20, 335, 9),
    Mover("car", "white", 300, 335, 8),
    Mover("truck", "blue", 480, 455, -7),
    Mover("car", "yellow", 230, 455, -9),
]
SWAP_FRAME = 16
"""The frame from which the vendor mixes up the two people, who have just passed each other."""


def delivered(truth: list[Row], rng: random.Random) -> list[Row]:
    """Returns the vendor's copy: two tracks swap, one starts late, and one has a wrong colour."""
    rows = []
    for row in truth:
        if row.track in (0, 1) and row.frame >= SWAP_FRAME:
            row = row._replace(track=1 - row.track)
        if row.track == 2:
            row = row._replace(colour="yellow")
        if row.track != 5 or row.frame >= 10:
            rows.append(row._replace(box=shaken(row.box, 0.6, rng)))
    return rows


def write_tracks(rows: list[Row], path: Path) -> None:
    frames, tracks, labels, colours, boxes = zip(*rows, strict=True)
    names = [f"frame_{frame:06}" for frame in frames]
    AnnotationSet.from_arrays(
        names,
        labels,
        boxes,
        format="xyxy",
        attributes={"colour": colours},
        tracks=tracks,
        sequences="crossing",
        frames=frames,
        sizes=dict.fromkeys(names, (WIDTH, HEIGHT)),
    ).write(path, "cvat")


def main(folder: Path) -> None:
    (folder / "frames").mkdir(parents=True, exist_ok=True)
    rng, street = random.Random(6), Image.new("RGB", (WIDTH, HEIGHT), "#bcd3e6")
    draw_street(ImageDraw.Draw(street), rng)
    truth = []
    for frame in range(FRAMES):
        image = street.copy()
        for track, one in enumerate(MOVERS):
            draw_object(ImageDraw.Draw(image), one.label, one.box(frame), PAINTS[one.colour])
            truth.append(Row(frame, track, one.label, one.colour, one.box(frame)))
        image.quantize(32).save(folder / "frames" / f"frame_{frame:06}.png", optimize=True)
    write_tracks(truth, folder / "gold.xml")
    write_tracks(delivered(truth, rng), folder / "delivery.xml")
    mended = [row._replace(box=shaken(row.box, 0.6, rng)) for row in truth]
    write_tracks(mended, folder / "second-delivery.xml")


if __name__ == "__main__":
    main(Path(__file__).parent / "video")
