"""A box with a negative width or height costs more than its mirror image, and gets uncrossed."""

import math
from functools import partial
from itertools import product

import numpy as np
import pytest
import torch

from boxscore.core.vocabulary import FAMILIES
from boxscore.torch import box_loss, box_scores, pairwise_scores
from tests import boxes
from tests.torch.cases import CASES, crossed, leaves

every_case = pytest.mark.parametrize(("format", "name"), CASES)


def encode(centres, sizes, format, degrees):
    """Builds boxes from centres and sizes of [..., 2 or 3]. A size may be negative."""
    low, high = centres - sizes / 2, centres + sizes / 2
    columns = {
        "xyxy": (low, high),
        "xyxy_inclusive": (low, high - 1),
        "xywh": (low, sizes),
        "cxcywh": (centres, sizes),
        "cxcywhr": (centres, sizes, degrees),
        "cxcyczlwhr": (centres, sizes, degrees),
    }
    return torch.cat(columns[format], -1)


def random_boxes(count, axes, seed, device):
    """Returns centres, sizes and angles, with positions and sizes over six orders of magnitude."""
    random = np.random.default_rng(seed)
    centres, sizes = 10 ** random.uniform(-3, 3, (2, count, axes))
    parts = centres * random.choice([-1, 1], sizes.shape), sizes, random.uniform(0, 360, (count, 1))
    return [torch.tensor(part, device=device) for part in parts]


@every_case
@pytest.mark.parametrize("crossed_sides", [(0,), (1,), (0, 1)], ids=["pred", "target", "both"])
def test_costs_more_than_its_mirror_and_its_gradient_uncrosses_it(
    device, format, name, crossed_sides
):
    mirrors, sides, signs, axes = [], [], [], FAMILIES[format].axes
    ordered, *crossings = product([1, -1], repeat=axes)
    for side in (0, 1):
        centres, sizes, degrees = random_boxes(3000, axes, side, device)
        choices = crossings if side in crossed_sides else [ordered]
        signs.append(sizes.new_tensor(np.random.default_rng(side).choice(choices, len(sizes))))
        mirrors.append(encode(centres, sizes, format, degrees))
        sides.append(encode(centres, sizes * signs[side], format, degrees).requires_grad_())
    losses, of_mirrors = (box_loss(*one, name, format=format) for one in (sides, mirrors))
    if name == "log_iou":
        assert (losses == math.inf).all()
    else:
        assert (losses > of_mirrors).all()
        assert losses.isfinite().all()
    for gradient, sign in zip(torch.autograd.grad(losses.sum(), sides), signs, strict=True):
        growth = -gradient[:, axes : 2 * axes] + (
            gradient[:, :2] if format.startswith("xyxy") else 0
        )
        assert (growth[sign < 0] > 0).all()
        assert gradient.isfinite().all()


@every_case
@pytest.mark.parametrize("other_size", [30.0, -30.0], ids=["one axis", "both axes"])
@pytest.mark.parametrize("axis", [0, 1])
def test_is_continuous_where_a_side_passes_through_zero(device, format, name, other_size, axis):
    (target,) = leaves([boxes.everyday(100, format)], device)
    axes = FAMILIES[format].axes
    centres, degrees = target.new_full((1, axes), 60.0), target.new_full((1, 1), 20.0)

    def loss_at(size):
        sizes = target.new_tensor([[size] + [other_size] * (axes - 1)]).roll(-axis, 1)
        return box_loss(encode(centres, sizes, format, degrees), target, name, format=format)

    torch.testing.assert_close(loss_at(-1e-12), loss_at(0.0), rtol=0, atol=1e-9)
    # For valid boxes, these three have no limit at 0, or an infinite one.
    if other_size < 0 or name not in ("ioa", "ios", "log_iou"):
        torch.testing.assert_close(loss_at(1e-12), loss_at(0.0), rtol=0, atol=1e-6)


def test_the_documented_penalty(device):
    pred, target = leaves(([[6, 0, 2, 4], [6, 4, 2, 2]], [0, 0, 8, 4]), device)
    expected = [1 + 2 * math.log(1 + 4 / 4), 1 + 2 * math.log(1 + 4 / 4) + 2 * math.log(1 + 2 / 4)]
    assert box_loss(pred, target, "iou", format="xyxy").tolist() == pytest.approx(expected)


