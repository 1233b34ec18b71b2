"""Annotation sets with known contents, and the command that reads them."""

import json
from pathlib import Path

import numpy as np
from click.testing import CliRunner

from boxscore import AnnotationSet
from boxscore.cli import main

SAMPLE = Path(__file__).parents[2] / "examples" / "sample"
PLANTED_IN_SAMPLE = {
    "missing": 2,
    "extra": 2,
    "wrong_label": 3,
    "misplaced": 2,
    "duplicate": 1,
    "loose": 4,
    "invalid": 1,
    "reference_duplicate": 0,
    "wrong_attribute": 0,
    "id_switch": 0,
    "repeated_id": 0,
}


def set_of(rows, format="xyxy", **options):
    """From rows of (image, label, box) or of (image, label, box, id)."""
    images, labels, boxes, *ids = zip(*rows, strict=True) if rows else ([], [], [])
    ids = ids[0] if ids else None
    return AnnotationSet.from_arrays(images, labels, boxes, format=format, ids=ids, **options)


def scattered(images=40, per_image=5, classes=4, seed=0):
    """Columns of images, labels and boxes that lie anywhere in 640×480."""
    random, count = np.random.default_rng(seed), images * per_image
    sides = random.uniform(20, 160, (count, 2))
    corners = random.random((count, 2)) * ((640, 480) - sides)
    labels = random.integers(classes, size=count)
    return np.arange(count) // per_image, labels, np.hstack([corners, corners + sides])


def jittered(boxes, share, seed=1):
    sides = np.tile(boxes[:, 2:] - boxes[:, :2], 2)
    return boxes + sides * np.random.default_rng(seed).normal(0, share, boxes.shape)


def write_coco(path, rows, images=None):
    """From rows of (image, label, xywh)."""
    images = images or list(dict.fromkeys(row[0] for row in rows))
    labels = list(dict.fromkeys(row[1] for row in rows))
    document = {
        "images": [{"id": id, "file_name": name} for id, name in enumerate(images)],
        "categories": [{"id": id, "name": name} for id, name in enumerate(labels)],
        "annotations": [
            {"image_id": images.index(image), "category_id": labels.index(label), "bbox": box}
            for image, label, box in rows
        ],
    }
    path.write_text(json.dumps(document))
    return path


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
