"""Writes a set in a file format, and counts whatever does not arrive there."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from boxscore.core.columns import as_list, encode_names
from boxscore.core.sorting import distinct
from boxscore.core.types import Mask, StrPath
from boxscore.core.vocabulary import require_one_of
from boxscore.errors import InvalidRequestError
from boxscore.output.files import check_output
from boxscore.parsing.files import IMAGE_SUFFIX
from boxscore.qa.alignment import JoinOptions
from boxscore.qa.alignment.images.files import ImageFiles
from boxscore.qa.alignment.single import standardize
from boxscore.qa.conversion.class_numbers import number_classes
from boxscore.qa.conversion.fitting import fit
from boxscore.qa.conversion.losses import count_losses
from boxscore.qa.formats.coco import writer as coco
from boxscore.qa.formats.csv import writer as table
from boxscore.qa.formats.cvat import writer as cvat
from boxscore.qa.formats.label_studio import writer as label_studio
from boxscore.qa.formats.voc import writer as voc
from boxscore.qa.formats.yolo import writer as yolo
from boxscore.qa.model.annotators import EVERYONE, work_of
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.images import ImageTable

WRITERS = {
    "coco": coco.WRITER,
    "yolo": yolo.WRITER,
    "voc": voc.WRITER,
    "cvat": cvat.WRITER,
    "label-studio": label_studio.WRITER,
    "csv": table.CSV_WRITER,
    "parquet": table.PARQUET_WRITER,
}
"""The writer of each file format, by the name that `--to` takes."""
WRITTEN_FORMATS = tuple(WRITERS)

_BY_SUFFIX = {".json": "coco", ".xml": "cvat", ".csv": "csv", ".tsv": "csv", ".parquet": "parquet"}
"""The file format that an output's extension implies if the user names none."""


class WriteNotes(list[str]):
    """The notes on a set that was written, as sentences. `lost` has the losses as numbers."""

    def __init__(self, notes: Iterable[str] = (), lost: dict[str, int] | None = None) -> None:
        super().__init__(notes)
        self.lost = lost or {}
        """How many values of each kind the input held and the output does not."""


def output_format(path: StrPath, file_format: str | None) -> str:
    """Returns the format to write: the one given, or else the one that the extension implies."""
    file_format = file_format or _BY_SUFFIX.get(Path(path).suffix.lower())
    if file_format is None:
        raise InvalidRequestError(
            f"the name {path} does not say which format to write; end it in one of "
            f"{', '.join(_BY_SUFFIX)}, or pass --to (format= in Python)"
        )
    require_one_of(WRITTEN_FORMATS, file_format, "format")
    return file_format


def write(
    dataset: Dataset, path: StrPath, file_format: str | None, options: JoinOptions
) -> WriteNotes:
    """Writes a set whole or not at all, and returns notes and counts of what was lost."""
    writer = WRITERS[output_format(path, file_format)]
    check_output(path, writer.content, [*dataset.files, *options.files])
    prepared, in_pixels = _prepared(dataset, options)
    fitted = fit(prepared, in_pixels, writer)
    written = writer.write(fitted.dataset, Path(path))
    lost = count_losses(fitted.dataset, written.kept)
    lost = add_counts([lost, written.lost, {"invalid box": fitted.invalid_boxes}])
    counts = ", ".join(f"{what} ({count:,})" for what, count in lost.items())
    summary = [f"Not written to {writer.title}: {counts}."] if lost else []
    return WriteNotes([*prepared.notes, *summary, *fitted.notes, *written.notes], lost)


def _prepared(dataset: Dataset, options: JoinOptions) -> tuple[Dataset, Mask]:
    """Returns the set sorted by image with its final names and numbers, and each image's unit."""
    if authors := dataset.authors:
        dataset = work_of(dataset, EVERYONE if len(authors) > 1 else authors[0].name)
    standard, in_pixels = standardize(dataset, options)
    declared = standard.classes
    # A results list has no place for names, so its numbers must stay whatever list is given.
    used = {declared.names[at] for at in distinct(standard.boxes.label).tolist()}
    classes, _ = number_classes([declared], used, options if dataset.has_image_names else None)
    label = encode_names(declared.names, classes.names)[1][standard.boxes.label]
    standard = standard.with_boxes(label=label)
    names = _file_names(standard.images, options.image_files)
    return replace(standard.with_images(name=names), classes=classes), in_pixels


def _file_names(images: ImageTable, files: ImageFiles | None) -> list[str]:
    """Returns the name of each image's file. Label files give a stem, but most tools need more."""
    names = images.name
    if images.file_name:
        paths = as_list(images.file_name)
        longer = [path or name for path, name in zip(paths, names, strict=True)]
        names = longer if len(set(longer)) == len(longer) else names
    if files is None or all(map(IMAGE_SUFFIX.search, names)):
        return names
    return [
        name
        if isinstance(found, str) or IMAGE_SUFFIX.search(name)
        else found.relative_to(files.folder).as_posix()
        for name, found in zip(names, files.find(names), strict=True)
    ]
