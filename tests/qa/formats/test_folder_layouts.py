"""Text files are told apart by their rows, and splits are found wherever a layout keeps them."""

import pytest

from boxscore import read

YOLO = "0 0.5 0.5 0.2 0.2\n"
CORNERS = "10 10 50 10 50 40 10 40"
VOC = (
    "<annotation><filename>{}.jpg</filename><object><name>p</name><bndbox><xmin>1</xmin>"
    "<ymin>1</ymin><xmax>9</xmax><ymax>9</ymax></bndbox></object></annotation>"
)


@pytest.fixture
def folder(save, tmp_path):
    def write(files):
        for name, text in files.items():
            save(f"set/{name}", text)
        return tmp_path / "set"

    return write


@pytest.mark.parametrize(
    ("files", "file_format", "image", "label"),
    [
        ({"task1_001.txt": YOLO}, "yolo", "task1_001", "0"),
        ({"task1_001.txt": "0 .5 .5 .2 .2 .9\n"}, "yolo", "task1_001", "0"),
        ({"Task1_001.txt": f"{CORNERS} ship 0\n"}, "dota", "Task1_001", "ship"),
        ({"ship.txt": f"P1 0.9 {CORNERS}\n"}, "dota", "P1", "ship"),
        ({"Task1_ship.txt": f"P1 .9 {CORNERS}\n", "imageset.txt": "P1\n"}, "dota", "P1", "ship"),
        ({"comp4_1a-3c_det_test_cat.txt": "07 0.9 10 10 50 40\n"}, "dota", "07", "cat"),
        ({f"{n}.txt": "" for n in range(12)} | {"z.txt": f"{CORNERS} a 0\n"}, "dota", "z", "a"),
    ],
)
def test_the_rows_decide_what_a_text_file_is(folder, files, file_format, image, label):
    found = read(folder(files))
    assert (found.format, found.images[found.image[0]]) == (file_format, image)
    assert found.class_counts == {label: 1}


@pytest.mark.parametrize(
    "files",
    [
        {
            "labels/day/a.txt": YOLO,
            "labels/night/a.txt": YOLO,
            "data.yaml": "train: images/day\nval: [night/images]\nnames: [p]\n",
        },
        {
            "labels/a.txt": YOLO,
            "labels/b.txt": YOLO,
            "autosplit_train.txt": "./images/a.jpg\n",
            "autosplit_val.txt": "./images/b.jpg\n",
        },
        {
            "obj_Train_data/a.txt": YOLO,
            "obj_Validation_data/a.txt": YOLO,
            "Train.txt": "data/obj_Train_data/a.jpg\n",
            "Validation.txt": "data/obj_Validation_data/a.jpg\n",
        },
        {
            "Annotations/a.1.xml": VOC.format("a.1"),
            "Annotations/a.2.xml": VOC.format("a.2"),
            "ImageSets/Main/train.txt": "a.1\n",
            "ImageSets/Main/val.txt": "a.2\n",
        },
    ],
    ids=["data.yaml", "autosplit", "CVAT's subsets", "dots in names"],
)
def test_splits_are_found(folder, files):
    assert read(folder(files)).splits.tolist() == ["train", "val"]


@pytest.mark.parametrize("val", ["valid", "Validation", "val2017"])
def test_a_set_joins_its_own_yolo_output_however_it_spells_a_split(local, folder, tmp_path, val):
    path = folder({"train/labels/a.txt": YOLO, f"{val}/labels/b.txt": YOLO, "classes.txt": "p\n"})
    read(path).write(tmp_path / "out", "yolo")
    assert local.compare(path, tmp_path / "out").tp == 2
