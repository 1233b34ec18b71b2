"""What a summary must say beside its numbers, so that nothing is dropped in silence."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from boxscore.core.results import ABSENT, Matching
from boxscore.core.types import Mask
from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.wording import counted, itemized, listed


def notes_on_images(alignment: Alignment) -> list[str]:
    ours, theirs = alignment.unshared_examples
    notes = []
    if count := alignment.images_not_in_candidate:
        fate = (
            "any boxes there count as missing" if alignment.scores_missing_images else "not scored"
        )
        notes.append(_only_in(alignment.reference, count, ours, fate))
    if count := alignment.images_not_in_reference:
        fate = (
            "not scored"
            if alignment.candidate_images_not_scored
            else "any boxes there count as extra"
        )
        notes.append(_only_in(alignment.candidate, count, theirs, fate))
    return notes


def _only_in(side: Side, count: int, example: str, fate: str) -> str:
    which = example if count == 1 else f"such as {example}"
    return f"{counted(count, 'image')} only in {side.source} ({which}): {fate}."


def notes_on_boxes(alignment: Alignment, matching: Matching) -> list[str]:
    # A candidate's crowd box that is matched, ignored or a finding was taken as an ordinary box.
    crowds = alignment.candidate.crowd.copy()
    found = matching.findings[:, 3]
    crowds[np.concatenate([matching.matches[:, 1], matching.ignored, found[found != ABSENT]])] = (
        False
    )
    notes = [
        *_notes_on_side(alignment.reference, alignment.reference.crowd),
        *_notes_on_side(alignment.candidate, crowds),
    ]
    if twins := _spelling_twins(alignment):
        notes.append(
            f"These count as different classes, though they differ only in spelling: "
            f"{listed(twins)}. --rename-classes joins them."
        )
    if ignored := len(matching.ignored):
        notes.append(f"Ignored {counted(ignored, 'candidate box')} inside the reference's crowds.")
    if unsized := int((~alignment.in_pixels).sum()):
        notes.append(
            f"The size of {counted(unsized, 'image')} is unknown, so boxes there stay fractions of "
            "the image, and their findings have no DIoU, CIoU or moves."
        )
    return list(dict.fromkeys([*notes, *alignment.notes]))


def _spelling_twins(alignment: Alignment) -> list[str]:
    own = {*alignment.reference.own_classes, *alignment.candidate.own_classes}
    groups = defaultdict(list)
    for name in alignment.classes if own else ():
        groups[re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())].append(name)
    alike = (names for key, names in groups.items() if key and len(names) > 1)
    return [" and ".join(names) for names in alike if not own.isdisjoint(names)]


def _notes_on_side(side: Side, set_aside: Mask) -> Iterator[str]:
    if side.own_classes:
        yield f"Classes only in {side.source}: {listed(side.own_classes)}."
    if side.skipped:
        yield f"Skipped in {side.source}: {itemized(side.skipped)}."
    if side.below_confidence:
        boxes = counted(side.below_confidence, "box")
        yield f"Dropped {boxes} of {side.source} under the minimum confidence."
    if crowds := int(set_aside.sum()):
        yield f"Set aside {counted(crowds, 'crowd box')} of {side.source}."
