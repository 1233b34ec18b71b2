"""Checks the user's options for joining two sets, and reads the files that they name."""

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
from boxscore.qa.alignment.images.files import ImageFiles
from boxscore.qa.alignment.images.renaming import NewNames, read_new_names
from boxscore.qa.formats.class_names import ClassNames, read_class_file
from boxscore.qa.formats.reading import read_source
from boxscore.qa.formats.source import Source
from boxscore.qa.model.classes import ClassList, class_list_of

ImageSize: TypeAlias = tuple[float, float] | str
"""An image's size in pixels, as (width, height) or as "WxH"."""

UNLISTED_IMAGES = ("ignore", "extra")
"""The valid values of the option `unlisted_images`."""


@dataclass(frozen=True, kw_only=True)
class JoinOptions:
    """The user's checked options on how the images, classes and sizes of two sets correspond."""

    classes: ClassList | None
    """The names that the user gave for class numbers."""
    first_class: int | None
    """The number that a results list or a table gives to the first class, if stated."""
    image_files: ImageFiles | None
    """The folder of image files, from which sizes are read."""
    image_size: tuple[float, float] | None
    """The width and height in pixels of every image that has no image file."""
    unlisted_images: str | None
    """Whether to "ignore" candidate images that the reference lacks, or count them as "extra"."""
    min_confidence: float | None
    """The confidence below which the boxes of either side are dropped."""
    inclusive: bool
    """Whether both end pixels count as part of a box, as in Pascal VOC."""
    common_images_only: bool
    """Whether only the images that both sides have are scored."""
    ignore_folders: bool
    """Whether images with one name are the same image even in different folders."""
    new_image_names: Mapping[str, str]
    """The new names of the candidate's images, by their old names."""
    new_class_names: Mapping[str, str]
    """The new names of the candidate's classes, by their old names."""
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
        """Checks keywords that `Client.compare` describes, and reads the files that they name."""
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
            classes=None if classes is None else _class_list(classes),
            first_class=first_class,
            image_files=None if images is None else ImageFiles(images, ignore_folders),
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


def _class_list(given: ClassNames) -> ClassList:
    """Reads the user's class names from a list, a mapping, a file of names or an export."""
    origin = "the list given"
    if isinstance(given, Mapping):
        ordered = {int(key): str(name) for key, name in given.items() if str(key).isdecimal()}
        return ClassList(origin, ordered, {str(id): str(name) for id, name in given.items()})
    if not isinstance(given, str | os.PathLike):
        return ClassList(origin, dict(enumerate(map(str, given))))
    if Path(given).suffix.lower() not in (".json", ".xml"):
        return ClassList(origin, read_class_file(Path(given)).names)
    return class_list_of(read_source(Source(Path(given))).classes, origin) or ClassList(origin, {})


def _parse_size(size: ImageSize) -> tuple[float, float]:
    """Returns a size as a positive width and height, or raises AnnotationError."""
    try:
        width, height = map(float, re.split("[xX×]", size) if isinstance(size, str) else size)
    except (TypeError, ValueError):
        width = height = 0
    if not (0 < width < math.inf and 0 < height < math.inf):
        raise AnnotationError(f"The image size {size!r} is not a width and a height, like 640x480")
    return width, height
