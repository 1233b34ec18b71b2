"""Average precision in a validation loop: an update for each batch, and then one `compute`."""

import gc
from functools import cache
from typing import Any

import numpy as np
import torch

from benchmarks.datasets import Dataset, make_candidate, make_reference, with_guesses

BATCH = 32
GUESSES = 93  # With the boxes that are found, that makes about 100 an image.
BACKENDS = ("faster_coco_eval", "hotcoco")

Images = list[dict[str, torch.Tensor]]


def by_boxscore(images: int) -> list[float]:
    from boxscore.torch import AveragePrecision

    return _validate(AveragePrecision(), images)


def by_torchmetrics(images: int, backend: str) -> list[float]:
    """Call this in a process for one backend alone, since hotcoco takes pycocotools' place."""
    gc.disable()  # It makes a dictionary for each box, which the collector would keep rescanning.
    if backend == "hotcoco":
        import hotcoco

        hotcoco.init_as_pycocotools()
    from torchmetrics.detection import MeanAveragePrecision

    metric = MeanAveragePrecision(
        backend="pycocotools" if backend == "hotcoco" else "faster_coco_eval",
        sync_on_compute=False,
    )
    metric.warn_on_many_detections = False
    return _validate(metric, images)


def _validate(metric: Any, images: int) -> list[float]:
    """COCO's twelve numbers."""
    preds, targets = _outputs(images)
    with torch.inference_mode():
        for start in range(0, images, BATCH):
            metric.update(preds[start : start + BATCH], targets[start : start + BATCH])
        return [float(one) for one in list(metric.compute().values())[:12]]


@cache
def _outputs(images: int) -> tuple[Images, Images]:
    """The predictions and the targets. They are made once, in the call that warms up."""
    reference = make_reference(images)
    return _by_image(with_guesses(make_candidate(reference), GUESSES)), _by_image(reference)


def _by_image(dataset: Dataset) -> Images:
    columns = {"boxes": torch.tensor(dataset.xyxy).float(), "labels": torch.tensor(dataset.label)}
    if dataset.score is not None:
        columns["scores"] = torch.tensor(dataset.score).float()
    counts = np.bincount(dataset.image, minlength=dataset.image_count).tolist()
    parts = (torch.split(column, counts) for column in columns.values())
    return [dict(zip(columns, image, strict=True)) for image in zip(*parts, strict=True)]
