"""Finds which of a task's images each image tag shows.

A result's `to_name` names a tag of the labeling config, which an export does not hold. Tags are
usually named after the key of the task's data that they show.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from boxscore.errors import AnnotationError
from boxscore.parsing.files import IMAGE_SUFFIX, VIDEO_SUFFIX
from boxscore.qa.model.tasks import Controls

COLUMN_PREFIX = "boxscore_"
"""The start of the keys that `boxscore watch` adds to a task's data, which never hold an image."""
_USUAL_KEYS = ("image", "img", "image_url", "url", "ocr", "images")
"""The keys of a task's data that commonly hold its image, with the likeliest first."""
_USUAL_VIDEO_KEYS = ("video", "video_url", "url")
"""The keys that commonly hold a task's video."""


class MediaTag(NamedTuple):
    """A tag of the labeling config that shows an image or a video on which boxes are drawn."""

    data_key: str
    """The key of a task's data that the tag shows."""
    controls: Controls


def shows_only_videos(data: dict[str, Any]) -> bool:
    """Tells whether a task's data names a video and no image, for an export that has no boxes."""
    paths = [names[0].partition("?")[0] for names in _texts(data).values()]
    return any(map(VIDEO_SUFFIX.search, paths)) and not any(map(IMAGE_SUFFIX.search, paths))


def images_by_tag(
    data: dict[str, Any],
    tags: Collection[str | None],
    place: str,
    data_keys: Mapping[str | None, str],
    are_videos: bool = False,
) -> dict[str | None, list[str]]:
    """Returns the names of the images that each tag shows, from a task's `data`.

    A tag shows several only if its value is a list. Raises AnnotationError, starting with `place`,
    if a tag's key is not in `data_keys` and cannot be told. `are_videos` says that tags show
    videos.
    """
    texts = _texts(data)
    kind = "video" if are_videos else "image"
    suffix = VIDEO_SUFFIX if are_videos else IMAGE_SUFFIX
    image_keys = [key for key, names in texts.items() if suffix.search(names[0].partition("?")[0])]
    usual = [key for key in (_USUAL_VIDEO_KEYS if are_videos else _USUAL_KEYS) if key in texts]
    shown = {}
    for tag in tags:
        if data_keys.get(tag) in texts:
            keys = [data_keys[tag]]
        elif tag in image_keys or (tag in texts and (tag in usual or not image_keys + usual)):
            keys = [tag]
        elif len(tags) > 1 and len(image_keys) > 1:
            raise AnnotationError(
                f"{place}: cannot tell which of its {kind}s ({', '.join(image_keys)}) the regions "
                f'of the tag {tag!r} are on; in "data", give each {kind} the name of its tag'
            )
        else:
            keys = usual[:1] or image_keys or list(texts)
        if len(keys) != 1:
            found = ", ".join(data) or "nothing"
            raise AnnotationError(
                f'{place}: cannot tell the {kind} in "data" ({found}); call it "{kind}"'
            )
        shown[tag] = texts[keys[0]]
    return shown


def _texts(data: dict[str, Any]) -> dict[str, list[str]]:
    """Returns the values of a task's data that could name images, each as a list, by key."""
    return {
        key: names
        for key, value in data.items()
        if (names := _as_names(value)) and not key.startswith(COLUMN_PREFIX)
    }


def _as_names(value: Any) -> list[str]:
    """Returns a string or a list of strings as a list, and any other value as an empty list."""
    names = value if isinstance(value, list) else [value]
    return names if all(isinstance(name, str) for name in names) else []
