"""Annotation files to `AnnotationSet`s. Each format has a module with a `read` function."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from boxscore.core.types import Progress, StrPath
from boxscore.core.vocabulary import require_one_of
from boxscore.errors import AnnotationError
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.formats.class_names import ClassNames
from boxscore.qa.formats.detection import detect
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.unsupported import refuse_by_name

_MODULES = {
    "coco": "coco.reader",
    "yolo": "yolo.reader",
    "voc": "voc",
    "cvat": "cvat",
    "label-studio": "label_studio.reader",
    "csv": "csv.reader",
}
FILE_FORMATS = tuple(_MODULES)


def read(
    path: StrPath,
    *,
    format: str | None = None,
    annotator: str | int | None = None,
    annotator_field: str | None = None,
    classes: ClassNames | None = None,
    progress: Progress | None = None,
) -> AnnotationSet:
    """Read a file or a folder of annotations.

    Args:
        path: The export. No image files are needed.
        format: One of `FILE_FORMATS`. By default the content decides.
        annotator: Whose boxes to keep, as for `AnnotationSet.by`. By default all are read.
        annotator_field: The COCO key or CSV column that holds the annotator.
        classes: What will be passed to `compare` as `classes`. YOLO rows then need no list of
            classes nearby, and a YAML file's `kpt_shape` marks them as pose rows.
        progress: Called with (files read, files in all) as a folder is read.

    Raises:
        AnnotationError: With the file, the place in it and the cause.
    """
    annotations = read_source(Source(Path(path), progress, classes, annotator_field), format)
    require_annotator_field([annotations], annotator_field)
    return annotations if annotator is None else annotations.by(annotator)


def read_source(source: Source, format: str | None = None) -> AnnotationSet:
    """Unlike `read`, it accepts a file without the annotator field, as one of two sets may be."""
    if format is not None:
        require_one_of(FILE_FORMATS, format, "format")
    try:
        source, format = detect(source, format)
        annotations: AnnotationSet = import_module(f"{__name__}.{_MODULES[format]}").read(source)
    except AnnotationError:
        refuse_by_name(source)
        raise
    return replace(annotations, files=source.inputs())


def require_annotator_field(sets: Sequence[AnnotationSet], field: str | None) -> None:
    if field is not None and not any(one.annotators for one in sets):
        sources = " or ".join(one.source for one in sets)
        raise AnnotationError(f"No annotation in {sources} has the annotator field {field!r}.")
