from xml.etree import ElementTree

import numpy as np
import pytest

from boxscore import read
from boxscore.errors import AnnotationError
from tests.qa.joining import align


def in_order(side):
    order = np.lexsort([*side.coordinates[:, :4].round().T, side.label, side.image])
    return np.column_stack([side.image, side.label, side.coordinates])[order]


@pytest.mark.parametrize(
    ("reference", "candidate", "count"),
    [
        *(
            ("voc100/coco-a.json", f"voc100/{name}", 273)
            for name in ("coco-b.json", "cvat.xml", "voc", "yolo", "openimages.csv", "labelme")
        ),
        ("rotated-three-ways/cvat.xml", "rotated-three-ways/label-studio.json", 2),
        ("rotated-three-ways/cvat.xml", "rotated-three-ways/yolo", 2),
        ("yolo-obb-welds", "yolo-obb-welds/test/labels", 255),
    ],
)
def test_exports_of_the_same_boxes_agree(corpus, reference, candidate, count):
    joined = align(read(corpus / reference), read(corpus / candidate))
    ours, theirs = in_order(joined.reference), in_order(joined.candidate)
    ours[:, 6:] %= 360
    theirs[:, 6:] %= 360
    assert len(ours) == count
    np.testing.assert_allclose(ours, theirs, atol=0.01)


@pytest.mark.parametrize(
    ("path", "images", "boxes", "skipped"),
    [
        ("coco-val100/instances_val2014_100.json", 100, 839, {}),
        ("roboflow-cells/_annotations.coco.json", 99, 235, {}),
        ("label-studio/rotated.json", 1329, 3094, {"draft": 1}),
        ("label-studio/sdk-obb.json", 3, 25, {}),
        ("label-studio/sdk-mixed.json", 1, 1, {"polygon": 1, "keypoint": 2}),
        ("yolo-obb-welds", 122, 255, {}),
        ("odd/voc-with-parts.xml", 1, 2, {}),
        ("odd/openimages-groups.csv", 1, 1, {}),
        ("odd/yolo-segments", 1, 3, {}),
    ],
)
def test_counts(corpus, path, images, boxes, skipped):
    annotations = read(corpus / path)
    assert (len(annotations.images), len(annotations)) == (images, boxes)
    assert annotations.skipped == skipped


def test_a_gold_subset_leaves_other_images_unscored(corpus):
    joined = align(read(corpus / "bccd/Annotations"), read(corpus / "bccd/test.csv"))
    assert joined.candidate_images_not_scored == 271


def test_classes_on_one_side_are_named(corpus):
    folder = corpus / "cvat-street"
    joined = align(read(folder / "annotations.xml"), read(folder / "instances.json"))
    assert joined.reference.own_classes == ["Building", "Road", "Roof"]


def test_annotators_who_share_an_address_stay_apart(corpus):
    export = read(corpus / "label-studio/three-annotators.json")
    assert {name: len(one) for name, one in export.split().items()} == {"1": 30, "2": 30, "3": 31}
    with pytest.raises(AnnotationError, match="fits several"):
        export.by("user@example.com")


def test_a_video_has_the_boxes_that_are_not_outside(corpus):
    path = corpus / "odd/cvat-video.xml"
    shown = [one.attrib for one in ElementTree.parse(path).iter("box") if one.get("outside") == "0"]
    video = read(path)
    found = zip(video.image.tolist(), video.boxes[:, 0].tolist(), strict=True)
    assert shown
    assert sorted((video.images[at], left) for at, left in found) == sorted(
        (f"frame_{int(one['frame']):06}", float(one["xtl"])) for one in shown
    )
