import numpy as np
import pytest

from boxscore.errors import AnnotationError
from boxscore.qa.alignment import align
from boxscore.qa.formats import read


def box(id, label="car", **value):
    place = {"x": 10, "y": 20, "width": 30, "height": 40, "rectanglelabels": [label]}
    size = {"original_width": 200, "original_height": 100}
    return {"id": id, "type": "rectanglelabels", "value": place | value, **size}


def work(user, *results, **fields):
    return {"completed_by": user, "result": results, **fields}


def task(image, *annotations, **fields):
    return {"data": {"image": image}, "annotations": annotations, **fields}


@pytest.fixture
def export(save):
    model = {"model_version": "v2", "score": 0.5, "result": [box("p")]}
    second = {"id": 2, "email": "two@example.com"}
    tasks = [
        task("a.jpg", work(second, box("b")), work(1, box("a")), predictions=[model]),
        task("b.jpg", work(1), work(2, box("c"), was_cancelled=True), drafts=[work(2, box("d"))]),
        task("c.jpg", work(2, box("e"), {"type": "polygonlabels"})),
    ]
    return save("export.json", tasks)


def test_each_annotator_has_only_the_images_that_they_did(export):
    annotations = read(export)
    assert annotations.skipped == {"cancelled annotation": 1, "draft": 1, "polygon": 1}
    sets = annotations.split()
    assert {name: (one.images, one.ids.tolist()) for name, one in sets.items()} == {
        "1": (["a.jpg", "b.jpg"], ["a"]),
        "2": (["a.jpg", "c.jpg"], ["b", "e"]),
    }
    assert "polygon" not in sets["1"].skipped
    assert align(sets["1"], sets["2"], common_images_only=True).images == ["a.jpg"]


@pytest.mark.parametrize(
    ("choice", "first_id"),
    [(1, "a"), ("two@example.com", "b"), ("predictions", "p"), ("predictions:v2", "p")],
)
def test_choosing(export, choice, first_id):
    assert read(export, annotator=choice).ids[0] == first_id


def test_a_choice_is_needed_and_the_choices_are_listed(export):
    with pytest.raises(AnnotationError, match=r"predictions:v2.*--candidate-annotator"):
        align(read(export, annotator=1), read(export))
    with pytest.raises(AnnotationError, match=r"'3' is not among.*two@example\.com"):
        read(export, annotator=3)
    with pytest.raises(AnnotationError, match=r"several people annotated 'a\.jpg'"):
        read(export, annotator="all")


def test_work_that_was_shared_out_can_be_taken_together(save):
    tasks = [task("a.jpg", work(1, box("a"))), task("b.jpg"), task("c.jpg", work(2, box("c")))]
    together = read(save("a.json", tasks), annotator="all")
    assert (together.images, together.image.tolist()) == (["a.jpg", "c.jpg"], [0, 1])


def test_the_latest_of_one_persons_versions_counts(save):
    versions = work(1, box("new"), updated_at="2024-02"), work(1, box("old"), updated_at="2024-01")
    annotations = read(save("a.json", [task("a.jpg", *versions)]))
    assert annotations.ids.tolist() == ["new"]
    assert annotations.skipped == {"earlier version of an annotation": 1}


def test_rotation_is_about_the_corner_in_pixels(save):
    annotations = read(save("a.json", [task("a.jpg", work(1, box("a", rotation=90)))]))
    np.testing.assert_allclose(annotations.boxes, [[0, 50, 60, 40, -90]], atol=1e-12)


def test_a_rectangle_with_separate_labels_and_no_size(save):
    place = {"x": 10, "y": 20, "width": 40, "height": 80}
    shape = {"id": "r", "type": "rectangle", "value": place}
    label = {"id": "r", "type": "labels", "value": place | {"labels": ["bus"]}}
    annotations = read(save("a.json", [task("a.jpg", work(1, shape, label))]))
    assert (annotations.classes, annotations.skipped, annotations.normalized) == (["bus"], {}, True)
    assert annotations.boxes.tolist() == [[0.1, 0.2, 0.5, 1]]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (task("b.jpg", work(1, box("a", width=None))), "result 1: needs x, y, width"),
        ({"image": "b.jpg", "annotation_id": 1}, "JSON-MIN"),
        ({"data": {"left": "b.jpg", "right": "c.jpg"}}, "cannot tell the image"),
    ],
)
def test_faults_are_placed(save, second, message):
    with pytest.raises(AnnotationError, match=f"task 2.*{message}"):
        read(save("a.json", [task("a.jpg"), second]))
