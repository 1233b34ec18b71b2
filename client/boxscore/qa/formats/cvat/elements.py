"""The XML elements that both of CVAT's formats have: boxes, and the declarations of labels."""

from collections.abc import Iterator
from functools import lru_cache
from xml.sax.saxutils import quoteattr

import numpy as np

from boxscore.core.attributes import Attributes, as_text
from boxscore.core.columns import Categorical, as_list
from boxscore.core.types import Indices
from boxscore.output.texts import number_texts
from boxscore.qa.formats.writing import (
    clockwise_degrees,
    in_batches,
    render_attributes,
    render_values,
    tidy,
    xml_text,
)
from boxscore.qa.model.attributes import as_flag
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.dataset import Dataset

OPENING = '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n  <version>1.1</version>\n'
"""The XML with which every CVAT file starts."""
CLOSING = "</annotations>\n"
"""The XML with which every CVAT file ends."""
SUBSETS = {"train": "Train", "val": "Validation", "test": "Test", None: "default"}
"""What CVAT calls each split."""

_quoted = lru_cache(quoteattr)
_DECLARATION = (
    "<attribute><name>{}</name><mutable>{}</mutable><input_type>{}</input_type>"
    "<default_value></default_value><values></values></attribute>"
)
"""The XML that declares an attribute, with gaps for its name, mutability and type."""


def built_in_text(name: str, value: object) -> str | None:
    """Spells an attribute that CVAT keeps on the <box> itself. Returns None for any other."""
    if name == "occluded":
        return None if (flag := as_flag(value)) is None else str(int(flag))
    if name in ("z_order", "group_id"):
        return str(value) if str(value).removeprefix("-").isdecimal() else None
    return value if name == "source" and isinstance(value, str) else None


def labels_element(dataset: Dataset, attributes: Attributes, is_video: bool) -> str:
    """Returns <labels>, which declares each class with the attributes that its boxes have."""
    boxes = dataset.boxes
    columns = dict(attributes)
    if not np.isnan(boxes.confidence).all():
        columns["score"] = Categorical([""], -1 * np.isnan(boxes.confidence))
    declared = [""] * len(dataset.classes.names)
    for name, (values, codes) in columns.items():
        if any(built_in_text(name, value) is None for value in values):
            kinds = set(map(type, values))
            kind = "checkbox" if kinds == {bool} else "number" if kinds <= {int, float} else "text"
            for label in np.unique(boxes.label[codes >= 0]).tolist():
                declared[label] += _DECLARATION.format(xml_text(name), is_video, kind)
    labels = (
        f"    <label><name>{xml_text(name)}</name><attributes>{own}</attributes></label>\n"
        for name, own in zip(dataset.classes.names, declared, strict=True)
    )
    return f"<labels>\n{''.join(labels)}  </labels>"


def box_contents(boxes: BoxTable, attributes: Attributes, rows: Indices) -> Iterator[str]:
    """Yields each chosen box's XML, from its `occluded` to the end of its element."""
    rendered = render_attributes(
        render_values(attributes, _value_texts), len(boxes), _attribute_texts
    )
    for some in in_batches(rows):
        geometry = boxes.geometry.take(some)
        columns = (
            as_list(rendered.take(some)),
            *map(number_texts, tidy(geometry.edges()).T),
            [f' rotation="{one}"' if one else "" for one in clockwise_degrees(geometry).tolist()],
            [
                one and f'<attribute name="score">{one}</attribute>'
                for one in number_texts(boxes.confidence[some])
            ],
        )
        for (built_in, children), left, top, right, bottom, rotation, score in zip(
            *columns, strict=True
        ):
            yield (
                f'{built_in} xtl="{left}" ytl="{top}" xbr="{right}" ybr="{bottom}"{rotation}>'
                f"{score}{children}</box>\n"
            )


def _value_texts(name: str, value: object) -> tuple[str, str]:
    """Returns the XML of one attribute. It stands either on a box's element or inside it."""
    if (text := built_in_text(name, value)) is not None:
        return f" {name}={quoteattr(text)}", ""
    return "", f"<attribute name={_quoted(name)}>{xml_text(as_text(value))}</attribute>"


def _attribute_texts(texts: dict[str, tuple[str, str]]) -> tuple[str, str]:
    """Joins the `_value_texts` of one box's attributes, which are given by name."""
    # CVAT refuses a box that does not say whether it is occluded.
    occluded, others, children = ' occluded="0"', "", ""
    for name, (built_in, child) in texts.items():
        if name == "occluded" and built_in:
            occluded = built_in
        else:
            others, children = others + built_in, children + child
    return occluded[1:] + others, children
