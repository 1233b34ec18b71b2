"""Lists the conventions by which two tools can mean different boxes with the same four numbers.

Each convention is tried by undoing it on the candidates of a `Sample`. Overlap plays no part, so
this works however far apart the sets lie. A box is a 2×2 array, [[left, top], [right, bottom]].
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from boxscore.core.subsets import even_sample
from boxscore.core.types import Floats, Indices
from boxscore.hints.sample import Sample

SAME_OBJECT_ERROR = 0.2
"""Two boxes count as the same object if no edge is off by more than this fraction of the size."""
_GUESSES = 12
"""How many single pairs propose a scale and shift when a transform is fitted."""
_OTHER_LABEL_COST = 0.1
"""What is added to a pair's error if its classes differ, when pairs are picked to propose fits."""

Fit: TypeAlias = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""A function that fits reference ≈ candidate × scale + shift, and returns (scale, shift).

It takes the reference's and the candidate's corner points, each [..., points, 2].
"""


class Explanation(NamedTuple):
    """One convention that might explain why the candidate's boxes miss the reference's."""

    kind: str
    """The kind of hint to give, such as "offset" or "format"."""
    message: str
    """A sentence for the user that describes the convention, without its full stop."""
    candidate: Floats
    """[P, 2, 2]: the sample's candidate boxes with the convention undone."""


def explanations(sample: Sample, unit: str) -> Iterator[Explanation]:
    """Yields every known convention, fitted to the sample, with the simplest first.

    `unit` follows each distance in the messages, as " px" does.
    """
    yield from _fixed_conventions(sample.candidate, sample.sizes)

    boxes, _, shift = _best_fit(sample, _fit_shift, sample.candidate)
    yield Explanation(
        "offset", f"The candidate's boxes are offset by {_describe_xy(-shift, unit)}", boxes
    )

    boxes, scale, _ = _best_fit(sample, _fit_scale, sample.candidate)
    yield Explanation(
        "scale", f"The candidate's coordinates are scaled by {_describe_xy(1 / scale)}", boxes
    )

    boxes, scale, _ = _best_fit(sample, _fit_scale, sample.candidate * sample.sizes)
    assumed_size = "{:.3g}×{:.3g}".format(*1 / scale).replace("1e+03", "1000")
    message = f"The candidate's coordinates treat every image as about {assumed_size}"
    yield Explanation("scale", message, boxes)

    boxes, scale, shift = _best_fit(sample, _fit_scale_and_shift, sample.candidate)
    message = (
        f"The candidate's boxes are scaled by {1 / scale[0]:.4g} and then offset by "
        f"{_describe_xy(-shift / scale, unit)}, as after cropping or letterboxing"
    )
    yield Explanation("scale", message, boxes)


def lines_up(sample: Sample) -> bool:
    """Tests whether most boxes agree as they are, and no scale or shift brings them much closer.

    That is the usual case, and this test is much faster than trying each convention.
    """
    errors = sample.errors(sample.candidate)
    closest = sample.closest_pairs(errors)
    pairs = closest[errors[closest] <= SAME_OBJECT_ERROR]
    if len(pairs) <= 0.6 * sample.matchable:
        return False
    reference, candidate = _corner_points(pairs, sample.reference, sample.candidate)
    centred = candidate - _mean_point(candidate)
    covariance, variance = _mean_point(centred * reference), _mean_point(centred**2)
    fitted = _mean_point(reference) + centred * covariance / variance
    before, after = (np.median(np.abs(one - reference)) for one in (candidate, fitted))
    return bool(before <= 1.3 * after + 1e-9)


def mean_error(sample: Sample, candidate: Floats) -> float:
    """Averages each reference's error to its closest box in `candidate`, which is [P, 2, 2].

    Each error is capped at SAME_OBJECT_ERROR, so that unmatched boxes do not dominate.
    """
    return float(
        np.minimum(sample.least_errors(sample.errors(candidate)), SAME_OBJECT_ERROR).mean()
    )


