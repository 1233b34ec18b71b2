"""Writes the boxes of one CVAT track, so that a change to one frame shows on no other.

CVAT imports only keyframes. It moves a box in a straight line from each to the next, keeps the
attributes of the earlier one, and ends a track only at a keyframe that is marked `outside`. So the
boxes on both sides of a change become keyframes, and a box that goes leaves such a mark.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from boxscore.qa.editing.changes import Box, Change
from boxscore.qa.editing.formats.cvat_elements import new_attribute, placement
from boxscore.qa.editing.text.splices import text_like
from boxscore.qa.editing.text.xml_text import Element, New, XmlText
from boxscore.qa.formats.cvat.elements import built_in_text
from boxscore.qa.model.dataset import Dataset

NOT_ON_BOXES = frozenset(("source", "group_id", "keyframe", "original_track_id"))
"""The attributes that the reader gives to a track's boxes, which are not a box's to change."""


@dataclass(eq=False)
class Track:
    """A track of boxes, as it is in the file and as it is to be."""

    element: Element | None
    """The <track>, or None for a new one."""
    old_shapes: list["Shape"] = field(default_factory=list)
    """The boxes that are in view in the file, in the order of time."""
    shapes: list["Shape"] = field(default_factory=list)
    """The boxes that are to be in view, in the order of time."""
    hidden: dict[int, Element] = field(default_factory=dict)
    """The elements that are marked `outside`, by frame."""
    is_filled: bool = False
    """Whether the file has elements between the keyframes too, as CVAT's own exports do."""


class Shape(NamedTuple):
    """A box of a track on one frame, with its change, which may be empty."""

    frame: int
    change: Change
    origin: Track | None = None
    """The track that the box is in, or None for a new box."""
    place: int = 0
    """The box's index among the `old_shapes` of that track."""
    source: Element | None = None
    """The box's element, or the keyframe before it if the box is interpolated."""
    has_element: bool = False
    """Whether `source` is on the box's own frame."""


class _Texts(NamedTuple):
    """What one <box> says."""

    on_box: dict[str, str]
    """The XML attributes of the element itself."""
    inside: dict[str, str]
    """The texts of its <attribute> elements, by name."""

    def as_element(self) -> New:
        """Makes a new <box> that says this."""
        return New("box", [new_attribute(*one) for one in self.inside.items()], self.on_box)


def value_of(dataset: Dataset, row: int | None, name: str) -> object:
    """Returns an attribute's value for the box in this row, or None if it has none."""
    column = dataset.boxes.attributes.get(name)
    if row is None or column is None or column.codes[row] < 0:
        return None
    return column.values[column.codes[row]]


