"""Pascal VOC: one XML file for each image."""

import math
from collections.abc import Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element

from boxscore.errors import AnnotationError
from boxscore.parsing.files import Source
from boxscore.parsing.numbers import parse_numbers
from boxscore.parsing.xml_documents import parse
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.formats.xml_boxes import XmlBoxes
from boxscore.qa.formats.xml_layouts import LayoutCache

_EDGES = ("xmin", "ymin", "xmax", "ymax")
_ROTATED_FIELDS = ("cx", "cy", "w", "h", "angle")


def read(source: Source) -> AnnotationSet:
    files: list[str] = []
    found = XmlBoxes((*_EDGES, "rotation"), lambda image: str(source.root / files[image]))
    prefix = f"{source.root}/"
    layouts = LayoutCache(_pick_texts)
    for batch in source.batches(source.files(".xml")):
        for name, data in batch.items():
            path = prefix + name
            if b"<attribute>" in data or b"<robndbox" in data:
                texts = _pick_texts(parse(data, path), path)  # Rotation depends on the texts.
            else:
                texts = layouts.pick(data, path)
            if texts[0] == "annotation":
                files.append(name)
                _add_image(texts, name, found)
            else:
                found.skipped[f"XML file whose root is <{texts[0]}>"] += 1
    if not files:
        raise AnnotationError(f"{source}: no XML file has Pascal VOC's root, <annotation>")
    annotations = found.build(str(source), "voc")
    if len(set(found.images)) == len(files):
        return annotations
    # Files that began as copies of one another keep the first one's <filename>.
    note = "Several files give the same <filename>, so images are named after the XML files."
    return replace(annotations, images=[name[: -len(".xml")] for name in files], notes=[note])


def _pick_texts(root: Element, path: str) -> Sequence[str]:
    """The root's tag, file name, width, height, count of boxless objects, labels, and numbers."""
    labels: list[str] = []
    numbers: list[str] = []
    objects = root.findall("object")
    for item in objects:
        if (box := item.find("bndbox")) is not None:
            numbers += [box.findtext(edge, "") for edge in _EDGES]
            numbers.append("0" if item.find("attributes") is None else _cvat_rotation(item))
        elif (box := item.find("robndbox")) is not None:
            numbers += _rotated_box(box, path)
        else:
            continue
        labels.append(item.findtext("name", ""))
    header = (root.findtext(field, "") for field in ("filename", "size/width", "size/height"))
    return [root.tag, *header, str(len(objects) - len(labels)), *labels, *numbers]


def _add_image(texts: Sequence[str], file: str, found: XmlBoxes) -> None:
    _, name, width, height, boxless = texts[:5]
    first_number = 5 + (len(texts) - 5) // 6
    found.labels += texts[5:first_number]
    found.numbers += texts[first_number:]
    if boxless != "0":
        found.skipped["object without a bndbox"] += int(boxless)
    folder, slash, own_name = file.rpartition("/")
    name = name.strip() or own_name.rpartition(".")[0] or own_name
    found.end_image(folder + slash + name, width.strip(), height.strip())


def _cvat_rotation(item: Element) -> str:
    return item.findtext("attributes/attribute[name='rotation']/value") or "0"


def _rotated_box(box: Element, path: str) -> list[str]:
    """roLabelImg's box: a centre, two sides and clockwise radians."""
    texts = [box.findtext(field, "") for field in _ROTATED_FIELDS]
    x, y, w, h, angle = parse_numbers(texts, lambda i: f"{path}, {_ROTATED_FIELDS[i]}").tolist()
    return list(map(repr, (x - w / 2, y - h / 2, x + w / 2, y + h / 2, math.degrees(angle))))
