"""`AnnotationSet` and `read`: how users make a set of annotations, look into it and write it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from boxscore.core.columns import Categorical
from boxscore.core.types import Array, Floats, Indices, Mask, Progress, StrPath
from boxscore.errors import AnnotationError, require_extra
from boxscore.parsing.table import ATTRIBUTE_PREFIX
from boxscore.qa.formats.arrays import dataset_from_arrays
from boxscore.qa.formats.class_names import ClassNames
from boxscore.qa.formats.in_memory.reader import Detections, dataset_from_detections
from boxscore.qa.formats.reading import read_source, require_annotator_field
from boxscore.qa.formats.source import Source
from boxscore.qa.model.annotators import as_one_annotator, work_of
from boxscore.qa.model.classes import ClassId
from boxscore.qa.model.dataset import Annotator, Dataset

if TYPE_CHECKING:  # The writers are loaded only to write a set.
    from boxscore.qa.conversion.convert import WriteNotes


class AnnotationSet:
    """Boxes on images. Make one with `boxscore.read`, or a method such as `from_arrays`."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        """The tables of images and of boxes, whose columns the other attributes show."""

    def __len__(self) -> int:
        return len(self.dataset)

    def __repr__(self) -> str:
        counts = f"{len(self):,} boxes on {len(self.images):,} images"
        return f"<AnnotationSet {self.source} ({self.format}): {counts}>"

    @classmethod
    def from_arrays(
        cls,
        images: ArrayLike,
        labels: ArrayLike | None,
        boxes: ArrayLike,
        *,
        format: str,
        ids: ArrayLike | None = None,
        confidences: ArrayLike | None = None,
        crowd: ArrayLike | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
        tracks: ArrayLike | None = None,
        sequences: ArrayLike | Mapping[Any, str] | None = None,
        frames: ArrayLike | Mapping[Any, int] | None = None,
        sizes: Mapping[Any, tuple[float, float]] | None = None,
        all_images: ArrayLike | None = None,
        normalized: bool = False,
        annotators: ArrayLike | None = None,
        source: str = "arrays",
    ) -> Self:
        """Builds a set from lists, arrays or tensors that have one value for each box.

        A null image, label, id or crowd flag is refused, with its row.

        Args:
            images: The name of each box's image. Numbers are taken as names, and 1.0 as 1.
            labels: The name of each box's class, or None to compare without classes.
            boxes: N×4 coordinates, or N×5 for `cxcywhr`.
            format: `xyxy`, `xywh`, `cxcywh`, `xyxy_inclusive` or `cxcywhr`.
            ids: What findings call each box. By default that is its position.
            confidences: A model's confidence in each box.
            crowd: Whether each box is around a group of objects.
            attributes: For each attribute's name, its value for each box. A null is no value.
            tracks: The id of each box's track. A null or −1 is no track.
            sequences: The video that each box is in, a mapping of videos by image, or one name.
            frames: The number of each box's frame, or a mapping of those numbers by image.
            sizes: The (width, height) of any of the images, by name.
            all_images: Every image that was annotated, including those without boxes.
            normalized: Whether coordinates are fractions of the image's sides.
            annotators: Who drew each box. Each counts as having done the images that they drew on.
            source: What messages call this set.
        """
        _check_unit(format, normalized)
        columns = {"images": images, "labels": labels, "ids": ids, "confidences": confidences}
        columns |= {"crowd": crowd, "annotators": annotators, "tracks": tracks}
        videos = {"sequences": sequences, "frames": frames}
        dataset = dataset_from_arrays(
            boxes, format, columns | videos, attributes, sizes, all_images
        )
        return cls(replace(dataset, source=source, normalized=normalized))

    @classmethod
    def from_table(
        cls,
        table: Any,
        *,
        format: str,
        image: str = "image",
        label: str | None = "label",
        box: str | Sequence[str] = "bbox",
        id: str | None = None,
        confidence: str | None = None,
        crowd: str | None = None,
        annotator: str | None = None,
        attributes: str | Sequence[str] = (),
        tracks: str | None = None,
        sequences: str | None = None,
        frames: str | None = None,
        size: tuple[str, str] | None = None,
        normalized: bool = False,
        source: str = "the table",
    ) -> Self:
        """Builds a set from a pandas frame, a dict of columns, or anything that Arrow can stream.

        The keywords name its columns, and otherwise mean what those of `from_arrays` do. `box` is
        one column of lists, or one for each coordinate. A row with no box lists an empty image.
        """
        require_extra("Reading a table", "tables", "pyarrow")
        from boxscore.qa.formats.columnar.data_frames import read_data_frame  # Needs pyarrow.

        _check_unit(format, normalized)
        roles = {"image": image, "label": label, "id": id, "confidence": confidence, "crowd": crowd}
        roles |= {"annotator": annotator, "track_id": tracks}
        roles |= {"image_sequence": sequences, "image_frame": frames}
        roles |= dict(zip(("image_w", "image_h"), size or (), strict=False))
        for title in [attributes] if isinstance(attributes, str) else attributes:
            roles[f"{ATTRIBUTE_PREFIX}{title}"] = title
        columns = {role: title for role, title in roles.items() if title is not None}
        box_titles = [box] if isinstance(box, str | int) else list(box)
        dataset = read_data_frame(table, columns, box_titles, format, source)
        return cls(replace(dataset, normalized=normalized))

    @classmethod
    def from_detections(
        cls, detections: Detections, *, format: str = "xyxy", source: str = "arrays"
    ) -> Self:
        """Builds a set from `supervision.Detections` or from torchmetrics' dictionaries.

        `detections` is one, a list with one for each image, or a mapping of them by image name.
        `format` is that of the dictionaries' boxes, and `source` is what messages call the set.
        """
        return cls(replace(dataset_from_detections(detections, format), source=source))

    def by(self, annotator: str | int) -> Self:
        """Returns one annotator's boxes, on the images that they annotated.

        `annotator` is a name in `annotators`, an e-mail address, "predictions", or "all".
        """
        return type(self)(work_of(self.dataset, annotator))

    def split(self, *, predictions: bool = False) -> dict[str, Self]:
        """Returns a set for each person by name, and with `predictions` for each model too."""
        return {
            one.name: type(self)(as_one_annotator(self.dataset, [one], one.name))
            for one in self.dataset.authors
            if predictions or not one.is_model
        }

    def write(self, path: StrPath, format: str | None = None, **options: Any) -> "WriteNotes":
        """Writes the set whole or not at all. Returns a list of notes, whose `lost` counts losses.

        Args:
            path: The file, or for YOLO and Pascal VOC a new or empty folder.
            format: "coco", "yolo", "voc", "cvat", "label-studio", "csv" or "parquet". By default
                the extension decides: `.json` is COCO, and `.xml` is CVAT.
            options: The keywords of `Client.compare` on how to read a set, such as `image_size`.
        """
        from boxscore.qa.alignment import JoinOptions
        from boxscore.qa.conversion.convert import write

        return write(self.dataset, path, format, JoinOptions.of(**options))

    @property
    def source(self) -> str:
        """What messages call the set, which is usually its path."""
        return self.dataset.source

    @property
    def format(self) -> str:
        """The file format that the set was read from, or else "arrays" or "merged"."""
        return self.dataset.file_format

    @property
    def files(self) -> Sequence[str]:
        """The absolute paths of the files that were read."""
        return self.dataset.files

    @property
    def images(self) -> list[str]:
        """The name of each image."""
        return self.dataset.images.name

    @property
    def image_ids(self) -> Array | None:
        """COCO's id of each image, or None if the file has no such ids."""
        return self.dataset.images.coco_id

    @property
    def sizes(self) -> Floats:
        """The width and the height in pixels that the file declares for each image, or NaN."""
        return self.dataset.images.size

    @cached_property
    def sequences(self) -> Array | None:
        """The name of the video that each image is a frame of, or None if there is no video."""
        return _as_array(self.dataset.images.sequence)

    @cached_property
    def frames(self) -> Array | None:
        """Each image's number in its video, or None if there is no video."""
        return _as_array(self.dataset.images.frame)

    @cached_property
    def splits(self) -> Array | None:
        """Whether each image is for "train", "val" or "test", or None if the export is silent."""
        return _as_array(self.dataset.images.split)

    @property
    def classes(self) -> Sequence[str]:
        """The name of each class, including those that no box has."""
        return self.dataset.classes.names

    @property
    def class_ids(self) -> Sequence[ClassId] | None:
        """The number that the file gives each class, or None if it has no list of classes."""
        return self.dataset.classes.ids

    @property
    def class_counts(self) -> dict[str, int]:
        """The number of boxes of each class by name, including classes that have none."""
        counts = dict.fromkeys(self.classes, 0)
        per_label = np.bincount(self.label, minlength=len(self.classes)).tolist()
        for name, count in zip(self.classes, per_label, strict=True):
            counts[name] += count
        return counts

    @property
    def image(self) -> Indices:
        """Each box's index in `images`."""
        return self.dataset.boxes.image

    @property
    def label(self) -> Indices:
        """Each box's index in `classes`."""
        return self.dataset.boxes.label

    @property
    def boxes(self) -> Floats:
        """The coordinates of the boxes, as N×4 `xyxy` or N×5 `cxcywhr`, as `box_format` says."""
        return self.dataset.boxes.coordinates

    @property
    def box_format(self) -> str:
        """The format of `boxes`: "cxcywhr" if any box in pixels is rotated, and else "xyxy"."""
        return self.dataset.boxes.geometry.box_format

    @property
    def normalized(self) -> bool:
        """Whether `boxes` are fractions of the image's sides, and not pixels."""
        return self.dataset.normalized

    @property
    def corners(self) -> Floats | None:
        """The N×4×2 corners of YOLO's tilted boxes in fractions, with NaN for others, or None."""
        return self.dataset.boxes.quadrilateral

    @property
    def turns(self) -> Floats | None:
        """Label Studio's rotations as N×3: a pivot in fractions and clockwise degrees, or None."""
        return self.dataset.boxes.pending_rotation

    @property
    def ids(self) -> Array:
        """What findings call each box: the id in its file, or else its line or number."""
        return self.dataset.boxes.ids

    @property
    def confidence(self) -> Floats:
        """A model's confidence in each box, or NaN."""
        return self.dataset.boxes.confidence

    @property
    def crowd(self) -> Mask:
        """Whether each box marks a region to ignore, such as a group, and not one object."""
        return self.dataset.boxes.crowd

    @cached_property
    def attributes(self) -> dict[str, Array]:
        """Each attribute's value for each box, by the attribute's name. None is no value."""
        return {name: _objects(one) for name, one in self.dataset.boxes.attributes.items()}

    @cached_property
    def tracks(self) -> Array | None:
        """The id of each box's track as its file gives it, or None if the file has no tracks."""
        return _as_array(self.dataset.boxes.track)

    @property
    def annotators(self) -> Sequence[Annotator]:
        """Everyone whose work is in the set, if the file says."""
        return self.dataset.annotators

    @property
    def annotator(self) -> Indices | None:
        """Who drew each box, as an index in `annotators`, or None if the file does not say."""
        return self.dataset.boxes.annotator

    @property
    def skipped(self) -> Mapping[str, int]:
        """How many shapes and files were not read as boxes, by reason."""
        return self.dataset.skipped

    @property
    def unread(self) -> Mapping[str, int]:
        """How many details that play no part in scoring were passed over, such as masks."""
        return self.dataset.unread

    @property
    def notes(self) -> Sequence[str]:
        """Sentences on anything unusual in how the file was read."""
        return self.dataset.notes


