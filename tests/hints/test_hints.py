import numpy as np
import pytest

from boxscore import AnnotationSet
from tests.qa.scenes import jittered, scattered

IMAGES, LABELS, BOXES = scattered()


@pytest.fixture
def hints(local):
    def find(candidate, reference=BOXES, labels=(LABELS, LABELS), images=IMAGES, **options):
        sets = (
            AnnotationSet.from_arrays(images, names, boxes, **{"format": "xyxy"} | options)
            for names, boxes in zip(labels, (reference, candidate), strict=True)
        )
        return local.compare(*sets).hints

    return find


def xywh(boxes):
    return np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])


def half_sides(boxes):
    return np.tile(xywh(boxes)[:, 2:] / 2, 2)


CONVENTIONS = [
    ("offset", "25 px in x and -15 in y", lambda b: b + np.tile([25, -15], 2)),
    ("offset", "5000 px in x and 0 in y", lambda b: b + np.tile([5000, 0], 2)),
    ("scale", "by 2 in x and 2 in y", lambda b: b * 2),
    ("scale", "by 0.65 in x and 1.1 in y", lambda b: b * np.tile([0.65, 1.1], 2)),
    ("scale", "0.5 and then offset by 0 px in x and 140", lambda b: b / 2 + np.tile([0, 140], 2)),
    ("normalized", "candidate's coordinates look", lambda b: b / np.tile([640, 480], 2)),
    ("format", "xywh boxes that were read as xyxy", xywh),
    (
        "format",
        "xyxy boxes that were read as xywh",
        lambda b: b + b[:, [0, 0, 0, 1]] * [0, 0, 1, 1],
    ),
    ("format", "cxcywh boxes that were read as xywh", lambda b: b + half_sides(b)),
    ("format", "xywh boxes that were read as cxcywh", lambda b: b - half_sides(b)),
    ("format", "x1, x2, y1, y2", lambda b: b[:, [0, 2, 1, 3]]),
    ("axes", "x and y swapped", lambda b: b[:, [1, 0, 3, 2]]),
]


@pytest.mark.parametrize(("kind", "words", "convert"), CONVENTIONS)
def test_a_convention_is_named(hints, kind, words, convert):
    (exact,) = hints(convert(BOXES))
    assert exact.kind == kind
    assert words in exact.message


@pytest.mark.parametrize(("kind", "words", "convert"), CONVENTIONS)
def test_it_shows_through_noise_and_on_either_side(hints, kind, words, convert):
    noisy = jittered(BOXES, 0.03)
    noisy[::5] = scattered(seed=9)[2][::5]
    assert [hint.kind for hint in hints(convert(noisy))] == [kind]
    assert [hint.kind for hint in hints(BOXES, convert(noisy))] == [kind]


def test_one_pixel_counts_but_rounding_does_not(hints):
    assert "1 px in x and 1 in y" in hints(BOXES + 1)[0].message
    assert hints(np.floor(BOXES)) == []


def test_conventions_that_depend_on_each_image_size(hints):
    sizes = {image: (640 + 90 * image, 480 + 400 * (image % 3)) for image in range(40)}
    frames = np.tile([sizes[image] for image in IMAGES], 2)
    assert "1000×1000" in hints(BOXES / frames * 1000, sizes=sizes)[0].message
    assert "candidate holds pixels" in hints(BOXES * frames, sizes=sizes)[0].message
    flipped = BOXES.copy()
    flipped[:, 1::2] = frames[:, 1::2] - BOXES[:, [3, 1]]
    assert "from the bottom" in hints(flipped, sizes=sizes)[0].message


def test_an_offset_among_many_like_boxes_in_one_image(hints):
    corners = np.column_stack(np.divmod(np.arange(2500), 50)) * 100.0
    grid, zeros = np.hstack([corners, corners + 50]), np.zeros(2500, int)
    (hint,) = hints(grid + 7030, grid, (zeros, zeros), zeros)
    assert "7030 px in x and 7030 in y" in hint.message


def test_opposite_angles(hints):
    turned = np.column_stack([xywh(BOXES), np.linspace(-80, 80, len(BOXES))])
    assert hints(turned, turned, format="cxcywhr") == []
    (hint,) = hints(turned * [1, 1, 1, 1, -1], turned, format="cxcywhr")
    assert hint.kind == "rotation"


@pytest.mark.parametrize("new_labels", [[1, 2, 3, 0], [1, 0, 2, 3], [0, 1, 2, 9]])
def test_permuted_classes(hints, new_labels):
    (hint,) = hints(jittered(BOXES, 0.03), labels=(LABELS, np.array(new_labels)[LABELS]))
    assert hint.kind == "classes"
    for old, new in enumerate(new_labels):
        assert (f"{old} as {new}" in hint.message) == (old != new)


@pytest.mark.parametrize("noise", [0.01, 0.05, 0.15, 0.5])
@pytest.mark.parametrize(("images", "per_image"), [(1, 3), (2, 4), (30, 1), (30, 7), (1, 300)])
def test_ordinary_mistakes_give_no_hint(hints, images, per_image, noise):
    for seed in range(4):
        names, labels, boxes = scattered(images, per_image, seed=seed)
        _, random_labels, _ = scattered(images, per_image, seed=seed + 100)
        sloppy = np.where(np.arange(len(labels)) % 4 == 0, random_labels, labels)
        assert hints(jittered(boxes, noise, seed), boxes, (labels, sloppy), names) == []


def test_hints_do_not_depend_on_order(hints):
    images, labels, boxes = scattered(images=500)
    shifted = jittered(boxes, 0.03) + 40
    order = np.random.default_rng(0).permutation(len(boxes))
    found = hints(shifted, boxes, (labels, labels), images)
    assert found
    assert hints(shifted[order], boxes[order], (labels[order],) * 2, images[order]) == found
