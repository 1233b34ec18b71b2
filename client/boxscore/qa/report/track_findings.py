"""Joins the findings of one kind on consecutive frames of one track, each run into one row."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from boxscore.core.columns import Categorical, Column, as_list, take_optional
from boxscore.core.findings import FindingTable
from boxscore.core.results import ABSENT
from boxscore.core.runs import is_first
from boxscore.core.types import Indices, Mask
from boxscore.core.vocabulary import ALL_FINDING_KINDS
from boxscore.qa.report.findings import Findings
from boxscore.qa.report.rows import TableRows
from boxscore.qa.report.track_sentences import Run, TrackId
from boxscore.qa.scoring.tracking.clear import Switches
from boxscore.qa.scoring.tracking.timelines import Timelines

_MINOR_KINDS = [ALL_FINDING_KINDS[kind] for kind in ("loose", "reference_duplicate")]
"""The kinds that come last in a comparison's list, however many boxes they have."""


class TrackFinding(NamedTuple):
    """One thing to fix in a video. Fields that can change along the run are its first frame's."""

    kind: str
    """What is wrong, such as "missing" or "id_switch"."""
    sequence: str | None
    """The name of the video."""
    reference_track: TrackId
    """The track id of the reference's box."""
    candidate_track: TrackId
    """The track id of the candidate's box."""
    first_frame: int | None
    """The number of the first frame, or None for a still image. The next field holds the last."""
    last_frame: int | None
    boxes: int
    """How many findings were joined."""
    description: str
    """A sentence such as "track 7 is missing in frames 1 to 100"."""
    label: str | None
    """The class of the track."""
    attribute: str | None
    """The name of the attribute that differs, in a "wrong_attribute"."""
    annotator: str | None
    """The name of the person who annotated the frames in the candidate."""

    def as_dict(self) -> dict[str, Any]:
        """Returns the fields, ready for JSON."""
        return self._asdict()


