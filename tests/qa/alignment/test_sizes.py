"""Pixels belong to the size that their own file declares, unless the boxes show it to be stale."""

import numpy as np
import pytest
from PIL import Image

from boxscore import AnnotationSet

SIZE, NAMES = (600, 400), [f"{at}.jpg" for at in range(12)]
BOXES = np.array([[30.0, 40, 130, 160], [420, 250, 560, 380]] * len(NAMES))


def in_pixels(declared=None, scale=1):
    sizes = dict.fromkeys(NAMES, tuple(np.multiply(SIZE, scale))) | (declared or {})
    labels = ["car"] * len(BOXES)
    return AnnotationSet.from_arrays(
        np.repeat(NAMES, 2), labels, BOXES * scale, format="xyxy", sizes=sizes
    )


def in_fractions():
    labels, fractions = ["car"] * len(BOXES), BOXES / np.tile(SIZE, 2)
    return AnnotationSet.from_arrays(
        np.repeat(NAMES, 2), labels, fractions, format="xyxy", normalized=True
    )


def photos(folder, sizes=None, turned=()):
    for name in NAMES:
        exif = Image.Exif()
        exif[0x0112] = 6 if name in turned else 1
        Image.new("L", (sizes or {}).get(name, SIZE)).save(folder / name, exif=exif)
    return folder


@pytest.mark.parametrize(
    ("declared", "of_files", "turned"),
    [
        ({}, dict.fromkeys(NAMES, (498, 332)), ()),
        ({}, {"3.jpg": (498, 332)}, ()),
        ({}, {}, ["3.jpg"]),
        (dict.fromkeys(NAMES, (500, 375)), {}, ()),
        ({"5.jpg": (500, 375)}, {"3.jpg": (498, 332)}, ()),
    ],
    ids=["all resized", "one resized", "one turned", "all stale", "one stale and one resized"],
)
def test_an_exact_copy_has_no_findings(local, tmp_path, declared, of_files, turned):
    sets, folder = [in_pixels(declared), in_fractions()], photos(tmp_path, of_files, turned)
    for reference, candidate in (sets, sets[::-1]):
        report = local.compare(reference, candidate, images=folder)
        assert (report.tp, len(report.findings)) == (len(BOXES), 0)
        assert all(
            name in " ".join(report.notes)
            for name in {*turned, *declared, *of_files} & {"3.jpg", "5.jpg"}
        )
    merged = local.merge(sets, images=folder).annotations
    np.testing.assert_allclose(merged.boxes, BOXES)
    assert merged.sizes.tolist() == [list(SIZE)] * len(NAMES)


def test_two_sets_in_pixels_at_different_scales(local, tmp_path):
    sets, folder = [in_pixels(), in_pixels(scale=0.5)], photos(tmp_path)
    assert len(local.compare(*sets, images=folder).findings) == 0
    merged = local.merge(sets, images=folder).annotations
    np.testing.assert_allclose(
        merged.boxes / np.tile(merged.sizes[merged.image], 2), BOXES / np.tile(SIZE, 2)
    )
