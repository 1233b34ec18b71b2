"""Finds what `apply` must know of a reference, so that a file of findings is all that it needs."""

import json
from collections.abc import Mapping

import numpy as np

from boxscore.core.attributes import as_text, chosen_attributes, meaning_codes
from boxscore.core.columns import Categorical, as_list, encode_values, take_optional, take_present
from boxscore.core.comparison import ComparisonTable
from boxscore.core.findings import FindingTable
from boxscore.core.results import ABSENT
from boxscore.core.types import Indices, Mask
from boxscore.core.vocabulary import ALL_FINDING_KINDS
from boxscore.core.wording import composed
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.alignment.classes.numbering import by_ids, counted_from, usual_numberings
from boxscore.qa.model.classes import Classes, ClassList, class_list_of
from boxscore.qa.report.saved_columns import RENAMED_FROM

REPAIR_FIELDS = (
    *("reference_attributes", "image_id", "class_number", "continued_track"),
    "candidate_reading",
)
"""The fields of `Finding` that `repair_columns` returns, in their order."""


def repair_columns(alignment: Alignment, table: FindingTable) -> list[Categorical]:
    """Returns a column for each of REPAIR_FIELDS, with a row for each finding of the table."""
    keys, references = table.keys(), table.findings[:, 2]

    def is_kind(*kinds: str) -> Mask:
        """Tells for each finding whether it is of one of these kinds."""
        return np.array([one in kinds for one in (None, *ALL_FINDING_KINDS)]).take(keys.kind)

    is_added = is_kind("missing", "gap")
    tracks = take_optional(alignment.reference.track, np.where(is_kind("gap"), references, ABSENT))
    is_described = is_added
    if isinstance(table, ComparisonTable):
        tracks = _continued_tracks(alignment, table, is_added | is_kind("id_switch"))
        # These are no matches, so their attributes are in no finding of their own.
        is_described = is_added | is_kind("wrong_label", "misplaced")
    numbers = _class_numbers(alignment)
    classes = np.where(is_added | is_kind("wrong_label"), keys.reference_label, ABSENT)
    old_names = [alignment.old_class_names.get(name) for name in alignment.classes]
    renamed_from = take_optional(encode_values(old_names), classes)
    has_reading = is_added | is_kind("id_switch") | (renamed_from.codes != ABSENT)
    return [
        _attribute_texts(alignment.reference, np.where(is_described, references, ABSENT)),
        _image_ids(alignment, np.where(is_added, keys.image, ABSENT)),
        Categorical([numbers.get(name) for name in alignment.classes], classes),
        tracks,
        _readings(alignment, np.where(has_reading, keys.image, ABSENT), renamed_from),
    ]


def numbers_by_name(
    classes: Classes, listed: ClassList, first_class: int | None, renames: Mapping[str, str]
) -> dict[str, str]:
    """Returns the number that a set would give to each name of a list, even one that it lacks.

    `classes` are the set's own, with their numbers, after they were named from the list. The result
    is empty if none of the usual ways to number the list agrees with them.
    """
    numberings = (
        [counted_from(0, listed), *by_ids(listed)]
        if classes.id_kind == "position"
        else usual_numberings(listed, first_class, False)
    )
    own = dict(zip(map(str, classes.ids or ()), classes.names, strict=False))
    for numbering in numberings:
        names = {n: composed(renames.get(name, name)) for n, name in numbering.names.items()}
        # A model may know classes that the list lacks, which are then called by their number.
        if all(names.get(number, f"category {number}") == name for number, name in own.items()):
            return {name: number for number, name in reversed(names.items())}
    return {}


def _readings(alignment: Alignment, images: Indices, renamed_from: Categorical) -> Categorical:
    """Says how the candidate was read on each of these images. An ABSENT image has no value.

    `renamed_from` has the old name of each finding's class, if the user renamed that.
    """
    values, codes = take_optional(alignment.images.reading, images)
    is_usual = (codes == ABSENT) & (images != ABSENT)
    codes = np.where(is_usual, len(values), codes.astype(np.int32))
    readings = Categorical([*values, "usual"], codes)
    if not renamed_from.count_present():
        return readings
    pairs = zip(as_list(readings), as_list(renamed_from), strict=True)
    return encode_values([f"{one}{RENAMED_FROM}{old}" if old else one for one, old in pairs])


