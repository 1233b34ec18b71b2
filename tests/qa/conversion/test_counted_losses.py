"""Rarer things that an output lacks are counted too."""

import pytest

from boxscore import AnnotationSet, read

IMAGE = {"id": 1, "file_name": "a.jpg", "width": 64, "height": 48}
BOX = {"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4]}
COCO = {"images": [IMAGE], "annotations": [BOX], "categories": [{"id": 1, "name": "p"}]}
SHAPE = {"label": "p", "shape_type": "rectangle", "points": [[1, 1], [9, 9]]}


@pytest.mark.parametrize(
    ("document", "options", "lost"),
    [
        (COCO | {"images": [IMAGE | {"split": "holdout"}]}, {}, {"images.split": 1}),
        (COCO | {"annotations": [BOX | {"track_id": 3, "instance_id": 9}]}, {}, {"instance_id": 1}),
        (
            COCO | {"images": [IMAGE | {"video_id": 1}], "videos": [{"id": 1, "fps": 30}]},
            {},
            {"videos.fps": 1},
        ),
        (
            COCO | {"annotations": [BOX | {"score": 0.2}]},
            {"min_confidence": 0.5},
            {"box under the minimum confidence": 1},
        ),
        ({"shapes": [SHAPE | {"owner": "lab", "mask": None}]}, {}, {"owner": 1}),
    ],
)
def test_what_is_not_written_is_counted(save, tmp_path, document, options, lost):
    assert read(save("in/a.json", document)).write(tmp_path / "b.json", **options).lost == lost


def test_the_boxes_of_other_annotators_are_counted(save, tmp_path):
    table = "image,label,xmin,ymin,xmax,ymax,annotator\na,p,1,2,3,4,one\nb,p,1,2,3,4,two\n"
    notes = read(save("a.csv", table), annotator="one").write(tmp_path / "b.csv")
    assert notes.lost == {"box of another annotator": 1}


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_a_table_keeps_spaces_and_makes_up_no_text(tmp_path, name):
    attributes = {"spaced": [" x "], "empty": [""]}
    AnnotationSet.from_arrays(
        ["a"], ["p"], [[1, 2, 3, 4]], format="xyxy", attributes=attributes
    ).write(tmp_path / name)
    found = read(tmp_path / name).attributes
    assert {key: values[0] for key, values in found.items()} == {"spaced": " x "}


@pytest.mark.parametrize("mask", [[[1, 2, 3, 4, 5, 6]], {"counts": "a"}, "text"])
def test_a_mask_is_counted_after_many_empty_ones(save, mask):
    annotations = [BOX | {"segmentation": one} for one in [[]] * 20_000 + [mask, None, []]]
    assert read(save("a.json", COCO | {"annotations": annotations})).unread == {"segmentation": 1}
