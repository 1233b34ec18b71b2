"""Times the GPU worker against the CPU, and `boxscore.torch` against torchvision on the card."""

import sys
from collections.abc import Iterator
from functools import partial

import torch

from benchmarks.boxes import box_pairs, overlapping_rotated_boxes
from benchmarks.results import Figure, Result, table
from benchmarks.suites import training
from benchmarks.timing import Effort, medians
from boxscore.core.jobs import MatrixJob, ScoreJob
from boxscore.core.options import matrix_options, score_options
from boxscore_server.engine.startup import build_engine


def jobs() -> Iterator[tuple[str, ScoreJob | MatrixJob]]:
    for count in (8, 4096, 65_536, 1_000_000):
        yield f"{count:,} pairs, four metrics", ScoreJob(score_options("xyxy"), *box_pairs(count))
    gradient = score_options("xyxy", [], ["ciou"], gradients=True)
    yield "1,000,000 pairs, ciou gradient", ScoreJob(gradient, *box_pairs(1_000_000))
    for metric in ("iou", "ciou"):
        yield f"2000×2000 {metric}", MatrixJob(matrix_options("xyxy", metric), *box_pairs(2000))
    yield (
        "2000×2000 rotated",
        MatrixJob(matrix_options("cxcywhr"), *overlapping_rotated_boxes(2000)),
    )
    yield (
        "4000×4000 giou, best 5",
        MatrixJob(matrix_options("xyxy", "giou", top_k=5), *box_pairs(4000)),
    )


def main(device: str = "cuda") -> None:
    engine = build_engine(device, None)
    name = torch.cuda.get_device_name(device) if device.startswith("cuda") else device
    results = []
    for work, job in jobs():
        calls = [partial(worker.run, [job]) for worker in (engine.best_worker, engine.cpu)]
        on_gpu, on_cpu = medians(calls, rounds=5)
        kernel = Figure("CPU kernel", f"{engine.cpu.threads} threads", on_cpu)
        results.append(Result(work, on_gpu, peers=[kernel]))
    tensors = device.removeprefix("torch-")
    for count in (1000, 1_000_000):
        results += training.losses(count, 5, Effort(), tensors)
    for metric in ("iou", "giou"):
        results += training.matrix(metric, 2000, False, 5, Effort(), tensors)
    print(f"{name}, torch {torch.__version__}\n\n{table(results)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
