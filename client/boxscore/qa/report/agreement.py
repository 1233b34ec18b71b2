"""How far annotators agree with each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from boxscore.core.results import ABSENT
from boxscore.core.tally import Tally
from boxscore.core.vocabulary import KINDS
from boxscore.qa.alignment import Alignment
from boxscore.qa.alignment.image_names import join_names
from boxscore.qa.report.hints.search import Hint
from boxscore.qa.report.summary import TOP, Summary, Tallies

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
        self._sums: dict[str, Tally] = {}
        self._known: dict[str, str] = {}
        """For each name that has come up, its image's key in `_sums`."""

    def add(self, alignment: Alignment, tallies: Tallies) -> None:
        names = list(dict.fromkeys(alignment.images))
        if any(name not in self._known for name in names) and self._sums:
            keys, sources = list(self._sums), ("the other sets", alignment.reference.source)
            places = join_names(keys, names, sources, self._ignore_folders).tolist()
            self._known |= {
                name: keys[at] for name, at in zip(names, places, strict=True) if at >= 0
            }
        for name, *counts in zip(alignment.images, *(one.tolist() for one in tallies), strict=True):
            key = self._known.setdefault(name, name)
            self._sums[key] = self._sums.get(key, _NOTHING) + Tally(*counts)

    def disputes(self) -> list[Dispute]:
        disputes = [Dispute(name, one) for name, one in self._sums.items() if one.fp or one.fn]
        return sorted(disputes, key=lambda one: (-one.tally.fp - one.tally.fn, one.image))


def mutual_tallies(summary: Summary) -> Tallies:
    """By image. Neither annotator is right, so the first's copies and invalid boxes count too."""
    kinds, _, references, candidates = summary.matching.findings.T
    is_invalid = (kinds == KINDS["invalid"]) & (references != ABSENT)
    own = np.setdiff1d(references[is_invalid], references[is_invalid & (candidates != ABSENT)])
    rows = np.append(own, references[kinds == KINDS["reference_duplicate"]])
    tallies, images = summary.image_tallies, summary.alignment.reference.image[rows]
    return tallies._replace(fn=tallies.fn + np.bincount(images, minlength=len(tallies.fn)))
