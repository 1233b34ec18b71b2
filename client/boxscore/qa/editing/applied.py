"""The result of `apply`: what was changed, and what is left to a person."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from boxscore.core.wording import counted, itemized

_SHOWN = 10
"""How many of the findings that need a person the text of a result names."""


class LeftFinding(NamedTuple):
    """A finding that was chosen, but that only a person can mend."""

    id: str | None
    image: str
    kind: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Applied:
    """What `boxscore.apply` did. Every finding is in exactly one of the five groups."""

    source: str
    """The path of the set that was corrected."""
    output: str
    """The path of the corrected copy."""
    format: str
    """The file format of both."""
    applied: Mapping[str, int]
    """How many findings were applied, by kind."""
    needs_person: Sequence[LeftFinding]
    """The findings that were chosen, but whose change is not certain or does not suit the file."""
    in_reference: int
    """How many chosen findings are faults of the reference, and so change nothing in the set."""
    rejected: int
    undecided: int
    """How many findings were left out because they have no decision."""
    boxes: Mapping[str, int]
    """How many boxes were "added", "removed" and "changed"."""
    notes: Sequence[str]
    """Sentences on what to look at, such as masks that no longer fit their boxes."""

    def as_dict(self) -> dict[str, Any]:
        """Returns the fields, ready for JSON."""
        return vars(self) | {"needs_person": [one._asdict() for one in self.needs_person]}

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        """Returns the summary as lines of text."""
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in self.applied.items())
        lines = [
            f"Applied {counted(sum(self.applied.values()), 'finding')}{kinds and ': '}{kinds}.",
            f"Boxes: {', '.join(f'{count:,} {what}' for what, count in self.boxes.items())}.",
        ]
        others = {
            "rejected": self.rejected,
            "with no decision, which --all would apply": self.undecided,
            "in the reference itself": self.in_reference,
        }
        if listed := "; ".join(f"{count:,} {why}" for why, count in others.items() if count):
            lines.append(f"Not applied: {listed}.")
        if left := self.needs_person:
            lines.append(f"Needs a person: {itemized(Counter(one.kind for one in left))}.")
            lines += [f"  {id} {kind} on {image}: {why}" for id, image, kind, why in left[:_SHOWN]]
            if len(left) > _SHOWN:
                lines.append(f"  and {len(left) - _SHOWN:,} more, which --json lists")
        return lines + [f"Note: {note}" for note in self.notes]
