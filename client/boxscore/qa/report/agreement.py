"""What `agree` returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from boxscore.core.rules import Ruling, Verdict, parse_rules
from boxscore.core.tally import RATES, Tallies, Tally
from boxscore.core.types import Progress, StrPath
from boxscore.hints.search import Hint
from boxscore.qa.report.intervals import Interval, intervals_of
from boxscore.qa.report.review import TOP
from boxscore.qa.report.scorecards import Scorecard

if TYPE_CHECKING:  # The page is loaded only to write one.
    from boxscore.qa.report.html.content import Gallery

_NOTHING = Tally()


class AnnotatorPair(NamedTuple):
    """Two annotators, on the images that both did. `fn` counts the first's unmatched boxes."""

    first: str
    second: str
    images: int = 0
    tally: Tally = _NOTHING
    hints: Sequence[Hint] = ()


class DisputedImage(NamedTuple):
    """One image, summed over the pairs of annotators that did it."""

    image: str
    tally: Tally


@dataclass(frozen=True)
class Agreement:
    annotators: Sequence[str]
    iou: float
    pairs: Sequence[AnnotatorPair]
    disputes: Sequence[DisputedImage]
    """The images with unmatched boxes, those with the most first."""
    notes: Sequence[str]
    ranking: Sequence[Scorecard]
    """Each annotator against the consensus of the others, worst first."""
    _image_tallies: Tallies = field(compare=False, repr=False)
    _gallery: "Callable[[], Gallery]" = field(compare=False, repr=False)

    @property
    def overall(self) -> Tally:
        """The sum over all pairs."""
        return sum((pair.tally for pair in self.pairs), _NOTHING)

    @property
    def interval(self) -> Interval | None:
        """The 95% interval of the overall F1."""
        return intervals_of(self._image_tallies)["f1"]

    @property
    def hints(self) -> list[Hint]:
        """Those of all pairs."""
        return [
            Hint(kind, f"Taking {first} as the reference and {second} as the candidate: {message}")
            for first, second, *_, hints in self.pairs
            for kind, message in hints
        ]

    def verdict(self, min_f1: float) -> Verdict:
        """Whether every pair that shares an image reaches this F1."""
        (rule,) = parse_rules(f"f1>={float(min_f1)!r}", RATES)
        return Verdict(
            [
                Ruling(f"{first} with {second}: {rule.text}", tally.f1, rule.is_met_by(tally.f1))
                for first, second, images, tally, _ in self.pairs
                if images
            ]
        )

    def write_html(
        self,
        path: StrPath,
        *,
        images: StrPath | None = None,
        min_f1: float | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Writes one self-contained page, on a folder of `images`, with `min_f1`'s verdict."""
        from boxscore.qa.report.html.page import write_page
        from boxscore.qa.report.html.summaries import agreement_summary

        facts = self.as_dict(0) | {
            "hints": [hint._asdict() for hint in self.hints],
            "verdict": None if min_f1 is None else self.verdict(min_f1).as_dict(),
        }
        summary = agreement_summary(facts, min_f1, len(self.disputes))
        write_page(path, summary, self._gallery(), images, progress)

    def as_dict(self, top: int | None = TOP) -> dict[str, Any]:
        """Ready for JSON. `top` bounds the disputed images."""
        overall = self.overall
        return {
            "hints": [
                {"first": pair.first, "second": pair.second} | hint._asdict()
                for pair in self.pairs
                for hint in pair.hints
            ],
            "f1": overall.f1,
            "interval": (interval := self.interval) and list(interval),
            "mean_iou": overall.mean_iou,
            "iou": self.iou,
            "annotators": list(self.annotators),
            "ranking": [one.as_dict() for one in self.ranking],
            "pairs": [
                {"first": first, "second": second, "images": images} | tally.as_dict()
                for first, second, images, tally, _ in self.pairs
            ],
            "disputed_images": [
                {"image": image} | tally.as_dict() for image, tally in self.disputes[:top]
            ],
            "notes": list(self.notes),
        }
