"""Words the coloured messages at the top of a page."""

from collections.abc import Sequence

from boxscore.core.wording import counted
from boxscore.qa.report.html.content import ROWS, Banner, Document
from boxscore.qa.report.html.wording import score_text
from boxscore.qa.report.meanings import UNDEFINED
from boxscore.qa.report.uncertainty import UnsettledRule


def hint_banners(outcome: Document) -> list[Banner]:
    """Returns a banner for each of a result's hints."""
    return [Banner("hint", "Check this first", [one["message"]]) for one in outcome["hints"]]


def verdict_banners(
    verdict: Document | None,
    bounds: Sequence[float] = (),
    unsettled: Sequence[UnsettledRule] = (),
    is_empty: bool = False,
) -> list[Banner]:
    """Returns the banner that says which rules passed and failed, or none if there are no rules.

    No value is rounded across one of the `bounds`. The rules in `unsettled` get a warning.
    `is_empty` says that there was no box, which fails every rule whatever its value.
    """
    if verdict is None:
        return []
    rulings, lines = sorted(verdict["rules"], key=lambda one: one["passed"]), []
    for one in rulings[:ROWS]:
        value = one["value"]
        found = f"{value:,}" if isinstance(value, int) else score_text(value, bounds)
        lines.append(
            f"{one['rule']} {'holds' if one['passed'] else 'does not hold'}: "
            + ("there is no box" if is_empty else f"it is {UNDEFINED if value is None else found}")
            + "".join(f". That is {own.warning}" for own in unsettled if own.rule == one["rule"])
            + "."
        )
    failed, rules = sum(not one["passed"] for one in rulings), counted(len(rulings), "rule")
    doubt = f"; other images could reverse {len(unsettled):,}" if unsettled else ""
    if failed:
        return [Banner("failed", f"Failed {failed:,} of {rules}{doubt}", lines)]
    return [Banner("passed", f"Passed {rules}{doubt}", lines)]
