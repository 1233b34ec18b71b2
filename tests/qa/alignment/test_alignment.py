import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from boxscore import read
from boxscore.errors import AnnotationError
from boxscore.qa.annotation_set import AnnotationSet
from tests.qa.joining import align


def one_box_each(*images, label="car", box=(0, 0, 1, 1), **options):
    count = len(images)
    labels = label and [label] * count
    return AnnotationSet.from_arrays(images, labels, [box] * count, format="xyxy", **options)


@pytest.fixture
def gold(save):
    content = {
        "images": [{"id": 4, "file_name": "a.jpg", "width": 200, "height": 100}],
        "annotations": [{"image_id": 4, "category_id": 2, "bbox": [0, 0, 9, 9]}],
        "categories": [{"id": 7, "name": "bus"}, {"id": 2, "name": "car"}],
    }
    return read(save("gold.json", content))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["a.b.jpg", "a.c.jpg"], ["a.b", "a.c"]),
        (["a.jpg"], ["C:\\work\\batch\\a.PNG"]),
        (["a b.jpg"], ["https://example.com/x/a%20b.jpg?token=1/2"]),
        (["é.jpg"], ["e\u0301.jpg"]),
        (["train/a.jpg"], ["/data/upload/3/12345678-a.jpg"]),
        (["train/a.jpg"], ["/data/local-files/?d=train/a.jpg"]),
        (["a.jpg", "b.jpg"], ["images/0a1b2c3d-a.jpg", "images/12345678-b.jpg"]),
        (["b1c66a42-6f7d.jpg", "x.jpg"], ["0a1b2c3d-b1c66a42-6f7d", "1a1b2c3d-x"]),
        (["/data/upload/1/0a1b2c3d-b1c66a42-6f7d.jpg"], ["b1c66a42-6f7d.jpg"]),
        (["a.jpg"], ["a_jpg.rf.0123abcd.jpg"]),
        (["IMG 1 (2).jpg"], ["IMG-1-2-_jpg.rf.01_jpg.rf.02.jpg"]),
        (["a (1).jpg", "b(1).jpg"], ["/data/upload/1/0a1b2c3d-a_1.jpg", "1a1b2c3d-b1.jpg"]),
        (["x/a.jpg"], ["/data/local-files/?d=x%5Ca.jpg"]),
        (["a b.jpg"], ["s3://bucket/a+b.jpg"]),
        (["a.jpg"], ["a.jpg.png"]),
        (["10.41\u202fAM.png"], ["10.41 AM.png"]),
        (["0042.jpg", "Gate.JPG"], ["42", "gate.jpg"]),
        (["a.mp4#frame=1", "a.mp4#frame=2"], ["1", "002.jpg"]),
        (["a_jpg.rf.01.jpg", "a_jpg.rf.02.jpg"], ["a_jpg.rf.01", "a_jpg.rf.02"]),
        (["images/train/1.jpg", "images/val/1.jpg"], ["set/train/labels/1", "set/val/labels/1"]),
    ],
)
def test_names_that_mean_one_image(ours, theirs):
    joined = align(one_box_each(*ours), one_box_each(*reversed(theirs)))
    assert joined.images.name == ours
    assert joined.candidate.ids.tolist() == list(reversed(range(len(ours))))


@pytest.mark.parametrize(
    ("ours", "theirs", "message"),
    [
        (["train/1.jpg"], ["val/1.jpg"], "different folders.*--ignore-folders"),
        (["train/1.jpg", "val/1.jpg"], ["1.jpg"], "ambiguous.*--rename-images.*rename_images="),
        (["a.jpg"], ["a_jpg.rf.01.jpg", "a_jpg.rf.02.jpg"], "ambiguous"),
        (["x/1.jpg", "y/1.jpg"], ["x/1.jpg", "1.jpg"], "ambiguous"),
        (["20240101-gate.jpg"], ["20240102-gate.jpg"], "No image is in both.*--rename-images"),
        (["1_12.jpg"], ["11_2.jpg"], "No image is in both"),
        (["a.jpg"], ["a.jpg", "b.jpg"], "--unlisted-images.*unlisted_images="),
    ],
)
def test_names_that_stop(ours, theirs, message):
    with pytest.raises(AnnotationError, match=message):
        align(one_box_each(*ours), one_box_each(*theirs))


