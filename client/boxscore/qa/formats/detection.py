"""Tells the format of a file or a folder from its content."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from boxscore.errors import AnnotationError
from boxscore.qa.formats.parts import are_splits
from boxscore.qa.formats.registry import FILE_FORMATS, READERS, is_side_file
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.text_detection import has_box_header, text_format
from boxscore.qa.formats.unsupported import CVAT_JSON

_SAMPLE_FILES = 10
"""How many of a folder's files of one kind are examined."""
_OVERRIDE = "name the format with --format (format= in Python)"
_EXPORT_SUFFIXES = [one for own in READERS.values() if not own.is_folder for one in own.suffixes]
"""The extensions of the file formats in which one file holds a whole set."""
_XML_ROOT = re.compile(r"<!--.*?(?:-->|\Z)|<([A-Za-z_][\w.:-]*)", re.DOTALL)
"""Matches an XML comment or an opening tag. Group 1 is the tag's name."""
_XML_FORMATS = {"annotation": "voc", "annotations": "cvat"}
"""The file format of an XML file, by its root tag."""
_CVAT_VIDEO = re.compile(r"<track[\s>]|<mode>\s*interpolation")
"""Matches a sign that CVAT's XML is of a video."""
_TASK_KEY = re.compile(r'"(?:data|annotations|predictions|completions|annotation_id)"\s*:')
"""Matches a JSON key that a Label Studio task has."""
_RESULT_KEY = re.compile(
    r'"(?:from_name|completed_by|original_width|rectanglelabels)"\s*:'
    r'|"sequence"\s*:\s*\[\s*\{[^{}]*"enabled"'
)
"""Matches a JSON key that only Label Studio's annotations have."""
_COCO_KEY = re.compile(r'"category_id"\s*:|"images"\s*:\s*\[\s*\{')
_STORED_NAME = re.compile(r"(?:^|/)\d+(?:\.json)?$")
"""Matches the numbered name of a file in Label Studio's storage folder."""
_LABELME_KEY = re.compile(r'"shapes"\s*:\s*\[|"image(?:Path|Data)"\s*:')
_TWO_OBJECTS = re.compile(r"\{[^\n]*\}\s*\n\s*\{")
"""Matches a JSON object on one line and the start of another, as in JSON Lines."""


def detect(source: Source, file_format: str | None) -> tuple[list[Source], str]:
    """Returns what to read, and its format.

    That is the source itself, unless it is a folder around one export or around its parts.
    """
    if not source.is_folder:
        return [source], file_format or _format_of_file(source)
    if file_format in (None, "label-studio") and _is_target_storage(source):
        return [source], "label-studio"
    if file_format and READERS[file_format].is_folder:
        return [source], file_format
    if not file_format and (found := _format_of_folder(source)):
        return [source], found
    suffixes = READERS[file_format].suffixes if file_format else _EXPORT_SUFFIXES
    names = [name for name in source.files(*suffixes) if not is_side_file(name)]
    # Logs and statistics beside an export often have these extensions.
    names = [name for name in names if not name.endswith((".jsonl", ".parquet"))] or names
    if not names:
        raise _no_export(source)
    if all(name.lower().endswith(".parquet") for name in names):
        return [source], "parquet"
    files = list(map(source.at, names))
    if not are_splits(names) and not all(_CVAT_VIDEO.search(file.head) for file in files):
        raise AnnotationError(
            f"{source}: holds {len(names):,} exports, such as {names[0]} and {names[1]}; give the "
            f"path of one, as in {source.path / names[0]}"
        )
    return files, file_format or _format_of_file(files[0])


def storage_files(folder: Source) -> list[str]:
    """Lists the files that are named by a number, as those in a Label Studio target storage are."""
    return list(filter(_STORED_NAME.search, folder.files(".json", bare=True)))


def _is_target_storage(folder: Source) -> bool:
    """Tells whether Label Studio wrote the folder, with a file for each annotation or task."""
    names = storage_files(folder)
    return bool(names) and bool(_RESULT_KEY.search(folder.at(names[0]).head))


