"""Says in one sentence what is wrong with a track over a run of frames."""

from typing import NamedTuple

TrackId = int | str | None
"""A track's id as its file gives it, or None for a box that has none."""

_PREDICATES = {
    "missing": "is missing",
    "extra": "is extra",
    "wrong_label": "has the wrong class",
    "misplaced": "is misplaced",
    "loose": "is loose",
    "duplicate": "has a duplicate",
    "reference_duplicate": "is in the reference twice",
    "invalid": "has an invalid box",
    "wrong_attribute": "has the wrong {attribute}",
    "repeated_id": "has a second box",
    "conflict": "repeats a box of another class",
    "outside": "goes beyond the image",
    "outlier": "has an unusual size or shape",
    "jump": "jumps",
    "gap": "has a gap",
    "too_small": "is too small",
    "unknown_class": "has a class that is not allowed",
}
"""What is said of a track, for each kind of finding but "id_switch"."""
_WITHOUT_CANDIDATE = ("missing", "reference_duplicate", "gap")
"""The kinds of finding that never have a box of the candidate."""


class Run(NamedTuple):
    """The facts about one run of findings that its sentence is made from."""

    kind: str
    attribute: str | None
    reference_track: TrackId
    """The reference's id. In a check, that is the id of the box which is the evidence."""
    candidate_track: TrackId
    """The candidate's id on the first frame."""
    has_one_id: bool
    """Whether the candidate keeps that id on every frame."""
    first_frame: int | None
    last_frame: int | None
    image: str
    """The name of the first image."""
    boxes: int
    has_new_id: bool
    """Whether the object gets another id, in an "id_switch". If not, its id came from another."""
    earlier_track: TrackId
    """The id that the object had before."""
    is_swap: bool
    """Whether another object takes that id on the same frame, and gives up its own."""

    def sentence(self, is_comparison: bool) -> str:
        """Returns a sentence such as "track 7 is missing in frames 1 to 100"."""
        if self.kind == "id_switch":
            return f"{self._switch()} {self._when('at')}"
        predicate = _PREDICATES[self.kind].format(attribute=self.attribute)
        if self.kind == "duplicate" and (self._is_named_by_candidate or not is_comparison):
            predicate = "is a duplicate"
        when = self._when("at" if self.kind == "jump" else "in")
        return f"{self._subject(is_comparison)} {predicate} {when}"

    @property
    def _is_named_by_candidate(self) -> bool:
        """Whether the run has one id in the candidate, which is the set that gets fixed."""
        return self.candidate_track is not None and self.has_one_id

    def _subject(self, is_comparison: bool) -> str:
        """Names the track, by the candidate's id if it can."""
        if self._is_named_by_candidate:
            return f"track {self.candidate_track}"
        if self.reference_track is None or not (is_comparison or self.kind in _WITHOUT_CANDIDATE):
            return "a box"
        if not is_comparison and self.kind == "missing":
            return f"the model's track {self.reference_track}"
        owner = "" if self.kind in _WITHOUT_CANDIDATE else "the reference's "
        return f"{owner}track {self.reference_track}"

    def _switch(self) -> str:
        """Says how the ids change."""
        old, new = self.earlier_track, self.candidate_track
        if self.first_frame != self.last_frame:
            return f"the reference's track {self.reference_track} changes id {self.boxes:,} times"
        if self.is_swap:
            first, second = sorted([str(old), str(new)], key=lambda text: (len(text), text))
            return f"tracks {first} and {second} swap"
        if not self.has_new_id:
            return f"track {new} moves to another object"
        before = "a box with no id" if old is None else f"track {old}"
        return f"{before} goes on {'with no id' if new is None else f'as track {new}'}"

    def _when(self, preposition: str) -> str:
        """Names the frames, or the image if it is none. A single frame follows `preposition`."""
        if self.first_frame is None:
            return f"on {self.image}"
        if self.first_frame == self.last_frame:
            return f"{preposition} frame {self.first_frame}"
        return f"in frames {self.first_frame} to {self.last_frame}"
