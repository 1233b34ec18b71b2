"""IDF1 (Ristani and others, 2016), which pairs whole tracks one to one."""

import numpy as np

from boxscore.core.assignment import Members
from boxscore.core.options import MATCH_IOU
from boxscore.core.results import SparseScores
from boxscore.core.types import Array
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.scoring.tracking.clips import Clips


def identity_matches(clips: Clips, match: Matcher) -> Array:
    """Counts for each clip the most boxes that can match, if each track has one partner."""
    links = clips.links
    # Here alone TrackEval allows nothing for rounding.
    frames = np.bincount(links.of_overlap, clips.overlaps.scores >= MATCH_IOU, len(links.reference))
    pairs = SparseScores(links.candidate, links.reference, frames.astype(float)).take(frames > 0)
    reference, candidate = (Members(one.track_clip) for one in (clips.reference, clips.candidate))
    chosen = pairs.take(match.assign(reference, candidate, pairs, any_best=True))
    return clips.total(chosen.columns, chosen.scores)
