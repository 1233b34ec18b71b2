"""What to do about each kind of finding, in words for a labeling tool and for the page."""

from typing import NamedTuple


class Advice(NamedTuple):
    """Templates that say how to mend one kind of finding.

    In both, {wanted} is the reference's class, {given} is the candidate's class, and {cause} is
    what makes a box invalid. {attribute} is a wrong attribute's name, and {value} its right value.
    """

    remark: str | None
    """The short text on the finding's box in a labeling tool. None if the tool gets no box."""
    instruction: str
    """The text on the page. {place} says where the box is and {change} how to move it. {of_class},
    {then_change} and {of_size} are phrases that are empty where they do not apply."""
    shows_reference: bool = False
    """Whether the labeling tool gets the reference's box to copy, and not the candidate's own."""
    trusts_reference: bool = False
    """Whether the advice holds only if the reference is right, which a model may not be."""


ADVICE = {
    "missing": Advice(
        "Missing: draw this {wanted}.",
        "Draw a box{of_class}: {place}.",
        shows_reference=True,
        trusts_reference=True,
    ),
    "extra": Advice(
        "Extra: delete this {given}.", "Delete the box at {place}.", trusts_reference=True
    ),
    "wrong_label": Advice(
        "Wrong class: change {given} to {wanted}.",
        "Change the class from {given} to {wanted}.{then_change}",
        shows_reference=True,
        trusts_reference=True,
    ),
    "misplaced": Advice(
        "Misplaced: move the {given} box here.",
        "{change}.",
        shows_reference=True,
        trusts_reference=True,
    ),
    "loose": Advice(
        "Loose: fit the {given} box to this one.",
        "{change}.",
        shows_reference=True,
        trusts_reference=True,
    ),
    "wrong_attribute": Advice(
        "Wrong attribute: set {attribute} of this {given} to {value}.",
        "Set {attribute} to {value}. It is {old_value}.",
    ),
    "id_switch": Advice(
        "Id switch: from here on, give this {given} the track id that it had before, or a new one.",
        "From this frame on, give the object at {place} the track id that it had before. If it is "
        "a new object, start a new track.",
    ),
    "repeated_id": Advice(
        "Repeated id: this {given} box is the second of its track on this frame.",
        "The track has a box on this frame already. Delete the one at {place}, or give it another "
        "track id.",
    ),
    "duplicate": Advice(
        "Duplicate: delete this second {given} box.",
        "The object has a box already. Delete the one at {place}.",
    ),
    "conflict": Advice(
        "Conflict: this {given} box repeats one of another class.",
        "One object is both {given} and {wanted}. Delete the box that is wrong.",
    ),
    "invalid": Advice(
        "Invalid: this {given} box has {cause}. Redraw or delete it.",
        "Redraw or delete this box, which has {cause}: {place}.",
    ),
    "outside": Advice(
        "Outside: this {given} box goes beyond the image.",
        "Bring the box inside the image{of_size}. It is at {place}.",
    ),
    "outlier": Advice(
        "Outlier: check the size and shape of this {given} box.",
        "Check this box, whose size or shape is rare for {given}: {place}.",
    ),
    "too_small": Advice(
        "Too small: delete this {given} box.",
        "Delete this box, which is smaller than the spec allows: {place}.",
    ),
    "unknown_class": Advice(
        "Unknown class: {given} is not allowed.",
        "Give this box one of the allowed classes, or delete it: {place}.",
    ),
    "jump": Advice(
        "Jump: this {given} box is off its track's course.",
        "Check this box, which is off its track's course or on another object: {place}.",
    ),
    "gap": Advice(
        "Gap: draw this {wanted}, unless it is hidden.",
        "Unless the object is hidden here, draw a box{of_class}: {place}.",
        shows_reference=True,
    ),
    "reference_duplicate": Advice(None, "Delete from the reference its second box at {place}."),
}
"""The advice for each kind of finding, by the kind's name."""

INVALID_REFERENCE = Advice(
    None, "The reference's own box has {cause}: {place}. Mend the reference."
)
"""The advice for an "invalid" finding that is about a box of the reference alone."""
