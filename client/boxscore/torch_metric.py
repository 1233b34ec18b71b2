"""`AveragePrecision`, which scores a detector batch by batch. Import it from `boxscore.torch`."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor, distributed

from boxscore.core.layouts import LAYOUTS, width_of
from boxscore.core.sizes import SIZES
from boxscore.core.sorting import distinct_with_index
from boxscore.core.types import Array, Floats, Indices, Mask
from boxscore.core.vocabulary import ROTATED, require_2d, require_one_of
from boxscore.errors import InvalidRequestError
from boxscore.qa.alignment import Side
from boxscore.qa.formats.arrays import without_tensors
from boxscore.qa.formats.in_memory.columns import ImageColumns, join_arrays
from boxscore.qa.model.geometry import Geometry, StoredFormat
from boxscore.qa.scoring.ap import coco
from boxscore.qa.scoring.ap.curves import RECALLS
from boxscore.qa.scoring.ap.options import COCO_DETECTIONS, PrecisionOptions
from boxscore.qa.scoring.ap.scores import Images, Scores, SortedOutcomes
from boxscore.sdk.backends.embedded import Embedded
from boxscore.sdk.call import MAX_TIMEOUT, Call
from boxscore.sdk.image_chunks import SessionMatcher
from boxscore.sdk.session import Session

_UNDEFINED = -1.0
"""What torchmetrics gives for a number that no object counts in."""


class _Boxes(NamedTuple):
    """The predictions or the targets of some images, in NumPy arrays of their own."""

    counts: Indices
    """The number of boxes on each image. The other arrays have a row for each box."""
    coordinates: Floats
    """N×4 `xyxy`, or N×5 for rotated boxes."""
    labels: Indices
    scores: Floats
    crowd: Mask
    area: Floats
    """The area that each target states, or NaN. For predictions, it is empty."""

    @classmethod
    def join(cls, parts: Sequence["_Boxes"]) -> "_Boxes":
        """Returns the images of all parts, one part after another."""
        if len(parts) == 1:
            return parts[0]
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class AveragePrecision:
    """COCO's average precision over many batches, as torchmetrics' `MeanAveragePrecision` gives it.

    Args:
        box_format: "xyxy", "xywh", "cxcywh", "xyxy_inclusive" or "cxcywhr", in pixels.
        max_detections: How many of the most confident boxes of a class on an image count.
        class_metrics: Whether to give the AP and the recall of each class too.
        round_like: Whose IoU thresholds and recall levels to use. torchmetrics rounds them to 32
            bits, and "pycocotools" gives the numbers of that library and of `Client.compare`.
        sync_on_compute: Whether `compute` gathers the images of all ranks.
        process_group: The ranks to gather from. By default, that is all of them.
        dataset_size: The length of the dataset behind a `DistributedSampler`. The images that the
            sampler repeats, to give each rank as many, then count once.
    """

    def __init__(
        self,
        box_format: str = "xyxy",
        *,
        max_detections: int = COCO_DETECTIONS,
        class_metrics: bool = False,
        round_like: Literal["torchmetrics", "pycocotools"] = "torchmetrics",
        sync_on_compute: bool = True,
        process_group: "distributed.ProcessGroup | None" = None,
        dataset_size: int | None = None,
    ) -> None:
        require_2d(box_format, "box_format")
        require_one_of(("torchmetrics", "pycocotools"), round_like, "round_like")
        self._box_format, self._class_metrics = box_format, class_metrics
        self._cap = PrecisionOptions.of("coco", max_detections).max_detections
        self._thresholds, self._recalls = coco.THRESHOLDS, RECALLS
        if round_like == "torchmetrics":
            spaced = partial(torch.linspace, dtype=torch.float32, device="cpu")
            self._thresholds = spaced(0.5, 0.95, len(coco.THRESHOLDS)).double().numpy()
            self._recalls = spaced(0, 1, len(RECALLS)).double().numpy()
        self._syncs, self._group, self._dataset_size = sync_on_compute, process_group, dataset_size
        self.reset()

    def reset(self) -> None:
        """Forgets all batches, as is needed before the next epoch."""
        self._preds, self._targets = [self._read([], "preds")], [self._read([], "targets")]

    def update(
        self, preds: Sequence[Mapping[str, Any]], targets: Sequence[Mapping[str, Any]]
    ) -> None:
        """Copies one batch to the CPU, and keeps no tensor. A batch that is refused adds nothing.

        Args:
            preds: A dictionary for each image, with N×4 "boxes", N "scores" and N "labels".
            targets: A dictionary for each image, with M×4 "boxes" and M "labels". It may also have
                M "iscrowd" flags, and an "area" for each box that decides its size.
        """
        if not isinstance(preds, Sequence) or not isinstance(targets, Sequence):
            raise InvalidRequestError(
                "preds and targets must be lists, with one item for each image"
            )
        if len(preds) != len(targets):
            raise InvalidRequestError(
                f"preds has {len(preds):,} images, but targets has {len(targets):,}"
            )
        found, wanted = self._read(preds, "preds"), self._read(targets, "targets")
        self._preds.append(found)
        self._targets.append(wanted)

    def compute(self) -> dict[str, Tensor]:
        """Returns the numbers of all batches so far, as CPU tensors under torchmetrics' keys.

        A number is −1 if no object counts in it. Under `torch.distributed`, every rank must call
        this, and each gets the result for the images of all.
        """
        ranks = self._gather()
        image_rank = self._sampler_order([len(preds.counts) for preds, _ in ranks])
        is_kept = image_rank < (self._dataset_size or len(image_rank))
        both = [_Boxes.join(side) for side in zip(*ranks, strict=True)]
        classes, index = distinct_with_index(np.concatenate([one.labels for one in both]))
        labels = np.split(index, [len(both[0].labels)])
        detections, reference = (
            self._side(one, label, is_kept) for one, label in zip(both, labels, strict=True)
        )

        names = list(map(str, range(len(is_kept))))
        images = Images(reference, detections, len(classes), names, image_rank)
        matcher = SessionMatcher(Session(Embedded()), Call(MAX_TIMEOUT, None))
        outcomes, ranking, _ = coco.match(images, matcher, self._thresholds)
        capped = SortedOutcomes.of(outcomes, ranking).capped(self._cap)
        scores = coco.score(capped, coco.count_objects(reference, len(classes)), self._recalls)
        return self._as_tensors(scores, classes)

    def _read(self, images: Sequence[Mapping[str, Any]], role: str) -> _Boxes:
        """Checks and copies the "preds" or the "targets" of a batch."""
        columns = ImageColumns(images, lambda at: f"{role}[{at}]", _join_tensors)
        coordinates = columns.numbers("boxes", shape=(width_of(self._box_format),))
        if self._box_format not in ("xyxy", ROTATED):
            coordinates = LAYOUTS[self._box_format].corners(coordinates)
        labels = columns.whole_numbers("labels")
        if role == "targets":
            unknown, crowd = np.full(len(labels), np.nan), columns.numbers("iscrowd", 0) != 0
            return _Boxes(columns.counts, coordinates, labels, unknown, crowd, columns.areas())
        scores = columns.numbers("scores")
        for row in np.flatnonzero(np.isnan(scores))[:1]:
            columns.refuse("scores", row, "is NaN, so the box cannot be ranked")
        return _Boxes(
            columns.counts, coordinates, labels, scores, np.zeros(len(labels), bool), np.empty(0)
        )

    def _gather(self) -> list[tuple[_Boxes, _Boxes]]:
        """Returns the predictions and the targets of each rank."""
        own = _Boxes.join(self._preds), _Boxes.join(self._targets)
        self._preds, self._targets = [own[0]], [own[1]]
        if not (self._syncs and distributed.is_available() and distributed.is_initialized()):
            return [own]
        ranks = [own] * distributed.get_world_size(self._group)
        distributed.all_gather_object(ranks, own, self._group)
        return ranks

    def _sampler_order(self, images_by_rank: Sequence[int]) -> Indices:
        """Returns each image's place in the order in which a `DistributedSampler` deals them out.

        Equal scores are ranked in that order, so the result does not depend on the number of ranks.
        The sampler's repeats come last in it.
        """
        total, size = sum(images_by_rank), self._dataset_size
        padded = size and size + -size % len(images_by_rank)
        if padded is not None and total > padded:
            raise InvalidRequestError(
                f"there are {total:,} images, which is more than a sampler gives for dataset_size="
                f"{size}; call reset() after each epoch"
            )
        turns = np.concatenate([np.arange(count) for count in images_by_rank])
        return np.argsort(np.argsort(turns, kind="stable"))

    def _side(self, boxes: _Boxes, label: Indices, is_kept: Mask) -> Side:
        """Returns the boxes on the images that `is_kept` marks, in the form that scoring takes."""
        rows = np.arange(len(boxes.labels), dtype=np.int32)
        stored: StoredFormat = "cxcywhr" if self._box_format == ROTATED else "xyxy"
        side = Side(
            image=np.arange(len(is_kept), dtype=np.int32).repeat(boxes.counts),
            label=label,
            geometry=Geometry(coordinates=boxes.coordinates, box_format=stored),
            ids=rows,
            position=rows,
            confidence=boxes.scores,
            crowd=boxes.crowd,
            area=boxes.area if len(boxes.area) else None,
            source="the batches",
        )
        return side if is_kept.all() else side.take(np.flatnonzero(is_kept[side.image]))

    def _as_tensors(self, scores: Scores, classes: Indices) -> dict[str, Tensor]:
        """Gives the numbers torchmetrics' keys, types and shapes."""
        names = {"map": "ap", "map_50": "ap50", "map_75": "ap75"}
        names |= {f"map_{size}": f"ap_{size}" for size in SIZES}
        names |= {"mar_1": "ar1", "mar_10": "ar10", f"mar_{self._cap}": "ar100"}
        names |= {f"mar_{size}": f"ar_{size}" for size in SIZES}
        numbers: dict[str, Any] = {key: scores.numbers[name] for key, name in names.items()}
        numbers["map_per_class"] = scores.ap if self._class_metrics else None
        numbers[f"mar_{self._cap}_per_class"] = scores.recall if self._class_metrics else None
        arrays = {
            key: np.nan_to_num(np.array(value, np.float32), nan=_UNDEFINED)
            for key, value in numbers.items()
        }
        arrays["classes"] = classes.astype(np.int32)
        return {key: torch.tensor(one, device="cpu").squeeze() for key, one in arrays.items()}


def _join_tensors(parts: Sequence[Any]) -> Array:
    """Copies tensors into one array. Joining them on their device first saves waiting for each."""
    dtypes = {one.dtype for one in parts}
    if len(dtypes) == 1 and isinstance(parts[0], Tensor):
        return np.asarray(without_tensors(torch.cat(list(parts))))
    return join_arrays(parts)
