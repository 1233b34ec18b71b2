"""Writes a result as one HTML file of bounded size, which loads nothing from elsewhere."""

import base64
import hashlib
import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

import msgspec

from boxscore.core.types import Indices, Progress, StrPath
from boxscore.core.wording import counted, listed
from boxscore.output.files import check_output, whole_file
from boxscore.qa.alignment import Alignment
from boxscore.qa.alignment.images.files import ImageFiles
from boxscore.qa.report.html.canvas import FARTHEST, set_windows
from boxscore.qa.report.html.cards import DIGITS, cards_of, choose_images, omissions
from boxscore.qa.report.html.content import Card, ReviewItems, Summary
from boxscore.qa.report.html.paths import path_remover
from boxscore.qa.report.html.wording import shortened

LONGEST_TEXT, LONGEST_SENTENCE = 400, 2000
"""The most characters that the page keeps of a name or short text, and of a sentence."""
DEFAULT_CANVAS = 640.0, 480.0
"""The size at which boxes in fractions are drawn, if their image's size is unknown."""
_SENTENCES = {"subject", "banners", "notes", "left_out"}
"""The keys of the page's data that hold sentences, and so get the longer limit."""
_NOT_TEXT = {"context", "url"}
"""The keys of the page's data whose values are not shown as text, and must not be cleaned."""
_STYLES = "page", "cards", "viewer", "print"
"""The style sheets in assets/, in the order in which they are joined."""
_SCRIPTS = "elements", "tables", "summary", "drawing", "tags", "cards", "filters", "viewer", "main"
"""The scripts in assets/, in the order in which they are joined into one module."""
_UNSAFE = re.compile("[\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
"""The pattern of characters that would reverse the words around a name, or cannot be encoded."""


def write_page(
    path: StrPath,
    summary: Summary,
    review_items: ReviewItems,
    folder: StrPath | None,
    progress: Progress | None,
) -> None:
    """Writes the summary and the worst images' items as one HTML file, without local paths.

    `folder` holds the image files to embed as thumbnails, if it is given.
    """
    alignment, images = review_items.alignment, choose_images(review_items)
    check_output(path, "HTML", alignment.files)
    cards = cards_of(review_items, images)
    thumbnails, absences = _add_thumbnails(cards, alignment, images, folder, progress)
    for card in cards:
        if card.thumbnail is None:
            card.canvas = card.canvas or (DEFAULT_CANVAS if card.normalized else None)
            set_windows(card, 0)
    document = msgspec.to_builtins(summary) | {
        "noun": review_items.noun,
        "farthest": FARTHEST,
        "kinds": [
            (kind, meaning, review_items.counts[kind])
            for kind, meaning in review_items.meanings.items()
        ],
        "sides": dict(review_items.sides),
        "cards": msgspec.to_builtins(cards),
        "left_out": [*omissions(review_items, cards), *review_items.left_out, *absences],
    }
    banner_lines = (line for banner in summary.banners for line in banner.lines)
    sentences = "\n".join([summary.subject, *banner_lines, *summary.notes, *document["left_out"]])
    names = {name for card in cards for name in card.names}
    remove_paths = path_remover(alignment, document.pop("sources"), sentences, names)
    text, sentence = (_cleaner(remove_paths, most) for most in (LONGEST_TEXT, LONGEST_SENTENCE))
    for name, value in document.items():
        document[name] = _cleaned(value, sentence if name in _SENTENCES else text)
    with whole_file(path, "utf-8") as file:
        file.write(_render(document | {"thumbnails": thumbnails}))


def _add_thumbnails(
    cards: list[Card],
    alignment: Alignment,
    images: Indices,
    folder: StrPath | None,
    progress: Progress | None,
) -> tuple[list[str], list[str]]:
    """Gives each card its thumbnail from `folder`, or the reason why it has none.

    `images` has each card's row of the images. Returns the thumbnails' data URLs, and a sentence on
    each reason why some are missing.
    """
    if folder is None:
        for card in cards:
            card.why_no_thumbnail = "No thumbnail: the page was made without --images."
        return [], []
    from boxscore.qa.report.html.thumbnails import embed_thumbnails  # Pillow is slow to load.

    found = ImageFiles(folder, alignment.ignores_folders).find(alignment.images.name)
    thumbnails, causes = embed_thumbnails(cards, [found[at] for at in images.tolist()], progress)
    # Several annotators' cards can be of one image, which is counted once.
    absent: dict[str, dict[int, str]] = defaultdict(dict)
    for card, cause in zip(cards, causes, strict=True):
        if cause:
            card.why_no_thumbnail = f"No thumbnail: {cause}."
            absent[cause][card.image] = card.names[-1]
    return thumbnails, [
        f"{counted(len(names), 'thumbnail')} left out ({cause}): {listed(list(names.values()))}."
        for cause, names in absent.items()
    ]


def _cleaned(value: Any, clean: Callable[[str], str]) -> Any:
    """Returns a copy of nested data with `clean` applied to its texts, and coordinates rounded."""
    match value:
        case str():
            return clean(value)
        case list():
            return [_cleaned(item, clean) for item in value]
        case tuple():
            return [round(one, DIGITS) if isinstance(one, float) else one for one in value]
        case dict():
            return {
                key: item if key in _NOT_TEXT else _cleaned(item, clean)
                for key, item in value.items()
            }
    return value


def _cleaner(remove_paths: Callable[[str], str], longest: int) -> Callable[[str], str]:
    """Makes a function that removes a text's local paths, shortens it, and escapes `_UNSAFE`."""

    def escaped(unsafe: re.Match[str]) -> str:
        """Returns the matched character as a backslash escape."""
        return ascii(unsafe[0])[1:-1]

    return cache(lambda text: _UNSAFE.sub(escaped, shortened(remove_paths(text), longest)))


def _render(document: dict[str, Any]) -> str:
    """Returns the page's HTML: the template with its styles, its script, and this data as JSON."""

    def read(*names: str) -> str:
        """Returns the text of these files in assets/, joined."""
        assets = files(__package__) / "assets"
        return "\n".join((assets / name).read_text(encoding="utf-8") for name in names)

    style = read(*(f"{name}.css" for name in _STYLES))
    script = read(*(f"{name}.js" for name in _SCRIPTS))
    return Template(read("page.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        # Without "<", no text can end the element that holds it.
        data=msgspec.json.encode(document).decode().replace("<", "\\u003c"),
    )


def _hash(source: str) -> str:
    """Returns the hash by which a content security policy allows this inline script or style."""
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
