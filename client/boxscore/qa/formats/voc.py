"""Pascal VOC: one XML file for each image."""

import math
from dataclasses import replace

from boxscore.errors import AnnotationError
from boxscore.parsing.files import Source
from boxscore.parsing.numbers import parse_numbers
from boxscore.parsing.xml_documents import Element, parse
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.formats.xml_boxes import XmlBoxes

_EDGES = ("xmin", "ymin", "xmax", "ymax")
_ROTATED_FIELDS = ("cx", "cy", "w", "h", "angle")


def read(source: Source) -> AnnotationSet:
    files: list[str] = []
    found = XmlBoxes((*_EDGES, "rotation"), lambda image: str(source.root / files[image]))
    prefix = f"{source.root}/"
    for batch in source.batches(source.files(".xml")):
        for name, data in batch.items():
            root = parse(data, prefix + name)
            if root.tag == "annotation":
                files.append(name)
                _add_image(root, name, prefix + name, found)
            else:
                found.skipped[f"XML file whose root is <{root.tag}>"] += 1
    if not files:
        raise AnnotationError(f"{source}: no XML file has Pascal VOC's root, <annotation>")
    annotations = found.build(str(source), "voc")
    if len(set(found.images)) == len(files):
        return annotations
    # Files that began as copies of one another keep the first one's <filename>.
    note = "Several files give the same <filename>, so images are named after the XML files."
    return replace(annotations, images=[name[: -len(".xml")] for name in files], notes=[note])


def _add_image(root: Element, file: str, path: str, found: XmlBoxes) -> None:
    name, size = "", {}
    for child in root:  # Dictionaries of children are faster to make than find() is to call.
        if (tag := child.tag) == "object":
            _add_object({part.tag: part for part in child}, path, found)
        elif tag == "filename":
            name = (child.text or "").strip()
        elif tag == "size":
            size = {side.tag: (side.text or "").strip() for side in child}
    folder, slash, own_name = file.rpartition("/")
    name = name or own_name.rpartition(".")[0] or own_name
    found.end_image(folder + slash + name, size.get("width"), size.get("height"))


def _add_object(parts: dict[str, Element], path: str, found: XmlBoxes) -> None:
    if "bndbox" in parts:
        edges = {edge.tag: edge.text for edge in parts["bndbox"]}
        found.numbers += [edges.get(edge) or "" for edge in _EDGES]
        found.numbers.append(_cvat_rotation(parts["attributes"]) if "attributes" in parts else "0")
    elif "robndbox" in parts:
        found.numbers += _rotated_box(parts["robndbox"], path)
    else:
        found.skipped["object without a bndbox"] += 1
        return
    found.labels.append(parts["name"].text or "" if "name" in parts else "")


def _cvat_rotation(attributes: Element) -> str:
    return attributes.findtext("attribute[name='rotation']/value") or "0"


def _rotated_box(box: Element, path: str) -> list[str]:
    """roLabelImg's box: a centre, two sides and clockwise radians."""
    texts = [box.findtext(field, "") for field in _ROTATED_FIELDS]
    x, y, w, h, angle = parse_numbers(texts, lambda i: f"{path}, {_ROTATED_FIELDS[i]}").tolist()
    return list(map(repr, (x - w / 2, y - h / 2, x + w / 2, y + h / 2, math.degrees(angle))))
