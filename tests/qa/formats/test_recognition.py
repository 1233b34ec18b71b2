"""DOTA's variants, and files that are not what they seem or lie beside an export."""

import json
import zipfile

import pytest

from boxscore import AnnotationError, read

CORNERS = "20 50 60 50 60 140 20 140"


def coco(name="a.jpg", id=1, key="file_name"):
    return {
        "images": [{"id": id, key: name, "width": 100, "height": 100}],
        "categories": [{"id": 1, "name": "car"}],
        "annotations": [{"id": 1, "image_id": id, "category_id": 1, "bbox": [40, 40, 20, 20]}],
    }


def zipped(path, files):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("separator", [" ", ",", ", ", "\t"])
def test_dota_with_any_separator(save, separator):
    found = read(save("a.txt", "imagesource:x\n" + separator.join([*CORNERS.split(), "boat", "1"])))
    assert (found.boxes.tolist(), found.classes) == ([[20, 50, 60, 140]], ["boat"])
    assert (found.attributes["difficult"].tolist(), found.unread) == ([True], {"imagesource": 1})


@pytest.mark.parametrize(
    ("prefix", "box"),
    [("Task1_", CORNERS), ("Task2_", "20 50 60 140"), ("comp4_det_test_", "20 50 60 140")],
)
def test_results_have_a_file_for_each_class(local, save, tmp_path, prefix, box):
    save("labels/0012.txt", f"{CORNERS} small_vehicle 0\n")
    save(f"results/{prefix}small_vehicle.txt", f"0012 1 {box}\n")
    save(f"results/{prefix}pier.txt", "")
    found = read(tmp_path / "results")
    assert (found.class_counts, found.confidence.tolist()) == ({"pier": 0, "small_vehicle": 1}, [1])
    assert local.compare(tmp_path / "labels", found, ap=True).ap.ap == pytest.approx(1)


@pytest.mark.parametrize(
    "text", ["car 0.9 1 2 3 4\n", "Dear all,\nhere are the boxes.\n", "a;b;c\n1;2;3\n"]
)
def test_an_unknown_text_gets_no_other_format_s_error(save, text):
    path = save("set/a.txt", text)
    for given in (path, path.parent):
        with pytest.raises(AnnotationError, match=r"a\.txt: its format was not recognised"):
            read(given)


def test_a_column_of_box_lists_needs_its_format(save):
    path = save("a.csv", 'image_id,width,height,bbox\na,64,48,"[1.5, 2, 10, 20]"\nb,64,48,\n')
    with pytest.raises(AnnotationError, match="bbox does not say what its numbers mean"):
        read(path)
    found = read(path, box_format="xywh")
    assert (found.boxes.tolist(), found.sizes.tolist()) == ([[1.5, 2, 11.5, 22]], [[64, 48]] * 2)
    with pytest.raises(AnnotationError, match="line 2, column bbox: a box needs 5 numbers"):
        read(path, box_format="cxcywhr")


@pytest.mark.parametrize("key", ["filename", "path", "im_name"])
def test_coco_images_that_are_named_under_another_key_join_by_name(local, save, key):
    reference = coco()
    reference["images"].append({"id": 2, "file_name": "b.jpg"})
    report = local.compare(save("a.json", reference), save("b.json", coco(id=2, key=key)))
    assert (report.tp, len(report.findings)) == (1, 0)


def test_two_categories_of_one_name_are_noted(save):
    document = coco()
    document["categories"].append({"id": 2, "name": "car"})
    assert "pycocotools scores them apart" in read(save("a.json", document)).notes[0]


def test_what_else_an_archive_holds_is_counted(tmp_path):
    files = {"labels/a.txt": "0 .5 .5 .2 .2", "more.zip": "PK", "old/a.json": json.dumps(coco())}
    found = read(zipped(tmp_path / "İstanbul/delivery.ZIP", files | {"notes.json": "{}"}))
    assert (len(found), found.skipped) == (1, {"file of another kind": 2})
    assert found.notes == ["These files were not read: more.zip, old/a.json."]


def test_a_folder_of_archives_says_what_to_do(tmp_path):
    for name in "ab":
        zipped(tmp_path / f"{name}.zip", {f"{name}.txt": "0 .5 .5 .2 .2"})
    with pytest.raises(AnnotationError, match=r"give the path of one zip, as in .*a\.zip"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("name", "encoding"), [("码头", "gbk"), ("写真", "shift_jis"), ("café", "cp437")]
)
def test_names_in_an_unstated_encoding_join_or_stop(local, save, tmp_path, name, encoding):
    stand_in = "X" * len(name.encode(encoding))
    path = zipped(tmp_path / "set.zip", {f"{stand_in}.txt": "0 .5 .5 .2 .2", "b.txt": ""})
    path.write_bytes(path.read_bytes().replace(stand_in.encode(), name.encode(encoding)))
    gold = coco(f"{name}.jpg")
    gold["images"].append({"id": 2, "file_name": "b.jpg"})
    if encoding == "cp437":
        assert local.compare(save("gold.json", gold), path).tp == 1
    else:
        with pytest.raises(AnnotationError, match="does not say how its names are encoded"):
            local.compare(save("gold.json", gold), path, unlisted_images="ignore")
