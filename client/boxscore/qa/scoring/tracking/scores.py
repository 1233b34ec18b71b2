"""The tracking scores, and the sums from which they are computed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from boxscore.core.columns import encode_names
from boxscore.core.types import Array, Floats, Indices


@dataclass(frozen=True)
class TrackingScores:
    """How well a candidate's tracks follow the reference's, as TrackEval computes it."""

    hota: float
    """Higher order tracking accuracy: the geometric mean of `deta` and `assa`.

    It and the next three are means over the IoU thresholds 0.05, 0.1, ..., 0.95.
    """
    deta: float
    """Detection accuracy: the matches, as a share of the matches and all unmatched boxes."""
    assa: float
    """Association accuracy: how far the two tracks of a match coincide, on average."""
    loca: float
    """Localisation accuracy: the mean IoU of HOTA's matches."""
    idf1: float
    """The harmonic mean of `idp` and `idr`."""
    idp: float
    """The share of the candidate's boxes that are right, if each track may follow one object."""
    idr: float
    """The share of the reference's boxes that are found, if each object may have one track."""
    mota: float
    """1 minus the missing boxes, extra boxes and switches for each box of the reference."""
    motp: float
    """The mean IoU of MOTA's matches."""
    switches: int
    """How often an object gets another id than it last had."""
    fragments: int
    """How often an object is found again after it was lost."""

    def as_dict(self) -> dict[str, Any]:
        """Returns the scores by name, ready for JSON."""
        return {name: getattr(self, name) for name in TRACKING_NAMES}


TRACKING_NAMES = tuple(one.name for one in fields(TrackingScores))
"""The names of the numbers that a comparison of tracks adds."""


@dataclass(frozen=True)
class Tracking(TrackingScores):
    """The tracking scores of a whole comparison, with those of each video and each class."""

    sequences: Mapping[str, TrackingScores]
    """The scores of each video, by its name."""
    classes: Mapping[str, TrackingScores]
    """The scores of each class that has a box in a video, by its name."""

    def as_dict(self) -> dict[str, Any]:
        """Returns the scores by name, with "sequences" and "classes", ready for JSON."""
        return super().as_dict() | {
            "sequences": {name: one.as_dict() for name, one in self.sequences.items()},
            "classes": {name: one.as_dict() for name, one in self.classes.items()},
        }


class Sums(NamedTuple):
    """The numbers that add up over videos and classes. Each has a row for each part of the work."""

    references: Array
    """The number of the reference's boxes."""
    candidates: Array
    """The number of the candidate's boxes."""
    hota_matches: Array
    """The number of HOTA's matches, with a column for each of its thresholds."""
    hota_ious: Floats
    """The total IoU of those matches."""
    hota_association: Floats
    """The total over those matches of how far their two tracks coincide."""
    identity_matches: Array
    """The number of matches if each track may be paired with only one other."""
    clear_matches: Array
    """The number of MOTA's matches."""
    clear_ious: Floats
    """The total IoU of those matches."""
    switches: Array
    fragments: Array

    @staticmethod
    def concatenate(parts: "Sequence[Sums]") -> "Sums":
        """Returns the rows of all the parts, one part after another."""
        return Sums(*map(np.concatenate, zip(*parts, strict=True)))

    def summed(self, groups: Indices, count: int) -> "Sums":
        """Adds up the rows into `count` rows. `groups` gives the new row of each."""
        totals = Sums._make(np.zeros((count, *one.shape[1:])) for one in self)
        for total, column in zip(totals, self, strict=True):
            np.add.at(total, groups, column)
        return totals

    def scores(self) -> dict[str, list[Any]]:
        """Computes each score for each row, by the score's name."""
        boxes, matches = self.references + self.candidates, self.hota_matches
        deta = _share(matches, boxes[:, None] - matches)
        assa = _share(self.hota_association, matches)
        extra = self.candidates - self.clear_matches
        columns = (
            np.sqrt(deta * assa).mean(axis=1),
            deta.mean(axis=1),
            assa.mean(axis=1),
            np.where(matches > 0, _share(self.hota_ious, matches), 1).mean(axis=1),
            _share(self.identity_matches, boxes / 2),
            _share(self.identity_matches, self.candidates),
            _share(self.identity_matches, self.references),
            _share(self.clear_matches - extra - self.switches, self.references),
            _share(self.clear_ious, self.clear_matches),
            self.switches.astype(int),
            self.fragments.astype(int),
        )
        return {name: one.tolist() for name, one in zip(TRACKING_NAMES, columns, strict=True)}


def tracking_of(
    sums: Sums, row_videos: Sequence[str], row_classes: Sequence[str], videos: Sequence[str]
) -> Tracking:
    """Computes the scores in total, for each video and for each class.

    `row_videos` and `row_classes` say what each row of `sums` counts. `videos` names every video,
    including those without a box.
    """
    classes, label = encode_names(row_classes, sorted(set(row_classes)))
    names, video = encode_names(row_videos, sorted(set(videos)))
    by_video = sums.summed(video, len(names))
    video_scores = by_video.scores()
    if len(classes) == 1:
        # TrackEval gives a video with no reference box a MOTA of 0, until it combines it.
        video_scores["mota"] = np.where(by_video.references > 0, video_scores["mota"], 0).tolist()
    total = sums.summed(np.zeros_like(label), 1).scores()
    return Tracking(
        **{name: column[0] for name, column in total.items()},
        sequences=_by_name(names, video_scores),
        classes=_by_name(classes, sums.summed(label, len(classes)).scores()),
    )


def _by_name(names: Sequence[str], scores: dict[str, list[Any]]) -> dict[str, TrackingScores]:
    """Turns columns of scores into the scores of each row, under the row's name."""
    return dict(zip(names, map(TrackingScores, *scores.values()), strict=True))


def _share(part: Array, whole: Array) -> Floats:
    """Divides as TrackEval does, which takes a whole of less than 1 to be 1."""
    return np.asarray(part / np.maximum(whole, 1))
