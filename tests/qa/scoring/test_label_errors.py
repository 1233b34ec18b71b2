"""How `check` weighs the ways in which a model disagrees with a set."""

import numpy as np
import pytest

from benchmarks.spoiling import possible_errors, ranking_precision, spoil
from boxscore import AnnotationSet, read
from tests.qa.scenes import jittered, scattered, set_of

BOX = np.array([100, 100, 150, 200.0])
RIGHT = np.array([1, 0, 1, 0])


def agreeing(images=200):
    """Rows for a set and for a model that agree on one box in each image."""
    fitted = jittered(np.tile(BOX, (images, 1)), 0.02)
    return (
        [(f"{at}", "person", BOX) for at in range(images)],
        [(f"{at}", "person", box) for at, box in enumerate(fitted)],
    )


def findings_on(image, client, boxes, predictions, confidences=None):
    model = set_of(predictions, confidences=confidences or [0.9] * len(predictions))
    report = client.check(set_of(boxes), model, min_suspicion=0)
    return [(one.kind, one.suspicion) for one in report.findings if one.image == image]


def test_a_model_that_fits_badly_is_still_believed_on_a_missing_box(local):
    boxes, predictions = agreeing()
    predictions.append(("0", "person", BOX + 400 * RIGHT))
    ((_, trusted),) = findings_on("0", local, boxes, predictions)
    boxes[100:] = [(image, label, box + 25 * RIGHT) for image, label, box in boxes[100:]]
    ((kind, suspicion),) = findings_on("0", local, boxes, predictions)
    assert kind == "missing"
    assert suspicion > trusted / 2
    assert suspicion > 5 * findings_on("150", local, boxes, predictions)[0][1]


@pytest.mark.parametrize("usual", ["smaller", "shifted"])
def test_the_rarer_way_to_be_misplaced_is_the_more_suspect(local, usual):
    changes = {"smaller": (0, 0, 0, -65), "shifted": (25, 0, 25, 0)}
    common, (rare,) = changes.pop(usual), changes.values()
    boxes, predictions = agreeing()
    boxes[:40] = [(image, label, box + common) for image, label, box in boxes[:40]]
    boxes[40] = ("40", "person", BOX + rare)
    (first,), (second,) = (findings_on(at, local, boxes, predictions) for at in ("40", "0"))
    assert first[0] == second[0] == "misplaced"
    assert first[1] > 2 * second[1]


def test_a_box_beside_a_detected_one_is_less_suspect_than_one_far_from_any(local):
    boxes, predictions = agreeing()
    boxes += [("0", "person", BOX + 25 * RIGHT), ("1", "person", BOX + 400 * RIGHT)]
    (beside,), (alone,) = (findings_on(at, local, boxes, predictions) for at in "01")
    assert beside[0] == alone[0] == "extra"
    assert alone[1] > 2 * beside[1]


def test_a_box_that_fits_tightly_is_not_blamed_for_its_missing_neighbour(local):
    boxes, predictions = agreeing()
    predictions.append(("0", "person", BOX + 30 * RIGHT))
    found = findings_on("0", local, boxes, predictions, [0.9] * 200 + [0.95])
    assert [kind for kind, _ in found] == ["missing"]


def test_a_prediction_on_two_boxes_is_in_one_finding(local):
    boxes, predictions = agreeing()
    boxes[:1] = [("0", "person", BOX + step * RIGHT) for step in (-10, 13)]
    assert [kind for kind, _ in findings_on("0", local, boxes, predictions)] == ["misplaced"]


@pytest.mark.parametrize("images", [50, 2500])  # The fit takes a sample of the larger set.
def test_the_order_of_boxes_has_no_effect(local, images):
    random = np.random.default_rng(0)
    image, label, boxes = scattered(images)
    # Some boxes have no prediction and some have several, and many confidences are equal.
    rows = random.integers(len(image), size=2 * len(image))
    guesses, confidence = jittered(boxes[rows], 0.12), random.integers(1, 4, len(rows)) / 4
    guessed_label = np.where(random.random(len(rows)) < 0.1, 0, label[rows])

    def suspicions(box_order, prediction_order):
        annotations = AnnotationSet.from_arrays(
            image[box_order], label[box_order], boxes[box_order], format="xyxy"
        )
        model = AnnotationSet.from_arrays(
            image[rows][prediction_order],
            guessed_label[prediction_order],
            guesses[prediction_order],
            format="xyxy",
            confidences=confidence[prediction_order],
        )
        return {
            (one.image, one.kind, one.candidate_box, one.reference_box): one.suspicion
            for one in local.check(annotations, model, min_suspicion=0).findings
        }

    in_order = suspicions(np.arange(len(image)), np.arange(len(rows)))
    assert {key[1] for key in in_order} >= {"missing", "extra", "misplaced", "wrong_label"}
    assert all(0 <= suspicion <= 1 for suspicion in in_order.values())
    shuffled = suspicions(random.permutation(len(image)), random.permutation(len(rows)))
    assert shuffled == pytest.approx(in_order, abs=1e-6)


def test_spoiled_pedestrians_rank_first(local, corpus):
    """The method was developed on half of these images, so this only guards against a setback."""
    clean, model = (read(corpus / f"pedestrians/{name}.csv") for name in ("labels", "predictions"))
    draws = []
    for seed in range(32):
        spoiled, errors = spoil(clean, seed)
        ranked = local.check(spoiled, model).worst_images(None)
        suspicion = {one.image: one.suspicion for one in ranked}
        draws.append((np.array([suspicion[name] for name in clean.images]), errors))
    for kinds, least in ((possible_errors(clean), 0.44), (["dropped"], 0.28)):
        assert np.mean([ranking_precision(*draw, kinds) for draw in draws]) > least
