"""Mends id switches, by giving each object back the id that it had before."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from boxscore.core.columns import encode_values, take_present
from boxscore.core.results import ABSENT
from boxscore.core.runs import is_first
from boxscore.core.types import Indices
from boxscore.qa.editing.fitting import Fit
from boxscore.qa.editing.requests import Request
from boxscore.qa.editing.tracks import MendedSwitches, TrackId, TrackIds, object_of
from boxscore.qa.model.dataset import Dataset

_FORMATS = ("cvat", "csv", "mot")
"""The formats whose editors can change the track of a box."""
_TAKEN = "the id that its object had before is taken by then, or is that of another class"


class _Stretch(NamedTuple):
    """The boxes of one track from an id switch up to its next, which all show one object."""

    request: Request
    rows: Indices
    """The rows of the boxes in the set."""
    id: TrackId
    """The id that the boxes have."""
    earlier_id: TrackId
    """The id that the object had before the switch, or an unused one if the object is new."""


def mend_switches(
    fit: Fit,
    switches: Sequence[Request],
    chosen: Collection[int],
    removed: set[int],
    ids: TrackIds,
) -> MendedSwitches:
    """Plans the new ids for those of all the `switches` whose rows are `chosen`.

    The others still show where a track passes to another object. `removed` has the rows of the
    boxes that will go.
    """
    dataset, doubts = fit.dataset, {}
    for one in (one for one in switches if one.row in chosen):
        if dataset.file_format not in _FORMATS:
            doubts[one.row] = "ids can be changed only in CVAT, CSV and MOT files"
        elif dataset.images.frame is None or dataset.boxes.track is None:
            doubts[one.row] = "the set does not say in which order its frames are"
        # An empty `continued_track` means a new object only in a row that has the other details.
        elif not one.candidate_reading:
            doubts[one.row] = "the findings do not say which id the object had before"
    wanted = {one.row for one in switches if one.row in chosen} - doubts.keys()
    if not wanted:
        return MendedSwitches({}, {}, doubts)

    stretches = _stretches(fit, [one for one in switches if one.row in fit.boxes], removed, ids)
    # A stretch that keeps its id may stand in the way of another, so this goes on until none does.
    while True:
        new_ids = _new_ids(stretches, wanted)
        blocked = wanted - new_ids.keys() | _clashes(fit, stretches, new_ids, removed)
        if not blocked:
            break
        wanted -= blocked
        doubts |= dict.fromkeys(blocked, _TAKEN)
    mended = MendedSwitches({}, {}, doubts)
    for request, rows, old_id, _ in stretches:
        if (new_id := new_ids.get(request.row, old_id)) != old_id:
            mended.of_row.update(dict.fromkeys(rows.tolist(), new_id))
            mended.of_object[object_of(request), old_id] = new_id
    return mended


def _stretches(
    fit: Fit, switches: Sequence[Request], removed: set[int], ids: TrackIds
) -> list[_Stretch]:
    """Cuts the tracks at their switches, and returns a stretch for each, in the order of time."""
    boxes, numbers = fit.dataset.boxes, fit.dataset.images.frame
    assert boxes.track is not None
    assert numbers is not None
    frame = take_present(np.array(numbers.values), numbers.codes[boxes.image], ABSENT)
    track = _groups(boxes.track.codes, *_work(fit.dataset))
    order = np.lexsort([frame, track])
    places = order.argsort()[[fit.boxes[one.row] for one in switches]]
    cuts = np.unique([*np.flatnonzero(is_first(track[order])), *places, len(order)])
    stays = ~np.isin(order, list(removed))
    stretches = []
    for at in frame[order[places]].argsort(kind="stable").tolist():
        request, start = switches[at], places[at]
        span = slice(start, cuts[cuts.searchsorted(start, "right")])
        own = boxes.track.values[boxes.track.codes[order[start]]]
        earlier = ids.find(request.continued_track)
        rows = order[span][stays[span]]
        stretches.append(_Stretch(request, rows, own, ids.new() if earlier is None else earlier))
    return stretches


def _new_ids(stretches: Sequence[_Stretch], wanted: set[int]) -> dict[int, TrackId]:
    """Returns the id for each wanted stretch, by its finding's row, unless another object has it.

    An object keeps its first id up to a switch that is not mended, and from there on the next.
    """
    new_ids: dict[int, TrackId] = {}
    id_of: dict[object, TrackId] = {}
    holders: dict[object, object] = {}
    for request, _, own, earlier in stretches:
        whose, video = object_of(request), (request.sequence, request.annotator)
        id = id_of.setdefault(whose, earlier)
        if request.row in wanted and holders.get((video, id), whose) == whose:
            new_ids[request.row] = id
        else:
            id_of[whose] = own
        holders[video, id_of[whose]] = whose
    return new_ids


def _clashes(
    fit: Fit, stretches: Sequence[_Stretch], new_ids: dict[int, TrackId], removed: set[int]
) -> set[int]:
    """Returns the rows of the findings whose new id would be on one frame twice.

    In CVAT, where a track has one class, they are also those that would give it a second.
    """
    boxes = fit.dataset.boxes
    assert boxes.track is not None
    moving = [one for one in stretches if new_ids.get(one.request.row, one.id) != one.id]
    known = encode_values([*boxes.track.values, *new_ids.values()]).values
    code_of = dict(zip(known, range(len(known)), strict=True))
    codes = boxes.track.codes.astype(np.intp)
    for one in moving:
        codes[one.rows] = code_of[new_ids[one.request.row]]
    codes[list(removed)] = ABSENT
    track = _groups(codes, *_work(fit.dataset))
    place = _groups(track, boxes.image)
    is_clash = np.bincount(place)[place] > 1
    if fit.dataset.file_format == "cvat":
        one_of_each_class = np.unique(_groups(track, boxes.label), return_index=True)[1]
        is_clash |= np.bincount(track[one_of_each_class])[track] > 1
    return {one.request.row for one in moving if is_clash[one.rows].any()}


def _groups(*columns: Indices) -> Indices:
    """Numbers the distinct rows that the columns make together, and returns each row's number."""
    order, groups = np.lexsort(columns), np.empty(len(columns[0]), np.intp)
    groups[order] = np.any([is_first(one[order]) for one in columns], axis=0).cumsum() - 1
    return groups


def _work(dataset: Dataset) -> list[Indices]:
    """Returns the codes of each box's video and annotator, where the set has those."""
    videos, people = dataset.images.sequence, dataset.boxes.annotator
    columns = [None if videos is None else videos.codes[dataset.boxes.image], people]
    return [one for one in columns if one is not None]
