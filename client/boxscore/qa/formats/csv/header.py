"""Finds the role of each column in a table of boxes, such as image or class, from its title.

Each role has regular expressions that match a whole `column_key`. An earlier one is preferred.
"""

import re
from collections.abc import Sequence

from boxscore.core.layouts import LAYOUTS
from boxscore.parsing.coordinate_names import SPELLINGS
from boxscore.parsing.files import IMAGE_SUFFIX
from boxscore.parsing.table import ATTRIBUTE_PREFIX

_PREFIX = "(pred|predicted|prediction|det|detected|detection|object|obj|box|bbox)?"
"""Matches an optional word before a class or a confidence, as in "predicted_class"."""

IMAGE = (
    "(image|img|file|photo|picture)(file)?(name|path)s?",
    "(image|img|file|path|photo|picture)s?",
    "(image|img|file)(id|url|uri)s?",
)
"""The titles of the column that names the image."""
FOLDER = (
    "(video|sequence|seq|clip|document|doc)(id|name|file|path)?|(sub)?(folder|dir|directory)(name)?"
)
"""The titles of a column that names the folder, video or document that an image is in."""
FRAME = "(frame|page|slice)(id|no|num|number|index|idx)?"
"""The titles of a column that numbers an image within its video, document or scan."""
GROUP = "split|subset|set|dataset|batch|(camera|cam|scene|site|series|study|patient|task)(id|name)?"
"""The titles of columns that tell images apart in some files, and only describe them in others."""

SEQUENCE = "imagesequence|(video|sequence|seq|clip)(id|name|file|path)?"
"""The titles of the column that names an image's video."""
FRAME_NUMBER = "imageframe|frame(id|no|num|number|index|idx)?"
"""The titles of the column that holds an image's frame number in its video."""
SPLIT = "split|subset"
"""The titles of the column that holds an image's split, such as "train"."""

BOX_LIST = "(b|bounding)?box(es)?"
"""The titles of a column that holds a whole box in each cell, as a list of numbers."""
TRACK = "track(ing|er)?(id|no|num|number)?"
"""The titles of the column of track ids."""

LABEL = f"{_PREFIX}(labels?|class(es)?|cls|categor(y|ies))(names?)?"
"""The titles that clearly mean the class."""
LIKE_LABEL = ("(object)?names?|objects?|species|tags?", ".*(labels?|class|category|type)(name)?")
"""The titles that may mean the class, such as "name" or "vehicle_type"."""
CLASS_ID = f"{_PREFIX}(label|class|cls|category|cat)(ids?|idx|index|no|num|number)"
"""The titles that clearly mean the class's number."""
NO_LABEL = (
    "(shape|annotation|geometry|region|file|image|data|mime|box|bbox|tool)(type)?|labeltype"
    "|supercategory|source|status|comments?|notes?|remarks?|description|.*(date|time|edat|url|path)"
)
"""The titles of text columns that never hold the class, such as "shape_type" or "notes"."""

CONFIDENCE = (
    f"{_PREFIX}(confs?|confidences?|scores?|probs?|probability|probabilities)(score|level)?"
)
"""The titles that clearly mean the confidence."""
LIKE_CONFIDENCE = ".*(conf|score|prob|certainty|likelihood|objectness).*"
"""The titles that may mean the confidence, if no column clearly does."""
CROWD = "(is)?(crowd|groupof)"
"""The titles of the column that marks crowd boxes."""
ID = ("(annotation|ann|box|object)id", "id")
"""The titles of the column that holds each box's id."""
ANNOTATOR = "(annotator|labell?er)(name|id)?|(annotated|labell?ed)by"
"""The titles of the column that says who drew each box."""

_BOX_COLUMNS = (
    ("xyxy", ["x0", "y0", "x1", "y1"]),
    *(
        (name, [SPELLINGS[n] for n in LAYOUTS[name].coordinates])
        for name in ("xyxy", "cxcywh", "xywh")
    ),
)
"""Pairs of a box format and the title patterns of its four columns, in the order of trial."""
_RETINANET = ("path", "x1", "y1", "x2", "y2", "class", "score")
"""The titles implied for keras-retinanet's CSV, which has no header."""


class Header:
    """The columns of a table that have no role yet. Taking a column gives it one."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.attribute_keys = [key for key in keys if key.startswith(ATTRIBUTE_PREFIX)]
        """The keys of the columns whose titles mark them as attributes."""
        self.unused = [key for key in keys if key and not key.startswith(ATTRIBUTE_PREFIX)]
        """The keys of the other columns that have not been taken."""

    def matching(self, *patterns: str) -> list[str]:
        """Lists the unused keys that match a pattern, in pattern order, without taking them."""
        found = (key for pattern in patterns for key in self.unused if re.fullmatch(pattern, key))
        return list(dict.fromkeys(found))

    def take(self, *patterns: str) -> str | None:
        """Marks the first unused key that matches a pattern as used, and returns it or None."""
        for key in self.matching(*patterns):
            self.unused.remove(key)
            return key
        return None

    def take_all(self, *patterns: str) -> list[str]:
        """Marks all unused keys that match a pattern as used, and returns them."""
        keys = self.matching(*patterns)
        self.unused = [key for key in self.unused if key not in keys]
        return keys

    def taken_from(self, keys: Sequence[str]) -> list[str]:
        """Lists those of the keys that have a role by now."""
        return [key for key in keys if key not in self.unused]

    def take_box(self) -> tuple[str, list[str]] | None:
        """Takes the four coordinate columns, and returns their box format and keys, or None."""
        for box_format, patterns in _BOX_COLUMNS:
            trial = Header(self.unused)
            keys = [
                key
                for pattern in patterns
                if (key := trial.take(f"b?box({pattern})", f"({pattern})(norm|normalized)?"))
            ]
            if len(keys) == 4:
                self.unused = trial.unused
                return box_format, keys
        return None


def is_box_header(keys: list[str]) -> bool:
    """Tells whether a row's keys name four coordinates, or an image and a column of box lists."""
    header = Header(keys)
    has_lists = header.matching(BOX_LIST) and header.matching(*IMAGE, FRAME)
    return bool(has_lists) or header.take_box() is not None


def retinanet_header(cells: list[str]) -> Sequence[str] | None:
    """Returns the titles for a row of keras-retinanet's headerless CSV, or None for another row.

    Such a row is an image file's path, x1, y1, x2, y2, and perhaps a class and a score.
    """
    while len(cells) > 6 and not cells[-1].strip():
        cells = cells[:-1]
    if not 5 <= len(cells) <= 7 or not IMAGE_SUFFIX.search(cells[0].strip()):
        return None
    return _RETINANET[: len(cells)]
