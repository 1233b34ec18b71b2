"""Each format's file changes where a finding says, and in no other byte."""

import json
import os
import shutil
import zipfile

import pytest
import yaml
from pycocotools.coco import COCO

import boxscore
from boxscore import AnnotationError
from tests.qa.editing import deliveries as made
from tests.qa.editing.deliveries import contents
from tests.qa.scenes import set_of


def gold(*rows, **options):
    sizes = dict.fromkeys([row[0] for row in rows], (200, 100))
    return set_of(rows, sizes=sizes, **options)


def replaced(text, *pairs):
    for old, new in pairs:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text.encode()


COCO_TEXT = """\ufeff{
\t"odd": {"annotations": [1E3, "NaN"]},
\t"categories": [{"id": 4, "name": "car", "supercategory": "thing"}],
\t"annotations": [
\t\t{"id": 90, "image_id": 1, "category_id": 4, "caption": "no box"},
\t\t{"id": 1, "image_id": 1, "category_id": 4, "bbox": [10, 10, 28, 40.0], "area": 1120},
\t\t{"id": 2, "image_id": 1, "category_id": 4, "bbox": [0, 0, NaN, 5]},
\t\t{"id": 3, "image_id": 1, "category_id": 4, "bbox": [60, 10, 28, 40], "area": 700.50,
\t\t "segmentation": [[60, 10, 88, 10, 70, 50]]},
\t\t{"id": 4, "image_id": 1, "category_id": 4, "bbox": [150, 10, 9, 9], "iscrowd": 0}
\t],
\t"images": [{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "empty.jpg"}]
}
""".replace("\n", "\r\n")


def test_coco_keeps_masks_unknown_keys_and_layout(mend, save):
    boxes = [("a.jpg", "car", (x, 10, x + 40, 50)) for x in (10, 60)]
    reference = gold(*boxes, ("b.jpg", "bus", (1, 2, 4, 6)))
    fixed, applied = mend(reference, save("a.json", COCO_TEXT), unlisted_images="ignore")
    added = '{"id": 91, "image_id": 3, "category_id": 5, "bbox": [1, 2, 3, 4], "area": 12}'
    assert fixed.read_bytes() == replaced(
        COCO_TEXT,
        ('28, 40.0], "area": 1120', '40, 40.0], "area": 1600'),
        ('{"id": 2, "image_id": 1, "category_id": 4, "bbox": [0, 0, NaN, 5]},\r\n\t\t', ""),
        ("[60, 10, 28, 40]", "[60, 10, 40, 40]"),
        (
            '{"id": 4, "image_id": 1, "category_id": 4, "bbox": [150, 10, 9, 9], "iscrowd": 0}',
            added,
        ),
        ('"thing"}', '"thing"}, {"id": 5, "name": "bus", "supercategory": ""}'),
        (
            'empty.jpg"}',
            'empty.jpg"}, {"id": 3, "file_name": "b.jpg", "width": 200, "height": 100}',
        ),
    )
    assert applied.notes == ["Moved boxes whose mask or keypoints were left as they were: 1."]


def test_pycocotools_loads_a_corrected_set_and_results_list(mend, tmp_path):
    right, wrong = made.two_sets(0)
    reference = made.coco(right, tmp_path / "gold")
    assert len(COCO(mend(reference, made.coco(wrong, tmp_path / "set"))[0]).anns) == len(right)
    loaded = COCO(reference).loadRes(str(mend(reference, made.results(wrong, tmp_path / "r"))[0]))
    assert len(loaded.anns) == len(right)


