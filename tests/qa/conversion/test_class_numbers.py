"""Class numbers stay as they were, or follow the list that the user gives."""

import json

import pytest
import yaml

from boxscore import read

ROWS = "0 .2 .2 .1 .1\n2 .7 .7 .1 .1\n"


@pytest.fixture
def yolo(save):
    def write(folder, names=("person", "car", "bike"), rows=ROWS):
        save(f"{folder}/data.yaml", yaml.safe_dump({"names": list(names)}))
        return save(f"{folder}/labels/a.txt", rows).parents[1]

    return write


def coco(categories, image=1):
    boxes = [[48, 30, 32, 20], [208, 130, 32, 20]]
    return {
        "images": [{"id": 1, "file_name": f"{'ab'[image - 1]}.jpg", "width": 320, "height": 200}],
        "categories": [{"id": id, "name": name} for name, id in categories.items()],
        "annotations": [
            {"image_id": 1, "category_id": categories[name], "bbox": box}
            for name, box in zip(("person", "bike"), boxes, strict=True)
        ],
    }


def in_yolo(annotations, folder, **options):
    annotations.write(folder, "yolo", **options)
    names = yaml.safe_load((folder / "data.yaml").read_text())["names"]
    return list(names.values()), (folder / "labels/a.txt").read_text().split()[::5]


def in_coco(annotations, path, **options):
    annotations.write(path, **options)
    return {one["name"]: one["id"] for one in json.loads(path.read_text())["categories"]}


def test_a_merge_of_yolo_folders(local, yolo, tmp_path):
    merged = local.merge([yolo("first"), yolo("second")]).annotations
    assert in_yolo(merged, tmp_path / "out") == (["person", "car", "bike"], ["0", "2"])


def test_a_merge_of_coco_and_yolo_keeps_the_numbers_of_each(local, yolo, save, tmp_path):
    ids = {"bike": 3, "car": 8, "person": 20}
    merged = local.merge([yolo("first"), save("second.json", coco(ids))]).annotations
    assert in_yolo(merged, tmp_path / "out") == (["person", "car", "bike"], ["0", "2"])
    assert in_coco(merged, tmp_path / "out.json") == ids


def test_a_merge_says_when_its_inputs_differ_and_follows_a_list(local, yolo, tmp_path):
    sets = [
        yolo("first"),
        yolo("second", ["bike", "car", "person"], "2 .2 .2 .1 .1\n0 .7 .7 .1 .1\n"),
    ]
    assert "number these classes differently: bike, person" in " ".join(local.merge(sets).notes)
    merged = local.merge([yolo("first"), yolo("third")], classes=["a", "b", "c", "d"])
    assert in_yolo(merged.annotations, tmp_path / "out") == (["a", "b", "c", "d"], ["0", "2"])


def test_new_names_keep_their_numbers(yolo, save, tmp_path):
    renames = {"rename_classes": {"person": "walker"}}
    assert in_yolo(read(yolo("in")), tmp_path / "out", **renames) == (
        ["walker", "car", "bike"],
        ["0", "2"],
    )
    named = read(save("in.json", coco({"bike": 3, "person": 20})))
    assert in_coco(named, tmp_path / "out.json", **renames) == {"bike": 3, "walker": 20}


def test_a_list_names_numbers_and_orders_names(save, tmp_path):
    order = ["zebra", "person", "ant", "bike"]
    numbered = read(save("in/a.txt", ROWS).parent)
    assert in_yolo(numbered, tmp_path / "first", classes=order) == (order, ["0", "2"])
    named = read(save("in.json", coco({"bike": 3, "person": 20})))
    assert in_yolo(named, tmp_path / "second", classes=order) == (order, ["1", "3"])
    assert in_yolo(named, tmp_path / "third") == (["bike", "person"], ["1", "0"])


def test_coco_in_parts_keeps_its_ids_though_its_image_ids_clash(save, tmp_path):
    ids = {"person": 20, "bike": 3}
    save("in/train.json", coco(ids))
    save("in/val.json", coco(ids, image=2))
    assert in_coco(read(tmp_path / "in"), tmp_path / "out.json") == ids


def test_a_table_s_numbers_beside_its_names(save, tmp_path):
    table = read(
        save("a.csv", "image,label,class_id,x1,y1,x2,y2\na,car,2,0,0,4,4\na,bus,0,4,4,8,8")
    )
    assert in_yolo(table, tmp_path / "out", image_size="8x8") == (["bus", "1", "car"], ["2", "0"])


def test_a_class_that_is_renamed_to_another_takes_its_number(save, tmp_path):
    annotations = read(save("a.json", coco({"person": 1, "bike": 5})))
    renamed = in_coco(annotations, tmp_path / "b.json", rename_classes={"person": "bike"})
    assert renamed == {"bike": 5}


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_yolo_s_numbers_survive_a_table(yolo, tmp_path, name):
    read(yolo("a")).write(tmp_path / name, image_size="320x200")
    assert in_yolo(read(tmp_path / name), tmp_path / "b") == (["person", "1", "bike"], ["0", "2"])


def test_a_merge_of_mot_files_keeps_their_numbers(local, save, tmp_path):
    files = [save(f"{one}/gt.txt", "1,1,9,9,30,60,1,3,1\n1,2,90,9,30,60,1,10,1\n") for one in "ab"]
    assert in_coco(local.merge(files).annotations, tmp_path / "a.json") == {"3": 3, "10": 10}
