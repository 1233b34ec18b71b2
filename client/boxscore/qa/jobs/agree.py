"""From the work of several annotators to an `Agreement`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from boxscore.core.options import compare_options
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
from boxscore.qa.jobs.inputs import Annotators, ReadingKeywords, join_options, load_teams
from boxscore.qa.report.agreement import Agreement, AnnotatorPair, DisputedImage
from boxscore.qa.report.html.dispute_items import box_keys, disagreements
from boxscore.qa.report.notes import hints_on, notes_on_pool
from boxscore.qa.report.ranking import rank_annotators
from boxscore.qa.scoring.consensus.consensus import Consensus

FEW_ANNOTATORS = 10
"""With more, only pairs that share an image are listed, and only the worst get hints."""
HINT_PAIRS, HINT_IMAGES = 10, 10
_BOXES_AT_A_TIME = 1 << 17


def agree(
    annotators: Annotators,
    iou: float,
    predictions: bool,
    keywords: ReadingKeywords,
    match: Matcher,
    progress: Progress | None,
) -> Agreement:
    compare_options("xyxy", iou)  # Checked before any file is read.
    options = join_options(keywords)
    work = pool(load_teams(annotators, predictions, keywords), options, match)
    names, done_by = list(work.images.annotator.values), work.images.annotator.codes
    # Every two annotators of an image, as places in `work.images.name`.
    places = np.arange(len(done_by))
    later = work.images.number.searchsorted(work.images.number, "right") - places - 1
    first, second = places.repeat(later), joined_ranges(places + 1, later)
    parts, unmatched = zip(*_outcomes(work, first, second, iou, match, progress), strict=True)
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
    for at in _worth_hints(pairs, len(names)):
        both = _paired(work, first[pair == at], second[pair == at])
        pairs[at] = pairs[at]._replace(hints=hints_on(both, both.matched(match, iou)))
    if len(names) <= FEW_ANNOTATORS:
        found = {one[:2]: one for one in pairs}
        pairs = [found.get(two, AnnotatorPair(*two)) for two in combinations(names, 2)]

    consensus = Consensus(work, match)
    ranking = rank_annotators(consensus, iou, match, hinted=0).annotators
    by_image = tallies.summed(work.images.number[first], len(work.distinct.images))
    counts, each = by_image.fp + by_image.fn, by_image.each()
    worst = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    disputes = [DisputedImage(work.distinct.images.name[at], each[at]) for at in worst.tolist()]
    gallery = partial(disagreements, consensus, np.concatenate(unmatched), worst)
    return Agreement(names, iou, pairs, disputes, notes_on_pool(work), ranking, by_image, gallery)


def _paired(work: Alignment, first: Indices, second: Indices) -> Alignment:
    """A crowd is an ordinary box here, or the first annotator's would excuse the second's boxes."""
    both = work.on(second)
    ours, theirs = (
        replace(side, crowd=np.zeros_like(side.crowd))
        for side in (work.candidate.on(first), both.candidate)
    )
    in_pixels = both.images.in_pixels & work.images.in_pixels[first]
    images = replace(both.images, in_pixels=in_pixels)
    return without_lacking_classes(replace(both, reference=ours, candidate=theirs, images=images))


def _outcomes(
    work: Alignment,
    first: Indices,
    second: Indices,
    iou: float,
    match: Matcher,
    progress: Progress | None,
) -> Iterator[tuple[Tallies, Indices]]:
    """Of some pairs at a time: their tallies, and the keys of their unmatched boxes."""
    boxes = np.bincount(work.candidate.image, minlength=len(work.images))
    for some in batches_by_cost(1 + boxes[first] + boxes[second], _BOXES_AT_A_TIME):
        both = _paired(work, first[some], second[some])
        matching = both.matched(match, iou)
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
    """By image. Neither annotator is right, so the first's copies and invalid boxes count too."""
    kinds, _, references, candidates = matching.findings.T
    is_invalid = (kinds == FINDING_KINDS["invalid"]) & (references != ABSENT)
    own = np.setdiff1d(references[is_invalid], references[is_invalid & (candidates != ABSENT)])
    rows = np.append(own, references[kinds == FINDING_KINDS["reference_duplicate"]])
    tallies, images = alignment.tallies(matching), alignment.reference.image[rows]
    return tallies._replace(fn=tallies.fn + np.bincount(images, minlength=len(tallies.fn)))


def _worth_hints(pairs: list[AnnotatorPair], people: int) -> list[int]:
    if people <= FEW_ANNOTATORS:
        return list(range(len(pairs)))
    ample = (
        at for at, one in enumerate(pairs) if one.images >= HINT_IMAGES and one.tally.f1 is not None
    )
    return sorted(ample, key=lambda at: pairs[at].tally.f1 or 0)[:HINT_PAIRS]
