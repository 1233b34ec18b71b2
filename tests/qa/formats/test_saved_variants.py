"""Files as spreadsheets, editors and Windows save them give the same set as clean ones."""

import math

import numpy as np
import pytest

from boxscore import AnnotationError, read

GROUND_TRUTH = "1,1,10,10,20,20,1,1,1\n2,1,12,10,20,20,1,2,1\n"
SEQUENCE = "[Sequence]\nname=quay\nseqLength=5\nimWidth=1920\nimHeight=1080\n"


def table(save, delimiter, left, title, cells):
    rows = [["image", "label", "xmin", "ymin", "xmax", "ymax", title]]
    rows += [["a.mp4", "boat", left, "0", "50", "50", cell] for cell in cells]
    text = "".join(delimiter.join(f'"{cell}"' for cell in row) + "\n" for row in rows)
    return read(save("a.csv", text))


@pytest.mark.parametrize(
    ("delimiter", "left", "cells", "expected"),
    [
        (";", "1,5", ["2,5", "1.200", "1\xa0300,25", ""], ["2.5", "1200", "1300.25", None]),
        (",", "1,5", ["2,5", "-0,75", "3.5"], ["2.5", "-0.75", "3.5"]),
        (";", "1", ["2,5", "7"], ["2.5", "7"]),
        (";", "1", ["1.250", "7"], ["1.250", "7"]),
        (";", "1.5", ["1,2", "3"], ["1,2", "3"]),
        (",", "1", ["1,2", "3"], ["1,2", "3"]),
        (";", "1,5", ["1,2", "1,2,3"], ["1,2", "1,2,3"]),
    ],
)
def test_an_attribute_has_decimal_commas_only_if_the_file_shows_it(
    save, delimiter, left, cells, expected
):
    assert table(save, delimiter, left, "speed", cells).attributes["speed"].tolist() == expected


@pytest.mark.parametrize(("delimiter", "mark"), [(",", ","), (";", "."), (";", "\xa0"), (";", "'")])
def test_frames_and_tracks_may_have_separators_of_thousands(save, delimiter, mark):
    cells = ["999", f"1{mark}000", f"12{mark}001"]
    video = table(save, delimiter, "1", "frame", cells)
    assert video.frames.tolist() == [999, 1000, 12001]
    assert video.images[1] == "a.mp4#frame=1000"
    assert table(save, delimiter, "1", "track_id", cells).tracks.tolist() == [999, 1000, 12001]


@pytest.mark.parametrize(("delimiter", "cells"), [(",", ["7", "1.001"]), (";", ["1,000", "2,000"])])
def test_decimals_in_a_track_id_are_not_thousands(save, delimiter, cells):
    assert list(map(str, table(save, delimiter, "1", "track_id", cells).tracks)) == cells


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("seqinfo.ini", SEQUENCE.replace("\n", "\r")),
        ("seqinfo.ini", SEQUENCE.replace("=5", '="5"')),
        ("seqinfo.ini", SEQUENCE.replace("=5", "=5 ; frames")),
        ("seqinfo.ini", SEQUENCE.replace("=1920", "=1920.0")),
        ("seqinfo.ini", SEQUENCE.lower()),
        ("seqinfo.INI", SEQUENCE),
    ],
)
def test_the_length_and_size_of_a_video_are_read(save, name, text):
    save(f"quay/{name}", text)
    video = read(save("quay/gt/gt.txt", GROUND_TRUTH))
    assert video.sizes.tolist() == [[1920, 1080]] * 5


def test_a_length_that_is_no_number_is_named(save):
    save("quay/seqinfo.ini", SEQUENCE.replace("=5", "=five"))
    with pytest.raises(AnnotationError, match=r"seqinfo\.ini: seqLength is 'five', not a whole"):
        read(save("quay/gt/gt.txt", GROUND_TRUTH))


def test_extensions_may_be_in_capitals(save, tmp_path):
    save("quay/gt/labels.TXT", "boat\nbuoy\n")
    assert read(save("quay/gt/gt.txt", GROUND_TRUTH)).classes == ["boat", "buoy"]
    assert read(save("Task1_ship.TXT", "P1 0.9 0 0 8 0 8 6 0 6\n")).classes == ["ship"]
    save("yolo/data.YAML", "train: images/day\nval: images/night\nnames: [boat]\n")
    for folder in "day", "night":
        save(f"yolo/labels/{folder}/a.txt", "0 0.5 0.5 0.1 0.1\n")
    assert read(tmp_path / "yolo").splits.tolist() == ["train", "val"]


def test_an_empty_name_in_data_yaml_names_no_class(save):
    save("yolo/data.yaml", "names:\n  0: boat\n  1:\n")
    with pytest.raises(AnnotationError, match="no name for class 1"):
        read(save("yolo/a.txt", "1 0.5 0.5 0.1 0.1\n").parent)


@pytest.mark.filterwarnings("error")
def test_an_infinite_box_is_read_without_a_warning(save):
    boxes = read(save("a.csv", "image,xmin,ymin,xmax,ymax\na.jpg,inf,0,inf,9\n")).boxes
    assert boxes.tolist() == [[math.inf, 0, math.inf, 9]]


def json_lines(*lefts):
    row = '{{"image": "a.jpg", "label": "boat", "xmin": {}, "ymin": 0, "xmax": 9, "ymax": 9}}\n'
    return "".join(map(row.format, lefts))


def test_json_lines_may_hold_the_nan_that_python_writes(save):
    lefts = read(save("a.jsonl", json_lines(1.5, "NaN", "-Infinity"))).boxes[:, 0]
    np.testing.assert_array_equal(lefts, [1.5, math.nan, -math.inf])


@pytest.mark.parametrize(
    ("left", "message"),
    [
        ('"n/a"', r"a\.jsonl, line 4: the key 'xmin' holds different types: .*n/a"),
        ("", r"a\.jsonl, line 4, column \d+: broken JSON"),
    ],
)
def test_a_fault_in_json_lines_is_named_with_its_line(save, left, message):
    with pytest.raises(AnnotationError, match=message):
        read(save("a.jsonl", "\n" + json_lines(1, 2, left, 3)))


def test_the_videos_of_coco_may_be_numbered_with_floats(save):
    image = {"id": 1.0, "file_name": "a.jpg", "video_id": 2.0, "frame_id": 7.0}
    document = {"videos": [{"id": 2.0, "name": "quay"}], "images": [image]}
    video = read(save("a.json", document | {"annotations": [], "categories": []}))
    assert (video.sequences.tolist(), video.frames.tolist()) == (["quay"], [7])


def test_one_box_with_nan_leaves_the_others_upright(save):
    corners = [[[0, 0], [8, 6]], [[math.nan, 0], [8, 6]]]
    shapes = [{"label": "boat", "shape_type": "rectangle", "points": one} for one in corners]
    boxes = read(save("a.json", {"shapes": shapes, "imagePath": "a.jpg"})).boxes
    np.testing.assert_array_equal(boxes, [[0, 0, 8, 6], [math.nan] * 4])
