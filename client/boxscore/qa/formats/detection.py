"""Tells the format of a file or folder from its content."""

import csv
import re
from collections.abc import Iterable
from itertools import filterfalse, islice

from boxscore.errors import AnnotationError
from boxscore.qa.formats.parts import are_parts
from boxscore.qa.formats.source import Source

_HEAD_BYTES = 1 << 16
_SAMPLE = 10
_OVERRIDE = "name the format with --format (format= in Python)"
_SUFFIXES = {
    "coco": (".json",),
    "label-studio": (".json",),
    "cvat": (".xml",),
    "csv": (".csv", ".tsv"),
    "parquet": (".parquet",),
    "jsonl": (".jsonl", ".ndjson"),
}
_XML_ROOT = re.compile(r"<!--.*?(?:-->|\Z)|<([A-Za-z_][\w.:-]*)", re.DOTALL)
_XML_FORMATS = {"annotation": "voc", "annotations": "cvat"}
_TASK_KEY = re.compile(r'"(?:data|annotations|predictions|completions|annotation_id)"\s*:')
_RESULT_KEY = re.compile(r'"(?:from_name|completed_by|original_width|rectanglelabels)"\s*:')
_COCO_KEY = re.compile(r'"category_id"\s*:|"images"\s*:\s*\[\s*\{')
_STORED_NAME = re.compile(r"(?:^|/)\d+(?:\.json)?$")
_YOLO_ROW = re.compile(r"\d+(?:\.0*)?(?:[ \t]+[-+\d.][-+\d.,eE]*)+\s*$")
DOTA_HEADER = re.compile(r"\s*(?:imagesource|gsd|acquisition dates)\s*:", re.IGNORECASE)
_CELL = r",[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_DOTA_ROW = re.compile(r"(?:[-+\d.,eE]+[ \t]+){8}[^\s\d.+-]")
# VisDrone's rows have eight values, of which the first four are a box.
_MOT_ROW = re.compile(rf"\d+(?:\.0*)?(?:{_CELL}){{5}}(?:(?:{_CELL}){{3,4}}|{_CELL})?")
_FRACTION = re.compile(r"[-+]?0*(?:\.|1?(?:\.0*)?$)|.*[eE]-")
_HUB_FILE = re.compile(r"(?:^|/)dataset_infos?\.json$")
_SHAPES = re.compile(r'"shapes"\s*:\s*\[|"image(?:Path|Data)"\s*:')
_TWO_OBJECTS = re.compile(r"\{[^\n]*\}\s*\n\s*\{")
_SIDE_TEXT = re.compile(
    r"(?:^|/)(?:readme[^/]*|licen[cs]e|requirements|classes|class_?names|labels|label_?map|label_?list|predefined_classes"
    r"|(?:train|val|valid|validation|test|trainval|default)(?:-dev)?(?:20\d\d)?)\.txt$"
    r"|(?:^|/)ImageSets/",
    re.IGNORECASE,
)


def detect(source: Source, format: str | None) -> tuple[list[Source], str]:
    """What to read and in which format. A folder around an export leads to its file, or parts."""
    if not source.is_folder:
        return [source], format or _file_format(source)
    if format in (None, "label-studio") and _is_target_storage(source):
        return [source], "label-studio"
    if format:
        files = _exports(source, source.files(*_SUFFIXES[format])) if format in _SUFFIXES else []
        return files if files and format != "parquet" else [source], format
    if len(found := _formats_by_image(source)) > 1:
        raise AnnotationError(
            f"{source}: holds both {' and '.join(found.values())} files; {_OVERRIDE}"
        )
    if found:
        return [source], next(iter(found))
    exports = source.files(*(suffix for own in _SUFFIXES.values() for suffix in own))
    exports = [name for name in exports if not _HUB_FILE.search(name)]
    # Logs and statistics beside an export often have these suffixes.
    exports = [name for name in exports if not name.endswith((".jsonl", ".parquet"))] or exports
    if not exports and source.files(".txt"):
        return [source], "yolo"
    files = _exports(source, exports)
    format = _file_format(files[0])
    if len(files) > 1 and format not in ("coco", "cvat", "csv", "parquet", "jsonl"):
        raise _several(source, exports)
    is_table = all(name.lower().endswith(".parquet") for name in exports)
    return [source] if is_table else files, format


def _formats_by_image(folder: Source) -> dict[str, str]:
    """Those of a file for each image or sequence that a sample shows, with their titles."""

    def heads(names: Iterable[str]) -> list[str]:
        return [head_of(folder.at(name)) for name in islice(names, _SAMPLE)]

    texts = heads(filterfalse(is_side_text, folder.files(".txt")))
    by_text = [_text_format(head) for head in texts if head]
    if not any(by_text) and not all(texts):  # YOLO writes an empty file for an empty image.
        by_text.append("yolo")
    found = {
        "voc": "voc" in map(_xml_format, heads(folder.files(".xml"))),
        **{name: name in by_text for name in ("yolo", "dota", "mot")},
    }
    # Another format beside LabelMe's files was made from them, and is what was delivered.
    if not any(found.values()):
        documents = heads(sorted(folder.files(".json"), key=lambda name: name.count("/")))
        found["labelme"] = any(map(_is_labelme, documents))
        found["coco"] = found["labelme"] and any(map(_COCO_KEY.search, documents))
    return {name: "LabelMe" if name == "labelme" else name.upper() for name in found if found[name]}


