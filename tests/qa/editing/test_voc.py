"""A Pascal VOC file changes where a finding says, and in no other byte."""

from tests.qa.editing.deliveries import replaced, sized_set

VOC_TEXT = """<?xml version='1.0' encoding='ISO-8859-1'?>
<annotation verified='yes'>
  <filename>a.jpg</filename><owner>Zoë</owner><note/>
  <object>
    <name>car</name>
    <difficult>0</difficult>
    <bndbox><ymin>10</ymin><xmin>10</xmin><xmax>50</xmax><ymax>50</ymax></bndbox>
    <part><name>wheel</name><bndbox><xmin>1</xmin></bndbox></part>
  </object>
</annotation>
"""


def test_voc_keeps_its_encoding_and_parts(mend, save):
    rows = ("a.jpg", "猫 & <b>", (10, 10, 50, 50)), ("a.jpg", "car", (60, 10, 90, 50))
    reference = sized_set(*rows, attributes={"Difficult": [True, False]})
    fixed, _ = mend(reference, save("a.xml", VOC_TEXT.encode("latin-1")))
    edges = zip(("xmin", "ymin", "xmax", "ymax"), (60, 10, 90, 50), strict=True)
    added = (
        "\n  <object>\n    <name>car</name>\n    <difficult>0</difficult>\n    <bndbox>\n"
        + "".join(f"      <{tag}>{value}</{tag}>\n" for tag, value in edges)
        + "    </bndbox>\n  </object>"
    )
    changes = (
        ("car", "&#29483; &amp; &lt;b&gt;"),
        (">0<", ">1<"),
        ("</object>", f"</object>{added}"),
    )
    assert fixed.read_bytes().decode("latin-1") == replaced(VOC_TEXT, *changes).decode()
