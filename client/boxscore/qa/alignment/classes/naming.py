"""Gives the classes of one or two sets the names under which they are compared."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from boxscore.core.attributes import as_text
from boxscore.core.columns import Categorical
from boxscore.errors import AnnotationError
from boxscore.qa.alignment.classes.namers import Namer, namer_for
from boxscore.qa.alignment.classes.votes import Votes
from boxscore.qa.alignment.evidence import find_overlaps
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.alignment.placement import Placement
from boxscore.qa.model.attributes import integer_or_text
from boxscore.qa.model.classes import UNLABELLED, Classes
from boxscore.qa.model.columns import used_names
from boxscore.qa.model.dataset import Dataset

_SAMPLE_IMAGES = 1000
"""The most images whose boxes vote on what class numbers mean."""
_LARGEST_CLASS_NUMBER = 4095
"""The largest class name in digits that is taken for the class's number."""
_RENAME = "--rename-classes FILE, a CSV with the columns from and to (rename_classes= in Python)"


def namers_for(
    reference: Dataset, candidate: Dataset, options: JoinOptions, notes: list[str]
) -> list[Namer]:
    """Returns a namer for each set, or none if classes play no part. Raises without names."""
    sets = [
        _with_class_column(reference, candidate, notes),
        _with_class_column(candidate, reference, notes),
    ]
    if unlabelled := [one.source for one in sets if not one.classes.has_labels]:
        notes += dict.fromkeys(
            f"{one} has no classes, so classes play no part." for one in unlabelled
        )
        return []
    renames = options.new_class_names if options.renames_reference else {}, options.new_class_names
    namers = [namer_for(sets[at], sets[1 - at], options, renames[at]) for at in (0, 1)]
    if options.classes and not any(namer.class_list is options.classes for namer in namers):
        notes.append(
            "The classes have names already, so the list given does not name them. "
            f"To change names, use {_RENAME}."
        )
    return namers


def name_classes(
    placement: Placement, options: JoinOptions, match: Matcher, notes: list[str]
) -> list[Dataset]:
    """Returns the reference and the candidate with their classes under their final names."""
    reference, candidate = placement.sets
    if not (namers := namers_for(reference, candidate, options, notes)):
        return [_without_classes(reference), _without_classes(candidate)]
    overlaps = cache(lambda: find_overlaps(placement, match, _SAMPLE_IMAGES).rows)
    names = [one.presumed_names() for one in namers]

    def votes(at: int) -> Votes:
        """Returns the classes of the overlapping boxes, for naming the set with index `at`."""
        own, other = (namers[side].dataset.boxes.label[overlaps()[side]] for side in (at, 1 - at))
        return Votes(own, np.array(names[1 - at], object)[other])

    for at in (1, 0):
        names[at] = namers[at].final_names(partial(votes, at), notes)
    return [_renamed(namer.dataset, own) for namer, own in zip(namers, names, strict=True)]


def name_own_classes(dataset: Dataset, options: JoinOptions, notes: list[str]) -> Dataset:
    """Returns a set with its classes under their final names, with no other set to learn from."""
    if not (namers := namers_for(dataset, dataset, options, notes)):
        return _without_classes(dataset)
    no_votes = Votes(dataset.boxes.label[:0], np.empty(0, object))
    return _renamed(dataset, namers[1].final_names(lambda: no_votes, notes))


def _renamed(dataset: Dataset, names: Sequence[str]) -> Dataset:
    """Returns the set with a new name for each of its classes, which keep their numbers."""
    old = dataset.classes
    # A class that is renamed to another one of the list takes that one's number and parent.
    kept = {name: at for at, name in reversed(list(enumerate(names))) if old.names[at] == name}
    origins = [kept.get(name, at) for at, name in enumerate(names)]
    classes = replace(
        old,
        names=names,
        ids=None if old.ids is None else [old.ids[at] for at in origins],
        has_names=old.has_names or not all(map(str.isdecimal, names)),
        parents={
            name: old.parents[old.names[at]]
            for name, at in zip(names, origins, strict=True)
            if old.names[at] in old.parents
        },
    )
    if old.ids is None and dataset.ambiguities.is_untyped and all(map(_is_class_number, names)):
        classes = replace(classes, ids=list(map(int, names)), id_kind="number")
    return replace(dataset, classes=classes)


def _is_class_number(name: str) -> bool:
    """Tells whether a class's name is a small whole number with no leading zero, such as "7"."""
    number = integer_or_text(name)
    return isinstance(number, int) and number <= _LARGEST_CLASS_NUMBER


def _without_classes(dataset: Dataset) -> Dataset:
    """Returns the set with all its classes under one name, so that they play no part."""
    names = [UNLABELLED] * len(dataset.classes.names)
    return replace(dataset, classes=Classes(names=names, has_labels=False))


def _with_class_column(table: Dataset, other: Dataset, notes: list[str]) -> Dataset:
    """Takes a table's classes from whichever of its text columns holds the other set's classes."""
    own, others = table.classes, other.classes
    known = set(others.names if others.has_labels and others.has_names else ())
    if not own.has_labels and not others.has_labels:
        _refuse_possible_classes(table, other)
    if not known or (own.has_labels and not known.isdisjoint(own.names)):
        return table
    for title, (names, codes) in _class_columns(table).items():
        if 2 * np.isin(codes, [at for at, name in enumerate(names) if name in known]).sum() > len(
            codes
        ):
            notes.append(
                f"The column {title} of {table.source} holds the classes of {other.source}."
            )
            classes = Classes(names=[name or UNLABELLED for name in names])
            return replace(table.with_boxes(label=codes), classes=classes)
    return table


def _refuse_possible_classes(table: Dataset, other: Dataset) -> None:
    """Raises if two sets without classes share a column that could well be the class."""
    columns = _class_columns(other)
    for title, column in _class_columns(table).items():
        own, others = set(column.values), set(columns[title].values if title in columns else ())
        if own & others and len(own | others) > 1 and table is not other:
            raise AnnotationError(
                f"{table.source} and {other.source} have no column of classes, unless it is "
                f"{title}. If so, call it label. If not, remove it or call it note."
            )


def _class_columns(table: Dataset) -> dict[str, Categorical]:
    """Returns as text the columns of a table that could be its class, by title."""
    return {
        title: used_names(["", *map(as_text, column.values)], column.codes + 1)
        for title in table.ambiguities.class_attributes
        if (column := table.boxes.attributes.get(title))
    }
