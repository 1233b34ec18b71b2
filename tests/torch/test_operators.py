import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch

from boxscore import InvalidRequestError
from boxscore.core.layouts import width_of
from boxscore.torch import box_loss, box_scores, pairwise_scores
from boxscore_server.engine import operators
from boxscore_server.engine.cpu import matrix_gradient
from tests import boxes
from tests.torch.cases import CASES, crossed, leaves


@pytest.mark.parametrize(("format", "name"), CASES)
def test_values_and_gradients_are_the_service_s(local, device, format, name):
    cases = [boxes.pairs(200, format)]
    cases += boxes.hostile(10, format).values() if format in boxes.UPRIGHT else []
    sides = [np.concatenate(side) for side in zip(*cases, strict=True)]
    expected = local.score(*sides, format=format, losses=[name], gradients=True)
    pred, target = leaves(sides, device)
    losses = box_loss(pred, target, name, format=format)
    (gradient,) = torch.autograd.grad(losses.sum(), pred)
    assert gradient.isfinite().all()
    np.testing.assert_allclose(losses.numpy(force=True), expected.losses[name], 0, 1e-7)
    np.testing.assert_allclose(gradient[:200].cpu(), expected.gradients[name][:200], 1e-9, 1e-12)


@pytest.mark.parametrize(("format", "name"), [case for case in CASES if case[1] != "ciou"])
def test_both_gradients_match_finite_differences(device, format, name):
    pred, target = boxes.pairs(24, format)
    loss = partial(box_loss, loss=name, format=format)
    overlap = box_scores(*leaves((pred, target), device), format=format)
    pred, target = (side[overlap.numpy(force=True) > 0] for side in (pred, target))
    sides = leaves((pred, target), device)
    assert torch.autograd.gradcheck(loss, sides, atol=1e-7, check_forward_ad=True)


@pytest.mark.parametrize(("rows", "columns"), [(3, 5), (31, 20), (140, 131), (0, 4), (4, 0)])
@pytest.mark.parametrize(
    ("format", "metric"), [("cxcywh", "giou"), ("cxcywhr", "iou"), ("cxcyczlwhr", "diou")]
)
def test_a_matrix_is_its_pairs(device, monkeypatch, format, metric, rows, columns):
    monkeypatch.setattr(matrix_gradient, "CELLS_PER_CHUNK", 1000)
    width = width_of(format)
    sides = (
        crossed(boxes.everyday(2 * rows, format), format).reshape(2, 1, rows, width),
        boxes.everyday(3 * columns, format, seed=1).reshape(3, columns, width),
    )
    pred, target = leaves(sides, device)
    matrix = pairwise_scores(pred, target, metric, format=format)
    pairs = box_scores(pred[..., None, :], target[..., None, :, :], metric, format=format)
    assert matrix.shape == (2, 3, rows, columns)
    torch.testing.assert_close(matrix, pairs)
    weights = torch.linspace(-1, 2, matrix.numel()).to(matrix).view(matrix.shape).mT.contiguous().mT
    found = (torch.autograd.grad(one, (pred, target), weights) for one in (matrix, pairs))
    torch.testing.assert_close(*found)


@pytest.mark.parametrize("weighting", ["a sum", "by row", "matched cells", "nothing"])
def test_a_matrix_s_gradient_for_any_layout_of_weights(device, weighting):
    pred, target = boxes.everyday(150), crossed(boxes.everyday(200, seed=1), "xyxy")
    sides = leaves((pred, target), device, torch.float32)
    matrix = pairwise_scores(*sides, "giou", format="xyxy")
    pairs = box_scores(sides[0][:, None], sides[1], "giou", format="xyxy")
    weights = {
        "a sum": torch.tensor(0.5),
        "by row": torch.linspace(-1, 1, 150)[:, None],
        "matched cells": torch.eye(150, 200).roll(7, 1),
        "nothing": torch.tensor(0.0),
    }[weighting]
    weights = weights.to(device).expand(150, 200)
    torch.testing.assert_close(
        *(torch.autograd.grad(one, sides, weights) for one in (matrix, pairs))
    )


@pytest.mark.parametrize(("bad_box", "weight"), [(np.nan, 1), (50, np.inf), (50, np.nan)])
def test_a_bad_cell_spoils_the_gradients_of_its_own_row_and_column(device, bad_box, weight):
    pred, target = boxes.pairs(30, "xywh")
    pred[4, 0] = bad_box
    sides = leaves((pred, target), device)
    matrix = pairwise_scores(*sides, "giou", format="xywh")
    weights = torch.ones_like(matrix)
    weights[4], weights[4, 9] = 0, weight
    gradients = torch.autograd.grad(matrix, sides, weights)
    assert [one.isnan().any(1).nonzero().tolist() for one in gradients] == [[[4]], [[9]]]


def test_a_score_rises_where_its_loss_falls(device):
    pred, target = leaves(boxes.pairs(9), device)
    scores, losses = (one(pred, target, "iou", format="xyxy") for one in (box_scores, box_loss))
    assert not torch.autograd.grad((scores + losses).sum(), pred, retain_graph=True)[0].any()
    assert torch.autograd.grad(scores.sum(), pred)[0].any()


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e16])
def test_a_bad_number_spoils_its_own_pairs_alone(device, bad):
    sides = boxes.pairs(30)
    sides[1][2, 3] = bad
    pred, target = leaves(sides, device)
    losses = box_loss(pred, target, format="xyxy")
    (gradient,) = torch.autograd.grad(losses.sum(), pred)
    assert losses.isnan().nonzero().tolist() == gradient.isnan().all(1).nonzero().tolist() == [[2]]
    matrix = pairwise_scores(pred, target, format="xyxy")
    assert matrix.isnan().sum() == matrix[:, 2].isnan().sum() == 30
    # As with padded targets: a pair that is masked out has no say.
    assert all(one.isfinite().all() for one in torch.autograd.grad(matrix.nansum(), (pred, target)))


