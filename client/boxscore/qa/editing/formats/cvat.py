"""Edits "CVAT for images", and hands "CVAT for video" to its own editor."""

from collections import defaultdict

from boxscore.qa.editing.changes import Change, Contents, Edit, NewImage
from boxscore.qa.editing.formats import cvat_video
from boxscore.qa.editing.formats.cvat_elements import declare_labels, new_attribute, placement
from boxscore.qa.editing.text.splices import number_text, text_like
from boxscore.qa.editing.text.xml_text import Element, New, XmlText
from boxscore.qa.formats.cvat.elements import built_in_text
from boxscore.qa.formats.xml_boxes import TRACK_ATTRIBUTE

_NEW_IMAGES = "Added images, which CVAT imports only into a task that has them"


def edit(job: Edit) -> Contents:
    """Returns the edited XML file."""
    xml = XmlText(job.source.data, str(job.source))
    outlines = xml.outlines("image")
    if not outlines and (len(job.dataset.images) or xml.outlines("track")):
        return cvat_video.edit(job)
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
    declare_labels(xml, job.changes)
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
            on_box |= placement(change.box, xml.get(box, "rotation") is not None)
        inside = {xml.get(one, "name"): one for one in box.children}
        track = {TRACK_ATTRIBUTE: change.track} if change.changes_track else {}
        for name, value in (change.attributes | track).items():
            if name in inside and value is None:
                xml.remove(inside[name])
            elif name in inside:
                xml.set_text(inside[name], text_like(value, xml.text(inside[name])))
            elif (text := built_in_text(name, False if value is None else value)) is not None:
                on_box[name] = text
            elif value is not None:
                xml.add(box, new_attribute(name, value))
        xml.set(box, on_box)


def _new_box(change: Change) -> New:
    """Makes the <box> of a change."""
    assert change.box is not None
    assert change.label is not None
    # CVAT refuses a box that does not say whether it is occluded.
    on_box = {"label": change.label.name, "occluded": "0", **placement(change.box, False)}
    inside = []
    values = change.attributes | {TRACK_ATTRIBUTE: change.track, "score": change.confidence}
    for name, value in values.items():
        if value is not None and (text := built_in_text(name, value)) is not None:
            on_box[name] = text
        elif value is not None:
            inside.append(new_attribute(name, value))
    return New("box", inside, on_box)
