"""The result of `agree`: how well each two annotators agree."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from boxscore.core.attributes import AttributeScore, attribute_key
from boxscore.core.rules import ATTRIBUTES, Rule, RuleNames, Ruling, Verdict, parse_rules
from boxscore.core.tally import Tally
from boxscore.core.types import Progress, StrPath
from boxscore.errors import InvalidRequestError
from boxscore.hints.search import Hint
from boxscore.qa.report.intervals import Groups, Interval, interval_of
from boxscore.qa.report.review import TOP
from boxscore.qa.report.scorecards import Scorecard

if TYPE_CHECKING:  # The page is loaded only to write one.
    from boxscore.qa.report.html.content import ReviewItems

AGREEMENT_NAMES = RuleNames(["unmatched"], ["f1", "mean_iou"], (ATTRIBUTES,))
"""The numbers that a rule on two annotators may test. None depends on which of them is first."""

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
    attributes: Mapping[str, AttributeScore] = {}
    """How far their matched boxes agree in each attribute. A confusion counts both directions."""

    def value_of(self, rule: Rule) -> float | None:
        """Returns the number that a rule tests, or None if it is undefined for these two."""
        if not rule.name.startswith(ATTRIBUTES):
            numbers = self.tally.as_dict() | {"unmatched": self.tally.fp + self.tally.fn}
            return None if self.tally.is_empty else numbers[rule.name]
        scores = {attribute_key(name): one.accuracy for name, one in self.attributes.items()}
        return scores.get(attribute_key(rule.name.removeprefix(ATTRIBUTES)))

    def as_dict(self) -> dict[str, Any]:
        """Returns the names, the counts, the rates and the attributes, ready for JSON."""
        who = {"first": self.first, "second": self.second, "images": self.images}
        return who | self.tally.as_dict() | {"attributes": _as_dicts(self.attributes)}


class DisputedImage(NamedTuple):
    """An image on which annotators differ, with its counts summed over all pairs of them."""

    image: str
    tally: Tally
    attribute_differences: int = 0
    """How many values of attributes differ between matched boxes."""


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
    """The images with unmatched boxes or differing values, those with the most first."""
    notes: Sequence[str]
    """Sentences on what was left out or assumed."""
    ranking: Sequence[Scorecard]
    """A scorecard of each annotator against the consensus of the others, worst first."""
    attributes: Mapping[str, AttributeScore]
    """How far matched boxes agree in each attribute, over all pairs, by the attribute's name."""
    rules: Sequence[Rule]
    """The rules of `require`, which `verdict` tests."""
    _groupings: Sequence[Groups] = field(compare=False, repr=False)
    """The counts of the overall F1 by image, or for video by object, by time and by video."""
    _review_items: "Callable[[], ReviewItems]" = field(compare=False, repr=False)
    """A function that builds the disputed objects for the HTML page, when one is written."""

    @property
    def overall(self) -> Tally:
        """The counts of matched and unmatched boxes, summed over all pairs."""
        return sum((pair.tally for pair in self.pairs), _EMPTY_TALLY)

    @property
    def interval(self) -> Interval | None:
        """The 95% confidence interval of the overall F1, or None if there is too little to tell."""
        return interval_of(self._groupings)

    @property
    def hints(self) -> list[Hint]:
        """The hints of all pairs, each reworded to name its two annotators."""
        return [
            Hint(kind, f"Taking {first} as the reference and {second} as the candidate: {message}")
            for first, second, _, _, hints, _ in self.pairs
            for kind, message in hints
        ]

    def verdict(self, min_f1: float | None = None) -> Verdict:
        """Judges whether every pair of annotators that shares an image meets every rule.

        The rules are those of `require`, and `min_f1` adds one on F1. Raises if there is none.
        """
        extra = [] if min_f1 is None else parse_rules(f"f1>={float(min_f1)!r}", AGREEMENT_NAMES)
        if not (rules := [*self.rules, *extra]):
            raise InvalidRequestError("there is no rule to test; give min_f1, or require to agree")
        tests = ((pair, rule, pair.value_of(rule)) for pair in self.pairs for rule in rules)
        return Verdict(
            [
                Ruling(
                    f"{pair.first} with {pair.second}: {rule.text}", value, rule.is_met_by(value)
                )
                for pair, rule, value in tests
                if pair.images
            ]
        )

    def write_html(
        self,
        path: StrPath,
        *,
        images: StrPath | None = None,
        min_f1: float | None = None,
        all_images: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """Writes the agreement and its disputes as one self-contained HTML page.

        Boxes are drawn on the image files in the folder `images`, if it is given. The page shows
        the verdict on the rules, and on `min_f1` if it is given. With `all_images`, every image is
        shown, on further linked pages if need be.
        """
        from boxscore.qa.report.html.page import write_page
        from boxscore.qa.report.html.summaries import agreement_summary

        facts = self.as_dict(0, min_f1) | {"hints": [hint._asdict() for hint in self.hints]}
        bounds = [rule.bound for rule in self.rules] + ([] if min_f1 is None else [min_f1])
        summary = agreement_summary(facts, bounds, len(self.disputes))
        write_page(path, summary, self._review_items(), images, progress, all_images)

    def as_dict(self, top: int | None = TOP, min_f1: float | None = None) -> dict[str, Any]:
        """Returns the summary, ready for JSON, with at most `top` disputed images (None: all).

        `min_f1` adds a rule to its verdict, which is None if there are no rules.
        """
        has_rules = bool(self.rules) or min_f1 is not None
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
            "attributes": _as_dicts(self.attributes),
            "verdict": self.verdict(min_f1).as_dict() if has_rules else None,
            "iou": self.iou,
            "annotators": list(self.annotators),
            "ranking": [one.as_dict() for one in self.ranking],
            "pairs": [pair.as_dict() for pair in self.pairs],
            "disputed_images": [
                {"image": image} | tally.as_dict() | {"attribute_differences": differences}
                for image, tally, differences in self.disputes[:top]
            ],
            "notes": list(self.notes),
        }


def _as_dicts(scores: Mapping[str, AttributeScore]) -> dict[str, Any]:
    """Returns the score of each attribute, ready for JSON."""
    return {name: score.as_dict() for name, score in scores.items()}
