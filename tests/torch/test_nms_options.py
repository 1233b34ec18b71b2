"""`boxscore.torch.nms` checks its options as `Client.nms` does."""

import numpy as np
import pytest
import torch

from boxscore import InvalidRequestError
from boxscore.torch import nms

BOXES, SCORES = torch.tensor([[0.0, 0, 10, 10], [1, 1, 11, 11]]), torch.tensor([0.8, 0.9])


@pytest.mark.parametrize("value", ["0.5", None, [0.5], 1j])
@pytest.mark.parametrize("option", ["threshold", "nwd_scale", "metric", "format"])
def test_an_option_of_the_wrong_type_raises_boxscore_s_error(option, value):
    with pytest.raises(InvalidRequestError):
        nms(BOXES, SCORES, **{"format": "xyxy", option: value})


@pytest.mark.parametrize(("threshold", "kept"), [(1, [1, 0]), (np.float32(0.5), [1])])
def test_a_threshold_may_be_any_real_number(threshold, kept):
    assert nms(BOXES, SCORES, format="xyxy", threshold=threshold).tolist() == kept
