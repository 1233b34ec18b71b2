"""A file of "CVAT for images" changes where a finding says, and in no other byte."""

import pytest

from boxscore import AnnotationError
from tests.qa.editing.deliveries import replaced, sized_set

CVAT_TEXT = """<annotations>
  <meta><job><labels>
    <label><name>car</name></label>
  </labels></job></meta>
  <image id="0" name="a.jpg" width="200" height="100">
    <polygon label="car" points="1,1;2,2;3,1"/>
    <box label='car' occluded="0" xtl="10.00" ytl="10.00" xbr="50.00" ybr="50.00" z_order="3"/>
  </image>
  <image id="1" name="b.jpg" width="200" height="100"/>
</annotations>"""


def test_cvat_declares_a_new_class_and_rotates(mend, save):
    rows = ("a.jpg", "it's", (30, 30, 40, 40, 0)), ("b.jpg", "car", (50, 50, 20, 10, 30))
    reference = sized_set(*rows, format="cxcywhr", attributes={"occluded": ["yes", "no"]})
    fixed, _ = mend(reference, save("a.xml", CVAT_TEXT))
    label = (
        "<label>\n      <name>it's</name>\n      <attributes>\n      </attributes>\n    </label>"
    )
    box = (
        'label="car" occluded="0" xtl="40.00" ytl="45.00" xbr="60.00" ybr="55.00" rotation="330.00"'
    )
    assert fixed.read_bytes() == replaced(
        CVAT_TEXT,
        ("'car' occluded=\"0\"", "'it&apos;s' occluded=\"1\""),
        ("</label>", f"</label>\n    {label}"),
        ('100"/>', f'100">\n    <box {box}>\n    </box>\n  </image>'),
    )


def test_text_that_xml_cannot_hold_is_refused(mend, save):
    with pytest.raises(AnnotationError, match="XML cannot hold the control character"):
        mend(
            sized_set(("a.jpg", "c\x07r", (0, 0, 9, 9)), ("b.jpg", "car", (0, 0, 9, 9))),
            save("a.xml", CVAT_TEXT),
        )
