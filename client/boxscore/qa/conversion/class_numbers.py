"""Decides the numbers that classes get in a written file, so that they stay as they were."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from boxscore.core.wording import composed, listed
from boxscore.qa.alignment import JoinOptions
from boxscore.qa.model.attributes import integer_or_text
from boxscore.qa.model.classes import Classes, join_classes, renumbered_names


def number_classes(
    declared: Sequence[Classes], used: Collection[str], options: JoinOptions | None
) -> tuple[Classes, list[str]]:
    """Returns one list of classes with both COCO's ids and YOLO's positions, and any notes.

    Args:
        declared: The classes of each input, under the names that are to be written.
        used: The names that boxes have. They are included even if no input declares them.
        options: If they have a list of classes, its numbers come before those of the inputs.
    """
    given_ids, given_positions = _given(options)
    labelled = sorted(
        (one for one in declared if one.has_labels), key=lambda one: one.id_kind != "id"
    )
    rest = sorted(set(used).difference(*(one.names for one in labelled)))
    by_id = [*given_ids, *labelled, *([Classes(names=rest, has_labels=False)] if rest else [])]
    classes = join_classes(by_id or declared)
    pairs = zip(classes.ids or range(len(classes.names)), classes.names, strict=True)
    in_order = [
        name for _, name in sorted(pairs, key=lambda pair: (isinstance(pair[0], str), pair[0]))
    ]
    by_position = [*given_positions, *filter(None, map(_as_positions, labelled))]
    # A class that no such list numbers takes the next free position, in the order of the ids.
    unnumbered = Classes(names=[], ids=[], id_kind="position"), Classes(names=in_order)
    positions = join_classes([*by_position, *unnumbered])
    position_of = dict(zip(positions.names, positions.ids or (), strict=True))
    changed = renumbered_names(labelled, classes) + renumbered_names(by_position, positions)
    notes = []
    if changed and len(labelled) > 1 and not given_ids:
        notes.append(
            f"The inputs number these classes differently: {listed(sorted(set(changed)))}. Choose "
            "the numbers with --classes (classes= in Python)."
        )
    return replace(classes, positions=[int(position_of[name]) for name in classes.names]), notes


def _as_positions(classes: Classes) -> Classes | None:
    """Returns the list with YOLO's numbers as its ids, or None if it does not have such numbers."""
    if classes.positions is not None:
        return replace(classes, ids=classes.positions, id_kind="position")
    return (
        replace(classes, id_kind="position") if classes.id_kind in ("position", "number") else None
    )


def _given(options: JoinOptions | None) -> tuple[list[Classes], list[Classes]]:
    """Returns the user's list of classes, if any, once with COCO's ids and once with positions."""
    if options is None or options.classes is None:
        return [], []

    def renamed(names: Collection[str]) -> list[str]:
        """Applies the user's new class names to these names."""
        return [options.new_class_names.get(name, name) for name in map(composed, names)]

    ordered, by_id = options.classes.ordered, options.classes.by_id
    positions = Classes(names=renamed(ordered.values()), ids=list(ordered), id_kind="position")
    if by_id is None:
        return [positions], [positions]
    ids = list(map(integer_or_text, by_id))
    return [Classes(names=renamed(by_id.values()), ids=ids, id_kind="id")], [positions]
