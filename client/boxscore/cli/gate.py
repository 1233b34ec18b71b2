"""Takes rules from the command line, prints their verdict, and sets the exit status by it."""

import sys
from collections.abc import Callable, Iterable

import click

from boxscore.cli.annotation_options import Command
from boxscore.cli.summary_output import Cell, Printer
from boxscore.cli.terminal import printable
from boxscore.core.rules import Verdict
from boxscore.core.wording import LISTED, counted
from boxscore.qa.report.meanings import UNDEFINED
from boxscore.qa.report.uncertainty import UnsettledRule

GATE_FAILED = 1
"""The exit status of a command when one of its rules does not hold."""


def require_option(example: str) -> Callable[[Command], Command]:
    """Makes the option --require, with this rule as the example in its help."""
    return click.option(
        "--require",
        multiple=True,
        metavar="RULE",
        help=f'Exit with status 1 unless this holds, such as "{example}". It can be repeated.',
    )


def min_f1_rule(minimum: float | None) -> list[str]:
    """Returns a list with the rule that --min-f1 stands for, or an empty one if it is not given."""
    return [] if minimum is None else [f"f1>={minimum!r}"]


def print_verdict(
    printer: Printer,
    verdict: Verdict | None,
    next_step: str,
    unsettled: Iterable[UnsettledRule] = (),
) -> None:
    """Adds the headline `next_step` to the printer, with the verdict and its rules if any.

    The rules in `unsettled` get a warning that other images could reverse them.
    """
    if verdict is None:
        printer.lines([next_step], "bold")
        return
    failed = sum(not one.passed for one in verdict.rules)
    rules = counted(len(verdict.rules), "rule")
    outcome = f"FAILED {failed} of {rules}." if failed else f"PASSED {rules}."
    printer.lines([f"{outcome} {next_step}"], "bold red" if failed else "bold green")
    warnings = {one.rule: f", but {one.warning}" for one in unsettled}
    rows: list[list[Cell]] = [
        [
            rule,
            value,
            ("passed" if passed else "FAILED") + warnings.get(rule, ""),
        ]
        for rule, value, passed in sorted(verdict.rules, key=lambda one: one.passed)
    ]
    printer.table(["rule", "value", ""], rows)


def exit_if_failed(
    verdict: Verdict | None, min_f1: float | None = None, is_empty: bool = False
) -> None:
    """Exits with status 1 if a rule failed, and otherwise does nothing.

    It names the failed rules on stderr, which a log keeps even if the summary went to a file. The
    rule that came from `min_f1` is marked with that option. `is_empty` says that there was no box.
    """
    if verdict is None or verdict.passed:
        return
    failed = [one for one in verdict.rules if not one.passed]
    for rule, value, _ in failed[:LISTED]:
        option = " (--min-f1)" if rule.endswith(tuple(min_f1_rule(min_f1))) else ""
        found = UNDEFINED if value is None else f"{value:.6g}"
        cause = "there is no box" if is_empty else f"it is {found}"
        click.echo(printable(f"Failed {rule}{option}: {cause}"), err=True)
    if len(failed) > LISTED:
        click.echo(f"Failed {len(failed) - LISTED:,} more", err=True)
    sys.exit(GATE_FAILED)
