"""Says which attributes could not be compared, so that none is passed over in silence."""

from collections.abc import Iterable

from boxscore.core.attributes import AttributeChoice, attribute_key, chosen_attributes
from boxscore.core.rules import ATTRIBUTES, Rule
from boxscore.core.wording import listed, require_known
from boxscore.qa.alignment import Alignment


def require_attributes(
    alignment: Alignment, choice: AttributeChoice, rules: Iterable[Rule]
) -> None:
    """Raises if an option or a rule names an attribute that neither side has."""
    known = set(
        map(attribute_key, [*alignment.reference.attributes, *alignment.candidate.attributes])
    )
    ruled = (one.name.removeprefix(ATTRIBUTES) for one in rules if one.name.startswith(ATTRIBUTES))
    for name in (*(choice or ()), *ruled):
        require_known(attribute_key(name), known, "attribute")


def notes_on_attributes(alignment: Alignment, choice: AttributeChoice) -> list[str]:
    """Returns a note for each side that has attributes which the other lacks."""
    sides = alignment.reference, alignment.candidate
    names = [chosen_attributes(side.attributes, choice) for side in sides]
    return [
        f"Attributes only in {side.source}, which were not compared: {listed(only)}."
        for side, own, others in zip(sides, names, names[::-1], strict=True)
        if (only := [name for key, name in own.items() if key not in others])
    ]
