"""Explains each kind of finding, and a rule without a value, for summaries and pages."""

from boxscore.core.rules import RuleNames

UNDEFINED = "undefined, as it has nothing to count"
"""The words for a rule's value when there are no boxes to compute it from."""

MEANINGS = {
    "missing": "in the reference only",
    "extra": "in the candidate only",
    "wrong_label": "the right place, another class",
    "misplaced": "the right class, too far off to match",
    "duplicate": "a second box on a matched object",
    "loose": "a match, but not a tight one",
    "invalid": "no area, or an impossible coordinate",
    "reference_duplicate": "the reference holds this box twice; it counts in nothing",
    "wrong_attribute": "a match, but with another value of an attribute",
    "id_switch": "an object gets another id, or an id moves to another object",
    "repeated_id": "a second box of one track on one frame",
}
"""An explanation of each kind of finding in a comparison."""

FAULT_MEANINGS = {
    "invalid": MEANINGS["invalid"],
    "duplicate": "a second box on one object",
    "conflict": "a second box on one object, of another class",
    "outside": "more than a pixel beyond its image",
    "outlier": "a size or shape far from the rest of its class",
    "too_small": "a side under min_size",
    "unknown_class": "a class that is not in allowed_classes",
    "repeated_id": "a second box of one track on one frame",
    "jump": "a box far off its track's course",
    "gap": "a track that has no box for a few frames",
}
"""An explanation of each kind of finding that a check makes without a model's predictions."""
TRACK_FAULTS = ("repeated_id", "jump", "gap")
"""The kinds of finding that a check can make only on a video with track ids."""
CHECK_MEANINGS = FAULT_MEANINGS | {
    "missing": "the model sees an object that has no box",
    "extra": "the model sees nothing here",
    "wrong_label": "the model sees another class",
    "misplaced": "the model puts this object elsewhere",
}
"""An explanation of each kind of finding in a check, including those that need predictions."""
CHECK_NAMES = RuleNames([*CHECK_MEANINGS, "findings", "boxes", "images"], sections=("since.",))
"""The numbers that a rule on a check may test."""
