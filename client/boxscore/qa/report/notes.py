"""What a summary must say beside its numbers, so that nothing is dropped in silence."""

from collections.abc import Iterator

from boxscore.qa.alignment import Alignment, Side
from boxscore.qa.wording import counted, itemized, listed


def notes_on_images(alignment: Alignment, common_images_only: bool) -> list[str]:
    notes = []
    if lacking := alignment.images_not_in_candidate:
        fate = "not scored" if common_images_only else "any boxes there count as missing"
        notes.append(f"{counted(lacking, 'image')} only in {alignment.reference.source}: {fate}.")
    if strangers := alignment.images_not_in_reference:
        is_scored = not alignment.candidate_images_not_scored
        fate = "any boxes there count as extra" if is_scored else "not scored"
        notes.append(f"{counted(strangers, 'image')} only in {alignment.candidate.source}: {fate}.")
    return notes


def notes_on_boxes(alignment: Alignment, ignored: int) -> list[str]:
    notes = [*_notes_on_side(alignment.reference), *_notes_on_side(alignment.candidate)]
    if ignored:
        notes.append(f"Ignored {counted(ignored, 'candidate box')} inside the reference's crowds.")
    if alignment.normalized:
        notes.append(
            "Without image sizes, boxes stay fractions of the image, and findings have no DIoU, "
            "CIoU or moves."
        )
    return list(dict.fromkeys([*notes, *alignment.notes]))


def _notes_on_side(side: Side) -> Iterator[str]:
    if side.own_classes:
        yield f"Classes only in {side.source}: {listed(side.own_classes)}."
    if side.skipped:
        yield f"Skipped in {side.source}: {itemized(side.skipped)}."
    if side.below_confidence:
        boxes = counted(side.below_confidence, "box")
        yield f"Dropped {boxes} of {side.source} under the minimum confidence."
    if crowds := int(side.crowd.sum()):
        yield f"Set aside {counted(crowds, 'crowd box')} of {side.source}."
