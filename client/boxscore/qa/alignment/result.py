"""Two sets on the same images, with the same classes and coordinates, ready to be matched."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from boxscore.core.columns import Categorical, take_present
from boxscore.core.comparison import ComparisonTable
from boxscore.core.criteria import CompareOptions, Criteria
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.results import ABSENT, Matching
from boxscore.core.rules import absent_classes
from boxscore.core.runs import is_first, rows_with
from boxscore.core.tally import Tallies
from boxscore.core.types import Array, Indices, Mask, Progress
from boxscore.core.vocabulary import FINDING_KINDS
from boxscore.core.wording import counted, itemized, listed, require_known
from boxscore.errors import UnknownSizeError
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import Classes
from boxscore.qa.model.columns import id_column
from boxscore.qa.model.geometry import StoredFormat
from boxscore.qa.model.images import ImageTable
from boxscore.qa.model.table import NOT_A_COLUMN


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Side(BoxTable):
    """One set's boxes on the scored images, sorted by image and then id. Some may be invalid."""

    position: Indices
    """Each box's row in the set as it was read."""
    source: str = field(metadata=NOT_A_COLUMN)
    """What messages call the set."""
    own_classes: Sequence[str] = field(default=(), metadata=NOT_A_COLUMN)
    """The classes that have boxes on this side and none on the other."""
    own_names: Mapping[str, str] = field(default_factory=dict, metadata=NOT_A_COLUMN)
    """What the file calls each class that was renamed, by its new name."""
    below_confidence: int = field(default=0, metadata=NOT_A_COLUMN)
    """How many boxes were dropped for a confidence under the minimum."""
    set_aside: int = field(default=0, metadata=NOT_A_COLUMN)
    """How many boxes were dropped as MOTChallenge's distractors, or for lying on one."""
    skipped: Mapping[str, int] = field(default_factory=dict, metadata=NOT_A_COLUMN)
    """How many shapes of the file were not read as boxes, by reason."""

    @property
    def labelled(self) -> LabelledBoxes:
        """The four columns that the engine needs to match the boxes."""
        return LabelledBoxes(self.coordinates, self.image, self.label, self.crowd)

    def notes(self, crowds: int = 0) -> Iterator[str]:
        """Yields a sentence on each kind of thing that was left out, and on so many crowds."""
        if self.own_classes:
            yield f"Classes only in {self.source}: {listed(self.own_classes)}."
        if self.skipped:
            yield f"Skipped in {self.source}: {itemized(self.skipped)}."
        if self.below_confidence:
            boxes = counted(self.below_confidence, "box")
            yield f"Dropped {boxes} of {self.source} under the minimum confidence."
        if crowds:
            yield f"Set aside {counted(crowds, 'crowd box')} of {self.source}."

    def on(self, images: Indices) -> "Side":
        """Returns the boxes of these images, which may repeat, numbering the images from 0."""
        rows, image = rows_with(self.image, images.astype(self.image.dtype))
        return replace(self.take(rows), image=image)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScoredImages(ImageTable):
    """The images that are scored, sorted by name. One has a row for each annotator who did it."""

    number: Indices
    """Each row's index among the distinct images."""
    declares_size: Mask
    """Whether a set gave the image's size, and not only its file or the user."""
    in_pixels: Mask
    """Whether the image's boxes are in pixels. If its size is unknown, they may be fractions."""
    candidate_name: Categorical
    """The candidate's own name for each image that it has."""
    task: Array
    """Where each image is in the candidate's labeling tool, or None."""
    annotator: Categorical
    """Who annotated each image in the candidate, where it says."""

    def videos(self) -> tuple[Indices, Indices]:
        """Returns each image's video, as a code of `sequence`, and its frame's number.

        Frames whose video has no name get the code after the last. Still images get ABSENT twice.
        """
        if self.frame is None:
            return np.full(len(self), ABSENT), np.full(len(self), ABSENT)
        frame = take_present(np.array(self.frame.values, np.int64), self.frame.codes, ABSENT)
        names, video = self.sequence or ((), np.full(len(self), ABSENT))
        video = np.where(video == ABSENT, len(names), video)
        return np.where(self.frame.codes == ABSENT, ABSENT, video), frame


