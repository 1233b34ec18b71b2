"""Brings the attributes of several annotators' files to one name each, and numbers their values."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boxscore.core.attributes import (
    AttributeChoice,
    as_text,
    attribute_key,
    chosen_attributes,
    meaning_codes,
    without_blanks,
)
from boxscore.core.columns import Categorical, concat_categoricals, take_present
from boxscore.core.results import ABSENT
from boxscore.core.runs import best_rows
from boxscore.core.types import Indices, Mask
from boxscore.core.wording import listed, require_known
from boxscore.qa.alignment.pooling.stacking import Stack
from boxscore.qa.alignment.result import Alignment, Side


class TeamAttribute(NamedTuple):
    """One attribute of all N boxes of a pool. Nothing in it depends on the order of the inputs."""

    spelling: Categorical
    """Each box's value as its file has it. The commonest comes first among the values."""
    meaning: Categorical
    """Each box's value as text, with one code for all that mean the same, the commonest first. A
    flag that is written only where it is set means no on the file's other boxes."""
    usual_spelling: Indices
    """The code in `spelling` of each meaning's commonest spelling, or ABSENT if it has none."""
    is_given_by: Mask
    """Whether each annotator gave any box a value."""
    suits_class: Mask
    """Whether anyone gave a value to a box of each class. The last element is for no class."""


def pool_attributes(
    parts: Sequence[Side], stacked: Stack, choice: AttributeChoice
) -> dict[str, TeamAttribute]:
    """Joins the chosen attributes of the files' boxes, which `stacked` has made one side of.

    Names that differ only in case are one. Raises if no file has a chosen attribute.
    """
    known = {attribute_key(name) for part in parts for name in part.attributes}
    for name in choice or ():
        require_known(attribute_key(name), known, "attribute")
    columns: dict[str, dict[int, Categorical]] = defaultdict(dict)
    names: dict[str, str] = {}
    for at, part in enumerate(parts):
        for key, name in chosen_attributes(part.attributes, choice).items():
            if (column := without_blanks(part.attributes[name])).count_present():
                columns[key][at] = column
                names[key] = min(name, names.get(key, name))
    return {names[key]: _joined(columns[key], stacked) for key in sorted(columns)}


def notes_on_attributes(pool: Alignment, attributes: dict[str, TeamAttribute]) -> list[str]:
    """Returns a note for each group of annotators who lack attributes that others have."""
    people, lacked = pool.images.annotator.values, defaultdict(list)
    for name, attribute in attributes.items():
        if lacking := sorted(people[at] for at in np.flatnonzero(~attribute.is_given_by).tolist()):
            lacked[listed(lacking)].append(name)
    return [
        f"Attributes that only some annotators have: {listed(names)}. These have no say in them, "
        f"and are not scored on them: {who}."
        for who, names in lacked.items()
    ]


def _joined(columns: dict[int, Categorical], stacked: Stack) -> TeamAttribute:
    """Joins one attribute's columns, which are given by the index of each file that has one."""
    pool, files = stacked.alignment, stacked.rows[1]
    boxes, rows = pool.candidate, np.concatenate([files[at] for at in columns])
    given = list(columns.values())
    values, codes = concat_categoricals([*given], [len(one.codes) for one in given])
    spelling, meaning = np.full((2, len(boxes)), ABSENT, np.int32)
    spelling[rows], meaning[rows] = codes, np.concatenate(meaning_codes(given))

    spelling, order = _commonest_first(spelling, list(map(repr, values)))
    values, is_spelled = [values[at] for at in order], spelling != ABSENT
    meaning_of = np.zeros(len(values), np.intp)
    meaning_of[spelling[is_spelled]] = meaning[is_spelled]
    usual = best_rows(meaning_of, np.zeros(len(values)), int(meaning.max()) + 1)
    texts = ["no" if at == ABSENT else as_text(values[at]) for at in usual.tolist()]
    meaning, order = _commonest_first(meaning, texts)

    people, done_by = pool.images.annotator
    is_given_by = np.bincount(done_by[boxes.image[meaning != ABSENT]], minlength=len(people)) > 0
    suits_class = np.zeros(len(pool.classes) + 1, bool)
    suits_class[boxes.label[is_spelled]] = True
    suits_class |= suits_class[-1]  # A value on a box without a class may be for any class.
    suits_class[-1] = True
    return TeamAttribute(
        Categorical(values, spelling),
        Categorical([texts[at] for at in order], meaning),
        usual[order],
        is_given_by,
        suits_class,
    )


def _commonest_first(codes: Indices, texts: Sequence[str]) -> tuple[Indices, list[int]]:
    """Renumbers codes by falling frequency and then by their texts, leaving out unused ones.

    Returns the new codes, and the old code that each new one stands for.
    """
    counts = np.bincount(codes + 1, minlength=len(texts) + 1)[1:]
    used = sorted(np.flatnonzero(counts).tolist(), key=texts.__getitem__)
    order = np.array(used)[np.argsort(-counts[used], kind="stable")]
    new = np.zeros(len(texts), np.int32)
    new[order] = np.arange(len(order))
    return take_present(new, codes, ABSENT), order.tolist()
