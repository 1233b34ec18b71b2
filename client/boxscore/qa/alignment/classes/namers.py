"""Finds the names that one set's class numbers stand for."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from boxscore.core.types import Array, Indices
from boxscore.core.wording import composed
from boxscore.errors import AnnotationError
from boxscore.qa.alignment.classes.numbering import (
    Numbering,
    by_ids,
    counted_from,
    usual_numberings,
)
from boxscore.qa.alignment.classes.votes import Naming, Trust, Votes, choose_naming, contradicts
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.model.advice import CLASSES_OPTION
from boxscore.qa.model.classes import ClassList, class_list_of
from boxscore.qa.model.dataset import Dataset


def namer_for(
    dataset: Dataset, other: Dataset, options: JoinOptions, renames: Mapping[str, str]
) -> "Namer":
    """Returns the kind of namer that suits the way in which the set numbers its classes."""
    kind = PositionNamer if dataset.classes.id_kind == "position" else Namer
    return kind(dataset, other, options, renames)


class Namer:
    """Names a set's classes: by the user's list, else by its own names, else by the other set's.

    This class is for results lists and tables, whose numbers may be ids or count from 0 or 1.
    """

    _ADVICE = (
        "Give the number of the first class with --first-class N (first_class= in Python): "
        "Ultralytics writes 1 since December 2024, and 0 before."
    )
    """What an error tells the user to do if the numbering cannot be settled."""

    def __init__(
        self, dataset: Dataset, other: Dataset, options: JoinOptions, renames: Mapping[str, str]
    ) -> None:
        self.dataset, self._other, self._options, self._renames = dataset, other, options, renames
        self._used: Indices = np.flatnonzero(np.bincount(dataset.boxes.label))
        used = [dataset.classes.names[at] for at in self._used.tolist()]
        needs_none = not used or (not dataset.classes.has_names and renames.keys() >= set(used))
        self.class_list = None if needs_none else self._choose_list(used)
        """The list that the set's numbers refer to, or None if the set keeps its own names."""

    def presumed_names(self) -> list[str]:
        """Returns the likeliest name of each class, before any boxes have been looked at."""
        if not self._namings:
            return self._renamed(self.dataset.classes.names)
        return list(next((one for one in self._namings if one.fits), self._namings[0]).names)

    def final_names(self, votes: Callable[[], Votes], notes: list[str]) -> list[str]:
        """Returns the name of each class, asking for `votes` only if the numbering is open."""
        if self.class_list is None:
            return self.presumed_names()
        winner = choose_naming(self._namings, votes, self._trust(self.class_list))
        if winner is None:
            ways = " or ".join(one.description for one in self._namings)
            raise AnnotationError(
                f"The class numbers of {self.dataset.source} can be read with {ways}, and the "
                f"boxes do not show which is right. {self._ADVICE}"
            )
        if not self._is_complete(winner):
            number = self._numbers()[self._used[winner.is_named.argmin()]]
            raise AnnotationError(
                f"{self.dataset.source} uses class {number}, which has no name in "
                f"{self.class_list.origin}. Name them with {CLASSES_OPTION}."
            )
        notes += self._notes(winner, self.class_list, votes)
        return list(winner.names)

    def _numbers(self) -> Sequence[str]:
        """Returns the number of each class as text."""
        return self.dataset.classes.names

    def _choose_list(self, used: list[str]) -> ClassList | None:
        """Returns the list of names for the set's numbers, given the classes that its boxes use."""
        dataset, other, given = self.dataset, self._other, self._options.classes
        if not _is_numbered(dataset):
            return None
        if given:
            # Digits can be names, too.
            are_names = dataset.classes.has_names and set(used) <= set(given.ordered.values())
            return None if are_names else given
        borrowed = class_list_of(other.classes, other.source)
        if dataset.classes.has_names:
            are_numbers = dataset.ambiguities.is_untyped and self._renames.keys().isdisjoint(used)
            lends_words = not any(map(str.isdecimal, other.classes.names))
            return borrowed if are_numbers and lends_words else None
        # Some models write the name where the id belongs.
        if dataset.source == other.source or not any(map(str.isdecimal, used)):
            return None
        if borrowed is None and len(other):
            raise AnnotationError(
                f"{dataset.source} has class numbers but no names, and {other.source} does not say "
                f"what they stand for. Name them with {CLASSES_OPTION}."
            )
        return borrowed

    def _numberings(self, names: ClassList) -> list[Numbering]:
        """Returns the ways in which the set's numbers may refer to a list, the most usual first."""
        counts_from_one = self.dataset.ambiguities.first_class == "1"
        return usual_numberings(names, self._stated_first_class(), counts_from_one)

    def _trust(self, names: ClassList) -> Trust:
        """Says how firmly the most usual numbering is presumed."""
        is_given_by_id = names is self._options.classes and names.by_id is not None
        if self._stated_first_class() is not None or is_given_by_id:
            return "stated"
        first_class = self.dataset.ambiguities.first_class
        if first_class == "0 or 1" and names.by_id is None:
            return "none"
        return "usual" if first_class == "usual" else "weak"

    def _is_complete(self, naming: Naming) -> bool:
        """Tells whether enough classes have a name. A model may know more than the reference."""
        return bool(naming.is_named.any())

    def _notes(self, winner: Naming, names: ClassList, votes: Callable[[], Votes]) -> list[str]:
        """Returns a note on the numbering that was chosen, unless that was the obvious one."""
        was_open = len(self._namings) > 1 and self._trust(names) in ("weak", "none")
        if winner is self._namings[0] and not was_open:
            return []
        return [f"The class numbers of {self.dataset.source} were read with {winner.description}."]

    def _stated_first_class(self) -> int | None:
        """Returns the user's `first_class`, unless it is meant for the other numbered set."""
        first, other = self._options.first_class, self._other
        if first is None:
            return None
        numbers = (self._numbers()[at] for at in self._used.tolist())
        is_lower = any(one.isdecimal() and int(one) < first for one in numbers)
        fits_other = other.classes.id_kind != "position" and _is_numbered(other)
        return None if is_lower and fits_other else first

    @cached_property
    def _namings(self) -> list[Naming]:
        """The namings that the numberings give, without those that name the used classes alike."""
        namings: dict[tuple[str, ...], Naming] = {}
        numbers = self._numbers()
        for names, description in self._numberings(self.class_list) if self.class_list else ():
            is_named = np.array([one in names or not one.isdecimal() for one in numbers])
            own = [names.get(one, f"category {one}" if one.isdecimal() else one) for one in numbers]
            naming = Naming(np.array(self._renamed(own), object), is_named[self._used], description)
            namings.setdefault(tuple(naming.names[self._used]), naming)
        return list(namings.values())

    def _renamed(self, names: Sequence[str]) -> list[str]:
        """Applies the user's new names to these."""
        return [composed(self._renames.get(name, name)) for name in map(composed, names)]


