"""Attributes, tracks and frames from arrays, tensors and tables."""

import pandas as pd
import polars as pl
import pytest
import torch

from boxscore import AnnotationError, AnnotationSet

COLUMNS = {
    "image": ["a", "a", "b"],
    "label": ["car"] * 3,
    "bbox": [[0, 0, 8, 6], [4, 4, 9, 9], [1, 1, 8, 6]],
    "colour": ["red", None, "blue"],
    "parked": [True, False, True],
    "object": [7, 8, 7],
    "clip": ["yard"] * 3,
    "time": [3, 3, 4],
}


def from_arrays(**changes):
    named = {"tracks": COLUMNS["object"], "sequences": COLUMNS["clip"], "frames": COLUMNS["time"]}
    named["attributes"] = {name: COLUMNS[name] for name in ("colour", "parked")}
    return AnnotationSet.from_arrays(*list(COLUMNS.values())[:3], format="xyxy", **named | changes)


def from_table(kind):
    named = {"tracks": "object", "sequences": "clip", "frames": "time"}
    return AnnotationSet.from_table(
        kind(COLUMNS), format="xyxy", attributes=["colour", "parked"], **named
    )


@pytest.mark.parametrize(
    "make",
    [
        from_arrays,
        lambda: from_arrays(sequences="yard", frames={"a": 3, "b": 4}),
        lambda: from_arrays(frames=[3, 4], tracks=torch.tensor([7.0, 8, 7])),
        lambda: from_table(pd.DataFrame),
        lambda: from_table(pl.DataFrame),
        lambda: from_table(dict),
    ],
)
def test_a_set_holds_what_it_was_given(make):
    made = make()
    assert {name: one.tolist() for name, one in made.attributes.items()} == {
        name: COLUMNS[name] for name in ("colour", "parked")
    }
    assert (made.images, made.tracks.tolist(), made.splits) == (["a", "b"], [7, 8, 7], None)
    assert (made.sequences.tolist(), made.frames.tolist()) == (["yard"] * 2, [3, 4])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tracks": [1, 2]}, r"tracks has shape \(2,\) for 3 boxes"),
        ({"frames": [1, 2, 3]}, "frames gives the image 'a' two values"),
        ({"frames": [1.5, 1.5, 2]}, "not a whole number"),
        ({"attributes": {"a": [{}, {}, {}]}}, r"attributes\['a'\] holds a value that is not"),
        ({"attributes": ["a"]}, "attributes is not a mapping"),
    ],
)
def test_a_column_that_does_not_fit_is_named(changes, message):
    with pytest.raises(AnnotationError, match=message):
        from_arrays(**changes)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32, torch.float64])
def test_tensors_of_any_float_type_that_require_grad(dtype):
    boxes = torch.tensor(COLUMNS["bbox"], dtype=dtype, requires_grad=True)
    scores = torch.tensor([0.5, 0.25, 1], dtype=dtype, requires_grad=True)
    images, labels = COLUMNS["image"], torch.tensor([1, 1, 2])
    table = {"image": images, "label": labels, "bbox": boxes, "score": scores}
    cells = pd.DataFrame({title: list(column) for title, column in table.items()})
    for made in (
        AnnotationSet.from_arrays(images, labels, boxes, format="xyxy", confidences=scores),
        AnnotationSet.from_arrays(
            images, labels, list(boxes), format="xyxy", confidences=list(scores)
        ),
        AnnotationSet.from_table(table, format="xyxy", confidence="score"),
        AnnotationSet.from_table(cells, format="xyxy", confidence="score"),
    ):
        assert (made.boxes.tolist(), made.classes) == (COLUMNS["bbox"], ["1", "2"])
        assert made.confidence.tolist() == [0.5, 0.25, 1]
