"""Where boxscore will not guess, it says what to do, and doing that gives the right counts."""

import json
from functools import partial

import pytest
from PIL import Image

from tests.qa.alignment import spellings as ways
from tests.qa.scenes import run

TRUTH, _ = ways.scenes(0, ["a.jpg", "b.jpg", "c.jpg"])
ALL = [15, 0, 0]
TINY = ways.Scene(
    {"a.jpg": (200, 100)}, [("a.jpg", 0, 10, 10, 50, 40), ("a.jpg", 1, 100, 50, 180, 90)]
)
HEADER = "image,x1,y1,x2,y2"


def summary(*arguments):
    result = run("compare", *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def counts(*arguments):
    return [summary(*arguments)[name] for name in ("tp", "fp", "fn")]


def stop(*arguments):
    result = run("compare", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


def pictures(folder, scene):
    folder.mkdir(exist_ok=True)
    for name, size in scene.sizes.items():
        Image.new("L", tuple(map(int, size))).save(folder / name)
    return folder


@pytest.mark.parametrize("first", [0, 1])
def test_too_few_boxes_to_show_the_first_class(tmp_path, first):
    scene = ways.Scene(TINY.sizes, [(name, c + 1, *box) for name, c, *box in TINY.rows])
    sets = ways.yolo(scene, tmp_path / "a"), ways.ultralytics(scene, tmp_path / "b", first)
    assert "--image-size" in stop(*sets)
    assert "--first-class" in stop(*sets, "--image-size=200x100")
    assert counts(*sets, "--image-size=200x100", f"--first-class={first}") == [2, 0, 0]


@pytest.mark.parametrize("first", [0, 1])
def test_a_strip_of_a_crowded_image_shows_the_first_class(tmp_path, first):
    places = [divmod(cell, 60) for cell in range(3600)]
    rows = [("a.jpg", 1 + (x + y) % 2, 9 * x, 9 * y, 9 * x + 8, 9 * y + 8) for x, y in places]
    # Opposite orders, so that the first boxes of the two files are in different places.
    ours, theirs = (ways.Scene({"a.jpg": (540, 540)}, rows[::step]) for step in (1, -1))
    sets = ways.yolo(ours, tmp_path / "a"), ways.ultralytics(theirs, tmp_path / "b", first)
    assert counts(*sets, "--image-size=540x540") == [3600, 0, 0]


def test_a_model_that_writes_cocos_own_ids(save, tmp_path):
    names = save("names.txt", "\n".join(f"class {number}" for number in range(80)))
    gold = save(
        "gold.csv", f"{HEADER},label\n" + "".join(f"{n}.jpg,0,0,9,9,class 15\n" for n in "abcde")
    )
    found = [{"image_id": n, "category_id": 17, "bbox": [0, 0, 9, 9]} for n in "abcde"]
    assert counts(gold, save("found.json", found), "--classes", names) == [5, 0, 0]


@pytest.mark.parametrize("order", [[3, 2, 1, 0], [0, 1, 3, 2]])
def test_a_borrowed_order_that_the_boxes_contradict(save, tmp_path, order):
    truth, _ = ways.scenes(1, [f"{n}.jpg" for n in range(9)])
    other = ways.Scene(truth.sizes, [(name, order[c], *box) for name, c, *box in truth.rows])
    sets = ways.coco(truth, tmp_path / "a"), ways.yolo(other, tmp_path / "b", names=None)
    assert "--classes" in stop(*sets)
    names = save("names.txt", "\n".join(ways.CLASSES[c] for c in order))
    assert counts(*sets, "--classes", names) == [45, 0, 0]


@pytest.mark.parametrize(
    "nearby", [{"classes.txt": "zebra"}, {"a.names": "x\ny", "b.names": "y\nx"}]
)
def test_lists_nearby_that_cannot_be_right(save, tmp_path, nearby):
    sets = ways.coco(TINY, tmp_path / "a"), ways.yolo(TINY, tmp_path / "b", names=None)
    for name, content in nearby.items():
        save(f"b/{name}", content)
    assert "--classes" in stop(*sets)
    assert counts(*sets, "--classes", save("names.txt", "\n".join(ways.CLASSES))) == [2, 0, 0]


def test_names_given_for_one_side_leave_the_others_own_list(save, tmp_path):
    other = ways.Scene(TRUTH.sizes, [(name, 3 - c, *box) for name, c, *box in TRUTH.rows])
    sets = ways.yolo(TRUTH, tmp_path / "a"), ways.yolo(other, tmp_path / "b", names=None)
    assert counts(*sets, "--classes", save("names.txt", "\n".join(ways.CLASSES[::-1]))) == ALL


@pytest.mark.parametrize("command", ["compare", "agree"])
def test_classes_can_be_renamed(save, command):
    sets = [save(f"{n}.csv", f"{HEADER},label\na.jpg,0,0,9,9,{n}") for n in ("car", "auto")]
    result = run(command, *sets, "--json", "--rename-classes", save("n.csv", "from,to\nauto,car"))
    assert json.loads(result.stdout)["f1"] == 1


@pytest.mark.parametrize(
    ("titles", "cells", "flags", "cause", "mended"),
    [
        ("label,class", ["a,x", "a,y"], [], "both look like the class", "label,note"),
        ("Tier", ["a", "b"], [], "unless it is Tier", "label"),
        (
            "score,conf",
            [".9,.8", ".9,.1"],
            ["--min-confidence=.5"],
            "like the confidence",
            "score,n",
        ),
    ],
)
def test_columns_in_doubt(save, titles, cells, flags, cause, mended):
    rows = f"\na.jpg,0,0,9,9,{cells[0]}\nb.jpg,0,0,9,9,{cells[1]}"
    path = save("a.csv", f"{HEADER},{titles}{rows}")
    assert cause in stop(path, path, *flags)
    assert counts(path, save("a.csv", f"{HEADER},{mended}{rows}"), *flags) == [2, 0, 0]


def test_one_box_cannot_show_that_x_and_y_are_the_centre(tmp_path):
    one = ways.Scene(TINY.sizes, TINY.rows[1:])
    gold, write = ways.table(one, tmp_path / "a"), partial(ways.table, one, tmp_path / "b")
    assert "cx and cy" in stop(gold, write("image label x y w h", x="cx", y="cy"))
    assert counts(gold, write("image label cx cy w h")) == [1, 0, 0]


def test_confidences_in_percent(save):
    gold = save("a.csv", f"{HEADER}\na,0,0,9,9")
    percent = save("b.csv", f"{HEADER},score\na,0,0,9,9,57\na,20,0,29,9,12")
    for minimum in (0.57, 57):
        assert counts(gold, percent, f"--min-confidence={minimum}") == [1, 0, 0]
    assert "percentages" in str(summary(gold, percent, "--min-confidence=.5")["notes"])
    fractions = save("c.csv", f"{HEADER},score\na,0,0,9,9,.57")
    assert "such as 0.5." in stop(gold, fractions, "--min-confidence=50")


def test_whole_degrees_are_told_from_track_ids(save):
    rows = [(100 + 150 * n, 30 + 20 * n) for n in range(3)]
    gold = "image,cx,cy,w,h,angle\n" + "".join(f"a,{x},250,100,10,{angle}\n" for x, angle in rows)
    turned = "".join(f"0 {x / 500} .5 .2 .02 {angle}\n" for x, angle in rows)
    assert counts(save("a.csv", gold), save("b/a.txt", turned), "--image-size=500x500") == [3, 0, 0]


def test_a_file_in_which_everything_is_skipped(save, tmp_path):
    shapes = '<annotations><image name="a.jpg"><polygon/></image></annotations>'
    assert "polygon (1)" in stop(ways.coco(TINY, tmp_path / "a"), save("b.xml", shapes))


def test_an_image_that_is_listed_twice(save, tmp_path):
    gold, path = ways.coco(TINY, tmp_path / "a"), ways.label_studio(TINY, tmp_path / "b")
    (task,) = json.loads(path.read_text())
    assert "two images are called 'a.jpg'" in stop(gold, save("b.json", [task, task]))
    empty = task | {"annotations": [{"completed_by": 1, "result": []}]}
    assert counts(gold, save("b.json", [empty, task])) == [2, 0, 0]


def test_pictures_whose_tags_have_other_names(save, tmp_path):
    (task,) = json.loads(ways.label_studio(TINY, tmp_path / "b").read_text())
    task["annotations"][0]["result"][1]["to_name"] = "second"
    gold = ways.coco(TINY, tmp_path / "a")
    path = save("b.json", [task | {"data": {"image": "a.jpg", "other": "z.jpg"}}])
    assert "the name of its tag" in stop(gold, path)
    path = save("b.json", [task | {"data": {"image": "a.jpg", "second": "z.jpg"}}])
    assert counts(gold, path) == [1, 0, 1]


@pytest.mark.parametrize("format", ["csv", "coco"])
def test_one_annotator_answers_for_their_own_images(save, tmp_path, format):
    gold = ways.coco(TRUTH, tmp_path / "a")
    if format == "csv":
        team = ways.table(TRUTH, tmp_path / "b", "image label x y w h rater_id", rater_id="stem")
    else:
        document = json.loads(gold.read_text())
        for one in document["annotations"]:
            one["rater_id"] = "cba"[one["image_id"] - 1]
        team = save("b.json", document)
    assert "--annotator-field" in stop(gold, team, "--candidate-annotator=b")
    assert "no annotation in" in stop(gold, team, "--annotator-field=rater").lower()
    assert counts(gold, team, "--annotator-field=rater_id", "--candidate-annotator=b") == [5, 0, 0]
    assert counts(gold, team, "--annotator-field=rater_id", "--candidate-annotator=all") == ALL


def test_boxes_drawn_on_resized_pictures(tmp_path):
    sets = ways.coco(TRUTH, tmp_path / "a"), ways.voc(ways.resized(TRUTH, 2), tmp_path / "b")
    assert "--images" in stop(*sets)
    assert counts(*sets, "--images", pictures(tmp_path / "pictures", TRUTH)) == ALL


def test_pictures_beat_declared_sizes_unless_the_boxes_say_otherwise(tmp_path):
    labels = ways.yolo(TRUTH, tmp_path / "b")
    turned = ways.Scene({name: size[::-1] for name, size in TRUTH.sizes.items()}, TRUTH.rows)
    for gold, shown in ((turned, TRUTH), (TRUTH, ways.resized(TRUTH, 0.25))):
        folder = pictures(tmp_path / "pictures", shown)
        assert counts(ways.coco(gold, tmp_path / "a"), labels, "--images", folder) == ALL


def test_pictures_that_cannot_be_used_are_left_out_and_named(save, local, tmp_path):
    names = ["good", "huge", "empty", "twice", "absent"]
    for name in names:
        gold = save(f"a/{name}.txt", "0 .5 .5 .5 .5").parent
        found = save(f"b/{name}.txt", "0 .5 .5 .5 .3").parent
    folder = save("pictures/empty.jpg", b"").parent
    for name, size in {"good": 100, "huge": 15_000, "x/twice": 10, "y/twice": 20}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        Image.new("1", (size, size)).save(folder / f"{name}.png")
    report = local.compare(gold, found, classes=["car"], images=folder)
    moves = {one.image: one.move and round(one.move[3]) for one in report.findings}
    assert moves == dict.fromkeys(names) | {"good": 10, "huge": 1500}
    named = "absent (not found), empty (unreadable), twice (several files or images have its name)"
    assert f"Left out 3 image files: {named}." in report.notes
    report.write_html(tmp_path / "report.html", images=folder)
    assert "(too large to decode): huge" in (tmp_path / "report.html").read_text()

    pixels = save("c.csv", HEADER + "".join(f"\n{name},25,25,75,75" for name in ("good", "empty")))
    flags = pixels, gold, "--images", folder, "--common-images-only"
    assert "'empty' (its file: unreadable). Give it with --image-size" in stop(*flags)
    assert counts(*flags, "--image-size=100x100") == [2, 0, 0]


def test_difficult_objects_are_pointed_out(tmp_path):
    path = ways.voc(TINY, tmp_path / "a") / "a.xml"
    path.write_text(path.read_text().replace("</name>", "</name><difficult>1</difficult>", 1))
    assert "1 object marked difficult" in summary(path, path)["notes"][0]
