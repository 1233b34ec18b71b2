"""Translates the class names of findings, which are the reference's, into the set's own."""

from collections.abc import Sequence
from dataclasses import replace

from boxscore.core.wording import composed
from boxscore.qa.alignment import JoinOptions
from boxscore.qa.alignment.classes.naming import name_own_classes
from boxscore.qa.editing.changes import Label
from boxscore.qa.editing.fitting import Fit
from boxscore.qa.editing.requests import Names, Request
from boxscore.qa.model.attributes import integer_or_text
from boxscore.qa.model.classes import UNLABELLED
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.report.repair_fields import numbers_by_name


class Labels:
    """The classes of a set, under the names that a comparison gave them."""

    def __init__(self, fit: Fit, requests: Sequence[Request], options: JoinOptions) -> None:
        self._own = own = fit.dataset.classes
        self._old_names = {new: old for old, new in options.new_class_names.items()}
        self._is_numbered = _is_numbered(fit.dataset)
        self._ids = own.ids
        if self._is_numbered and own.ids is None:
            self._ids = list(map(integer_or_text, own.names))
        # A set that only numbers its classes took their names from the reference. Its boxes in the
        # findings show which.
        seen: dict[int, str] = {}
        for one in requests if self._is_numbered else ():
            if one.row in fit.boxes and one.candidate_label:
                seen.setdefault(
                    int(fit.dataset.boxes.label[fit.boxes[one.row]]), one.candidate_label
                )
        self.names = [
            seen.get(at, name)
            for at, name in enumerate(_named_by_options(fit, options, bool(seen)))
        ]
        """What the findings call each of the set's classes."""
        self._index = Names(self.names)
        self._renames = {
            one.candidate_label: own.names[fit.dataset.boxes.label[fit.boxes[one.row]]]
            for one in requests
            if one.row in fit.boxes and not self._index.find(one.candidate_label)
        }
        """The set's name for each class that the findings give to its boxes, but that it lacks."""
        self._given = {composed(old).strip() for old in options.new_class_names}
        self._listed: dict[str, str] = {}
        if (
            options.classes
            and self._ids is not None
            and (self._is_numbered or own.id_kind == "position")
        ):
            known = [at for at, name in enumerate(self.names) if not name.isdecimal()]
            names, ids = [self.names[at] for at in known], [self._ids[at] for at in known]
            self._listed = numbers_by_name(
                replace(own, names=names, ids=ids),
                options.classes,
                options.first_class,
                options.new_class_names,
            )

    def is_called(self, label: int, name: str | None) -> bool:
        """Tells whether the class with this index is the one that a finding names."""
        is_ignored = name == UNLABELLED or not self._own.has_labels
        return is_ignored or label in self._index.find(name)

    def has_number(self, label: int, request: Request) -> bool:
        """Tells whether the class with this index has the number that a finding asks for."""
        number = request.class_number
        return self._is_numbered and self._ids is not None and str(self._ids[label]) == number

    def lost_rename(self, request: Request) -> str | None:
        """Returns the set's name for the class that a finding asks for, if no option gives it.

        That is so if the comparison had --rename-classes, and this run lacks it.
        """
        if old := request.renamed_from:
            return None if composed(old).strip() in self._given else old
        # The findings of 0.2.0 do not say, but those on the set's own boxes may show it.
        return self._renames.get(request.reference_label) if self._own.has_labels else None

    def is_renamed_away(self, request: Request) -> bool:
        """Tells whether --rename-classes leaves the set no name for the class that is asked for.

        With a rename from sign to stop, a box that is given the class sign would be read as stop.
        """
        name = request.reference_label or UNLABELLED
        has_own_name = name in self._old_names or request.class_number or self._index.find(name)
        return self._own.has_labels and name in self._given and not has_own_name

    def wanted_by(self, request: Request) -> Label | None:
        """Returns the class that a finding asks for, or None if its number cannot be told."""
        own, name = self._own, request.reference_label or UNLABELLED
        found = self._index.find(name)
        if not own.has_labels or (name == UNLABELLED and len(own.names) == 1):
            found = [0]
        # Roboflow's parent class may have the name of a real one.
        found = [at for at in found if at or not own.has_root]
        if found:
            at = next((at for at in found if composed(own.names[at]) == name), found[0])
            return Label(own.names[at], self._ids[at] if self._ids else None)
        number = self._listed.get(name)
        if not self._is_numbered:
            own_name = self._old_names.get(name, name)
            return Label(own_name, None if number is None else integer_or_text(number))
        if name == UNLABELLED and not own.names:
            return Label(name, None)
        number = number or request.class_number or (name if name.isdecimal() else None)
        return Label(number, integer_or_text(number)) if number else None


def _is_numbered(dataset: Dataset) -> bool:
    """Tells whether a set gives its boxes a class's number with no name."""
    classes = dataset.classes
    if not classes.names:  # A set with no classes yet goes by what its format holds.
        return dataset.file_format == "mot" or not (classes.has_names or dataset.lists_images)
    are_digits = all(map(str.isdecimal, classes.names))
    return not classes.has_names or (dataset.ambiguities.is_untyped and are_digits)


def _named_by_options(fit: Fit, options: JoinOptions, is_shown: bool) -> Sequence[str]:
    """Names a set's classes as --classes and --rename-classes say.

    With `is_shown`, the findings name some of its numbers, which settles how a list is numbered.
    """
    if not fit.dataset.classes.has_labels:
        return fit.dataset.classes.names
    if is_shown:
        options = replace(options, classes=None)
    return name_own_classes(fit.dataset, options, []).classes.names
