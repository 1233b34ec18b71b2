"""Compares annotations that name their images and classes, for gRPC and JSON alike."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Protocol

import numpy as np

from boxscore.core import limits
from boxscore.core.arrays import as_boxes, require_width
from boxscore.core.columns import encode_names
from boxscore.core.findings import ComparisonTable
from boxscore.core.jobs import CompareJob, LabelledBoxes
from boxscore.core.options import CompareOptions
from boxscore.core.results import ABSENT, Matching
from boxscore.core.rules import COMPARISON_NAMES, check_classes_of_rules, judge, parse_rules
from boxscore.core.tally import Tally
from boxscore.core.types import Indices
from boxscore.core.wording import composed, counted
from boxscore.hints.search import FEWEST_BOXES, Hint, find_hints


class AnnotationLike(Protocol):
    """One labelled box of a request: an `Annotation` of gRPC or of the JSON API."""

    @property
    def image(self) -> str | int:
        """The name of the box's image."""

    @property
    def label(self) -> str | int:
        """The name of the box's class."""

    @property
    def box(self) -> Sequence[float]:
        """The coordinates, in the request's box format."""

    @property
    def crowd(self) -> bool:
        """Whether the box surrounds a group of objects."""

    @property
    def id(self) -> str | int | None:
        """The caller's own id for the box, which matches and findings repeat."""


class RequestLike(Protocol):
    """The lists of names in a `CompareRequest`, of gRPC or of the JSON API."""

    @property
    def require(self) -> Sequence[str]:
        """The acceptance rules, such as "car:recall>=0.95"."""

    @property
    def classes(self) -> Sequence[str | int]:
        """Every class that a rule may name. It is empty if the caller did not list them."""

    @property
    def reference_images(self) -> Sequence[str | int]:
        """The images that the reference covers. It is empty if the caller did not list them."""


class UnpackedComparison:
    """A request of named annotations, as a job of arrays and the means to describe its result.

    It keeps the annotations, so that a finding can repeat them as they were sent.
    """

    def __init__(
        self,
        options: CompareOptions,
        reference: Sequence[AnnotationLike],
        candidate: Sequence[AnnotationLike],
        request: RequestLike,
    ) -> None:
        """Validates the annotations and the rules, and builds `job`."""
        self._rules = parse_rules(request.require, COMPARISON_NAMES)
        for name, side in (("reference", reference), ("candidate", candidate)):
            require_width((each.box for each in side), name, options.format)
        both = [*reference, *candidate]
        longest = max((len(str(each.id)) for each in both), default=0)
        limits.require_within(limits.ID_CHARACTERS, longest, "characters in an id", "shorten it")
        boxes = as_boxes([each.box[:] for each in both], "box", options.format).astype(np.float64)
        (images, image), (_, id) = (
            _sorted_codes(map(attrgetter(key), both)) for key in ("image", "id")
        )
        spellings, spelling = _sorted_codes(map(attrgetter("label"), both))
        self._classes, labels = _sorted_codes(map(composed, spellings))
        if self._rules:
            check_classes_of_rules(self._rules, self._classes, set(map(composed, request.classes)))
        self._image_count, label = len(images), labels[spelling]
        labelled = LabelledBoxes(boxes, image, label, np.array([one.crowd for one in both], bool))
        order = np.lexsort((id, *boxes.T[::-1], label, image))

        self._lists_images = bool(request.reference_images)
        if self._lists_images:
            listed = set(map(str, request.reference_images))
            is_scored = np.array([name in listed for name in images], bool)
            is_scored[image[: len(reference)]] = True
            order = order[is_scored[image[order]]]
        self._unscored_candidates = len(both) - len(order)

        sides = order[order < len(reference)], order[order >= len(reference)]
        self._sides = [[both[index] for index in side.tolist()] for side in sides]
        """The annotations of the reference and of the candidate, in the order of the job's rows."""
        self.job = CompareJob(options, labelled.take(sides[0]), labelled.take(sides[1]))
        self._sent_at = sides[0], sides[1] - len(reference)
        """The index in the request's list of each row of the job's reference and candidate."""
        self.is_slow_to_describe = len(reference) >= FEWEST_BOXES
        """Whether `summary` will search for hints, which takes too long for the event loop."""

    def summary(self, matching: Matching) -> dict[str, object]:
        """Returns the reply's totals, verdict and hints, by the names of their fields."""
        table, sizes = self._table(matching), np.full((self._image_count, 2), np.nan)
        tally = Tally.of(matching)
        # A task is not empty if it only seems so because all of its boxes were left unscored.
        empty_passes = not (tally.is_empty and self._unscored_candidates)
        verdict = judge(self._rules, table.facts, empty_passes)
        hints = [*self._image_hints(), *find_hints(table, sizes, np.ones(len(sizes), bool))]
        return {
            **tally.as_dict(),
            "unscored_candidates": self._unscored_candidates,
            "verdict": None if verdict is None else verdict.as_dict(),
            "hints": [hint._asdict() for hint in hints],
        }

    def matches(self, matching: Matching) -> Iterator[dict[str, object]]:
        """Yields the reply's fields for each match, in the order of the request's candidates."""
        order = np.argsort(self._sent_at[1][matching.matches[:, 1]])
        rows = matching.matches[order].T
        columns = *rows, self._sent_at[0][rows[0]], self._sent_at[1][rows[1]]
        references, candidates = self._sides
        for reference, candidate, reference_index, candidate_index, iou in zip(
            *(column.tolist() for column in (*columns, matching.match_ious[order])), strict=True
        ):
            yield {
                "reference_index": reference_index,
                "candidate_index": candidate_index,
                "reference_id": references[reference].id,
                "candidate_id": candidates[candidate].id,
                "iou": iou,
            }

    def findings(self, matching: Matching) -> Iterator[dict[str, object]]:
        """Yields the reply's fields for each finding, by image.

        A field that does not apply is None.
        """
        table, (references, candidates) = self._table(matching), self._sides
        rows = table.order()
        values = table.values(rows)
        boxes = matching.findings[rows, 2:].tolist()
        for (reference_row, candidate_row), *row in zip(boxes, *values, strict=True):
            reference = None if reference_row == ABSENT else references[reference_row]
            candidate = None if candidate_row == ABSENT else candidates[candidate_row]
            yield {
                "image": (candidates[candidate_row] if reference is None else reference).image,
                "reference": reference,
                "candidate": candidate,
            } | dict(zip(values._fields, row, strict=True))

    def _image_hints(self) -> Iterator[Hint]:
        """Yields a hint if the reference may cover only some of the candidate's images."""
        job = self.job
        on_shared_images = int((job.groups[:, 1] - job.groups[:, 0]).sum())
        boxes = len(job.candidate.boxes) - on_shared_images
        if boxes and len(job.reference.boxes) and not self._lists_images:
            images = len(np.unique(job.candidate.image))
            yield Hint(
                "images",
                f"The reference has no box on {images - len(job.groups):,} of the candidate's "
                f"{counted(images, 'image')}, so all that was drawn there "
                f"({counted(boxes, 'box')}) counts as false. If the reference covers only some "
                "images, list them in reference_images, and the others will not be scored.",
            )

    def _table(self, matching: Matching) -> ComparisonTable:
        """Returns the matching together with the job's boxes and the names of the classes."""
        job = self.job
        return ComparisonTable.of(
            matching, job.reference, job.candidate, job.options.format, self._classes
        )


def _sorted_codes(values: Iterable[object]) -> tuple[list[str], Indices]:
    """Returns the distinct values as sorted strings, and each value's index in that list."""
    names = list(map(str, values))
    return encode_names(names, sorted(set(names)))
