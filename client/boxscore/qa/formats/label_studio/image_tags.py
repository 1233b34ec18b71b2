"""Which of a task's pictures a region is on.

A result's `to_name` names a tag of the labeling config, which an export does not hold. Tags are
usually named after the key of the task's data that they show.
"""

from collections.abc import Collection
from typing import Any

from boxscore.errors import AnnotationError
from boxscore.parsing.files import IMAGE_SUFFIX

_USUAL_KEYS = ("image", "img", "image_url", "url", "ocr", "images")


def pictures_by_tag(
    data: dict[str, Any], tags: Collection[str | None], place: str
) -> dict[str | None, list[str]]:
    """The pictures that each tag shows. Only a tag with a list of values has several."""
    texts = {key: names for key, value in data.items() if (names := _as_names(value))}
    pictures = [
        key for key, names in texts.items() if IMAGE_SUFFIX.search(names[0].partition("?")[0])
    ]
    usual = [key for key in _USUAL_KEYS if key in texts]
    shown = {}
    for tag in tags:
        if tag in pictures or (tag in texts and (tag in usual or not pictures + usual)):
            keys = [tag]
        elif len(tags) > 1 and len(pictures) > 1:
            raise AnnotationError(
                f"{place}: cannot tell which of its pictures ({', '.join(pictures)}) the regions "
                f'of the tag {tag!r} are on; in "data", give each picture the name of its tag'
            )
        else:
            keys = usual[:1] or pictures or list(texts)
        if len(keys) != 1:
            found = ", ".join(data) or "nothing"
            raise AnnotationError(
                f'{place}: cannot tell the image in "data" ({found}); call it "image"'
            )
        shown[tag] = texts[keys[0]]
    return shown


def _as_names(value: Any) -> list[str]:
    names = value if isinstance(value, list) else [value]
    return names if all(isinstance(name, str) for name in names) else []
