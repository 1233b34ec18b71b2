"""The image of each row, whose name may be spread over several columns."""

import re
from dataclasses import replace

from boxscore.errors import AnnotationError
from boxscore.parsing.files import IMAGE_SUFFIX
from boxscore.parsing.table import Table
from boxscore.qa.annotations import AnnotationSet, Rival
from boxscore.qa.columns import NameColumn, encode_names, id_column, name_column
from boxscore.qa.formats.csv import header as roles
from boxscore.qa.formats.csv.header import Header
from boxscore.qa.wording import RENAME_IMAGES


def take_image_key(table: Table, header: Header) -> str:
    patterns = list(roles.IMAGE)
    for key in header.matching("name|id|url|uri") if len(table) else []:
        patterns += [key] if IMAGE_SUFFIX.search(table.texts(key)[0]) else []
    if header.matching(roles.FRAME):
        patterns += roles.FOLDER, roles.FRAME
    if not (found := header.take(*patterns)):
        raise AnnotationError(
            f"{table.source}: no column names the image; call it image or filename"
        )
    return found


def read_images(table: Table, header: Header, key: str) -> NameColumn:
    """A folder or the like goes before the name, and a frame or page after it: "a.mp4#frame=7"."""
    names = table.texts(key)
    if not all(names):
        raise AnnotationError(f"{table.place(names.index(''), key)}: the cell is empty")
    images = name_column(names)
    is_picture = all(map(IMAGE_SUFFIX.search, images.names))
    for part in header.matching(roles.FRAME, roles.FOLDER, roles.GROUP):
        cells = name_column(table.texts(part))
        pairs, index = encode_names(
            list(zip(images.rows.tolist(), cells.rows.tolist(), strict=True))
        )
        named = [(images.names[image], cells.names[cell]) for image, cell in pairs]
        frame = re.fullmatch(roles.FRAME, part)
        if re.fullmatch(roles.FOLDER, part):
            is_usual = not all("/" in name or "\\" in name for name in images.names)
        else:
            is_usual = bool(frame) and not is_picture
        if is_usual or len(pairs) > len(images.names):
            header.take(part)
            template = f"{{0}}#{frame[1]}={{1}}" if frame else "{1}/{0}"
            joined = name_column([template.format(*pair) if pair[1] else pair[0] for pair in named])
            images = NameColumn(joined.names, joined.rows[index])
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
