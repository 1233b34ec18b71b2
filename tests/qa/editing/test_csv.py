"""A table changes where a finding says, and in no other byte."""

import pytest

from tests.qa.editing.deliveries import contents, replaced, sized_set

CSV_TEXT = """Delivery of May\r
image;class;class_id;xmin;ymin;xmax;ymax;width;height;notes\r
a.jpg;"car";3;10;10;38,5;50;28,5;40;"two\nlines; ""quoted"" "\r
\r
a.jpg;car;3;150;10;160;20;10;10;"also\ntwo"\r
b.jpg;;;;;;;;;\r
c.jpg;car;3;1;1;9;9;8;8;\r
"""


def test_a_table_keeps_its_cells_and_lists_empty_images(mend, save):
    rows = ("a.jpg", "car", (10, 10, 50.125, 50)), ("b.jpg", "=bus", (1, 2, 4, 6))
    reference = sized_set(*rows, all_images=["a.jpg", "b.jpg", "c.jpg"])
    fixed, _ = mend(reference, save("a.csv", CSV_TEXT))
    assert fixed.read_bytes() == replaced(
        CSV_TEXT,
        ("38,5;50;28,5", "50,1250;50;40,1250"),
        ('a.jpg;car;3;150;10;160;20;10;10;"also\ntwo"\r\n', ""),
        ("b.jpg;;;;;;;;;", "b.jpg;'=bus;4;1;2;4;6;3;4;"),
        ("c.jpg;car;3;1;1;9;9;8;8;", "c.jpg;;;;;;;;;"),
    )


RENAMED = {
    "rename_images": {"x": "a.jpg", "y": "b.jpg"},
    "rename_classes": {"auto": "car", "coach": "bus"},
}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("image,label,x1,y1,x2,y2\n", {}),
        ("a.jpg,10,10,38,50,car\n", {}),
        ('image,label,bbox\na.jpg,car,"[10, 10, 28, 40]"', {"box_format": "xywh"}),
        ("image,label,cx,cy,w,h\na.jpg,car,.12,.3,.14,.4\n", {}),
        ("image,label,x,y,w,h\na.jpg,car,24,30,28,40\na.jpg,car,80,30,30,40\n", {}),
        ("image,label,cx,cy,w,h,angle\na.jpg,car,30,30,40,40,40\n", {}),
        ("image,label,x1,y1,x2,y2\nx,auto,10,10,38,50\n", RENAMED),
        ("image,label,x1,y1,x2,y2\na.jpg,1,10,10,38,50\n", {"classes": ["bus", "car"]}),
        ("image,x1,y1,x2,y2\na.jpg,10,10,38,50\n", {}),
    ],
)
def test_tables_of_every_layout(mend, local, save, text, options):
    rows = [("a.jpg", "car", (x, 10, x + 40, 50)) for x in (10, 60)]
    reference = sized_set(*rows, ("b.jpg", "bus", (20, 20, 50, 50)))
    fixed, applied = mend(reference, save("a.csv", text), **options)
    assert not applied.needs_person
    assert not local.compare(reference, fixed, **options).findings
    if "rename_images" in options:
        assert fixed.read_text().endswith("y,coach,20,20,50,50\n")


def test_a_frame_is_added_to_a_table_of_video(mend, save):
    head = "video,frame,track_id,x1,y1,x2,y2\nv.mp4,1,{0},0,0,9,9\n"
    reference = save("gold.csv", head.format(1) + "v.mp4,2,1,1,1,9,9\n")
    fixed, _ = mend(reference, save("a.csv", head.format(5)))
    assert fixed.read_text() == head.format(5) + "v.mp4,2,5,1,1,9,9\n"


def test_a_rotated_box_is_not_forced_into_an_upright_set(mend, save):
    delivery = save("a.csv", "image,label,x1,y1,x2,y2\na.jpg,car,10,10,50,50\n")
    fixed, applied = mend(
        sized_set(("a.jpg", "car", (30, 30, 40, 40, 45)), format="cxcywhr"), delivery
    )
    assert "the box is rotated" in applied.needs_person[0].reason
    assert contents(fixed) == contents(delivery)
