"""Writes the notes and hints beside a summary's numbers, so that nothing is dropped in silence."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from boxscore.core.criteria import Criteria
from boxscore.core.results import ABSENT, Matching
from boxscore.core.wording import counted, itemized, listed
from boxscore.hints.search import Hint, find_hints
from boxscore.qa.alignment import Alignment, Side

AP_WITHOUT_SPEC = "AP follows its benchmark's own rules, so the spec's criteria play no part in it."
"""The note for a comparison that has both AP and criteria other than one IoU."""

_SPELLING = re.compile(r"[\u0300-\u036f]|(?<!\d)[\s_.,'/-]|[\s_.,'/-](?!\d)")
"""The pattern of what two spellings of one name may differ in: accents, spaces and punctuation,
unless that stands between digits."""


def hints_on(alignment: Alignment, matching: Matching, preface: str = "") -> list[Hint]:
    """Looks for conventions in which the two sides differ, such as their box format.

    `preface` starts each message, to say which set is which where the user did not choose that.
    """
    hints = find_hints(alignment.table(matching), alignment.images.size, alignment.images.in_pixels)
    prefix = f"{preface}: " if preface else ""
    remedies = {"classes": " --rename-classes gives the candidate's classes new names."}
    return [Hint(kind, prefix + message + remedies.get(kind, "")) for kind, message in hints]


def notes_on_reference_faults(counts: Mapping[str, int]) -> list[str]:
    """Returns a note that counts the reference's own faults by kind, if it has any."""
    if not counts:
        return []
    faults = itemized(dict(sorted(counts.items())))
    return [f"The reference has faults of its own: {faults}. `boxscore check` lists them."]


def notes_on_images(alignment: Alignment) -> list[str]:
    """Returns notes on the images that only one side has, and on how they were scored."""
    reference_example, candidate_example = alignment.unshared_examples
    notes = []
    if count := alignment.images_not_in_candidate:
        treatment = (
            "any boxes there count as missing" if alignment.scores_missing_images else "not scored"
        )
        notes.append(_only_in(alignment.reference, count, reference_example, treatment))
    if count := alignment.images_not_in_reference:
        treatment = "any boxes there count as extra"
        if unscored := alignment.candidate_images_not_scored:
            treatment = (
                "not scored"
                if unscored >= count
                else f"{unscored:,} are not scored, and on the others {treatment}"
            )
        notes.append(_only_in(alignment.candidate, count, candidate_example, treatment))
    return notes


def _only_in(side: Side, count: int, example: str, treatment: str) -> str:
    """Words the note on `count` images that only this side has. `treatment` says how they count."""
    which = example if count == 1 else f"such as {example}"
    return f"{counted(count, 'image')} only in {side.source} ({which}): {treatment}."


def count_ignored_references(alignment: Alignment, matching: Matching, criteria: Criteria) -> int:
    """Counts the unmatched reference boxes that are too small, in a region, or optional."""
    reference = alignment.reference
    is_ignored = ~reference.crowd & ~criteria.numbered(alignment.classes).are_regions(
        reference.label
    )
    found = matching.findings[:, 2]
    is_ignored[matching.matches[:, 0]] = is_ignored[found[found != ABSENT]] = False
    return int(np.count_nonzero(is_ignored))


def notes_on_boxes(alignment: Alignment, matching: Matching, criteria: Criteria) -> list[str]:
    """Returns notes on a comparison's skipped and ignored boxes, odd classes and unknown sizes."""
    # A candidate's crowd box that is matched, ignored or a finding was taken as an ordinary box.
    crowds = alignment.candidate.crowd.copy()
    found = matching.findings[:, 3]
    crowds[np.concatenate([matching.matches[:, 1], matching.ignored, found[found != ABSENT]])] = (
        False
    )
    reference = alignment.distinct.reference
    notes = [
        *reference.notes(int(reference.crowd.sum())),
        *alignment.candidate.notes(int(crowds.sum())),
    ]
    own = {*reference.own_classes, *alignment.candidate.own_classes}
    alike = similar_names(alignment.classes if own else ())
    similar = [names for names in alike if not own.isdisjoint(names)]
    notes += notes_on_spelling(similar, "renames those of the candidate")
    if reference.set_aside:
        notes.append(
            f"Set aside {counted(reference.set_aside, 'distractor')} of {reference.source}, and "
            f"{counted(alignment.candidate.set_aside, 'candidate box')} on them, as TrackEval does."
        )
    by_spec = {
        "under min_size": criteria.uses("min_size"),
        "in a region of ignore_classes": bool(criteria.ignore_classes),
    }
    if ignored := len(matching.ignored):
        reasons = by_spec | {"inside the reference's crowds": bool(reference.crowd.any())}
        notes.append(_note_on_ignored(counted(ignored, "candidate box"), reasons))
    if ignored := count_ignored_references(alignment, matching, criteria):
        reasons = by_spec | {'marked "ignore"': reference.is_optional is not None}
        notes.append(_note_on_ignored(counted(ignored, "unmatched reference box"), reasons))
    if unsized := int((~alignment.distinct.images.in_pixels).sum()):
        notes.append(
            f"The size of {counted(unsized, 'image')} is unknown, so boxes there stay fractions of "
            "the image, and their findings have no DIoU, CIoU or moves."
        )
    return list(dict.fromkeys([*notes, *alignment.notes]))


def _note_on_ignored(boxes: str, reasons: Mapping[str, bool]) -> str:
    """Words the note on some ignored boxes, with each of the reasons that may apply."""
    return f"Ignored {boxes} {' or '.join(text for text, applies in reasons.items() if applies)}."


def notes_on_pool(pool: Alignment) -> list[str]:
    """Returns notes on how several annotators' sets were read, and on look-alike class names."""
    return [*pool.notes, *notes_on_spelling(similar_names(pool.classes))]


def similar_names(names: Iterable[str]) -> list[list[str]]:
    """Groups the names that differ only in case, spaces, punctuation, accents or a plural s."""
    groups = defaultdict(list)
    for name in names:
        plain = _SPELLING.sub("", unicodedata.normalize("NFKD", name).casefold())
        groups[re.sub(r"(?<=[a-z]{2}[a-rt-z])s$", "", plain)].append(name)
    return [group for key, group in groups.items() if key and len(group) > 1]


def notes_on_spelling(groups: Sequence[Sequence[str]], remedy: str = "joins them") -> list[str]:
    """Returns one note on the groups of look-alike class names, or none if there is no group.

    `remedy` completes a sentence that starts with "--rename-classes".
    """
    if not groups:
        return []
    similar = listed([" and ".join(names) for names in groups])
    return [
        f"These count as different classes, though they differ only in spelling: {similar}. "
        f"--rename-classes {remedy}."
    ]
