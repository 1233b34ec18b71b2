"""Acceptance rules, such as "car:recall>=0.95", and the verdict that they give."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from boxscore.core import limits
from boxscore.core.options import TOLERANCE
from boxscore.core.tally import RATES, TOTALS
from boxscore.core.vocabulary import FINDING_KINDS
from boxscore.core.wording import composed
from boxscore.errors import InvalidRequestError

COMPARISON_NAMES = (*TOTALS, *FINDING_KINDS)
"""The values that a rule on a comparison may test: the totals, and the kinds of finding."""

_TEST = re.compile(r"(\w+)\s*(>=|<=|==?|>|<)\s*(\S+)")
"""The pattern of a rule without its class: a name, an operator and a number."""
_MEETS: dict[str, Callable[[float], bool]] = {
    ">=": lambda excess: excess >= -TOLERANCE,
    "<=": lambda excess: excess <= TOLERANCE,
    ">": lambda excess: excess > TOLERANCE,
    "<": lambda excess: excess < -TOLERANCE,
    "=": lambda excess: abs(excess) <= TOLERANCE,
}
"""The test of each operator. It takes the value minus the bound, and allows for rounding."""


class Rule(NamedTuple):
    """A parsed acceptance rule, such as "car:recall>=0.95"."""

    text: str
    """The rule as the user wrote it."""
    label: str | None
    """The class that the rule is limited to, or None if it is for all classes."""
    name: str
    """The name of the value that is tested, such as "recall" or "missing"."""
    operator: str
    """The comparison: ">=", "<=", ">", "<" or "="."""
    bound: float
    """The number that the value is compared with."""

    def is_met_by(self, value: float | None) -> bool:
        """Says whether the value satisfies the rule. None, an undefined rate, never does."""
        return value is not None and _MEETS[self.operator](value - self.bound)


class Ruling(NamedTuple):
    """The outcome of one rule."""

    rule: str
    """The rule as the user wrote it."""
    value: float | None
    """The value that the rule tested, or None for a rate whose denominator is 0."""
    passed: bool


@dataclass(frozen=True)
class Verdict:
    """The outcome of all the rules. As a truth value, it says whether every rule passed."""

    rules: Sequence[Ruling]
    """The outcome of each rule, in the order given."""

    @property
    def passed(self) -> bool:
        """Whether every rule passed."""
        return all(one.passed for one in self.rules)

    def __bool__(self) -> bool:
        """Says whether every rule passed."""
        return self.passed

    def as_dict(self) -> dict[str, Any]:
        """Returns `passed` and `rules` as plain values, ready for JSON."""
        return {"passed": self.passed, "rules": [one._asdict() for one in self.rules]}


class RuleValues(NamedTuple):
    """The numbers that rules are tested against, for one class or for all classes."""

    values: Mapping[str, float | None]
    """Each value that a rule may name, such as "recall". An undefined rate is None."""
    is_empty: bool
    """Whether no box of these classes was scored, on either side."""


def parse_rules(texts: str | Iterable[str], names: Collection[str]) -> list[Rule]:
    """Parses one rule or several, which may test only the values in `names`.

    A malformed rule raises `InvalidRequestError`.
    """
    texts = [texts] if isinstance(texts, str) else list(texts)
    limits.require_within(limits.RULES, len(texts), "rules", "give fewer")
    return [_parse(str(text), names) for text in texts]


def check_classes_of_rules(
    rules: Iterable[Rule], drawn: Collection[str], listed: Collection[str]
) -> None:
    """Raises for a rule on a misspelt class, which would pass as a class that one task lacks.

    Args:
        rules: The rules of the task.
        drawn: The classes of the task's boxes. A rule may always name these.
        listed: All of the caller's classes, and a rule on any other is refused. If it is empty,
            only another spelling of a drawn class is refused: "Car" or "cars" for "car", but not
            "cat".
    """
    known, by_spelling = {*drawn, *listed}, {_plain_spelling(name): name for name in drawn}
    for rule in rules:
        if rule.label is None or rule.label in known:
            continue
        start = f"the rule {rule.text!r} names the class {rule.label!r}, which"
        if listed:
            raise InvalidRequestError(f"{start} is not listed in classes")
        if (meant := by_spelling.get(_plain_spelling(rule.label))) is not None:
            raise InvalidRequestError(
                f"{start} no box has; did you mean {meant!r:.100}? If both are classes of yours, "
                "list them in classes"
            )


def _plain_spelling(name: str) -> str:
    """Returns the name in lower case, without accents, spaces, "_", "-" or a final "s"."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.sub(r"[\s_\-\u0300-\u036f]", "", letters).removesuffix("s")


def judge(
    rules: Sequence[Rule], facts_of: Callable[[str | None], RuleValues], empty_passes: bool
) -> Verdict | None:
    """Tests each rule, and returns the verdict, or None if there are no rules.

    Args:
        rules: The parsed rules.
        facts_of: Gives the numbers of the class with this name, or of all classes for None.
        empty_passes: Whether drawing nothing can be right, as in a single labeling task. If so, a
            rate passes for a class with no box, and so does every rule on a task with no box and
            no finding. Otherwise an undefined rate fails, and with no box scored all rules fail.
    """
    facts_of, rulings = cache(facts_of), []
    for rule in rules:
        facts = facts_of(rule.label)
        value = facts.values[rule.name]
        if empty_passes and facts.is_empty:
            is_empty_task = not value and facts_of(None).is_empty
            passed = value is None or is_empty_task or rule.is_met_by(value)
        else:
            passed = not facts_of(None).is_empty and rule.is_met_by(value)
        rulings.append(Ruling(rule.text, value, passed))
    return Verdict(rulings) if rules else None


def _parse(text: str, names: Collection[str]) -> Rule:
    """Parses one rule of the form "[CLASS:]NAME OPERATOR NUMBER", where NAME is in `names`."""
    limits.require_within(limits.RULE_CHARACTERS, len(text), "characters in a rule", "shorten it")
    label, colon, test = text.rpartition(":")
    if not (parts := _TEST.fullmatch(test.strip())):
        raise InvalidRequestError(
            f'the rule {text!r} is not like "{next(iter(names))}<=5" or "car:{next(iter(names))}'
            '<=5"; in a shell, put it in quotes'
        )
    name = parts[1].lower()
    if name not in names:
        raise InvalidRequestError(f"the rule {text!r} names {name}; use one of {', '.join(names)}")
    try:
        bound = float(parts[3])
    except ValueError:
        bound = math.nan
    if not 0 <= bound <= (1 if name in RATES else limits.MAX_COORDINATE):
        wanted = "a number from 0 to 1, such as 0.95" if name in RATES else "a count, such as 0"
        raise InvalidRequestError(f"the rule {text!r} needs {wanted}")
    operator = parts[2].replace("==", "=")
    return Rule(text.strip(), composed(label.strip()) if colon else None, name, operator, bound)
