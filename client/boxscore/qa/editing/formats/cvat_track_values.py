"""Settles what a CVAT track has only one of: its class, and each immutable attribute."""

from collections.abc import Sequence

from boxscore.qa.editing.changes import Change, Edit
from boxscore.qa.editing.formats.cvat_keyframes import NOT_ON_BOXES, Shape, Track, value_of
from boxscore.qa.model.dataset import Dataset

_TOOK_TRACKS_VALUE = "Values of immutable attributes that gave way to those of their box's track"


def settle_label(track: Track, dataset: Dataset) -> str:
    """Returns a track's class, which changes only if it does on all of the track's boxes.

    The changes that ask for another class are given up, and their new boxes leave the track.
    """

    def label_of(shape: Shape) -> str:
        """Returns the class that a box is to have."""
        if label := shape.change.label:
            return label.name
        return dataset.classes.names[int(dataset.boxes.label[shape.change.row])]

    old = [one for one in track.shapes if one.origin]
    if len(set(map(label_of, old))) > 1:
        for change in (one.change for one in old if one.change.label):
            change.give_up("a track has one class, and not all of its boxes are to get this one")
    label = next(map(label_of, old or track.shapes), "")
    for shape in track.shapes:
        if not shape.origin and label_of(shape) != label:
            shape.change.give_up(f"its object's track is of the class {label!r}")
    track.shapes = [one for one in track.shapes if one.origin or one.change.is_made]
    return label


def settle_immutable(track: Track, names: Sequence[str], job: Edit) -> dict[str, object]:
    """Makes a track's boxes agree on these attributes, and returns the values that change.

    A value changes only if it does on all of the boxes. One that joins takes the track's value.
    """
    changed = {}
    for shape in track.shapes:
        for name in shape.change.attributes.keys() & NOT_ON_BOXES:
            _decline(shape.change, name, f"CVAT itself sets the {name} of a track's boxes")
    for name in names:
        old = [value_of(job.dataset, one.change.row, name) for one in track.shapes]
        wanted = [
            one.change.attributes.get(name, value)
            for one, value in zip(track.shapes, old, strict=True)
        ]
        stated = [value for value in wanted if value is not None]
        own = [value_of(job.dataset, one.change.row, name) for one in track.old_shapes[-1:]]
        asked = [value for one, value in zip(track.shapes, wanted, strict=True) if one.origin]
        choices = [*asked, *stated]
        if not choices:
            continue
        value = choices[0] if len(set(choices)) == 1 else [*own, *choices][0]
        if own and value != own[0]:
            changed[name] = value
        reason = f"a track has one {name}, and not all of its boxes are to get this one"
        for shape, before, after in zip(track.shapes, old, wanted, strict=True):
            change, is_joining = shape.change, shape.origin is not track
            if after == value:
                continue
            is_lost = after is not None and (is_joining or name in change.attributes)
            if is_lost and name not in change.attribute_findings:
                job.remarks[_TOOK_TRACKS_VALUE] += 1
            _decline(change, name, reason)
            if is_joining and before != value:
                change.attributes[name] = value
    return changed


def _decline(change: Change, name: str, reason: str) -> None:
    """Takes an attribute out of a change, and leaves its finding to a person if it has one."""
    change.attributes.pop(name, None)
    if name in change.attribute_findings:
        change.declined[change.attribute_findings[name]] = reason
