"""Acceptance rules, such as "car:recall>=0.95", and the verdict that they give."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from boxscore.core import limits
from boxscore.core.options import TOLERANCE
from boxscore.core.sizes import SIZES
from boxscore.core.tally import COUNTS, RATES
from boxscore.core.vocabulary import FINDING_KINDS
from boxscore.core.wording import composed
from boxscore.errors import InvalidRequestError

ATTRIBUTES = "attributes."
"""The start of the name of an attribute's accuracy, as in "attributes.colour"."""

_TEST = re.compile(r"(\w+(?:\..*?[^\s<>=])?)\s*(>=|<=|==?|>|<)\s*([^\s<>=]+)")
"""The pattern of a rule without its class: a name, an operator and a number."""
_MEETS: dict[str, Callable[[float], bool]] = {
    ">=": lambda excess: excess >= -TOLERANCE,
    "<=": lambda excess: excess <= TOLERANCE,
    ">": lambda excess: excess > TOLERANCE,
    "<": lambda excess: excess < -TOLERANCE,
    "=": lambda excess: abs(excess) <= TOLERANCE,
}
"""The test of each operator. It takes the value minus the bound, and allows for rounding."""


class RuleNames(NamedTuple):
    """The names of the numbers that the rules of one kind of job may test."""

    counts: Collection[str]
    """The names of whole numbers, such as "missing"."""
    shares: Collection[str] = ()
    """The names of numbers that are at most 1, such as "recall"."""
    sections: tuple[str, ...] = ()
    """The starts of names whose rest depends on the data, such as "attributes."."""

    def knows(self, name: str) -> bool:
        """Tells whether a rule may test the number with this name."""
        return name in self.counts or name in self.shares or name.startswith(self.sections)

    def joined(self, other: "RuleNames") -> "RuleNames":
        """Returns the names that either of the two knows."""
        return RuleNames(
            [*self.counts, *other.counts],
            [*self.shares, *other.shares],
            self.sections + other.sections,
        )


COMPARISON_NAMES = RuleNames(
    [*COUNTS, *FINDING_KINDS, *(f"{size}.{name}" for size in SIZES for name in COUNTS)],
    [*RATES, *(f"{size}.{name}" for size in SIZES for name in RATES)],
    (ATTRIBUTES,),
)
"""The numbers that a rule on any comparison may test, in a report and in a service's reply."""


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


class Measure(NamedTuple):
    """The number that one rule tests."""

    value: float | None
    """The number, or None for a rate that is undefined."""
    is_empty: bool = False
    """Whether there was nothing for the rule to judge, such as no box of its class."""


def parse_rules(texts: str | Iterable[str], names: RuleNames) -> list[Rule]:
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


def absent_classes(names: Iterable[str], known: Collection[str]) -> list[str]:
    """Returns those of a spec's classes that are not known, and raises for one that is misspelt.

    A spec may name a class that one delivery lacks, but "Car" for "car" would silently not apply.
    """
    absent = [name for name in names if name not in known]
    by_spelling = {_plain_spelling(name): name for name in known} if absent else {}
    for name in absent:
        if (meant := by_spelling.get(_plain_spelling(name))) is not None:
            raise InvalidRequestError(
                f"no class is called {name!r:.100}; did you mean {meant!r:.100}?"
            )
    return absent


def _plain_spelling(name: str) -> str:
    """Returns the name in lower case, without accents, spaces, "_", "-" or a final "s"."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.sub(r"[\s_\-\u0300-\u036f]", "", letters).removesuffix("s")


def judge(
    rules: Sequence[Rule],
    measure: Callable[[Rule], Measure],
    is_empty: bool,
    empty_passes: bool = False,
) -> Verdict | None:
    """Tests each rule, and returns the verdict, or None if there are no rules.

    Args:
        rules: The parsed rules.
        measure: Gives the number that a rule tests.
        is_empty: Whether no box at all was scored.
        empty_passes: Whether drawing nothing can be right, as in a single labeling task. If so, a
            rate passes if it has nothing to judge, and so does every rule on a task with no box and
            no finding. Otherwise an undefined rate fails, and with no box scored all rules fail.
    """
    rulings = []
    for rule in rules:
        value, has_nothing_to_judge = measure(rule)
        if empty_passes and has_nothing_to_judge:
            passed = value is None or (is_empty and not value) or rule.is_met_by(value)
        else:
            passed = not is_empty and rule.is_met_by(value)
        rulings.append(Ruling(rule.text, value, passed))
    return Verdict(rulings) if rules else None


def _parse(text: str, names: RuleNames) -> Rule:
    """Parses one rule of the form "[CLASS:]NAME OPERATOR NUMBER", where NAME is in `names`."""
    limits.require_within(limits.RULE_CHARACTERS, len(text), "characters in a rule", "shorten it")
    # A class's name may hold a colon, and so may an attribute's.
    before, start, rest = text.partition(ATTRIBUTES)
    label, colon, test = before.rpartition(":")
    if not (parts := _TEST.fullmatch((test + start + rest).strip())):
        example = next(iter(names.counts))
        raise InvalidRequestError(
            f'the rule {text!r} is not like "{example}<=5" or "car:{example}<=5"; in a shell, put '
            "it in quotes"
        )
    section, dot, rest = parts[1].partition(".")
    name = section.lower() + dot + composed(rest)
    name = name if name.startswith(names.sections) else name.lower()
    if not names.knows(name):
        known = (*names.counts, *names.shares, *names.sections)
        choices = dict.fromkeys(re.sub(r"\..*", ".NAME", one) for one in known)
        raise InvalidRequestError(
            f"the rule {text!r} names {name}; use one of {', '.join(choices)}"
        )
    operator = parts[2].replace("==", "=")
    label_name = composed(label.strip()) if colon else None
    return Rule(text.strip(), label_name, name, operator, _bound(text, name, parts[3], names))


def _bound(text: str, name: str, digits: str, names: RuleNames) -> float:
    """Reads the number of the rule `text`, and refuses one that its name could never have."""
    lowest, highest, wanted = -limits.MAX_COORDINATE, limits.MAX_COORDINATE, "a number"
    if name in names.counts:
        lowest, wanted = 0, "a count, such as 0"
    elif name == "mota":  # False boxes can outnumber the objects, which makes it negative.
        highest, wanted = 1, "a number up to 1, such as 0.9"
    elif name in names.shares or (name.startswith(ATTRIBUTES) and name.count(".") == 1):
        lowest, highest, wanted = 0, 1, "a number from 0 to 1, such as 0.95"
    try:
        bound = float(digits)
    except ValueError:
        bound = math.nan
    if not lowest <= bound <= highest:
        raise InvalidRequestError(f"the rule {text!r} needs {wanted}")
    return bound
