"""Reads a file of findings back, also after people have sorted and edited it in a spreadsheet."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from boxscore.core.columns import Categorical, as_list, encode_values, take_present
from boxscore.core.layouts import LAYOUTS
from boxscore.core.types import Floats, Mask, StrPath
from boxscore.core.vocabulary import ALL_FINDING_KINDS, ROTATED
from boxscore.errors import AnnotationError, require_extra
from boxscore.parsing.files import read_bytes
from boxscore.parsing.json_documents import decode, is_array, without_bom
from boxscore.parsing.table import column_key, read_table
from boxscore.qa.model.columns import map_values
from boxscore.qa.model.geometry import Geometry, StoredFormat
from boxscore.qa.report.finding_ids import ID_FIELDS, hash_findings, id_texts
from boxscore.qa.report.repair_fields import REPAIR_FIELDS
from boxscore.qa.report.saved_columns import DECISIONS, one_of, text_column

_SIDES = ("reference", "candidate")
_TEXTS = (
    *ID_FIELDS,
    *("id", "decision", "comment", "reference_id", "candidate_id", "candidate_image"),
    *("reference_value", "candidate_value", "sequence", "frame"),
    *("reference_track", "candidate_track"),
    *REPAIR_FIELDS,
)
"""The fields that are read as text."""
_INTEGERS = (
    *("reference_id", "candidate_id", "frame", "reference_track", "candidate_track"),
    *("image_id", "class_number", "continued_track"),
)
"""The fields of text that often hold integers, which pandas writes as "7.0" beside empty cells."""
_NUMBERS = ("iou", "suspicion", "image_width", "image_height")
"""The fields that are read as numbers, apart from the boxes."""
_REQUIRED = ("image", "kind", "reference_label", "candidate_label")


@dataclass(frozen=True)
class SavedFindings:
    """The N findings of a file. A field that the file lacks has no values."""

    source: str
    """What messages call the file."""
    place: Callable[[int], str]
    """Says where in the file a finding is, as in "fix.csv, line 7"."""
    texts: Mapping[str, Categorical]
    """The fields of text, by their names in `Finding`. An empty cell is no value."""
    numbers: Mapping[str, Floats]
    """The fields "iou", "suspicion", "image_width" and "image_height", with NaN for no value."""
    reference: Geometry
    """Each finding's reference box, with NaN where it has none."""
    candidate: Geometry
    """Each finding's candidate box, with NaN where it has none."""

    def __len__(self) -> int:
        return len(self.reference)

    def has(self, field: str, *values: str) -> Mask:
        """Tells for each finding whether a field of text is one of the values, or else any."""
        known, codes = self.texts[field]
        is_wanted = np.array([not values or one in values for one in known], bool)
        return take_present(is_wanted, codes, False)


def read_findings(path: StrPath) -> SavedFindings:
    """Reads findings from CSV, JSON or Parquet. Those with no id get the one that they had.

    Raises:
        AnnotationError: If the file holds no findings, or a kind or a decision is unknown.
    """
    data = read_bytes(path)
    if not without_bom(data).strip():
        raise AnnotationError(f"{path} is empty; write it with the option --findings")
    if (suffix := Path(path).suffix.lower()) in (".xlsx", ".xls", ".ods", ".numbers"):
        raise AnnotationError(f"{path} is a workbook; save its sheet of findings as CSV UTF-8")
    if data.startswith(b"PAR1"):
        saved = _from_records(_parquet_records(data, str(path)), str(path))
    elif is_array(without_bom(data)) or suffix == ".json":
        saved = _from_records(decode(without_bom(data), list[dict[str, Any]], str(path)), str(path))
    else:
        saved = _from_csv(data, Path(path))
    texts = dict(saved.texts)
    for name in _INTEGERS:
        texts[name] = map_values(texts[name], _whole_text)
    texts["kind"] = one_of(texts["kind"], "kind", list(ALL_FINDING_KINDS), saved.place)
    texts["decision"] = one_of(texts["decision"], "decision", DECISIONS, saved.place)
    for name in ("image", "kind"):
        for row in np.flatnonzero(~saved.has(name))[:1].tolist():
            raise AnnotationError(f"{saved.place(row)}: the {name} is missing")
    # A spreadsheet may have changed the case of an id, or emptied its cell.
    ids = [one and one.strip().lower() for one in as_list(texts["id"])]
    if not all(ids):
        hashes = hash_findings(
            [texts[one] for one in ID_FIELDS], [saved.reference, saved.candidate]
        )
        ids = [one or own for one, own in zip(ids, id_texts(hashes).tolist(), strict=True)]
    texts["id"] = encode_values(ids)
    return replace(saved, texts=texts)