def test_the_splits_of_a_folder_are_edited_apart(mend, local, tmp_path):
    right, wrong = made.two_sets(1)
    for name, boxes in (("gold", right), ("set", wrong)):
        made.coco([one for one in boxes if one.frame < 3], tmp_path / name / "train" / "boxes")
        made.coco([one for one in boxes if one.frame >= 3], tmp_path / name / "valid" / "boxes")
    fixed, _ = mend(tmp_path / "gold", tmp_path / "set")
    assert not local.compare(tmp_path / "gold", fixed).findings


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
    reference = gold(*rows, attributes={"Difficult": [True, False]})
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
    reference = gold(*rows, format="cxcywhr", attributes={"occluded": ["yes", "no"]})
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


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0 0.5 0.5 0.14 0.4 0.9", "0 0.5 0.5 0.2 0.4 0.9\n0 0.1 0.2 0.1 0.2 0.999999"),
        ("0 7 0.5 0.5 0.14 0.4\n", "0 7 0.5 0.5 0.2 0.4\n0 8 0.1 0.2 0.1 0.2\n"),
        (
            "0 0.5 0.5 0.14 0.4 0.5 0.5 2\n",
            "0 0.5 0.5 0.2 0.4 0.5 0.5 2\n0 0.1 0.2 0.1 0.2 0 0 0\n",
        ),
        (
            "0 0.43 0.3 0.57 0.3 0.57 0.7 0.43 0.7\n",
            "0 0.4 0.3 0.6 0.3 0.6 0.7 0.4 0.7\n0 0.05 0.1 0.15 0.1 0.15 0.3 0.05 0.3\n",
        ),
    ],
)
def test_a_yolo_row_keeps_its_other_columns(mend, save, old, new):
    save("set/data.yaml", "names: [car]\nkpt_shape: [1, 3]" if " 2\n" in old else "names: [car]")
    reference = gold(("a.jpg", "car", (80, 30, 120, 70)), ("a.jpg", "car", (10, 10, 30, 30)))
    fixed, _ = mend(reference, save("set/a.txt", old).parent)
    assert (fixed / "a.txt").read_text() == new


def test_a_polygon_is_left_to_a_person(mend, save):
    save("set/classes.txt", "car")
    folder = save("set/a.txt", "0 0.43 0.3 0.57 0.3 0.5 0.7").parent
    fixed, applied = mend(gold(("a.jpg", "car", (80, 30, 120, 70))), folder)
    assert contents(fixed) == contents(folder)
    assert (applied.applied, [one.kind for one in applied.needs_person]) == ({}, ["loose"])


@pytest.mark.parametrize("names", ["[car]", "['car',]", "{0: car}", "\n- car # one", "\n  0: car"])
def test_a_new_class_stays_text_in_yaml(mend, save, names):
    save("set/data.yaml", f"nc: 1  # count\nnames: {names}\nval: images")
    labels = ["no", "a: [b], #c\n!!d"]
    reference = gold(
        *(("a.jpg", name, (9 * at, 0, 9 * at + 5, 5)) for at, name in enumerate(labels))
    )
    fixed, _ = mend(reference, save("set/a.txt", "0 0.5 0.5 0.1 0.1").parent)
    settings = yaml.safe_load((fixed / "data.yaml").read_text())
    assert {settings["names"][at] for at in (1, 2)} == set(labels)
    assert (settings["nc"], settings["val"], settings["names"][0]) == (3, "images", "car")


def test_a_list_of_classes_outside_the_set_is_not_touched(mend, save, tmp_path):
    save("set/classes.txt", "car")
    with pytest.raises(AnnotationError, match=r"new class in .*classes\.txt"):
        mend(gold(("a.jpg", "bus", (0, 0, 5, 5))), save("set/labels/a.txt", "0 .5 .5 .1 .1").parent)
    assert not (tmp_path / "fixed").exists()


def test_a_new_label_file_goes_beside_its_picture_and_never_out(mend, save, tmp_path):
    for split in ("train", "val"):
        save(f"set/labels/{split}/{split}1.txt", "")
    save("set/classes.txt", "car")
    save("set/images/val/b.jpg", "a picture")
    names = "b.jpg", "c.jpg", "../../up.jpg", f"{tmp_path}/abs.jpg", "..\\..\\x\\win.jpg"
    before = contents(tmp_path)
    fixed, applied = mend(
        gold(*((name, "car", (0, 0, 5, 5)) for name in names), all_images=[*names, "train1.jpg"]),
        tmp_path / "set",
    )
    assert (fixed / "labels/val/b.txt").read_text() == "0 0.0125 0.025 0.025 0.05\n"
    assert [one.image for one in applied.needs_person] == ["../../up.jpg", "c.jpg"]
    new = contents(tmp_path).keys() - before.keys()
    assert {path.parts[0] for path in new} == {"fixed", "findings.csv"}
    assert {"abs.txt", "win.txt"} < {path.name for path in new}


