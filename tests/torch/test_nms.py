"""`boxscore.torch.nms`, against torchvision and in compiled and traced models."""

import json

import pytest
import torch

from boxscore import InvalidBoxError, InvalidRequestError
from boxscore.torch import nms
from tests.torch.torchvision_nms import ANSWERS, cases, summary

BOXES = torch.tensor([[0.0, 0, 10, 10], [1, 1, 11, 11], [20, 20, 30, 30]])
SCORES = torch.tensor([0.8, 0.9, 0.7])


def test_it_keeps_what_torchvision_keeps():
    recorded = json.loads(ANSWERS.read_text())["answers"]
    for case, answer in zip(cases(), recorded, strict=True):
        assert summary(nms(**case, format="xyxy")) == answer, case


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64, torch.int64])
def test_any_type_of_tensor(dtype):
    kept = nms(BOXES.to(dtype), (10 * SCORES).to(dtype), format="xyxy")
    assert (kept.dtype, kept.tolist()) == (torch.int64, [1, 2])


def test_a_model_s_output_and_an_image_with_no_boxes():
    output = torch.column_stack([BOXES, SCORES, torch.tensor([0, 1, 0])]).requires_grad_()
    for rows, expected in ((output, [1, 0, 2]), (output[:0], [])):
        assert nms(rows[:, :4], rows[:, 4], format="xyxy", groups=rows[:, 5]).tolist() == expected


def test_3d_boxes_above_one_another_are_both_kept():
    boxes = torch.tensor([[0, 0, z, 4, 2, 1.5, 30] for z in (0, 0.1, 3)])
    assert nms(boxes, SCORES, format="cxcyczlwhr").tolist() == [1, 2]


def kept_boxes(boxes, scores):
    return boxes[nms(boxes, scores, format="xyxy")]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_compiled_and_traced_models_run_it_for_each_input():
    compiled = torch.compile(kept_boxes, backend="aot_eager", fullgraph=True)
    for model in (compiled, torch.jit.trace(kept_boxes, (BOXES, SCORES))):
        assert torch.equal(model(BOXES, SCORES), BOXES[[1, 2]])
        assert torch.equal(model(BOXES, -SCORES), BOXES[[2, 0]])


def test_what_it_cannot_do_is_named():
    with pytest.raises(InvalidBoxError, match=r"boxes\[0\] has a negative width"):
        nms(-BOXES, SCORES, format="xyxy")
    with pytest.raises(InvalidRequestError, match="scores is not a tensor"):
        nms(BOXES, [1, 2, 3], format="xyxy")
    with pytest.raises(InvalidRequestError, match="give each box's image as its group"):
        torch.vmap(kept_boxes)(BOXES[None], SCORES[None])
