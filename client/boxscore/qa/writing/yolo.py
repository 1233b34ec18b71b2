"""A folder as Ultralytics trains on it, less the pictures."""

from pathlib import Path

import numpy as np

from boxscore.parsing.texts import number_texts
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import with_angles
from boxscore.qa.output import whole_folder
from boxscore.qa.writing.file_names import file_stems
from boxscore.qa.writing.shapes import by_image, corner_points, scales, tidy


def write(annotations: AnnotationSet, path: Path) -> list[str]:
    import yaml  # It is slow to load.

    boxes, scale = annotations.boxes, scales(annotations)[:, None]
    # A set has one kind of row, so one rotated box gives every box four corners.
    points = (
        corner_points(boxes) if boxes[:, 4:].any() else with_angles(boxes)[:, :4].reshape(-1, 2, 2)
    )
    fractions = tidy(points / scale, 12).reshape(len(boxes), 2 * points.shape[1])
    own = annotations.class_ids
    numbers = np.array(own or range(len(annotations.classes)), int)
    columns = (
        map(str, numbers[annotations.label].tolist()),
        *(number_texts(one, "nan") for one in fractions.T),
    )
    rows = [f"{' '.join(one)}\n" for one in zip(*columns, strict=True)]
    stems, notes = file_stems(annotations.images)
    with whole_folder(path) as folder:
        (folder / "labels").mkdir()
        for stem, lines in zip(stems, by_image(annotations, rows), strict=True):
            (folder / f"labels/{stem}.txt").write_bytes("".join(lines).encode())
        if annotations.has_class_names or not own:
            names = dict(zip(numbers.tolist(), annotations.classes, strict=True))
            settings = {"train": "images", "val": "images", "names": names}
            (folder / "data.yaml").write_text(yaml.safe_dump(settings, sort_keys=False), "utf-8")
    return notes
