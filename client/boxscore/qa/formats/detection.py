"""Tells the format of a file or folder from its content."""

import re
from itertools import filterfalse, islice

from boxscore.errors import AnnotationError
from boxscore.qa.formats.source import Source

_HEAD_BYTES = 1 << 16
_SAMPLE = 10
_OVERRIDE = "name the format with --format (format= in Python)"
_SUFFIXES = {
    "coco": (".json",),
    "label-studio": (".json",),
    "cvat": (".xml",),
    "csv": (".csv", ".tsv"),
}
_XML_ROOT = re.compile(r"<!--.*?(?:-->|\Z)|<([A-Za-z_][\w.:-]*)", re.DOTALL)
_XML_FORMATS = {"annotation": "voc", "annotations": "cvat"}
_TASK_KEY = re.compile(r'"(?:data|annotations|predictions|completions|annotation_id)"\s*:')
_RESULT_KEY = re.compile(r'"(?:from_name|completed_by|original_width|rectanglelabels)"\s*:')
_COCO_KEY = re.compile(r'"category_id"\s*:|"images"\s*:\s*\[\s*\{')
_STORED_NAME = re.compile(r"(?:^|/)\d+(?:\.json)?$")
_YOLO_ROW = re.compile(r"\d+(?:\.0*)?(?:[ \t]+[-+\d.][-+\d.,eE]*)+\s*$")
_SIDE_TEXT = re.compile(
    r"(?:^|/)(?:readme[^/]*|licen[cs]e|requirements|classes|class_?names|labels|label_?map|label_?list|predefined_classes"
    r"|(?:train|val|valid|validation|test|trainval|default)(?:-dev)?(?:20\d\d)?)\.txt$"
    r"|(?:^|/)ImageSets/",
    re.IGNORECASE,
)


def detect(source: Source, format: str | None) -> tuple[Source, str]:
    """What to read and in which format. A folder around a single export leads to that file."""
    if not source.is_folder:
        return source, format or _file_format(source)
    if format in ("yolo", "voc"):
        return source, format
    if format in (None, "label-studio") and _is_target_storage(source):
        return source, "label-studio"
    if format:
        return _only_file(source, source.files(*_SUFFIXES[format])), format
    xml = source.files(".xml")[:_SAMPLE]
    has_voc = any(_xml_format(head_of(source.at(name))) == "voc" for name in xml)
    texts = islice(filterfalse(is_side_text, source.files(".txt")), _SAMPLE)
    heads = (head_of(source.at(name)) for name in texts)
    has_yolo = any(not head or looks_like_yolo(head) for head in heads)
    if has_voc and has_yolo:
        raise AnnotationError(f"{source}: holds both VOC and YOLO files; {_OVERRIDE}")
    if has_voc or has_yolo:
        return source, "voc" if has_voc else "yolo"
    exports = source.files(".json", ".xml", ".csv", ".tsv")
    if not exports and source.files(".txt"):
        return source, "yolo"
    return detect(_only_file(source, exports), None)


def _is_target_storage(folder: Source) -> bool:
    """Label Studio writes a file for each annotation or task there, named by its id."""
    names = storage_files(folder)
    return bool(names) and bool(_RESULT_KEY.search(head_of(folder.at(names[0]))))


def storage_files(folder: Source) -> list[str]:
    return list(filter(_STORED_NAME.search, folder.files(".json", bare=True)))


def is_side_text(name: str) -> bool:
    """Whether a text file is named like a list of classes or images, or like documentation."""
    return bool(_SIDE_TEXT.search(name))


def looks_like_yolo(text: str) -> bool:
    return bool(_YOLO_ROW.match(text.lstrip().partition("\n")[0].partition("\r")[0]))


def _only_file(folder: Source, names: list[str]) -> Source:
    if not names:
        raise AnnotationError(f"{folder}: the folder holds no annotation files")
    if len(names) > 1:
        raise AnnotationError(
            f"{folder}: holds {len(names):,} exports, such as {names[0]} and {names[1]}; "
            "give the path of one"
        )
    return folder.at(names[0])


def head_of(source: Source) -> str:
    # What tells formats apart is ASCII, whatever encoding an XML file declares.
    return source.data[:_HEAD_BYTES].decode("ascii", "ignore").replace("\0", "").lstrip()


def _xml_format(head: str) -> str | None:
    root = next((match[1] for match in _XML_ROOT.finditer(head) if match[1]), "")
    return _XML_FORMATS.get(root)


def _file_format(source: Source) -> str:
    head = head_of(source)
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
    suffix = source.path.suffix.lower()
    if suffix in (".yaml", ".yml", ".names"):
        raise AnnotationError(f"{source}: a list of classes; give the data set's folder instead")
    if not head and suffix != ".txt":
        raise AnnotationError(f"{source}: the file is empty")
    if not head or looks_like_yolo(head):
        return "yolo"
    is_broken_json = suffix == ".json" and "{" in head
    return "coco" if is_broken_json else "csv"