def _whole_text(text: str) -> str:
    """Drops the decimals that pandas or a spreadsheet gives an integer, so that "7.0" is "7"."""
    whole, _, rest = text.replace(",", ".").partition(".")
    return whole if not rest.strip("0") and whole.isdecimal() else text


def _from_csv(data: bytes, path: Path) -> SavedFindings:
    """Reads findings from a table that has a column for each coordinate."""
    table = read_table(
        data,
        str(path),
        is_header=set(map(column_key, _REQUIRED)).issubset,
        expected=f"the columns of findings, such as {', '.join(_REQUIRED)}",
    )

    def numbers(*names: str) -> Floats:
        """Returns columns as N×K numbers, with NaN for an empty cell or an absent column."""
        keys = list(map(column_key, names))
        if not set(keys).issubset(table.keys) or not len(table):
            return np.full((len(table), len(keys)), np.nan)
        return table.numbers(*keys, blank="nan")

    box_format: StoredFormat = "cxcywhr" if "referencecx" in table.keys else "xyxy"
    columns = [[f"{side}_{one}" for one in LAYOUTS[box_format].coordinates] for side in _SIDES]
    for name in (one for side in columns for one in side if column_key(one) not in table.keys):
        raise AnnotationError(f"{path} lacks the column {name}; keep all columns of the findings")
    return SavedFindings(
        str(path),
        lambda row: f"{path}, line {table.lines[row]}",
        {name: text_column(table, name) for name in _TEXTS},
        {name: numbers(name)[:, 0] for name in _NUMBERS},
        *(Geometry(coordinates=numbers(*side), box_format=box_format) for side in columns),
    )


def _from_records(records: Sequence[Mapping[str, Any]], source: str) -> SavedFindings:
    """Reads findings from objects in which each box is a list."""
    boxes = [[one.get(f"{side}_box") for one in records] for side in _SIDES]
    width = len(LAYOUTS[ROTATED].coordinates)
    is_rotated = any(isinstance(box, list) and len(box) == width for side in boxes for box in side)
    box_format: StoredFormat = "cxcywhr" if is_rotated else "xyxy"
    blank = [None] * len(LAYOUTS[box_format].coordinates)

    def place(row: int) -> str:
        """Says where in the file a finding is."""
        return f"{source}, finding {row + 1}"

    numbers = {
        name: _floats([one.get(name) for one in records], (), name, place) for name in _NUMBERS
    }
    sides = [
        _floats([box or blank for box in side], (len(blank),), f"{name}_box", place)
        for name, side in zip(_SIDES, boxes, strict=True)
    ]
    texts = {
        name: encode_values(
            [None if one.get(name) in (None, "") else str(one[name]) for one in records]
        )
        for name in _TEXTS
    }
    geometries = (Geometry(coordinates=side, box_format=box_format) for side in sides)
    return SavedFindings(source, place, texts, numbers, *geometries)


def _floats(
    values: Sequence[Any], shape: tuple[int, ...], field: str, place: Callable[[int], str]
) -> Floats:
    """Converts one field of all findings, each to this shape, or raises for the first bad one."""
    with suppress(TypeError, ValueError, OverflowError):
        return np.array(values, float).reshape(len(values), *shape)
    floats = np.empty((len(values), *shape))
    for row, value in enumerate(values):
        try:
            floats[row] = np.array(value, float).reshape(shape)
        except (TypeError, ValueError, OverflowError):
            wanted = f"a list of {shape[0]} numbers" if shape else "a number"
            raise AnnotationError(
                f"{place(row)}: the {field} is {value!r:.60}, and not {wanted}"
            ) from None
    return floats


def _parquet_records(data: bytes, source: str) -> list[dict[str, Any]]:
    """Returns the rows of a Parquet file as objects."""
    require_extra("Parquet", "tables", "pyarrow")
    import pyarrow.parquet as pq

    from boxscore.parsing.arrow_table import annotation_errors

    with annotation_errors(source):
        return list(pq.read_table(BytesIO(data)).to_pylist())
