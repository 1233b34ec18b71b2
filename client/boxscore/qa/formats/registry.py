"""The file formats that can be read, and the names of the files that belong to them."""

import re
from typing import NamedTuple


class Reader(NamedTuple):
    """How one file format is read."""

    function: str
    """The function that turns a `Source` into a `Dataset`, as a dotted path in this package."""
    suffixes: tuple[str, ...]
    """The extensions of the format's files."""
    is_folder: bool = False
    """Whether one export is a folder of such files, and not a single file."""
    needs_arrow: bool = False
    """Whether reading needs pyarrow, which is an optional dependency."""


READERS = {
    "coco": Reader("coco.reader.read", (".json",)),
    "yolo": Reader("yolo.reader.read", (".txt",), is_folder=True),
    "voc": Reader("voc.reader.read", (".xml",), is_folder=True),
    "cvat": Reader("cvat.reader.read", (".xml",)),
    "label-studio": Reader("label_studio.reader.read", (".json",)),
    "labelme": Reader("labelme.read", (".json",), is_folder=True),
    "dota": Reader("dota.read", (".txt",), is_folder=True),
    "mot": Reader("mot.reader.read", (".txt",), is_folder=True),
    "csv": Reader("csv.reader.read", (".csv", ".tsv")),
    "parquet": Reader("columnar.files.read_parquet", (".parquet",), needs_arrow=True),
    "jsonl": Reader("columnar.files.read_jsonl", (".jsonl", ".ndjson"), needs_arrow=True),
}
"""How each file format is read, by the name that `--format` takes."""
FILE_FORMATS = tuple(READERS)

ARCHIVE_SUFFIXES = (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar")
ANNOTATION_SUFFIXES = (
    *(one for own in READERS.values() for one in own.suffixes),
    *ARCHIVE_SUFFIXES,
)
"""The extensions of every file that may hold annotations."""

_SIDE_FILE = re.compile(
    r"(?:readme.*|licen[cs]e|requirements|classes|class_?names|labels|label_?map|label_?list"
    r"|predefined_classes|imageset|autosplit_(?:train|val|test)"
    r"|(?:pedestrian|car|all|cls_comb_\w+)_summary"
    r"|(?:train|val|valid|validation|test|trainval|default)(?:-dev)?(?:20\d\d)?)\.txt"
    r"|(?:dataset_infos?|notes)\.json|(?:pedestrian|car|all|cls_comb_\w+)_detailed\.csv",
    re.IGNORECASE,
)
"""Matches the name of a text file that holds no labels, such as a README or a class list."""


def is_side_file(name: str) -> bool:
    """Tells whether a file is named like one that lies beside annotations, and holds none.

    Those are lists of classes or images, documentation, and the scores that TrackEval writes.
    """
    folder, _, file = name.rpartition("/")
    return bool(_SIDE_FILE.fullmatch(file)) or "ImageSets" in folder or "seqmaps" in folder
