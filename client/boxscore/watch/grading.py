"""Judges one person's work on one task by the rules, whichever tool it comes from."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, cast

import numpy as np

from boxscore.core.attributes import (
    attribute_choice,
    attribute_key,
    chosen_attributes,
    meaning_codes,
)
from boxscore.core.columns import Categorical
from boxscore.core.results import ABSENT
from boxscore.core.rules import ATTRIBUTES, Measure, Rule, Verdict, absent_classes, judge
from boxscore.core.types import Keywords
from boxscore.core.wording import composed, counted, itemized, require_known
from boxscore.errors import (
    AnnotationError,
    BoxScoreError,
    InvalidRequestError,
    NoCommonImageError,
)
from boxscore.qa.alignment.images.renaming import with_new_image_names
from boxscore.qa.annotation_set import AnnotationSet
from boxscore.qa.formats.label_studio.regions import VALUE_KEYS
from boxscore.qa.jobs.compare import comparison_rules
from boxscore.qa.jobs.inputs import CompareKeywords, join_options, load
from boxscore.qa.jobs.spec import criteria_of
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.report import Finding, Report
from boxscore.qa.report.rule_numbers import needs_only_tracking
from boxscore.sdk.client import Client
from boxscore.watch.errors import RefusedError
from boxscore.watch.gold import GoldFile

DEFAULT_RULE = "f1>=0.9"
"""The rule that applies if the user gives none."""
Status: TypeAlias = Literal["failed", "unreadable", "passed", "no_gold"]
"""What became of a piece of work. Only "passed" and "failed" are verdicts."""
STATUSES: tuple[Status, ...] = ("failed", "unreadable", "passed", "no_gold")
"""All statuses. A task takes the first one that any of its annotations has."""

_NOT_SHAPES = {*VALUE_KEYS, "relation", "tag"}
"""What the readers skip that is not drawn, and so cannot be a box in another form."""
_SETTLED_HERE = ("require", "by", "attributes", "rename_images", "annotator_field", "box_format")
"""The keywords of a spec that are not passed on to each comparison as they are."""
_NO, _YES = 0, 1
"""The numbers that `meaning_codes` gives to these two answers."""

log = logging.getLogger(__name__)


class Vocabulary(NamedTuple):
    """What a project's labeling form lets annotators say of a box."""

    classes: Collection[str]
    """The names of the classes. It is empty if the form takes them from each task."""
    attributes: Collection[str]
    tick_boxes: Collection[str] = ()
    """The attributes whose only choice is yes, so that leaving one out means no."""


@dataclass(frozen=True)
class Grade:
    """The outcome for one annotation or job."""

    annotator: str
    status: Status
    remark: str = ""
    """Why there is no verdict, or what a verdict does not cover."""
    report: Report | None = None
    verdict: Verdict | None = None

    def __str__(self) -> str:
        """Returns a text such as "failed (f1>=0.9 is 0.4)", which never says where the gold is."""
        if self.verdict is None:
            return "no verdict"
        broken = [
            f"{one.rule} is {'undefined' if one.value is None else f'{one.value:.4g}'}"
            for one in self.verdict.rules
            if not one.passed
        ]
        details = ", ".join(filter(None, [*broken, self.remark]))
        return f"{self.status} ({details})" if details else self.status


