"""CVAT's attributes are folded and packed for speed, and must equal what lxml alone reads."""

import numpy as np
import pytest
from lxml import etree

from boxscore import AnnotationError, read

NAMES = ["colour", "a b", "größe", "x&amp;y", "a>b", "]]", "tab&#9;"]
TEXTS = ["red", "", " ", "a&lt;b", '">', "é", "line\r\nbreak", "a<!-- b -->c"]
HOSTILE = ["\x7f", "&#127;", "&#x7F;", '<![CDATA[</attribute><attribute name="z">]]>', "a<b/>c"]


def export(boxes):
    images = (
        f'<image name="{at}.jpg"><box label="car" xtl="1" ytl="1" xbr="{at + 2}" ybr="9">'
        + "\n".join(f'<attribute name="{name}">{text}</attribute>' for name, text in box)
        + "</box></image>\n"
        for at, box in enumerate(boxes)
    )
    return f"<annotations>{''.join(images)}</annotations>"


@pytest.mark.parametrize("last_text", ["plain", *HOSTILE])
@pytest.mark.parametrize("is_regular", [True, False])
def test_attributes_equal_those_of_a_plain_parse(save, last_text, is_regular):
    random = np.random.default_rng(0)
    boxes = [
        [
            (name, random.choice(TEXTS))
            for name in (NAMES if is_regular else random.choice(NAMES, random.integers(6)))
        ]
        for _ in range(700)
    ]
    text = export([*boxes, [("colour", last_text), ("a b", "end")]]).encode()
    root = etree.fromstring(text, etree.XMLParser(remove_comments=True))
    expected = [{one.get("name"): one.text or "" for one in box} for box in root.iter("box")]
    found = read(save("a.xml", text))
    assert [
        {name: column[at] for name, column in found.attributes.items() if column[at] is not None}
        for at in range(len(found))
    ] == expected
    assert found.boxes[:, 2].tolist() == list(range(2, 703))


def test_an_error_after_many_attributes_has_its_own_line(save):
    text = export([[("a", 1), ("b", 2), ("c", 3)]] * 10).replace("</annotations>", "</other>")
    with pytest.raises(AnnotationError, match="line 31"):
        read(save("a.xml", text))


def test_a_late_number_shows_what_an_early_comma_means(save):
    text = export([[]] * 700).replace('xbr="2"', 'xbr="2,125"').replace('xbr="701"', 'xbr="7,5"')
    assert read(save("a.xml", text)).boxes[[0, -1], 2].tolist() == [2.125, 7.5]
