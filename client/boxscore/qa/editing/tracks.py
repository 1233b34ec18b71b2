"""Gives each added box a track id."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from boxscore.core.columns import as_list
from boxscore.qa.editing.changes import Change
from boxscore.qa.editing.fitting import Fit
from boxscore.qa.editing.requests import Names, Request, whole_text
from boxscore.qa.model.attributes import integer_or_text


def assign_tracks(fit: Fit, added: Sequence[tuple[Request, Change]], removed: set[int]) -> None:
    """Sets the track of each new box, if the set has tracks. `removed` has the rows that will go.

    A box joins the track that holds its object on other frames, unless that track has a box on this
    frame too. Otherwise it starts a track, which the other boxes of its object then join.
    """
    dataset, tracks = fit.dataset, fit.dataset.boxes.track
    if tracks is None:
        for request, change in added if dataset.file_format == "mot" and not len(dataset) else ():
            change.track = integer_or_text(whole_text(request.reference_track or "-1"))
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
            in_use[images[at], who].add(track)

    known = Names(list(map(str, tracks.values)))
    numbers = (integer_or_text(str(one)) for one in tracks.values)
    unused = count(max((one for one in numbers if isinstance(one, int)), default=0) + 1)
    own_type = int if all(isinstance(one, int) for one in tracks.values) else str
    started: dict[object, int | str] = {}
    for request, change in added:
        on_frame = in_use[change.image, fit.person(change.annotator)]
        track = next((tracks.values[at] for at in known.find(request.continued_track)), None)
        if track is None or track in on_frame:
            whose = request.sequence, change.annotator, request.reference_track or request.row
            if whose not in started or started[whose] in on_frame:
                started[whose] = own_type(next(unused))
            track = started[whose]
        change.track = track
        on_frame.add(track)
