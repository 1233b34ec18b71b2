import math

import numpy as np
import pytest

from boxscore import read
from boxscore.errors import AnnotationError

BOX = "<bndbox><ymin>2</ymin><xmin>1</xmin><xmax>5,5</xmax><ymax> 8 </ymax></bndbox>"


def voc(inside, filename="a.jpg"):
    return f"<annotation><filename>{filename}</filename><object>{inside}</object></annotation>"


def cvat(inside):
    return f'<annotations><image name="a.jpg" width="9" height="9">{inside}</image></annotations>'


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("cat", "cat"),
        ("\n cat ", "cat"),
        ("猫", "猫"),
        ("cat &amp; dog", "cat & dog"),
        ("<![CDATA[<cat>]]>", "<cat>"),
        ("age > 5", "age > 5"),
        ("c<!-- or lynx -->at", "cat"),
        ("c<?editor mark?>at", "cat"),
        ("@2", "@2"),
    ],
)
@pytest.mark.parametrize("prolog", ["", '<?xml version="1.0"?>\n'])
def test_voc_text(save, prolog, written, name):
    part = "<part><name>head</name><bndbox><xmin>0</xmin></bndbox></part>"
    annotations = read(save("a.xml", prolog + voc(f"{part}<name>{written}</name>{BOX}")))
    assert annotations.classes == [name]
    assert annotations.boxes.tolist() == [[1, 2, 5.5, 8]]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("ISO-8859-1", "bébé"),
        ("utf8", "bébé"),
        ("GB2312", "汽车"),
        ("Shift_JIS", "猫"),
        ("UTF-16", "猫"),
    ],
)
def test_a_declared_encoding_is_honoured(save, encoding, name):
    prolog = f'<?xml version="1.0" encoding="{encoding}"?>'
    box = f'<box label="{name}" xtl="1" ytl="2" xbr="3" ybr="4"/>'
    for body in (voc(f"<name>{name}</name>{BOX}"), cvat(box)):
        assert read(save("a.xml", (prolog + body).encode(encoding))).classes == [name]


@pytest.mark.parametrize(
    "shape",
    [
        f"{BOX}<attributes><attribute><name>rotation</name><value>90</value></attribute>"
        "</attributes>",
        "<robndbox><cx>3.25</cx><cy>5</cy><w>4.5</w><h>6</h>"
        f"<angle>{math.pi / 2}</angle></robndbox>",
    ],
)
def test_voc_rotation(save, shape):
    np.testing.assert_allclose(read(save("a.xml", voc(shape))).boxes, [[3.25, 5, 4.5, 6, -90]])


def test_voc_folder_with_copied_file_names_and_other_content(save):
    save("v/one.xml", voc(BOX))
    save("v/settings.xml", "<settings/>")
    annotations = read(save("v/two.xml", voc("<polygon/>")).parent)
    assert annotations.images == ["one", "two"]
    assert "<filename>" in annotations.notes[0]
    assert annotations.skipped == {
        "object without a bndbox": 1,
        "XML file whose root is <settings>": 1,
    }


def test_cvat_counts_other_shapes(save):
    shapes = '<polygon/><tag/><skeleton><points/></skeleton><box xtl="1" ytl="2" xbr="3" ybr="4"/>'
    annotations = read(save("a.xml", cvat(shapes)))
    assert annotations.skipped == {"polygon": 1, "tag": 1, "skeleton": 1}
    assert annotations.boxes.tolist() == [[1, 2, 3, 4]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (voc(BOX.replace("5,5", "far")), r"a\.xml, box 1, xmax: 'far' is not a number"),
        (voc(BOX) + "rest", "broken XML"),
        (voc(BOX).replace("</object>", "<object>"), "broken XML"),
        (cvat('<box xtl="1"/>'), r"image 'a\.jpg', box 1, ytl: the number is missing"),
        ('<annotations><track id="3"><box/></track></annotations>', "track 3: .* of a frame"),
    ],
)
def test_faults_are_placed(save, content, message):
    with pytest.raises(AnnotationError, match=message):
        read(save("a.xml", content))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("body", [voc("<name>&word;</name>"), cvat("&word;")])
def test_entities_are_not_expanded(save, body, encoding):
    content = f'<!DOCTYPE a [<!ENTITY word "cat">]>{body}'.encode(encoding)
    with pytest.raises(AnnotationError, match="entities"):
        read(save("a.xml", content))


def test_the_subsets_of_a_cvat_project_may_reuse_a_name(save):
    images = '<image name="1.jpg" subset="train"/><image name="1.jpg" subset="val"/>'
    annotations = read(save("a.xml", f"<annotations>{images}</annotations>"))
    assert annotations.images == ["train/1.jpg", "val/1.jpg"]


def test_voc_objects_that_differ_in_their_fields(save):
    turned = "<robndbox><cx>3</cx><cy>5</cy><w>4</w><h>6</h><angle>1</angle></robndbox>"
    objects = [
        f"<name>two boxes</name>{BOX}{BOX}<score>.5</score>",
        "<name>no box</name><score>.6</score><truncated>1</truncated>",
        f"<name/>{BOX}{turned}<difficult>1</difficult>",
        f"<name>first</name><name>last</name><confidence>.7</confidence>{turned}",
    ]
    save("v/a.xml", voc("</object><object>".join(objects[:3])))
    save("v/b.xml", "<annotation><size><width>9</width><height>8</height></size></annotation>")
    found = read(save("v/c.xml", voc(objects[3], "c.jpg")).parent)
    assert [found.classes[at] for at in found.label] == ["two boxes", "two boxes", "object", "last"]
    assert (found.images, found.image.tolist()) == (["a.jpg", "b", "c.jpg"], [0, 0, 0, 2])
    np.testing.assert_equal(found.confidence, [0.5, 0.5, np.nan, 0.7])
    np.testing.assert_equal(found.sizes[:, 0], [np.nan, 9, np.nan])
    np.testing.assert_allclose(found.boxes[:, 4], [0, 0, 0, -math.degrees(1)])
    assert (found.skipped, found.notes[0][:8]) == ({"object without a bndbox": 1}, "1 object")


def test_a_cvat_file_whose_first_element_is_broken_or_absent(save):
    with pytest.raises(AnnotationError, match=r"a\.xml"):
        read(save("a.xml", '<annotations>\n<image id="5" name="a.jpg"\n<box/></annotations>'))
    assert len(read(save("b.xml", "<annotations>\n</annotations>"))) == 0
