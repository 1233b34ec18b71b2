"""A report as one HTML file of bounded size, which loads nothing and runs only its own script."""

import base64
import hashlib
from collections import defaultdict
from importlib.resources import files
from string import Template
from typing import Any

import msgspec
import numpy as np

from boxscore.core.types import Progress, StrPath
from boxscore.core.vocabulary import KINDS
from boxscore.qa.alignment.pictures import Pictures
from boxscore.qa.report.html.gallery import choose_images, describe_images
from boxscore.qa.report.html.thumbnails import thumbnails
from boxscore.qa.report.summary import Summary
from boxscore.qa.wording import MEANINGS, counted, listed

CLASSES, CONFUSIONS = 500, 50
LONGEST_NAME, LONGEST_SENTENCE = 200, 2000
_BINS = 20


def render_page(report: Summary, folder: StrPath | None, progress: Progress | None) -> str:
    alignment = report.alignment
    chosen = choose_images(report)
    images = _shortened(describe_images(report, chosen))
    left_out = _omissions(report, len(chosen))
    data = {
        "summary": _shortened(_summary(report), LONGEST_SENTENCE),
        "classes": [
            _shortened({"name": name} | tally.as_dict())
            for name, tally in report.worst_classes(CLASSES).items()
        ],
        "confusions": _shortened(report.confusions(CONFUSIONS)),
        "histogram": _histogram(report),
        "meanings": MEANINGS,
        "images": images,
        "left_out": left_out,
    }
    if folder is not None:
        found, unused = Pictures(folder).find(alignment.images), defaultdict(list)
        for done, thumbnail in enumerate(thumbnails([found[at] for at in chosen]), 1):
            image = images[done - 1]
            if isinstance(thumbnail, str):
                unused[thumbnail].append(image["image"])
            else:
                image.update(picture=thumbnail.url, size=image["size"] or thumbnail.size)
            if progress:
                progress(done, len(images))
        left_out += [
            f"{counted(len(names), 'picture')} left out ({cause}): {listed(names)}."
            for cause, names in unused.items()
        ]
    return _fill_template(data)


def _summary(report: Summary) -> dict[str, Any]:
    """Without the lists that grow with the number of classes."""
    summary = report.as_dict(top=0)
    del summary["classes"]
    for side in ("reference", "candidate"):
        summary[side] = {name: summary[side][name] for name in ("source", "boxes")}
    return summary


def _omissions(report: Summary, shown: int) -> list[str]:
    sentences = []
    if shown < (flawed := len(report.ranked_images)):
        sentences.append(
            f"This page holds {shown:,} of the {counted(flawed, 'image')} with findings: the worst "
            "overall, of each kind and of each class. The findings CSV has them all."
        )
    for noun, limit, total in (
        ("classes with the most mistakes", CLASSES, len(report.classes)),
        ("most frequent confusions", CONFUSIONS, len(report.confusions(None))),
    ):
        if total > limit:
            sentences.append(f"The table above lists the {limit} {noun}, of {total:,}.")
    return sentences


def _histogram(report: Summary) -> dict[str, list[int]]:
    matching = report.matching
    others = matching.finding_scores[matching.findings[:, 0] != KINDS["loose"], 0]
    return {
        name: np.histogram(ious, np.arange(_BINS + 1) / _BINS)[0].tolist()
        for name, ious in (("matches", matching.match_ious), ("others", others[~np.isnan(others)]))
    }


def _shortened(value: Any, longest: int = LONGEST_NAME) -> Any:
    """A JSON document with the middle cut from its long texts."""
    if isinstance(value, str):
        text = (
            value if len(value) <= longest else f"{value[: longest // 2]}…{value[-longest // 2 :]}"
        )
        return text.encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        return {key: _shortened(item, longest) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_shortened(item, longest) for item in value]
    return value


def _fill_template(data: dict[str, Any]) -> str:
    template, style, *scripts = (
        files(__package__).joinpath("assets", name).read_text(encoding="utf-8")
        for name in (
            "page.html",
            "page.css",
            "elements.js",
            "summary.js",
            "drawing.js",
            "gallery.js",
        )
    )
    script = "\n".join(scripts)
    return Template(template).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        # Without "<", no text can end the element that holds it.
        data=msgspec.json.encode(data).decode().replace("<", "\\u003c"),
    )


def _hash(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
