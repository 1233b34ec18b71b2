"""Makes up videos with keyframes, and reads them by CVAT's rules without boxscore's reader."""

import random
from itertools import pairwise
from typing import NamedTuple
from xml.etree import ElementTree

from boxscore.core.columns import as_list
from boxscore.qa.formats.reading import read_source
from boxscore.qa.formats.source import Source
from tests.qa.editing.deliveries import save

FRAMES = 14
EDGES = "xtl", "ytl", "xbr", "ybr"
DECLARED = "".join(
    f"<attribute><name>{name}</name><mutable>{is_mutable}</mutable></attribute>"
    for name, is_mutable in (("pose", True), ("make", False))
)
LABELS = "".join(
    f"<label><name>{name}</name><attributes>{DECLARED}</attributes></label>"
    for name in ("car", "bus")
)


class Seen(NamedTuple):
    """A box on one frame. Its `pose` is mutable, and its `make` is the whole track's."""

    label: str
    edges: tuple
    pose: str = "still"
    make: str = "a"
    occluded: bool = False
    outside: bool = False

    def moved(self, by):
        left, top, right, bottom = self.edges
        return self._replace(edges=(left + by, top, right + by, bottom))


def interpolated(keyframes):
    """Each frame's box as CVAT shows it: on the line to the next keyframe, or else standing."""
    frames, shown = sorted(keyframes), {}
    for start, end in pairwise([*frames, FRAMES]):
        first, last = keyframes[start], keyframes.get(end, keyframes[start])
        for frame in range(start, end) if not first.outside else ():
            share = (frame - start) / (end - start)
            edges = (a + (b - a) * share for a, b in zip(first.edges, last.edges, strict=True))
            shown[frame] = first._replace(edges=tuple(edges))
    return shown


def keyframes_of(boxes):
    """A keyframe for each box, and a hidden one wherever the track leaves the view."""
    exits = {at + 1: one._replace(outside=True) for at, one in boxes.items() if at + 1 < FRAMES}
    return exits | boxes


def box_xml(frame, box, is_keyframe=True):
    place = " ".join(f'{name}="{one:.4f}"' for name, one in zip(EDGES, box.edges, strict=True))
    return (
        f'\n    <box frame="{frame}" keyframe="{is_keyframe:d}" outside="{box.outside:d}" '
        f'occluded="{box.occluded:d}" {place}><attribute name="pose">{box.pose}</attribute>'
        f'<attribute name="make">{box.make}</attribute></box>'
    )


def write(path, tracks, is_filled=False, has_ids=True):
    """Writes tracks of keyframes by id. CVAT's own exports are filled with the frames between."""
    size = "<original_size><width>2000</width><height>2000</height></original_size>"
    task = f"<name>v</name><size>{FRAMES}</size><mode>interpolation</mode>{size}"
    text = f"<annotations>\n  <meta><task>{task}<labels>{LABELS}</labels></task></meta>"
    for id, keyframes in tracks.items():
        boxes = sorted(((interpolated(keyframes) if is_filled else {}) | keyframes).items())
        text += "\n  <track" + f' id="{id}"' * has_ids + f' label="{boxes[0][1].label}">'
        text += "".join(box_xml(at, one, at in keyframes) for at, one in boxes) + "\n  </track>"
    return save(path, f"{text}\n</annotations>\n")


def as_cvat_reads(path):
    """The boxes by track and frame. CVAT imports only keyframes, and the last one's `make`."""
    boxes = {}
    for place, track in enumerate(ElementTree.parse(path).findall("track")):
        keyframes = {
            int(one.attrib["frame"]): Seen(
                track.attrib["label"],
                tuple(float(one.attrib[edge]) for edge in EDGES),
                *(one.findtext(f"attribute[@name='{name}']") for name in ("pose", "make")),
                *(one.attrib[name] == "1" for name in ("occluded", "outside")),
            )
            for one in track
            if one.attrib["keyframe"] == "1"
        }
        make, id = keyframes[max(keyframes)].make, int(track.get("id", place))
        boxes |= {(id, at): one._replace(make=make) for at, one in interpolated(keyframes).items()}
    return boxes


def as_boxscore_reads(path):
    """The boxes by track and frame."""
    dataset = read_source(Source(path), None)
    boxes, names = dataset.boxes, dataset.classes.names
    if not len(boxes):
        return {}
    values = (as_list(boxes.attributes[name]) for name in ("pose", "make", "occluded"))
    edges = map(tuple, boxes.geometry.edges().tolist())
    seen = map(Seen, (names[at] for at in boxes.label), edges, *values)
    keys = zip(as_list(boxes.track), as_list(dataset.images.frame.take(boxes.image)), strict=True)
    return dict(zip(keys, seen, strict=True))


def is_same(one, other):
    is_near = all(abs(a - b) < 1e-3 for a, b in zip(one.edges, other.edges, strict=True))
    return is_near and one._replace(edges=()) == other._replace(edges=())


def two_videos(seed):
    """A reference's keyframes by track, and a delivery's. Each object keeps to its own lane."""
    chance = random.Random(seed)

    def drawn(lane):
        label, make = chance.choice(["car", "bus"]), chance.choice("ab")
        keyframes = {}
        for at, frame in enumerate(sorted(chance.sample(range(FRAMES), chance.randint(1, 4)))):
            left, top = chance.uniform(0, 900), 200 * lane + chance.uniform(0, 30)
            flags = chance.random() < 0.3, at > 0 and chance.random() < 0.3
            edges = left, top, left + 100, top + 100
            keyframes[frame] = Seen(label, edges, chance.choice(["still", "turning"]), make, *flags)
        return keyframes

    def some_frames():
        start = chance.randrange(FRAMES)
        return chance.choice([range(FRAMES), range(start, start + chance.randint(1, 4))])

    delivery, gold = {lane: drawn(lane) for lane in range(chance.randint(1, 5))}, {}
    for lane in range(len(delivery) + 1):
        boxes = interpolated(delivery.get(lane) or drawn(lane))
        first = next(iter(boxes.values()))
        mistakes = [
            lambda box: None,
            lambda box, first=first: box or first,
            lambda box: box and box.moved(25),
            lambda box: box and box.moved(60),
            lambda box: box and box._replace(pose="flying"),
            lambda box: box and box._replace(occluded=not box.occluded),
        ]
        for mistake in chance.sample(mistakes, chance.randint(0, 3)):
            boxes |= {at: mistake(boxes.get(at)) for at in some_frames() if at < FRAMES}
        whole = chance.choice([{}, {}, {"label": "van"}, {"make": "c"}])
        if boxes := {at: one._replace(**whole) for at, one in boxes.items() if one}:
            gold[lane] = keyframes_of(boxes)
    return gold, delivery
