import numpy as np
import pandas as pd
import pytest

from boxscore.errors import InvalidRequestError
from boxscore.qa.annotation_set import AnnotationSet


@pytest.mark.parametrize(
    ("format", "box", "stored"),
    [
        ("xyxy", [10, 20, 40, 60], [10, 20, 40, 60]),
        ("xywh", [10, 20, 30, 40], [10, 20, 40, 60]),
        ("cxcywh", [25, 40, 30, 40], [10, 20, 40, 60]),
        ("xyxy_inclusive", [10, 20, 39, 59], [10, 20, 40, 60]),
        ("cxcywhr", [25, 40, 30, 40, 0], [10, 20, 40, 60]),
        ("cxcywhr", [25, 40, 30, 40, 15], [25, 40, 30, 40, 15]),
    ],
)
def test_boxes_are_converted_without_touching_the_input(format, box, stored):
    boxes = np.array([box], float)
    assert AnnotationSet.from_arrays(["a"], ["car"], boxes, format=format).boxes.tolist() == [
        stored
    ]
    assert boxes.tolist() == [box]


def test_optional_columns():
    annotations = AnnotationSet.from_arrays(
        np.array([7, 5]),
        ["car", "car"],
        np.ones((2, 4)),
        format="xywh",
        ids=["x", "y"],
        confidences=[0.5, 0.25],
        crowd=[0, 1],
        sizes={7: (640, 480)},
        all_images=[5, 6, 7],
    )
    assert annotations.images == ["5", "6", "7"]
    assert annotations.image.tolist() == [2, 0]
    np.testing.assert_equal(annotations.sizes[1:], [[np.nan, np.nan], [640, 480]])
    assert annotations.ids.tolist() == ["x", "y"]
    assert annotations.confidence.tolist() == [0.5, 0.25]
    assert annotations.crowd.tolist() == [False, True]
    assert annotations.class_counts == {"car": 2}


def test_no_boxes():
    assert AnnotationSet.from_arrays([], [], [], format="xyxy").boxes.shape == (0, 4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "yxyx"}, "'yxyx'.*xywh"),
        ({"format": "cxcywhr"}, "N×5"),
        ({"boxes": [[0, 0, "wide", 1]]}, "array of numbers"),
        ({"labels": ["car", "bus"]}, r"labels has shape \(2,\) for 1 boxes"),
        ({"confidences": ["high"]}, "confidences"),
        ({"all_images": ["b"]}, "all_images lacks 'a'"),
        ({"sizes": {"a": (0, 5)}}, "not a width and a height"),
        ({"sizes": [(640, 480)]}, "by image name"),
    ],
)
def test_bad_arrays_are_refused(change, message):
    good = {"images": ["a"], "labels": ["car"], "boxes": [[0, 0, 1, 1]], "format": "xyxy"}
    with pytest.raises(InvalidRequestError, match=message):
        AnnotationSet.from_arrays(**good | change)


@pytest.mark.parametrize("column", ["images", "labels", "ids", "crowd", "all_images"])
@pytest.mark.parametrize(
    "values",
    [
        [1, None],
        [1, np.nan],
        pd.Series([1, None], dtype="Int64"),
        pd.Series(["1", None]),
        np.ma.masked_array([1, 1], [False, True]),
    ],
)
def test_a_null_is_refused_by_its_row(column, values):
    good = {"images": [1, 1], "labels": [1, 1], "boxes": np.ones((2, 4)), "format": "xywh"}
    with pytest.raises(InvalidRequestError, match=rf"{column}\[1\] is null"):
        AnnotationSet.from_arrays(**good | {column: values})


def test_values_mean_the_same_in_any_type():
    annotations = AnnotationSet.from_arrays(
        [7, 7.0, "7"],
        np.array([1, 1, 2.5]),
        [[0, 0, 1, 1], [0, pd.NA, 1, 1], None],
        format="xyxy",
        confidences=[0.5, None, pd.NA],
        crowd=["0", "true", 0.0],
        sizes={7.0: (640, 480)},
    )
    assert (annotations.images, annotations.class_counts) == (["7"], {"1": 2, "2.5": 1})
    assert annotations.crowd.tolist() == [False, True, False]
    assert annotations.sizes.tolist() == [[640, 480]]
    assert np.isnan(annotations.boxes).sum(axis=1).tolist() == [0, 1, 4]
    np.testing.assert_equal(annotations.confidence, [0.5, np.nan, np.nan])
