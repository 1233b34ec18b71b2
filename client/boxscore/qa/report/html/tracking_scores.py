"""Builds the headline numbers and the tables of how well tracks were followed."""

from collections.abc import Sequence

from boxscore.qa.report.html.content import ROWS, Document, Table, Total
from boxscore.qa.report.html.wording import score_text

_HEADLINES = {
    "hota": "finding objects and keeping their ids, in one number",
    "idf1": "F1 if each track may follow only one object",
    "mota": "1 minus the misses, false boxes and switches for each box",
}
_RATES = {
    "hota": "HOTA",
    "deta": "DetA",
    "assa": "AssA",
    "loca": "LocA",
    "idf1": "IDF1",
    "idp": "IDP",
    "idr": "IDR",
    "mota": "MOTA",
    "motp": "MOTP",
}
_COUNTS = "switches", "fragments"
TRACKING_TERMS = {
    "DetA, AssA, LocA": "HOTA's parts: finding objects, keeping ids, and placing boxes",
    "IDP, IDR": "IDF1's precision and recall",
    "MOTP": "the mean IoU of MOTA's matches",
    "fragments": "how often an object is found again after it was lost",
}
"""The entries that tracking adds to the page's glossary."""


def tracking_totals(tracking: Document, bounds: Sequence[float]) -> list[Total]:
    """Returns HOTA, IDF1, MOTA and the switches. No rate is rounded across one of the `bounds`."""
    return [
        *(
            Total(_RATES[key], score_text(tracking[key], bounds), meaning)
            for key, meaning in _HEADLINES.items()
        ),
        Total("Switches", f"{tracking['switches']:,}", "times that an object gets another id"),
    ]


def tracking_table(tracking: Document, bounds: Sequence[float]) -> Table:
    """Returns all tracking scores: in total, and for each video and class if there are several."""
    parts = [("all", tracking)]
    for key, noun in ("sequences", "video"), ("classes", "class"):
        own = sorted(tracking[key].items(), key=lambda item: item[1]["hota"])
        parts += [(f"{noun} {name}", scores) for name, scores in own if len(own) > 1]
    rows = [
        [
            name,
            *(score_text(scores[key], bounds) for key in _RATES),
            *(f"{scores[key]:,}" for key in _COUNTS),
        ]
        for name, scores in parts[:ROWS]
    ]
    return Table("Tracking", len(parts), ["scores for", *_RATES.values(), *_COUNTS], rows, "")