def _image_ids(alignment: Alignment, images: Indices) -> Categorical:
    """Returns COCO's id of each of these images that the candidate lacks, if it may use ids."""
    ids, (names, codes) = alignment.images.coco_id, alignment.images.candidate_name
    is_lacking = take_present(codes == ABSENT, images, False)
    if ids is None or not is_lacking.any():
        return take_optional(None, images)
    # Numbers that are not the reference's ids are the stems of names, as Ultralytics writes them.
    shared = np.flatnonzero(codes != ABSENT)
    own = [names[code] for code in codes[shared].tolist()]
    are_stems = all(map(str.isdecimal, own)) and own != list(map(str, ids[shared].tolist()))
    has_id = (ids != ("-1" if ids.dtype == object else -1))[images] & (not are_stems)
    return Categorical(ids, np.where(is_lacking & has_id, images, ABSENT))


def _class_numbers(alignment: Alignment) -> dict[str, str]:
    """Returns the number of each class in the candidate, which may have borrowed their names."""
    reference, candidate = alignment.declared_classes[0], alignment.declared_classes[-1]
    if candidate.ids is None or candidate.id_kind == "order":
        return {}
    listed = class_list_of(reference, "the reference")
    borrowed = numbers_by_name(candidate, listed, None, {}) if listed else {}
    return borrowed | dict(zip(candidate.names, map(str, candidate.ids), strict=True))


def _attribute_texts(side: Side, rows: Indices) -> Categorical:
    """Returns the attributes of these boxes as JSON objects. An ABSENT row has no value."""
    names, is_chosen = chosen_attributes(side.attributes, None).values(), rows != ABSENT
    if not names or not is_chosen.any():
        return take_optional(None, rows)
    from boxscore.qa.formats.writing import render_attributes  # Few commands need writers.

    columns = {}
    for name in names:
        column = side.attributes[name]
        used, codes = np.unique(column.codes[rows[is_chosen]], return_inverse=True)
        # Some tools write a flag only where it is set, and then no value means no.
        means_no = used[0] == ABSENT and (meaning_codes([column])[0] != ABSENT).all()
        absent = "false" if means_no else None
        texts = [absent if at == ABSENT else as_text(column.values[at]) for at in used.tolist()]
        columns[name] = Categorical(texts, codes)
    count = int(is_chosen.sum())
    rendered = render_attributes(columns, count, lambda one: json.dumps(one, ensure_ascii=False))
    return take_optional(rendered, np.where(is_chosen, is_chosen.cumsum() - 1, ABSENT))


def _continued_tracks(alignment: Alignment, table: ComparisonTable, is_asked: Mask) -> Categorical:
    """Returns for each of some findings the candidate's track that holds its object nearby.

    For an id switch, that is the track that held it last, and none if the object is new.
    """
    reference, candidate = alignment.reference, alignment.candidate
    found = np.full(len(is_asked), ABSENT)
    if reference.track is None or candidate.track is None:
        return take_optional(None, found)
    kinds, pairs = table.findings[:, 0], table.findings[:, 2:]
    is_paired = np.isin(kinds, [ALL_FINDING_KINDS[one] for one in ("wrong_label", "misplaced")])
    pairs = np.vstack([pairs[is_asked], pairs[is_paired], table.matching.matches])
    video, frame = (one[reference.image[pairs[:, 0]]] for one in alignment.images.videos())
    person = alignment.images.annotator.codes[reference.image[pairs[:, 0]]]
    objects = np.array([reference.track.codes[pairs[:, 0]], video, person])
    order = np.lexsort([frame, *objects])
    objects, own = objects[:, order], take_present(candidate.track.codes, pairs[order, 1], ABSENT)
    # The sort keeps a switch before its own match, so only an earlier frame can give it a track.
    is_switch = np.zeros(len(order), bool)
    is_switch[: is_asked.sum()] = kinds[is_asked] == ALL_FINDING_KINDS["id_switch"]
    own[is_switch[order]] = ABSENT
    places, is_held = np.arange(len(order)), (own != ABSENT) & (objects[0] != ABSENT)
    earlier = np.maximum.accumulate(np.where(is_held, places, 0))
    later = np.minimum.accumulate(np.where(is_held, places, len(order) - 1)[::-1])[::-1]
    continued = np.full(len(order), ABSENT)
    for nearest in (np.where(is_switch[order], earlier, later), earlier):
        is_same = is_held[nearest] & (objects[:, nearest] == objects).all(axis=0)
        continued[order[is_same]] = own[nearest[is_same]]
    found[is_asked] = continued[: is_asked.sum()]
    return Categorical(candidate.track.values, found)
