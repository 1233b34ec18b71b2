"""Reads the image of each row of a table. Its name may be spread over several columns."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from boxscore.core.columns import Categorical
from boxscore.core.types import Indices
from boxscore.errors import AnnotationError
from boxscore.parsing.files import IMAGE_SUFFIX
from boxscore.parsing.table import Columns
from boxscore.qa.formats.csv import header as roles
from boxscore.qa.formats.csv.header import Header
from boxscore.qa.formats.csv.notation import whole_number_names
from boxscore.qa.formats.splits import split_named
from boxscore.qa.model.advice import RENAME_IMAGES
from boxscore.qa.model.columns import id_column, map_values, unless_empty, used_names
from boxscore.qa.model.dataset import Alternative, Dataset
from boxscore.qa.model.images import ImageTable


def take_image_key(table: Columns, header: Header) -> str:
    """Takes the column that names each row's image, or raises if there is none."""
    patterns = list(roles.IMAGE)
    for key in header.matching("name|id|url|uri") if len(table) else []:
        patterns += [key] if IMAGE_SUFFIX.search(table.first_text(key)) else []
    if header.matching(roles.FRAME):
        patterns += roles.FOLDER, roles.FRAME
    if not (found := header.take(*patterns)):
        raise AnnotationError(
            f"{table.source}: no column names the image; call it image or filename"
        )
    return found


def read_images(table: Columns, header: Header, key: str) -> tuple[ImageTable, Indices]:
    """Returns the images, without their sizes, and the index of each row's image."""
    names, image = _read_names(table, header, key)
    row_of_image = np.empty(len(names), np.intp)
    row_of_image[image] = np.arange(len(image))

    def column(pattern: str, convert: Callable[[str], object]) -> Categorical | None:
        """Reads the first fitting column, if `convert` reads it and each image has one value."""
        for found in Header(table.keys).matching(pattern)[:1]:
            texts = Categorical(*_texts(table, found))
            values = map_values(texts, lambda text: convert(text) if text else None)
            of_image = values.take(row_of_image)
            is_understood = all(convert(text) is not None for text in texts.values if text)
            if is_understood and (of_image.codes[image] == values.codes).all():
                header.take(re.escape(found))
                return unless_empty(of_image)
            if found.startswith("image"):
                raise AnnotationError(
                    f"{table.source}: the column {table.title(found)} needs one value for each "
                    "image, and a frame is a whole number"
                )
        return None

    frame = column(roles.FRAME_NUMBER, _frame_number)
    sequence, split = column(roles.SEQUENCE, str), column(roles.SPLIT, split_named)
    return ImageTable.without_sizes(list(names), sequence=sequence, frame=frame, split=split), image


def alternatives_for_ids(key: str, images: ImageTable) -> list[Alternative]:
    """Offers to read the image column as COCO's ids, if its title and its values allow that."""
    if not key.endswith("id") or not all(one.isdecimal() and len(one) < 19 for one in images.name):
        return []
    advice = f"Name its images with {RENAME_IMAGES}."
    return [Alternative("its image ids as COCO's", advice, _as_ids, is_about_images=True)]


def _read_names(table: Columns, header: Header, key: str) -> Categorical:
    """Names each row's image. A folder goes before the name, and a frame after: "a.mp4#frame=7"."""
    images = used_names(*table.names(key))
    if "" in images.values:
        row = int((images.codes == list(images.values).index("")).argmax())
        raise AnnotationError(f"{table.place(row, key)}: the cell is empty")
    are_files = all(map(IMAGE_SUFFIX.search, images.values))
    for part in header.matching(roles.FRAME, roles.FOLDER, roles.GROUP):
        cells = used_names(*_texts(table, part))
        pairs, index = np.unique(images.codes.astype(np.int64) << 32 | cells.codes, False, True)
        frame = re.fullmatch(roles.FRAME, part)
        if re.fullmatch(roles.FOLDER, part):
            is_usual = not all("/" in name or "\\" in name for name in images.values)
        else:
            is_usual = bool(frame) and not are_files
        if is_usual or len(pairs) > len(images.values):
            header.take(part)
            template = f"{{0}}#{frame[1]}={{1}}" if frame else "{1}/{0}"
            named = ((images.values[n >> 32], cells.values[n & 0xFFFFFFFF]) for n in pairs.tolist())
            texts = [template.format(*pair) if pair[1] else pair[0] for pair in named]
            images = used_names(texts, index)
    return images


def _texts(table: Columns, key: str) -> tuple[list[str], Indices]:
    """Returns the texts of a column that describes the images, and each row's index among them."""
    is_frame = re.fullmatch(f"{roles.FRAME}|{roles.FRAME_NUMBER}", key)
    return whole_number_names(table, key) if is_frame else table.names(key)


def _frame_number(text: str) -> int | None:
    """Reads text as a frame number, or returns None if it is not a whole number from 0."""
    return int(text) if text.isdecimal() and len(text) < 19 else None


def _as_ids(dataset: Dataset) -> Dataset:
    """Returns the set with the names of its images taken as COCO's ids."""
    ids = id_column(list(map(int, dataset.images.name)))
    return replace(dataset.with_images(coco_id=ids), has_image_names=False)
