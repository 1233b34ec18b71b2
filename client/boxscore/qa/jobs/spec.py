"""Reads a spec: a TOML file that holds options, so that every run judges by the same terms."""

import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

import msgspec

from boxscore.core import limits
from boxscore.core.criteria import Criteria, Criterion
from boxscore.core.rules import Rule, RuleNames, parse_rules
from boxscore.core.types import Keywords, StrPath
from boxscore.core.wording import listed, require_known
from boxscore.errors import InvalidRequestError
from boxscore.qa.report.agreement import AGREEMENT_NAMES
from boxscore.qa.report.meanings import CHECK_NAMES
from boxscore.qa.report.rule_numbers import REPORT_NAMES

Given = TypeVar("Given", bound=Mapping[str, object])

MAX_BYTES = 1 << 20
"""The most bytes in a spec."""

_Names = list[str | int] | str
_TYPES: dict[str, Any] = {
    "iou": float,
    "edge_tolerance": float,
    "min_size": float,
    "ignore_classes": _Names,
    "allowed_classes": _Names,
    "class": dict[str, dict[str, Any]],
    "attributes": list[str] | str,
    "require": list[str] | str,
    "by": Literal["annotator"],
    "ap": bool,
    "ap_protocol": Literal["coco", "voc07", "voc"],
    "max_detections": int,
    "min_suspicion": float,
    "min_votes": int,
    "min_share": float,
    "predictions": bool,
    "classes": list[str] | dict[str, str] | str,
    "first_class": int,
    "images": str,
    "image_size": tuple[float, float] | str,
    "min_confidence": float,
    "inclusive": bool,
    "ignore_folders": bool,
    "rename_images": dict[str, str] | str,
    "rename_classes": dict[str, str] | str,
    "annotator_field": str,
    "box_format": str,
    "unlisted_images": Literal["ignore", "extra"],
    "common_images_only": bool,
}
"""The type of each key that a spec may have."""
_PATHS = ("classes", "images", "rename_images", "rename_classes")
"""The keys whose text is a path, which starts from the spec's own folder."""


def with_spec(keywords: Given, kind: type[Given]) -> Given:
    """Returns a job's keywords, filled in from their `spec`, and without those that are None.

    `kind` is the TypedDict of the job's keywords. The spec's other keys are for other jobs.
    """
    known = kind.__annotations__
    for unknown in keywords.keys() - known.keys():
        raise TypeError(f"there is no keyword argument {unknown!r}")
    given: Keywords = {name: value for name, value in keywords.items() if value is not None}
    spec = given.pop("spec", None)
    return cast(Given, ({} if spec is None else read_spec(spec, known)) | given)


def read_spec(path: StrPath, wanted: Collection[str]) -> Keywords:
    """Reads and validates a whole spec, and returns those of its keywords that are `wanted`.

    Its rules are returned as `Rule`s, which tells `rules_of` where they came from.
    """
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        limits.require_within(MAX_BYTES, len(data), "bytes or more", "check that it is a spec")
        keywords = _validated(_parsed(data.decode("utf-8-sig")), Path(path).parent)
    except (OSError, ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        cause = "it is not UTF-8; save it as that" if isinstance(error, UnicodeError) else cause
        raise InvalidRequestError(f"cannot use the spec {path}: {cause}") from None
    return {name: value for name, value in keywords.items() if name in wanted}


def criteria_of(keywords: Mapping[str, Any]) -> Criteria:
    """Validates those of a job's keywords that say what counts as a match."""
    return Criteria.of(**{name: keywords[name] for name in Criteria._fields if name in keywords})


def rules_of(require: str | Iterable[str | Rule], names: RuleNames) -> tuple[list[Rule], list[str]]:
    """Parses a job's rules, which may test the numbers in `names`. Returns them, and notes.

    One spec serves every job. So a rule of a spec that tests another job's number is left out with
    a note, whereas the user's own would be refused.
    """
    given = [require] if isinstance(require, str) else list(require)
    unused = [one for one in given if isinstance(one, Rule) and not names.knows(one.name)]
    texts = [one.text if isinstance(one, Rule) else one for one in given if one not in unused]
    skipped = listed([one.text for one in unused])
    notes = [
        f"These rules of the spec were not tested, as they are for another command: {skipped}."
    ]
    return parse_rules(texts, names), notes if unused else []


def _parsed(text: str) -> dict[str, Any]:
    """Parses TOML. An error quotes its line, in which a curly quote or an odd space then shows."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1 if number else -1]
        raise InvalidRequestError(f"it is not TOML. {error}: {line.rstrip()!r:.80}") from None


def _validated(document: dict[str, Any], folder: Path) -> Keywords:
    """Checks each key of a parsed spec, and returns the keywords that it stands for."""
    if not document:
        raise InvalidRequestError(
            'it is empty, so it would check nothing. Add a term, such as require = ["recall>=0.95"]'
        )
    keywords = {}
    for key, value in document.items():
        require_known(key, _TYPES, "key")
        try:
            keywords[key] = value = msgspec.convert(value, _TYPES[key])
        except msgspec.ValidationError as error:
            choices = get_args(_TYPES[key]) if get_origin(_TYPES[key]) is Literal else ()
            hint = f"; use one of {', '.join(choices)}" if choices else ""
            raise InvalidRequestError(f"{key}: {error}{hint}") from None
        if key in _PATHS and isinstance(value, str):
            keywords[key] = folder / value
    if "class" in keywords:
        keywords["per_class"] = keywords.pop("class")
        _require_numbers(keywords["per_class"])
    if "require" in keywords:
        names = REPORT_NAMES.joined(CHECK_NAMES).joined(AGREEMENT_NAMES)
        keywords["require"] = parse_rules(keywords["require"], names)
    criteria_of(keywords)
    return keywords


def _require_numbers(per_class: dict[str, dict[str, object]]) -> None:
    """Raises unless each key in a table such as [class.car] belongs there, and holds a number."""
    for name, table in per_class.items():
        for key, value in table.items():
            place = f"{key} is in the table [class.{name}]"
            # In TOML, every key below a table's heading belongs to that table.
            if key in _TYPES and key not in get_args(Criterion):
                raise InvalidRequestError(f"{place}; move it above the first [class.NAME]")
            if type(value) not in (int, float):
                raise InvalidRequestError(f"{place}, and is {value!r:.40}; use a number")