class Grader:
    """Compares work with its gold, as `compare` does, and tests the rules on the result."""

    def __init__(self, client: Client, keywords: Keywords, gold: Path | None) -> None:
        """Takes the keywords of `compare`, and the file of gold, or None for the tool's own."""
        self._client = client
        self._rules, notes = comparison_rules(
            keywords.get("require") or [DEFAULT_RULE],
            any(map(keywords.get, ("ap", "ap_protocol", "max_detections"))),
        )
        for note in notes:
            log.info("%s", note)
        if not self._rules:
            raise InvalidRequestError("none of the spec's rules tests a comparison")
        given = cast(CompareKeywords, keywords)
        self._criteria, self._joining = criteria_of(given), join_options(given)
        self._attributes = attribute_choice(keywords.get("attributes"))
        self._keywords = {key: one for key, one in keywords.items() if key not in _SETTLED_HERE}
        self._form_attributes: set[str] = set()
        self._tick_boxes: set[str] = set()
        self.gold = gold and GoldFile(load([gold], given)[0], "classes" in keywords)

    def use(self, vocabulary: Vocabulary) -> None:
        """Takes the project's form, and raises if a rule names something that no task can have.

        One task may lack a class or an attribute, so a misspelt rule would pass on every task.
        """
        self._form_attributes = set(map(attribute_key, vocabulary.attributes))
        self._tick_boxes = set(map(attribute_key, vocabulary.tick_boxes))
        classes = {*map(composed, vocabulary.classes), *self._joining.new_class_names.values()}
        compared = self._form_attributes
        if self.gold:
            classes |= set(self.gold.dataset.classes.names)
            compared = compared & _attribute_keys(self.gold.dataset)
        for name in self._attributes or ():
            require_known(attribute_key(name), compared, "attribute of both the gold and the form")
        if self._attributes is not None:
            compared = set(map(attribute_key, self._attributes))
        absent_classes(self._criteria.class_names, classes)
        for rule in self._rules:
            if rule.label is not None and vocabulary.classes:
                require_known(rule.label, classes, "class")
            if rule.name.startswith(ATTRIBUTES):
                require_known(_attribute_of(rule), compared, "compared attribute")

    def grade(
        self,
        annotator: str,
        read: Callable[[], tuple[Dataset | None, Dataset]],
        whole_videos: bool = False,
    ) -> Grade:
        """Reads and judges one piece of work. Work that cannot be read gets the reason instead.

        Args:
            annotator: Whose work it is.
            read: Returns the tool's own gold, or None to use the file, and then the work.
            whole_videos: Whether the work answers for all frames of its videos, listed or not.
        """
        try:
            reference, candidate = read()
            if reference is None and self.gold:
                candidate = with_new_image_names(candidate, self._joining.new_image_names)
                reference = self.gold.near(candidate.images)
            if reference is None or not len(reference.images):
                return Grade(annotator, "no_gold")
            is_whole = whole_videos and candidate.images.sequence is not None
            return self._compare(annotator, reference, candidate, is_whole)
        except NoCommonImageError:
            return Grade(annotator, "no_gold")
        except BoxScoreError as error:
            if isinstance(error, InvalidRequestError) and not isinstance(error, RefusedError):
                return Grade(annotator, "unreadable", str(error))
            raise  # The tool or the service is in trouble, so the work will be tried again.
        except Exception as error:
            # The next start would meet the same work, so a crash would end all verdicts for good.
            return Grade(annotator, "unreadable", f"boxscore crashed on it: {error!r}")

    def _compare(
        self, annotator: str, reference: Dataset, candidate: Dataset, is_whole: bool
    ) -> Grade:
        """Judges the candidate. Unless it `is_whole`, only the images that it lists are scored."""
        _require_readable([reference, candidate])
        remarks = [
            f"not read in the {side}: {itemized(one.skipped)}"
            for side, one in (("gold", reference), ("work", candidate))
            if one.skipped
        ]
        candidate = _with_blanks(candidate, reference, self._form_attributes, self._tick_boxes)
        keywords: Keywords = self._keywords | {"common_images_only": not is_whole}
        if self._attributes is not None:
            present = _attribute_keys(reference)
            keywords["attributes"] = [
                name for name in self._attributes if attribute_key(name) in present
            ]
        sets = (AnnotationSet(replace(one, skipped={})) for one in (reference, candidate))
        report = self._client.compare(*sets, **keywords)
        if not len(report.alignment.images):
            return Grade(annotator, "no_gold")
        if unscored := report.alignment.candidate_images_not_scored:
            remarks.append(f"no gold for {counted(unscored, 'image')}")
        if len(reference) and reference.boxes.track is None:
            # Failing would blame the annotator for the gold, and passing would skip the rule.
            for rule in filter(_is_on_tracks, self._rules):
                if report.measure(rule).value is None:
                    raise AnnotationError(f"the gold has no tracks, which {rule.text!r} needs")
        is_empty = report.totals.is_empty
        verdict = judge(self._rules, partial(_measure, report), is_empty, empty_passes=True)
        status: Status = "passed" if verdict else "failed"
        return Grade(annotator, status, ", ".join(remarks), report, verdict)


