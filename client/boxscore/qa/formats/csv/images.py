"""The image of each row, whose name may be spread over several columns."""

import re
from dataclasses import replace

import numpy as np

from boxscore.errors import AnnotationError
from boxscore.parsing.files import IMAGE_SUFFIX
from boxscore.parsing.table import Columns
from boxscore.qa.annotations import AnnotationSet, Rival
from boxscore.qa.columns import NameColumn, id_column, name_column
from boxscore.qa.formats.csv import header as roles
from boxscore.qa.formats.csv.header import Header
from boxscore.qa.wording import RENAME_IMAGES


def take_image_key(table: Columns, header: Header) -> str:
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


def read_images(table: Columns, header: Header, key: str) -> NameColumn:
    """A folder or the like goes before the name, and a frame or page after it: "a.mp4#frame=7"."""
    images = name_column(*table.names(key))
    if "" in images.names:
        row = int((images.rows == images.names.index("")).argmax())
        raise AnnotationError(f"{table.place(row, key)}: the cell is empty")
    is_picture = all(map(IMAGE_SUFFIX.search, images.names))
    for part in header.matching(roles.FRAME, roles.FOLDER, roles.GROUP):
        cells = name_column(*table.names(part))
        pairs, index = np.unique(images.rows.astype(np.int64) << 32 | cells.rows, False, True)
        named = [(images.names[one >> 32], cells.names[one & 0xFFFFFFFF]) for one in pairs.tolist()]
        frame = re.fullmatch(roles.FRAME, part)
        if re.fullmatch(roles.FOLDER, part):
            is_usual = not all("/" in name or "\\" in name for name in images.names)
        else:
            is_usual = bool(frame) and not is_picture
        if is_usual or len(pairs) > len(images.names):
            header.take(part)
            template = f"{{0}}#{frame[1]}={{1}}" if frame else "{1}/{0}"
            texts = [template.format(*pair) if pair[1] else pair[0] for pair in named]
            images = name_column(texts, index)
    return images


def rivals_for_ids(key: str, images: NameColumn) -> list[Rival]:
    if not key.endswith("id") or not all(
        name.isdecimal() and len(name) < 19 for name in images.names
    ):
        return []
    return [
        Rival("its image ids as COCO's", f"Name its images with {RENAME_IMAGES}.", _as_ids, True)
    ]


def _as_ids(annotations: AnnotationSet) -> AnnotationSet:
    ids = id_column(list(map(int, annotations.images)))
    return replace(annotations, image_ids=ids, has_image_names=False)
