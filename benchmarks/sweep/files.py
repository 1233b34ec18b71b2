"""Sets from files, tables and arrays, and back to files. An item is a box."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import polars as pl

from benchmarks.sweep.exports import WRITERS, Exports, as_frame
from benchmarks.sweep.rows import FEWER, SIZES, Row
from benchmarks.sweep.sets import attempt, pair, turned
from benchmarks.timing import Call
from boxscore import AnnotationSet, Client, read
from boxscore.qa.conversion.convert import WRITTEN_FORMATS

_FILE_FOR_EACH_IMAGE = ("yolo", "voc", "labelme", "dota")
_TABLES: dict[str, Callable[[pl.DataFrame], Any]] = {
    "pandas": pl.DataFrame.to_pandas,
    "Polars": lambda frame: frame,
    "Arrow": pl.DataFrame.to_arrow,
}


def _most(format: str) -> int:
    return FEWER if format.startswith(_FILE_FOR_EACH_IMAGE) else SIZES[-1]


def reading_rows(exports: Exports) -> Iterator[Row]:
    def from_file(format: str, count: int) -> Call:
        path = exports.of(attempt(count), format)
        return partial(read, path, box_format="xyxy" if format == "jsonl" else None)

    def from_table(convert: Callable[[pl.DataFrame], Any], count: int) -> Call:
        table = convert(as_frame(attempt(count)))
        return partial(AnnotationSet.from_table, table, format="xyxy", confidence="score")

    def from_arrays(count: int) -> Call:
        frame = as_frame(annotations := attempt(count))
        names = frame["image"].to_list(), frame["label"].to_list()
        return partial(AnnotationSet.from_arrays, *names, annotations.boxes, format="xyxy")

    for format in (*WRITERS, "csv in a zip", "yolo in a zip"):
        if format != "pictures":
            yield Row(format, partial(from_file, format), _most(format))
    for library, convert in _TABLES.items():
        yield Row(f"from_table, {library}", partial(from_table, convert))
    yield Row("from_arrays", from_arrays)


def joining_rows(client: Client, exports: Exports) -> Iterator[Row]:
    """Comparisons of sets that were read already, and whose names, numbers or units differ."""

    def against(format: str, count: int, pictures: str | None = None) -> Call:
        reference, candidate = pair(count)
        sets = read(exports.of(reference, "coco")), read(exports.of(candidate, format))
        images = pictures and exports.of(reference, pictures)
        return lambda: client.compare(*sets, images=images).totals

    for format in "coco results", "csv", "label-studio", "yolo":
        yield Row(f"coco and {format}", partial(against, format), _most(format))
    for pictures in "pictures", "pictures in a zip":
        yield Row(f"coco, yolo and {pictures}", partial(against, "yolo", pictures=pictures), FEWER)


def writing_rows(exports: Exports) -> Iterator[Row]:
    def write(format: str, count: int, is_rotated: bool = False) -> Call:
        annotations = turned(attempt(count)) if is_rotated else attempt(count)
        if format in _FILE_FOR_EACH_IMAGE:  # Their folder must be new.
            return lambda: annotations.write(exports.new_path(), format)
        return partial(annotations.write, exports.path_for(format), format)

    for format in WRITTEN_FORMATS:
        yield Row(format, partial(write, format), _most(format))
    for format in "coco", "yolo":
        yield Row(f"{format}, rotated", partial(write, format, is_rotated=True), FEWER)
