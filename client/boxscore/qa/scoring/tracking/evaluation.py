"""Scores the tracks of an alignment, a few clips at a time."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from boxscore.core.criteria import CompareOptions, Criteria
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.results import ABSENT, Matching
from boxscore.core.runs import is_first
from boxscore.core.sorting import distinct
from boxscore.core.types import Indices, Mask
from boxscore.core.vocabulary import FINDING_KINDS
from boxscore.errors import TooLargeError
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.matcher import Deferred, Matcher
from boxscore.qa.alignment.pooling.stacking import Stack
from boxscore.qa.scoring.tracking.clear import Switches, clear_sums
from boxscore.qa.scoring.tracking.clips import Clips, TrackedBoxes, numbered
from boxscore.qa.scoring.tracking.hota import hota_sums
from boxscore.qa.scoring.tracking.identity import identity_matches
from boxscore.qa.scoring.tracking.repeats import rank_repeats
from boxscore.qa.scoring.tracking.scores import Sums, Tracking, tracking_of
from boxscore.qa.scoring.tracking.timelines import Timelines

BATCH_BOXES = 1 << 16
"""The number of boxes to aim for in the clips that are scored together. It bounds the memory."""


class ScoredTracks(NamedTuple):
    """What the tracks of a comparison came to, in a form that can be combined."""

    sums: Sums
    """The sums of each clip."""
    clip_videos: list[str]
    """The name of each clip's video."""
    clip_classes: list[str]
    """The name of each clip's class."""
    videos: list[str]
    """The name of every video, including those without a box."""
    switches: Switches

    def scores(self) -> Tracking:
        """Computes the scores in total, for each video and for each class."""
        return tracking_of(self.sums, self.clip_videos, self.clip_classes, self.videos)


class Unscored(NamedTuple):
    """The outcome of a comparison whose tracks were not scored."""

    reason: str | None = None
    """Why not, as the end of a sentence. None if that needs no note."""


def counted_boxes(alignment: Alignment, matching: Matching) -> tuple[Mask, Mask]:
    """Tells for each reference and each candidate whether it is on a frame, and counts.

    Crowds, regions and the boxes that they or the spec excuse count in nothing.
    """
    findings = matching.findings[matching.findings[:, 0] != FINDING_KINDS["reference_duplicate"]]
    is_frame, masks = alignment.images.videos()[0] != ABSENT, []
    for at, side in enumerate((alignment.reference, alignment.candidate)):
        counts = np.zeros(len(side) + 1, bool)  # The spare last place takes what is ABSENT.
        counts[matching.matches[:, at]] = counts[findings[:, 2 + at]] = True
        masks.append(counts[:-1] & is_frame.take(side.image))
    return masks[0], masks[1]