def _fixed_conventions(boxes: Floats, sizes: Floats) -> Iterator[Explanation]:
    """Yields the conventions that need no fitting, such as a wrong box format or swapped axes.

    `boxes` is [P, 2, 2], the candidates, and `sizes` is [P, 1, 2], their images' sizes.
    """
    first, second = boxes[:, :1], boxes[:, 1:]
    half = (second - first) / 2
    mirrored = boxes.copy()
    mirrored[..., 1] = (sizes - boxes)[:, ::-1, 1]
    for wrong, right, undone in (
        ("xywh", "xyxy", np.hstack([first, first + second])),
        ("xyxy", "xywh", np.hstack([first, second - first])),
        ("cxcywh", "xywh", boxes - half),
        ("xywh", "cxcywh", boxes + half),
        ("cxcywh", "xyxy", np.hstack([first - second / 2, first + second / 2])),
    ):
        message = f"The candidate holds {wrong} boxes that were read as {right}"
        yield Explanation("format", f"{message}, or the reference does the reverse", undone)
    for side, undone in (("candidate", boxes / sizes), ("reference", boxes * sizes)):
        message = f"The {side} holds pixels that were read as fractions of the image"
        yield Explanation("normalized", message, undone)
    message = "One side orders its coordinates as x1, x2, y1, y2"
    yield Explanation("format", message, boxes.transpose(0, 2, 1))
    yield Explanation("axes", "One side has x and y swapped", boxes[..., ::-1])
    yield Explanation("axes", "One side measures y from the bottom of the image", mirrored)


def _best_fit(sample: Sample, fit: Fit, boxes: Floats) -> tuple[Floats, Floats, Floats]:
    """Fits a transform from the candidate `boxes` to the references, robustly as RANSAC does.

    Single pairs propose transforms, and the one that fits the whole sample best is refined.
    Returns the transformed boxes, the scale and the shift.
    """
    scales, shifts = fit(sample.reference, boxes)
    costs = sample.errors(boxes * scales + shifts) + _OTHER_LABEL_COST * (1 - sample.is_same_label)
    estimates = [
        (scales[at], shifts[at]) for at in even_sample(sample.closest_pairs(costs), _GUESSES)
    ]
    # Among boxes of one size no single pair stands out, but the averages still correspond.
    estimates.append(fit(*sample.averages))
    scale, shift = min(
        estimates, key=lambda estimate: mean_error(sample, boxes * estimate[0] + estimate[1])
    )
    for _ in range(2):
        errors = sample.errors(boxes * scale + shift)
        closest = sample.closest_pairs(errors)
        if len(agreeing := closest[errors[closest] <= SAME_OBJECT_ERROR]):
            scale, shift = fit(*_corner_points(agreeing, sample.reference, boxes))
    return boxes * scale + shift, scale.ravel(), shift.ravel()


def _fit_shift(reference: Floats, candidate: Floats) -> tuple[Floats, Floats]:
    """Fits the median shift from candidate to reference points. Returns (a scale of 1, shift)."""
    shift = np.median(reference - candidate, axis=-2, keepdims=True)
    return np.ones_like(shift), shift


def _fit_scale(reference: Floats, candidate: Floats) -> tuple[Floats, Floats]:
    """Fits a scale for each axis by least squares. Returns (scale, a shift of 0)."""
    scale = _mean_point(reference * candidate) / _mean_point(candidate**2)
    return scale, np.zeros_like(scale)


def _fit_scale_and_shift(reference: Floats, candidate: Floats) -> tuple[Floats, Floats]:
    """Fits one scale for both axes, and a shift, by least squares. Returns (scale, shift)."""
    centred = reference - _mean_point(reference), candidate - _mean_point(candidate)
    covariance, variance = (_mean_point(one * centred[1]).sum(-1, keepdims=True) for one in centred)
    scale = covariance / variance
    return scale, _mean_point(reference) - scale * _mean_point(candidate)


def _corner_points(pairs: Indices, reference: Floats, candidate: Floats) -> tuple[Floats, Floats]:
    """Lists the corners of the chosen pairs' reference and candidate boxes, each as [points, 2]."""
    return reference[pairs].reshape(-1, 2), candidate[pairs].reshape(-1, 2)


def _mean_point(corners: Floats) -> Floats:
    """Averages points of [..., points, 2] into one point of [..., 1, 2]."""
    mean: Floats = corners.mean(axis=-2, keepdims=True)
    return mean


def _describe_xy(values: Floats, unit: str = "") -> str:
    """Words an (x, y) pair for a message, such as "3 px in x and -2 in y"."""
    x, y = values.round(3) + 0.0  # Adding 0 turns −0 into 0.
    return f"{x:.5g}{unit} in x and {y:.5g} in y"
