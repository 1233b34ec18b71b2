"""Registers NMS as a torch operator, so that compiled and traced models can call it."""

from typing import Any

import torch
from torch import Tensor

from boxscore.core.nms import nms_job, nms_options
from boxscore.errors import InvalidRequestError
from boxscore_server.engine.nms import suppress

_library = torch.library.Library("boxscore", "FRAGMENT")
_library.define(
    "nms(Tensor boxes, Tensor scores, Tensor? groups, str box_format, str metric, "
    "float threshold, float nwd_scale) -> Tensor",
    tags=(torch.Tag.pt2_compliant_tag, torch.Tag.dynamic_output_shape),
)


def _run(boxes: Tensor, scores: Tensor, groups: Tensor | None, *options: Any) -> Tensor:
    """Runs NMS on the CPU, and returns the kept indices on the boxes' own device."""
    kept = suppress(nms_job(boxes, scores, groups, nms_options(*options)))
    return torch.from_numpy(kept).to(boxes.device)


def _unfilled_result(boxes: Tensor, *_: Any) -> Tensor:
    """Returns a tensor like the result, for a compiler. Its length is not known in advance."""
    return boxes.new_empty(torch.library.get_ctx().new_dynamic_size(), dtype=torch.int64)


def _refuse_vmap(*_: Any) -> Any:
    """Raises, since the results for a batch's images would differ in length."""
    raise InvalidRequestError(
        "nms cannot run under vmap; flatten the batch, and give each box's image as its group"
    )


_library.impl("nms", _run, "CompositeExplicitAutograd")
torch.library.register_fake("boxscore::nms", _unfilled_result, lib=_library)
torch.library.register_vmap("boxscore::nms", _refuse_vmap, lib=_library)

nms = torch.ops.boxscore.nms.default
"""The operator. It takes the boxes, scores and groups, and then the arguments of `nms_options`."""
