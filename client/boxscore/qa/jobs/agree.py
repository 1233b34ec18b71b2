"""Runs `agree`, which compares every two annotators on the images that both annotated."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from boxscore.core.criteria import Criteria
from boxscore.core.results import ABSENT, Matching
from boxscore.core.runs import joined_ranges
from boxscore.core.sorting import distinct
from boxscore.core.subsets import batches_by_cost
from boxscore.core.tally import Tallies
from boxscore.core.types import Indices, Progress
from boxscore.core.vocabulary import FINDING_KINDS
from boxscore.qa.alignment import Alignment
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.pooling.pool import pool, without_lacking_classes
from boxscore.qa.jobs.inputs import AgreeKeywords, Annotators, join_options, load_teams
from boxscore.qa.jobs.spec import criteria_of, with_spec
from boxscore.qa.report.agreement import Agreement, AnnotatorPair, DisputedImage
from boxscore.qa.report.html.dispute_items import box_keys, disagreement_items
from boxscore.qa.report.notes import hints_on, notes_on_pool
from boxscore.qa.report.ranking import rank_annotators
from boxscore.qa.scoring.consensus.consensus import Consensus

FEW_ANNOTATORS = 10
"""The largest team for which every pair is listed and searched for hints. A larger team lists only
the pairs that share an image."""
HINT_PAIRS, HINT_IMAGES = 10, 10
"""How many of a large team's worst pairs are searched for hints, and how many images such a pair
must share."""
_BOXES_AT_A_TIME = 1 << 17
"""About how many boxes are matched in one batch, which bounds the memory that it takes."""


def agree(
    annotators: Annotators,
    keywords: AgreeKeywords,
    match: Matcher,
    progress: Progress | None,
) -> Agreement:
    """Reads several annotators' work, and measures how well each two of them agree.

    `Client.agree` describes the arguments. `match` does the matching, in this process or in a
    service.
    """
    # These are checked before any file is read.
    keywords = with_spec(keywords, AgreeKeywords)
    criteria, options = criteria_of(keywords), join_options(keywords)
    teams = load_teams(annotators, bool(keywords.get("predictions")), keywords)
    pooled = pool(teams, options, match)
    names, done_by = list(pooled.images.annotator.values), pooled.images.annotator.codes
    # Every two annotators of an image, as rows of `pooled.images`.
    places = np.arange(len(done_by))
    later = pooled.images.number.searchsorted(pooled.images.number, "right") - places - 1
    first, second = places.repeat(later), joined_ranges(places + 1, later)
    parts, unmatched = zip(
        *_match_pairs(pooled, first, second, criteria, match, progress), strict=True
    )
    tallies = Tallies(*map(np.concatenate, zip(*parts, strict=True)))

    keys, pair, images = np.unique(
        done_by[first].astype(np.int64) << 32 | done_by[second], False, True, True
    )
    totals = zip(
        keys.tolist(), images.tolist(), tallies.summed(pair, len(keys)).each(), strict=True
    )
    pairs = [
        AnnotatorPair(names[key >> 32], names[key & 0xFFFFFFFF], shared, tally)
        for key, shared, tally in totals
    ]
    for at in _pairs_worth_hints(pairs, len(names)):
        both = _as_comparison(pooled, first[pair == at], second[pair == at])
        pairs[at] = pairs[at]._replace(hints=hints_on(both, both.matched(match, criteria)))
    if len(names) <= FEW_ANNOTATORS:
        found = {one[:2]: one for one in pairs}
        pairs = [found.get(two, AnnotatorPair(*two)) for two in combinations(names, 2)]

    consensus = Consensus(pooled, match)
    ranking = rank_annotators(consensus, criteria, match, hinted=0).annotators
    by_image = tallies.summed(pooled.images.number[first], len(pooled.distinct.images))
    counts, each = by_image.fp + by_image.fn, by_image.each()
    worst = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    disputes = [DisputedImage(pooled.distinct.images.name[at], each[at]) for at in worst.tolist()]
    review_items = partial(disagreement_items, consensus, np.concatenate(unmatched), worst)
    return Agreement(
        names, criteria.iou, pairs, disputes, notes_on_pool(pooled), ranking, by_image, review_items
    )


def _as_comparison(pooled: Alignment, first: Indices, second: Indices) -> Alignment:
    """Sets up pairs of rows of the pool's images as a comparison, with `first` as the reference.

    A crowd becomes an ordinary box, or the first annotator's crowd would excuse the second's boxes.
    """
    both = pooled.on(second)
    reference, candidate = (
        replace(side, crowd=np.zeros_like(side.crowd))
        for side in (pooled.candidate.on(first), both.candidate)
    )
    in_pixels = both.images.in_pixels & pooled.images.in_pixels[first]
    images = replace(both.images, in_pixels=in_pixels)
    return without_lacking_classes(
        replace(both, reference=reference, candidate=candidate, images=images)
    )


def _match_pairs(
    pooled: Alignment,
    first: Indices,
    second: Indices,
    criteria: Criteria,
    match: Matcher,
    progress: Progress | None,
) -> Iterator[tuple[Tallies, Indices]]:
    """Matches the boxes of each row in `first` with those of its row in `second`, in batches.

    For each batch it yields the tally of each pair, and the `box_keys` of the unmatched boxes.
    """
    boxes = np.bincount(pooled.candidate.image, minlength=len(pooled.images))
    for some in batches_by_cost(1 + boxes[first] + boxes[second], _BOXES_AT_A_TIME):
        both = _as_comparison(pooled, first[some], second[some])
        matching = both.matched(match, criteria)
        sides = zip(
            (both.reference, both.candidate), (first, second), matching.unmatched(), strict=True
        )
        keys = [
            box_keys(own[some][side.image[rows]], side.position[rows]) for side, own, rows in sides
        ]
        yield _mutual_tallies(both, matching), distinct(np.concatenate(keys))
        if progress:
            progress(int(some[-1]) + 1, len(first))


def _mutual_tallies(alignment: Alignment, matching: Matching) -> Tallies:
    """Counts matched and unmatched boxes on each image, treating both sides alike.

    Neither annotator is right, so the first one's repeated and invalid boxes count as unmatched
    too.
    """
    kinds, _, references, candidates = matching.findings.T
    is_invalid = (kinds == FINDING_KINDS["invalid"]) & (references != ABSENT)
    own = np.setdiff1d(references[is_invalid], references[is_invalid & (candidates != ABSENT)])
    rows = np.append(own, references[kinds == FINDING_KINDS["reference_duplicate"]])
    tallies, images = alignment.tallies(matching), alignment.reference.image[rows]
    return tallies._replace(fn=tallies.fn + np.bincount(images, minlength=len(tallies.fn)))


def _pairs_worth_hints(pairs: list[AnnotatorPair], annotator_count: int) -> list[int]:
    """Returns the indices of the pairs to search for hints: all, or a large team's worst."""
    if annotator_count <= FEW_ANNOTATORS:
        return list(range(len(pairs)))
    ample = (
        at for at, one in enumerate(pairs) if one.images >= HINT_IMAGES and one.tally.f1 is not None
    )
    return sorted(ample, key=lambda at: pairs[at].tally.f1 or 0)[:HINT_PAIRS]