def test_new_names_settle_what_no_rule_can(save):
    ours = one_box_each("train/1.jpg", "val/1.jpg")
    for names in ({"1.jpg": "val/1.jpg"}, save("names.csv", "To;From\r\nval/1.jpg;1.jpg")):
        assert align(ours, one_box_each("1.jpg"), rename_images=names).candidate.image == [1]
    results = read(save("results.json", [{"image_id": 4, "category_id": 0, "bbox": [0, 0, 1, 1]}]))
    joined = align(ours, results, classes=["car"], rename_images={4: "val/1.jpg"})
    assert joined.candidate.image == [1]
    with pytest.raises(AnnotationError, match="line 3, column to: 'a' needs exactly one"):
        align(ours, ours, rename_images=save("names.csv", "from,to\na,b\na,c"))


def test_folders_can_be_ignored():
    joined = align(one_box_each("train/1.jpg"), one_box_each("val/1.jpg"), ignore_folders=True)
    assert joined.candidate.image.tolist() == [0]


@pytest.mark.parametrize(
    ("listed", "options", "scored", "not_scored"),
    [
        (["b", "c"], {}, ["b", "c"], 1),
        (None, {"unlisted_images": "ignore"}, ["b", "c"], 1),
        (None, {"unlisted_images": "extra"}, ["a", "b", "c"], 0),
        (None, {"common_images_only": True}, ["b"], 1),
    ],
)
def test_images_on_one_side_only(listed, options, scored, not_scored):
    joined = align(one_box_each("c", "b", all_images=listed), one_box_each("b", "a"), **options)
    assert joined.images.name == scored
    assert len(joined.candidate) == 2 - not_scored
    assert joined.candidate_images_not_scored == not_scored
    assert joined.images_not_in_candidate == joined.images_not_in_reference == 1


@given(st.permutations(range(8)))
def test_order_does_not_matter(order):
    rows = np.array(order)
    shuffled = AnnotationSet.from_arrays(
        rows % 3, rows % 2, np.tile(rows[:, None], 4), format="xyxy", ids=rows
    )
    side = align(shuffled, shuffled).candidate
    assert side.ids.tolist() == side.coordinates[:, 0].tolist() == [0, 3, 6, 1, 4, 7, 2, 5]
    assert side.image.tolist() == (side.ids % 3).tolist()
    assert side.label.tolist() == (side.ids % 2).tolist()


def test_classes_join_by_name():
    joined = align(one_box_each("a", label="van"), one_box_each("a", label="bus"))
    assert (joined.classes, joined.reference.label.tolist()) == (["bus", "van"], [1])
    assert (joined.reference.own_classes, joined.candidate.own_classes) == (["van"], ["bus"])
    accents = one_box_each("a", label="é"), one_box_each("a", label="e\u0301")
    assert align(*accents).classes == ["é"]


def test_a_side_without_classes_is_compared_without_them():
    joined = align(one_box_each("a"), one_box_each("a", label=None))
    assert joined.classes == ["object"]
    assert "classes play no part" in joined.notes[0]


def test_a_results_list_takes_names_from_its_data_set(gold, save):
    result = {"image_id": 4, "category_id": 7, "bbox": [0, 0, 1, 1]}
    for image_id in (4, "4", "a"):
        joined = align(gold, read(save("results.json", [result | {"image_id": image_id}])))
        assert (joined.images.name, joined.candidate.own_classes) == (["a.jpg"], ["bus"])
    with pytest.raises(AnnotationError, match="class 3, which has no name"):
        align(gold, read(save("results.json", [result | {"category_id": 3}])))
    with pytest.raises(AnnotationError, match="only by COCO ids"):
        align(one_box_each("4", box=(5, 5, 9, 9)), read(save("results.json", [result])))
    assert align(gold, read(save("results.json", []))).images_not_in_candidate == 1