def describe(finding: Finding) -> str:
    """Returns a finding in a few words, such as "wrong_label: car should be bus"."""
    labels = dict.fromkeys(filter(None, (finding.candidate_label, finding.reference_label)))
    text = f"{finding.kind}: {' should be '.join(labels)}"
    if finding.attribute is None:
        return text
    given, wanted = finding.candidate_value or "blank", finding.reference_value or "blank"
    return f"{text}, {finding.attribute} {given} should be {wanted}"


def _require_readable(sets: Sequence[Dataset]) -> None:
    """Raises AnnotationError if a set has no box because what it holds was skipped."""
    for one in sets:
        # A choice on the whole image, with no box, is an answer if the other side has boxes.
        is_answer = one.skipped.keys() <= _NOT_SHAPES and any(map(len, sets))
        if one.skipped and not len(one) and not is_answer:
            raise AnnotationError(f"{one.source} holds no box, only {itemized(one.skipped)}")


def _measure(report: Report, rule: Rule) -> Measure:
    """Returns the number that a rule tests, and whether this one task gave it nothing to judge."""
    value, is_empty = report.measure(rule)
    if rule.name.startswith(ATTRIBUTES):
        is_empty |= _attribute_of(rule) not in map(attribute_key, report.attributes)
        # Work that misses every box must not pass for having given no wrong value.
        is_empty &= bool(report.totals.tp or not report.totals.fn)
    elif _is_on_tracks(rule):
        is_empty = report.measure(rule._replace(name="tp")).is_empty
    return Measure(value, is_empty or report.totals.is_empty)


def _is_on_tracks(rule: Rule) -> bool:
    """Tells whether a rule tests a number that only boxes with track ids have."""
    return needs_only_tracking(rule) or rule.name in ("id_switch", "repeated_id")


def _attribute_of(rule: Rule) -> str:
    """Returns the key of the attribute that a rule such as "attributes.colour>=0.9" tests."""
    return attribute_key(rule.name.removeprefix(ATTRIBUTES))


def _attribute_keys(dataset: Dataset) -> set[str]:
    """Returns the keys of the attributes that a comparison takes the set to have."""
    return set(_attribute_columns(dataset))


def is_tick_box(choices: Sequence[str]) -> bool:
    """Tells whether a control with these choices offers nothing but yes."""
    (meanings,) = meaning_codes([Categorical(choices, np.arange(len(choices)))])
    return np.array_equal(meanings, [_YES])


def _with_blanks(
    work: Dataset, gold: Dataset, form: Collection[str], tick_boxes: Collection[str]
) -> Dataset:
    """Returns the work with its blanks spelt out, for the attributes of both the gold and the form.

    `compare` infers what a blank means from all the values of a delivery, but one task has too few.
    So the form decides: `form` has its attributes' keys, and `tick_boxes` those with only a yes.
    """
    given, changed = _attribute_columns(work), {}
    nothing = Categorical([], np.full(len(work), ABSENT, np.int32))
    for key, wanted in _attribute_columns(gold).items():
        if key not in form:
            continue
        says_no = (meaning_codes([wanted])[0] == _NO) & (wanted.codes != ABSENT)
        if says_no.any():
            # Otherwise a blank would count as no just if another box of this task says yes.
            changed[key] = _filled(given.get(key, nothing), "no" if key in tick_boxes else "blank")
        elif key not in given:
            # Only attributes that both sides have are compared, so leaving one out would pass.
            changed[key] = _filled(nothing, "")
    columns = work.boxes.attributes.items()
    kept = {name: column for name, column in columns if attribute_key(name) not in changed}
    return work.with_boxes(attributes=kept | changed)


def _attribute_columns(dataset: Dataset) -> dict[str, Categorical]:
    """Returns the column of each attribute that a comparison takes the set to have, by its key."""
    attributes = dataset.boxes.attributes
    names = chosen_attributes(attributes, tuple(attributes))
    return {key: attributes[name] for key, name in names.items()}


def _filled(column: Categorical, value: str) -> Categorical:
    """Returns the column with this value in each row that has none."""
    values = [*column.values] if value in column.values else [*column.values, value]
    return Categorical(values, np.where(column.codes == ABSENT, values.index(value), column.codes))