def _text_format(head: str) -> str | None:
    if DOTA_HEADER.match(head) or _DOTA_ROW.match(head):
        return "dota"
    return "mot" if _looks_like_mot(head) else "yolo" if looks_like_yolo(head) else None


def _looks_like_mot(text: str) -> bool:
    for delimiter in ",;\t":
        cells = next(csv.reader([_first_line(text)], delimiter=delimiter, skipinitialspace=True))
        cells = [cell.strip().replace(",", ".") for cell in cells]
        if _MOT_ROW.fullmatch(",".join(cells).rstrip(",")):
            # YOLO's rows may have tabs too, but their sides are fractions.
            return delimiter != "\t" or not any(map(_FRACTION.match, cells[4:6]))
    return False


def _first_line(text: str) -> str:
    return text.lstrip().partition("\n")[0].partition("\r")[0]


def _is_labelme(head: str) -> bool:
    return head.startswith("{") and bool(_SHAPES.search(head)) and not _COCO_KEY.search(head)


def _is_target_storage(folder: Source) -> bool:
    """Label Studio writes a file for each annotation or task there, named by its id."""
    names = storage_files(folder)
    return bool(names) and bool(_RESULT_KEY.search(head_of(folder.at(names[0]))))


def storage_files(folder: Source) -> list[str]:
    return list(filter(_STORED_NAME.search, folder.files(".json", bare=True)))


def is_side_text(name: str) -> bool:
    """Whether a text file is named like a list of classes or images, or like documentation."""
    return bool(_SIDE_TEXT.search(name))


def label_files(source: Source) -> list[str]:
    """The text files, without those that only lie beside the labels of a folder."""
    return [name for name in source.files(".txt") if not (source.is_folder and is_side_text(name))]


def looks_like_yolo(text: str) -> bool:
    return bool(_YOLO_ROW.match(_first_line(text)))


def _exports(folder: Source, names: list[str]) -> list[Source]:
    if not names:
        raise AnnotationError(f"{folder}: the folder holds no annotation files")
    if not are_parts(names):
        raise _several(folder, names)
    return list(map(folder.at, names))


def _several(folder: Source, names: list[str]) -> AnnotationError:
    return AnnotationError(
        f"{folder}: holds {len(names):,} exports, such as {names[0]} and {names[1]}; give the "
        f"path of one, as in {folder.path / names[0]}"
    )


def head_of(source: Source) -> str:
    # What tells formats apart is ASCII, whatever encoding an XML file declares.
    return source.start(_HEAD_BYTES).decode("ascii", "ignore").replace("\0", "").lstrip()


def _xml_format(head: str) -> str | None:
    root = next((match[1] for match in _XML_ROOT.finditer(head) if match[1]), "")
    return _XML_FORMATS.get(root)


def _file_format(source: Source) -> str:
    head, suffix = head_of(source), source.path.suffix.lower()
    if head.startswith("PAR1"):
        return "parquet"
    if _TWO_OBJECTS.match(head) or (suffix in _SUFFIXES["jsonl"] and head[:1] not in "["):
        return "jsonl"
    if _is_labelme(head):
        return "labelme"
    if (
        _COCO_KEY.search(head)
        and '"rectanglelabels"' not in head
        and '"from_name"' not in head
        and head.startswith(("{", "["))
    ):
        return "coco"
    has_regions = _RESULT_KEY.search(head)
    if head.startswith("{"):
        return "label-studio" if has_regions else "coco"
    if re.match(r"\[\s*(?:[]{[\d\"]|$)", head):
        has_tasks = _TASK_KEY.search(head) and '"bbox"' not in head
        return "label-studio" if has_regions or has_tasks else "coco"
    if head.startswith("<"):
        if format := _xml_format(head):
            return format
        raise AnnotationError(
            f"{source}: the XML's root is neither VOC's <annotation> nor CVAT's <annotations>"
        )
    if suffix in (".yaml", ".yml", ".names"):
        raise AnnotationError(f"{source}: a list of classes; give the data set's folder instead")
    if not head and suffix != ".txt":
        raise AnnotationError(f"{source}: the file is empty")
    if format := _text_format(head) if head else "yolo":
        return format
    if source.path.name in ("gt.txt", "det.txt") and re.match(r'"?\d+"?[,;\t]', head):
        return "mot"  # Its reader says what is wrong.
    is_broken_json = suffix == ".json" and "{" in head
    return "coco" if is_broken_json else "csv"
