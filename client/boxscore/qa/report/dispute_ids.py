"""Gives each dispute of a merge an id, which every run with the same question shares."""

import numpy as np

from boxscore.core.columns import Categorical
from boxscore.core.results import ABSENT
from boxscore.core.runs import is_first
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.report.dispute_kinds import MERGE_MEANINGS, DisputeKind, DisputeTable
from boxscore.qa.report.finding_ids import Hashes, hash_findings
from boxscore.qa.scoring.consensus.consensus import Consensus, Poll


def hash_disputes(consensus: Consensus, poll: Poll, disputes: DisputeTable) -> Hashes:
    """Returns a distinct number for each dispute, which `id_texts` spells as an id.

    It comes from the image, the boxes that were drawn, and the two choices. The merged box plays no
    part, since it moves a little with the annotators' work on other images.
    """
    pool = consensus.pool
    members, dispute = consensus.members(disputes.object)
    drawn = pool.candidate.coordinates[consensus.objects.rows[members]]
    starts = np.flatnonzero(is_first(dispute))
    extremes = [
        Geometry(coordinates=pick.reduceat(drawn, starts), box_format=pool.box_format)
        for pick in (np.minimum, np.maximum)
    ]
    image = pool.images.number.searchsorted(consensus.image_number[disputes.object])
    texts = [
        Categorical(pool.images.name, image),
        Categorical(list(MERGE_MEANINGS), disputes.kind),
        Categorical(list(consensus.attributes), disputes.attribute),
        *choices_of(consensus, poll, disputes),
    ]
    return hash_findings(texts, extremes)


def choices_of(consensus: Consensus, poll: Poll, disputes: DisputeTable) -> list[Categorical]:
    """Returns the class or the value that won each dispute's vote, and then its runner-up.

    A dispute on whether an object is there has the object's class, and no runner-up.
    """
    lists = [consensus.pool.classes, *(one.meaning.values for one in consensus.attributes.values())]
    texts = [text for one in lists for text in one]
    start = np.cumsum([0, *map(len, lists)])[disputes.attribute + 1]
    votes = poll.attributes.values()
    winner = disputes.pick(poll.label.winner, [one.winner for one in votes])
    runner_up = disputes.pick(poll.label.runner_up, [one.runner_up for one in votes])
    runner_up[disputes.kind == DisputeKind.NOT_KEPT] = ABSENT
    return [
        Categorical(texts, np.where(one == ABSENT, ABSENT, start + one))
        for one in (winner, runner_up)
    ]
