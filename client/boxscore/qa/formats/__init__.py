"""Annotation files to `AnnotationSet`s. Each format is one module with a `read` function."""

import os
from importlib import import_module
from pathlib import Path

from boxscore.core.types import Progress
from boxscore.core.vocabulary import require_one_of
from boxscore.parsing.files import Source
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.formats.detection import detect

__all__ = ["FILE_FORMATS", "read"]

_MODULES = {
    "coco": "coco",
    "yolo": "yolo",
    "voc": "voc",
    "cvat": "cvat",
    "label-studio": "label_studio",
    "csv": "box_table",
}
FILE_FORMATS = tuple(_MODULES)


def read(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    annotator: str | int | None = None,
    progress: Progress | None = None,
) -> AnnotationSet:
    """Read a file or a folder of annotations.

    Args:
        path: The export. No image files are needed.
        format: One of `FILE_FORMATS`. By default the content decides.
        annotator: Whose boxes to keep, as for `AnnotationSet.by`. By default all are read.
        progress: Called with (files read, files in all) as a folder is read.

    Raises:
        AnnotationError: With the file, the place in it and the cause.
    """
    if format is not None:
        require_one_of(FILE_FORMATS, format, "format")
    source, format = detect(Source(Path(path), progress), format)
    annotations: AnnotationSet = import_module(f"{__name__}.{_MODULES[format]}").read(source)
    return annotations if annotator is None else annotations.by(annotator)
