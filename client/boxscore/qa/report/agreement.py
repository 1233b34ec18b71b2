"""How far annotators agree with each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from boxscore.core.tally import Tally
from boxscore.core.types import Floats
from boxscore.qa.alignment.image_names import join_names
from boxscore.qa.report.hints.search import Hint
from boxscore.qa.report.report import Report
from boxscore.qa.report.summary import TOP

_NOTHING = Tally()


class AnnotatorPair(NamedTuple):
    """Two annotators, on the images that both did. `fn` counts the first's unmatched boxes."""

    first: str
    second: str
    images: int = 0
    tally: Tally = _NOTHING
    hints: Sequence[Hint] = ()


class Dispute(NamedTuple):
    """One image, summed over the pairs of annotators that did it."""

    image: str
    tally: Tally


@dataclass(frozen=True)
class Agreement:
    annotators: Sequence[str]
    iou: float
    pairs: Sequence[AnnotatorPair]
    disputes: Sequence[Dispute]
    """The images with unmatched boxes, those with the most first."""
    notes: Sequence[str]

    @property
    def overall(self) -> Tally:
        """The sum over all pairs."""
        return sum((pair.tally for pair in self.pairs), _NOTHING)

    def as_dict(self, top: int | None = TOP) -> dict[str, Any]:
        """Ready for JSON. `top` bounds the disputed images."""
        return {
            "hints": [
                {"first": pair.first, "second": pair.second} | hint._asdict()
                for pair in self.pairs
                for hint in pair.hints
            ],
            "f1": self.overall.f1,
            "mean_iou": self.overall.mean_iou,
            "iou": self.iou,
            "annotators": list(self.annotators),
            "pairs": [
                {"first": first, "second": second, "images": images} | tally.as_dict()
                for first, second, images, tally, _ in self.pairs
            ],
            "disputed_images": [
                {"image": image} | tally.as_dict() for image, tally in self.disputes[:top]
            ],
            "notes": list(self.notes),
        }


class ImageLedger:
    """Adds up reports by image, though each annotator's file may name an image in its own way."""

    def __init__(self, ignore_folders: bool) -> None:
        self._ignore_folders = ignore_folders
        self._names: list[str] = []
        self._sums: Floats = np.zeros((0, 4))

    def add(self, report: Report) -> None:
        names, sources = (
            report.alignment.images,
            ("the other sets", report.alignment.reference.source),
        )
        places = np.full(len(names), -1, np.int32)
        if self._names:
            places = join_names(
                self._names, names, sources=sources, ignore_folders=self._ignore_folders
            )
        new = np.flatnonzero(places < 0)
        places[new] = len(self._names) + np.arange(len(new))
        self._names += [names[image] for image in new.tolist()]
        self._sums = np.vstack([self._sums, np.zeros((len(new), 4))])
        self._sums[places] += np.column_stack(report.image_tallies)

    def disputes(self) -> list[Dispute]:
        disputes = [
            Dispute(name, Tally(int(tp), int(fp), int(fn), total_iou))
            for name, (tp, fp, fn, total_iou) in zip(self._names, self._sums.tolist(), strict=True)
            if fp or fn
        ]
        return sorted(disputes, key=lambda one: (-one.tally.fp - one.tally.fn, one.image))
