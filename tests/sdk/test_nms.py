"""NMS gives what the plain loop over a full matrix gives, through every client."""

import numpy as np
import pytest
import torch

from boxscore import DeadlineExceededError, InvalidBoxError, InvalidRequestError, TooLargeError
from boxscore.core import limits
from boxscore.core.layouts import width_of
from boxscore.core.nms import nms_job, nms_options
from boxscore.core.options import matrix_options
from boxscore.core.search_bounds import search_intervals
from boxscore.core.vocabulary import BOX_FORMATS, METRICS, supported
from boxscore_server.engine import nms
from boxscore_server.engine.cpu import suppression
from tests import boxes, layouts
from tests.boxes import UPRIGHT
from tests.layouts import detections

THRESHOLDS = (-1, -0.4, 0, 1e-9, 0.1, 0.25, 0.5, 0.9, 1)
THREE = [[0, 0, 10, 10], [1, 1, 11, 11], [20, 20, 30, 30]]


def brute_force(matrix, scores, threshold, groups=None):
    drops = matrix > threshold
    if groups is not None:
        drops &= groups[:, None] == groups
    kept, is_dropped = [], np.zeros(len(scores), bool)
    for box in np.argsort(-scores, kind="stable").tolist():
        if not is_dropped[box]:
            kept.append(box)
            is_dropped |= drops[:, box]
    return kept


def assert_as_brute_force(client, found, scores, format, metric, thresholds, groups=None):
    options = {"format": format, "metric": metric}
    matrix = client.score_matrix(*[found.astype(float)] * 2, **options)
    for threshold in thresholds:
        kept = client.nms(found, scores, threshold=threshold, groups=groups, **options)
        assert kept.dtype == np.int64
        assert kept.tolist() == brute_force(matrix, scores, threshold, groups), (metric, threshold)


@pytest.mark.parametrize("format", BOX_FORMATS)
def test_every_metric_and_threshold(local, format):
    for seed, metric in enumerate(supported(METRICS, format)):
        found, scores = detections(600, format, seed)
        for groups in (None, np.arange(600) % 3 - 1):
            assert_as_brute_force(local, found, scores, format, metric, THRESHOLDS, groups)
        with_areas = detections(300, format, seed, flat=False)
        assert_as_brute_force(local, *with_areas, format, metric, THRESHOLDS)


@pytest.mark.parametrize("count", [1, 2, 15, 16, 17, 33, 256, 257])
def test_every_size_of_tree(local, count):
    assert_as_brute_force(local, *detections(count, flat=False), "xyxy", "iou", [0, 0.3])


@pytest.mark.parametrize("format", UPRIGHT)
def test_hostile_boxes_with_their_own_score_as_the_threshold(local, format):
    for name, sides in boxes.hostile(12, format).items():
        for pair in np.stack(sides, axis=1):
            iou = local.score(pair[1], pair[0], format=format).scores["iou"][0]
            for threshold, kept in ((iou, [0, 1]), (np.nextafter(iou, -1), [0])):
                found = local.nms(pair, [2, 1], format=format, threshold=threshold)
                assert found.tolist() == kept, (name, pair)


@pytest.mark.parametrize("format", ["xywh", "cxcywh", "cxcywhr", "cxcyczlwhr"])
def test_scenes_of_extreme_numbers(local, format):
    random = np.random.default_rng(0)
    extremes = [0, 5e-324, 1e-300, 1e-31, 1e-29, 1e-15, 1, 1 + 2**-52, 3, 90, 1e7, 4e14, 1e15]
    for metric in supported(METRICS, format) * 4:
        numbers = random.choice(extremes, random.integers(2, 8))
        found = random.choice(numbers, (random.integers(1, 200), width_of(format)))
        found[:, :2] *= random.choice([-1, 1], found[:, :2].shape)
        scores = random.random(len(found))
        assert_as_brute_force(local, found, scores, format, metric, THRESHOLDS)


