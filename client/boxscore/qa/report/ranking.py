"""Ranks annotators by how well they agree with the rest of their team."""

from typing import NamedTuple

import numpy as np

from boxscore.core.criteria import Criteria
from boxscore.hints.search import Hint
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.report.notes import hints_on
from boxscore.qa.report.scorecards import Scorecard, scorecards
from boxscore.qa.scoring.consensus.consensus import Consensus

HINTED = 3
"""How many of the worst annotators are searched for hints. Someone who follows another convention
is among the worst."""


class Ranking(NamedTuple):
    """The annotators' scorecards, worst first, and hints on conventions that the worst follow."""

    annotators: list[Scorecard]
    hints: list[Hint]


def rank_annotators(
    consensus: Consensus, criteria: Criteria, match: Matcher, hinted: int = HINTED
) -> Ranking:
    """Scores each annotator against the consensus of the others, matching boxes by the criteria.

    At most `hinted` of the worst annotators are searched for hints.
    """
    alignment = consensus.against_the_others()
    matching = alignment.matched(match, criteria)
    cards = scorecards(alignment, alignment.table(matching), alignment.tallies(matching))
    names, done_by = alignment.images.annotator
    hints = []
    for card in cards[: min(hinted, len(cards) // 2)]:
        own = alignment.on(np.flatnonzero(done_by == list(names).index(card.name)))
        preface = f"Taking the others as the reference and {card.name} as the candidate"
        hints += hints_on(own, own.matched(match, criteria), preface)
    return Ranking(cards, hints)
