"""Finds the box that each finding is about, and checks that it is still where the finding says."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, compress

import numpy as np

from boxscore.core.results import ABSENT
from boxscore.core.runs import rows_with
from boxscore.core.sorting import stable_order
from boxscore.core.types import Floats, Indices, Mask
from boxscore.core.wording import counted
from boxscore.errors import UnknownSizeError
from boxscore.qa.alignment import JoinOptions, Side
from boxscore.qa.alignment.coordinates import pixels
from boxscore.qa.alignment.coordinates.sizes import settle_sizes
from boxscore.qa.alignment.image_joining import JoinedImages
from boxscore.qa.editing.changes import Box, NewImage
from boxscore.qa.editing.images import Found, ways_to_find_images
from boxscore.qa.editing.requests import REMOVING, Names, Request, as_number, rounding_of
from boxscore.qa.model.advice import SIZE_OPTIONS
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable
from boxscore.qa.report.saved_findings import SavedFindings

_SHOWN_DIGITS = 1e-6
"""The share of a number that a spreadsheet may lose when it saves the digits that it shows."""


def best_fit(
    dataset: Dataset, saved: SavedFindings, requests: Sequence[Request], options: JoinOptions
) -> "Fit":
    """Reads the set in the way that fits the most findings, as a comparison chose by its boxes."""
    wanted = sum(one.candidate_label is not None for one in requests)
    best: Fit | None = None
    for fit in _fits(dataset, saved, requests, options):
        best = fit if best is None or fit.score > best.score else best
        if best.score == wanted + len(requests):
            break
    assert best is not None
    return best


def _fits(
    dataset: Dataset, saved: SavedFindings, requests: Sequence[Request], options: JoinOptions
) -> Iterator["Fit"]:
    """Yields a fit for each way to read the set, starting with the usual one."""
    others = dataset.ambiguities.alternatives
    for rescales in (True, False):
        for alternatives in [(), *combinations(others, 1), *combinations(others, 2)]:
            reading = dataset
            for one in alternatives:
                reading = one.apply(reading)
            for found in ways_to_find_images(reading, requests, options):
                yield Fit(reading, saved, requests, options, found, rescales)


class Fit:
    """One reading of a set, laid over the findings in their own coordinates."""

    def __init__(
        self,
        dataset: Dataset,
        saved: SavedFindings,
        requests: Sequence[Request],
        options: JoinOptions,
        found: list[Found],
        rescales: bool,
    ) -> None:
        """Locates every finding's box.

        `found` has each request's image. `rescales` says whether the comparison scaled the set's
        pixels from the size that it declares to the size in the findings.
        """
        boxes = Geometry.concat([saved.reference, saved.candidate])
        is_known = ~np.isnan(boxes.coordinates[:, 0])
        self.are_fractions = boxes.take(is_known).look_like_fractions()
        """Whether the findings hold fractions, as they do where no set gave an image's size."""
        is_small = dataset.ambiguities.is_untyped and dataset.boxes.geometry.look_like_fractions()
        # Two tables whose numbers are both small are compared as they are, whatever their sizes.
        is_small &= not self.are_fractions or bool(np.isnan(saved.numbers["image_width"]).all())
        self.dataset = replace(dataset, normalized=dataset.normalized or is_small)
        self.saved, self._options = saved, options
        self.images = {one.row: image for one, image in zip(requests, found, strict=True)}
        """Each finding's image, by the finding's row."""
        self.tolerance = rounding_of(saved, 0.005 if self.are_fractions else 0.5)
        """How far a coordinate in the findings may be from the set's own."""

        self.sizes = self._sizes(requests)
        """The width and height of each finding's image, in its coordinates, or NaN."""
        self._settled = np.full((len(dataset.images), 2), np.nan)
        for row, image in self.images.items():
            if isinstance(image, list):
                self._settled[image] = self.sizes[row]
        self._factors = np.nan_to_num(self._settled / dataset.images.size, nan=1)
        if self.dataset.normalized or not rescales:
            self._factors[:] = 1
        self.geometry = self._placed()
        """The set's boxes, in the coordinates and the box format of the findings."""
        self.boxes: dict[int, int] = {}
        """The row of each finding's box in the set, by the finding's row, if it is there."""
        self.misfits: dict[int, str] = {}
        """Why each of the other findings does not fit, by its row."""
        self._locate(requests)
        self.score = len(self.boxes) + sum(image is not None for image in found)
        """How many boxes and images were found."""

    def own_box(self, row: int, edges: Sequence[float], angle: float) -> Box:
        """Converts a box from the coordinates of the finding in this row to the set's own."""
        image, (left, top, right, bottom) = self.images[row], edges
        across, down = self._factors[image[0]].tolist() if isinstance(image, list) else (1, 1)
        end, (width, height) = self._options.inclusive, self.sizes[row].tolist()
        own = left / across, top / down, (right - end) / across, (bottom - end) / down
        scale = (width, height) if self.dataset.normalized and width > 0 else (1, 1)
        return Box(*own, round(-angle % 360, 9) % 360, scale)

    def neighbours(self, images: Indices) -> tuple[Indices, Indices]:
        """Returns the rows of the boxes on these images, and each one's index in `images`."""
        order, image = self._by_image
        rows, index = rows_with(image, images.astype(image.dtype))
        return order[rows], index

    @np.errstate(invalid="ignore", over="ignore")
    def are_at(self, boxes: Indices, coordinates: Floats) -> Mask:
        """Tells for each of the set's boxes whether it has these coordinates, but for rounding."""
        own = self.geometry.coordinates[boxes]
        is_near = np.abs(own - coordinates) <= self.tolerance + _SHOWN_DIGITS * np.abs(own)
        # JSON has no infinity, so an invalid box's findings hold null for it.
        return np.asarray((is_near | ~(np.isfinite(own) | np.isfinite(coordinates))).all(axis=1))

    def person(self, name: str | None) -> int | None:
        """Returns the index of the annotator with this name, or None if the set has no such one."""
        return next(iter(self._people.find(name)), None)

    @cached_property
    def _people(self) -> Names:
        """The names of the set's annotators."""
        return Names([one.name for one in self.dataset.authors])

    @cached_property
    def _by_image(self) -> tuple[Indices, Indices]:
        """The rows of the boxes in the order of their images, and those images."""
        order = stable_order(self.dataset.boxes.image)
        return order, self.dataset.boxes.image[order]

    def _sizes(self, requests: Sequence[Request]) -> Floats:
        """Returns each finding's image size. For 0.2.0's, the options or the set give it."""
        sizes = np.column_stack([self.saved.numbers[f"image_{one}"] for one in ("width", "height")])
        unsized = [one for one in requests if not sizes[one.row].min() > 0]
        if not unsized:
            return sizes
        names = list(dict.fromkeys(one.image for one in unsized))
        index, declared = dict(zip(names, range(len(names)), strict=True)), self.dataset.images.size
        table = ImageTable.without_sizes(names)
        for one in unsized:
            if isinstance(image := self.images[one.row], list):
                table.size[index[one.image]] = declared[image[0]]
        listed = replace(self.dataset, images=table)
        settled = settle_sizes(
            [listed], JoinedImages(names, [np.arange(len(names))]), self._options
        )
        rows = [one.row for one in unsized]
        sizes[rows] = settled.settled[[index[one.image] for one in unsized]]
        if self.are_fractions:  # The comparison knew no size, whatever is known now.
            sizes[rows] = np.nan
        return sizes

    def require_sizes(self, requests: Sequence[Request]) -> None:
        """Raises if one of these findings is in pixels of an unknown size, and the set is not."""
        if not self.dataset.normalized:
            return
        rows = [one.row for one in requests]
        boxes = np.hstack([self.saved.reference.edges()[rows], self.saved.candidate.edges()[rows]])
        is_unsized = np.isnan(self.sizes[rows, 0]) & (np.abs(boxes) > 2).any(axis=1)
        if not self.are_fractions and is_unsized.any():
            names = list(dict.fromkeys(one.image for one in compress(requests, is_unsized)))
            raise UnknownSizeError(
                f"{self.dataset.source} holds fractions of the image, and {self.saved.source} "
                f"holds pixels but not the size of {counted(len(names), 'image')}, such as "
                f"{names[0]!r}. Give it with {SIZE_OPTIONS}."
            )

    def _placed(self) -> Geometry:
        """Brings the set's boxes to the findings' coordinates, by the steps of a comparison."""
        boxes = self.dataset.boxes
        side = Side(**boxes.columns(), position=np.arange(len(boxes)), source=self.dataset.source)
        if self.dataset.normalized:
            side = pixels.from_fractions(side, np.nan_to_num(self._settled, nan=1), [])
        else:
            side = pixels.rescaled(side, self._factors)
        geometry = (pixels.counting_end_pixels(side) if self._options.inclusive else side).geometry
        if self.saved.candidate.is_rotated:
            return geometry.with_angles()
        return Geometry(coordinates=np.where(geometry.angles()[:, None], np.nan, geometry.edges()))

    def _locate(self, requests: Sequence[Request]) -> None:
        """Finds each box by its image, annotator and id, and keeps it if it has not moved."""
        asked: list[tuple[Request, list[int]]] = []
        for one in requests:
            image = self.images[one.row]
            if image is None or (isinstance(image, NewImage) and one.candidate_label is not None):
                self.misfits[one.row] = f"it has no image {one.candidate_image or one.image!r}"
            elif one.annotator is not None and self.person(one.annotator) is None:
                self.misfits[one.row] = f"it has no annotator {one.annotator!r}"
            elif isinstance(image, list) and one.candidate_label is not None:
                asked.append((one, image))
        for are_numbers in (False, True):
            if asked := [one for one in asked if one[0].row not in self.boxes]:
                self._locate_by_id(asked, are_numbers)

    def _locate_by_id(self, asked: list[tuple[Request, list[int]]], are_numbers: bool) -> None:
        """Looks the findings' ids up as text, or as the numbers that a spreadsheet made of them."""
        key, boxes = _rounded_id if are_numbers else str, self.dataset.boxes
        rows, _ = self.neighbours(np.array(sorted({at for _, image in asked for at in image})))
        index: dict[tuple[int, str], list[int]] = {
            (at, key(one.candidate_id)): [] for one, image in asked for at in image
        }
        own = zip(boxes.image[rows].tolist(), map(key, boxes.ids[rows].tolist()), strict=True)
        for row, place in zip(rows.tolist(), own, strict=True):
            if place in index:
                index[place].append(row)
        pairs: list[int] = []
        for one, image in asked:
            if not are_numbers:
                self.misfits[one.row] = f"it has no box with the id {one.candidate_id} there"
            person = ABSENT if one.annotator is None else self.person(one.annotator)
            for at in image:
                for row in index[at, key(one.candidate_id)]:
                    pairs += one.row, row, person or 0
        findings, rows, people = np.array(pairs, np.intp).reshape(-1, 3).T
        if boxes.annotator is not None:
            is_theirs = (people == ABSENT) | (boxes.annotator[rows] == people)
            findings, rows = findings[is_theirs], rows[is_theirs]
        fits = self.are_at(rows, self.saved.candidate.coordinates[findings])
        self.misfits |= dict.fromkeys(findings[~fits].tolist(), "the box is not where it was")
        choices: dict[int, list[int]] = defaultdict(list)
        for finding, row in zip(findings[fits].tolist(), rows[fits].tolist(), strict=True):
            choices[finding].append(row)
        self._choose([(one, choices[one.row]) for one, _ in asked if one.row in choices])

    def _choose(self, choices: list[tuple[Request, list[int]]]) -> None:
        """Gives each finding one of the boxes that fit it, of which repeated ids make several."""
        names, label = self.dataset.classes.names, self.dataset.boxes.label
        removed: set[int] = set()
        for one, rows in choices:
            if len(rows) > 1:
                rows = [row for row in rows if names[label[row]] == one.candidate_label] or rows
            if len(rows) > 1 and one.kind in REMOVING:  # A repeat is the later box.
                rows = [row for row in reversed(rows) if row not in removed] or rows
                removed.add(rows[0])
            self.boxes[one.row] = rows[0]
            self.misfits.pop(one.row, None)


def _rounded_id(id: object) -> str:
    """Returns an id as text. Of a number, it keeps the six digits that a spreadsheet shows."""
    number = as_number(str(id))
    return str(id) if number is None else f"{number:.5e}"
