"""Hands changes to the editor of a set's format, and writes the edited copy."""

import os
from collections import Counter
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from boxscore.core.types import Progress, StrPath
from boxscore.errors import AnnotationError, InvalidRequestError
from boxscore.output.copies import write_copy
from boxscore.output.files import check_output, write_bytes
from boxscore.parsing.archives import locate
from boxscore.qa.editing.changes import Change, Contents, Edit, NewImage
from boxscore.qa.formats.detection import detect
from boxscore.qa.formats.parts import SPLIT
from boxscore.qa.formats.reading import read_source
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.splits import split_named
from boxscore.qa.model.dataset import Dataset

EDITORS = {
    "coco": "JSON",
    "yolo": "TXT",
    "voc": "XML",
    "cvat": "XML",
    "label-studio": "JSON",
    "csv": "CSV",
    "mot": "TXT",
}
"""The formats that have a module in `editing.formats`, each with the type of its files."""


def require_editable(
    source: Source, file_format: str, output: Path, inputs: Iterable[StrPath]
) -> None:
    """Raises unless the format can be edited, and a copy of the source may go to `output`."""
    if file_format not in EDITORS:
        raise AnnotationError(
            f"{source} is {file_format}, and findings can be applied only to "
            f"{', '.join(EDITORS)}. Convert it with `boxscore convert`, and compare that."
        )
    archive = locate(source.path)
    is_archive = archive is not None and archive[0].path == source.path
    if is_archive and output.suffix.lower() != ".zip":
        raise InvalidRequestError(f"{source} is a zip archive, so end {output} in .zip too")
    if source.is_folder and Path(os.path.realpath(output)).is_relative_to(
        os.path.realpath(source.path)
    ):
        raise InvalidRequestError(
            f"{output} is, or lies in, the input {source}; name another output"
        )
    content = "ZIP" if is_archive else "folder" if source.is_folder else EDITORS[file_format]
    check_output(output, content, inputs)


def edit_files(
    source: Source, dataset: Dataset, changes: list[Change], remarks: Counter[str]
) -> Contents:
    """Returns the new content of each file that the changes touch, and sets their obstacles."""
    editor = import_module(f"{__package__}.formats.{dataset.file_format.replace('-', '_')}")
    files, _ = detect(source, dataset.file_format)
    if len(files) == 1:
        return dict(editor.edit(Edit(files[0], dataset, changes, remarks)))
    # The set is the splits of a data set, whose images and boxes follow each other.
    contents: Contents = {}
    first_image = first_box = 0
    left = changes
    for file in files:
        part, split = (
            read_source(file, dataset.file_format),
            _split_in(file.path.relative_to(source.path).as_posix()),
        )
        own: list[Change] = []
        later: list[Change] = []
        for one in left:
            if isinstance(one.image, NewImage):
                is_own = split is not None and _split_in(one.image.name.rpartition("/")[0]) == split
                if is_own:  # Reading puts the split's folder before the name again.
                    one.image = one.image._replace(name=one.image.name.rpartition("/")[2])
            elif is_own := one.image < first_image + len(part.images):
                one.image, one.row = (
                    one.image - first_image,
                    None if one.row is None else one.row - first_box,
                )
            (own if is_own else later).append(one)
        contents |= editor.edit(Edit(file, part, own, remarks))
        left, first_image, first_box = later, first_image + len(part.images), first_box + len(part)
    for one in left:
        one.obstacle = "the set lacks the image, and nothing says which split it is in"
    return contents


def write_edited(
    source: Source, contents: Contents, output: Path, progress: Progress | None
) -> None:
    """Writes a copy of the source in which these files have their new contents."""
    root = source.path.absolute()
    for path in contents:
        if not path.absolute().is_relative_to(root):
            raise AnnotationError(
                f"A finding needs a new class in {path}, which is not in {source}. Add the class "
                "there first, or compare and correct the folder that holds both."
            )
    if source.is_folder:
        named = {
            path.absolute().relative_to(root).as_posix(): new for path, new in contents.items()
        }
        write_copy(source.path, named, output, progress)
    else:
        write_bytes(output, contents.get(source.path, source.data))


def _split_in(path: str) -> str | None:
    """Returns the split that a path names, such as "val" for "valid/a.json", or None."""
    found = SPLIT.search(path)
    return split_named(found[0]) if found else None