class TrackFindings(TableRows[TrackFinding]):
    """The list of things to fix in videos. Every finding is in one row, unless there is no video.

    In a comparison the rows with the most boxes come first, and loose boxes after all else. In a
    check the most suspect come first.
    """

    _make = TrackFinding._make

    def __init__(
        self,
        findings: Findings,
        table: FindingTable,
        is_comparison: bool,
        switches: Switches | None = None,
    ) -> None:
        """Joins all findings of `table`, which `findings` lists.

        A comparison follows the reference's tracks where it can, and a check the set's own.
        `switches` has a row for each "id_switch" of the table, in the same order.
        """
        self._findings, self._table, self._is_comparison = findings, table, is_comparison
        self._alignment, self._switches = findings.alignment, switches
        has_video = (self._alignment.images.videos()[0] != ABSENT).any()
        members, starts = self._join() if has_video else (np.arange(0), np.arange(0))
        self._members: Indices = members
        """The rows of the table, run after run, and within a run in the order of time."""
        self._bounds = np.append(starts, len(self._members))
        """Where each run starts in `_members`, and where the last one ends."""
        super().__init__(len(starts))

    def members(self, index: int) -> Indices:
        """Returns the positions in `findings` of one row's findings, in the order of time."""
        run = self._rows[index]
        return self._positions[self._bounds[run] : self._bounds[run + 1]].copy()

    def first_members(self) -> Indices:
        """Returns the position in `findings` of each row's first finding."""
        return self._positions.take(self._bounds[self._rows])

    @property
    def _noun(self) -> str:
        """The word for the items in messages."""
        return "track findings"

    def _join(self) -> tuple[Indices, Indices]:
        """Returns the table's rows sorted into runs, and where each run starts among them."""
        alignment, keys = self._alignment, self._table.keys()
        timelines = Timelines.of(alignment, by_annotator=alignment.distinct is not alignment)
        timeline, moment = timelines.timeline[keys.image], timelines.moment[keys.image]
        reference, candidate = (one.codes for one in self._tracks)
        has_no_candidate = self._table.findings[:, 3] == ABSENT
        by_reference = (reference != ABSENT) & (self._is_comparison | has_no_candidate)
        track = np.where(by_reference, reference, candidate)
        label = np.where(by_reference, keys.reference_label, keys.candidate_label)
        attribute = take_optional(self._table.details.get("attribute"), np.arange(len(track)))
        subject = [track, by_reference, label, attribute.codes, keys.kind, timeline]
        rows = np.lexsort([moment, *subject])
        follows = np.diff(moment[rows], prepend=0) <= 1
        # An object that is hidden for a while has no switch there, but is still one thing to fix.
        last_box = np.roll(self._table.findings[rows, 3], 1)
        follows |= (self._earlier_candidate[rows] == last_box) & (last_box != ABSENT)
        starts = ~follows | (track[rows] == ABSENT) | (timeline[rows] == ABSENT)
        for column in subject:
            starts |= is_first(column[rows])
        # The two halves of a swap are one thing to fix, unless one is part of a longer run.
        run, swap = starts.cumsum(), self._swaps[rows]
        halves = np.flatnonzero((swap != ABSENT) & (np.bincount(run)[run] == 1))
        _, first, same = np.unique(swap[halves], return_index=True, return_inverse=True)
        run[halves] = run[halves[first]][same]
        order = np.argsort(run, kind="stable")
        return rows[order], np.flatnonzero(is_first(run[order]))

    @cached_property
    def _tracks(self) -> tuple[Categorical, Categorical]:
        """The reference's and the candidate's track of each row of the table."""
        _, _, references, candidates = self._table.findings.T
        return (
            take_optional(self._alignment.reference.track, references),
            take_optional(self._alignment.candidate.track, candidates),
        )

    @cached_property
    def _switch_rows(self) -> Indices:
        """The row of the table that each switch has."""
        return np.flatnonzero(self._table.findings[:, 0] == ALL_FINDING_KINDS["id_switch"])

    @cached_property
    def _earlier_candidate(self) -> Indices:
        """The box that an object had before it got another id, or ABSENT, for each table row."""
        boxes = np.full(len(self._table.findings), ABSENT)
        if self._switches is not None:
            boxes[self._switch_rows] = self._switches.earlier_candidate
        return boxes

    @cached_property
    def _swaps(self) -> Indices:
        """A number that the two rows of the table share where objects exchange ids, or ABSENT."""
        swaps, side = np.full(len(self._table.findings), ABSENT), self._alignment.candidate
        if self._switches is None or side.track is None:
            return swaps
        _, new, moved_from, old, _ = self._switches
        at = np.flatnonzero((moved_from != ABSENT) & (old != ABSENT))
        new, old, ids = new[at], old[at], side.track.codes
        changes = np.column_stack([side.image[new], side.label[new], ids[old], ids[new]])
        changes[:, 2:].sort(axis=1)
        _, change, times = np.unique(changes, False, True, True, axis=0)
        swaps[self._switch_rows[at]] = np.where(times[change.ravel()] > 1, change.ravel(), ABSENT)
        return swaps

    @cached_property
    def _has_one_id(self) -> Mask:
        """Tells for each run whether its candidate track is the same on every frame."""
        changes = is_first(self._tracks[1].codes[self._members]).cumsum()
        return np.asarray(changes[self._bounds[:-1]] == changes[self._bounds[1:] - 1])

    @cached_property
    def _positions(self) -> Indices:
        """The position in `findings` of each of `_members`."""
        positions = np.empty(len(self._findings), np.intp)
        positions[self._findings.array_rows] = np.arange(len(positions))
        return positions[self._members]

    def _order(self) -> Indices:
        """Returns the runs in the order of the list."""
        starts = self._bounds[:-1]
        if not len(starts):
            return starts
        keys = [np.minimum.reduceat(self._positions, starts)]
        if self._is_comparison:
            kinds = self._table.findings[self._members[starts], 0]
            keys += [-np.diff(self._bounds), np.isin(kinds, _MINOR_KINDS)]
        return np.lexsort(keys)

    def _columns(self, rows: Indices) -> dict[str, Column]:
        """Returns a column for each field of `TrackFinding`, for these runs."""
        alignment, images = self._alignment, self._alignment.images
        starts, stops = self._bounds[rows], self._bounds[rows + 1]
        first, each = self._members[starts], np.arange(len(rows))
        keys, last_image = self._table.keys(first), self._table.keys(self._members[stops - 1]).image
        reference_track, candidate_track = (one.take(first) for one in self._tracks)
        labels = keys.reference_label, keys.candidate_label
        label, other_label = labels if self._is_comparison else labels[::-1]
        kind = Categorical([None, *ALL_FINDING_KINDS], keys.kind)
        attribute = take_optional(self._table.details.get("attribute"), first)
        frames = [take_optional(images.frame, image) for image in (keys.image, last_image)]
        earlier = self._earlier_candidate[first]
        runs = map(
            Run,
            as_list(kind),
            as_list(attribute),
            as_list(reference_track),
            as_list(candidate_track),
            self._has_one_id[rows].tolist(),
            *map(as_list, frames),
            as_list(Categorical(images.name, keys.image)),
            (stops - starts).tolist(),
            (earlier != ABSENT).tolist(),
            as_list(take_optional(alignment.candidate.track, earlier)),
            (self._swaps[first] != ABSENT).tolist(),
        )
        columns: list[Column] = [
            kind,
            take_optional(images.sequence, keys.image),
            reference_track,
            candidate_track,
            *frames,
            Categorical(stops - starts, each),
            Categorical([run.sentence(self._is_comparison) for run in runs], each),
            Categorical(alignment.classes, np.where(label == ABSENT, other_label, label)),
            attribute,
            images.annotator.take(keys.image),
        ]
        return dict(zip(TrackFinding._fields, columns, strict=True))