def score_tracks(
    alignment: Alignment, matching: Deferred[Matching], by_annotator: bool, match: Matcher
) -> ScoredTracks | Unscored:
    """Scores the candidate's tracks. `matching` is the comparison's, and says which boxes count."""
    sides = reference, candidate = alignment.reference, alignment.candidate
    if reference.track is None and candidate.track is None:
        return Unscored()
    for side in sides:
        # A side with no box is scored, since other reports that this one joins may have its ids.
        if side.track is None and len(side):
            return Unscored(f"{side.source} has no track ids")
    timelines = Timelines.of(alignment, by_annotator)
    if not timelines.videos:
        return Unscored(f"{reference.source} does not say which frame of a video each image is")
    counted, matches = counted_boxes(alignment, matching.value), matching.value.matches
    ranks = (
        rank_repeats(reference, counted[0], candidate, matches),
        rank_repeats(candidate, counted[1], reference, matches[:, ::-1]),
    )
    classes = len(alignment.classes)
    ordered = [
        _InTime.of(side, counts, rank, timelines, classes)
        for side, counts, rank in zip(sides, counted, ranks, strict=True)
    ]
    clips = distinct(np.concatenate([one.clip[is_first(one.clip)] for one in ordered]))
    ends = sum(one.clip.searchsorted(clips, "right") for one in ordered)
    firsts = np.flatnonzero(np.diff(ends // BATCH_BOXES)) + 1
    try:
        parts = [
            _score_clips(ordered, clips[first:stop], match)
            for first, stop in pairwise([0, *firsts, len(clips)])
        ]
    except TooLargeError as error:  # The comparison of boxes holds without the tracks.
        return Unscored(str(error))
    return ScoredTracks(
        Sums.concatenate([sums for sums, _ in parts]),
        [timelines.videos[clip // classes] for clip in clips.tolist()],
        [alignment.classes[clip % classes] for clip in clips.tolist()],
        timelines.videos,
        _between_ids(Switches.concatenate([switches for _, switches in parts]), alignment),
    )


def combine_tracks(
    stack: Stack, alignments: Sequence[Alignment], outcomes: Sequence[ScoredTracks | Unscored]
) -> ScoredTracks | Unscored:
    """Joins the outcomes of comparisons of separate videos. `stack` has joined their alignments."""
    parts, seen = [], set[str]()
    for alignment, outcome, *rows in zip(alignments, outcomes, *stack.rows, strict=True):
        if isinstance(outcome, Unscored):
            has_boxes = len(alignment.reference) or len(alignment.candidate)
            if has_boxes and alignment.images.frame is not None:
                return outcome if outcome.reason else _without_ids(stack.alignment)
        elif shared := seen.intersection(outcome.videos):
            return Unscored(
                f"the frames of the video {min(shared)!r} are in several of the combined reports; "
                "put each video in one part"
            )
        else:
            seen.update(outcome.videos)
            parts.append(outcome._replace(switches=outcome.switches.renumbered(*rows)))
    if not parts:
        return outcomes[0]
    sums, clip_videos, clip_classes, videos, switches = zip(*parts, strict=True)
    return ScoredTracks(
        Sums.concatenate(sums),
        list(chain(*clip_videos)),
        list(chain(*clip_classes)),
        list(chain(*videos)),
        Switches.concatenate(switches),
    )


def _without_ids(whole: Alignment) -> Unscored:
    """Returns the outcome of combined reports, of which one has a video with no track id."""
    if whole.reference.track is None and whole.candidate.track is None:
        return Unscored()
    return Unscored("one of the combined reports has a video with no track ids")


class _InTime(NamedTuple):
    """The boxes of one side that count, sorted by clip and then frame."""

    side: Side
    rows: Indices
    """Each box's row in `side`."""
    clip: Indices
    """A number for each box's timeline and class."""
    time: Indices
    """A number for each box's clip and frame, in ascending order."""
    track: Indices
    """A number for each box's track within its clip."""

    @classmethod
    def of(
        cls, side: Side, counts: Mask, repeat: Indices, timelines: Timelines, classes: int
    ) -> "_InTime":
        """Sorts the boxes that `counts` marks. `repeat` is what `rank_repeats` gave for them."""
        rows = np.flatnonzero(counts)
        image = side.image.take(rows)
        clip = timelines.timeline.take(image) * classes + side.label.take(rows)
        time = clip * len(timelines.moment) + timelines.moment.take(image)
        if (time[1:] < time[:-1]).any():
            order = np.argsort(time, kind="stable")
            rows, clip, time = rows[order], clip[order], time[order]
        track = np.full(len(rows), ABSENT) if side.track is None else side.track.codes.take(rows)
        # A box with no id is a track of its own. The repeats of an id make further tracks.
        if (has_no_id := track == ABSENT).any():
            track = np.where(has_no_id, track.max() + has_no_id.cumsum(), track)
        if repeat.any():
            track = numbered(track.astype(np.int64) << 32 | repeat[rows])[1]
        return cls(side, rows, clip, time, track)

    def within(self, clips: Indices) -> "_InTime":
        """Returns the boxes of a run of consecutive clips."""
        if not len(clips):
            return self
        span = slice(self.clip.searchsorted(clips[0]), self.clip.searchsorted(clips[-1], "right"))
        return _InTime(self.side, *(column[span] for column in self[1:]))

    def tracked(self, clips: Indices, times: Indices) -> TrackedBoxes:
        """Numbers the boxes' clips and frames by their place in `clips` and `times`."""
        starts = np.flatnonzero(is_first(self.time))
        sizes = np.diff(starts, append=len(self.time))
        frame = times.searchsorted(self.time[starts]).astype(np.int32).repeat(sizes)
        width = int(self.track.max(initial=0)) + 1
        clip = clips.searchsorted(self.clip[starts]).repeat(sizes)
        keys, track = numbered(clip * width + self.track)
        return TrackedBoxes(
            self.rows, frame, track.astype(np.int32), keys // width, np.bincount(track)
        )


def _score_clips(sides: Sequence[_InTime], clips: Indices, match: Matcher) -> tuple[Sums, Switches]:
    """Scores a run of consecutive clips, and returns the sums of each and the switches of all."""
    sides = [one.within(clips) for one in sides]
    times = distinct(np.concatenate([one.time[is_first(one.time)] for one in sides]))
    tracked = [one.tracked(clips, times) for one in sides]
    reference, candidate = (
        LabelledBoxes(
            one.side.coordinates.take(one.rows, axis=0),
            boxes.frame,
            np.zeros(len(one.rows), np.int32),
            np.zeros(len(one.rows), bool),
        )
        for one, boxes in zip(sides, tracked, strict=True)
    )
    any_overlap = CompareOptions(sides[0].side.geometry.box_format, Criteria(iou=0.0))
    overlaps = match.overlaps(any_overlap, reference, candidate, [""] * len(times))
    batch = Clips(len(clips), tracked[0], tracked[1], overlaps)
    boxes = (np.bincount(one.track_clip, one.track_length, len(clips)) for one in tracked)
    clear, switches = clear_sums(batch, match)
    sums = Sums._make([*boxes, *hota_sums(batch, match), identity_matches(batch, match), *clear])
    return sums, switches


def _between_ids(switches: Switches, alignment: Alignment) -> Switches:
    """Keeps the switches that a person could mend by changing an id of the candidate.

    That leaves out an id that moves between reference boxes with no id, and a switch between an id
    and its own repeat.
    """
    reference, candidate = alignment.reference, alignment.candidate
    if reference.track is None or candidate.track is None:
        return switches
    has_moved = (switches.earlier_reference != ABSENT) & reference.on_different_tracks(
        switches.reference, switches.earlier_reference
    )
    # CVAT exports a plain shape as a track of one frame, which says nothing on who is who.
    is_long, ids = alignment.distinct.reference.track_lengths() > 1, reference.track.codes
    has_moved &= is_long[ids[switches.reference]] | is_long[ids[switches.earlier_reference]]
    new_id, old_id = (
        candidate.track.codes[rows] for rows in (switches.candidate, switches.earlier_candidate)
    )
    has_new_id = (switches.earlier_candidate != ABSENT) & ((new_id != old_id) | (new_id == ABSENT))
    return switches._replace(
        earlier_reference=np.where(has_moved, switches.earlier_reference, ABSENT),
        earlier_candidate=np.where(has_new_id, switches.earlier_candidate, ABSENT),
    ).take(has_moved | has_new_id)
