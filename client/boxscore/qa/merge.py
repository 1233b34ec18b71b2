"""From the work of several annotators to one set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from boxscore.core.groups import encode_names, stable_order
from boxscore.core.options import TIE, compare_options, number_between
from boxscore.core.types import Floats, Indices, Mask, Progress, StrPath
from boxscore.core.wording import counted
from boxscore.errors import InvalidRequestError, UnknownSizeError
from boxscore.hints.search import Hint
from boxscore.qa.alignment.pool import NO_CLASS, picture_sizes, pool
from boxscore.qa.alignment.sizes import SIZE_OPTIONS
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import UNLABELLED, to_stored_format
from boxscore.qa.consensus.consensus import Consensus
from boxscore.qa.consensus.disputes import Disputes
from boxscore.qa.consensus.ranking import Ranking, rank_annotators
from boxscore.qa.formats.coco.ids import with_ids_of
from boxscore.qa.inputs import Annotators, ReadingKeywords, join_options, load_teams
from boxscore.qa.matcher import Deferred, Matcher
from boxscore.qa.output import check_output
from boxscore.qa.report.notes import notes_on_pool
from boxscore.qa.report.review import TOP
from boxscore.qa.report.scorecards import Scorecard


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
    annotations = _as_set(consensus, kept, boxes[kept], labels[0][kept])
    annotations = replace(annotations, has_labels=any(team.has_labels for team in teams))
    return Merged(
        with_ids_of(teams, annotations)
        if any(one.format == "coco" for one in teams)
        else annotations,
        Disputes(consensus, boxes, labels, ids),
        notes_on_pool(consensus.pool) + _notes(consensus, min_votes or 1),
        Deferred(partial(rank_annotators, consensus, iou), match),
    )


def _is_kept(consensus: Consensus, min_votes: int | None, min_share: float | None) -> Mask:
    if min_votes is None and min_share is None:
        return consensus.is_real
    share = consensus.votes / consensus.voters
    return np.asarray((consensus.votes >= (min_votes or 1)) & (share >= (min_share or 0) - TIE))


def _as_set(consensus: Consensus, kept: Indices, boxes: Floats, label: Indices) -> AnnotationSet:
    pool, image = consensus.pool, consensus.picture[kept].astype(np.int32)
    first = pool.picture.searchsorted(np.arange(pool.picture[-1] + 1))
    drawn = consensus.objects.boxes.take(consensus.first[kept])
    in_pixels = pool.in_pixels[drawn.image]
    if in_pixels.any() and not in_pixels.all():
        raise UnknownSizeError(
            f"The boxes of {pool.images[drawn.image[in_pixels.argmin()]]!r} are fractions, and "
            f"those of other images are pixels. Give its size with {SIZE_OPTIONS}."
        )
    names = [*pool.classes, *[UNLABELLED] * (NO_CLASS in label)]
    classes, number = encode_names(
        names, sorted({*pool.declared_classes} - {UNLABELLED} | {*names})
    )
    return AnnotationSet(
        source="the merged set",
        format="merged",
        files=pool.files,
        images=[pool.images[at] for at in first.tolist()],
        sizes=picture_sizes(pool),
        classes=classes,
        image=image,
        label=number[label],
        boxes=to_stored_format(boxes, pool.format),
        normalized=not in_pixels.all(),
        ids=np.arange(1, len(kept) + 1),
        confidence=consensus.votes[kept] / consensus.voters[kept],
        crowd=drawn.crowd,
    )


def _notes(consensus: Consensus, min_votes: int) -> list[str]:
    objects, people = consensus.objects, np.bincount(consensus.pool.picture)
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
