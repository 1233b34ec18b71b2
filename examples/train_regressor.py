"""Trains a small network to find the rectangle in a picture, once with each loss.

python examples/train_regressor.py [--steps 400] [--device cuda]
"""

import argparse

import torch
from torch import Tensor, nn

from boxscore.torch import box_loss, box_scores

SIDE = 24
UPRIGHT = ("iou", "giou", "diou", "ciou", "eiou", "siou", "nwd", "probiou", "log_iou")
RUNS = [*(("cxcywh", loss) for loss in UPRIGHT), ("cxcywhr", "iou"), ("cxcywhr", "probiou")]
# Of cx, cy, w and h in pixels, and the angle in degrees.
TYPICAL, SPREAD = (12.0, 12.0, 10.0, 6.0, 0.0), (5.0, 5.0, 4.0, 2.0, 40.0)


def to_boxes(outputs: Tensor) -> Tensor:
    width = outputs.shape[-1]
    return outputs.new_tensor(TYPICAL[:width]) + outputs * outputs.new_tensor(SPREAD[:width])


def scenes(count: int, format: str) -> tuple[Tensor, Tensor]:
    """Pictures and their boxes. A pixel's value is the share of it that the box covers."""
    width = 5 if format == "cxcywhr" else 4
    boxes = to_boxes(2 * torch.rand(count, width) - 1)
    pixels = torch.zeros(SIDE * SIDE, width)
    pixels[:, :2] = torch.cartesian_prod(*[torch.arange(SIDE) + 0.5] * 2)
    pixels[:, 2:4] = 1
    return box_scores(pixels, boxes[:, None], "ioa", format=format), boxes


def train(format: str, loss: str, steps: int) -> tuple[float, float]:
    """The mean IoU on pictures that the network never saw, before training and after."""
    torch.manual_seed(0)
    (pictures, boxes), (unseen, truth) = scenes(4096, format), scenes(512, format)
    network = nn.Sequential(nn.Linear(SIDE * SIDE, 64), nn.ReLU(), nn.Linear(64, boxes.shape[1]))
    optimizer = torch.optim.Adam(network.parameters(), 3e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)

    def mean_iou() -> float:
        return box_scores(to_boxes(network(unseen)), truth, format=format).mean().item()

    before = mean_iou()
    for batch in torch.randint(len(boxes), (steps, 64)):
        losses = box_loss(to_boxes(network(pictures[batch])), boxes[batch], loss, format=format)
        optimizer.zero_grad()
        losses.nan_to_num(posinf=0).mean().backward()  # log_iou is infinite where boxes are apart.
        optimizer.step()
        schedule.step()
    return before, mean_iou()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=400)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    torch.set_default_device(arguments.device)
    for format, loss in RUNS:
        before, after = train(format, loss, arguments.steps)
        print(f"{format:8} {loss:8} mean IoU {before:.2f} -> {after:.2f}")