class TrackWriter:
    """Writes the elements that a track needs for its `shapes`, and keeps all the others."""

    def __init__(
        self, xml: XmlText, dataset: Dataset, track: Track, next_frames: Mapping[int, int]
    ) -> None:
        """`next_frames` gives the number of the frame after each, but for the video's last."""
        self._xml, self._dataset, self._track, self._next_frames = xml, dataset, track, next_frames
        self._frames = {one.frame for one in track.shapes}

    def new_boxes(self, fills: bool) -> list[New]:
        """Returns the elements of a new track. With `fills`, every frame in view has one."""
        return [texts.as_element() for _, texts in self._wanted(fills)]

    def write(self, immutable: Mapping[str, object], fills: bool) -> None:
        """Edits a track of the file. `immutable` has the attributes that change on all of it."""
        xml, track = self._xml, self._track
        stated = {one.frame: one.source for one in track.old_shapes if one.has_element}
        elements = {frame: one for frame, one in (track.hidden | stated).items() if one}
        frames = sorted(elements)
        staying = {one.frame for one in track.shapes if one.origin is track}
        exits, old_exits = (
            {self._next_frames.get(one.frame) for one in shapes}
            for shapes in (track.shapes, track.old_shapes)
        )
        for frame, element in track.hidden.items():
            if frame not in self._frames and (frame in exits or frame not in old_exits):
                staying.add(frame)
                # CVAT takes an immutable attribute from the last keyframe, even a hidden one.
                texts = self._with_values(self._texts_of(element), immutable)
                if frame in exits and "keyframe" in texts.on_box:
                    texts.on_box["keyframe"] = "1"
                self._update(element, texts)
        for frame in elements.keys() - staying:
            xml.remove(elements[frame])
        for frame, texts in self._wanted(fills):
            if frame in staying and frame in stated:
                self._update(elements[frame], texts)
            elif frame in staying and frame in track.hidden:
                continue
            elif at := bisect_right(frames, frame):
                xml.add_after(elements[frames[at - 1]], texts.as_element())
            else:
                xml.add_before(elements[frames[0]], texts.as_element())

    def _wanted(self, fills: bool) -> Iterator[tuple[int, _Texts]]:
        """Yields the frame and the texts of each element that is new or may change, in order."""
        track, shapes = self._track, self._track.shapes
        fills |= track.is_filled or any(one.origin and one.origin.is_filled for one in shapes)
        seams = [not self._is_as_before(*pair) for pair in pairwise([None, *shapes, None])]
        for at, shape in enumerate(shapes):
            later, is_own = self._next_frames.get(shape.frame), shape.origin is track
            leaves = later is not None and later not in self._frames
            is_pinned = seams[at] or seams[at + 1] or (leaves and not is_own)
            is_pinned |= shape.change.box is not None
            is_changed = not is_own or bool(shape.change.attributes)
            if not (is_pinned or (is_changed if shape.has_element else fills)):
                continue
            texts = self._texts(shape, is_pinned)
            # A box with no value would inherit the one that its neighbour has just been given.
            for name in shapes[at - 1].change.attributes if at and shape.origin else ():
                if name not in texts.on_box and name not in ("occluded", "z_order"):
                    texts.inside.setdefault(name, "")
            yield shape.frame, texts
            if later is not None and leaves and is_pinned:
                hidden = texts.on_box | {"frame": str(later), "outside": "1"}
                yield later, texts._replace(on_box=hidden)

    def _is_as_before(self, earlier: Shape | None, later: Shape | None) -> bool:
        """Tells whether two neighbours are still linked as in the file. None is a track's end."""
        if earlier is None:
            return later is not None and later.origin is self._track and later.place == 0
        if later is None:
            is_last = earlier.place + 1 == len(self._track.old_shapes)
            return earlier.origin is self._track and is_last
        first, second = earlier.change, later.change
        return (
            earlier.origin is later.origin
            and earlier.place + 1 == later.place
            and first.box is None is second.box
            and first.attributes == second.attributes
        )

    def _texts(self, shape: Shape, is_pinned: bool) -> _Texts:
        """Returns what a box's element is to say. A pinned box becomes a keyframe."""
        change, dataset, frame = shape.change, self._dataset, {"frame": str(shape.frame)}
        # CVAT refuses a box that lacks one of these.
        texts = _Texts(frame | {"keyframe": "1", "outside": "0", "occluded": "0"}, {})
        box = change.box
        values: dict[str, object] = {"score": change.confidence} if change.confidence else {}
        if shape.source is not None and change.row is not None:
            texts = self._texts_of(shape.source)
            if not shape.has_element:
                texts.on_box.update(frame | {"keyframe": str(int(is_pinned))})
                box = box or self._interpolated(change.row)
            elif is_pinned and "keyframe" in texts.on_box:
                texts.on_box["keyframe"] = "1"
            # The box must state what it inherited, as the keyframe before it may change.
            unstated = (
                dataset.boxes.attributes.keys() - NOT_ON_BOXES - {*texts.on_box, *texts.inside}
            )
            inherited = {name: value_of(dataset, change.row, name) for name in sorted(unstated)}
            values = {name: value for name, value in inherited.items() if value is not None}
        if box:
            texts.on_box.update(placement(box, "rotation" in texts.on_box))
        return self._with_values(texts, values | change.attributes)

    def _interpolated(self, row: int) -> Box:
        """Returns the box that the reader made for this row of the set."""
        geometry = self._dataset.boxes.geometry.take(np.array([row]))
        left, top, right, bottom = geometry.edges()[0].tolist()
        return Box(left, top, right, bottom, round(-float(geometry.angles()[0]) % 360, 9) % 360)

    def _texts_of(self, element: Element) -> _Texts:
        """Returns what an element of the file says."""
        xml = self._xml
        inside = {xml.get(one, "name") or "": xml.text(one) for one in element.all("attribute")}
        return _Texts(xml.get_all(element), inside)

    @staticmethod
    def _with_values(texts: _Texts, values: Mapping[str, object]) -> _Texts:
        """Puts attributes into the texts. None is written as empty text, which is not inherited."""
        for name, value in values.items():
            built_in = built_in_text(name, False if value is None else value)
            if built_in is None or name in texts.inside:
                texts.inside[name] = text_like(value, texts.inside.get(name, "true"))
            else:
                texts.on_box[name] = built_in
        return texts

    def _update(self, element: Element, texts: _Texts) -> None:
        """Changes those of an element's texts that differ from these."""
        xml, old = self._xml, self._texts_of(element)
        xml.set(
            element,
            {name: one for name, one in texts.on_box.items() if old.on_box.get(name) != one},
        )
        children = {xml.get(one, "name") or "": one for one in element.all("attribute")}
        for name, text in texts.inside.items():
            if name not in children:
                xml.add(element, new_attribute(name, text))
            elif text != old.inside[name]:
                xml.set_text(children[name], text)
