"""Pascal VOC: one XML file for each image."""

import math
from dataclasses import replace
from functools import partial

from boxscore.core.wording import counted
from boxscore.errors import AnnotationError
from boxscore.parsing.numbers import parse_numbers
from boxscore.parsing.xml_documents import Element, parse
from boxscore.qa.annotations import AnnotationSet, Rival
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.xml_boxes import XmlBoxes, number_or_nan

_EDGES = ("xmin", "ymin", "xmax", "ymax")
_ROTATED_FIELDS = ("cx", "cy", "w", "h", "angle")


def read(source: Source) -> AnnotationSet:
    files: list[str] = []
    found = XmlBoxes((*_EDGES, "rotation", "score"), lambda image: str(source.root / files[image]))
    prefix, difficult = f"{source.root}/", 0
    for batch in source.batches(source.files(".xml")):
        for name, data in batch.items():
            root = parse(data, prefix + name)
            if root.tag == "annotation":
                files.append(name)
                difficult += _add_image(root, name, prefix + name, found)
            else:
                found.skipped[f"XML file whose root is <{root.tag}>"] += 1
    if not files:
        raise AnnotationError(f"{source}: no XML file has Pascal VOC's root, <annotation>")
    annotations = found.build(str(source), "voc")
    notes = []
    if difficult:
        notes.append(
            f"{counted(difficult, 'object')} marked difficult: these count like any other, though "
            "Pascal VOC's own evaluation leaves them out."
        )
    stems = [name[: -len(".xml")] if name.lower().endswith(".xml") else name for name in files]
    if len(set(found.images)) < len(files):
        # Files that began as copies of one another keep the first one's <filename>.
        notes.append(
            "Several files give the same <filename>, so images are named after the XML files."
        )
        return replace(annotations, images=stems, notes=notes)
    # Files that were renamed after labelling keep their old <filename> too.
    names = [
        name if stem in (name, name.rpartition(".")[0]) else stem
        for name, stem in zip(found.images, stems, strict=True)
    ]
    rival = Rival(
        "the names of its XML files, not their <filename>, as the images",
        "Make each XML file's name and its <filename> agree.",
        partial(replace, images=names),
        is_about_images=True,
    )
    return replace(annotations, notes=notes, rivals=[] if names == found.images else [rival])


def _add_image(root: Element, file: str, path: str, found: XmlBoxes) -> int:
    """Returns how many of its objects are marked difficult."""
    name, size, difficult = "", {}, 0
    for child in root:  # A walk over the children is faster than a find() for each.
        if (tag := child.tag) == "object":
            difficult += _add_object(child, path, found)
        elif tag == "filename":
            name = (child.text or "").strip()
        elif tag == "size":
            size = {side.tag: (side.text or "").strip() for side in child}
    folder, slash, own_name = file.rpartition("/")
    name = name or own_name.rpartition(".")[0] or own_name
    found.add_image(folder + slash + name, size.get("width"), size.get("height"), len(found.labels))
    return difficult


def _add_object(item: Element, path: str, found: XmlBoxes) -> bool:
    name, rotation, score, is_difficult = "", "0", "nan", False
    boxes: list[list[str]] = []
    for part in item:
        if (tag := part.tag) == "bndbox":
            edges = {edge.tag: edge.text for edge in part}
            boxes.append([edges.get(edge) or "" for edge in _EDGES])
        elif tag == "name":
            name = part.text or ""
        elif tag == "difficult":
            is_difficult = part.text == "1"
        elif tag == "attributes":
            rotation = part.findtext("attribute[name='rotation']/value") or "0"
        elif tag in ("score", "confidence"):
            score = number_or_nan(part.text)
    if not boxes and (rotated := item.find("robndbox")) is not None:
        *box, rotation = _rotated_box(rotated, path)
        boxes.append(box)
    for box in boxes:
        found.labels.append(name)
        found.numbers += (*box, rotation, score)
    if not boxes:
        found.skipped["object without a bndbox"] += 1
    return is_difficult


def _rotated_box(box: Element, path: str) -> list[str]:
    """roLabelImg's box: a centre, two sides and clockwise radians."""
    texts = [box.findtext(field, "") for field in _ROTATED_FIELDS]
    x, y, w, h, angle = parse_numbers(texts, lambda i: f"{path}, {_ROTATED_FIELDS[i]}").tolist()
    return list(map(repr, (x - w / 2, y - h / 2, x + w / 2, y + h / 2, math.degrees(angle))))
