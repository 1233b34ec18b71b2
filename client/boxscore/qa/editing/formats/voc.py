"""Edits Pascal VOC's XML files."""

import math
from collections import defaultdict
from functools import cache
from pathlib import PurePosixPath

from boxscore.parsing.files import read_bytes
from boxscore.parsing.xml_documents import parse
from boxscore.qa.editing.changes import CANNOT_ROTATE, Box, Change, Contents, Edit, NewImage
from boxscore.qa.editing.formats.new_files import name_new_files
from boxscore.qa.editing.text.splices import number_text, text_like
from boxscore.qa.editing.text.xml_text import Element, New, XmlText
from boxscore.qa.formats.voc.reader import EDGE_TAGS, FLAG_TAGS, ROTATED_TAGS
from boxscore.qa.formats.xml_boxes import TRACK_ATTRIBUTE

_USUAL = {"pose": "Unspecified", "truncated": False, "difficult": False}
"""What a new object gets if the set has these elements, since most loaders fail without them."""
_FRACTIONS = "Boxes with fractions of a pixel in a set that had none, which some loaders refuse"


def edit(job: Edit) -> Contents:
    """Returns the XML files that change, and those of new images."""
    if not job.changes:
        return {}
    root, files = job.source.root, job.source.files(".xml")
    if len(files) > len(job.dataset.images):
        files = [name for name in files if parse(read_bytes(root / name), name).tag == "annotation"]
    new_files = name_new_files(job, files, ".xml")
    by_image: dict[int | NewImage, list[Change]] = defaultdict(list)
    for change in job.changes:
        if change.is_rotated and not job.dataset.boxes.geometry.is_rotated:
            change.obstacle = CANNOT_ROTATE
        if not change.obstacle:
            by_image[change.image].append(change)

    editor, contents = _Editor(job, files), {}
    for image, changes in by_image.items():
        if isinstance(image, NewImage):
            path = root / new_files[image]
            xml = XmlText(_empty_file(image, changes[0].size), str(path))
        else:
            xml = XmlText(read_bytes(path := root / files[image]), str(path))
        editor.edit_file(xml, changes)
        contents[path] = xml.encoded()
    coordinates = job.dataset.boxes.coordinates
    if len(coordinates) and not (coordinates % 1 > 0).any():
        placed = (
            one.box for one in job.changes if one.box and not (one.obstacle or one.is_removed)
        )
        job.remarks[_FRACTIONS] += sum("." in "".join(_edge_texts(one).values()) for one in placed)
    return contents


