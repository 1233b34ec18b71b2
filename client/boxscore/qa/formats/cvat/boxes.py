"""Collects the <box> elements of a CVAT export, and reads their attributes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from sys import intern

import numpy as np

from boxscore.core.attributes import Attributes
from boxscore.parsing.xml_documents import Element
from boxscore.qa.formats.cvat.folding import SEPARATOR, CannotFoldError
from boxscore.qa.formats.xml_boxes import XmlBoxes, is_confidence
from boxscore.qa.model.attribute_tables import columns_of_records
from boxscore.qa.model.attributes import as_flag, flag_or_text, integer_or_text

BUILT_IN = ("occluded", "z_order", "source", "group_id", "keyframe")
"""The attributes that CVAT writes on the <box> element itself, in the order of a record."""

_Record = tuple[str | None, ...]
"""The texts of a box's BUILT_IN attributes, and then the name and the text of each <attribute>
that has the name of one of those."""
_SPECIAL_NAMES = {*BUILT_IN, "score", "confidence"}
"""The names under which an <attribute> may be more than an attribute like any other."""


@dataclass
class CvatBoxes(XmlBoxes):
    """The boxes of an export. Most share their BUILT_IN attributes, so each set is kept once."""

    records: dict[_Record, int] = field(default_factory=dict)
    """Each distinct record, and its index."""
    record_of_box: list[int] = field(default_factory=list)
    is_folded: bool = False
    """Whether one <attribute> element may hold several attributes."""

    def take_attributes(self, input_types: dict[str, str]) -> Attributes:
        """Returns the attributes of the boxes, given the declared type of each by its name."""
        converter = partial(_converter, input_types)
        records = [_attributes_of(one, converter) for one in self.records]
        built_in = columns_of_records(records, np.array(self.record_of_box, int), self.unread)
        self.record_of_box.clear()
        return self.attributes.added_to(built_in, len(self.labels), converter, self.unread)


def owner_values(owner: Element) -> tuple[str, str | None, str | None]:
    """Returns the class, the source and the group that a <track>, or a <box> in none, states."""
    return intern(owner.get(b"label", "")), owner.get(b"source"), owner.get(b"group_id")


def add_box(
    box: Element, found: CvatBoxes, of_track: tuple[str, str | None, str | None] | None = None
) -> None:
    """Adds one <box> to `found`. `of_track` holds the `owner_values` of its track, if any."""
    # lxml looks a name up faster if it is bytes.
    get = box.get
    label, source, group = of_track or owner_values(box)
    score = get(b"score")
    keyframe = get(b"keyframe") if of_track else None
    record: _Record = get(b"occluded"), get(b"z_order"), source, group, keyframe
    if len(box):
        own: list[str] = []
        for child in box:
            text = child.text or ""
            own.append(child.get(b"name") or "attribute")
            own += text.split(SEPARATOR) if found.is_folded else (text,)
            if found.is_folded and len(child):
                raise CannotFoldError
        cells = found.attributes.cells
        if _SPECIAL_NAMES.isdisjoint(own[::2]):
            cells += own
        else:
            for name, text in zip(own[::2], own[1::2], strict=True):
                if name in BUILT_IN:
                    record += name, text
                elif name in _SPECIAL_NAMES and not score and is_confidence(text):
                    score = text
                else:
                    cells += name, text
        found.attributes.ends += len(found.labels), len(cells)
    found.labels.append(label)
    found.numbers += (
        get(b"xtl", ""),
        get(b"ytl", ""),
        get(b"xbr", ""),
        get(b"ybr", ""),
        get(b"rotation") or "0",
        score or "nan",
    )
    found.record_of_box.append(found.records.setdefault(record, len(found.records)))


def _converter(input_types: dict[str, str], name: str) -> Callable[[str], object] | None:
    """Returns the function that reads an attribute's texts, or None if they stay text."""
    return {"checkbox": flag_or_text, "number": _number_or_text}.get(input_types.get(name, ""))


def _attributes_of(
    record: _Record, converter: Callable[[str], Callable[[str], object] | None]
) -> dict[str, object]:
    """Interprets a record. `converter` gives the function, if any, that reads a name's texts."""
    occluded, z_order, source, group, keyframe, *rest = record
    attributes: dict[str, object] = {
        "occluded": occluded and as_flag(occluded),
        "z_order": z_order and _number_or_text(z_order),
        "source": source,
        "group_id": group and integer_or_text(group),
        "keyframe": keyframe and as_flag(keyframe),
    }
    for name, text in zip(map(str, rest[::2]), rest[1::2], strict=True):
        if attributes[name]:
            attributes[f"cvat_{name}"] = attributes[name]  # The user's own takes over the name.
        attributes[name] = (converter(name) or str)(text or "")
    return attributes


def _number_or_text(text: str) -> float | str:
    """Reads text as a number if writing that number gives the same text again."""
    for kind in (int, float):
        with suppress(ValueError):
            if str(number := kind(text)) == text and number - number == 0:
                return number
    return text
