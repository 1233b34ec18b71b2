"""The list of classes of a set, with the numbers that its file gives them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, NamedTuple, TypeAlias

UNLABELLED = "object"
"""The class of a box that has none."""

ClassId: TypeAlias = int | str
"""What a file identifies a class by, which is usually a number."""


@dataclass(frozen=True, kw_only=True)
class Classes:
    """The classes that a set's boxes choose from, including those that no box uses."""

    names: Sequence[str]
    """The name of each class, or its number as text if the file names none."""
    ids: Sequence[ClassId] | None = None
    """The number that the file gives each class."""
    id_kind: Literal["id", "position", "number", "order"] = "order"
    """What `ids` are: arbitrary ids as in COCO, positions from 0 in a separate list of names as in
    YOLO, a table's class numbers, or only the order in which the file declares the classes."""
    positions: Sequence[int] | None = None
    """The number that each class has in YOLO's rows, once the set is ready to be written."""
    has_names: bool = True
    """Whether the file names its classes, and does not only number them."""
    has_labels: bool = True
    """Whether the file gives its boxes any class."""
    has_root: bool = False
    """Whether the first class is the parent that Roboflow puts before the real ones."""
    parents: Mapping[str, str] = field(default_factory=dict)
    """COCO's supercategory of each class that has one, by the class's name."""


class ClassList(NamedTuple):
    """Names for class numbers, which the user gave or another set lends."""

    origin: str
    """What messages call the list."""
    ordered: Mapping[int, str]
    """The names by their position from 0."""
    by_id: Mapping[str, str] | None = None
    """The names by the ids, as text, that a COCO file or the user gave them."""
    has_root: bool = False
    """Whether a parent class, which `ordered` leaves out, comes first among the ids."""


def class_list_of(classes: Classes, origin: str) -> ClassList | None:
    """Returns the names that a set can lend, or None unless it names and numbers its classes."""
    if not classes.has_names or classes.ids is None:
        return None
    if classes.id_kind != "id":
        return ClassList(origin, dict(zip(map(int, classes.ids), classes.names, strict=True)))
    pairs = sorted(zip(classes.ids, classes.names, strict=True))
    ordered = dict(enumerate(name for _, name in pairs[classes.has_root :]))
    return ClassList(origin, ordered, {str(id): name for id, name in pairs}, classes.has_root)


def join_classes(lists: Sequence[Classes]) -> Classes:
    """Makes one list with each name once.

    A class keeps the id that the first list to number it gives, unless an earlier class has taken
    that id. Any other class gets the next free id.
    """
    numbered = [one for one in lists if one.ids is not None and one.id_kind != "order"]
    names = list(dict.fromkeys(name for one in lists for name in one.names))
    ids: dict[str, ClassId] = {}
    taken: set[ClassId] = set()
    for one in numbered:
        for name, id in zip(one.names, one.ids or (), strict=True):
            if name not in ids and id not in taken:
                ids[name] = id
                taken.add(id)
    free = count(max((id for id in taken if isinstance(id, int)), default=-1) + 1)
    has_ids = bool(numbered) or all(one.ids is not None for one in lists)
    used = [one for one in lists if one.names] or lists
    has_root = lists[0].has_root and ids.get(names[0]) == 0
    parents = dict.fromkeys(names[1:], names[0]) if has_root else {}
    return Classes(
        names=names,
        ids=[ids[name] if name in ids else next(free) for name in names] if has_ids else None,
        id_kind=numbered[0].id_kind if numbered else "order",
        has_names=any(one.has_names for one in used),
        has_labels=any(one.has_labels for one in used),
        has_root=has_root,
        parents={name: own for one in lists[::-1] for name, own in one.parents.items()} | parents,
    )


def renumbered_names(lists: Sequence[Classes], joined: Classes) -> list[str]:
    """Lists the classes whose id in `joined` differs from the id that one of the lists gave."""
    new_ids = dict(zip(joined.names, joined.ids or (), strict=False))
    changed = (
        name
        for one in lists
        if one.id_kind == joined.id_kind != "order"
        for name, id in zip(one.names, one.ids or (), strict=False)
        if new_ids.get(name, id) != id
    )
    return list(dict.fromkeys(changed))
