"""Writes a folder as Ultralytics trains on it, without the images."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from boxscore.core.columns import as_list
from boxscore.core.types import Floats
from boxscore.core.wording import counted, listed
from boxscore.output.files import whole_folder
from boxscore.output.texts import number_texts
from boxscore.qa.formats.file_names import file_stems
from boxscore.qa.formats.writing import Writer, Written, by_image, fraction_scales, tidy
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.geometry import Geometry

_NO_SPLIT = "unsplit"
"""The folder for images that have no split, in a set whose other images have one."""
_MOST_UNUSED_NUMBERS = 1 << 16
"""The number below which gaps in the class numbers get placeholder names."""


def write(dataset: Dataset, path: Path) -> Written:
    """Writes data.yaml, and a file for each image under labels/, in a folder for each split."""
    import yaml  # It is slow to load.

    fractions, lost, notes = _rows(dataset)
    is_kept = ~np.isnan(fractions[:, 0])
    dataset = replace(dataset, boxes=dataset.boxes.take(is_kept))
    numbers = np.array(dataset.classes.positions, int)
    columns = (
        map(str, numbers[dataset.boxes.label].tolist()),
        *map(number_texts, fractions[is_kept].T),
    )
    rows = [f"{' '.join(one)}\n" for one in zip(*columns, strict=True)]
    images = dataset.images
    folders = (
        [f"{one or _NO_SPLIT}/" for one in as_list(images.split)]
        if images.split
        else [""] * len(images)
    )
    stems, renamed = file_stems(images.name, folders)
    settings = _settings(dataset, set(folders), notes)
    if renamed:
        settings["renamed_images"] = renamed
        pairs = [f"{old!r} as {new!r}" for old, new in renamed.items()]
        notes.insert(
            0,
            f"{counted(len(renamed), 'file')} needed another name. Ultralytics pairs files by "
            f"their stem, so save the image {listed(pairs)}. data.yaml lists them all.",
        )
    with whole_folder(path) as root:
        for folder in {"", *folders}:
            (root / "labels" / folder).mkdir(parents=True, exist_ok=True)
        for folder, stem, lines in zip(folders, stems, by_image(dataset, rows), strict=True):
            (root / f"labels/{folder}{stem}.txt").write_bytes("".join(lines).encode())
        (root / "data.yaml").write_text(yaml.safe_dump(settings, sort_keys=False), "utf-8")
    return Written(["splits"], notes, lost)


def _rows(dataset: Dataset) -> tuple[Floats, dict[str, int], list[str]]:
    """Returns the fractions of each box's row, with counts of what was changed, and notes.

    Ultralytics drops a whole image if one box's centre or size is outside 0 to 1. So such a box is
    cut off at the image's edge, and one that lies wholly outside gets NaN and is not written.
    """
    geometry, scale = dataset.boxes.geometry.simplified(), fraction_scales(dataset)
    bounds = Geometry(coordinates=geometry.bounds() / np.tile(scale, 2))
    rows = tidy(bounds.with_angles().coordinates[:, :4], 12)
    is_refused = ((rows < 0) | (rows > 1)).any(axis=1)
    if geometry.is_rotated:
        # A set has one kind of row, so one rotated box gives every box four corners.
        corners = tidy(geometry.corner_points() / scale[:, None], 12).reshape(-1, 8)
        note = (
            f"Ultralytics will reject the images of {counted(int(is_refused.sum()), 'box')} "
            "whose centre lies outside the image, or that is larger than it."
        )
        return corners, {}, [note] if is_refused.any() else []
    inside = Geometry(coordinates=bounds.coordinates[is_refused].clip(0, 1)).with_angles()
    is_outside = inside.areas() == 0
    rows[is_refused] = np.where(is_outside[:, None], np.nan, tidy(inside.coordinates[:, :4], 12))
    lost = {"box outside its image": is_outside, "part of a box outside its image": ~is_outside}
    return rows, {what: int(flags.sum()) for what, flags in lost.items()}, []


def _settings(dataset: Dataset, folders: set[str], notes: list[str]) -> dict[str, Any]:
    """Returns the content of data.yaml, and adds to `notes` where it lacks a split."""
    paths = {one: f"images/{one}" for one in ("train", "val", "test") if f"{one}/" in folders}
    # Ultralytics refuses a file that does not have both keys.
    stand_in = paths.get("train") or next(iter(paths.values()), "images")
    if not {"train", "val"} <= paths.keys():
        notes.append(
            "The set is not split into train and val, so data.yaml validates on the training "
            "images. Change its paths before you train."
        )
    if f"{_NO_SPLIT}/" in folders:
        notes.append(f"Images with no split are in labels/{_NO_SPLIT}, which data.yaml omits.")
    settings: dict[str, Any] = {"train": stand_in, "val": stand_in} | paths
    if dataset.classes.has_names:
        names = dict(zip(dataset.classes.positions or (), dataset.classes.names, strict=True))
        # Ultralytics also refuses a list of names that skips a number.
        unused = range(min(max(names, default=0), _MOST_UNUSED_NUMBERS))
        settings["names"] = dict(sorted(({at: str(at) for at in unused} | names).items()))
    return settings


WRITER = Writer(
    "YOLO", "folder", write, has_fractions=True, needs_class_names=False, holds_negative_sides=False
)
