"""Runs `merge`, which makes one set from the work of several annotators."""

from dataclasses import replace
from functools import partial
from numbers import Integral

import numpy as np

from boxscore.core.options import TOLERANCE, number_between
from boxscore.core.sorting import stable_order
from boxscore.core.types import Mask, Progress
from boxscore.core.wording import counted
from boxscore.errors import InvalidRequestError
from boxscore.qa.alignment.matcher import Deferred, Matcher
from boxscore.qa.alignment.pooling.pool import pool
from boxscore.qa.annotation_set import AnnotationSet
from boxscore.qa.jobs.inputs import Annotators, MergeKeywords, join_options, load_teams
from boxscore.qa.jobs.merged_set import count_unmerged, merged_dataset
from boxscore.qa.jobs.spec import criteria_of, with_spec
from boxscore.qa.report.disputes import Disputes
from boxscore.qa.report.merged import Merged
from boxscore.qa.report.notes import notes_on_pool
from boxscore.qa.report.ranking import rank_annotators
from boxscore.qa.scoring.consensus.consensus import Consensus


def merge(
    annotators: Annotators,
    keywords: MergeKeywords,
    match: Matcher,
    progress: Progress | None,
) -> Merged:
    """Reads several annotators' work, votes on each object, and returns the merged set.

    `Client.merge` describes the arguments. `match` finds the overlaps, in this process or in a
    service.
    """
    # These are checked before any file is read.
    keywords = with_spec(keywords, MergeKeywords)
    criteria = criteria_of(keywords)
    min_votes, min_share = keywords.get("min_votes"), keywords.get("min_share")
    if min_votes is not None and not (isinstance(min_votes, Integral) and min_votes > 0):
        raise InvalidRequestError(f"min_votes is {min_votes!r:.40}; use a whole number from 1")
    if min_share is not None:
        number_between(0, 1, min_share, "min_share")
    options = join_options(keywords)
    teams = load_teams(annotators, bool(keywords.get("predictions")), keywords)
    consensus = Consensus(pool(teams, options, match), match, progress)

    boxes, labels = consensus.boxes(), consensus.labels()
    kept = np.flatnonzero(_is_kept(consensus, min_votes, min_share))
    kept = kept[np.argsort(boxes[kept, 0], kind="stable")]
    kept = kept[stable_order(consensus.image_number[kept])]
    ids = np.zeros(len(boxes), np.int64)
    ids[kept] = np.arange(1, len(kept) + 1)
    merged, notes = merged_dataset(consensus, kept, boxes[kept], labels[0][kept], options)
    return Merged(
        AnnotationSet(replace(merged, unread=count_unmerged(teams, consensus))),
        Disputes(consensus, boxes, labels, ids),
        notes_on_pool(consensus.pool) + _notes(consensus, min_votes or 1) + notes,
        Deferred(partial(rank_annotators, consensus, criteria), match),
    )


def _is_kept(consensus: Consensus, min_votes: int | None, min_share: float | None) -> Mask:
    """Tells for each object whether enough annotators drew it to go into the merged set.

    With neither minimum given, the consensus decides by its weighted vote.
    """
    if min_votes is None and min_share is None:
        return consensus.is_real
    share = consensus.votes / consensus.voters
    return np.asarray(
        (consensus.votes >= (min_votes or 1)) & (share >= (min_share or 0) - TOLERANCE)
    )


def _notes(consensus: Consensus, min_votes: int) -> list[str]:
    """Returns sentences on the boxes that were left out, and on images with too few annotators."""
    objects, people = consensus.objects, np.bincount(consensus.pool.images.number)
    fate = "kept as drawn" if min_votes == 1 else "dropped"
    facts = (
        (objects.invalid, "box", "Left out {} with no area, or an impossible coordinate."),
        (objects.repeats, "box", "Left out {} that repeated another of the same annotator."),
        (
            int((people < max(2, min_votes)).sum()),
            "image",
            f"Too few annotators for a vote worked on {{}}, whose boxes were {fate}.",
        ),
    )
    return [text.format(counted(count, noun)) for count, noun, text in facts if count]
