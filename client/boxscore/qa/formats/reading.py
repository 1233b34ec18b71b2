"""Reads a file, a folder or an archive in whichever format it has."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

from boxscore.core.vocabulary import require_2d, require_one_of
from boxscore.core.wording import listed
from boxscore.errors import AnnotationError, require_extra
from boxscore.qa.formats.detection import detect
from boxscore.qa.formats.parts import join_parts
from boxscore.qa.formats.registry import ANNOTATION_SUFFIXES, READERS, is_side_file
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.splits import with_splits_of_folder
from boxscore.qa.formats.unsupported import refuse_known_format
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.model.dataset import Dataset


def read_source(source: Source, file_format: str | None = None) -> Dataset:
    """Reads annotations. Without a `file_format`, the content of the files decides it."""
    if file_format is not None:
        require_one_of(READERS, file_format, "format")
    if source.box_format is not None:
        require_2d(source.box_format, "box_format")
    try:
        files, file_format = detect(source, file_format)
        parts = [_read(file, file_format) for file in files]
    except AnnotationError:
        refuse_known_format(source)
        raise
    if not source.is_folder:
        return replace(parts[0], files=source.inputs())
    if files[0] is source:
        names = source.files(*READERS[file_format].suffixes)
        dataset = _noting_encoding(with_splits_of_folder(parts[0], source), source)
    else:
        names = [file.path.relative_to(source.path).as_posix() for file in files]
        dataset = join_parts(dict(zip(names, parts, strict=True)), str(source))
    inputs = (files[0] if len(files) == 1 else source).inputs()
    return _counting_other_files(replace(dataset, files=inputs), source, names)


def require_annotator_field(sets: Sequence[Dataset], field: str | None) -> None:
    """Raises unless at least one of the sets had the annotator field that the user named."""
    if field is not None and not any(one.annotators for one in sets):
        sources = " or ".join(one.source for one in sets)
        raise AnnotationError(f"No annotation in {sources} has the annotator field {field!r}.")


def _read(source: Source, file_format: str) -> Dataset:
    """Calls the format's reader, which is imported only now so that commands start quickly."""
    reader = READERS[file_format]
    if reader.needs_arrow:
        require_extra(f"Reading {source}", "tables", "pyarrow")
    module, _, function = reader.function.rpartition(".")
    dataset: Dataset = getattr(import_module(f"{__package__}.{module}"), function)(source)
    return dataset


def _counting_other_files(dataset: Dataset, folder: Source, read: list[str]) -> Dataset:
    """Counts the folder's files that may hold annotations, but are not among those `read`."""
    others = sorted(set(folder.files(*ANNOTATION_SUFFIXES)).difference(read))
    if not (others := [name for name in others if not is_side_file(name)]):
        return dataset
    return replace(
        dataset,
        skipped=add_counts([dataset.skipped, {"file of another kind": len(others)}]),
        notes=[*dataset.notes, f"These files were not read: {listed(others)}."],
    )


def _noting_encoding(dataset: Dataset, folder: Source) -> Dataset:
    """Marks a set whose images are named after zipped files whose names may be garbled."""
    if not folder.has_unknown_encoding:
        return dataset
    if not (unsure := [name for name in dataset.images.name if not name.isascii()]):
        return dataset
    note = f"The archive does not say how its names are encoded, so check these: {listed(unsure)}."
    ambiguities = replace(dataset.ambiguities, has_unknown_encoding=True)
    return replace(dataset, ambiguities=ambiguities, notes=[*dataset.notes, note])
