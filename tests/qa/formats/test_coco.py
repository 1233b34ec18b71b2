import math

import numpy as np
import pytest

from boxscore import read
from boxscore.errors import AnnotationError


@pytest.fixture(autouse=True, params=[1, 300, 1 << 20], ids="batch-{}".format)
def _batch_size(request, monkeypatch):
    monkeypatch.setattr("boxscore.qa.formats.coco.document.SLICE_BYTES", request.param)


def document(**odd):
    """Nine annotations, of which the one at index 5 has the odd fields."""
    plain = {"image_id": 1, "category_id": 3, "bbox": [10, 20, 30, 40]}
    return {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 640, "height": "480"}],
        "annotations": [plain | {"id": 100 + i} | (odd if i == 5 else {}) for i in range(9)],
        "categories": [{"id": 9, "name": "bus"}, {"id": 3, "name": "车"}],
    }


@pytest.mark.parametrize(
    "odd",
    [
        {},
        {"image_id": "1", "category_id": 3.0, "bbox": ["10", "20.0", 30, 40], "iscrowd": "0"},
        {"iscrowd": None, "score": None, "attributes": []},
        {"iscrowd": 0.0, "attributes": {"occluded": False}},
        {"note": '}, {"id": 1}]', "parts": [{"a": 1}, {"a": 2}]},
    ],
)
def test_loose_fields_read_like_clean_ones(save, odd):
    annotations = read(save("a.json", document(**odd)))
    assert annotations.boxes.tolist() == [[10, 20, 40, 60]] * 9
    assert annotations.ids.tolist() == list(range(100, 109))
    assert annotations.class_counts == {"bus": 0, "车": 9}
    assert annotations.sizes.tolist() == [[640, 480]]
    assert not annotations.crowd.any()


@pytest.mark.parametrize(("id", "kept"), [(2**53 + 1, 2**53 + 1), ("007", "007"), (None, 5)])
def test_ids_are_kept_exactly(save, id, kept):
    assert read(save("a.json", document(id=id))).ids[5] == kept


@pytest.mark.parametrize("long_first", [True, False])
def test_annotations_of_very_different_lengths(save, long_first):
    """The reader guesses from the first ones how many there are, and learns keys as they come."""
    short = [{"image_id": 7, "category_id": at % 3, "bbox": [at, 0, 1, 1]} for at in range(200)]
    long = [one | {"score": 0.5, "note": "x" * 2000} for one in short[:5]]
    results = long + short if long_first else short + long
    annotations = read(save("a.json", results))
    assert annotations.boxes[:, 0].tolist() == [one["bbox"][0] for one in results]
    np.testing.assert_equal(annotations.confidence, [one.get("score", np.nan) for one in results])


@pytest.mark.parametrize("flag", [1, True, "1"])
def test_crowds_scores_and_rotation(save, flag):
    annotations = read(
        save("a.json", document(iscrowd=flag, score=0.5, attributes={"rotation": 30}))
    )
    assert np.flatnonzero(annotations.crowd).tolist() == [5]
    np.testing.assert_equal(annotations.confidence[4:6], [np.nan, 0.5])
    assert annotations.boxes[4:6].tolist() == [[25, 40, 30, 40, 0], [25, 40, 30, 40, -30]]


@pytest.mark.parametrize("bad", [math.nan, math.inf, None])
def test_invalid_boxes_pass_through(save, bad):
    boxes = read(save("a.json", document(bbox=[10, 20, bad, 40]))).boxes
    assert np.argwhere(~np.isfinite(boxes)).tolist() == [[5, 2]]


@pytest.mark.parametrize("bbox", [None, []])
def test_annotations_without_a_box_are_counted(save, bbox):
    annotations = read(save("a.json", document(bbox=bbox)))
    assert (len(annotations), annotations.skipped) == (8, {"annotation without a bbox": 1})


def test_a_nested_annotations_key_is_not_the_documents(save):
    content = {"info": {"annotations": document(id=1)["annotations"]}} | document()
    assert read(save("a.json", content)).ids.tolist() == list(range(100, 109))


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        ({"image_id": 2}, "no image has the id 2"),
        ({"category_id": 4}, "no category has the id 4"),
        ({"bbox": [1, 2, 3]}, "bbox has 3 numbers"),
        ({"bbox": [1, 2, 3, "wide"]}, "Expected `float"),
    ],
)
def test_faults_are_placed(save, odd, cause):
    with pytest.raises(AnnotationError, match=r"a\.json.*annotations\[5\]") as raised:
        read(save("a.json", document(**odd)))
    assert cause in str(raised.value)


def test_an_id_declared_twice_is_refused(save):
    content = document()
    content["images"].append({"id": 1, "file_name": "b.jpg"})
    with pytest.raises(AnnotationError, match="image id 1 is declared twice"):
        read(save("a.json", content))


@pytest.mark.parametrize("yes", [1, True, "1"])
def test_the_ignore_flag_is_kept_by_coco_and_lost_elsewhere(save, tmp_path, yes):
    def document(*extras):
        box = {"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4]}
        return {
            "images": [{"id": 1, "file_name": "a.jpg"}],
            "categories": [{"id": 1, "name": "car"}],
            "annotations": [box | extra for extra in extras],
        }

    found = read(save("a.json", document({}, {"ignore": yes}, {"ignore": 0}, {"ignore": None})))
    assert found.write(tmp_path / "b.json").lost == {}
    for one in (found, read(tmp_path / "b.json")):
        assert one.dataset.boxes.is_optional.tolist() == [False, True, False, False]
        assert (one.attributes, one.unread) == ({}, {})
    assert found.write(tmp_path / "b.csv").lost == {"ignore": 1}
    unflagged = read(save("c.json", document({"ignore": False}, {"ignore": "perhaps"})))
    assert (unflagged.dataset.boxes.is_optional, unflagged.unread) == (None, {"ignore": 1})
