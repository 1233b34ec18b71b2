"""The XML of "CVAT for images 1.1"."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from boxscore.core.types import Indices
from boxscore.parsing.texts import number_texts
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import stored_corners
from boxscore.qa.output import whole_file
from boxscore.qa.tasks import Frame
from boxscore.qa.writing.shapes import clockwise_degrees, in_batches, known_sizes, tidy, xml_text

REMARK = "boxscore"
"""The attribute that says what is wrong."""

_DECLARATION = (
    "<attribute><name>{}</name><mutable>False</mutable><input_type>text</input_type>"
    "<default_value></default_value><values></values></attribute>"
)


def write(annotations: AnnotationSet, path: Path, remarks: Sequence[str] | None = None) -> None:
    given = {"score": not np.isnan(annotations.confidence).all(), REMARK: remarks}
    declared = "".join(_DECLARATION.format(name) for name in given if given[name])
    tasks = [] if annotations.tasks is None else annotations.tasks.tolist()
    frames = [task.id for task in tasks if isinstance(task, Frame)]
    if len(set(frames)) < len(annotations.images):
        frames = list(range(len(annotations.images)))
    rows = np.argsort(np.array(frames, int)[annotations.image], kind="stable")
    boxes = _boxes(annotations, rows, remarks)
    counts = np.bincount(annotations.image, minlength=len(frames)).tolist()
    images = zip(frames, annotations.images, known_sizes(annotations), counts, strict=True)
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
        for frame, name, size, count in sorted(images, key=lambda image: image[0]):
            sides = "".join(f' {key}="{side}"' for key, side in size.items())
            own = "".join(islice(boxes, count))
            file.write(f'  <image id="{frame}" name={quoteattr(name)}{sides}>\n{own}  </image>\n')
        file.write("</annotations>\n")


def _boxes(
    annotations: AnnotationSet, rows: Indices, remarks: Sequence[str] | None
) -> Iterator[str]:
    classes = list(map(quoteattr, annotations.classes))
    remark_of = cache(lambda text: f'<attribute name="{REMARK}">{escape(text)}</attribute>')
    for some in in_batches(rows):
        boxes = annotations.boxes[some]
        columns = (
            annotations.label[some].tolist(),
            *map(number_texts, tidy(stored_corners(boxes)).T),
            [f' rotation="{one}"' if one else "" for one in clockwise_degrees(boxes).tolist()],
            [
                one and f'<attribute name="score">{one}</attribute>'
                for one in number_texts(annotations.confidence[some])
            ],
            [remark_of(remarks[at]) if remarks else "" for at in some.tolist()],
        )
        for label, left, top, right, bottom, turn, score, remark in zip(*columns, strict=True):
            yield (
                f'    <box label={classes[label]} occluded="0" xtl="{left}" ytl="{top}" '
                f'xbr="{right}" ybr="{bottom}"{turn} z_order="0">{score}{remark}</box>\n'
            )
