"""A set of annotated images, held as columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boxscore.core.types import Floats, Indices
from boxscore.errors import AnnotationError
from boxscore.qa.columns import encode_names, id_column, to_stored_format

UNLABELLED = "object"
"""The class of a box that has none."""

EVERYONE = "all"
"""Chooses the work of all people together, where they shared the images out."""


@dataclass(frozen=True, eq=False)
class Annotator:
    """A person or a model whose boxes are in a set."""

    name: str
    images: Indices
    """The images that they did, with or without boxes."""
    is_model: bool = False
    email: str = ""
    skipped: Mapping[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        email = f"{self.email}, " if self.email else ""
        noun = "image" if len(self.images) == 1 else "images"
        return f"{self.name} ({email}{len(self.images):,} {noun})"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AnnotationSet:
    """Boxes on images. Make one with `boxscore.read` or `AnnotationSet.from_arrays`."""

    source: str
    format: str
    """The file format, or "arrays"."""

    images: Sequence[str]
    sizes: Floats
    """Width and height of each image, NaN where unknown."""
    image_ids: NDArray[Any] | None = None
    """COCO's id of each image, by which a results list refers to it."""
    has_image_names: bool = True
    lists_images: bool = True
    """Whether images without boxes are listed too."""

    classes: Sequence[str]
    class_ids: Sequence[int | str] | None = None
    """The file's own id of each class, where it numbers or orders them."""
    has_class_names: bool = True
    has_labels: bool = True

    image: Indices
    label: Indices
    boxes: Floats
    """N×4 `xyxy`, or N×5 `cxcywhr` if any box is rotated."""
    normalized: bool = False
    """Whether coordinates are fractions of the image's sides."""
    corners: Floats | None = None
    """N×4×2 tilted quadrilaterals, NaN for other boxes. Only the image's size tells whether one
    is a rotated rectangle, so until then `boxes` holds its bounds."""
    ids: NDArray[Any]
    confidence: Floats
    """NaN for a box that has none."""
    crowd: NDArray[np.bool_]

    annotators: Sequence[Annotator] = ()
    annotator: Indices | None = None
    """Who drew each box, as an index into `annotators`."""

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
        source: str = "arrays",
    ) -> Self:
        """Build a set from columns of one value per box.

        Args:
            images: The name of each box's image. Numbers are taken as names.
            labels: The name of each box's class, or None to compare without classes.
            boxes: N×4, or N×5 for `cxcywhr`.
            format: `xyxy`, `xywh`, `cxcywh`, `xyxy_inclusive` or `cxcywhr`.
            ids: What findings call each box. Its position by default.
            confidences: Each box's confidence, for `min_confidence`.
            crowd: True for a box around a group of objects.
            sizes: (width, height) by image name, for any of the images.
            all_images: Every image that was annotated, those without boxes too.
            normalized: Whether coordinates are fractions of the image's sides.
            source: What messages call this set.
        """
        stored = to_stored_format(boxes, format)
        count = len(stored)
        if normalized and format in ("cxcywhr", "xyxy_inclusive"):
            raise AnnotationError(f"{format} boxes are in pixels and cannot be normalized")

        def column(name: str, values: ArrayLike | None, default: Any, dtype: Any) -> NDArray[Any]:
            try:
                array = (
                    np.full(count, default, dtype) if values is None else np.array(values, dtype)
                )
            except (TypeError, ValueError) as error:
                raise AnnotationError(f"{name}: {error}") from None
            if array.shape != (count,):
                raise AnnotationError(f"{name} has shape {array.shape} for {count} boxes")
            return array

        def names(values: NDArray[Any]) -> list[str]:
            return list(map(str, values.tolist()))

        listed = [] if all_images is None else names(np.asarray(all_images, object).ravel())
        image_names, image = encode_names(names(column("images", images, "", object)), listed)
        if all_images is not None and len(image_names) > len(set(listed)):
            raise AnnotationError(f"all_images lacks {image_names[-1]!r}, which has boxes")
        classes, label = encode_names(names(column("labels", labels, UNLABELLED, object)))
        if sizes is not None and not isinstance(sizes, Mapping):
            raise AnnotationError("sizes is not a mapping of (width, height) by image name")
        size_of = {str(name): size for name, size in (sizes or {}).items()}
        for name, size in size_of.items():
            if np.shape(size) != (2,) or not 0 < min(size) <= max(size) < np.inf:
                raise AnnotationError(f"sizes[{name!r}] is {size}, not a width and a height")
        unknown = (np.nan, np.nan)
        return cls(
            source=source,
            format="arrays",
            images=image_names,
            sizes=np.array([size_of.get(n, unknown) for n in image_names], float).reshape(-1, 2),
            lists_images=all_images is not None,
            classes=classes,
            has_labels=labels is not None,
            image=image,
            label=label,
            boxes=stored,
            normalized=normalized,
            ids=id_column(column("ids", ids, np.arange(count), object).tolist()),
            confidence=column("confidences", confidences, np.nan, float),
            crowd=column("crowd", crowd, False, bool),
        )

    def by(self, annotator: str | int) -> Self:
        """One annotator's boxes, on the images that they did.

        `annotator` is a name in `annotators`, an e-mail address, "predictions", or "all".
        """
        wanted = str(annotator)
        chosen = [
            index
            for index, one in enumerate(self.annotators)
            if wanted in (one.name, one.email, "predictions" if one.is_model else EVERYONE)
        ]
        exact = [index for index in chosen if self.annotators[index].name == wanted]
        chosen = exact or chosen
        if not chosen or (len(chosen) > 1 and wanted != EVERYONE):
            cause = "fits several annotators" if chosen else "is not among its annotators"
            listing = ", ".join(map(str, self.annotators)) or "it names none"
            raise AnnotationError(f"{self.source}: {wanted!r} {cause}: {listing}")
        return self._work_of(chosen, wanted)

    def split(self, *, predictions: bool = False) -> dict[str, Self]:
        """One set for each person, and for each model too with `predictions`."""
        return {
            one.name: self._work_of([index], one.name)
            for index, one in enumerate(self.annotators)
            if predictions or not one.is_model
        }

    def _work_of(self, chosen: list[int], name: str) -> Self:
        assert self.annotator is not None
        annotators = [self.annotators[index] for index in chosen]
        done, times = np.unique(np.concatenate([a.images for a in annotators]), return_counts=True)
        if (times > 1).any():
            raise AnnotationError(
                f"{self.source}: several people annotated {self.images[done[times.argmax()]]!r}, "
                f"so choose one of them: {', '.join(map(str, annotators))}"
            )
        # Drafts and cancelled work are counted for the file, not for a person.
        unowned = Counter(self.skipped)
        for one in self.annotators:
            unowned -= Counter(one.skipped)
        keep = np.isin(self.annotator, chosen)
        return replace(
            self,
            source=f"{self.source} [{name}]" if len(self.annotators) > 1 else self.source,
            images=[self.images[index] for index in done.tolist()],
            sizes=self.sizes[done],
            image=np.searchsorted(done, self.image[keep]).astype(np.int32),
            label=self.label[keep],
            boxes=self.boxes[keep],
            ids=self.ids[keep],
            confidence=self.confidence[keep],
            crowd=self.crowd[keep],
            annotators=(),
            annotator=None,
            skipped=dict(sum((Counter(one.skipped) for one in annotators), Counter(unowned))),
        )
