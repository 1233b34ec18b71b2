"""Reads the files that go with a MOT file: seqinfo.ini, and the labels.txt that CVAT adds."""

import configparser
from pathlib import Path
from typing import NamedTuple

from boxscore.errors import AnnotationError
from boxscore.parsing.files import decode_text, is_file, read_bytes
from boxscore.qa.formats.class_names import read_class_file
from boxscore.qa.formats.source import Source


class SequenceInfo(NamedTuple):
    """What a video's seqinfo.ini says. The defaults stand for what it leaves out."""

    name: str = ""
    length: int = 0
    """The number of frames."""
    size: tuple[int, int] = (0, 0)
    """The width and the height of a frame."""
    image_folder: str = ""
    image_extension: str = ""


def find_class_file(rows_file: Path) -> Path | None:
    """Returns the labels.txt that lies beside a file of rows, or None if there is none."""
    return _first_file(rows_file.with_name("labels.txt"))


def read_class_names(rows_file: Path, source: Source) -> dict[int, str]:
    """Reads the names in the labels.txt beside a file of rows, by their number from 0."""
    path = find_class_file(rows_file)
    source.nearby.append(path or rows_file.with_name("labels.txt"))
    return read_class_file(path).names if path else {}


def read_sequence_info(rows_file: Path, source: Source) -> SequenceInfo:
    """Reads the seqinfo.ini that lies in the folder above a file of rows, or beside it."""
    folder = rows_file.absolute().parent
    if (path := _first_file(folder.parent / "seqinfo.ini", folder / "seqinfo.ini")) is None:
        return SequenceInfo()
    source.nearby.append(path)
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";", "#"))
    try:
        parser.read_file(decode_text(read_bytes(path), path).splitlines(), path.name)
    except configparser.Error as error:
        raise AnnotationError(f"{path}: {' '.join(str(error).split())}") from None
    sections = [parser[title] for title in parser if title.strip().lower() == "sequence"]
    settings = {key: text.strip("\"'") for one in sections for key, text in one.items()}

    def whole_number(key: str) -> int:
        """Reads a setting that is a whole number, or gives 0 if it is left out."""
        text = settings.get(key.lower(), "0")
        try:
            return int(text.removesuffix(".0"))
        except ValueError:
            raise AnnotationError(f"{path}: {key} is {text[:40]!r}, not a whole number") from None

    length, width, height = map(whole_number, ("seqLength", "imWidth", "imHeight"))
    name, image_folder, extension = (settings.get(key, "") for key in ("name", "imdir", "imext"))
    return SequenceInfo(name, length, (width, height), image_folder, extension)


def _first_file(*paths: Path) -> Path | None:
    """Returns the first of the paths that is a file. Its extension may also be in capitals."""
    spellings = (one for path in paths for one in (path, path.with_suffix(path.suffix.upper())))
    return next(filter(is_file, spellings), None)
