"""Each way to export a model either gives the right numbers, or raises an error."""

import io

import pytest
import torch

from boxscore import InvalidRequestError
from boxscore.torch import box_loss, pairwise_scores
from tests import boxes
from tests.torch.cases import leaves

FORMAT = "cxcyczlwhr"

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning"
)


class Model(torch.nn.Module):
    def forward(self, pred, target):
        loss = box_loss(pred, target, "diou", format=FORMAT)
        return loss - pairwise_scores(pred, target, "diou", format=FORMAT)


def sides(count, seed=0):
    return tuple(leaves(boxes.pairs(count, FORMAT, seed), "cpu"))


@pytest.mark.parametrize(
    "export", [torch.jit.trace, lambda *arguments: torch.export.export(*arguments).module()]
)
def test_an_exported_model_gives_the_same_values_and_gradients(export):
    exported, others = export(Model(), sides(5)), sides(5, seed=1)
    results = [model(*others) for model in (exported, Model())]
    assert torch.equal(*results)
    torch.testing.assert_close(*(torch.autograd.grad(one.sum(), others) for one in results))


@pytest.mark.parametrize(
    "change", [lambda side: side[:2], lambda side: side[:, :4], torch.Tensor.float]
)
def test_a_trace_refuses_inputs_that_it_would_read_wrongly(change):
    pred, target = sides(5)
    traced = torch.jit.trace(Model(), (pred, target))
    with pytest.raises(RuntimeError, match="this traced call does not convert or broadcast"):
        traced(pred, change(target))


def test_onnx_is_refused():
    with pytest.raises(NotImplementedError, match="cannot be exported to ONNX"):
        torch.onnx.export(Model(), sides(5), io.BytesIO(), dynamo=False)


def test_scripting_and_symbolic_tracing_are_refused():
    with pytest.raises(torch.jit.frontend.NotSupportedError):
        torch.jit.script(Model())
    with pytest.raises(InvalidRequestError, match="not a tensor"):
        torch.fx.symbolic_trace(Model())