class PositionNamer(Namer):
    """Names classes whose numbers are positions from 0 in a separate list, as YOLO's are."""

    _ADVICE = f"Name them with {CLASSES_OPTION}."

    def _numbers(self) -> Sequence[str]:
        """Returns each class's position in the list of names, as text."""
        return list(map(str, self.dataset.classes.ids or ()))

    def _choose_list(self, used: list[str]) -> ClassList | None:
        """Returns the user's list of names if there is one, even if the set has its own names."""
        return self._options.classes or super()._choose_list(used)

    def _numberings(self, names: ClassList) -> list[Numbering]:
        """Returns the ways in which the numbers may refer to a list, with counting from 0 first."""
        numberings = [counted_from(0, names), *by_ids(names)]
        if self.dataset.classes.has_names and _is_numbered(self._other):
            # The user's list may be meant for the other set alone.
            own = dict(zip(self._numbers(), self.dataset.classes.names, strict=True))
            numberings.append(Numbering(own, "its own list of classes"))
        return numberings

    def _trust(self, names: ClassList) -> Trust:
        """Says how firmly counting from 0 is presumed: fully, if the list is the user's."""
        return "stated" if names is self._options.classes else "usual"

    def _is_complete(self, naming: Naming) -> bool:
        """Tells whether every class that has boxes has a name."""
        return naming.fits

    def _notes(self, winner: Naming, names: ClassList, votes: Callable[[], Votes]) -> list[str]:
        """Returns a note on where the names came from. Raises if borrowed names fit no boxes."""
        source, classes = self.dataset.source, self.dataset.classes
        if names is not self._options.classes:
            if contradicts(winner, votes()):
                raise AnnotationError(
                    f"{source} has no class names, and its boxes do not fit the order of "
                    f"{names.origin}'s. {self._ADVICE}"
                )
            return [f"{source} has no class names, so it was read with {winner.description}."]
        own: Array = np.array(self._renamed(classes.names), object)
        if (
            winner is self._namings[0]
            and classes.has_names
            and (own != winner.names)[self._used].any()
        ):
            return [f"The names given replace the list that was found for {source}."]
        return super()._notes(winner, names, votes)


def _is_numbered(dataset: Dataset) -> bool:
    """Tells whether a set's classes have only numbers, or names that are all digits."""
    return not dataset.classes.has_names or all(map(str.isdecimal, dataset.classes.names))
