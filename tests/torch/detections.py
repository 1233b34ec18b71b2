"""Batches for `AveragePrecision`. Run as a program, this is one rank of a distributed test."""

import json
import sys
from datetime import timedelta

import numpy as np
import torch
from torch import distributed
from torch.utils.data import DistributedSampler

from boxscore.torch import AveragePrecision

DATASET_SIZE = 11


def random_images(seed, count=DATASET_SIZE):
    """Predictions and targets on a coarse grid, so that IoUs, areas and scores tie."""
    random, preds, targets = np.random.default_rng(seed), [], []
    for _ in range(count):
        objects = random.choice([0, 3, 10])
        corners = random.integers(1, 7, (objects, 2))
        boxes = np.hstack([corners, corners + random.integers(3, 13, (objects, 2))])
        labels = random.choice([0, 2, 17], objects)
        target = {"boxes": boxes * 16.0, "labels": labels}
        if seed % 2:
            target["iscrowd"] = (random.random(objects) < 0.15).astype(int)
            target["area"] = random.choice([0, 500.0, 5000.0], objects)
        rows = random.integers(max(objects, 1), size=random.choice([0, 2, 2]) * objects)
        near = boxes[rows] + random.integers(-1, 2, (len(rows), 4))
        guesses = np.where(random.random(len(rows)) < 0.1, 5, labels[rows])
        pred = {
            "boxes": near * 16.0,
            "labels": guesses,
            "scores": random.integers(1, 9, len(rows)) / 8,
        }
        preds.append({key: torch.tensor(one) for key, one in pred.items()})
        targets.append({key: torch.tensor(one) for key, one in target.items()})
    return preds, targets


def scored(preds, targets, rows=None, **options):
    """The result as plain numbers, with the images of `rows` given one at a time."""
    metric = AveragePrecision(class_metrics=True, **options)
    for row in range(len(preds)) if rows is None else rows:
        metric.update([preds[row]], [targets[row]])
    return {key: one.tolist() for key, one in metric.compute().items()}


def run_rank(rank, store):
    distributed.init_process_group(
        "gloo", f"file://{store}", timedelta(seconds=200), world_size=2, rank=rank
    )
    images, sampler = random_images(1), DistributedSampler(range(DATASET_SIZE), seed=3)
    results = {
        "unequal": scored(*images, [range(0, 6, 2), [1, 3, *range(5, DATASET_SIZE)]][rank]),
        "empty": scored(*images, [[], None][rank]),
        "both empty": scored(*images, []),
        "padded": scored(*images, sampler),
        "unpadded": scored(*images, sampler, dataset_size=DATASET_SIZE),
        "alone": scored(*images, [rank], sync_on_compute=False),
    }
    distributed.destroy_process_group()
    print(json.dumps(results))


if __name__ == "__main__":
    run_rank(int(sys.argv[1]), sys.argv[2])
