"""Sets from files, tables and arrays, and back to files. An item is a box."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import polars as pl

from benchmarks.sweep.exports import WRITERS, Exports, as_frame
from benchmarks.sweep.rows import FEWER, SIZES, Row
from benchmarks.sweep.sets import attempt, described, pair, turned
from benchmarks.sweep.videos import video
from benchmarks.timing import Call
from boxscore import AnnotationSet, Client, read
from boxscore.qa.conversion.convert import WRITTEN_FORMATS

_FILE_FOR_EACH_IMAGE = ("yolo", "voc", "labelme", "dota")
_WITH_ATTRIBUTES = ("coco", "cvat", "label-studio", "csv", "parquet", "voc")
_WITH_TRACKS = ("coco", "cvat", "csv")
_TABLES: dict[str, Callable[[pl.DataFrame], Any]] = {
    "pandas": pl.DataFrame.to_pandas,
    "Polars": lambda frame: frame,
    "Arrow": pl.DataFrame.to_arrow,
}


def most_items(format: str) -> int:
    """Returns the largest number of boxes that a file format is timed on."""
    return FEWER if format.startswith(_FILE_FOR_EACH_IMAGE) else SIZES[-1]


def _with_attributes(count: int) -> AnnotationSet:
    return described(attempt(count), 0, "text")


def reading_rows(exports: Exports) -> Iterator[Row]:
    def from_file(make: Callable[[int], AnnotationSet], format: str, count: int) -> Call:
        path = exports.of(make(count), format)
        return partial(read, path, box_format="xyxy" if format == "jsonl" else None)

    def from_table(convert: Callable[[pl.DataFrame], Any], count: int) -> Call:
        table = convert(as_frame(attempt(count)))
        return partial(AnnotationSet.from_table, table, format="xyxy", confidence="score")

    def from_arrays(count: int) -> Call:
        frame = as_frame(annotations := attempt(count))
        names = frame["image"].to_list(), frame["label"].to_list()
        return partial(AnnotationSet.from_arrays, *names, annotations.boxes, format="xyxy")

    for format in (*WRITERS, "csv in a zip", "yolo in a zip"):
        if format not in ("pictures", "label-studio video"):
            yield Row(format, partial(from_file, attempt, format), most_items(format))
    for format in _WITH_ATTRIBUTES:
        yield Row(
            f"{format}, attributes",
            partial(from_file, _with_attributes, format),
            most_items(format),
        )
    for format in (*_WITH_TRACKS, "label-studio video", "mot"):
        yield Row(f"{format}, tracks", partial(from_file, partial(video, seed=0), format))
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
        yield Row(f"coco and {format}", partial(against, format), most_items(format))
    for pictures in "pictures", "pictures in a zip":
        yield Row(f"coco, yolo and {pictures}", partial(against, "yolo", pictures=pictures), FEWER)


def writing_rows(exports: Exports) -> Iterator[Row]:
    def write(make: Callable[[int], AnnotationSet], format: str, count: int) -> Call:
        annotations = make(count)
        if format in _FILE_FOR_EACH_IMAGE:  # Their folder must be new.
            return lambda: annotations.write(exports.new_path(), format)
        return partial(annotations.write, exports.path_for(format), format)

    for format in WRITTEN_FORMATS:
        yield Row(format, partial(write, attempt, format), most_items(format))
    for format in "coco", "yolo":
        yield Row(f"{format}, rotated", partial(write, lambda n: turned(attempt(n)), format), FEWER)
    for format in _WITH_ATTRIBUTES:
        yield Row(
            f"{format}, attributes", partial(write, _with_attributes, format), most_items(format)
        )
    for format in _WITH_TRACKS:
        yield Row(f"{format}, tracks", partial(write, partial(video, seed=0), format))