class _Editor:
    """Changes objects, and writes new ones in the manner of a set's own."""

    def __init__(self, job: Edit, files: list[str]) -> None:
        self._boxes, self._paths = job.dataset.boxes, [job.source.root / name for name in files]
        self._example = cache(self._find_example)

    def edit_file(self, xml: XmlText, changes: list[Change]) -> None:
        """Makes the changes to one image."""
        root, boxes = _boxes_in(xml)
        removed = {int(self._boxes.ids[one.row]) - 1 for one in changes if one.is_removed}
        kept = {item for at, (item, _) in enumerate(boxes) if at not in removed}
        for item in dict.fromkeys(item for item, _ in boxes if item not in kept):
            xml.remove(item)
        for change in changes:
            if change.row is None:
                xml.add(root, self._new_object(change), root.last("object"))
                continue
            item, shape = boxes[int(self._boxes.ids[change.row]) - 1]
            if not change.is_removed:
                self._alter(xml, item, shape, change)
            elif item in kept:
                xml.remove(shape)

    def _alter(self, xml: XmlText, item: Element, shape: Element, change: Change) -> None:
        """Changes an <object>, whose box is `shape`."""
        values, box = dict(change.attributes), change.box
        if box and shape.tag == "bndbox" and (box.degrees or _holder(xml, item, "rotation")):
            values["rotation"] = number_text(box.degrees)
        if (change.label or values) and len(item.all("bndbox")) > 1:
            change.obstacle = "its <object> has several boxes, which would all change"
            return
        if change.label:
            _set_child(xml, item, "name", change.label.name)
        if box:
            for tag, text in (_edge_texts if shape.tag == "bndbox" else _rotated_texts)(
                box
            ).items():
                _set_child(xml, shape, tag, text)
        nested = []
        for name, value in values.items():
            found = _holder(xml, item, name)
            if found and value is None:
                xml.remove(found[0])
            elif found:
                xml.set_text(found[1], text_like(value, xml.text(found[1])))
            elif value is not None and (new := self._new_value(name, value)).tag == "attribute":
                nested.append(new)
            elif value is not None:
                xml.add(item, new)
        if attributes := item.last("attributes"):
            for new in nested:
                xml.add(attributes, new)
        elif nested:
            xml.add(item, New("attributes", nested))

    def _new_object(self, change: Change) -> New:
        """Makes the <object> of a new box."""
        assert change.box is not None
        assert change.label is not None
        values = {name: one for name, one in _USUAL.items() if name in self._boxes.attributes}
        values |= change.attributes
        values |= {} if change.track is None else {TRACK_ATTRIBUTE: change.track}
        values |= {"rotation": number_text(change.box.degrees)} if change.box.degrees else {}
        described = [self._new_value(name, value) for name, value in values.items()]
        children = [New("name", change.label.name)]
        children += [one for one in described if one.tag != "attribute"]
        if change.confidence is not None:
            children.append(New("score", str(change.confidence)))
        children.append(New("bndbox", [New(*one) for one in _edge_texts(change.box).items()]))
        if nested := [one for one in described if one.tag == "attribute"]:
            children.append(New("attributes", nested))
        return New("object", children)

    def _new_value(self, name: str, value: object) -> New:
        """Makes an attribute's element: one of its own name, or <attribute>, as the set does."""
        is_nested, example = self._example(name)
        text = text_like(value, "0" if name in FLAG_TAGS and not is_nested else example)
        return (
            New("attribute", [New("name", name), New("value", text)])
            if is_nested
            else New(name, text)
        )

    def _find_example(self, name: str) -> tuple[bool, str]:
        """Tells whether the set keeps an attribute in <attributes>, and gives one of its texts."""
        column = self._boxes.track if name == TRACK_ATTRIBUTE else self._boxes.attributes.get(name)
        if column is None:
            return True, ""
        row = int((column.codes >= 0).argmax())
        xml = XmlText(read_bytes(path := self._paths[self._boxes.image[row]]), str(path))
        found = _holder(xml, _boxes_in(xml)[1][int(self._boxes.ids[row]) - 1][0], name)
        return (found[0] is not found[1], xml.text(found[1])) if found else (True, "")


def _boxes_in(xml: XmlText) -> tuple[Element, list[tuple[Element, Element]]]:
    """Returns a file's root, and the <object> and the shape of each box that the reader finds."""
    root = xml.opened(xml.outlines("annotation")[0])
    return root, [
        (item, shape)
        for item in root.all("object")
        for shape in item.all("bndbox") or item.all("robndbox")[:1]
    ]


def _holder(xml: XmlText, item: Element, name: str) -> tuple[Element, Element] | None:
    """Returns the element of an object's attribute, and the one in it that holds the value."""
    found = None
    for child in item.children:
        if child.tag == name and not child.children:
            found = child, child
        for one in child.children if child.tag == "attributes" else ():
            if xml.text(one.last("name")) == name and (value := one.last("value")):
                found = one, value
    return found


def _set_child(xml: XmlText, parent: Element, tag: str, text: str) -> None:
    """Sets the text of a child, which is added if it is absent."""
    if child := parent.last(tag):
        xml.set_text(child, text)
    else:
        xml.add(parent, New(tag, text))


def _edge_texts(box: Box) -> dict[str, str]:
    """Returns the texts in a <bndbox>, by tag."""
    return dict(zip(EDGE_TAGS, map(number_text, box.in_format("xyxy")), strict=True))


def _rotated_texts(box: Box) -> dict[str, str]:
    """Returns the texts in roLabelImg's <robndbox>, by tag."""
    numbers = *box.in_format("cxcywh"), math.radians(box.degrees)
    return dict(zip(ROTATED_TAGS, map(number_text, numbers), strict=True))


def _empty_file(image: NewImage, size: tuple[float, float] | None) -> bytes:
    """Returns the file of an image that has no objects yet."""
    xml = XmlText(b"<annotation>\n\t<filename></filename>\n</annotation>\n", image.name)
    root = _boxes_in(xml)[0]
    xml.set_text(root.children[0], PurePosixPath(image.name.replace("\\", "/")).name)
    if size:
        sides = zip(("width", "height"), map(number_text, size), strict=True)
        xml.add(root, New("size", [New(*side) for side in sides]))
    return xml.encoded()
