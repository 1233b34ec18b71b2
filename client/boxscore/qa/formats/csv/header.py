"""Which column of a table of boxes has which role, by its title.

Patterns match a `column_key`. Within a role, an earlier pattern wins.
"""

import re
from collections.abc import Sequence

from boxscore.core.layouts import LAYOUTS
from boxscore.parsing.coordinate_names import SPELLINGS
from boxscore.parsing.files import IMAGE_SUFFIX
from boxscore.parsing.table import ATTRIBUTE_PREFIX

_OF_MODEL = "(pred|predicted|prediction|det|detected|detection|object|obj|box|bbox)?"

IMAGE = (
    "(image|img|file|photo|picture)(file)?(name|path)s?",
    "(image|img|file|path|photo|picture)s?",
    "(image|img|file)(id|url|uri)s?",
)
FOLDER = (
    "(video|sequence|seq|clip|document|doc)(id|name|file|path)?|(sub)?(folder|dir|directory)(name)?"
)
FRAME = "(frame|page|slice)(id|no|num|number|index|idx)?"
GROUP = "split|subset|set|dataset|batch|(camera|cam|scene|site|series|study|patient|task)(id|name)?"
"""These tell images apart in some files, and only describe them in others."""

SEQUENCE = "imagesequence|(video|sequence|seq|clip)(id|name|file|path)?"
FRAME_NUMBER = "imageframe|frame(id|no|num|number|index|idx)?"
SPLIT = "split|subset"

BOX_LIST = "(b|bounding)?box(es)?"
TRACK = "track(ing|er)?(id|no|num|number)?"

LABEL = f"{_OF_MODEL}(labels?|class(es)?|cls|categor(y|ies))(names?)?"
LIKE_LABEL = ("(object)?names?|objects?|species|tags?", ".*(labels?|class|category|type)(name)?")
CLASS_ID = f"{_OF_MODEL}(label|class|cls|category|cat)(ids?|idx|index|no|num|number)"
NO_LABEL = (
    "(shape|annotation|geometry|region|file|image|data|mime|box|bbox|tool)(type)?|labeltype"
    "|supercategory|source|status|comments?|notes?|remarks?|description|.*(date|time|edat|url|path)"
)

CONFIDENCE = (
    f"{_OF_MODEL}(confs?|confidences?|scores?|probs?|probability|probabilities)(score|level)?"
)
LIKE_CONFIDENCE = ".*(conf|score|prob|certainty|likelihood|objectness).*"
CROWD = "(is)?(crowd|groupof)"
ID = ("(annotation|ann|box|object)id", "id")
ANNOTATOR = "(annotator|labell?er)(name|id)?|(annotated|labell?ed)by"

_BOX_COLUMNS = (
    ("xyxy", ["x0", "y0", "x1", "y1"]),
    *(
        (name, [SPELLINGS[n] for n in LAYOUTS[name].coordinates])
        for name in ("xyxy", "cxcywh", "xywh")
    ),
)
_RETINANET = ("path", "x1", "y1", "x2", "y2", "class", "score")


class Header:
    """Hands out each of a header's columns once."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.attribute_keys = [key for key in keys if key.startswith(ATTRIBUTE_PREFIX)]
        self.unused = [key for key in keys if key and not key.startswith(ATTRIBUTE_PREFIX)]

    def matching(self, *patterns: str) -> list[str]:
        found = (key for pattern in patterns for key in self.unused if re.fullmatch(pattern, key))
        return list(dict.fromkeys(found))

    def take(self, *patterns: str) -> str | None:
        for key in self.matching(*patterns):
            self.unused.remove(key)
            return key
        return None

    def take_all(self, *patterns: str) -> list[str]:
        keys = self.matching(*patterns)
        self.unused = [key for key in self.unused if key not in keys]
        return keys

    def take_box(self) -> tuple[str, list[str]] | None:
        """The box format, and its four columns."""
        for format, patterns in _BOX_COLUMNS:
            trial = Header(self.unused)
            keys = [
                key
                for p in patterns
                if (key := trial.take(f"b?box({p})", f"({p})(norm|normalized)?"))
            ]
            if len(keys) == 4:
                self.unused = trial.unused
                return format, keys
        return None


def is_box_header(keys: list[str]) -> bool:
    """Tells whether a row's keys name four coordinates, or an image and a column of box lists."""
    header = Header(keys)
    has_lists = header.matching(BOX_LIST) and header.matching(*IMAGE, FRAME)
    return bool(has_lists) or header.take_box() is not None


def retinanet_header(cells: list[str]) -> Sequence[str] | None:
    """path, x1, y1, x2, y2, then maybe a class and a score. An empty image has only a path."""
    while len(cells) > 6 and not cells[-1].strip():
        cells = cells[:-1]
    if not 5 <= len(cells) <= 7 or not IMAGE_SUFFIX.search(cells[0].strip()):
        return None
    return _RETINANET[: len(cells)]
