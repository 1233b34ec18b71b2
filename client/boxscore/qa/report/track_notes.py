"""Turns what is wrong with track ids into findings, and into notes beside the summary."""

import numpy as np

from boxscore.core.columns import as_list, take_optional
from boxscore.core.comparison import AddedFindings
from boxscore.core.results import ABSENT, Matching
from boxscore.core.wording import counted, listed
from boxscore.qa.alignment import Alignment
from boxscore.qa.scoring.tracking.evaluation import ScoredTracks, Unscored, counted_boxes
from boxscore.qa.scoring.tracking.repeats import rank_repeats


def findings_on_ids(
    alignment: Alignment, matching: Matching, tracks: ScoredTracks | Unscored
) -> list[AddedFindings]:
    """Returns the findings of the kinds "id_switch" and "repeated_id"."""
    if alignment.candidate.track is None:
        return []
    among = counted_boxes(alignment, matching)[1]
    rank = rank_repeats(alignment.candidate, among, alignment.reference, matching.matches[:, ::-1])
    repeats = np.flatnonzero(rank)
    no_reference, no_iou = np.full(len(repeats), ABSENT), np.full(len(repeats), np.nan)
    added = [AddedFindings("repeated_id", no_reference, repeats, no_iou, {})]
    if isinstance(tracks, ScoredTracks):
        references, candidates, _, _, ious = tracks.switches
        added.append(AddedFindings("id_switch", references, candidates, ious, {}))
    return added


def notes_on_tracks(alignment: Alignment, tracks: ScoredTracks | Unscored) -> list[str]:
    """Returns notes on why tracks were not scored, on boxes without an id, and on repeated ids."""
    notes = []
    if isinstance(tracks, Unscored) and tracks.reason:
        notes.append(f"Tracks were not scored: {tracks.reason}.")
    distinct = alignment.distinct
    for side, images in (
        (distinct.reference, distinct.images),
        (alignment.candidate, alignment.images),
    ):
        if isinstance(tracks, ScoredTracks) and side.track is not None:
            is_on_frame = images.videos()[0][side.image] != ABSENT
            if count := np.count_nonzero(is_on_frame & ~side.crowd & (side.track.codes == ABSENT)):
                notes.append(
                    f"{side.source} has {counted(int(count), 'box')} with no track id. Each was "
                    "scored as a track of its own."
                )
    if isinstance(tracks, ScoredTracks) and distinct.reference.track_lengths().max(initial=0) == 1:
        notes.append(
            f"Every track of {distinct.reference.source} has a single box, so the tracking scores "
            "say nothing on ids."
        )
    return notes + _notes_on_reference_repeats(distinct)


def _notes_on_reference_repeats(alignment: Alignment) -> list[str]:
    """Returns a note that says where the reference has one id twice on a frame, if it has."""
    side, images = alignment.reference, alignment.images
    if side.track is None:
        return []
    among = ~side.crowd & (images.videos()[0][side.image] != ABSENT)
    rows = np.flatnonzero(rank_repeats(side, among, side, np.empty((0, 2), np.intp)) == 1)
    places = [
        f"track {track} on frame {frame}" + (f" of {video}" if video else "")
        for track, frame, video in zip(
            as_list(side.track.take(rows)),
            as_list(take_optional(images.frame, side.image[rows])),
            as_list(take_optional(images.sequence, side.image[rows])),
            strict=True,
        )
    ]
    note = f"{side.source} has tracks with several boxes on one frame: {listed(places)}."
    return [note] if places else []