# CIoU holds its alpha constant, and log_iou is infinite for crossed boxes.
@pytest.mark.parametrize(
    ("format", "name"), [case for case in CASES if case[1] not in ("ciou", "log_iou")]
)
def test_both_gradients_match_finite_differences(device, format, name):
    pred, target = boxes.pairs(12, format)
    target[4:] = crossed(target[4:][::-1], format)[::-1]
    target[:4] = crossed(target[:4], format)
    sides = leaves((crossed(pred, format), target), device)
    assert torch.autograd.gradcheck(partial(box_loss, loss=name, format=format), sides, atol=1e-7)


@every_case
def test_valid_boxes_get_the_same_numbers_beside_crossed_ones(device, format, name):
    pred, target = boxes.pairs(300, format)

    def results(pred):
        sides = leaves((pred, target), device)
        losses = box_loss(*sides, name, format=format)
        return [one[1::2] for one in (losses, *torch.autograd.grad(losses.sum(), sides))]

    assert all(map(torch.equal, results(crossed(pred, format)), results(pred)))


@pytest.mark.parametrize(("format", "metric"), [("cxcywh", "giou"), ("cxcywhr", "iou")])
def test_a_matching_cost_prefers_the_mirror(device, format, metric):
    sides = boxes.pairs(150, format)
    usual = pairwise_scores(*leaves(sides, device), metric, format=format)
    pred, target = leaves((crossed(side, format) for side in sides), device)
    scores = pairwise_scores(pred, target, metric, format=format)
    assert (scores[::2] < usual[::2]).all()
    assert (scores[:, ::2] < usual[:, ::2]).all()
    assert torch.equal(scores[1::2, 1::2], usual[1::2, 1::2])
    torch.testing.assert_close(scores, box_scores(pred[:, None], target, metric, format=format))


def test_a_target_with_no_area_still_uncrosses_its_prediction(device):
    pred, target = leaves(([[5, 5, 3, 3]] * 2, [[0, 0, 0, 0], [4, 0, 4, 9]]), device)
    losses = box_loss(pred, target, format="xyxy")
    of_pred, of_target = torch.autograd.grad(losses.sum(), (pred, target))
    assert losses.isfinite().all()
    assert (of_pred[:, 2:] < of_pred[:, :2]).all()
    assert of_target.abs().max() < 10


@every_case
@pytest.mark.slow
def test_a_network_learns_ordered_corners(device, format, name):
    """Trains five linear networks with a sigmoid at once, each from its own random start."""
    generator, axes = torch.Generator().manual_seed(0), FAMILIES[format].axes

    def normal(*shape):
        return torch.randn(shape, generator=generator).to(device)

    def to_boxes(outputs):
        low, high = outputs.sigmoid().split(axes, -1)
        return encode((low + high) / 2, high - low, format, torch.full_like(low[..., :1], 30))

    inputs = normal(5, 64, 8)
    target = to_boxes(
        0.1 * inputs @ normal(5, 8, 2 * axes) + inputs.new_tensor([-1] * axes + [1] * axes)
    )
    weight, bias = ((0.2 * normal(5, rows, 2 * axes)).requires_grad_() for rows in (8, 1))
    # A short memory lets Adam forget the huge gradients that log_iou has for very thin boxes.
    optimizer = torch.optim.Adam([weight, bias], 0.05, betas=(0.9, 0.9))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 300)

    def crossed_share():
        low, high = (inputs @ weight + bias).split(axes, -1)
        return (high < low).any(-1).float().mean(1)

    assert (crossed_share() > 0.3).all()
    for _ in range(300):
        optimizer.zero_grad()
        pred = to_boxes(inputs @ weight + bias)
        box_loss(pred, target, name, format=format, reduction="mean", nwd_scale=0.5).backward()
        optimizer.step()
        schedule.step()
    assert not crossed_share().any()
    # Any box inside its target satisfies ioa and ios, so those are judged by their own score.
    fit = box_scores(pred, target, name if name in ("ioa", "ios") else "iou", format=format)
    assert (fit.mean(1) > 0.95).all()
