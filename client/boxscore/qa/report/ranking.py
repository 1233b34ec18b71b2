"""Ranks annotators by how well they agree with the rest of their team."""

from typing import NamedTuple

import numpy as np

from boxscore.core.attributes import ComparedAttribute
from boxscore.core.results import ABSENT
from boxscore.core.subsets import batches_by_cost
from boxscore.core.types import Indices
from boxscore.hints.search import Hint
from boxscore.qa.alignment import Alignment
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.report.notes import hints_on
from boxscore.qa.report.scorecards import AnnotatorSums, Scorecard
from boxscore.qa.scoring.consensus.consensus import Consensus
from boxscore.qa.scoring.consensus.objects import PAIRS_AT_A_TIME

HINTED = 3
"""How many of the worst annotators are searched for hints. Someone who follows another convention
is among the worst."""


class Ranking(NamedTuple):
    """The annotators' scorecards, worst first, and hints on conventions that the worst follow."""

    annotators: list[Scorecard]
    hints: list[Hint]


def rank_annotators(consensus: Consensus, match: Matcher, hinted: int = HINTED) -> Ranking:
    """Scores each annotator against the consensus of the others, on the images that they share.

    At most `hinted` of the worst annotators are searched for hints.
    """
    pool, images = consensus.pool, consensus.objects.image_order
    (names, done_by), number = pool.images.annotator, pool.images.number
    images = images[np.bincount(number)[number[images]] > 1]
    # Each annotator's view of an image is made from all boxes on it.
    costs = 1 + np.bincount(number[pool.candidate.image], minlength=len(number))[number]
    sums = []
    for some in batches_by_cost(costs[images], PAIRS_AT_A_TIME):
        batch = consensus.against_the_others(images[some])
        sums.append(_sums_on(consensus, batch, match))
    cards, hints = AnnotatorSums.total(sums).scorecards(list(names)), []
    for card in cards[: min(hinted, len(cards) // 2)]:
        places = np.flatnonzero(done_by[images] == list(names).index(card.name))
        places, extent = sample_for_hints(places, costs[images[places]])
        own = batch.on(places) if len(sums) == 1 else consensus.against_the_others(images[places])
        preface = f"Taking the others as the reference and {card.name} as the candidate"
        preface = f"{preface}, {extent}" if extent else preface
        hints += hints_on(own, own.matched(match, consensus.criteria), preface)
    return Ranking(cards, hints)


def sample_for_hints(images: Indices, costs: Indices) -> tuple[Indices, str]:
    """Returns the images to search for hints, and words that say so if those are only a sample.

    A convention shows on any sample, so a search of more than one batch would only take memory.
    """
    step = 1 + int(costs.sum()) // PAIRS_AT_A_TIME
    return images[::step], f"on one image in {step:,}" if step > 1 else ""


def _sums_on(consensus: Consensus, alignment: Alignment, match: Matcher) -> AnnotatorSums:
    """Scores the work in one of the consensus's comparisons `against_the_others`."""
    matching = alignment.matched(match, consensus.criteria)
    (references, candidates), boxes = matching.matches.T, alignment.candidate
    person, compared = alignment.images.annotator.codes[boxes.image[candidates]], {}
    for name, attribute in consensus.attributes.items():
        wanted = alignment.reference.attributes[name].take(references)
        given = attribute.meaning.take(boxes.position[candidates])
        is_compared = (wanted.codes != ABSENT) & attribute.is_given_by[person]
        differs = is_compared & (wanted.codes != given.codes)
        compared[name] = ComparedAttribute(wanted, given, is_compared, differs)
    table = alignment.table(matching).with_attributes(compared)
    return AnnotatorSums.of(alignment, table, alignment.tallies(matching))
