"""Seeded cases of NMS, and the recording of torchvision's answers to them.

The tests' environment has no torchvision. To record again, run this in one that has it:
`.venv-bench/bin/python -m tests.torch.torchvision_nms`.
"""

import json
import zlib
from itertools import product
from pathlib import Path

import torch

from tests.layouts import detections

ANSWERS = Path(__file__).with_suffix(".json")


def cases():
    """Whole pixels make ties, flat boxes and IoUs that are exactly on a threshold common."""
    for seed, dtype in enumerate([torch.float32, torch.float64] * 2):
        boxes, scores = (torch.tensor(one, dtype=dtype) for one in detections(900, seed=seed))
        for groups, iou in product((None, torch.arange(900) % 5), (0, 0.25, 0.5, 0.75, 1)):
            yield {"boxes": boxes.round(), "scores": scores, "groups": groups, "threshold": iou}
        yield {"boxes": boxes, "scores": scores, "groups": None, "threshold": 0.45}


def summary(kept):
    return f"{len(kept)} kept, CRC {zlib.crc32(str(kept.tolist()).encode()):08x}"


def record():
    import torchvision

    def answer(boxes, scores, groups, threshold):
        if groups is None:
            return torchvision.ops.nms(boxes, scores, threshold)
        return torchvision.ops.batched_nms(boxes, scores, groups, threshold)

    answers = [summary(answer(**case)) for case in cases()]
    recording = {"torchvision": torchvision.__version__, "answers": answers}
    ANSWERS.write_text(json.dumps(recording, indent=1) + "\n")


if __name__ == "__main__":
    record()
