"""supervision's detections and torchmetrics' dictionaries as sets."""

import numpy as np
import pytest
import supervision as sv
import torch

from boxscore import AnnotationError, AnnotationSet, read
from tests.qa.scenes import SAMPLE, set_of

BOXES = np.array([[0, 0, 10, 10], [20, 20, 40, 30.0]])


def detections(shift=0, names=("car", "bus"), **fields):
    data = {"class_name": np.array(names)} if names else {}
    return sv.Detections(BOXES + shift, class_id=np.array([3, 7]), data=data, **fields)


def dictionary(**fields):
    return {"boxes": torch.tensor(BOXES), "labels": torch.tensor([3, 7])} | fields


def test_a_set_keeps_names_numbers_confidences_and_tracks():
    first = detections(confidence=np.array([0.5, 0.25]), tracker_id=np.array([8, -1]))
    one = AnnotationSet.from_detections({"a": first, "b": sv.Detections.empty(), "c": detections()})
    assert (one.images, one.image.tolist()) == (["a", "b", "c"], [0, 0, 2, 2])
    assert dict(zip(one.classes, one.class_ids, strict=True)) == {"car": 3, "bus": 7}
    assert [one.classes[at] for at in one.label] == ["car", "bus"] * 2
    np.testing.assert_equal(one.confidence, [0.5, 0.25, np.nan, np.nan])
    assert (one.tracks.tolist(), one.frames.tolist()) == ([8, None, None, None], [0, 1, 2])
    assert one.ids.tolist() == [0, 1, 0, 1]
    first.xyxy[:] = 0
    assert one.boxes[:2].tolist() == BOXES.tolist()


def test_oriented_boxes_are_kept_beside_upright_ones(local):
    rotated = set_of([("0", "object", (50, 50, 40, 10, 30))], "cxcywhr")
    corners = rotated.dataset.boxes.geometry.corner_points()
    oriented = sv.Detections(rotated.dataset.boxes.geometry.bounds(), data={"xyxyxyxy": corners})
    assert local.compare(rotated, oriented).mean_iou == pytest.approx(1)
    both = AnnotationSet.from_detections([oriented, sv.Detections(BOXES[:1])])
    assert both.boxes == pytest.approx(np.array([[50, 50, 40, 10, 30], [5, 5, 10, 10, 0]]))


@pytest.mark.parametrize("pack", [lambda one: one, lambda one: [one], lambda one: {"a.jpg": one}])
def test_one_a_list_or_a_mapping_is_a_set(client, pack):
    scores = torch.tensor([0.9, 0.8], dtype=torch.bfloat16, requires_grad=True)
    report = client.compare(pack(detections()), pack(dictionary(scores=scores)), ap=True)
    assert (report.tp, report.ap.classes) == (2, {"bus": 1, "car": 1})


def test_class_numbers_take_the_names_of_the_other_set_or_of_the_user(local):
    assert list(local.compare(dictionary(), detections(names=None)).classes) == ["3", "7"]
    named = local.compare(dictionary(), dictionary(), classes={3: "car", 7: "bus"})
    assert list(named.classes) == ["bus", "car"]
    with pytest.raises(AnnotationError, match="class numbers but no names"):
        local.compare(set_of([("0", "car", BOXES[0])]), dictionary())


def test_a_list_follows_the_order_of_a_files_images(local):
    gold = read(SAMPLE / "gold.json")
    numbers = np.array(gold.class_ids)[gold.label]
    listed = [
        {"boxes": gold.boxes[gold.image == at], "labels": numbers[gold.image == at]}
        for at in range(len(gold.images))
    ]
    report = local.compare(SAMPLE / "gold.json", listed)
    assert report.f1 == local.compare(gold, dict(zip(gold.images, listed, strict=True))).f1 == 1
    assert any("in the order of the images" in note for note in report.notes)
    for other in (gold, listed):
        with pytest.raises(AnnotationError, match="joined by their order"):
            local.compare(other, listed[1:])


def test_crowds_areas_and_box_formats_of_dictionaries(local):
    target = dictionary(iscrowd=torch.tensor([0, 1]), area=torch.tensor([5000, 0]))
    report = local.compare(target, dictionary(scores=[0.9, 0.8]), ap=True)
    assert (report.tp, report.ap.ap_small, report.ap.ap_medium, report.ap.notes) == (1, None, 1, [])
    as_xywh = dictionary(boxes=[[0, 0, 10, 10], [20, 20, 20, 10]])
    assert local.compare(detections(), as_xywh, box_format="xywh").mean_iou == 1


def test_tracker_ids_are_scored_as_tracks(local):
    def video(*ids):
        return [detections(at, tracker_id=np.array(one)) for at, one in enumerate(ids)]

    report = local.compare(video(*[(1, 2)] * 12), video(*[(5, 6)] * 11, (5, 9)))
    assert (report.tracking.switches, report.tp) == (1, 24)


def test_the_other_jobs_and_the_writers_take_them(local, tmp_path):
    team = {"ann": [detections(), detections()], "bob": [detections(1), detections()]}
    assert sorted(local.agree(team).annotators) == ["ann", "bob"]
    assert len(local.merge(list(team.values())).annotations) == 4
    flipped = dictionary(boxes=BOXES[:, ::-1])
    assert [one.kind for one in local.check([flipped]).findings] == ["invalid"] * 2
    with pytest.raises(AnnotationError, match="two annotators"):
        local.agree(dictionary())
    masked = detections(mask=np.ones((2, 4, 4), bool))
    notes = AnnotationSet.from_detections({"a.jpg": masked}).write(tmp_path / "out.csv")
    assert notes.lost["segmentation"] == 2
    assert local.compare(tmp_path / "out.csv", masked).f1 == 1


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (dictionary(labels=[1]), r"image '1': 'labels' has the shape \(1,\), not \(2,\)"),
        (dictionary(labels=[1, 2.5]), "image '1': 'labels' of box 1 is 2.5"),
        (dictionary(boxes=np.zeros((2, 5))), r"'boxes' has the shape \(2, 5\)"),
        (dictionary(boxes=[[1, 2], [3]]), "'boxes' is no array"),
        (dictionary(boxes=[]), "has labels but no boxes"),
        (dictionary(scores=["high", "low"]), "'scores' holds a value that is no number"),
        ({"boxes": BOXES}, "image '1' has boxes but no 'labels'"),
        ({"labels": [1]}, "no array under 'boxes'"),
        (None, "image '1' is a NoneType"),
    ],
)
def test_bad_input_is_refused_with_its_place(second, message):
    with pytest.raises(AnnotationError, match=message):
        AnnotationSet.from_detections([dictionary(), second])
