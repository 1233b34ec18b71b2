"""Settles what the numbered images and classes of detections in memory mean beside other sets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from boxscore.errors import AnnotationError
from boxscore.qa.formats.in_memory.reader import are_detections, is_one_image
from boxscore.qa.model.dataset import Dataset


def beside_each_other(given: Sequence[object], sets: Sequence[Dataset]) -> list[Dataset]:
    """Prepares the sets of one call to be aligned. `given` holds what each was made from."""
    lacks_names = [
        is_one_image(one) or (are_detections(one) and not isinstance(one, Mapping)) for one in given
    ]
    named = [one for one, lacks in zip(sets, lacks_names, strict=True) if not lacks]
    model = next(iter([*named, *sets]), None)
    joined = [
        _on_images_of(model, one, bool(named)) if lacks and model is not None else one
        for one, lacks in zip(sets, lacks_names, strict=True)
    ]
    if all(name.lstrip("-").isdecimal() for one in joined for name in one.classes.names):
        return list(map(_with_numbers_as_names, joined))
    return joined


def _on_images_of(model: Dataset, listed: Dataset, is_model_named: bool) -> Dataset:
    """Gives a list's images the names of another set's, in order, unless those are positions."""
    names, positions = model.images.name, listed.images.name
    if is_model_named and set(names) <= set(positions):
        return listed
    if len(names) != len(positions):
        raise AnnotationError(
            f"Detections without image names are joined by their order, but they are of "
            f"{len(positions):,} images, and the other set has {len(names):,}. Give one for each "
            "image, or a mapping by image name."
        )
    if not is_model_named:
        return listed
    note = f"The list of detections was taken to be in the order of the images of {model.source}."
    # COCO's results have only ids, which then join them to the list.
    on_images = listed.with_images(name=list(names), coco_id=model.images.coco_id)
    return replace(on_images, notes=[note])


def _with_numbers_as_names(dataset: Dataset) -> Dataset:
    """Lets the class numbers of a set in memory serve as names, for when no set has others."""
    if dataset.file_format != "arrays":
        return dataset
    return replace(dataset, classes=replace(dataset.classes, has_names=True))
