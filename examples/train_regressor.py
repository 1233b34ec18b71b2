"""Trains a small network to find the rectangle in an image, once with each loss.

python examples/train_regressor.py [--steps 400] [--device cuda]
"""

import argparse

import torch
from torch import Tensor, nn

from boxscore.torch import box_loss, box_scores

IMAGE_SIZE = 24
"""The width and height of each image, in pixels."""
UPRIGHT_LOSSES = ("iou", "giou", "diou", "ciou", "eiou", "siou", "nwd", "probiou", "log_iou")
RUNS = [*(("cxcywh", loss) for loss in UPRIGHT_LOSSES), ("cxcywhr", "iou"), ("cxcywhr", "probiou")]
"""The box format and the loss of each training run."""
TYPICAL, VARIATION = (12.0, 12.0, 10.0, 6.0, 0.0), (5.0, 5.0, 4.0, 2.0, 40.0)
"""The mean and the half range of cx, cy, w and h in pixels, and of the angle in degrees."""


def to_boxes(outputs: Tensor) -> Tensor:
    """Scales a network's outputs, [N, 4 or 5] from about −1 to 1, to boxes in pixels."""
    width = outputs.shape[-1]
    return outputs.new_tensor(TYPICAL[:width]) + outputs * outputs.new_tensor(VARIATION[:width])


def scenes(count: int, box_format: str) -> tuple[Tensor, Tensor]:
    """Draws random boxes, and returns their images, as [count, pixels], and the boxes.

    A pixel's value is the share of it that the box covers.
    """
    width = 5 if box_format == "cxcywhr" else 4
    boxes = to_boxes(2 * torch.rand(count, width) - 1)
    pixels = torch.zeros(IMAGE_SIZE * IMAGE_SIZE, width)
    pixels[:, :2] = torch.cartesian_prod(*[torch.arange(IMAGE_SIZE) + 0.5] * 2)
    pixels[:, 2:4] = 1
    return box_scores(pixels, boxes[:, None], "ioa", format=box_format), boxes


def train(box_format: str, loss: str, steps: int) -> tuple[float, float]:
    """Trains a new network, and returns its mean IoU on unseen images before and after."""
    torch.manual_seed(0)
    (images, boxes), (test_images, test_boxes) = scenes(4096, box_format), scenes(512, box_format)
    network = nn.Sequential(
        nn.Linear(IMAGE_SIZE * IMAGE_SIZE, 64), nn.ReLU(), nn.Linear(64, boxes.shape[1])
    )
    optimizer = torch.optim.Adam(network.parameters(), 3e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)

    def mean_iou() -> float:
        """Scores the network, as it is now, on the test images."""
        return (
            box_scores(to_boxes(network(test_images)), test_boxes, format=box_format).mean().item()
        )

    before = mean_iou()
    for batch in torch.randint(len(boxes), (steps, 64)):
        losses = box_loss(to_boxes(network(images[batch])), boxes[batch], loss, format=box_format)
        optimizer.zero_grad()
        losses.mean().backward()  # log_iou can be infinite, but its gradient is always finite.
        optimizer.step()
        schedule.step()
    return before, mean_iou()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=400)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    torch.set_default_device(arguments.device)
    for box_format, loss in RUNS:
        before, after = train(box_format, loss, arguments.steps)
        print(f"{box_format:8} {loss:8} mean IoU {before:.2f} -> {after:.2f}")
