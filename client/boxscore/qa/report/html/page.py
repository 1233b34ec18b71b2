"""A review as one HTML file of bounded size, which loads nothing and runs only its own script."""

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
from boxscore.qa.report.html.cards import DIGITS, cards_of, choose_images, omissions
from boxscore.qa.report.html.content import Card, Gallery, Summary
from boxscore.qa.report.html.figures import shortened
from boxscore.qa.report.html.framing import FARTHEST, set_windows
from boxscore.qa.report.html.paths import path_remover

LONGEST_TEXT, LONGEST_SENTENCE = 400, 2000
UNKNOWN_FRAME = 640.0, 480.0
_SENTENCES = {"subject", "leads", "notes", "left_out"}
_WORDLESS = {"context", "url"}
_STYLES = "page", "cards", "viewer", "print"
_SCRIPTS = "elements", "tables", "summary", "drawing", "tags", "cards", "filters", "viewer", "main"
# These would reverse the words around a name, or cannot be encoded.
_UNSAFE = re.compile("[\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def write_page(
    path: StrPath,
    summary: Summary,
    gallery: Gallery,
    folder: StrPath | None,
    progress: Progress | None,
) -> None:
    alignment, images = gallery.alignment, choose_images(gallery)
    check_output(path, "HTML", alignment.files)
    cards = cards_of(gallery, images)
    pictures, absences = _add_pictures(cards, alignment, images, folder, progress)
    for card in cards:
        if card.picture is None:
            card.frame = card.frame or (UNKNOWN_FRAME if card.normalized else None)
            set_windows(card, 0)
    document = msgspec.to_builtins(summary) | {
        "noun": gallery.noun,
        "farthest": FARTHEST,
        "kinds": [
            (kind, meaning, gallery.counts[kind]) for kind, meaning in gallery.meanings.items()
        ],
        "sides": dict(gallery.sides),
        "cards": msgspec.to_builtins(cards),
        "left_out": [*omissions(gallery, cards), *gallery.left_out, *absences],
    }
    leads = (line for lead in summary.leads for line in lead.lines)
    sentences = "\n".join([summary.subject, *leads, *summary.notes, *document["left_out"]])
    names = {name for card in cards for name in card.names}
    remove_paths = path_remover(alignment, document.pop("sources"), sentences, names)
    text, sentence = (_cleaner(remove_paths, most) for most in (LONGEST_TEXT, LONGEST_SENTENCE))
    for name, value in document.items():
        document[name] = _cleaned(value, sentence if name in _SENTENCES else text)
    with whole_file(path, "utf-8") as file:
        file.write(_filled(document | {"pictures": pictures}))


def _add_pictures(
    cards: list[Card],
    alignment: Alignment,
    images: Indices,
    folder: StrPath | None,
    progress: Progress | None,
) -> tuple[list[str], list[str]]:
    """Returns them, and a sentence on each reason why some are absent."""
    if folder is None:
        for card in cards:
            card.blank = "No picture: the page was made without --images."
        return [], []
    from boxscore.qa.report.html.thumbnails import illustrate  # Pillow is slow to load.

    found = ImageFiles(folder, alignment.ignores_folders).find(alignment.images.name)
    pictures, causes = illustrate(cards, [found[at] for at in images.tolist()], progress)
    absent: dict[str, dict[int, str]] = defaultdict(dict)  # Annotators' cards share pictures.
    for card, cause in zip(cards, causes, strict=True):
        if cause:
            card.blank = f"No picture: {cause}."
            absent[cause][card.image] = card.names[-1]
    return pictures, [
        f"{counted(len(names), 'picture')} left out ({cause}): {listed(list(names.values()))}."
        for cause, names in absent.items()
    ]


def _cleaned(value: Any, clean: Callable[[str], str]) -> Any:
    """A document with clean texts, and no more digits than a drawing needs."""
    match value:
        case str():
            return clean(value)
        case list():
            return [_cleaned(item, clean) for item in value]
        case tuple():
            return [round(one, DIGITS) if isinstance(one, float) else one for one in value]
        case dict():
            return {
                key: item if key in _WORDLESS else _cleaned(item, clean)
                for key, item in value.items()
            }
    return value


def _cleaner(remove_paths: Callable[[str], str], longest: int) -> Callable[[str], str]:
    def escaped(unsafe: re.Match[str]) -> str:
        return ascii(unsafe[0])[1:-1]

    return cache(lambda text: _UNSAFE.sub(escaped, shortened(remove_paths(text), longest)))


def _filled(document: dict[str, Any]) -> str:
    def read(*names: str) -> str:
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
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