@pytest.mark.parametrize("format", UPRIGHT)
def test_the_fast_path_gives_the_intervals_of_a_search(format):
    found, _ = detections(200, format, flat=False)
    fast = nms._plain_intervals(found, nms_options(format, threshold=0.3))
    usual = search_intervals(found, matrix_options(format, threshold=0.3))
    assert (fast[0] <= usual[0]).all()
    assert (fast[1] >= usual[1]).all()
    np.testing.assert_allclose(fast, usual, atol=1e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_client(client, dtype):
    found, scores = (array.astype(dtype) for array in detections(300, "cxcywhr"))
    for groups in (None, np.arange(300) % 4):
        assert_as_brute_force(client, found, scores, "cxcywhr", "ios", [0.4], groups)
    assert_as_brute_force(client, *detections(200, "cxcyczlwhr"), "cxcyczlwhr", "diou", [0.1])
    assert client.nms(THREE, [0.8, 0.9, 0.7], format="xyxy").tolist() == [1, 2]
    assert client.nms([], [], format="xyxy", groups=[]).tolist() == []
    far = {"format": "xyxy", "metric": "nwd", "nwd_scale": 1000}
    assert client.nms(THREE, [0.8, 0.9, 0.7], **far).tolist() == [1]


def test_scores_are_ranked_by_all_their_bits(local):
    random = np.random.default_rng(0)
    close = 1 + random.integers(0, 50, 500) * 2.0**-52
    scores = random.permutation([*close, *-close, *[0.0, -0.0, np.inf, -np.inf, 5e-324] * 4])
    kept = local.nms(np.zeros((len(scores), 4)), scores, format="xyxy")
    assert kept.tolist() == np.argsort(-scores, kind="stable").tolist()


@pytest.mark.parametrize(
    "groups",
    [
        ["car", "bus", "car"],
        [2**40, 2**40 + 2**32, 2**40],
        [2**63 + 1, 2**63, 2**63 + 1],
        [2**63 + 1, 2**63, np.uint64(2**63 + 1)],
        [1, "1", 1],
        np.array(["car", "bus", "car"]),
        list(torch.tensor([3, 4, 3])),
        [0.5, 0.25, 0.5],
        [b"a", b"a\0", b"a"],
        [True, False, True],
        [None, "bus", None],
        torch.tensor([3, 4, 3], dtype=torch.bfloat16),
    ],
    ids=str,
)
def test_a_group_is_any_number_or_name(local, groups):
    scores = torch.tensor([3.0, 2, 1], requires_grad=True).half()
    assert local.nms([THREE[0]] * 3, scores, format="xyxy", groups=groups).tolist() == [0, 1]


@pytest.mark.parametrize("other", [-1, 0, 0.5])
def test_large_ids_stay_apart_beside_a_number_of_another_type(client, other):
    groups = [2**63, 2**63 + 1, other]
    assert client.nms([THREE[0]] * 3, [3, 2, 1], format="xyxy", groups=groups).tolist() == [0, 1, 2]


def test_an_invalid_box_or_score_is_named(client):
    for box, cause in (([9, 0, 1, 6], "negative width"), ([0, 0, np.nan, 1], "NaN")):
        with pytest.raises(InvalidBoxError, match=rf"boxes\[3\] has .*{cause}"):
            client.nms([*THREE, box], [1, 2, 3, 4], format="xyxy")
    for scores in ([1, np.nan, 3], [1, None, 3], np.ma.array([1, 2, 3], mask=[0, 1, 0])):
        with pytest.raises(InvalidBoxError, match=r"scores\[1\] is NaN") as caught:
            client.nms(THREE, scores, format="xyxy")
        assert (caught.value.side, caught.value.index) == ("scores", 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scores": [1, 2]}, "3 boxes and 2 scores"),
        ({"scores": [[1], [2], [3]]}, r"scores has the shape \(3, 1\)"),
        ({"scores": ["a", "b", "c"]}, "scores are numbers"),
        ({"groups": []}, "3 boxes and 0 groups"),
        ({"groups": [1, np.nan, 2]}, r"groups\[1\] is NaN"),
        ({"groups": [{}, {}, {}]}, "groups must be numbers or names"),
        ({"threshold": 50}, "threshold is 50; use a number from -1 to 1"),
        ({"threshold": [0.5]}, "wrong type"),
        ({"metric": "log_iou"}, "metric is 'log_iou'"),
        ({"format": "cxcywhr"}, r"boxes has the shape \(3, 4\)"),
    ],
)
def test_a_wrong_argument_is_named(local, change, message):
    with pytest.raises(InvalidRequestError, match=message):
        local.nms(**{"boxes": THREE, "scores": [1, 2, 3], "format": "xyxy"} | change)


