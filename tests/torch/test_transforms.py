"""Forward-mode autograd and torch.func give what ordinary backpropagation gives."""

from functools import partial

import numpy as np
import pytest
import torch
from torch.autograd import forward_ad, functional
from torch.func import grad, hessian, jacfwd, jacrev, jvp, vmap

from boxscore.torch import box_loss, box_scores, pairwise_scores
from boxscore_server.engine import operators
from tests import boxes
from tests.torch.cases import crossed

FUNCTIONS = {
    "loss": partial(box_loss, loss="ciou", format="xyxy"),
    "mean loss": partial(box_loss, loss="iou", format="cxcywhr", reduction="mean"),
    "scores": partial(box_scores, metric="iou", format="xyxy"),
    "matrix": partial(pairwise_scores, metric="giou", format="cxcywh"),
    "3D loss": partial(box_loss, loss="diou", format="cxcyczlwhr"),
    "3D matrix": partial(pairwise_scores, metric="diou", format="cxcyczlwhr"),
}


@pytest.fixture(params=FUNCTIONS)
def function(request, monkeypatch):
    monkeypatch.setattr(operators, "BAND_CELLS", 20)
    return FUNCTIONS[request.param]


@pytest.fixture
def sides(function, device):
    """Six predictions, of which three are crossed, and their targets."""
    format = function.keywords["format"]
    pred, target = boxes.pairs(6, format)
    return tuple(torch.tensor(side, device=device) for side in (crossed(pred, format), target))


def dual_tangent(function, primals, tangents):
    with forward_ad.dual_level():
        duals = map(forward_ad.make_dual, primals, tangents)
        return forward_ad.unpack_dual(function(*duals)).tangent


@pytest.mark.parametrize("transform", [jacfwd, jacrev])
def test_jacobians(function, sides, transform):
    expected = functional.jacobian(function, sides)
    assert all(one.any() for one in expected)
    torch.testing.assert_close(transform(function, (0, 1))(*sides), expected)
    for side in (0, 1):
        torch.testing.assert_close(transform(function, side)(*sides), expected[side])


def test_tangents(function, sides):
    tangents = tuple(side.sin() for side in sides)
    parts = zip(functional.jacobian(function, sides), tangents, strict=True)
    expected = sum((jacobian * tangent).sum((-2, -1)) for jacobian, tangent in parts)
    torch.testing.assert_close(jvp(function, sides, tangents), (function(*sides), expected))
    torch.testing.assert_close(dual_tangent(function, sides, tangents), expected)
    with torch.no_grad():
        torch.testing.assert_close(dual_tangent(function, sides, tangents), expected)


@pytest.mark.parametrize("axes", [(0, 0), (1, None), (None, 2), (2, 1)])
def test_vmap_and_per_sample_gradients(function, sides, axes):
    def total(pred, target):
        return function(pred, target).sum()

    samples = [
        [side if axis is None else side + step for step in (0, 3, 7)]
        for side, axis in zip(sides, axes, strict=True)
    ]
    stacked = [
        ones[0] if axis is None else torch.stack(ones, axis)
        for ones, axis in zip(samples, axes, strict=True)
    ]
    expected = torch.stack(list(map(function, *samples)))
    torch.testing.assert_close(vmap(function, axes)(*stacked), expected)
    gradients = [functional.jacobian(total, pair) for pair in zip(*samples, strict=True)]
    expected = tuple(map(torch.stack, zip(*gradients, strict=True)))
    torch.testing.assert_close(vmap(grad(total, (0, 1)), axes)(*stacked), expected)


def test_a_bad_number_spoils_the_same_derivatives_in_both_modes(device):
    pred, target = (torch.tensor(side, device=device) for side in boxes.pairs(4))
    target[2, 3] = np.nan
    forward, reverse = (one(FUNCTIONS["loss"])(pred, target) for one in (jacfwd, jacrev))
    assert forward.isnan().any(-1).nonzero().tolist() == [[2, 2]]
    torch.testing.assert_close(forward, reverse, equal_nan=True)


@pytest.mark.parametrize("function", ["loss", "matrix", "3D matrix"], indirect=True)
@pytest.mark.parametrize("device", ["cpu"], indirect=True)
@pytest.mark.slow
def test_transforms_compile(function, sides):
    def plain(pred, target):  # torch.compile cannot trace a transform of a `partial`.
        return function(pred, target)

    def derivatives(pred, target):
        with forward_ad.dual_level():
            dual = forward_ad.make_dual(pred, torch.ones_like(pred))
            tangent = forward_ad.unpack_dual(function(dual, target)).tangent
        return tangent, jacfwd(plain)(pred, target), jacrev(plain, 1)(pred, target)

    torch.compiler.reset()
    compiled = torch.compile(derivatives, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(*sides), derivatives(*sides))


@pytest.mark.parametrize(
    "twice",
    [
        hessian,
        lambda function: jacfwd(jacfwd(function)),
        lambda function: jacrev(jacfwd(function)),
        lambda function: jacrev(jacrev(function)),
        lambda function: lambda *sides: functional.jvp(function, sides, sides),
    ],
)
@pytest.mark.parametrize("device", ["cpu"], indirect=True)
def test_every_second_derivative_is_refused(function, sides, twice):
    with pytest.raises(NotImplementedError, match="no second derivative"):
        twice(function)(*sides)
