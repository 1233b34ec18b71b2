"""A set of annotated images, held as columns."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from boxscore.core.types import Array, Floats, Indices, Mask, StrPath
from boxscore.core.wording import counted, listed
from boxscore.errors import AnnotationError, require_extra
from boxscore.qa.array_input import fields_from_arrays
from boxscore.qa.columns import NameColumn

EVERYONE = "all"
"""Chooses the work of all people together, where they shared the images out."""
GROUND_TRUTH = "ground-truth"


@dataclass(frozen=True, eq=False)
class Annotator:
    """A person or a model whose boxes are in a set."""

    name: str
    images: Indices
    """The images that they did, with or without boxes."""
    is_model: bool = False
    email: str = ""
    skipped: Mapping[str, int] = field(default_factory=dict)
    selection: "AnnotationSet | None" = None
    """For "ground-truth", which is no author but a choice among the others' work: its boxes."""

    def __str__(self) -> str:
        email = f"{self.email}, " if self.email else ""
        return f"{self.name} ({email}{counted(len(self.images), 'image')})"


class Rival(NamedTuple):
    """Another way to read a file. Alignment takes it if the other set's boxes support it."""

    reading: str
    """Completes "was read with", as in "x and y as the centre"."""
    advice: str
    """How the user can settle it, if the evidence does not."""
    apply: "Callable[[AnnotationSet], AnnotationSet]"
    """It keeps the number and the order of the images and of the boxes."""
    is_about_images: bool = False


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AnnotationSet:
    """Boxes on images. Make one with `boxscore.read` or `AnnotationSet.from_arrays`."""

    source: str
    format: str
    """The file format, or "arrays"."""
    files: Sequence[str] = ()
    """The absolute paths that were read, which no output may replace."""

    images: Sequence[str]
    sizes: Floats
    """The declared width and height of each image, NaN where unknown."""
    image_ids: Array | None = None
    """COCO's id of each image, by which a results list refers to it."""
    tasks: Array | None = None
    """The `StudioTask` or `Frame` of each image, or None."""
    old_image_names: Mapping[str, str] = field(default_factory=dict)
    """What the file calls the images that were renamed."""
    has_image_names: bool = True
    lists_images: bool = True
    """Whether images without boxes are listed too."""

    classes: Sequence[str]
    class_ids: Sequence[int | str] | None = None
    """The file's own id of each class, where it numbers or orders them."""
    has_class_names: bool = True
    has_labels: bool = True
    has_root_class: bool = False
    """Whether the first class is the parent that Roboflow puts before the real ones."""
    written_by: Literal["", "ultralytics", "ultralytics, from 1"] = ""
    """What a results list shows of its writer, and so of how it numbers classes."""

    image: Indices
    """For each box, an index into `images`."""
    label: Indices
    """For each box, an index into `classes`."""
    boxes: Floats
    """N×4 `xyxy`, or N×5 `cxcywhr` if any box in pixels is rotated."""
    normalized: bool = False
    """Whether coordinates are fractions of the image's sides."""
    corners: Floats | None = None
    """N×4×2 tilted quadrilaterals, NaN for other boxes. Only the image's size tells whether one
    is a rotated rectangle, so until then `boxes` holds its bounds."""
    turns: Floats | None = None
    """N×3: a pivot in fractions, and the clockwise degrees to turn a box once it is in pixels."""
    ids: Array
    confidence: Floats
    """NaN for a box that has none."""
    crowd: Mask
    areas: Floats | None = None
    """COCO's `area` of each box, NaN for one that has none."""

    annotators: Sequence[Annotator] = ()
    annotator: Indices | None = None
    """Who drew each box, as an index into `annotators`."""
    done_by: NameColumn | None = None
    """In the result of `by`, who did each image."""
    is_share: bool = False
    """Whether this is one person's part of what several did."""

    rivals: Sequence[Rival] = ()
    other_labels: Mapping[str, NameColumn] = field(default_factory=dict)
    """A table's further columns of text that could be the class, by title."""
    confidence_doubt: str = ""
    """Why a minimum confidence cannot be applied without a guess, and what to do."""
    skipped: Mapping[str, int] = field(default_factory=dict)
    """How many shapes were not read, by reason."""
    notes: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.boxes)

    def __repr__(self) -> str:
        counts = f"{len(self):,} boxes on {len(self.images):,} images"
        return f"<AnnotationSet {self.source} ({self.format}): {counts}>"

    @property
    def class_counts(self) -> dict[str, int]:
        """The number of boxes of each class, unused classes included."""
        counts = dict.fromkeys(self.classes, 0)
        per_label = np.bincount(self.label, minlength=len(self.classes)).tolist()
        for name, count in zip(self.classes, per_label, strict=True):
            counts[name] += count
        return counts

    @property
    def is_tabular(self) -> bool:
        """Whether its file states neither a unit, nor whether a class is a number."""
        return self.format in ("csv", "parquet", "jsonl", "mot")

    @property
    def authors(self) -> list[Annotator]:
        """The annotators without "ground-truth"."""
        return [one for one in self.annotators if one.selection is None]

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
        sizes: Mapping[Any, tuple[float, float]] | None = None,
        all_images: ArrayLike | None = None,
        normalized: bool = False,
        annotators: ArrayLike | None = None,
        source: str = "arrays",
    ) -> Self:
        """Build a set from columns of one value per box.

        A null image, label, id or crowd flag is refused, with its row.

        Args:
            images: The name of each box's image. Numbers are taken as names, and 1.0 as 1.
            labels: The name of each box's class, or None to compare without classes.
            boxes: N×4, or N×5 for `cxcywhr`.
            format: `xyxy`, `xywh`, `cxcywh`, `xyxy_inclusive` or `cxcywhr`.
            ids: What findings call each box. Its position by default.
            confidences: Each box's confidence, for `min_confidence`.
            crowd: True for a box around a group of objects.
            sizes: (width, height) by image name, for any of the images.
            all_images: Every image that was annotated, those without boxes too.
            normalized: Whether coordinates are fractions of the image's sides.
            annotators: Who drew each box. Each did the images that they drew on.
            source: What messages call this set.
        """
        _check_unit(format, normalized)
        columns = {"images": images, "labels": labels, "ids": ids, "confidences": confidences}
        columns |= {"crowd": crowd, "annotators": annotators}
        fields, people = fields_from_arrays(boxes, format, columns, sizes, all_images)
        if people:
            fields.update(annotators=annotators_of(*people, fields["image"]), annotator=people.rows)
        return cls(source=source, format="arrays", normalized=normalized, **fields)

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
        size: tuple[str, str] | None = None,
        normalized: bool = False,
        source: str = "the table",
    ) -> "AnnotationSet":
        """Build a set from a pandas frame, or anything with the Arrow stream interface.

        The keywords name its columns, and otherwise mean what those of `from_arrays` do. `box` is
        one column of lists, or one for each coordinate. A row with no box lists an empty image.
        """
        require_extra("Reading a table", "tables", "pyarrow")
        from boxscore.qa.formats.columnar.frames import read_frame

        _check_unit(format, normalized)
        roles = {"image": image, "label": label, "id": id, "confidence": confidence, "crowd": crowd}
        roles |= {
            "annotator": annotator,
            **dict(zip(("image_w", "image_h"), size or (), strict=False)),
        }
        columns = {role: title for role, title in roles.items() if title is not None}
        read = read_frame(
            table, columns, [box] if isinstance(box, str | int) else list(box), format, source
        )
        return replace(read, normalized=normalized)

    def by(self, annotator: str | int) -> "AnnotationSet":
        """One annotator's boxes, on the images that they did.

        `annotator` is a name in `annotators`, an e-mail address, "predictions", or "all".
        """
        wanted = str(annotator)
        chosen = [one for one in self.annotators if one.name == wanted] or [
            one
            for one in self.authors
            if wanted in (one.email, "predictions" if one.is_model else EVERYONE)
        ]
        if not chosen or (len(chosen) > 1 and wanted != EVERYONE):
            cause = "fits several annotators" if chosen else "is not among its annotators"
            listing = listed(list(map(str, self.annotators))) or (
                "it names none; if a column or key holds them, name it with --annotator-field "
                "(annotator_field= in Python)"
            )
            raise AnnotationError(f"{self.source}: {wanted!r} {cause}: {listing}")
        if (selection := chosen[0].selection) is not None:
            return replace(selection, source=f"{self.source} [{wanted}]", files=self.files)
        return self._work_of(chosen, wanted)

    def split(self, *, predictions: bool = False) -> dict[str, Self]:
        """One set for each person, and for each model too with `predictions`."""
        return {
            one.name: self._work_of([one], one.name)
            for one in self.authors
            if predictions or not one.is_model
        }

    def team(self, *, predictions: bool = False) -> Self:
        """The work of all the people, and of the models with `predictions` or if they are all."""
        chosen = [one for one in self.authors if predictions or not one.is_model] or self.authors
        return self._only(chosen) if chosen else self

    def source_of(self, annotator: str) -> str:
        """What messages call one annotator's work."""
        return f"{self.source} [{annotator}]" if len(self.annotators) > 1 else self.source

    def write(self, path: StrPath, format: str | None = None, **options: Any) -> list[str]:
        """Writes the set whole or not at all, and returns notes on what the format cannot hold.

        Args:
            format: "coco", "yolo", "voc", "cvat", "label-studio", "csv" or "parquet". By default
                the extension decides: `.json` is COCO, and `.xml` CVAT.
            options: Those of `Client.compare` that say how to read a set, such as `image_size`.
        """
        from boxscore.qa.writing import write

        return write(self, path, format, options)

    def _work_of(self, chosen: list[Annotator], name: str) -> Self:
        work = self._only(chosen)
        done = [one.images for one in work.annotators]
        if (times := np.bincount(np.concatenate(done))).max(initial=0) > 1:
            raise AnnotationError(
                f"{self.source}: several people annotated {work.images[int(times.argmax())]!r}, "
                f"so choose one of them: {listed(list(map(str, chosen)))}"
            )
        person = np.arange(len(done)).repeat(list(map(len, done)))[np.concatenate(done).argsort()]
        people = sum(not one.is_model for one in self.authors)
        return replace(
            work,
            source=self.source_of(name),
            annotators=(),
            annotator=None,
            done_by=NameColumn([one.name for one in chosen], person),
            is_share=len(chosen) < people and not chosen[0].is_model,
        )

    def _only(self, chosen: list[Annotator]) -> Self:
        """Their boxes, on the images that they did."""
        assert self.annotator is not None
        done = np.unique(np.concatenate([one.images for one in chosen]))
        if len(chosen) == len(self.annotators) and len(done) == len(self.images):
            return self
        number_of = {one: number for number, one in enumerate(chosen)}
        # Drafts and cancelled work are counted for the file, not for a person.
        skipped = Counter(self.skipped)
        for one in self.authors:
            if one.skipped and one not in number_of:
                skipped -= Counter(one.skipped)
        numbers = np.array([number_of.get(one, -1) for one in self.annotators], np.int32)
        keep = numbers[self.annotator] >= 0
        return replace(
            self,
            images=[self.images[index] for index in done.tolist()],
            sizes=self.sizes[done],
            image_ids=None if self.image_ids is None else self.image_ids[done],
            tasks=None if self.tasks is None else self.tasks[done],
            image=np.searchsorted(done, self.image[keep]).astype(np.int32),
            label=self.label[keep],
            boxes=self.boxes[keep],
            turns=None if self.turns is None else self.turns[keep],
            ids=self.ids[keep],
            confidence=self.confidence[keep],
            crowd=self.crowd[keep],
            areas=None if self.areas is None else self.areas[keep],
            other_labels={title: one.take(keep) for title, one in self.other_labels.items()},
            annotators=[replace(one, images=done.searchsorted(one.images)) for one in chosen],
            annotator=numbers[self.annotator[keep]],
            skipped=dict(skipped),
        )


def annotators_of(names: Sequence[str], index: Indices, image: Indices) -> list[Annotator]:
    """People from rows that each have a person and an image. They did the images of their rows."""
    done = np.split(image[np.argsort(index)], np.bincount(index, minlength=len(names)).cumsum())
    return [Annotator(name or "unnamed", np.unique(done[at])) for at, name in enumerate(names)]


def _check_unit(format: str, normalized: bool) -> None:
    if normalized and format in ("cxcywhr", "xyxy_inclusive"):
        raise AnnotationError(f"{format} boxes are in pixels and cannot be normalized")
