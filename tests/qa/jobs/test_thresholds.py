"""The totals at other thresholds are those of whole comparisons, though most boxes skip those."""

import threading

import numpy as np
import pytest

from boxscore import AnnotationSet, TooLargeError
from boxscore.qa.alignment.matcher import Deferred
from boxscore.qa.jobs.compare_thresholds import THRESHOLDS
from tests.qa.scenes import set_of

IMAGES = 150


def tangled_sets(seed, rotated):
    """Lone boxes among repeats, crowds, invalid and optional boxes, and repeated track ids."""
    random = np.random.default_rng(seed)
    count = 4 * IMAGES
    image, label = random.integers(IMAGES, size=count), random.choice(3, count, p=[0.8, 0.17, 0.03])
    boxes = random.integers([0, 0, 15, 15, 0], [120, 120, 60, 60, 90], (count, 5)).astype(float)
    boxes[:, 4] *= rotated
    boxes[random.random(count) < 0.03, 2] = -1
    sets = []
    for copies, spread in ((0.9, 0.7), (1.0, 1.5)):
        rows = np.arange(count).repeat(random.poisson(copies, count))
        moves = random.normal(0, spread, (len(rows), 5)) * [1, 1, 1, 1, 0]
        moves[boxes[rows, 2] < 0] = 0
        sets.append(
            AnnotationSet.from_arrays(
                image[rows],
                np.array(["car", "bus", "zone"])[label[rows]],
                boxes[rows] + moves,
                format="cxcywhr",
                crowd=random.random(len(rows)) < 0.04,
                tracks=random.integers(6, size=len(rows)) if seed % 2 else None,
                all_images=range(IMAGES),
            )
        )
    is_optional = random.random(len(sets[0])) < 0.04
    return AnnotationSet(sets[0].dataset.with_boxes(is_optional=is_optional)), sets[1]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("rotated", [False, True])
@pytest.mark.parametrize(
    ("matching", "counting"),
    [
        ({}, {}),
        ({"iou": 0.75}, {}),
        ({"iou": 0.3, "edge_tolerance": 2}, {"min_size": 20, "ignore_classes": "zone"}),
    ],
    ids=str,
)
def test_the_totals_at_a_threshold_are_those_of_a_comparison_at_it(
    local, seed, rotated, matching, counting
):
    sets = tangled_sets(seed, rotated)
    expected = {iou: local.compare(*sets, iou=iou, **counting).totals for iou in THRESHOLDS}
    assert len({one.tp for one in expected.values()}) == 3
    assert local.compare(*sets, **matching, **counting).thresholds == expected


def test_a_repeat_does_not_count_though_it_is_under_the_threshold_itself(client):
    gold = set_of([("a", "car", (0, 0, 100, 10)), ("a", "car", (0, 0, 110, 10))])
    totals = client.compare(gold, set_of([("a", "car", (0, 0, 76, 10))])).thresholds[0.75]
    assert (totals.tp, totals.fp, totals.fn) == (1, 0, 0)


def test_piles_that_are_over_the_limit_only_below_the_thresholds_are_counted(local, remote):
    piles = set_of([("a", f"class {at}", (0, 0, (45, 100)[at % 2], 10)) for at in range(2100)])
    for client in (local, remote):
        with pytest.raises(TooLargeError):
            client.compare(piles, piles, iou=0.4)
        totals = client.compare(piles, piles, iou=0.6).thresholds.values()
        assert [one.tp for one in totals] == [2100] * 3


def test_the_deferred_work_of_two_threads_does_not_take_turns():
    both_have_started, results = threading.Barrier(2, timeout=60), []

    def work():
        results.append(Deferred(lambda _: both_have_started.wait(), None, now=True).value)

    other = threading.Thread(target=work)
    other.start()
    work()
    other.join()
    assert sorted(results) == [0, 1]
