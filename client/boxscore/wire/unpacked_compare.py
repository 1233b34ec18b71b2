"""Compares annotations that name their images and classes, for gRPC and JSON alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from operator import attrgetter
from typing import Protocol

import numpy as np

from boxscore.core import limits
from boxscore.core.arrays import as_boxes, require_width
from boxscore.core.attributes import (
    Attributes,
    attribute_choice,
    attribute_key,
    chosen_attributes,
    compare_attributes,
)
from boxscore.core.columns import encode_names, encode_values
from boxscore.core.comparison import ComparisonTable
from boxscore.core.criteria import CompareOptions
from boxscore.core.jobs import CompareJob, LabelledBoxes
from boxscore.core.results import ABSENT, Matching
from boxscore.core.rules import (
    ATTRIBUTES,
    COMPARISON_NAMES,
    Measure,
    Rule,
    absent_classes,
    check_classes_of_rules,
    judge,
    parse_rules,
)
from boxscore.core.tally import Tally
from boxscore.core.types import Indices
from boxscore.core.wording import composed, counted, listed
from boxscore.errors import InvalidRequestError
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

    @property
    def attributes(self) -> Mapping[str, object] | None:
        """Further values that describe the box, by name."""


class RequestLike(Protocol):
    """The lists of names in a `CompareRequest`, of gRPC or of the JSON API."""

    @property
    def require(self) -> Sequence[str]:
        """The acceptance rules, such as "car:recall>=0.95"."""

    @property
    def classes(self) -> Sequence[str | int]:
        """Every class that a rule may name. It is empty if the caller did not list them."""

    @property
    def allowed_classes(self) -> Sequence[str | int]:
        """The name that a spec gives to `classes`."""

    @property
    def attributes(self) -> str | Sequence[str] | None:
        """The attributes to compare. If it is empty, they are those that both sides have."""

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
        if self._rules or not options.criteria.is_plain:
            named = set(map(composed, [*request.classes, *request.allowed_classes]))
            check_classes_of_rules(self._rules, self._classes, named)
            absent_classes(options.criteria.class_names, {*self._classes, *named})
            options = options._replace(criteria=options.criteria.numbered(self._classes))
        self._image_count, label = len(images), labels[spelling]
        labelled = LabelledBoxes(boxes, image, label, np.array([one.crowd for one in both], bool))
        order = np.lexsort((id, *boxes.T[::-1], label, image))

        self._lists_images = bool(request.reference_images)
        if self._lists_images:
            covered = set(map(str, request.reference_images))
            is_scored = np.array([name in covered for name in images], bool)
            is_scored[image[: len(reference)]] = True
            order = order[is_scored[image[order]]]
        self._unscored_candidates = len(both) - len(order)

        sides = order[order < len(reference)], order[order >= len(reference)]
        self._sides = [[both[index] for index in side.tolist()] for side in sides]
        """The annotations of the reference and of the candidate, in the order of the job's rows."""
        self.job = CompareJob(options, labelled.take(sides[0]), labelled.take(sides[1]))
        self._attributes = [_attribute_columns(side) for side in self._sides]
        self._attribute_choice = attribute_choice(request.attributes or None)
        _check_attributes_of_rules(self._rules, self._attributes[0])
        self._made_table: ComparisonTable | None = None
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
        verdict = judge(self._rules, partial(self._measure, table), tally.is_empty, empty_passes)
        hints = [
            *self._image_hints(),
            *self._attribute_hints(),
            *find_hints(table, sizes, table.in_pixels),
        ]
        return {
            **tally.as_dict(),
            "unscored_candidates": self._unscored_candidates,
            "attributes": {name: one.score().as_dict() for name, one in table.attributes.items()},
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
        boxes = table.findings[rows, 2:].tolist()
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

    def _attribute_hints(self) -> Iterator[Hint]:
        """Yields a hint if the candidate has boxes, but lacks attributes that the reference has."""
        wanted, given = (chosen_attributes(one, self._attribute_choice) for one in self._attributes)
        lacking = [name for key, name in wanted.items() if key not in given]
        if lacking and len(self.job.candidate.boxes):
            message = f"Attributes only in the reference were not compared: {listed(lacking)}."
            yield Hint("attributes", message)

    def _measure(self, table: ComparisonTable, rule: Rule) -> Measure:
        """Returns the number that a rule tests.

        A task may have no box with some attribute, and then its rule has nothing to judge.
        """
        if rule.name.startswith(ATTRIBUTES) and not table.attribute_under(rule):
            wanted = chosen_attributes(self._attributes[0], (rule.name.removeprefix(ATTRIBUTES),))
            return Measure(None, is_empty=not wanted)
        return table.measure(rule)

    def _table(self, matching: Matching) -> ComparisonTable:
        """Returns the job's one matching together with its boxes, classes and attributes."""
        if self._made_table is None:
            job, in_pixels = self.job, np.ones(self._image_count, bool)
            table = ComparisonTable.of(
                matching, job.reference, job.candidate, job.options.format, self._classes, in_pixels
            )
            reference, candidate = self._attributes
            self._made_table = table.with_attributes(
                compare_attributes(matching.matches, reference, candidate, self._attribute_choice)
            )
        return self._made_table


def _attribute_columns(side: Sequence[AnnotationLike]) -> Attributes:  # type: ignore[explicit-any]
    """Makes a column for each attribute that any of the annotations has."""
    records = [each.attributes or {} for each in side]
    names = {name for record in records for name in record}
    limits.require_within(limits.MAX_ATTRIBUTES, len(names), "attribute names", "send fewer")
    limits.require_within(
        limits.REQUEST_VALUES, len(names) * len(side), "boxes times attributes", "send fewer images"
    )
    return {name: encode_values([record.get(name) for record in records]) for name in names}


def _check_attributes_of_rules(rules: Iterable[Rule], reference: Iterable[str]) -> None:
    """Raises for a rule on a misspelt attribute, which would pass as one that this task lacks."""
    known = set(map(attribute_key, reference))
    for rule in rules:
        name = attribute_key(rule.name.removeprefix(ATTRIBUTES))
        if rule.name.startswith(ATTRIBUTES) and name not in known:
            for meant in get_close_matches(name, known, 1, 0.8):
                raise InvalidRequestError(
                    f"the rule {rule.text!r} names an attribute that no reference box has; did you "
                    f"mean {meant!r:.100}?"
                )


def _sorted_codes(values: Iterable[object]) -> tuple[list[str], Indices]:
    """Returns the distinct values as sorted strings, and each value's index in that list."""
    names = list(map(str, values))
    return encode_names(names, sorted(set(names)))