def test_a_results_list_may_give_names_for_ids(gold, save):
    results = save("results.json", [{"image_id": 4, "category_id": "bus", "bbox": [0, 0, 1, 1]}])
    assert align(gold, read(results)).candidate.own_classes == ["bus"]


def test_two_sides_without_names_take_them_from_a_third_export(gold, save):
    result = {"image_id": 4, "category_id": 7, "bbox": [0, 0, 1, 1]}
    lists = [read(save(name, [result])) for name in ("old.json", "new.json")]
    folders = [read(save(name, "1 .5 .5 .5 .5").parent) for name in ("old/a.txt", "new/a.txt")]
    for sets in (lists, folders):
        with pytest.raises(AnnotationError, match=r"no names.*--classes.*a COCO file"):
            align(*sets)
        assert align(*sets, classes=gold.source).classes == ["bus"]


def test_numbers_in_a_column_of_labels_take_the_names_given(gold, save):
    table = read(save("a.csv", "image,class,x1,y1,x2,y2\na.jpg,1,0,0,9,9"))
    assert align(gold, table, first_class=1).classes == ["car"]
    joined = align(gold, table, classes=["bus", "car"])
    assert (joined.classes, joined.notes) == (["car"], [])
    assert align(gold, table, classes=["1", "2"]).candidate.own_classes == ["1"]


def test_yolo_takes_names_and_sizes(gold, save):
    yolo = read(save("labels/a.txt", "1 .5 .5 .5 .5"))
    joined = align(gold, yolo)
    assert joined.candidate.coordinates.tolist() == [[50, 25, 150, 75]]
    assert joined.candidate.own_classes == ["bus"]
    for classes in (["car", "van"], {1: "van"}, save("names.txt", "car\nvan")):
        assert align(gold, yolo, classes=classes).candidate.own_classes == ["van"]
    with pytest.raises(AnnotationError, match=r"--classes.*classes="):
        align(one_box_each("a", normalized=True), yolo)


def test_fractions_against_pixels_need_a_size(tmp_path):
    sets = one_box_each("a.jpg"), one_box_each("a", normalized=True)
    with pytest.raises(AnnotationError, match="--images DIR or --image-size"):
        align(*sets)
    assert align(*sets, image_size="30x20").candidate.coordinates.tolist() == [[0, 0, 30, 20]]
    with pytest.raises(AnnotationError, match="like 640x480"):
        align(*sets, image_size="30")
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.new("RGB", (30, 20)).save(tmp_path / "a.jpg", exif=turned)
    assert align(*sets, images=tmp_path).candidate.coordinates.tolist() == [[0, 0, 20, 30]]


def test_two_declared_sizes_stop():
    sets = one_box_each("a", sizes={"a": (640, 480)}), one_box_each("a", sizes={"a": (640, 640)})
    with pytest.raises(AnnotationError, match=r"640×480.*640×640"):
        align(*sets)
    assert "different sizes" in align(*sets, image_size=(640, 480)).notes[0]


def test_confidence_filters_the_boxes_that_have_one():
    boxes = one_box_each("a", "a", "a", confidences=[0.5, 0.4, np.nan])
    joined = align(boxes, boxes, min_confidence=0.5)
    assert joined.reference.ids.tolist() == joined.candidate.ids.tolist() == [0, 2]
    assert joined.candidate.below_confidence == 1


def test_inclusive_pixels_and_one_format_for_both():
    rotated = AnnotationSet.from_arrays(["a"], ["car"], [[5, 5, 2, 2, 30]], format="cxcywhr")
    upright = one_box_each("a", box=(0, 0, 3, 1))
    assert align(upright, upright, inclusive=True).reference.coordinates.tolist() == [[0, 0, 4, 2]]
    joined = align(upright, rotated)
    assert (joined.box_format, joined.reference.coordinates.tolist()) == (
        "cxcywhr",
        [[1.5, 0.5, 3, 1, 0]],
    )


def test_invalid_boxes_are_left_for_the_matcher():
    boxes = one_box_each("a", box=(5, np.nan, 1, 1))
    np.testing.assert_equal(align(boxes, boxes).candidate.coordinates, [[5, np.nan, 1, 1]])