@dataclass(frozen=True, eq=False, kw_only=True)
class Alignment:
    """A reference and a candidate whose boxes share one table of images and one list of classes."""

    images: ScoredImages
    classes: Sequence[str]
    """The sorted names of the classes that have boxes."""
    declared_classes: Sequence[Classes]
    """Each input's whole list of classes, under the names by which they are compared."""
    old_class_names: Mapping[str, str]
    """The name that the user renamed to each class, by the new name."""
    reference: Side
    candidate: Side
    images_not_in_candidate: int = 0
    """How many of the reference's images the candidate lacks."""
    images_not_in_reference: int = 0
    """How many of the candidate's images the reference lacks."""
    unshared_examples: tuple[str, str] = ("", "")
    """The name of an image that only the reference has, and of one that only the candidate has."""
    scores_missing_images: bool = False
    """Whether the boxes of an image that the candidate lacks count as missing."""
    candidate_images_not_scored: int = 0
    """How many of the candidate's images were left out of the scoring."""
    ignores_folders: bool
    """Whether one name means one image, whatever its folders."""
    is_inclusive: bool
    """Whether the files' right and bottom are one pixel less than those of these boxes."""
    notes: Sequence[str]
    """Sentences on how the sets were read and joined."""
    files: Sequence[str]
    """The absolute paths of the inputs."""

    @property
    def box_format(self) -> StoredFormat:
        """The format of the boxes of both sides."""
        return self.candidate.geometry.box_format

    @cached_property
    def distinct(self) -> "Alignment":
        """The alignment with each image once, and so only its first annotator's work on it."""
        first = is_first(self.images.number)
        return self if first.all() else self.on(np.flatnonzero(first))

    @property
    def has_team(self) -> bool:
        """Whether the candidate has several annotators, so that it is worth saying who did what."""
        return len(self.images.annotator.values) > 1

    @cached_property
    def task_ids(self) -> Categorical:
        """The id of each image's task or frame in the candidate's labeling tool."""
        is_known = self.images.task.astype(bool)
        ids = id_column([task.id for task in self.images.task[is_known]])
        return Categorical(ids, np.where(is_known, is_known.cumsum() - 1, ABSENT))

    def matched(
        self, match: Matcher, criteria: Criteria, progress: Progress | None = None
    ) -> Matching:
        """Has the engine match the two sides' boxes by these criteria."""
        sides = self.reference.labelled, self.candidate.labelled
        options = CompareOptions(self.box_format, criteria.numbered(self.classes))
        matching = match(options, *sides, self.images.name, progress)
        matching = _with_hidden_tracks_missing(matching, self.reference)
        return _without_optional_boxes(matching, self.reference)

    def check_criteria(self, criteria: Criteria) -> list[str]:
        """Raises if the criteria cannot be applied to these sets, and otherwise returns notes."""
        if criteria.uses("edge_tolerance") or criteria.uses("min_size"):
            with_boxes = np.append(self.reference.image, self.candidate.image)
            for image in with_boxes[~self.images.in_pixels[with_boxes]][:1].tolist():
                raise UnknownSizeError(
                    "edge_tolerance and min_size are in pixels, but the boxes of "
                    f"{self.images.name[image]} are fractions of an image whose size is unknown. "
                    "Give --images or --image-size (images= or image_size= in Python)."
                )
        absent = absent_classes(criteria.class_names, self._known_classes)
        return [f"No set has these classes of the spec: {listed(absent)}."] if absent else []

    def table(self, matching: Matching) -> ComparisonTable:
        """Returns the findings of a matching together with the boxes that they point to."""
        sides = self.reference.labelled, self.candidate.labelled
        return ComparisonTable.of(
            matching, *sides, self.box_format, self.classes, self.images.in_pixels
        )

    def tallies(self, matching: Matching) -> Tallies:
        """Counts the matches and the unmatched boxes on each row of `images`."""
        return Tallies.of(matching, self.reference.image, self.candidate.image, len(self.images))

    def require_classes(self, names: Iterable[str | None]) -> None:
        """Raises if one of the names is not a class of any input. None stands for all classes."""
        for name in names:
            if name is not None:
                require_known(name, self._known_classes, "class")

    @cached_property
    def _known_classes(self) -> set[str]:
        """The classes of all inputs, with or without boxes."""
        return {one for classes in self.declared_classes for one in classes.names}

    def on(self, images: Indices) -> "Alignment":
        """Returns the alignment of only these rows of `images`, which may repeat."""
        sides = self.reference.on(images), self.candidate.on(images)
        return replace(
            self, images=self.images.take(images), reference=sides[0], candidate=sides[1]
        )


def _without_optional_boxes(matching: Matching, reference: Side) -> Matching:
    """Drops the findings that call a box missing which need not be found."""
    if reference.is_optional is None:
        return matching
    kinds, _, rows, _ = matching.findings.T
    keep = (kinds != FINDING_KINDS["missing"]) | ~take_present(reference.is_optional, rows, False)
    return matching._replace(
        findings=matching.findings[keep], finding_scores=matching.finding_scores[keep]
    )


def _with_hidden_tracks_missing(matching: Matching, reference: Side) -> Matching:
    """Counts a reference's box as missing, and not as a repeat, if it is of a track of its own.

    The engine knows no tracks, so it takes a person who passes behind another for a second box.
    """
    if reference.track is None:
        return matching
    findings = matching.findings.copy()
    repeats = np.flatnonzero(findings[:, 0] == FINDING_KINDS["reference_duplicate"])
    tracks, classes = len(reference.track.values) + 1, int(reference.label.max(initial=0)) + 1
    keys = (reference.image.astype(np.int64) * classes + reference.label) * tracks
    keys += reference.track.codes + 1
    own, ordered = keys[findings[repeats, 2]], np.sort(keys if len(repeats) else keys[:0])
    is_alone = ordered.searchsorted(own, "right") - ordered.searchsorted(own) == 1
    findings[repeats[is_alone & (own % tracks > 0)], 0] = FINDING_KINDS["missing"]
    return matching._replace(findings=findings)
