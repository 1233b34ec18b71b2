import numpy as np
import pytest

from boxscore import read
from boxscore.errors import AnnotationError
from tests.qa.joining import align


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
    assert align(sets["1"], sets["2"], common_images_only=True).images.name == ["a.jpg"]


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
    boxes = align(annotations, annotations).candidate.coordinates
    np.testing.assert_allclose(boxes, [[0, 50, 60, 40, -90]], atol=1e-12)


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
        ({"image": "b.jpg"}, 'no "data"'),
        ({"data": {"left": "b.jpg", "right": "c.jpg"}}, "cannot tell the image"),
    ],
)
def test_faults_are_placed(save, second, message):
    with pytest.raises(AnnotationError, match=f"task 2.*{message}"):
        read(save("a.json", [task("a.jpg"), second]))


def test_json_min_reads_like_the_full_export(save):
    size = {"original_width": 200, "original_height": 100}
    place = {"x": 10, "y": 20, "width": 30, "height": 40, "rotation": 0} | size
    one = {"id": 7, "image": "a.jpg", "data": "a note", "annotation_id": 1, "annotator": 1}
    records = [
        one | {"bbox": [place], "kind": [place | {"labels": ["bus"]}], "text": ["stop"]},
        one | {"annotator": 2, "dots": [{"x": 1, "y": 1, "width": 1} | size]},
        {"id": 8, "image": "b.jpg", "annotator": "{}", "annotation_id": None},
    ]
    export = read(save("min.json", records))
    assert (export.images, export.skipped) == (["a.jpg", "b.jpg"], {"keypoint": 1})
    assert {name: one.class_counts for name, one in export.split().items()} == {
        "1": {"bus": 1},
        "2": {"bus": 0},
    }


@pytest.mark.parametrize("whole_tasks", [False, True])
def test_a_target_storage_is_one_export(save, whole_tasks):
    for id, (image, user) in enumerate([("a.jpg", 1), ("b.jpg", 1), ("c.jpg", 2)], 8):
        done = work({"id": user}, box("r") | {"from_name": "label"})
        stored = done | {"task": {"id": id, "data": {"image": image}}}
        path = (
            save(f"out/{id}.json", task(image, done)) if whole_tasks else save(f"out/{id}", stored)
        )
    assert read(path.parent, annotator=1).images == ["a.jpg", "b.jpg"]


def test_ground_truth_is_a_choice_among_peoples_work(save):
    marked = work(1, box("true"), ground_truth=True, updated_at="2024-03")
    tasks = [task("a.jpg", marked, work(1, box("own"))), task("b.jpg", work(1, box("other")))]
    export = read(save("a.json", [*tasks, task("c.jpg", marked)]))
    assert export.by("ground-truth").images == ["a.jpg", "c.jpg"]
    assert export.by("ground-truth").ids.tolist() == ["true", "true"]
    assert export.by(1).ids.tolist() == export.by("all").ids.tolist() == ["own", "other", "true"]
    assert (list(export.split()), len(align(export, export).candidate)) == (["1"], 3)


@pytest.mark.parametrize(
    ("data", "places"),
    [
        ({"left": "a.jpg", "right": "b.jpg"}, [{"to_name": "right"}, {"to_name": "left"}]),
        ({"pages": ["a.jpg", "b.jpg"]}, [{"item_index": 1}, {"item_index": 0}]),
    ],
)
def test_a_region_is_on_its_own_picture(save, data, places):
    results = [box(id) | place for id, place in zip("ba", places, strict=True)]
    export = read(save("a.json", [{"data": data, "annotations": [work(1, *results)]}]))
    assert [export.images[at] for at in export.image] == ["b.jpg", "a.jpg"]


def test_what_controls_say_of_one_region_is_one_box(save):
    shape = {"id": "r", "type": "rectangle", "from_name": "box", "value": box("r")["value"].copy()}
    del shape["value"]["rectanglelabels"]
    choice = {"id": "r", "type": "choices", "value": {"choices": ["van"]}}
    twice = [box("s", name) | {"from_name": name} for name in ("red", "car")]
    one_id_for_all = [box("same", x=x) for x in (1, 2)]
    export = read(save("a.json", [task("a.jpg", work(1, shape, choice, *twice, *one_id_for_all))]))
    assert (export.class_counts, export.skipped) == ({"van": 1, "car+red": 1, "car": 2}, {})


def test_a_turned_box_with_negative_sides_is_where_it_is_drawn(save):
    results = box("a", rotation=90), box("b", x=-10, y=80, width=-30, height=-40, rotation=90)
    export = read(save("a.json", [task("a.jpg", work(1, *results))]))
    np.testing.assert_allclose(*align(export, export).candidate.coordinates, atol=1e-12)
