"""Who agrees least with the rest."""

from typing import NamedTuple

import numpy as np

from boxscore.hints.search import Hint
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.report.notes import hints_on
from boxscore.qa.report.scorecards import Scorecard, scorecards
from boxscore.qa.scoring.consensus.consensus import Consensus

HINTED = 3
"""Someone who follows another convention is among the worst, so only so many are looked at."""


class Ranking(NamedTuple):
    annotators: list[Scorecard]
    hints: list[Hint]


def rank_annotators(
    consensus: Consensus, iou: float, match: Matcher, hinted: int = HINTED
) -> Ranking:
    alignment = consensus.against_the_others()
    matching = alignment.matched(match, iou)
    cards = scorecards(alignment, alignment.table(matching), alignment.tallies(matching))
    names, done_by = alignment.images.annotator
    hints = []
    for card in cards[: min(hinted, len(cards) // 2)]:
        own = alignment.on(np.flatnonzero(done_by == list(names).index(card.name)))
        lead = f"Taking the others as the reference and {card.name} as the candidate"
        hints += hints_on(own, own.matched(match, iou), lead)
    return Ranking(cards, hints)
