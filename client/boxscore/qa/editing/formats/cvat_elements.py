"""Writes the parts that CVAT's two formats share: a box's place, attributes and labels."""

from collections import defaultdict

from boxscore.qa.editing.changes import Box, Change
from boxscore.qa.editing.text.splices import number_text, text_like
from boxscore.qa.editing.text.xml_text import New, XmlText
from boxscore.qa.formats.cvat.tracks import EDGES


def new_attribute(name: str, value: object) -> New:
    """Makes an <attribute> of a box."""
    return New("attribute", text_like(value, "true"), {"name": name})


def placement(box: Box, had_rotation: bool) -> dict[str, str]:
    """Returns the XML attributes that say where a box is."""
    texts = dict(zip(EDGES, map(_coordinate_text, box.in_format("xyxy")), strict=True))
    return texts | (
        {"rotation": _coordinate_text(box.degrees)} if box.degrees or had_rotation else {}
    )


def _coordinate_text(number: float) -> str:
    """Writes a number with CVAT's two decimals, or with more if it needs them."""
    return max(f"{number + 0.0:.2f}", number_text(number), key=len)


def declare_labels(xml: XmlText, changes: list[Change]) -> None:
    """Adds the new classes to each list of labels, with the attributes that their boxes have."""
    used: dict[str, dict[str, None]] = defaultdict(dict)
    for change in changes:
        if change.label and change.is_made and not change.is_removed:
            used[change.label.name] |= dict.fromkeys(change.attributes)
    for labels in map(xml.opened, xml.outlines("labels") if used else ()):
        known = {xml.text(one.last("name")).strip() for one in labels.children}
        declarations = {
            xml.text(one.last("name")): one
            for label in labels.children
            for attributes in label.all("attributes")
            for one in attributes.children
        }
        for name, attributes in used.items():
            if name not in known:
                copies = [
                    New(
                        "attribute",
                        [New(one.tag, xml.text(one)) for one in declarations[key].children],
                    )
                    for key in attributes
                    if key in declarations
                ]
                xml.add(labels, New("label", [New("name", name), New("attributes", copies)]))
