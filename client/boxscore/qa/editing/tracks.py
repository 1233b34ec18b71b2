"""Gives each added box a track id."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np

from boxscore.core.columns import as_list
from boxscore.qa.editing.changes import Change
from boxscore.qa.editing.fitting import Fit
from boxscore.qa.editing.requests import Names, Request
from boxscore.qa.model.attributes import integer_or_text
from boxscore.qa.model.dataset import Dataset

TrackId: TypeAlias = int | str


class TrackIds:
    """The track ids that a set has, and a supply of unused ones."""

    def __init__(self, dataset: Dataset) -> None:
        self._ids = list(dataset.boxes.track.values) if dataset.boxes.track else []
        self._names = Names(list(map(str, self._ids)))
        numbers = (integer_or_text(str(one)) for one in self._ids)
        self._unused = count(max((one for one in numbers if isinstance(one, int)), default=0) + 1)
        self._type = int if all(isinstance(one, int) for one in self._ids) else str

    def find(self, text: str | None) -> TrackId | None:
        """Returns the set's id that a finding names, or None if the set has no such track."""
        return next((self._ids[at] for at in self._names.find(text)), None)

    def new(self) -> TrackId:
        """Returns an id that no track has, of the type of the set's own."""
        return self._type(next(self._unused))


class MendedSwitches(NamedTuple):
    """The ids that change when id switches are mended."""

    of_row: dict[int, TrackId]
    """The new id of each box that gets one, by the box's row in the set."""
    of_object: dict[tuple[object, TrackId | None], TrackId]
    """The id that replaces another on one object, by `object_of` and the old id."""
    doubts: dict[int, str]
    """Why each switch that is left to a person is, by the finding's row."""


def object_of(request: Request) -> object:
    """Returns a key that all findings on one track of the reference share, for one annotator."""
    return request.sequence, request.annotator, request.reference_track or request.row


def assign_tracks(
    fit: Fit,
    added: Sequence[tuple[Request, Change]],
    removed: set[int],
    ids: TrackIds,
    mended: MendedSwitches,
) -> None:
    """Sets the track of each new box, if the set has tracks. `removed` has the rows that will go.

    A box joins the track that holds its object on other frames, unless that track has a box on this
    frame too. Otherwise it starts a track, which the other boxes of its object then join.
    """
    dataset, tracks = fit.dataset, fit.dataset.boxes.track
    if tracks is None:
        is_video = dataset.file_format == "cvat" and dataset.images.frame is not None
        if not len(dataset) and (is_video or dataset.file_format == "mot"):
            for request, change in added:
                if text := request.reference_track:
                    change.track = integer_or_text(text)
        return
    images = sorted({change.image for _, change in added if isinstance(change.image, int)})
    rows, index = fit.neighbours(np.array(images, np.intp))
    people = [None] * len(rows)
    if dataset.boxes.annotator is not None:
        people = dataset.boxes.annotator[rows].tolist()
    in_use: dict[object, set[object]] = defaultdict(set)
    for row, at, who, track in zip(
        rows.tolist(), index.tolist(), people, as_list(tracks.take(rows)), strict=True
    ):
        if row not in removed:
            in_use[images[at], who].add(mended.of_row.get(row, track))

    started: dict[object, TrackId] = {}
    for request, change in added:
        on_frame, whose = in_use[change.image, fit.person(change.annotator)], object_of(request)
        track = ids.find(request.continued_track)
        track = mended.of_object.get((whose, track), track)
        if track is None or track in on_frame:
            if whose not in started or started[whose] in on_frame:
                started[whose] = ids.new()
            track = started[whose]
        change.track = track
        on_frame.add(track)
