"""Each fast path against the library that it stands in for."""

import csv
import io
import json

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxscore.cli import pairs_file
from boxscore.core import arrays
from boxscore.core.json_slices import LeadingSlices
from boxscore.core.layouts import LAYOUTS
from boxscore.qa.formats.coco.annotations import Collector
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing, pairs, score
from tests import boxes

finite = st.floats(-1e9, 1e9) | st.integers(-(2**40), 2**40)


def rows_of(width, number=finite, most=20):
    return st.lists(st.lists(number, min_size=width, max_size=width), min_size=1, max_size=most)


@given(rows_of(4, st.floats() | st.integers(-(2**62), 2**62)))
def test_lists_become_what_numpy_makes_of_them(rows):
    np.testing.assert_array_equal(arrays._plain_lists(rows, 4), np.array(rows, float))


@given(rows_of(4, st.floats()), rows_of(4, st.floats(), 1))
def test_unpacked_boxes_are_what_protobuf_parses(pred, target):
    pred_boxes, target_boxes = (
        [pb.Box(coordinates=box) for box in side] for side in (pred, target)
    )
    alone = pb.ScoreRequest(pred=pred_boxes).SerializeToString()
    np.testing.assert_array_equal(framing.split_rows(alone, 4)[0], pred)
    assert framing.write_rows(4, np.array(pred)) == alone
    request = pb.ScoreRequest(format=pb.FORMAT_XYXY, pred=pred_boxes, target=target_boxes)
    job = pairs.job_of([score.read_request(request.SerializeToString())])
    np.testing.assert_array_equal(job.pred, pred)
    # A single box may have been repeated for each box of the other side.
    np.testing.assert_array_equal(job.target, target * len(job.target))


@given(st.binary(max_size=300), st.binary(max_size=300))
def test_leading_fields_are_what_protobuf_writes_and_parses(pred, target):
    request = pb.ScoreRequest(packed_pred=pred, packed_target=target, gradients=True)
    leading, rest = framing.split_leading(request.SerializeToString(), 2)
    assert leading == [pred, target]
    framed = framing.join([*framing.frame(*(np.frombuffer(f, np.uint8) for f in leading)), rest])
    assert pb.ScoreRequest.FromString(framed) == request


tricky_text = st.sampled_from(["", "a", "},{", "],[", '"}, {"', "}]"])
nested = st.recursive(
    tricky_text | st.integers(0, 9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(tricky_text, inner, max_size=3),
    max_leaves=6,
)


@given(
    items=st.lists(st.lists(nested, max_size=3)) | st.lists(st.dictionaries(tricky_text, nested)),
    size=st.integers(1, 40),
    indent=st.sampled_from([None, 1]),
)
def test_json_slices_add_up_to_what_json_parses(items, size, indent):
    text = json.dumps({"items": items, "more": [{"a": 1}, {"b": [[], []]}]}, indent=indent).encode()
    start = text.index(b"[") + 1
    leading = LeadingSlices(memoryview(text), start, size, msgspec.json.decode)
    sliced = [item for some in leading for item in some]
    assert sliced + json.loads(text[:start] + text[leading.rest :])["items"] == items


ids = st.integers(-(2**53) + 1, 2**53 - 1)
annotation = st.fixed_dictionaries(
    {"image_id": ids, "category_id": ids, "bbox": rows_of(4, most=1).map(lambda rows: rows[0])},
    optional={"id": ids, "score": finite, "iscrowd": st.integers(0, 1)},
)


@given(st.lists(annotation, min_size=1, max_size=20), st.sampled_from([1, 4]))
def test_numeric_coco_annotations_are_what_json_parses(annotations, copies):
    annotations *= copies
    collector = Collector("a.json")
    collector._from_loose = None  # The slower path must not be what answers.
    collector.add_json(json.dumps(annotations).encode())
    columns = collector.finish()
    for key, column, default in (
        ("image_id", columns.image_id, None),
        ("category_id", columns.category_id, None),
        ("bbox", columns.xywh, None),
        ("score", columns.score, np.nan),
        ("iscrowd", columns.crowd, 0),
    ):
        np.testing.assert_array_equal(column, [one.get(key, default) for one in annotations])
    assert columns.id.tolist() == [one.get("id", at) for at, one in enumerate(annotations)]


@settings(max_examples=30)
@given(rows_of(8), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_a_long_file_of_pairs_is_what_csv_parses(rows, newline, has_header):
    text = io.StringIO()
    header = [f"{side}_{name}" for side in ("pred", "target") for name in ("x", "y", "w", "h")]
    csv.writer(text, lineterminator=newline).writerows([header] * has_header + rows * 300)
    data = text.getvalue().encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairs_file.Table, "numbers", None)  # The slower path must not answer.
        fast = pairs_file.read_pairs(data, "a.csv", "xywh")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairs_file, "_plain_numbers", lambda *_: None)
        np.testing.assert_equal(fast, pairs_file.read_pairs(data, "a.csv", "xywh"))


@pytest.mark.parametrize("format", boxes.UPRIGHT)
@pytest.mark.parametrize("count", [1, 3, 127, 128, 129, 1000])
def test_the_kernels_give_the_iou_that_numpy_does_at_every_block_boundary(local, format, count):
    pred, target = boxes.pairs(count, format)
    ours, theirs = LAYOUTS[format].corners(pred)[:, None], LAYOUTS[format].corners(target)
    sides = np.minimum(ours[..., 2:], theirs[:, 2:]) - np.maximum(ours[..., :2], theirs[:, :2])
    overlap = sides.clip(0).prod(-1)
    areas = sum((side[..., 2:] - side[..., :2]).prod(-1) for side in (ours, theirs))
    iou = overlap / (areas - overlap)
    np.testing.assert_allclose(local.score_matrix(pred, target, format=format), iou, atol=1e-12)
    paired = local.score(pred, target, format=format).scores["iou"]
    np.testing.assert_allclose(paired, iou.diagonal(), atol=1e-12)