def read(
    path: StrPath,
    *,
    format: str | None = None,
    annotator: str | int | None = None,
    annotator_field: str | None = None,
    classes: ClassNames | None = None,
    box_format: str | None = None,
    progress: Progress | None = None,
) -> AnnotationSet:
    """Reads a file, a folder or a zip archive of annotations.

    Args:
        path: The export. No image files are needed.
        format: The file format, such as "coco". By default the content decides.
        annotator: Whose boxes to keep, as for `AnnotationSet.by`. By default all are read.
        annotator_field: The COCO key or CSV column that holds the annotator.
        classes: What will be passed to `compare` as `classes`. YOLO rows then need no list of
            classes nearby, and a YAML file's `kpt_shape` marks them as pose rows.
        box_format: What the numbers mean in a table's column of lists, such as "xywh".
        progress: Called with (files read, files in all) as a folder is read.

    Raises:
        AnnotationError: If it cannot be read. The message has the file, the place and the cause.
    """
    source = Source(Path(path), progress, classes, annotator_field, box_format)
    dataset = read_source(source, format)
    require_annotator_field([dataset], annotator_field)
    return AnnotationSet(dataset if annotator is None else work_of(dataset, annotator))


def _check_unit(box_format: str, normalized: bool) -> None:
    """Raises if boxes of a format that only makes sense in pixels are said to be fractions."""
    if normalized and box_format in ("cxcywhr", "xyxy_inclusive"):
        raise AnnotationError(f"{box_format} boxes are in pixels and cannot be normalized")


def _as_array(column: Categorical | None) -> Array | None:
    """Returns a column's values as an array: of int64 if every row has an integer."""
    if column is None:
        return None
    is_whole = all(type(one) is int and abs(one) < 1 << 63 for one in column.values)
    if is_whole and column.count_present() == len(column.codes):
        return np.array(column.values, np.int64)[column.codes]
    return _objects(column)


def _objects(column: Categorical) -> Array:
    """Returns a column's values as an array of Python objects, with None for a row with none."""
    return np.asarray(np.fromiter([*column.values, None], object)[column.codes])
