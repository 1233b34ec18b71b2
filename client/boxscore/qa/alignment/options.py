"""What the user says about how two sets join, checked and with its files read."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Self, TypeAlias

from boxscore.core.types import StrPath
from boxscore.core.vocabulary import require_one_of
from boxscore.errors import AnnotationError
from boxscore.qa.alignment.numbering import ClassList, given_classes
from boxscore.qa.alignment.pictures import Pictures
from boxscore.qa.alignment.renaming import NewNames, read_new_names
from boxscore.qa.formats.class_names import ClassNames

ImageSize: TypeAlias = tuple[float, float] | str
"""(width, height), or "WxH"."""

UNLISTED_IMAGES = ("ignore", "extra")


@dataclass(frozen=True, kw_only=True)
class JoinOptions:
    classes: ClassList | None
    first_class: int | None
    pictures: Pictures | None
    image_size: tuple[float, float] | None
    unlisted_images: str | None
    min_confidence: float | None
    inclusive: bool
    common_images_only: bool
    ignore_folders: bool
    new_image_names: Mapping[str, str]
    new_class_names: Mapping[str, str]
    renames_reference: bool = False
    """Whether the new names apply to both sides, as among annotators."""
    files: tuple[str, ...]
    """The absolute paths of the files that these options name."""

    @classmethod
    def of(
        cls,
        *,
        classes: ClassNames | None = None,
        first_class: int | None = None,
        images: StrPath | None = None,
        image_size: ImageSize | None = None,
        unlisted_images: str | None = None,
        min_confidence: float | None = None,
        inclusive: bool = False,
        common_images_only: bool = False,
        ignore_folders: bool = False,
        rename_images: NewNames | None = None,
        rename_classes: NewNames | None = None,
    ) -> Self:
        """From the keywords of `Client.compare`, which describes them."""
        if unlisted_images is not None:
            require_one_of(UNLISTED_IMAGES, unlisted_images, "unlisted_images")
        if min_confidence is not None and math.isnan(min_confidence):
            raise AnnotationError("min_confidence is not a number")
        if first_class is not None and (not isinstance(first_class, Integral) or first_class < 0):
            raise AnnotationError(
                f"first_class is {first_class!r:.40}; use a whole number, such as 1"
            )
        paths = (classes, rename_images, rename_classes)
        return cls(
            classes=None if classes is None else given_classes(classes),
            first_class=first_class,
            pictures=None if images is None else Pictures(images, ignore_folders),
            image_size=None if image_size is None else _parse_size(image_size),
            unlisted_images=unlisted_images,
            min_confidence=min_confidence,
            inclusive=inclusive,
            common_images_only=common_images_only,
            ignore_folders=ignore_folders,
            new_image_names=read_new_names(rename_images),
            new_class_names=read_new_names(rename_classes),
            files=tuple(
                str(Path(one).absolute()) for one in paths if isinstance(one, str | os.PathLike)
            ),
        )


def _parse_size(size: ImageSize) -> tuple[float, float]:
    try:
        width, height = map(float, re.split("[xX×]", size) if isinstance(size, str) else size)
    except (TypeError, ValueError):
        width = height = 0
    if not (0 < width < math.inf and 0 < height < math.inf):
        raise AnnotationError(f"The image size {size!r} is not a width and a height, like 640x480")
    return width, height
