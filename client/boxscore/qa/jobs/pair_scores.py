"""Scores pairs of annotators on an image so that neither counts as the one who is right."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boxscore.core.attributes import ComparedAttribute
from boxscore.core.columns import Categorical
from boxscore.core.criteria import Criteria
from boxscore.core.results import ABSENT, Matching
from boxscore.core.tally import Tallies
from boxscore.core.types import Indices, Mask, Progress
from boxscore.core.vocabulary import FINDING_KINDS
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.pooling.attributes import TeamAttribute
from boxscore.qa.alignment.pooling.pairs import ImagePairs
from boxscore.qa.report.scorecards import AttributeCounts
from boxscore.qa.scoring.consensus.consensus import Consensus
from boxscore.qa.scoring.consensus.excuses import are_excused, reasons_to_excuse


class PairScores(NamedTuple):
    """The results of comparing every two annotators of each image."""

    tallies: Tallies
    """The counts of each pair of annotators on each image."""
    attributes: dict[str, AttributeCounts]
    """The counts of each attribute, with a group for each pair of annotators."""
    differences: Indices
    """How many values of attributes differ on each distinct image."""
    matched: Indices
    """The number of pairs in which each box of the pool is the first of a match."""
    unmatched: Indices
    """The number of pairs in which each box of the pool counts as unmatched."""
    is_excused: Mask
    """Whether the spec excused each box of the pool in some pair."""
    differing: list[Mask]
    """A mask for each attribute, of the pool's boxes that have a match with another value."""


class _PairMatching(NamedTuple):
    """How the boxes of some pairs of annotators match. Boxes go by their rows in the pool."""

    tallies: Tallies
    """The counts of each pair: `fn` has the first's unmatched boxes, and `fp` the second's."""
    matches: Indices
    """The M×2 boxes that match."""
    pair: Indices
    """The index of each match's pair."""
    unmatched: Indices
    """The boxes that count as unmatched, once for each pair in which they do."""
    excused: Indices
    """The unmatched boxes that the spec excuses."""


def score_pairs(
    consensus: Consensus,
    image_pairs: ImagePairs,
    pair: Indices,
    pair_count: int,
    match: Matcher,
    progress: Progress | None,
) -> PairScores:
    """Compares the two annotators of each of `image_pairs`, whose index among all is in `pair`."""
    pool, attributes = consensus.pool, consensus.attributes
    number, count = pool.images.number, len(pool.candidate)
    matched, unmatched = np.zeros((2, count), np.int16)
    is_excused, *differing = np.zeros((1 + len(attributes), count), bool)
    differences, tallies = np.zeros(number[-1] + 1, int), []
    parts: dict[str, list[AttributeCounts]] = {name: [] for name in attributes}
    for some in image_pairs.batches(pool):
        found = _match_pairs(pool, image_pairs.take(some), consensus.criteria, match)
        tallies.append(found.tallies)
        np.add.at(matched, found.matches[:, 0], np.int16(1))
        np.add.at(unmatched, found.unmatched, np.int16(1))
        is_excused[found.excused] = True
        for (name, attribute), differs in zip(attributes.items(), differing, strict=True):
            compared = _compare_values(pool, attribute, found.matches)
            parts[name].append(AttributeCounts.of(compared, pair[some][found.pair], pair_count))
            boxes = found.matches[compared.differs]
            differs[boxes] = True
            np.add.at(differences, number[pool.candidate.image[boxes[:, 0]]], 1)
        if progress:
            progress(int(some[-1]) + 1, len(pair))
    return PairScores(
        Tallies(*map(np.concatenate, zip(*tallies, strict=True))),
        {name: AttributeCounts.total(one) for name, one in parts.items()},
        *(differences, matched, unmatched, is_excused),
        differing,
    )


def _match_pairs(
    pool: Alignment, pairs: ImagePairs, criteria: Criteria, match: Matcher
) -> _PairMatching:
    """Matches the boxes of each pair. A region of either annotator excuses the boxes of both."""
    both = pairs.comparison(pool, criteria)
    are_regions = criteria.numbered(both.classes).are_regions
    sides = [both.reference, both.candidate]
    regions = Side.concat([side.take(are_regions(side.label)) for side in sides])
    if len(regions):
        sides = [side.take(~are_regions(side.label)) for side in sides]
        both = replace(both, reference=sides[0], candidate=sides[1])
    # The engine would excuse the two sides' boxes by different rules, so it excuses none here.
    per_class = {
        name: {key: value for key, value in own.items() if key != "min_size"}
        for name, own in criteria.per_class.items()
    }
    matching = both.matched(match, Criteria(*criteria[:2], per_class=per_class))

    counts, unmatched, excused = [], [], []
    for side, (valid, invalid) in zip(sides, _unmatched(matching), strict=True):
        is_excused = np.zeros(len(valid), bool)
        if reasons_to_excuse(criteria):
            is_excused = are_excused(side.take(valid), regions, both, criteria, match)
        rows = np.append(valid[~is_excused], invalid)
        counts.append(np.bincount(side.image[rows], minlength=len(both.images)))
        unmatched.append(side.position[rows])
        excused.append(side.position[valid[is_excused]])
    references, candidates = matching.matches.T
    return _PairMatching(
        both.tallies(matching)._replace(fn=counts[0], fp=counts[1]),
        np.column_stack([sides[0].position[references], sides[1].position[candidates]]),
        sides[0].image[references],
        np.concatenate(unmatched),
        np.concatenate(excused),
    )


def _compare_values(
    pool: Alignment, attribute: TeamAttribute, matches: Indices
) -> ComparedAttribute:
    """Compares an attribute on M×2 boxes of the pool, so that the order of the two plays no part.

    A match is compared if both annotators use the attribute, and either gave this box a value.
    """
    person = pool.images.annotator.codes[pool.candidate.image[matches]]
    is_compared = attribute.is_given_by[person].all(axis=1)
    is_compared &= (attribute.spelling.codes[matches] != ABSENT).any(axis=1)
    texts, codes = attribute.meaning
    # As unsigned, ABSENT is the highest code, so that no value comes second.
    one, other = np.sort(codes[matches].view(np.uint32)).view(np.int32).T
    values = Categorical(texts, one), Categorical(texts, other)
    return ComparedAttribute(*values, is_compared, is_compared & (one != other))


def _unmatched(matching: Matching) -> list[tuple[Indices, Indices]]:
    """Returns each side's valid and invalid boxes that have no match.

    Neither annotator is right, so the first one's repeated and invalid boxes count too. An invalid
    box that both have counts for neither.
    """
    kinds, _, references, candidates = matching.findings.T
    is_invalid = kinds == FINDING_KINDS["invalid"]
    missed, false = matching._replace(findings=matching.findings[~is_invalid]).unmatched()
    repeats = references[kinds == FINDING_KINDS["reference_duplicate"]]
    own = np.setdiff1d(
        references[is_invalid & (candidates == ABSENT)],
        references[is_invalid & (candidates != ABSENT)],
    )
    return [
        (np.append(missed, repeats), own),
        (false, candidates[is_invalid & (references == ABSENT)]),
    ]
