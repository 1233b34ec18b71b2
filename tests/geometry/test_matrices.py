import numpy as np
import pytest

from boxscore import InvalidBoxError
from boxscore.core.vocabulary import METRICS, supported
from tests import boxes


def expected_entries(matrix, threshold=None, top_k=None):
    entries = []
    for row, scores in enumerate(matrix):
        columns = np.argsort(-scores, kind="stable") if top_k else np.arange(len(scores))
        kept = columns[scores[columns] >= (-9 if threshold is None else threshold) - 1e-9]
        entries += [(row, column, scores[column]) for column in kept[:top_k]]
    return entries


@pytest.mark.parametrize("format", boxes.BOX_FORMATS)
def test_each_cell_is_the_score_of_its_pair(scorer, format):
    pred, target = boxes.everyday(131, format), boxes.everyday(270, format, seed=1)
    metrics = supported(METRICS, format)
    everything = pred.repeat(len(target), 0), np.tile(target, (len(pred), 1))
    pairs = scorer.score(*everything, format=format, metrics=metrics, nwd_scale=40).scores
    for metric in metrics:
        matrix = scorer.score_matrix(pred, target, format=format, metric=metric, nwd_scale=40)
        np.testing.assert_allclose(matrix, pairs[metric].reshape(131, 270), rtol=0, atol=1e-12)


@pytest.mark.parametrize("metric", ["iou", "diou"])
@pytest.mark.parametrize(
    "search",
    [
        {"threshold": 0.5},
        {"threshold": 0},
        {"top_k": 1},
        {"top_k": 7},
        {"top_k": 400},
        {"threshold": 0.6, "top_k": 5},
    ],
    ids=str,
)
def test_the_sparse_form_picks_from_the_dense_one(scorer, metric, search):
    # On a grid, many scores tie.
    pred, target = np.random.default_rng(0).integers(0, 6, (2, 300, 4))
    matrix = scorer.score_matrix(pred, target, format="xywh", metric=metric)
    found = scorer.score_sparse(pred, target, format="xywh", metric=metric, **search)
    assert list(zip(*found, strict=True)) == expected_entries(matrix, **search)


def test_invalid_boxes(scorer):
    pred, target = boxes.everyday(6), boxes.everyday(9, seed=1)
    pred[4, 0], target[2, 3], target[7, 0] = np.inf, -5, np.nan
    with pytest.raises(InvalidBoxError, match=r"target\[2\] has a negative height"):
        scorer.score_matrix(pred[:4], target, format="xyxy")
    options = {"format": "xyxy", "metric": "giou", "on_invalid": "nan"}
    matrix = scorer.score_matrix(pred, target, **options)
    invalid = np.zeros((6, 9), bool)
    invalid[4] = invalid[:, [2, 7]] = True
    assert (np.isnan(matrix) == invalid).all()
    found = scorer.score_sparse(pred, target, top_k=8, **options)
    np.testing.assert_allclose(np.transpose(found), expected_entries(matrix, top_k=8), 0, 1e-12)


@pytest.mark.parametrize(("rows", "columns"), [(0, 3), (3, 0), (0, 0)])
def test_an_empty_side(scorer, rows, columns):
    pred, target = boxes.everyday(rows), boxes.everyday(columns)
    assert scorer.score_matrix(pred, target, format="xyxy").shape == (rows, columns)
    for search in ({"top_k": 2}, {"threshold": 0}):
        assert len(scorer.score_sparse(pred, target, format="xyxy", **search).rows) == 0
