"""Chooses the images that the page draws, and gathers their boxes."""

from typing import Any

import numpy as np

from boxscore.core.results import ABSENT
from boxscore.core.types import Indices
from boxscore.qa.alignment import Side
from boxscore.qa.report.findings import Finding
from boxscore.qa.report.summary import Summary

IMAGES, WORST_OVERALL, PER_KIND, PER_CLASS = 300, 100, 10, 3
FINDINGS, FINDINGS_PER_IMAGE = 15_000, 1000
"""The images get equal shares of FINDINGS. Each draws twice its share of other boxes a side."""


def choose_images(report: Summary) -> list[int]:
    """The worst images, and enough others that filtering for a rare kind or class shows some."""
    ranked, keys = report.ranked_images, report.findings.keys
    rank = np.zeros(len(report.alignment.images), np.int64)
    rank[ranked] = np.arange(len(ranked))
    ranks = rank[keys.image]
    labels = np.concatenate([keys.reference_label, keys.candidate_label])
    wanted = [
        *range(WORST_OVERALL),
        *_worst_of_each(keys.kind, ranks, PER_KIND),
        *_worst_of_each(labels[labels != ABSENT], np.tile(ranks, 2)[labels != ABSENT], PER_CLASS),
        *range(IMAGES),
    ]
    kept = list(dict.fromkeys(one for one in wanted if one < len(ranked)))[:IMAGES]
    return [int(ranked[one]) for one in sorted(kept)]


def describe_images(report: Summary, images: list[int]) -> list[dict[str, Any]]:
    alignment, findings = report.alignment, report.findings
    share = min(FINDINGS // max(len(images), 1), FINDINGS_PER_IMAGE)
    described = []
    for image in images:
        start, stop = findings.keys.image.searchsorted(np.array([image, image + 1], np.int32))
        size = alignment.sizes[image]
        kept = _of_every_kind(findings.keys.kind[start:stop], share)
        described.append(
            report.image_tally(image).as_dict()
            | {
                "size": None if np.isnan(size).any() else size.tolist(),
                "normalized": not alignment.in_pixels[image],
                "listed": [_describe(one) for one in findings.take(start + kept)],
                "reference": _boxes(alignment.reference, image, 2 * share, report),
                "candidate": _boxes(alignment.candidate, image, 2 * share, report),
            }
        )
    return described


def _turns(groups: Indices) -> Indices:
    """For each item of a sorted column, how many of its group come before it."""
    return np.arange(len(groups)) - groups.searchsorted(groups)


def _worst_of_each(groups: Indices, ranks: Indices, count: int) -> list[int]:
    """Every group's best rank, then every group's second best, and so on."""
    groups, ranks = np.divmod(np.unique(groups.astype(np.int64) << 32 | ranks), 1 << 32)
    turns = _turns(groups)
    ranks, turns = ranks[turns < count], turns[turns < count]
    return [int(rank) for rank in ranks[np.lexsort([ranks, turns])]]


def _of_every_kind(kinds: Indices, count: int) -> Indices:
    return np.sort(np.argsort(_turns(kinds), kind="stable")[:count])


def _describe(finding: Finding) -> dict[str, Any]:
    fields = finding._asdict() | {"image": None}
    for name in ("reference_id", "candidate_id"):  # JavaScript would round a 64-bit integer.
        fields[name] = None if fields[name] is None else str(fields[name])
    return {name: _rounded(value) for name, value in fields.items() if value is not None}


def _boxes(side: Side, image: int, count: int, report: Summary) -> dict[str, Any]:
    start, stop = side.image.searchsorted(np.array([image, image + 1], np.int32)).tolist()
    rows = slice(start, min(stop, start + count))
    columns = (column[rows].tolist() for column in (side.boxes, side.label, side.crowd))
    classes = report.alignment.classes
    return {
        "total": stop - start,
        "boxes": [
            [_rounded(box), classes[label], crowd]
            for box, label, crowd in zip(*columns, strict=True)
        ],
    }


def _rounded(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_rounded, value))
    return round(value, 4) if isinstance(value, float) else value
