"""Image files: where they are, and how large."""

from collections.abc import Sequence
from pathlib import Path

from boxscore.core.types import StrPath
from boxscore.errors import AnnotationError
from boxscore.parsing.files import IMAGE_SUFFIX, list_files
from boxscore.qa.alignment.image_names import join_names

_EXIF_ORIENTATION = 0x0112
_QUARTER_TURNS = (5, 6, 7, 8)


def find_pictures(names: Sequence[str], folder: StrPath) -> list[Path | None]:
    """The file under `folder` for each of some distinct image names, if there is one."""
    files = list(filter(IMAGE_SUFFIX.search, list_files(folder)))
    sources = str(folder), "the annotations"
    found = join_names(files, names, sources=sources, ignore_folders=True)
    return [Path(folder, files[index]) if index >= 0 else None for index in found.tolist()]


def picture_size(path: Path) -> tuple[int, int]:
    """Width and height as an annotation tool shows the picture, which is after its EXIF turn."""
    from PIL import Image

    try:
        with Image.open(path) as picture:
            width, height = picture.size
            # Asking a PNG that has shown no EXIF so far would decode all its pixels.
            turn = picture.getexif().get(_EXIF_ORIENTATION) if "exif" in picture.info else None
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise AnnotationError(f"{path}: cannot read the image's size: {error}") from None
    return (height, width) if turn in _QUARTER_TURNS else (width, height)