def _format_of_folder(folder: Source) -> str | None:
    """Returns the format of a folder with a file for each image or video, from a sample of them."""

    def heads(names: Iterable[str]) -> dict[str, str]:
        """Returns the start of each of the first few named files, by name."""
        return {name: folder.at(name).head for name in islice(names, _SAMPLE_FILES)}

    names = folder.label_files()
    texts = heads(names)
    if not any(texts.values()):
        texts |= heads(name for name in names if folder.at(name).head)
    by_text = Counter(text_format(head, name) for name, head in texts.items() if head)
    found = [name for name in ("yolo", "dota", "mot") if by_text[name]]
    # YOLO writes an empty file for an image with no objects.
    if not found and list(texts.values()).count("") > by_text[None] / 2:
        found.append("yolo")
    if "voc" in map(_xml_format, heads(folder.files(".xml")).values()):
        found.insert(0, "voc")
    # Another format beside LabelMe's files was made from them, and is what was delivered.
    if not found:
        documents = heads(sorted(folder.files(".json"), key=lambda name: name.count("/"))).values()
        if any(map(_is_labelme, documents)):
            found = ["labelme", "coco"] if any(map(_COCO_KEY.search, documents)) else ["labelme"]
    if len(found) > 1:
        titles = ("LabelMe" if name == "labelme" else name.upper() for name in found)
        raise AnnotationError(f"{folder}: holds both {' and '.join(titles)} files; {_OVERRIDE}")
    return found[0] if found else None


def _format_of_file(source: Source) -> str:
    """Returns the format of a single file, or raises if it is none that boxscore reads."""
    head, suffix = source.head, source.path.suffix.lower()
    if head.startswith("PAR1"):
        return "parquet"
    if _TWO_OBJECTS.match(head) or (suffix in READERS["jsonl"].suffixes and head[:1] not in "["):
        return "jsonl"
    if re.match(r"\{|\[\s*(?:[]{[\d\"]|$)", head):
        return _json_format(head)
    if head.startswith("<"):
        if file_format := _xml_format(head):
            return file_format
        raise AnnotationError(
            f"{source}: the XML's root is neither VOC's <annotation> nor CVAT's <annotations>"
        )
    if suffix in (".yaml", ".yml", ".names"):
        raise AnnotationError(f"{source}: a list of classes; give the data set's folder instead")
    if not head:
        if suffix != ".txt":
            raise AnnotationError(f"{source}: the file is empty")
        return "mot" if source.path.name in ("gt.txt", "det.txt") else "yolo"
    if has_box_header(head):
        return "csv"
    if file_format := text_format(head, source.path.name):
        return file_format
    if suffix == ".json" and "{" in head:
        return "coco"  # Its reader says where the JSON is broken.
    if suffix in READERS["csv"].suffixes:
        return "csv"  # Its reader says which columns it needs.
    raise _unrecognised(source)


def _json_format(head: str) -> str:
    """Tells LabelMe, Label Studio and COCO apart by the keys at the start of a JSON file."""
    if _is_labelme(head):
        return "labelme"
    if _COCO_KEY.search(head) and '"rectanglelabels"' not in head and '"from_name"' not in head:
        return "coco"
    has_tasks = head.startswith("[") and _TASK_KEY.search(head) and '"bbox"' not in head
    return "label-studio" if has_tasks or _RESULT_KEY.search(head) else "coco"


def _is_labelme(head: str) -> bool:
    """Tells whether the start of a file is that of LabelMe's JSON."""
    has_keys = head.startswith("{") and bool(_LABELME_KEY.search(head))
    return has_keys and not _COCO_KEY.search(head) and not CVAT_JSON.match(head)


def _xml_format(head: str) -> str | None:
    """Returns "voc" or "cvat", according to the root element at the start of an XML file."""
    root = next((match[1] for match in _XML_ROOT.finditer(head) if match[1]), "")
    return _XML_FORMATS.get(root)


def _no_export(folder: Source) -> AnnotationError:
    """Makes the error for a folder in which nothing can be read."""
    if archives := folder.files(".zip"):
        step = "unpack it first" if folder.is_zipped else f"as in {folder.path / archives[0]}"
        return AnnotationError(
            f"{folder}: holds only zip archives; give the path of one zip, {step}, or unpack them "
            "all into one folder"
        )
    if texts := folder.label_files():
        return _unrecognised(folder.at(texts[0]))
    return AnnotationError(f"{folder}: the folder holds no annotation files")


def _unrecognised(file: Source) -> AnnotationError:
    """Makes the error for a file in no known format, quoting its first line."""
    return AnnotationError(
        f"{file}: its format was not recognised. It begins with {file.head.splitlines()[0][:60]!r}."
        f" If it is one of {', '.join(FILE_FORMATS)}, {_OVERRIDE} to learn what is wrong in it."
    )
