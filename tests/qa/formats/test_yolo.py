import numpy as np
import pytest

from boxscore import read
from boxscore.errors import AnnotationError
from tests.qa.joining import align

UPRIGHT = "0 .25 .25 .75 .25 .75 .5 .25 .5"
DIAMOND = "0 .5 .25 .75 .5 .5 .75 .25 .5"


def test_rows_of_every_length(save):
    rows = f"0 .5 .375 .5 .25\n\n0 0,5 0,375 0,5 0,25 0,9\n{UPRIGHT} .8\n0 .25 .25 .75 .25 .5 .5"
    annotations = read(save("a.txt", rows))
    assert annotations.boxes.tolist() == [[0.25, 0.25, 0.75, 0.5]] * 4
    assert annotations.ids.tolist() == [1, 3, 4, 5]
    np.testing.assert_equal(annotations.confidence, [np.nan, 0.9, 0.8, np.nan])
    assert annotations.notes == ["2 polygon rows were read as their bounding boxes."]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("data.yaml", "names: [yes, no]"),
        ("data.yaml", "names:\n  1: no\n  0: yes"),
        ("classes.txt", "yes\r\nno\r\n"),
        ("obj.names", "yes\nno"),
        ("labels.txt", "0 yes\n1 no"),
    ],
)
def test_class_names_are_found_from_the_top_or_from_the_labels(save, name, content):
    top = save(f"set/{name}", content).parent
    save("set/train.txt", "images/a.jpg")
    save("set/README.roboflow.txt", "Exported today")
    labels = save("set/train/labels/a.txt", "1 .5 .5 .1 .1").parent
    for folder in (top, labels):
        annotations = read(folder)
        assert (len(annotations.images), annotations.class_counts) == (1, {"yes": 0, "no": 1})


def test_pose_rows_keep_their_box(save):
    save("set/data.yaml", "names: [person]\nkpt_shape: [2, 2]")
    annotations = read(save("set/a.txt", "0 .5 .5 .5 .5 .1 .1 .2 .2").parent)
    assert annotations.boxes.tolist() == [[0.25, 0.25, 0.75, 0.75]]
    assert annotations.skipped == {"keypoints": 1}


def test_pose_rows_show_by_their_visibility_flags(save):
    annotations = read(save("a.txt", "0 .5 .5 .5 .5 .4 .4 2 0 0 0"))
    assert annotations.boxes.tolist() == [[0.25, 0.25, 0.75, 0.75]]
    assert annotations.skipped == {"keypoints": 1}
    assert "polygon" in read(save("a.txt", "0 .5 .5 .5 .5 .4 .4 1 0 0 0")).notes[0]


@pytest.mark.parametrize("rows", ["12.5", "-0.3", "45\n0 .2 .2 .1 .1 0", "45\n0 .2 .2 .1 .1 45"])
def test_a_last_column_that_is_no_confidence_and_no_id_stops(save, rows):
    with pytest.raises(AnnotationError, match=r"line \d: the last value is neither"):
        read(save("a.txt", f"0 .5 .5 .5 .5 {rows}"))


def test_rows_in_pixels_stop(save):
    with pytest.raises(AnnotationError, match="line 1: most coordinates are far over 1"):
        read(save("a.txt", "0 320 240 100 80"))


def test_a_lone_tracked_object_is_no_triangle(save):
    annotations = read(save("a.txt", "0 .5 .5 .5 .5 .75 1"))
    assert (annotations.boxes.tolist(), annotations.confidence) == (
        [[0.25, 0.25, 0.75, 0.75]],
        0.75,
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a{b}c.names", "car", "has no name for class 1"),
        ("data.yaml", f"names: {{{2**64}: car}}", "not a list of names"),
    ],
)
def test_odd_class_files(save, name, content, message):
    save(f"set/{name}", content)
    with pytest.raises(AnnotationError, match=message):
        read(save("set/a.txt", "1 .5 .5 .1 .1").parent)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("0 .5 .5 .1", "four coordinates"),
        ("0.5 .5 .5 .1 .1", "0.5 is not a class number"),
        ("car .5 .5 .1 .1", "'car' is not a number"),
        ("3 .5 .5 .1 .1", "classes.txt has no name for class 3"),
    ],
)
def test_faults_are_placed(save, row, message):
    save("set/classes.txt", "car")
    save("set/a.txt", "0 .5 .5 .1 .1\n")
    with pytest.raises(AnnotationError, match=rf"b\.txt, line 2: .*{message}"):
        read(save("set/b.txt", f"\n{row}").parent)


def test_class_files_that_disagree_are_refused(save):
    save("set/classes.txt", "car\nbus")
    save("set/data.yaml", "names: [bus, car]")
    with pytest.raises(AnnotationError, match="name the classes differently"):
        read(save("set/a.txt", "0 .5 .5 .1 .1").parent)


def test_upright_corners_need_no_size(save):
    annotations = read(save("a.txt", UPRIGHT))
    joined = align(annotations, annotations)
    assert not joined.images.in_pixels.any()
    assert joined.reference.coordinates.tolist() == [[0.25, 0.25, 0.75, 0.5]]


def test_tilted_corners_are_a_box_only_if_a_rectangle_in_pixels(save):
    annotations = read(save("a.txt", DIAMOND))
    with pytest.raises(AnnotationError, match=r"tilted.*--image-size"):
        align(annotations, annotations)
    square = align(annotations, annotations, image_size=(400, 400))
    side = 100 * 2**0.5
    np.testing.assert_allclose(square.reference.coordinates, [[200, 200, side, side, -45]])
    wide = align(annotations, annotations, image_size="800x400")
    assert wide.reference.coordinates.tolist() == [[200, 100, 600, 300]]
    assert "not rectangles" in wide.notes[0]


def test_another_polygon_length_makes_all_rows_polygons(save):
    annotations = read(save("a.txt", f"{DIAMOND}\n0 0 0 1 0 1 1"))
    assert align(annotations, annotations, image_size=(400, 400)).box_format == "xyxy"


@pytest.mark.filterwarnings("error")
def test_huge_corners_are_read_without_a_warning(save):
    assert len(read(save("a.txt", f"0 1e308 0 -1e308 0 1 1 0 1\n{DIAMOND}"))) == 2
