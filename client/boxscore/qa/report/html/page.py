"""Writes a result as HTML files of bounded size, which load nothing from elsewhere."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec

from boxscore.core.types import Indices, Progress, StrPath
from boxscore.core.wording import counted, listed
from boxscore.errors import InvalidRequestError
from boxscore.output.files import check_output, whole_file
from boxscore.qa.alignment.images.files import ImageFiles
from boxscore.qa.report.html.canvas import FARTHEST, set_windows
from boxscore.qa.report.html.cards import cards_of, omissions
from boxscore.qa.report.html.choice import choose_images, paginate
from boxscore.qa.report.html.content import Card, ReviewItems, Summary
from boxscore.qa.report.html.decision_file import FilePacker
from boxscore.qa.report.html.elsewhere import image_index
from boxscore.qa.report.html.examples import example_items
from boxscore.qa.report.html.paths import redactor
from boxscore.qa.report.html.phrases import phrases_for
from boxscore.qa.report.html.rendering import document_cleaner, render

DEFAULT_CANVAS = 640.0, 480.0
"""The size at which boxes in fractions are drawn, if their image's size is unknown."""


def write_page(
    path: StrPath,
    summary: Summary,
    review_items: ReviewItems,
    folder: StrPath | None,
    progress: Progress | None,
    all_images: bool = False,
) -> None:
    """Writes the summary and the worst images' items as an HTML file, without local paths.

    `folder` holds the image files to embed as thumbnails, if it is given. With `all_images`, every
    image gets a card, and those that do not fit go into further files beside the first.
    """
    alignment, path = review_items.alignment, Path(path)
    pages = paginate(review_items) if all_images else [choose_images(review_items)]
    paths = _page_paths(path, len(pages), alignment.files)
    files = None
    if folder is not None:
        files = ImageFiles(folder, alignment.ignores_folders).find(alignment.distinct.images.name)

    banner_lines = (line for banner in summary.banners for line in banner.lines)
    sentences = "\n".join([summary.subject, *banner_lines, *summary.notes])
    redact = redactor(alignment, summary.sources, sentences)
    clean = document_cleaner(redact)
    top = clean(msgspec.structs.replace(summary, sources=[], habits={}))
    shared = clean(_review_settings(review_items, summary, pages, all_images))
    packer = FilePacker(review_items, redact, len(pages))
    key = packer.storage_key([_link(path), top])
    links = {"first": _link(path), "others": _link(_later_page(path, 0)).rsplit("0", 1)}
    counts = [0, *accumulate(map(len, pages))]

    # The first file comes last, so that it never links to one that could not be written.
    for at in reversed(range(len(pages))):
        cards = cards_of(review_items, pages[at])
        left_out = [*omissions(review_items, cards, all_images), *review_items.left_out]
        file = packer.for_page(cards, is_first=at == 0)
        if at == 0 and (examples := example_items(review_items, summary.habits)):
            cards += cards_of(examples, examples.ranked)
        report = progress and partial(_report, progress, counts[-1] - counts[at + 1], counts[-1])
        thumbnails, absences = _add_thumbnails(cards, files, redact, report)
        for card in cards:
            if card.thumbnail is None:
                card.canvas = card.canvas or (DEFAULT_CANVAS if card.normalized else None)
                set_windows(card, 0)
        document = {
            **(top if at == 0 else {name: top[name] for name in ("title", "subject")}),
            **shared,
            **clean({"cards": cards, "left_out": left_out + absences}),
            "pages": {"number": at + 1, "count": len(pages), **links},
            "key": key,
            "file": file,
            "thumbnails": thumbnails,
        }
        with whole_file(paths[at], "utf-8") as output:
            output.write(render(document))


def _page_paths(first: Path, count: int, inputs: Sequence[str]) -> list[Path]:
    """Returns the paths of so many pages, and raises if one of them may not be written."""
    check_output(first, "HTML", inputs)
    if count > 1 and (first.suffix.lower() not in (".html", ".htm")):
        raise InvalidRequestError(
            f"all the images need {count:,} files, named after {first}; end its name in .html"
        )
    later = [_later_page(first, number) for number in range(2, count + 1)]
    for path in later:
        check_output(path, "HTML", inputs)
    return [first, *later]


def _later_page(first: Path, number: int) -> Path:
    """Names a further page. "report-2.html" might well be the report on a second delivery."""
    return first.with_stem(f"{first.stem}.page-{number}")


def _link(path: Path) -> str:
    """Returns the URL of a file from another in its folder."""
    return quote(path.name, errors="surrogateescape")


def _report(progress: Progress, before: int, total: int, done: int, _: int) -> None:
    """Reports the progress within one page as progress through the images of all pages."""
    progress(min(before + done, total), total)


def _review_settings(
    review_items: ReviewItems, summary: Summary, pages: Sequence[Indices], all_images: bool
) -> dict[str, Any]:
    """Returns what the script needs to know about the items, which is the same on every page."""
    phrases = phrases_for(review_items.noun) | dict(review_items.phrases)
    if all_images:
        phrases["heading"] = "All images, worst first"
    if summary.why_empty:
        phrases["nothing"] = summary.why_empty
    return {
        "noun": review_items.noun,
        "farthest": FARTHEST,
        "kinds": [
            (kind, meaning, review_items.counts[kind])
            for kind, meaning in review_items.meanings.items()
        ],
        "sides": dict(review_items.sides),
        "is_ranked": review_items.is_ranked,
        "index": image_index(review_items, pages),
        "phrases": phrases,
    }


def _add_thumbnails(
    cards: list[Card],
    files: Sequence[Path | str] | None,
    redact: Callable[[str], str],
    progress: Progress | None,
) -> tuple[list[str], list[str]]:
    """Gives each card its thumbnail, or the reason why it has none.

    `files` has the file of each distinct image, or why it has none. Returns the thumbnails' data
    URLs, and a sentence on each reason why some are missing.
    """
    if files is None:
        for card in cards:
            card.why_no_thumbnail = "No thumbnail: the page was made without --images."
        return [], []
    from boxscore.qa.report.html.thumbnails import embed_thumbnails  # Pillow is slow to load.

    thumbnails, causes = embed_thumbnails(cards, [files[one.image] for one in cards], progress)
    # Several annotators' cards can be of one image, which is counted once.
    absent: dict[str, dict[int, str]] = defaultdict(dict)
    for card, cause in zip(cards, causes, strict=True):
        if cause:
            card.why_no_thumbnail = f"No thumbnail: {cause}."
            absent[cause][card.image] = redact(card.names[-1])
    return thumbnails, [
        f"{counted(len(names), 'thumbnail')} left out ({cause}): {listed(list(names.values()))}."
        for cause, names in absent.items()
    ]
