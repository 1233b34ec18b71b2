"""Acceptance rules, such as "car:recall>=0.95", and the verdict that they give."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from boxscore.core import limits
from boxscore.core.options import TIE
from boxscore.core.tally import RATES, TOTALS
from boxscore.core.vocabulary import KINDS
from boxscore.core.wording import composed
from boxscore.errors import InvalidRequestError

COMPARISON_NAMES = (*TOTALS, *KINDS)

_TEST = re.compile(r"(\w+)\s*(>=|<=|==?|>|<)\s*(\S+)")
_MEETS: dict[str, Callable[[float], bool]] = {
    ">=": lambda excess: excess >= -TIE,
    "<=": lambda excess: excess <= TIE,
    ">": lambda excess: excess > TIE,
    "<": lambda excess: excess < -TIE,
    "=": lambda excess: abs(excess) <= TIE,
}


class Rule(NamedTuple):
    text: str
    label: str | None
    """The class that it is for, if not all."""
    name: str
    operator: str
    bound: float

    def is_met_by(self, value: float | None) -> bool:
        return value is not None and _MEETS[self.operator](value - self.bound)


class Ruling(NamedTuple):
    rule: str
    value: float | None
    """None for a rate of nothing."""
    passed: bool


@dataclass(frozen=True)
class Verdict:
    """It is true if every rule passed."""

    rules: Sequence[Ruling]

    @property
    def passed(self) -> bool:
        return all(one.passed for one in self.rules)

    def __bool__(self) -> bool:
        return self.passed

    def as_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, "rules": [one._asdict() for one in self.rules]}


class Facts(NamedTuple):
    """What rules are judged on: those of one class, or of all."""

    values: Mapping[str, float | None]
    is_empty: bool
    """Whether no box was scored."""


def parse_rules(texts: str | Iterable[str], names: Collection[str]) -> list[Rule]:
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
    rules: Sequence[Rule], facts_of: Callable[[str | None], Facts], empty_passes: bool
) -> Verdict | None:
    """None without rules. `empty_passes` suits one task, where drawing nothing can be right."""
    facts_of, rulings = cache(facts_of), []
    for rule in rules:
        facts = facts_of(rule.label)
        value = facts.values[rule.name]
        if empty_passes and facts.is_empty:
            passed = (
                value is None or rule.is_met_by(value) or (not value and facts_of(None).is_empty)
            )
        else:
            passed = not facts_of(None).is_empty and rule.is_met_by(value)
        rulings.append(Ruling(rule.text, value, passed))
    return Verdict(rulings) if rules else None


def _parse(text: str, names: Collection[str]) -> Rule:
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
    if not 0 <= bound <= (1 if name in RATES else limits.COORDINATE):
        wanted = "a number from 0 to 1, such as 0.95" if name in RATES else "a count, such as 0"
        raise InvalidRequestError(f"the rule {text!r} needs {wanted}")
    operator = parts[2].replace("==", "=")
    return Rule(text.strip(), composed(label.strip()) if colon else None, name, operator, bound)
