"""From the work of several annotators to one set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from boxscore.core.columns import Categorical, encode_names
from boxscore.core.options import TOLERANCE, compare_options, number_between
from boxscore.core.runs import best_rows, is_first
from boxscore.core.sorting import distinct, stable_order
from boxscore.core.types import Array, Floats, Indices, Mask, Progress, StrPath
from boxscore.core.wording import counted
from boxscore.errors import InvalidRequestError, UnknownSizeError
from boxscore.hints.search import Hint
from boxscore.output.files import check_output
from boxscore.qa.alignment import JoinOptions
from boxscore.qa.alignment.matcher import Deferred, Matcher
from boxscore.qa.alignment.pooling.pool import NO_CLASS, distinct_sizes, pool
from boxscore.qa.alignment.result import ScoredImages
from boxscore.qa.annotation_set import AnnotationSet
from boxscore.qa.conversion.class_numbers import number_classes
from boxscore.qa.conversion.losses import count_extras
from boxscore.qa.jobs.inputs import Annotators, ReadingKeywords, join_options, load_teams
from boxscore.qa.model.advice import SIZE_OPTIONS
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import UNLABELLED
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable
from boxscore.qa.report.disputes import Disputes
from boxscore.qa.report.notes import notes_on_pool
from boxscore.qa.report.ranking import Ranking, rank_annotators
from boxscore.qa.report.review import TOP
from boxscore.qa.report.scorecards import Scorecard
from boxscore.qa.scoring.consensus.consensus import Consensus


@dataclass(frozen=True, eq=False, repr=False)
class Merged:
    annotations: AnnotationSet
    """A box's confidence is the share of its image's annotators who drew it."""
    disputes: Disputes
    notes: Sequence[str]
    _ranking: Deferred[Ranking]

    @property
    def annotators(self) -> list[Scorecard]:
        """Each against the consensus of the others, worst first."""
        return self._ranking.value.annotators

    @property
    def hints(self) -> list[Hint]:
        """Conventions in which the worst annotators seem to differ from the others."""
        return self._ranking.value.hints

    def as_dict(self, top: int | None = TOP) -> dict[str, Any]:
        """Ready for JSON. `top` bounds the disputes."""
        return {
            "hints": [hint._asdict() for hint in self.hints],
            "boxes": len(self.annotations),
            "images": len(self.annotations.images),
            "disputed": self.disputes.counts,
            "lost": dict(self.annotations.unread),
            "notes": list(self.notes),
            "annotators": [one.as_dict() for one in self.annotators],
            "disputes": [one._asdict() for one in self.disputes[:top]],
        }

    def write_csv(self, path: StrPath, *, progress: Progress | None = None) -> None:
        """Writes every dispute as a row that is safe to open in a spreadsheet."""
        check_output(path, "CSV", self.annotations.files)
        self.disputes.write_csv(path, progress)

    def write_html(
        self, path: StrPath, *, images: StrPath | None = None, progress: Progress | None = None
    ) -> None:
        """Writes the disputes as one self-contained page, drawn on a folder of `images`."""
        from boxscore.qa.report.html.page import write_page
        from boxscore.qa.report.html.summaries import merge_summary

        write_page(path, merge_summary(self.as_dict(0)), self.disputes.gallery(), images, progress)

    def __repr__(self) -> str:
        return f"<Merged: {counted(len(self.annotations), 'box')}, {self.disputes!r}>"


def merge(
    annotators: Annotators,
    iou: float,
    predictions: bool,
    min_votes: int | None,
    min_share: float | None,
    keywords: ReadingKeywords,
    match: Matcher,
    progress: Progress | None,
) -> Merged:
    # These are checked before any file is read.
    compare_options("xyxy", iou)
    if min_votes is not None and not (isinstance(min_votes, Integral) and min_votes > 0):
        raise InvalidRequestError(f"min_votes is {min_votes!r:.40}; use a whole number from 1")
    if min_share is not None:
        number_between(0, 1, min_share, "min_share")
    options = join_options(keywords)
    teams = load_teams(annotators, predictions, keywords)
    consensus = Consensus(pool(teams, options, match), match, progress)

    boxes, labels = consensus.boxes(), consensus.labels()
    kept = np.flatnonzero(_is_kept(consensus, min_votes, min_share))
    kept = kept[np.argsort(boxes[kept, 0], kind="stable")]
    kept = kept[stable_order(consensus.picture[kept])]
    ids = np.zeros(len(boxes), np.int64)
    ids[kept] = np.arange(1, len(kept) + 1)
    merged, notes = _as_dataset(consensus, kept, boxes[kept], labels[0][kept], options)
    return Merged(
        AnnotationSet(replace(merged, unread=_count_unmerged(teams, consensus))),
        Disputes(consensus, boxes, labels, ids),
        notes_on_pool(consensus.pool) + _notes(consensus, min_votes or 1) + notes,
        Deferred(partial(rank_annotators, consensus, iou), match),
    )


def _is_kept(consensus: Consensus, min_votes: int | None, min_share: float | None) -> Mask:
    if min_votes is None and min_share is None:
        return consensus.is_real
    share = consensus.votes / consensus.voters
    return np.asarray(
        (consensus.votes >= (min_votes or 1)) & (share >= (min_share or 0) - TOLERANCE)
    )


def _as_dataset(
    consensus: Consensus, kept: Indices, boxes: Floats, label: Indices, options: JoinOptions
) -> tuple[Dataset, list[str]]:
    """Makes a set of the `kept` objects with these boxes and labels, and notes on its classes."""
    pooled = consensus.pool
    drawn = consensus.objects.boxes.take(consensus.first[kept])
    in_pixels = pooled.images.in_pixels[drawn.image]
    if in_pixels.any() and not in_pixels.all():
        raise UnknownSizeError(
            f"The boxes of {pooled.images.name[drawn.image[in_pixels.argmin()]]!r} are fractions, "
            f"and those of other images are pixels. Give its size with {SIZE_OPTIONS}."
        )
    # NO_CLASS is −1, and so picks the last name.
    names = [*pooled.classes, UNLABELLED] if NO_CLASS in label else pooled.classes
    classes, notes = number_classes(pooled.declared_classes, names, options)
    dataset = Dataset(
        source="the merged set",
        file_format="merged",
        files=pooled.files,
        images=replace(_merged_images(pooled.images), size=distinct_sizes(pooled)),
        boxes=BoxTable(
            image=consensus.picture[kept].astype(np.int32),
            label=encode_names(names, classes.names)[1][label],
            geometry=Geometry.of(boxes, pooled.box_format),
            ids=np.arange(1, len(kept) + 1),
            confidence=consensus.votes[kept] / consensus.voters[kept],
            crowd=drawn.crowd,
        ),
        classes=classes,
        normalized=not in_pixels.all(),
    )
    return dataset, notes


def _merged_images(images: ScoredImages) -> ImageTable:
    """Returns each image once, with whatever the first annotator to say so says about it."""
    number, count = images.number, int(images.number[-1]) + 1

    def first_known(column: Categorical) -> Categorical:
        return column.take(best_rows(number, column.codes >= 0, count))

    merged = images.take(is_first(number))
    known = {
        name: first_known(column)
        for name in ("file_name", "sequence", "frame", "split")
        if (column := getattr(images, name))
    }
    return ImageTable(
        name=merged.name,
        size=merged.size,
        coco_id=_shared_ids(images, count),
        task=merged.task,
        attributes={name: first_known(column) for name, column in images.attributes.items()},
        **known,
    )


def _shared_ids(images: ScoredImages, count: int) -> Array | None:
    """Returns COCO's id of each distinct image, or None if the inputs contradict each other."""
    if images.coco_id is None:
        return None
    has_id = images.coco_id != ("-1" if images.coco_id.dtype == object else -1)
    rows = best_rows(images.number, has_id, count)
    ids = images.coco_id[rows]
    agree = (ids[images.number] == images.coco_id)[has_id].all()
    return ids if agree and len(distinct(ids[has_id[rows]])) == has_id[rows].sum() else None


def _count_unmerged(teams: Sequence[Dataset], consensus: Consensus) -> dict[str, int]:
    """Counts what the inputs held that a merged set does not: all but boxes, classes and images."""
    of_boxes = (
        {
            what: count
            for what, count in count_extras(team).items()
            if what in ("tracks", "area") or what.startswith("attributes.")
        }
        for team in teams
    )
    passed_over = (counts for team in teams for counts in (team.skipped, team.unread))
    return add_counts([*passed_over, *of_boxes, {"invalid box": consensus.objects.invalid}])


def _notes(consensus: Consensus, min_votes: int) -> list[str]:
    objects, people = consensus.objects, np.bincount(consensus.pool.images.number)
    fate = "kept as drawn" if min_votes == 1 else "dropped"
    facts = (
        (objects.invalid, "box", "Left out {} with no area, or an impossible coordinate."),
        (objects.repeats, "box", "Left out {} that repeated another of the same annotator."),
        (
            int((people < max(2, min_votes)).sum()),
            "image",
            f"Too few annotators for a vote did {{}}, whose boxes were {fate}.",
        ),
    )
    return [text.format(counted(count, noun)) for count, noun, text in facts if count]
