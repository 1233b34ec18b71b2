"""Lays out each track that has findings along the frames of its video."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from boxscore.core.columns import as_list
from boxscore.core.runs import rows_with
from boxscore.core.sorting import stable_order
from boxscore.core.types import Indices
from boxscore.core.wording import counted
from boxscore.qa.alignment import Side
from boxscore.qa.report.findings import Findings
from boxscore.qa.report.html.content import Span, Timeline, TimelinePanel
from boxscore.qa.report.track_findings import TrackFinding
from boxscore.qa.report.track_sentences import TrackId
from boxscore.qa.scoring.tracking.timelines import Timelines

MOST_TRACKS, MOST_SPANS = 300, 100
"""The most timelines on a page, and the most findings or stretches of frames on one of them."""


def track_name(row: TrackFinding, has_team: bool, is_check: bool) -> str | None:
    """Names the track that a track finding follows, or returns None if it follows none."""
    side, track = _followed_track(row, is_check)
    if row.first_frame is None or track is None:
        return None
    owner = "" if side == "candidate" else "model's " if is_check else "reference's "
    name = f"{owner}track {track}"
    return " · ".join(filter(None, (row.sequence, row.annotator if has_team else None, name)))


def timelines_of(
    findings: Findings, rows: Sequence[TrackFinding], shown: Indices, is_check: bool
) -> TimelinePanel | None:
    """Returns the timelines of the tracks in `rows`, in that order, or None if there is no track.

    `shown` has the position in `findings` by whose id the page knows each row.
    """
    alignment, by_track = findings.alignment, defaultdict(list)
    for at, row in enumerate(rows):
        if name := track_name(row, alignment.has_team, is_check):
            by_track[name].append(at)
    if not by_track:
        return None
    ids, images = as_list(findings.take(shown).columns()["id"]), findings.keys().image[shown]
    times = Timelines.of(alignment, by_annotator=alignment.distinct is not alignment)
    frame = alignment.images.videos()[1]

    @cache
    def sorted_by_track(side_name: str) -> tuple[Indices, Indices, dict[object, int]]:
        """Returns a side's sorted track codes, the image of each, and the code of each track id."""
        side: Side = getattr(alignment, side_name)
        values, codes = side.track or ((), side.image[:0])
        order = stable_order(codes + 1)
        return codes[order], side.image[order], {one: at for at, one in enumerate(values)}

    def timeline(name: str, own: list[int]) -> Timeline:
        """Builds the timeline of one track from the positions of its track findings."""
        side, track = _followed_track(rows[own[0]], is_check)
        codes, on, code_of = sorted_by_track(side)
        on = on[rows_with(codes, np.array([code_of[track]], codes.dtype))[0]]
        is_in_video = times.timeline == times.timeline[images[own[0]]]
        on = on[is_in_video[on]]
        on = on[np.argsort(times.moment[on])]
        breaks = np.flatnonzero(np.diff(times.moment[on]) > 1)[: MOST_SPANS - 1]
        starts, ends = (frame[on[at]].tolist() for at in ([0, *breaks + 1], [*breaks, -1]))
        spans = [
            Span(one.kind, one.first_frame or 0, one.last_frame or 0, ids[at], one.description)
            for at in own[:MOST_SPANS]
            for one in [rows[at]]
        ]
        video = int(frame[is_in_video].min()), int(frame[is_in_video].max())
        return Timeline(name, video, list(zip(starts, ends, strict=True)), spans)

    tracks = [timeline(*one) for one in list(by_track.items())[:MOST_TRACKS]]
    about = counted(len(by_track), "track")
    if len(tracks) < len(by_track):
        about = f"the first {len(tracks):,} of {about}"
    if any(len(own) > MOST_SPANS for own in by_track.values()):
        about += f", each with at most {MOST_SPANS} findings"
    return TimelinePanel("Tracks with findings", f"{about}; grey is where one has boxes", tracks)


def _followed_track(row: TrackFinding, is_check: bool) -> tuple[str, TrackId]:
    """Returns the side and the id of the track along which a track finding was joined."""
    if row.kind == "gap":  # Its only box is the one that the set's own track lacks.
        return "candidate", row.reference_track
    if row.reference_track is None or (is_check and row.candidate_track is not None):
        return "candidate", row.candidate_track
    return "reference", row.reference_track