def test_links_hidden_files_and_empty_folders_stay(mend, save, tmp_path):
    save("elsewhere/a.txt", "0 0.5 0.5 0.1 0.1")
    save("set/classes.txt", "car")
    save("set/.hidden/note", "kept")
    (tmp_path / "set/empty").mkdir()
    (tmp_path / "set/labels").symlink_to("../elsewhere")
    (tmp_path / "set/images").symlink_to(save("pictures/a.jpg", "").parent)
    fixed, _ = mend(gold(("a.jpg", "car", (0, 0, 5, 5))), tmp_path / "set")
    assert (tmp_path / "elsewhere/a.txt").read_text() == "0 0.5 0.5 0.1 0.1"
    assert (fixed / "labels/a.txt").read_text() == "0 0.0125 0.025 0.025 0.05"
    assert sorted(os.listdir(fixed)) == sorted(os.listdir(tmp_path / "set"))  # noqa: PTH208
    assert (fixed / "images").readlink() == tmp_path / "pictures"


def test_a_zip_keeps_its_other_entries(mend, save, tmp_path):
    for name, text in {
        "obj.names": "car\n",
        "obj.data": "classes = 1\n",
        ".x": "1",
        "a.txt": "",
    }.items():
        save(f"packed/top/{name}", text)
    packed = tmp_path / shutil.make_archive(tmp_path / "set", "zip", tmp_path / "packed")
    fixed, _ = mend(gold(("a.jpg", "car", (0, 0, 5, 5)), ("b.jpg", "bus", (0, 0, 5, 5))), packed)
    with zipfile.ZipFile(packed) as old, zipfile.ZipFile(fixed) as new:
        assert new.namelist() == [*old.namelist(), "top/b.txt"]
        texts = [new.read(f"top/{name}") for name in ("obj.names", "obj.data", ".x")]
        assert texts == [b"car\nbus\n", b"classes = 2\n", b"1"]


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
    reference = gold(*rows, all_images=["a.jpg", "b.jpg", "c.jpg"])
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
    reference = gold(*rows, ("b.jpg", "bus", (20, 20, 50, 50)))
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


def test_a_missing_box_continues_its_track_in_the_files_order(mend, save):
    rows = [f"{frame},{id},{50 * id},0,20,20,1,1,1\n" for id in (1, 2) for frame in (1, 2, 3)]
    tracked = "1, 7, 50, 0, 20, 20, 0.5, -1, -1, -1\n3, 7, 50, 0, 20, 20, 0.5, -1, -1, -1\n"
    fixed, _ = mend(save("gt.txt", "".join(rows)), save("tracker.txt", tracked))
    ids = [line.split(", ")[:3] for line in fixed.read_text().splitlines()]
    assert ids == [[frame, *box] for frame in "123" for box in (["7", "50"], ["8", "100"])]


