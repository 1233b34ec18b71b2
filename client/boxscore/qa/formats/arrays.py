"""Makes a set of the columns that a caller gives to `AnnotationSet.from_arrays`."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boxscore.core.arrays import as_array, is_null, nulls_as_nan
from boxscore.core.attributes import Attributes
from boxscore.core.columns import Categorical, encode_names, encode_values
from boxscore.core.layouts import width_of
from boxscore.core.limits import MAX_ATTRIBUTES
from boxscore.core.types import Array, Floats, Indices
from boxscore.core.vocabulary import require_2d
from boxscore.errors import AnnotationError
from boxscore.qa.model.attribute_tables import columns_of_records
from boxscore.qa.model.attributes import track_id_of
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import UNLABELLED, Classes
from boxscore.qa.model.columns import flag_column, id_column, map_values, unless_empty
from boxscore.qa.model.dataset import Dataset, annotators_of
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable


def dataset_from_arrays(
    boxes: ArrayLike,
    box_format: str,
    columns: Mapping[str, Any],
    attributes: Mapping[str, ArrayLike] | None,
    sizes: Mapping[Any, tuple[float, float]] | None,
    all_images: ArrayLike | None,
) -> Dataset:
    """Checks the arguments of `from_arrays`, and builds the set.

    `columns` holds the arguments that have a value for each box, by name, or None where not given.
    """
    geometry = _geometry(boxes, box_format)
    count = len(geometry)

    def column(role: str, default: object = None) -> Array:
        """Returns the argument `role` with a value for each box, or `default` if not given."""
        given = columns[role]
        return np.full(count, default) if given is None else _per_box(role, given, count)

    listed = _objects("all_images", [] if all_images is None else all_images)
    known = _names("all_images", listed.ravel()).values
    images, image = _names("images", column("images"), list(known))
    if all_images is not None and len(images) > len(known):
        raise AnnotationError(f"all_images lacks {images[-1]!r}, which has boxes")
    classes, label = _names("labels", column("labels", UNLABELLED))
    ids = id_column(column("ids", np.arange(count)).tolist())
    if ids.dtype == object:
        names, index = _names("ids", column("ids"))
        ids = np.array(names, object)[index]
    try:
        confidence = nulls_as_nan(column("confidences", np.nan))
    except AnnotationError:
        raise
    except (TypeError, ValueError) as error:
        raise AnnotationError(f"confidences: {error}") from None
    people = None if columns["annotators"] is None else _names("annotators", column("annotators"))
    tracks = None if columns["tracks"] is None else _values("tracks", column("tracks"))
    sequence, frame = (
        _per_image(role, columns[role], list(images), image) for role in ("sequences", "frames")
    )
    return Dataset(
        source="arrays",
        file_format="arrays",
        images=ImageTable(
            name=list(images),
            size=_sizes(sizes, list(images)),
            sequence=sequence and map_values(sequence, _name),
            frame=frame and map_values(frame, _frame_number),
        ),
        boxes=BoxTable(
            image=image,
            label=label,
            geometry=geometry,
            ids=ids,
            confidence=confidence,
            crowd=flag_column(_names("crowd", column("crowd", False)), "crowd[{}]".format),
            track=unless_empty(tracks and map_values(tracks, _track_id)),
            annotator=people.codes if people else None,
            attributes=_attributes({} if attributes is None else attributes, count),
        ),
        classes=Classes(names=list(classes), has_labels=columns["labels"] is not None),
        lists_images=all_images is not None,
        annotators=annotators_of(list(people.values), people.codes, image) if people else (),
    )


def without_tensors(values: Any) -> Any:
    """Turns a torch tensor into an array, and likewise the tensors in a list. All else stays."""
    if hasattr(values, "detach"):
        tensor = values.detach().cpu()
        # NumPy has no bfloat16, and no 8-bit floats.
        return (tensor.double() if tensor.is_floating_point() else tensor).numpy()
    is_loose = isinstance(values, list | tuple) or getattr(values, "dtype", None) == np.dtype("O")
    first = next(iter(values), None) if is_loose else None
    first = first[0] if isinstance(first, list | tuple) and first else first
    if hasattr(first, "detach"):
        return [np.asarray(without_tensors(item)).tolist() for item in values]
    return values


def _geometry(boxes: ArrayLike, box_format: str) -> Geometry:
    """Checks that the boxes are numbers of the right shape, and copies them."""
    require_2d(box_format, "format")
    width = width_of(box_format)
    try:
        array = np.asarray(as_array(without_tensors(boxes), width), np.float64)
    except (TypeError, ValueError) as error:
        raise AnnotationError(f"boxes are not an N×{width} array of numbers: {error}") from None
    if array.shape == (0,):
        array = array.reshape(0, width)
    if array.shape[1:] != (width,):
        raise AnnotationError(f"{box_format} boxes have shape N×{width}, not {array.shape}")
    return Geometry.of(array, box_format)


def _objects(role: str, values: Any) -> Array:
    """Returns an argument as an array of Python objects. `role` is its name, for the error."""
    try:
        objects = np.array(without_tensors(values), object)
    except (TypeError, ValueError) as error:
        raise AnnotationError(f"{role}: {error}") from None
    if isinstance(values, np.ma.MaskedArray):
        objects[np.ma.getmaskarray(values)] = None
    return objects


def _per_box(role: str, given: ArrayLike, count: int) -> Array:
    """Returns an argument as an array of objects, and checks that it has one for each box."""
    values = _objects(role, given)
    if values.shape != (count,):
        raise AnnotationError(f"{role} has shape {values.shape} for {count} boxes")
    return values


def _per_image(role: str, given: Any, images: list[str], image: Indices) -> Categorical | None:
    """Makes a column of images from a value for each box, a mapping by image, or one text."""
    if given is None:
        return None
    if isinstance(given, Mapping | str):
        by_name = {} if isinstance(given, str) else {_name(key): given[key] for key in given}
        values = [given if isinstance(given, str) else by_name.get(name) for name in images]
        return unless_empty(_values(role, _objects(role, values)))
    objects = _objects(role, given)
    if objects.shape == (len(images),) != image.shape:
        return unless_empty(_values(role, objects))
    distinct, codes = _values(role, _per_box(role, objects, len(image)))
    of_image = np.full(len(images), -1, np.int32)
    of_image[image] = codes
    for row in np.flatnonzero(of_image[image] != codes)[:1]:
        raise AnnotationError(
            f"{role} gives the image {images[image[row]]!r} two values; give each frame of each "
            "video its own name in images"
        )
    return unless_empty(Categorical(distinct, of_image))


def _attributes(given: Mapping[str, ArrayLike], count: int) -> Attributes:
    """Makes a column of each attribute. A null is no value."""
    if not isinstance(given, Mapping) or len(given) > MAX_ATTRIBUTES:
        raise AnnotationError(f"attributes is not a mapping of at most {MAX_ATTRIBUTES} columns")
    attributes: Attributes = {}
    for name, column in given.items():
        role = f"attributes[{name!r}]"
        values, codes = _values(role, _per_box(role, column, count))
        unusable: Counter[str] = Counter()
        records = [{}, *({str(name): value} for value in values)]
        attributes |= columns_of_records(records, codes + 1, unusable)
        if unusable:
            raise AnnotationError(f"{role} holds a value that is not text, a number or a flag")
    return attributes


def _values(role: str, objects: Array) -> Categorical:
    """Makes a categorical column of plain Python values, in which a null is no value."""
    try:
        column = encode_values(objects.tolist())
    except TypeError as error:
        raise AnnotationError(
            f"{role} holds a value that is not text or a number: {error}"
        ) from None
    return map_values(column, _plain)


def _plain(value: object) -> object:
    """Returns a NumPy scalar as a Python one, and any null as None."""
    if is_null(value):
        return None
    return value.item() if isinstance(value, np.generic) else value


def _names(role: str, values: Array, known: list[str] | None = None) -> Categorical:
    """Makes a column of names, with the `known` ones first. A null is refused with its row."""
    try:
        distinct, index = encode_names(values.tolist())
    except TypeError as error:
        raise AnnotationError(f"{role} holds a value that is no name: {error}") from None
    for number, value in enumerate(distinct):
        if is_null(value):
            row = (index == number).argmax()
            raise AnnotationError(f"{role}[{row}] is null; fill it in, or leave that row out")
    names, merged = encode_names(list(map(_name, distinct)), known or ())
    return Categorical(names, merged[index])


def _name(value: object) -> str:
    """Returns a value as a name. Many tools turn integers into floats, so 1.0 is the name 1."""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _track_id(value: object) -> int | str | None:
    """Returns a track id as an integer if it is a whole number. Trackers give −1 for none."""
    is_whole = isinstance(value, int | float) and float(value).is_integer()
    return track_id_of(value if is_whole else _name(value))


def _frame_number(value: object) -> int:
    """Returns the number of a frame, or raises if the value is not a whole number from 0."""
    if not (text := _name(value)).isdecimal():
        raise AnnotationError(f"frames holds {value!r:.40}, which is not a whole number from 0")
    return int(text)


def _sizes(sizes: Mapping[Any, tuple[float, float]] | None, images: list[str]) -> Floats:
    """Returns the width and the height of each image from a mapping by name, or NaN."""
    if sizes is not None and not isinstance(sizes, Mapping):
        raise AnnotationError("sizes is not a mapping of (width, height) by image name")
    size_of = {_name(name): without_tensors(size) for name, size in (sizes or {}).items()}
    for name, size in size_of.items():
        if np.shape(size) != (2,) or not all(not is_null(n) and 0 < n < np.inf for n in size):
            raise AnnotationError(f"sizes[{name!r}] is {size}, not a width and a height")
    return np.array([size_of.get(name, (np.nan, np.nan)) for name in images], float).reshape(-1, 2)
