"""An indexed search gives what scoring every pair gives."""

import numpy as np
import pytest

from boxscore import InvalidBoxError, TooLargeError
from boxscore.core import limits
from boxscore.core.options import matrix_options
from boxscore.core.search_bounds import is_bounded, search_intervals
from boxscore.core.vocabulary import METRICS, supported
from boxscore.sdk import sparse, tiling
from boxscore_server.engine.cpu import index, search
from tests import boxes, layouts

THRESHOLDS = (-0.95, -0.5, 0, 1e-8, 0.01, 0.3, 0.5, 0.9, 1)


@pytest.fixture
def always_index(monkeypatch):
    monkeypatch.setattr(search, "INDEX_CELLS", 0)
    monkeypatch.setattr(search, "INDEX_CELLS_PER_BOX", 0)


def scene(count, format="xyxy", seed=0, canvas=300):
    """Sizes of every order, thin and flat boxes, and ties, as boxes on a grid have."""
    random = np.random.default_rng(seed)
    sides = 2 ** random.uniform(0, 5, (count, 2))
    sides[::37] *= random.choice([0, 1e-3, 1, 50], sides[::37].shape)
    xywh = np.hstack([random.uniform(0, canvas, (count, 2)), sides])
    xywh[::2] = xywh[::2].round(-1)
    if format not in boxes.UPRIGHT:
        return boxes.turned(xywh, random.choice([0, 30, 45, 90, 1e9], count), format)
    return boxes.from_xywh(xywh, format)


def from_matrix(matrix, threshold=None, top_k=None):
    ranks = np.argsort(-matrix, 1, kind="stable") if top_k else np.indices(matrix.shape)[1]
    ranked = np.take_along_axis(matrix, ranks, 1)[:, :top_k]
    rows, places = np.nonzero(ranked >= (-9 if threshold is None else threshold - 1e-9))
    return rows, ranks[rows, places], ranked[rows, places]


def assert_as_dense(client, pred, target, format, metric="iou", searches=(), **options):
    options |= {"format": format, "metric": metric}
    matrix = client.score_matrix(pred, target, **options)
    for one in searches:
        found = client.score_sparse(pred, target, **options, **one)
        for ours, theirs in zip(found, from_matrix(matrix, **one), strict=True):
            np.testing.assert_array_equal(ours, theirs, f"{metric} {one}")


@pytest.mark.parametrize("format", boxes.BOX_FORMATS)
def test_every_metric_and_threshold(local, always_index, format):
    pred, target = scene(300, format), scene(500, format, seed=1)
    target[:100] = pred[:100]
    searches = [{"threshold": threshold} for threshold in THRESHOLDS]
    searches += (
        {"top_k": 3},
        {"top_k": 900},
        {"top_k": 2, "threshold": 0.2},
        {"top_k": 40, "threshold": 0},
    )
    for metric in supported(METRICS, format):
        assert_as_dense(local, pred, target, format, metric, searches)


@pytest.mark.parametrize("format", boxes.BOX_FORMATS)
def test_no_box_reaches_less_far_than_it_scores(local, format):
    """Leaves hide an interval that is a little short, so each pair's own score is the bar."""
    cases = [*boxes.hostile(30, format if format in boxes.UPRIGHT else "cxcywh").values()]
    if format not in boxes.UPRIGHT:
        cases = [[boxes.turned(side, side[:, 0] % 90, format) for side in case] for case in cases]
    cases += [boxes.pairs(100, format), (scene(200, format, 2, 30), scene(200, format, 3, 30))]
    pred, target = (np.concatenate(side) for side in zip(*cases, strict=True))
    checked = 0
    for metric, scores in local.score(
        pred, target, format=format, metrics=supported(METRICS, format)
    ).scores.items():
        for *pair, score in zip(pred, target, scores, strict=True):
            if is_bounded(options := matrix_options(format, metric, threshold=score)):
                low, high = search_intervals(np.array(pair), options)
                assert (low <= high[:, ::-1]).all(), (metric, pair)
                checked += 1
    assert checked > len(pred)


@pytest.mark.parametrize("change", ["far off", "tiny", "strays", "on a line", "all alike"])
def test_odd_scenes(local, always_index, change):
    sides = np.array([scene(400, "xywh", seed) for seed in (0, 1)])
    match change:
        case "far off":
            sides[..., :2] += 9e14
        case "tiny":
            sides *= 1e-25
        case "strays":
            sides[:, ::9, :2] *= 1e12
        case "on a line":
            sides[..., 1::2] = 0, 1
        case "all alike":
            sides[:] = 1, 2, 3, 4
    assert_as_dense(local, *sides, "xywh", "iou", [{"threshold": 0.3}, {"top_k": 4}])


