"""Reads Parquet and JSON Lines files."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain
from typing import Any
from urllib.parse import unquote

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from boxscore.errors import AnnotationError
from boxscore.parsing.arrow_table import annotation_errors
from boxscore.parsing.json_documents import decode, without_bom
from boxscore.parsing.table import column_key
from boxscore.qa.formats.columnar.nesting import CLASS_ROLES, OBJECTS, read_nested
from boxscore.qa.formats.csv.header import Header
from boxscore.qa.formats.parts import SPLIT
from boxscore.qa.formats.source import Source
from boxscore.qa.model.classes import Classes
from boxscore.qa.model.dataset import Dataset

_OBJECT = msgspec.json.Decoder(dict[str, Any])
_PARTITION = re.compile(r"(?:^|/)(\w+)=([^/]*)(?=/)")
"""Matches a Hive partition folder, such as "split=train/". The groups are key and value."""


def read_parquet(source: Source) -> Dataset:
    """Reads a Parquet file, or all those of a folder as one table.

    They are read together because only all rows show which columns tell images apart.
    """
    names = source.files(".parquet") if source.is_folder else [""]
    shards = [_read_shard(source.at(name) if name else source, name) for name in names]
    starts = [0, *accumulate(map(len, shards))]
    with annotation_errors(f"{source}: its files do not fit together"):
        table = pa.concat_tables(shards, promote_options="permissive")
        features = json.loads((shards[0].schema.metadata or {}).get(b"huggingface", "{}"))

    def locate(row: int) -> str:
        """Names the file and its row for a row of the joined table, counted from 1."""
        at = bisect_left(starts, row) - 1
        return f"{source.path / names[at]}, row {row - starts[at]}"

    dataset = read_nested(source, table, np.arange(1, len(table) + 1), locate, "parquet")
    return _with_class_names(dataset, features)


def read_jsonl(source: Source) -> Dataset:
    """Reads a JSON Lines file that has an object for each box or for each image."""
    locate = partial("{}, line {}".format, str(source))
    numbered = enumerate(without_bom(source.data).splitlines(), 1)
    lines = {number: line for number, line in numbered if line.strip()}
    rows = [_decode_line(line, number, locate) for number, line in lines.items()]
    numbers = np.array(list(lines), int)
    try:
        with annotation_errors(f"{source}: its lines hold different types under one key"):
            table = pa.Table.from_struct_array(pa.array(rows, None if rows else pa.struct([])))
    except AnnotationError:
        _require_one_type_per_key(rows, lambda row: locate(numbers[row]))
        raise
    return read_nested(source, table, numbers, locate, "jsonl")


def _decode_line(line: bytes, number: int, locate: Callable[[int], str]) -> dict[str, Any]:
    """Decodes the object on the line with this number, in which NaN and Infinity are numbers."""
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return _OBJECT.decode(line)
    try:
        decode(line, dict[str, Any], place := locate(number))
    except AnnotationError as error:
        # The decoder saw a document of one line, and the place names the file's line already.
        raise AnnotationError(str(error).replace(f"{place}, line 1", place, 1)) from None
    return dict(json.loads(line))


def _require_one_type_per_key(rows: list[dict[str, Any]], place: Callable[[int], str]) -> None:
    """Raises an AnnotationError that names a key and the first row that changes its type."""

    def is_mixed(values: list[Any], last: int) -> bool:
        """Tells whether Arrow refuses the values up to the index `last` as one column."""
        with suppress(AnnotationError), annotation_errors(""):
            pa.array(values[: last + 1])
            return False
        return True

    for key in dict.fromkeys(chain.from_iterable(rows)):
        values = [row.get(key) for row in rows]
        if is_mixed(values, len(values)):
            row = bisect_left(range(len(values)), True, key=partial(is_mixed, values))
            with annotation_errors(f"{place(row)}: the key {key!r} holds different types"):
                pa.array(values[: row + 1])


def _read_shard(source: Source, name: str) -> Any:
    """Reads one Parquet file as an Arrow table, without any embedded image files.

    `name` is its path within the folder. Partitions and a split that it names become columns, since
    Spark and Hugging Face store those nowhere else.
    """
    with annotation_errors(f"{source}: cannot be read as Parquet"):
        file = pq.ParquetFile(pa.BufferReader(source.data))
        # The bytes of embedded image files are large, and are not needed.
        wanted = [one.path for one in file.schema if not one.path.endswith(".bytes")]
        table = file.read(wanted if len(wanted) < len(file.schema) else None)
    named = dict(_PARTITION.findall(name))
    if split := SPLIT.search(_PARTITION.sub("", name)):
        named.setdefault("split", split[0])
    for title, value in named.items():
        if title not in table.column_names:
            text = "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            table = table.append_column(title, pa.repeat(text, len(table)))
    return table


def _with_class_names(dataset: Dataset, features: Any) -> Dataset:
    """Replaces class numbers by the names in Hugging Face's metadata, if that names them all."""
    found = list(_class_labels(features, ()))
    found = [(path, names) for path, names in found if set(path) & set(OBJECTS)] or found
    by_key = {column_key(path[-1]): names for path, names in found if path}
    names = by_key.get(Header(list(by_key)).take(*CLASS_ROLES) or "", [])
    if not names or not all(
        one.isdecimal() and int(one) < len(names) for one in dataset.classes.names
    ):
        return dataset
    label = np.array(list(map(int, dataset.classes.names)), np.int32)
    classes = Classes(names=names, ids=range(len(names)), id_kind="number")
    return replace(dataset.with_boxes(label=label[dataset.boxes.label]), classes=classes)


def _class_labels(
    features: Any, path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """Yields the key path and the class names of each ClassLabel in Hugging Face's metadata.

    `path` holds the keys that lead to `features`.
    """
    if isinstance(features, list):
        for inner in features:
            yield from _class_labels(inner, path)
    elif isinstance(features, dict) and features.get("_type") == "ClassLabel":
        yield path, list(map(str, features.get("names") or ()))
    elif isinstance(features, dict):
        for key, inner in features.items():  # "feature" only wraps the items of a list.
            yield from _class_labels(inner, path if key == "feature" else (*path, key))
