import gc
import json
import os
import pickle
import subprocess
import sys
import weakref
from dataclasses import astuple
from types import SimpleNamespace

import pytest
import torch
from torch.utils.data import DistributedSampler
from torchmetrics.detection import mean_ap

from boxscore import AnnotationError, InvalidRequestError
from boxscore.torch import AveragePrecision
from tests.torch import detections
from tests.torch.detections import DATASET_SIZE, random_images, scored


def box_convert(boxes, in_fmt, out_fmt):
    first, second = boxes[:, :2], boxes[:, 2:]
    sides = second - first if in_fmt == "xyxy" else second
    corner = first - sides / 2 if in_fmt == "cxcywh" else first
    halves = {
        "xyxy": (corner, corner + sides),
        "xywh": (corner, sides),
        "cxcywh": (corner + sides / 2, sides),
    }
    return torch.hstack(halves[out_fmt])


@pytest.fixture(autouse=True)
def without_torchvision(monkeypatch):
    """torchmetrics needs only `box_convert` of it, and PyPI's does not load beside a CPU torch."""
    monkeypatch.setattr(mean_ap, "_TORCHVISION_AVAILABLE", True)
    monkeypatch.setitem(sys.modules, "torchvision.ops", SimpleNamespace(box_convert=box_convert))


def assert_as_torchmetrics(preds, targets, **options):
    ours, theirs = AveragePrecision(**options), mean_ap.MeanAveragePrecision(**options)
    for metric in (ours, theirs):
        for start in range(0, len(preds), 4):
            metric.update(preds[start : start + 4], targets[start : start + 4])
    result, expected = ours.compute(), theirs.compute()
    assert list(result) == list(expected)
    torch.testing.assert_close(result, expected, rtol=0, atol=1e-7)


@pytest.mark.parametrize("seed", range(12))
def test_it_equals_torchmetrics(seed):
    box_format = ["xyxy", "xywh", "cxcywh"][seed % 3]
    preds, targets = (
        [one | {"boxes": box_convert(one["boxes"], "xyxy", box_format)} for one in side]
        for side in random_images(seed)
    )
    options = {"box_format": box_format, "class_metrics": seed % 4 < 2}
    assert_as_torchmetrics(preds, targets, **options)


@pytest.mark.parametrize("empty", [(0,), (1,), (0, 1)])
def test_sides_with_no_box_equal_torchmetrics(empty):
    nothing = {
        "boxes": torch.tensor([]),
        "scores": torch.tensor([]),
        "labels": torch.tensor([]).long(),
    }
    sides = [
        [nothing] * len(one) if at in empty else one for at, one in enumerate(random_images(0))
    ]
    assert_as_torchmetrics(*sides)


@pytest.mark.parametrize("cap", [100, 3])
def test_rounding_like_pycocotools_gives_the_numbers_of_compare(local, cap):
    preds, targets = random_images(1, 10)
    result = scored(preds, targets, round_like="pycocotools", max_detections=cap)
    numbers = astuple(local.compare(targets, preds, max_detections=cap).ap)[:12]
    assert list(result.values())[:12] == pytest.approx([-1 if n is None else n for n in numbers])
    assert f"mar_{cap}" in result


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_any_float_type_is_taken_and_no_tensor_is_kept(device, dtype):
    preds, targets = random_images(0)
    weight = torch.ones((), dtype=dtype, device=device, requires_grad=True)
    outputs = [{key: one.to(device, dtype) * weight for key, one in pred.items()} for pred in preds]
    metric = AveragePrecision(class_metrics=True)
    metric.update(outputs, targets)
    watched = [weakref.ref(one) for output in outputs for one in output.values()]
    del outputs
    gc.collect()
    assert [one() for one in watched] == [None] * len(watched)
    assert {key: one.tolist() for key, one in metric.compute().items()} == scored(preds, targets)


def test_batches_are_copied_and_last_until_reset():
    preds, targets = random_images(0)
    expected, metric = scored(preds, targets)["map"], AveragePrecision()
    metric.update(preds[:5], targets[:5])
    assert metric.compute()["map"] != expected
    metric.update(preds[5:], targets[5:])
    for one in preds:
        one["boxes"].zero_()
    assert (
        metric.compute()["map"] == pickle.loads(pickle.dumps(metric)).compute()["map"] == expected
    )
    metric.reset()
    assert metric.compute()["map"] == -1


def test_rotated_boxes():
    def image(*angles):
        boxes = torch.tensor([[50, 50, 80, 10, angle] for angle in angles])
        return [{"boxes": boxes, "labels": [1] * len(angles), "scores": [0.9, 0.8][: len(angles)]}]

    assert scored(image(60, 0), image(0), box_format="cxcywhr")["map"] == 0.5


def test_a_bad_batch_is_refused_with_its_place_and_adds_nothing():
    good = {"boxes": torch.tensor([[0, 0, 9, 9.0]]), "labels": [1], "scores": [0.5]}
    metric = AveragePrecision(dataset_size=1)
    for preds, targets, message in [
        ([good], [], "preds has 1 images, but targets has 0"),
        (good, good, "must be lists"),
        ([good, good | {"scores": [float("nan")]}], [good] * 2, r"preds\[1\]: 'scores' of box 0"),
        ([good | {"scores": None}], [good], r"preds\[0\] has boxes but no 'scores'"),
        ([good], [good | {"area": [1, 2]}], r"targets\[0\]: 'area' has the shape"),
    ]:
        with pytest.raises((AnnotationError, InvalidRequestError), match=message):
            metric.update(preds, targets)
    assert metric.compute()["classes"].tolist() == []
    metric.update([good] * 2, [good] * 2)
    with pytest.raises(InvalidRequestError, match="call reset"):
        metric.compute()


@pytest.mark.slow
def test_two_ranks_gather_their_images(tmp_path):
    loopback = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    ranks = [
        subprocess.Popen(
            [sys.executable, "-P", detections.__file__, str(rank), tmp_path / "store"],
            stdout=subprocess.PIPE,
            env=loopback,
        )
        for rank in range(2)
    ]
    try:
        results = [json.loads(one.communicate()[0].splitlines()[-1]) for one in ranks]
    finally:
        for one in ranks:
            one.kill()
    images = random_images(1)
    shuffled = list(DistributedSampler(range(DATASET_SIZE), num_replicas=1, rank=0, seed=3))
    for rank, result in enumerate(results):
        assert result["unequal"] == result["empty"] == scored(*images)
        assert result["both empty"]["map"] == -1
        assert result["padded"] == scored(*images, [*shuffled, shuffled[0]])
        assert result["unpadded"] == scored(*images, shuffled) != result["padded"]
        assert result["alone"] == scored(*images, [rank])
