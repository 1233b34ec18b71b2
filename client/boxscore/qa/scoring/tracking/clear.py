"""MOTA (Bernardin and Stiefelhagen, 2008), which follows matches from frame to frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boxscore.core.assignment import TRACKEVAL_TOLERANCE
from boxscore.core.columns import take_present
from boxscore.core.jobs import image_groups
from boxscore.core.options import MATCH_IOU
from boxscore.core.results import ABSENT
from boxscore.core.runs import is_first
from boxscore.core.sorting import stable_order
from boxscore.core.types import Array, Floats, Indices, Mask
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.scoring.tracking.clips import Clips


class Switches(NamedTuple):
    """The matches at which an object gets another id, or an id moves to another object."""

    reference: Indices
    """The row of each match's box in the reference."""
    candidate: Indices
    """The row of each match's box in the candidate."""
    earlier_reference: Indices
    """The reference's box that the id was last matched with, or ABSENT if the id did not move."""
    earlier_candidate: Indices
    """The candidate's box that the object was last matched with, or ABSENT if it kept its id."""
    ious: Floats
    """The IoU of each match."""

    def take(self, rows: Indices | Mask) -> "Switches":
        """Returns the chosen switches."""
        return Switches._make(column[rows] for column in self)

    def renumbered(self, references: Indices, candidates: Indices) -> "Switches":
        """Returns a copy in which each box's row `i` is `references[i]` or `candidates[i]`."""
        return Switches(
            references[self.reference],
            candidates[self.candidate],
            take_present(references, self.earlier_reference, ABSENT),
            take_present(candidates, self.earlier_candidate, ABSENT),
            self.ious,
        )

    @staticmethod
    def concatenate(parts: "Sequence[Switches]") -> "Switches":
        """Returns the switches of all the parts, one part after another."""
        return Switches(*map(np.concatenate, zip(*parts, strict=True)))


def clear_sums(clips: Clips, match: Matcher) -> tuple[tuple[Array, ...], Switches]:
    """Returns each clip's matches, their total IoU, switches and fragments, and every switch."""
    reference, candidate, overlaps = clips.reference, clips.candidate, clips.overlaps
    pairs = overlaps.take(np.flatnonzero(overlaps.scores >= MATCH_IOU - TRACKEVAL_TOLERANCE))
    chosen = match.assign(reference.members(with_tracks=True), candidate.members(True), pairs)
    candidates, references, ious = pairs.take(chosen)
    objects, ids = reference.track.take(references), candidate.track.take(candidates)
    of_object, of_id = _previous(objects), _previous(ids)
    has_new_id = (of_object != ABSENT) & (ids.take(of_object) != ids)
    has_new_object = (of_id != ABSENT) & (objects.take(of_id) != objects)

    # TrackEval passes over a frame on which one side has no box, so no object is lost there.
    first_candidates = image_groups(candidate.frame, reference.frame)[:, 0]
    step = first_candidates.searchsorted(candidates, "right")
    was_lost = (of_object != ABSENT) & (step - step.take(of_object) > 1)

    at = np.flatnonzero(has_new_id | has_new_object)
    switches = Switches(
        references[at],
        candidates[at],
        np.where(has_new_object[at], references[of_id[at]], ABSENT),
        np.where(has_new_id[at], candidates[of_object[at]], ABSENT),
        ious[at],
    )
    sums = (
        clips.total(objects),
        clips.total(objects, ious),
        clips.total(objects[has_new_id]),
        clips.total(objects[was_lost]),
    )
    return sums, switches.renumbered(reference.rows, candidate.rows)


def _previous(tracks: Indices) -> Indices:
    """Returns for each row the last earlier row of the same track, or ABSENT."""
    order, previous = stable_order(tracks), np.empty(len(tracks), np.intp)
    previous[order] = np.where(is_first(tracks.take(order)), ABSENT, np.roll(order, 1))
    return previous
