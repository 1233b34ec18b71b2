"""Kinds, counts and lists as they read in a sentence."""

from collections.abc import Mapping, Sequence

LISTED = 10

RENAME_IMAGES = (
    "--rename-images FILE, a CSV with the columns from and to (rename_images= in Python)"
)

MEANINGS = {
    "missing": "in the reference only",
    "extra": "in the candidate only",
    "wrong_label": "the right place, another class",
    "misplaced": "the right class, too far off to match",
    "duplicate": "a second box on a matched object",
    "loose": "a match, but not a tight one",
    "invalid": "no area, or an impossible coordinate",
    "reference_duplicate": "the reference holds this box twice; it counts in nothing",
}


def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith(("x", "s")) else "s"
    return f"{count:,} {noun}{ending}"


def listed(items: Sequence[str]) -> str:
    rest = f" and {len(items) - LISTED:,} more" if len(items) > LISTED else ""
    return ", ".join(items[:LISTED]) + rest


def itemized(counts: Mapping[str, int]) -> str:
    return listed([f"{name} ({count:,})" for name, count in counts.items()])
