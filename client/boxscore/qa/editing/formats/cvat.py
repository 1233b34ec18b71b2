"""Edits "CVAT for images"."""

from collections import defaultdict

from boxscore.errors import AnnotationError
from boxscore.qa.editing.changes import Box, Change, Contents, Edit, NewImage
from boxscore.qa.editing.text.splices import number_text, text_like
from boxscore.qa.editing.text.xml_text import Element, New, XmlText
from boxscore.qa.formats.cvat.elements import built_in_text
from boxscore.qa.formats.cvat.tracks import EDGES
from boxscore.qa.formats.xml_boxes import TRACK_ATTRIBUTE

_NEW_IMAGES = "Added images, which CVAT imports only into a task that has them"


def edit(job: Edit) -> Contents:
    """Returns the edited XML file."""
    xml = XmlText(job.source.data, str(job.source))
    outlines = xml.outlines("image")
    if len(outlines) != len(job.dataset.images):
        raise AnnotationError(
            f'{job.source} is "CVAT for video", and findings can be applied only to "CVAT for '
            'images". Export it as that, and compare again.'
        )
    by_image: dict[int | NewImage, list[Change]] = defaultdict(list)
    for change in job.changes:
        by_image[change.image].append(change)
    ids = (xml.get(one, "id") or "" for one in outlines)
    is_new = any(isinstance(image, NewImage) for image in by_image)
    free_id = max((int(id) + 1 for id in ids if id.isdecimal()), default=0) if is_new else 0
    root = None if outlines or not is_new else xml.opened(xml.outlines("annotations")[0])
    for image, changes in by_image.items():
        if isinstance(image, int):
            _edit_image(xml, xml.opened(outlines[image]), changes, job)
            continue
        sides = zip(("width", "height"), map(number_text, changes[0].size or ()), strict=False)
        described = {"id": str(free_id), "name": image.name, **dict(sides)}
        new = New("image", list(map(_new_box, changes)), described)
        if root:
            xml.add(root, new)
        else:
            xml.add_after(outlines[-1], new)
        free_id += 1
        job.remarks[_NEW_IMAGES] += 1
    _declare_labels(xml, job.changes)
    return {job.source.path: xml.encoded()} if job.changes else {}


def _edit_image(xml: XmlText, image: Element, changes: list[Change], job: Edit) -> None:
    """Makes the changes to one <image>."""
    boxes = image.all("box")
    for change in changes:
        if change.row is None:
            xml.add(image, _new_box(change))
            continue
        box = boxes[int(job.dataset.boxes.ids[change.row]) - 1]
        if change.is_removed:
            xml.remove(box)
            continue
        on_box: dict[str, str | None] = {"label": change.label.name} if change.label else {}
        if change.box:
            on_box |= _placement(change.box, xml.get(box, "rotation") is not None)
        inside = {xml.get(one, "name"): one for one in box.children}
        for name, value in change.attributes.items():
            if name in inside and value is None:
                xml.remove(inside[name])
            elif name in inside:
                xml.set_text(inside[name], text_like(value, xml.text(inside[name])))
            elif (text := built_in_text(name, False if value is None else value)) is not None:
                on_box[name] = text
            elif value is not None:
                xml.add(box, _new_attribute(name, value))
        xml.set(box, on_box)


def _new_box(change: Change) -> New:
    """Makes the <box> of a change."""
    assert change.box is not None
    assert change.label is not None
    # CVAT refuses a box that does not say whether it is occluded.
    on_box = {"label": change.label.name, "occluded": "0", **_placement(change.box, False)}
    inside = []
    values = change.attributes | {TRACK_ATTRIBUTE: change.track, "score": change.confidence}
    for name, value in values.items():
        if value is not None and (text := built_in_text(name, value)) is not None:
            on_box[name] = text
        elif value is not None:
            inside.append(_new_attribute(name, value))
    return New("box", inside, on_box)


def _new_attribute(name: str, value: object) -> New:
    """Makes an <attribute> of a box."""
    return New("attribute", text_like(value, "true"), {"name": name})


def _placement(box: Box, had_rotation: bool) -> dict[str, str]:
    """Returns the XML attributes that say where a box is."""
    texts = dict(zip(EDGES, map(_coordinate_text, box.in_format("xyxy")), strict=True))
    return texts | (
        {"rotation": _coordinate_text(box.degrees)} if box.degrees or had_rotation else {}
    )


def _coordinate_text(number: float) -> str:
    """Writes a number with CVAT's two decimals, or with more if it needs them."""
    return max(f"{number + 0.0:.2f}", number_text(number), key=len)


def _declare_labels(xml: XmlText, changes: list[Change]) -> None:
    """Adds the new classes to each list of labels, with the attributes that their boxes have."""
    used: dict[str, dict[str, None]] = defaultdict(dict)
    for change in changes:
        if change.label and not change.is_removed:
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