def test_each_annotator_gets_their_own_boxes(mend, local, save):
    box = made.Drawn(1, 1, "car", 10, 10, 40, 40, "red", False)
    relation = {"type": "relation", "from_id": "r0", "to_id": "r1"}
    work = {1: [box, box._replace(x=300)], 2: [box._replace(label="bus")], 3: []}
    annotations = [
        {"completed_by": who, "result": [*made.studio_results(boxes), *[relation] * (who == 1)]}
        for who, boxes in work.items()
    ]
    export = save("a.json", [{"id": 1, "data": {"pic": "a.jpg"}, "annotations": annotations}])
    reference = set_of([("a.jpg", "car", box.edges)])
    fixed, applied = mend(reference, export, {"by": "annotator"})
    assert applied.applied == {"missing": 1, "extra": 1, "wrong_label": 1}
    assert not local.compare(reference, fixed, by="annotator").findings
    assert [len(one["result"]) for one in json.loads(fixed.read_text())[0]["annotations"]] == [
        3,
        3,
        1,
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", {"shapes": [], "imagePath": "a.jpg"}, "is labelme, and findings can be"),
        ("a.json", [{"image": "a.jpg", "annotation_id": 1}], "is Label Studio JSON-MIN"),
        (
            "a.xml",
            '<annotations><track id="0" label="car"><box frame="0" xtl="1" ytl="1" '
            'xbr="5" ybr="5"/></track></annotations>',
            'is "CVAT for video"',
        ),
    ],
)
def test_other_formats_are_refused_by_name(save, tmp_path, name, content, message):
    with pytest.raises(AnnotationError, match=message):
        boxscore.apply(save(name, content), save("none.json", []), tmp_path / f"fixed-{name}")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", [{"image_id": 1, "category_id": 1, "bbox": [10, 10, 40, 40], "score": 0.5}]),
        ("a.csv", "image_id,category_id,x,y,w,h\n10,1,10,10,40,40\n10,1,90,10,40,40\n"),
        (
            "a.json",
            [
                {
                    "image_id": 1,
                    "file_name": "000001.jpg",
                    "category_id": 1,
                    "bbox": [10, 10, 40, 40],
                    "score": 0.5,
                }
            ],
        ),
        (
            "a.json",
            {
                "images": [{"id": 10}],
                "categories": [{"id": 1, "name": "person"}],
                "annotations": [],
            },
        ),
    ],
)
def test_a_set_that_knows_images_by_id_gets_the_right_one(
    mend, local, save, tmp_path, name, content
):
    box = made.Drawn(1, 1, "person", 10, 10, 40, 40, "red", False)
    reference = made.coco([box, box._replace(x=90), box._replace(frame=7)], tmp_path / "gold")
    assert not local.compare(reference, mend(reference, save(name, content))[0]).findings


@pytest.mark.parametrize("on_images", [False, True])
def test_a_new_box_in_coco_names_its_annotator(mend, local, save, on_images):
    def signed(who):
        return [{"rater": who} if on_images == is_image else {} for is_image in (True, False)]

    images = [{"id": who, "file_name": "a.jpg"} | signed(who)[0] for who in (1, 2)[: 1 + on_images]]
    boxes = [
        {"image_id": who if on_images else 1, "category_id": 1, "bbox": [20 * who, 0, 9, 9]}
        | signed(who)[1]
        for who in (1, 2)
    ]
    export = save(
        "a.json", {"images": images, "annotations": boxes, "categories": [{"id": 1, "name": "car"}]}
    )
    reference = gold(
        *((name, "car", (x, 0, x + 9, 9)) for name in ("a.jpg", "b.jpg") for x in (20, 40))
    )
    team = {"by": "annotator"}
    assert len(mend(reference, export, team, annotator_field="rater")[1].needs_person) == 2
    fixed, _ = mend(reference, export, team, {"annotator": 2}, annotator_field="rater")
    assert not local.compare(reference, fixed, annotator_field="rater", **team).findings
    assert len(boxscore.read(fixed, annotator_field="rater", annotator=2)) == 4


def test_a_rotated_box_is_not_forced_into_an_upright_set(mend, save):
    delivery = save("a.csv", "image,label,x1,y1,x2,y2\na.jpg,car,10,10,50,50\n")
    fixed, applied = mend(gold(("a.jpg", "car", (30, 30, 40, 40, 45)), format="cxcywhr"), delivery)
    assert "the box is rotated" in applied.needs_person[0].reason
    assert contents(fixed) == contents(delivery)


def test_text_that_xml_cannot_hold_is_refused(mend, save):
    with pytest.raises(AnnotationError, match="XML cannot hold the control character"):
        mend(
            gold(("a.jpg", "c\x07r", (0, 0, 9, 9)), ("b.jpg", "car", (0, 0, 9, 9))),
            save("a.xml", CVAT_TEXT),
        )
