"""Recognises file formats that boxscore does not read, so that an error can name them."""

import re
from contextlib import suppress

from boxscore.errors import AnnotationError
from boxscore.qa.formats.registry import is_side_file
from boxscore.qa.formats.source import Source

_EXPORT_ADVICE = "export it as COCO, YOLO, Pascal VOC, CVAT, Label Studio JSON or CSV"
_SAVE_ADVICE = "save it as CSV or Parquet"
_NUMBER = r"[-+]?[\d.]+(?:e[-+]?\d+)?"

CVAT_JSON = re.compile(r'\A\[?\s*\{\s*"version"\s*:\s*\d+\s*,\s*"tags"\s*:\s*\[')
"""Matches the start of a job's annotations as CVAT stores them, which name no image or video."""

_BY_MAGIC = {
    b"ARROW1": ("Arrow (Feather)", _SAVE_ADVICE),
    b"\xd0\xcf\x11\xe0": ("an Excel workbook", _SAVE_ADVICE),
    b"SQLite format 3": ("a SQLite database", _EXPORT_ADVICE),
    b"\x93NUMPY": ("a NumPy array", "load it, and use AnnotationSet.from_arrays"),
    b"PK\x03\x04": (
        "a zip archive with another name, or inside another",
        "unpack it, or end its name in .zip",
    ),
    b"\x1f\x8b": ("a gzip archive", "unpack it"),
}
"""The name of a file format and advice for the user, by the bytes that its files start with."""
_BY_SUFFIX = {
    ".xlsx": ("an Excel workbook", _SAVE_ADVICE),
    ".ods": ("an OpenDocument workbook", _SAVE_ADVICE),
    ".tfrecord": ("TFRecord", _EXPORT_ADVICE),
    ".record": ("TFRecord", _EXPORT_ADVICE),
    ".pkl": ("a Python pickle", _EXPORT_ADVICE),
    ".mat": ("a MATLAB file", _EXPORT_ADVICE),
    ".tar": ("a tar archive", "unpack it"),
    ".7z": ("a 7-Zip archive", "unpack it"),
}
"""The name of a file format and advice for the user, by its file extension."""
_BY_CONTENT = {
    "the JSON of a CVAT backup or of CVAT's API": [CVAT_JSON.pattern],
    "a SageMaker Ground Truth manifest": [r'"source-ref"\s*:'],
    "a Labelbox export": [r'"data_row"\s*:|"Labeled Data"\s*:'],
    "CreateML JSON": [r'"annotations?"\s*:', r'"coordinates"\s*:\s*\{'],
    "a VGG Image Annotator (VIA) export": [r"_via_|shape_attributes"],
    "Supervisely JSON": [r'"classTitle"\s*:'],
    "Datumaro JSON": [r'"items"\s*:', r'"categories"\s*:\s*\{'],
    "BDD100K (Scalabel) JSON": [r'"box2d"\s*:'],
    "VoTT JSON": [r'"asset"\s*:', r'"regions"\s*:'],
    "V7 Darwin JSON": [r'"bounding_box"\s*:\s*\{', r'"(?:item|slot_names)"\s*:'],
    "the JSON of Ultralytics' Results.to_json": [r'"box"\s*:\s*\{\s*"x1"'],
    "a Roboflow inference reply": [r"\A\{", r'"predictions"\s*:', r'"class(?:_id)?"\s*:'],
    "GeoJSON": [r'"FeatureCollection"'],
    "Label Studio's CSV export": [r"\A[^\n{]*annotation_id", r'""original_width""'],
    "KITTI": [rf"\A[A-Za-z_]+(?: +{_NUMBER}){{14}}"],
    "VisDrone text": [rf"\A(?:{_NUMBER}, ?){{7}}{_NUMBER},?\s"],
    "a classifier's output": [r"\A[01]\.\d\d [A-Za-z]"],
}
"""The patterns that must all occur near the start of a file, by the name of its file format."""


def refuse_known_format(source: Source) -> None:
    """Raises AnnotationError with advice if the source is in a known but unsupported file format.

    Call it after reading has failed. It returns normally if it does not recognise the source.
    """
    found = None
    with suppress(AnnotationError):
        suffixes = ".json", ".jsonl", ".txt", *_BY_SUFFIX
        names = (name for name in source.files(*suffixes) if not is_side_file(name))
        name = next(names, None)
        found = _recognise(source.at(name) if source.is_folder and name else source)
    if found:
        raise AnnotationError(
            f"{source}: this is {found[0]}, which boxscore does not read; {found[1]}"
        ) from None


def _recognise(file: Source) -> tuple[str, str] | None:
    """Returns the name of a file's unsupported file format and advice for the user, or None."""
    if found := _BY_SUFFIX.get(file.path.suffix.lower()):
        return found
    for magic, found in _BY_MAGIC.items():
        if file.data.startswith(magic):
            return found
    head = file.head
    for name, patterns in _BY_CONTENT.items():
        if all(re.search(pattern, head) for pattern in patterns):
            return name, _EXPORT_ADVICE
    return None
