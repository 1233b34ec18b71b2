"""Reads Pascal VOC."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from boxscore.core.columns import Categorical, as_list, encode_values
from boxscore.core.wording import counted
from boxscore.errors import AnnotationError
from boxscore.parsing.numbers import parse_numbers
from boxscore.parsing.xml_documents import Element, parse
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.xml_boxes import XmlBoxes, is_confidence
from boxscore.qa.model.attributes import as_flag, flag_or_text, integer_or_text
from boxscore.qa.model.columns import map_values, unless_empty
from boxscore.qa.model.dataset import Alternative, Ambiguities, Dataset

FLAG_TAGS = ("truncated", "difficult", "occluded")
"""The elements of an object that hold 0 or 1."""

EDGE_TAGS = ("xmin", "ymin", "xmax", "ymax")
ROTATED_TAGS = ("cx", "cy", "w", "h", "angle")


def read(source: Source) -> Dataset:
    """Reads a folder with an XML file for each image, or one such file."""
    files: list[str] = []
    depths: list[str | None] = []
    found = XmlBoxes(
        (*EDGE_TAGS, "rotation", "score"), lambda image: str(source.root / files[image])
    )
    prefix = f"{source.root}/"
    for batch in source.batches(source.files(".xml")):
        for name, data in batch.items():
            root = parse(data, prefix + name)
            if root.tag == "annotation":
                files.append(name)
                depths.append(_add_image(root, name, prefix + name, found))
            else:
                found.skipped[f"XML file whose root is <{root.tag}>"] += 1
    if not files:
        raise AnnotationError(f"{source}: no XML file has Pascal VOC's root, <annotation>")
    attributes = found.attributes.added_to({}, len(found.labels), _converter, found.unread)
    dataset = found.build(str(source), "voc", found.take_numbers(), attributes)
    if depth := unless_empty(map_values(encode_values(depths), integer_or_text)):
        dataset = dataset.with_images(attributes={"depth": depth})
    notes = note_on_difficult(dataset.boxes.attributes.get("difficult"))
    return _with_image_names(replace(dataset, notes=notes), files)


def note_on_difficult(column: Categorical | None) -> list[str]:
    """Returns a note that objects marked difficult are scored, if the attribute marks any."""
    if column is None or not (count := sum(filter(None, as_list(map_values(column, as_flag))))):
        return []
    return [
        f"{counted(count, 'object')} marked difficult: these count like any other, except in "
        "the AP of --ap-protocol voc07 and voc."
    ]


def _with_image_names(dataset: Dataset, files: list[str]) -> Dataset:
    """Decides between <filename> and the XML file's own name, or leaves that to the evidence."""
    stems = [name[: -len(".xml")] if name.lower().endswith(".xml") else name for name in files]
    if len(set(dataset.images.name)) < len(files):
        # Files that began as copies of one another keep the first one's <filename>.
        note = "Several files give the same <filename>, so images are named after the XML files."
        return replace(dataset.with_images(name=stems), notes=[*dataset.notes, note])
    # Files that were renamed after labelling keep their old <filename> too.
    names = [
        name if stem in (name, name.rpartition(".")[0]) else stem
        for name, stem in zip(dataset.images.name, stems, strict=True)
    ]
    if names == dataset.images.name:
        return dataset
    alternative = Alternative(
        "the names of its XML files, not their <filename>, as the images",
        "Make each XML file's name and its <filename> agree.",
        partial(Dataset.with_images, name=names),
        is_about_images=True,
    )
    return replace(dataset, ambiguities=Ambiguities(alternatives=[alternative]))


def _add_image(root: Element, file: str, path: str, found: XmlBoxes) -> str | None:
    """Adds one file's image and boxes to `found`, and returns the image's number of channels."""
    name, size = "", {}
    for child in root:  # A walk over the children is faster than a find() for each.
        if (tag := child.tag) == "object":
            _add_object(child, path, found)
        elif tag == "filename":
            name = (child.text or "").strip()
        elif tag == "size":
            size = {side.tag: (side.text or "").strip() for side in child}
        elif len(child) or child.text not in (None, "0"):
            found.unread[tag] += 1
    folder, slash, own_name = file.rpartition("/")
    name = name or own_name.rpartition(".")[0] or own_name
    found.add_image(folder + slash + name, size.get("width"), size.get("height"), len(found.labels))
    return size.get("depth") or None


def _add_object(item: Element, path: str, found: XmlBoxes) -> None:
    """Adds the box of one <object> to `found`. Some tools give an object several."""
    name, rotation, score = "", "0", "nan"
    boxes: list[list[str]] = []
    described: list[str] = []
    for part in item:
        if (tag := part.tag) == "bndbox":
            edges = {edge.tag: edge.text for edge in part}
            boxes.append([edges.get(edge) or "" for edge in EDGE_TAGS])
        elif tag == "name":
            name = part.text or ""
        elif not len(part):
            if (text := part.text) is None:
                continue
            if tag in ("score", "confidence") and is_confidence(text):
                score = text
            else:
                described += tag, text
        elif tag == "attributes":
            for one in part:
                key = value = ""
                for child in one:
                    if (tag := child.tag) == "name":
                        key = child.text or ""
                    elif tag == "value":
                        value = child.text or ""
                if key == "rotation" and is_confidence(value.lstrip("-")):
                    rotation = value
                elif key:
                    described += key, value
        elif tag != "robndbox":
            found.unread[tag] += 1
    if not boxes and (rotated := item.find("robndbox")) is not None:
        *box, rotation = _rotated_box(rotated, path)
        boxes.append(box)
    for box in boxes:
        if described:
            found.attributes.cells += described
            found.attributes.ends += len(found.labels), len(found.attributes.cells)
        found.labels.append(name)
        found.numbers += (*box, rotation, score)
    if not boxes:
        found.skipped["object without a bndbox"] += 1


def _converter(name: str) -> Callable[[str], bool | str]:
    """Returns the function that reads the texts of the attribute with this name."""
    return _voc_flag if name in FLAG_TAGS else flag_or_text


def _voc_flag(text: str) -> bool | str:
    """Reads text such as "1" as a flag, and leaves any other text as it is."""
    return text if (flag := as_flag(text)) is None else flag


def _rotated_box(box: Element, path: str) -> list[str]:
    """Turns roLabelImg's centre, sides and clockwise radians into four edges and degrees."""
    texts = [box.findtext(field, "") for field in ROTATED_TAGS]
    x, y, w, h, angle = parse_numbers(texts, lambda i: f"{path}, {ROTATED_TAGS[i]}").tolist()
    return list(map(repr, (x - w / 2, y - h / 2, x + w / 2, y + h / 2, math.degrees(angle))))