@pytest.fixture
def steps_a_box(local, monkeypatch):
    kernel, counts = suppression.suppress(), []

    def counting(*arguments):
        *_, steps = outcome = kernel(*arguments)
        counts.append(steps)
        return outcome

    def measure(found, format="xywh", **options):
        counts.clear()
        local.nms(found, np.random.default_rng(0).random(len(found)), format=format, **options)
        return sum(counts) / len(found)

    monkeypatch.setattr(suppression, "suppress", lambda: counting)
    return measure


SCENES = layouts.AWKWARD_LAYOUTS | {
    "plain": lambda found: found,
    "one pile": lambda found: found * [1e-4, 1e-4, 0.2, 0.2] + [0, 0, 50, 50],
    "one box": lambda found: found * 0 + 5,
    "a few huge boxes": layouts.changed(slice(0, None, 100), factor=[1, 1, 300, 300]),
    "every size": lambda found: found * 2.0 ** -(np.arange(len(found))[:, None] % 40),
}


@pytest.mark.parametrize("metric", ["iou", "ios"])
@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.slow
def test_the_work_grows_with_the_boxes(steps_a_box, scene, metric):
    assert 0 < steps_a_box(SCENES[scene](layouts.spread_out(60_000)), metric=metric) < 40


@pytest.mark.parametrize("groups", [7, 600, 60_000])
def test_the_work_does_not_grow_with_the_groups(steps_a_box, groups):
    pile = SCENES["one pile"](layouts.spread_out(60_000))
    assert 0 < steps_a_box(pile, groups=np.arange(60_000) % groups * 30_011) < 10


def test_a_tower_of_3d_boxes_is_sorted_by_height(steps_a_box):
    tower = np.tile([0.0, 0, 0, 4, 2, 1, 30], (60_000, 1))
    tower[:, 2] = np.random.default_rng(0).uniform(0, 6000, len(tower))
    assert 0 < steps_a_box(tower, "cxcyczlwhr") < 10


def needles(count):
    """Thin boxes through one point, which are all near each other and are all kept."""
    return np.column_stack([np.tile([0, 0, 1e3, 1e-4], (count, 1)), np.arange(count) * 90 / count])


def test_a_long_job_goes_on_where_it_paused(local):
    found, scores = needles(1700), np.zeros(1700)
    assert len(found) ** 2 / 2 > suppression.STEPS_PER_CALL
    found[-100:] = found[:100]
    assert local.nms(found, scores, format="cxcywhr").tolist() == list(range(1600))


def test_a_long_job_can_be_stopped():
    job = nms_job(needles(20_000), np.zeros(20_000), None, nms_options("cxcywhr"))
    job.stop_check = lambda: 1 / 0
    with pytest.raises(ZeroDivisionError):
        nms.suppress(job)


def test_a_long_job_ends_at_its_deadline(client):
    with pytest.raises(DeadlineExceededError):
        client.nms(needles(20_000), np.zeros(20_000), format="cxcywhr", timeout=0.05)


def test_the_limits(local, remote, monkeypatch):
    monkeypatch.setattr(limits, "NMS_STEPS", 1000)
    with pytest.raises(TooLargeError, match="over 1,000 steps"):
        local.nms(needles(3000), np.zeros(3000), format="cxcywhr")
    monkeypatch.setattr(limits, "REQUEST_PAIRS", 2)
    with pytest.raises(TooLargeError, match="3 boxes for NMS is over the limit of 2"):
        remote.nms(THREE, [1, 2, 3], format="xyxy")
    assert len(local.nms(THREE, [1, 2, 3], format="xyxy")) == 2