def test_a_loss_scale_that_overflows_shows_in_the_gradient(device):
    pred, target = leaves(boxes.pairs(3), device, torch.float32)
    (box_loss(pred, target, format="xyxy", reduction="sum") * torch.inf).backward()
    assert not pred.grad.isfinite().any()


@pytest.mark.parametrize(
    ("given", "other", "result"),
    [
        (torch.float16, torch.float16, torch.float32),
        (torch.bfloat16, torch.float32, torch.float32),
        (torch.float32, torch.int64, torch.float32),
        (torch.float32, torch.float64, torch.float64),
    ],
)
def test_types(device, given, other, result):
    (pred,) = leaves([[[0, 0, 400, 300]]], device, given)  # Its area overflows a float16.
    target = torch.tensor([0, 0, 800, 600], dtype=other, device=device)
    with torch.autocast(device, torch.bfloat16):
        loss = box_loss(pred, target, "iou", format="xyxy")
    loss.backward()
    assert (loss.dtype, loss.tolist(), pred.grad.dtype) == (result, [0.75], given)
    assert pred.grad[0, 2].item() == pytest.approx(-300 / 480_000, rel=1e-2)


def test_reductions_and_strides(device):
    pred, target = leaves(boxes.pairs(70_000), device)
    losses = box_loss(pred, target, format="xyxy")
    wider, by_column = torch.cat([pred, pred], 1)[:, :4], target.T.contiguous().T
    assert box_loss(wider, by_column, format="xyxy", reduction="sum") == losses.sum()
    assert box_loss(pred, target, format="xyxy", reduction="mean") == losses.mean()
    assert box_loss(pred[5], target[5], format="xyxy") == losses[5]
    nothing = box_loss(pred[:0], target[:0], format="xyxy", reduction="mean")
    nothing.backward()
    assert nothing == 0
    assert not pred.grad.any()


@pytest.mark.parametrize("name", ["pairs", "matrix"])
def test_torch_s_own_checks_of_an_operator(device, name):
    sides = leaves((side.reshape(2, 3, 4) for side in boxes.pairs(6)), device)
    torch.library.opcheck(getattr(operators, name), (*sides, "xyxy", "giou", False, 12.8))


@pytest.mark.slow
def test_compiles_as_one_graph_for_any_size(device):
    def loss(pred, target):
        cost = pairwise_scores(pred, target, "giou", format="xyxy").mean()
        first = box_scores(pred, target[0], "nwd", format="xyxy", nwd_scale=3.0).sum()
        return box_loss(pred, target, "ciou", format="xyxy", reduction="mean") - cost + first

    torch.compiler.reset()
    compiled = torch.compile(loss, fullgraph=True, dynamic=True)
    for count, stance in ((7, "default"), (19, "fail_on_recompile")):
        pred, target = boxes.pairs(count)
        sides = leaves((crossed(pred, "xyxy"), target), device)
        with torch.compiler.set_stance(stance):
            found = [torch.autograd.grad(one(*sides), sides) for one in (compiled, loss)]
        torch.testing.assert_close(*found)


def test_no_value_is_ever_read():
    """Meta tensors hold none, so anything that waited for a device would raise here."""
    pred = torch.empty(2, 5, 4, device="meta", requires_grad=True)
    loss = box_loss(pred, pred[0], format="xyxy", reduction="mean")
    (loss + pairwise_scores(pred, pred, format="xyxy").sum()).backward()
    assert pred.grad.shape == pred.shape


def test_a_second_derivative_is_refused():
    pred, target = leaves(boxes.pairs(3), "cpu")
    loss = box_loss(pred, target, format="xyxy", reduction="sum")
    (gradient,) = torch.autograd.grad(loss, pred, create_graph=True)
    with pytest.raises(NotImplementedError, match="no second derivative"):
        gradient.sum().backward()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"loss": "cio"}, "use one of iou, giou"),
        ({"format": "ltrb"}, "use one of xyxy"),
        ({"format": "cxcywhr"}, "ciou has no agreed form for rotated boxes"),
        ({"format": "cxcyczlwhr"}, "ciou has no agreed form for 3D boxes"),
        ({"format": "cxcywhr", "loss": "iou"}, r"pred has the shape \(3, 4\).*\(\.\.\., 5\)"),
        ({"reduction": "max"}, "reduction"),
        ({"nwd_scale": 0}, "nwd_scale"),
        ({"target": torch.ones(2, 4)}, "do not broadcast; pairwise_scores"),
        ({"target": [0, 0, 1, 1]}, "target is not a tensor"),
        ({"target": torch.ones(4, device="meta")}, "pred is on cpu, and target on meta"),
    ],
)
def test_wrong_arguments_are_named(arguments, message):
    usual = {"pred": torch.ones(3, 4), "target": torch.ones(3, 4), "format": "xyxy"}
    with pytest.raises(InvalidRequestError, match=message):
        box_loss(**usual | arguments)


def test_without_torch_the_extra_is_named():
    script = "import sys; sys.modules['torch'] = None; import boxscore.torch"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "boxscore[torch]" in done.stderr
