"""The XML of "CVAT for images 1.1"."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from boxscore.parsing.texts import number_texts
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import stored_corners
from boxscore.qa.output import whole_file
from boxscore.qa.tasks import Frame
from boxscore.qa.writing.shapes import by_image, clockwise_degrees, known_size, tidy, xml_text

REMARK = "boxscore"
"""The attribute that says what is wrong."""

_DECLARATION = (
    "<attribute><name>{}</name><mutable>False</mutable><input_type>text</input_type>"
    "<default_value></default_value><values></values></attribute>"
)


def write(annotations: AnnotationSet, path: Path, remarks: Sequence[str] | None = None) -> None:
    given = {
        "score": number_texts(annotations.confidence),
        REMARK: list(map(cache(escape), remarks or ())),
    }
    attributes = {name: texts for name, texts in given.items() if any(texts)}
    declared = "".join(map(_DECLARATION.format, attributes))
    tasks = [] if annotations.tasks is None else annotations.tasks.tolist()
    frames = [task.id for task in tasks if isinstance(task, Frame)]
    if len(set(frames)) < len(annotations.images):
        frames = list(range(len(annotations.images)))
    boxes = by_image(annotations, _boxes(annotations, attributes))
    images = zip(frames, annotations.images, annotations.sizes.tolist(), boxes, strict=True)
    with whole_file(path, "utf-8") as file:
        file.write(
            '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n  <version>1.1</version>\n'
        )
        file.write(f"  <meta><task><size>{len(frames)}</size><mode>annotation</mode><labels>\n")
        for name in annotations.classes:
            text = xml_text(name)
            file.write(
                f"    <label><name>{text}</name><attributes>{declared}</attributes></label>\n"
            )
        file.write("  </labels></task></meta>\n")
        for frame, name, size, own in sorted(images, key=lambda image: image[0]):
            sides = "".join(f' {key}="{side}"' for key, side in known_size(size).items())
            file.write(
                f'  <image id="{frame}" name={quoteattr(name)}{sides}>\n{"".join(own)}  </image>\n'
            )
        file.write("</annotations>\n")


def _boxes(annotations: AnnotationSet, attributes: Mapping[str, Sequence[str]]) -> list[str]:
    classes, boxes = list(map(quoteattr, annotations.classes)), annotations.boxes
    inner = [""] * len(boxes)
    for name, texts in attributes.items():
        inner = [
            f'{before}<attribute name="{name}">{text}</attribute>' if text else before
            for before, text in zip(inner, texts, strict=True)
        ]
    turns = [f' rotation="{one}"' if one else "" for one in clockwise_degrees(boxes).tolist()]
    edges = map(number_texts, tidy(stored_corners(boxes)).T)
    columns = annotations.label.tolist(), *edges, turns, inner
    return [
        f'    <box label={classes[label]} occluded="0" xtl="{left}" ytl="{top}" xbr="{right}" '
        f'ybr="{bottom}"{turn} z_order="0">{rest}</box>\n'
        for label, left, top, right, bottom, turn, rest in zip(*columns, strict=True)
    ]
