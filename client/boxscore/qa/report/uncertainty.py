"""Says how sure a comparison's rates are, and which rules other images could reverse."""

from typing import Any, NamedTuple

from boxscore.core.comparison import ComparisonTable
from boxscore.core.rules import ATTRIBUTES, COMPARISON_NAMES, Rule
from boxscore.core.wording import counted
from boxscore.qa.alignment import Alignment
from boxscore.qa.report.intervals import Groups, Interval, images_to_settle, interval_of, straddles
from boxscore.qa.report.samples import Sample

RATES = ("precision", "recall", "f1")
"""The names of the totals that have an interval."""


class UnsettledRule(NamedTuple):
    """A rule whose bound lies inside the 95% interval of the rate that it tests."""

    rule: str
    """The rule as the user wrote it."""
    interval: Interval
    more_images: int | None
    """About how many more gold images would settle it, if they gave the same results. None if no
    number would, because the rate lies on the bound."""

    @property
    def warning(self) -> str:
        """The words that follow "but" after the rule's outcome."""
        remedy = "it is too close for more images to settle"
        if self.more_images is not None:
            remedy = f"about {counted(self.more_images, 'more gold image')} would settle it"
        low, high = self.interval
        return f"within the 95% interval, {low:.3f} to {high:.3f}; {remedy}"

    def as_dict(self) -> dict[str, Any]:
        """Returns the fields, ready for JSON."""
        return self._asdict() | {"interval": list(self.interval)}


class Uncertainty:
    """The intervals of one comparison."""

    def __init__(self, alignment: Alignment, table: ComparisonTable) -> None:
        self._sample, self._table = Sample(alignment, table.matching), table
        self._images = len(alignment.distinct.images)

    def intervals(self) -> dict[str, Interval | None]:
        """Returns the 95% interval of each of RATES, or None for one with nothing to count."""
        return {name: interval_of(self._sample.rate(name)) for name in RATES}

    def unsettled(self, rule: Rule) -> UnsettledRule | None:
        """Describes a rule that other images could reverse. Returns None for any other rule."""
        groupings = self._groupings(rule)
        interval = interval_of(groupings) if groupings else None
        if interval is None or not straddles(rule, interval):
            return None
        return UnsettledRule(rule.text, interval, images_to_settle(rule, groupings, self._images))

    def _groupings(self, rule: Rule) -> list[Groups]:
        """Returns the counts behind the rate that a rule tests, or none if it has no interval."""
        table, name = self._table, rule.name.rpartition(".")[2]
        if rule.name.startswith(ATTRIBUTES) and (attribute := table.attribute_under(rule)):
            is_chosen = table.boxes_under(rule)[0][table.matching.matches[:, 0]]
            return self._sample.accuracy(attribute.is_compared & is_chosen, attribute.differs)
        if name in RATES and rule.name in COMPARISON_NAMES.shares:
            return self._sample.rate(name, table.boxes_under(rule))
        return []