def test_invalid_boxes(local, always_index):
    pred, target = scene(200), scene(200, seed=1)
    pred[150, 0], pred[7, 3], target[1, 2], target[90, 1] = np.nan, -np.inf, -50, 1e16
    assert_as_dense(
        local, pred, target, "xyxy", "iou", [{"threshold": 0.1}, {"top_k": 4}], on_invalid="nan"
    )
    with pytest.raises(InvalidBoxError, match=r"pred\[7\]"):
        local.score_sparse(pred, target, format="xyxy", threshold=0.5)


@pytest.fixture
def cells(monkeypatch):
    """The number of cells that the index has left to score, for each search."""
    cells = []

    def pair_leaves(*arguments):
        groups = index.pair_leaves(*arguments)
        cells.append(search.cells_in(groups))
        return groups

    monkeypatch.setattr(search, "pair_leaves", pair_leaves)
    return cells


@pytest.mark.parametrize("search_for", [{"threshold": 0.5}, {"top_k": 1}])
@pytest.mark.parametrize("layout", layouts.AWKWARD_LAYOUTS)
def test_no_layout_of_the_rows_misleads_the_index(local, cells, layout, search_for):
    plain = layouts.spread_out(32_000)
    for both in (plain, layouts.AWKWARD_LAYOUTS[layout](plain.copy())):
        found = local.score_sparse(both, both, format="xywh", **search_for)
        assert (found.scores == 1).sum() == both[:, 2:].all(axis=1).sum()
    assert cells[1] < 3 * cells[0] < 1000 * len(plain)


def test_a_side_with_no_box_that_could_score(local, always_index):
    for sides in ((scene(50), np.zeros((40, 4))), (np.zeros((40, 4)), scene(50))):
        assert_as_dense(local, *sides, "xyxy", "iou", [{"threshold": 0.3}, {"top_k": 4}])


@pytest.mark.parametrize("layout", ["scattered", "on a line"])
@pytest.mark.slow
def test_the_work_grows_with_the_boxes(local, cells, layout):
    cells_a_box = []
    for count in (20_000, 640_000):
        cells.clear()
        both = scene(count, "xywh", canvas=30 * count**0.5) + np.array([0, 0, 1, 1])
        if layout == "on a line":
            both[:, 0], both[:, 1] = np.random.default_rng(0).permutation(count) * 30, 0
        both[::2000, 2:] = 1e4
        found = local.score_sparse(both, both, format="xywh", threshold=0.7)
        assert (found.rows == found.columns).sum() == count
        cells_a_box.append(sum(cells) / count)
    assert 0 < cells_a_box[1] < 1.5 * cells_a_box[0]


def test_the_work_grows_with_the_boxes_that_fill_a_volume(local, cells):
    cells_a_box = []
    for count in (20_000, 160_000):
        cells.clear()
        both = np.tile([0, 0, 0, 4.0, 2, 1.5, 30], (count, 1))
        both[:, :3] = np.random.default_rng(0).uniform(0, 4 * count ** (1 / 3), (count, 3))
        local.score_sparse(both, both, format="cxcyczlwhr", threshold=0.5)
        cells_a_box.append(sum(cells) / count)
    assert 0 < cells_a_box[1] < 1.5 * cells_a_box[0]


@pytest.fixture
def short_sides(monkeypatch):
    monkeypatch.setattr(tiling, "MAX_TILE_SIDE", 1500)
    monkeypatch.setattr(sparse, "MAX_TILE_SIDE", 1500)
    monkeypatch.setattr(sparse, "TILE_SIDE", 1024)


def test_regions_and_their_progress(client, short_sides):
    pred, target = scene(5000, canvas=3000), scene(4000, seed=1, canvas=3000)
    assert_as_dense(
        client, pred, target, "xyxy", "iou", [{"threshold": 0.1}, {"threshold": 0.01, "top_k": 2}]
    )
    steps = []
    client.score_sparse(
        pred, target, format="xyxy", threshold=0.5, progress=lambda *step: steps.append(step)
    )
    assert steps == sorted(steps)
    assert steps[-1] == (20_000_000, 20_000_000)
    target[3210, 2] = np.nan
    with pytest.raises(InvalidBoxError, match=r"target\[3210\]"):
        client.score_sparse(pred, target, format="xyxy", threshold=0.5)


def test_a_pile_is_split_until_each_request_is_within_the_limits(remote):
    pile = np.tile([0.0, 0, 4, 4], (20_000, 1))
    found = remote.score_sparse(pile, pile, format="xyxy", top_k=2)
    assert (found.columns.reshape(-1, 2) == [0, 1]).all()
    assert len(found.rows) == 40_000
    found = remote.score_sparse(pile[:2100], pile[:2100], format="xyxy", threshold=0.5)
    assert (found.rows * 2100 + found.columns == np.arange(2100**2)).all()


def test_a_pile_with_too_many_answers_is_refused(local, monkeypatch):
    monkeypatch.setattr(limits, "CALL_SPARSE_ENTRIES", 1000)
    pile = np.tile([0.0, 0, 4, 4], (100_000, 1))
    with pytest.raises(TooLargeError, match="entries so far"):
        local.score_sparse(pile, pile, format="xyxy", threshold=0.5)
