"""From CVAT's XML to an `AnnotationSet`."""

import re
from dataclasses import replace

import numpy as np

from boxscore.core.groups import stable_order
from boxscore.errors import AnnotationError
from boxscore.parsing.xml_documents import Element, stream
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.formats.cvat.video import Video
from boxscore.qa.formats.frames import cvat_frame
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.xml_boxes import XmlBoxes, number_or_nan
from boxscore.qa.tasks import Frame


def read(source: Source) -> AnnotationSet:
    found: XmlBoxes = XmlBoxes(
        ("xtl", "ytl", "xbr", "ybr", "rotation", "score"),
        lambda image: f"{source}, image {found.images[image]!r}",
    )
    classes: dict[str, None] = {}
    subsets: list[str] = []
    frames: list[int | None] = []
    tag, video = "", Video(None, str(source))
    tags = "annotations", "image", "labels", "meta", "track"
    for element in stream(source.data, str(source), tags):
        tag = element.tag
        if tag == "image":
            _add_image(element, found, source)
            subsets.append(element.get("subset", ""))
            frame = element.get("id", "")
            frames.append(int(frame) if re.fullmatch("[0-9]{1,18}", frame) else None)
            element.clear()
        elif tag == "labels":
            classes |= dict.fromkeys(label.findtext("name", "") for label in element)
        elif tag == "meta":
            video = Video(element, str(source))
        elif tag == "track":
            label = element.get("label", "")
            for box in video.add_track(element, found.skipped):
                _add_box(label, box, found)
            element.clear()
    if tag != "annotations":
        raise AnnotationError(f"{source}: the root is not CVAT's <annotations>")
    if frames and video.frame_of_box:
        raise AnnotationError(f"{source}: holds both images and tracks; export it as one kind")
    if not frames and (video.frame_of_box or video.setting("original_size") is not None):
        frames += _add_frames(video, found)
    annotations = found.build(str(source), "cvat", list(classes))
    annotations = replace(
        annotations, tasks=np.array([None if id is None else Frame(id) for id in frames], object)
    )
    if len(set(found.images)) == len(frames) or not all(subsets):
        return annotations
    # The subsets of a project may reuse names, and its export has a folder of images for each.
    return replace(annotations, images=list(map("{}/{}".format, subsets, found.images)))


def _add_image(image: Element, found: XmlBoxes, source: Source) -> None:
    if not (name := image.get("name")):
        raise AnnotationError(f"{source}, image {len(found.images) + 1}: it has no name")
    for shape in image:
        if shape.tag == "box":
            _add_box(shape.get("label", ""), shape, found)
        else:
            found.skipped[shape.tag] += 1
    found.add_image(name, image.get("width"), image.get("height"), len(found.labels))


def _add_frames(video: Video, found: XmlBoxes) -> list[int]:
    width, height = (video.setting(f"original_size/{side}") for side in ("width", "height"))
    frames, of_box = video.frames(), np.array(video.frame_of_box, int)
    found.reorder(order := stable_order(of_box))
    for frame, end in zip(
        frames, of_box[order].searchsorted(frames, "right").tolist(), strict=True
    ):
        found.add_image(cvat_frame(frame), width, height, end)
    return frames


def _add_box(label: str, box: Element, found: XmlBoxes) -> None:
    get = box.get
    found.labels.append(label)
    found.numbers += (
        get("xtl", ""),
        get("ytl", ""),
        get("xbr", ""),
        get("ybr", ""),
        get("rotation") or "0",
        get("score") or (_score_attribute(box) if len(box) else "nan"),
    )


def _score_attribute(box: Element) -> str:
    for one in box:
        if one.get("name") in ("score", "confidence"):
            return number_or_nan(one.text)
    return "nan"
