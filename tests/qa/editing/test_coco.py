"""A COCO file changes where a finding says, and in no other byte."""

import pytest
from pycocotools.coco import COCO

import boxscore
from tests.qa.editing import deliveries as made
from tests.qa.editing.deliveries import replaced, sized_set

COCO_TEXT = """\ufeff{
\t"odd": {"annotations": [1E3, "NaN"]},
\t"categories": [{"id": 4, "name": "car", "supercategory": "thing"}],
\t"annotations": [
\t\t{"id": 90, "image_id": 1, "category_id": 4, "caption": "no box"},
\t\t{"id": 1, "image_id": 1, "category_id": 4, "bbox": [10, 10, 28, 40.0], "area": 1120},
\t\t{"id": 2, "image_id": 1, "category_id": 4, "bbox": [0, 0, NaN, 5]},
\t\t{"id": 3, "image_id": 1, "category_id": 4, "bbox": [60, 10, 28, 40], "area": 700.50,
\t\t "segmentation": [[60, 10, 88, 10, 70, 50]]},
\t\t{"id": 4, "image_id": 1, "category_id": 4, "bbox": [150, 10, 9, 9], "iscrowd": 0}
\t],
\t"images": [{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "empty.jpg"}]
}
""".replace("\n", "\r\n")


def test_coco_keeps_masks_unknown_keys_and_layout(mend, save):
    boxes = [("a.jpg", "car", (x, 10, x + 40, 50)) for x in (10, 60)]
    reference = sized_set(*boxes, ("b.jpg", "bus", (1, 2, 4, 6)))
    fixed, applied = mend(reference, save("a.json", COCO_TEXT), unlisted_images="ignore")
    added = '{"id": 91, "image_id": 3, "category_id": 5, "bbox": [1, 2, 3, 4], "area": 12}'
    assert fixed.read_bytes() == replaced(
        COCO_TEXT,
        ('28, 40.0], "area": 1120', '40, 40.0], "area": 1600'),
        ('{"id": 2, "image_id": 1, "category_id": 4, "bbox": [0, 0, NaN, 5]},\r\n\t\t', ""),
        ("[60, 10, 28, 40]", "[60, 10, 40, 40]"),
        (
            '{"id": 4, "image_id": 1, "category_id": 4, "bbox": [150, 10, 9, 9], "iscrowd": 0}',
            added,
        ),
        ('"thing"}', '"thing"}, {"id": 5, "name": "bus", "supercategory": ""}'),
        (
            'empty.jpg"}',
            'empty.jpg"}, {"id": 3, "file_name": "b.jpg", "width": 200, "height": 100}',
        ),
    )
    assert applied.notes == [
        "Moved boxes whose mask or keypoints were left as they were: 1.",
        "Classes that are new to the set: 'bus'.",
    ]


def test_pycocotools_loads_a_corrected_set_and_results_list(mend, tmp_path):
    right, wrong = made.two_sets(0)
    reference = made.coco(right, tmp_path / "gold")
    assert len(COCO(mend(reference, made.coco(wrong, tmp_path / "set"))[0]).anns) == len(right)
    loaded = COCO(reference).loadRes(str(mend(reference, made.results(wrong, tmp_path / "r"))[0]))
    assert len(loaded.anns) == len(right)


def test_the_splits_of_a_folder_are_edited_apart(mend, local, tmp_path):
    right, wrong = made.two_sets(1)
    for name, boxes in (("gold", right), ("set", wrong)):
        made.coco([one for one in boxes if one.frame < 3], tmp_path / name / "train" / "boxes")
        made.coco([one for one in boxes if one.frame >= 3], tmp_path / name / "valid" / "boxes")
    fixed, _ = mend(tmp_path / "gold", tmp_path / "set")
    assert not local.compare(tmp_path / "gold", fixed).findings


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", [{"image_id": 1, "category_id": 1, "bbox": [10, 10, 40, 40], "score": 0.5}]),
        ("a.csv", "image_id,category_id,x,y,w,h\n10,1,10,10,40,40\n10,1,90,10,40,40\n"),
        (
            "a.json",
            [
                {
                    "image_id": 1,
                    "file_name": "000001.jpg",
                    "category_id": 1,
                    "bbox": [10, 10, 40, 40],
                    "score": 0.5,
                }
            ],
        ),
        (
            "a.json",
            {
                "images": [{"id": 10}],
                "categories": [{"id": 1, "name": "person"}],
                "annotations": [],
            },
        ),
    ],
)
def test_a_set_that_knows_images_by_id_gets_the_right_one(
    mend, local, save, tmp_path, name, content
):
    box = made.Drawn(1, 1, "person", 10, 10, 40, 40, "red", False)
    reference = made.coco([box, box._replace(x=90), box._replace(frame=7)], tmp_path / "gold")
    assert not local.compare(reference, mend(reference, save(name, content))[0]).findings


@pytest.mark.parametrize("on_images", [False, True])
def test_a_new_box_in_coco_names_its_annotator(mend, local, save, on_images):
    def signed(who):
        return [{"rater": who} if on_images == is_image else {} for is_image in (True, False)]

    images = [{"id": who, "file_name": "a.jpg"} | signed(who)[0] for who in (1, 2)[: 1 + on_images]]
    boxes = [
        {"image_id": who if on_images else 1, "category_id": 1, "bbox": [20 * who, 0, 9, 9]}
        | signed(who)[1]
        for who in (1, 2)
    ]
    export = save(
        "a.json", {"images": images, "annotations": boxes, "categories": [{"id": 1, "name": "car"}]}
    )
    reference = sized_set(
        *((name, "car", (x, 0, x + 9, 9)) for name in ("a.jpg", "b.jpg") for x in (20, 40))
    )
    team = {"by": "annotator"}
    assert len(mend(reference, export, team, annotator_field="rater")[1].needs_person) == 2
    fixed, _ = mend(reference, export, team, {"annotator": 2}, annotator_field="rater")
    assert not local.compare(reference, fixed, annotator_field="rater", **team).findings
    assert len(boxscore.read(fixed, annotator_field="rater", annotator=2)) == 4
