"""The result of `agree`: how well each two annotators agree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from boxscore.core.rules import RuleNames, Ruling, Verdict, parse_rules
from boxscore.core.tally import RATES, Tallies, Tally
from boxscore.core.types import Progress, StrPath
from boxscore.hints.search import Hint
from boxscore.qa.report.intervals import Groups, Interval, interval_of
from boxscore.qa.report.review import TOP
from boxscore.qa.report.scorecards import Scorecard

if TYPE_CHECKING:  # The page is loaded only to write one.
    from boxscore.qa.report.html.content import ReviewItems

_EMPTY_TALLY = Tally()


class AnnotatorPair(NamedTuple):
    """The comparison of two annotators, on the images that both annotated."""

    first: str
    """The name of the annotator who is taken as the reference."""
    second: str
    """The name of the annotator who is taken as the candidate."""
    images: int = 0
    """How many images both annotated."""
    tally: Tally = _EMPTY_TALLY
    """The counts of their boxes: `tp` matched, `fn` only the first's, and `fp` only the
    second's."""
    hints: Sequence[Hint] = ()
    """Conventions in which the two seem to differ, such as swapped classes."""


class DisputedImage(NamedTuple):
    """An image on which annotators differ, with its counts summed over all pairs of them."""

    image: str
    tally: Tally


@dataclass(frozen=True)
class Agreement:
    """How well several annotators agree: by pair, by image and by annotator."""

    annotators: Sequence[str]
    """The names of all annotators."""
    iou: float
    """The lowest IoU that counted as a match."""
    pairs: Sequence[AnnotatorPair]
    """The comparison of each two annotators. A team of over ten lists only pairs that share an
    image."""
    disputes: Sequence[DisputedImage]
    """The images with unmatched boxes, those with the most first."""
    notes: Sequence[str]
    """Sentences on what was left out or assumed."""
    ranking: Sequence[Scorecard]
    """A scorecard of each annotator against the consensus of the others, worst first."""
    _image_tallies: Tallies = field(compare=False, repr=False)
    """The counts on each distinct image, summed over all pairs of its annotators."""
    _review_items: "Callable[[], ReviewItems]" = field(compare=False, repr=False)
    """A function that builds the disputed objects for the HTML page, when one is written."""

    @property
    def overall(self) -> Tally:
        """The counts of matched and unmatched boxes, summed over all pairs."""
        return sum((pair.tally for pair in self.pairs), _EMPTY_TALLY)

    @property
    def interval(self) -> Interval | None:
        """The 95% confidence interval of the overall F1, or None if there is too little to tell."""
        return interval_of([Groups.of_rate("f1", *self._image_tallies[:3])])

    @property
    def hints(self) -> list[Hint]:
        """The hints of all pairs, each reworded to name its two annotators."""
        return [
            Hint(kind, f"Taking {first} as the reference and {second} as the candidate: {message}")
            for first, second, *_, hints in self.pairs
            for kind, message in hints
        ]

    def verdict(self, min_f1: float) -> Verdict:
        """Judges whether every pair of annotators that shares an image reaches this F1."""
        (rule,) = parse_rules(f"f1>={float(min_f1)!r}", RuleNames(["tp"], RATES))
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
        """Writes the agreement and its disputes as one self-contained HTML page.

        Boxes are drawn on the image files in the folder `images`, if it is given. With `min_f1`,
        the page shows that verdict too.
        """
        from boxscore.qa.report.html.page import write_page
        from boxscore.qa.report.html.summaries import agreement_summary

        facts = self.as_dict(0) | {
            "hints": [hint._asdict() for hint in self.hints],
            "verdict": None if min_f1 is None else self.verdict(min_f1).as_dict(),
        }
        summary = agreement_summary(facts, min_f1, len(self.disputes))
        write_page(path, summary, self._review_items(), images, progress)

    def as_dict(self, top: int | None = TOP) -> dict[str, Any]:
        """Returns the summary, ready for JSON, with at most `top` disputed images (None: all)."""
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
