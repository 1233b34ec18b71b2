"""Runs the box-regression simulation of the DIoU paper (arXiv:1911.08287), with true gradients.

Boxes of 7 areas and 7 shapes start at points around 7 targets, and descend each of four losses
for 200 steps. This prints their error as a Markdown table, and plots it with one box's paths.

    pip install ".[server]" matplotlib
    python examples/convergence.py --small
"""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple, TypeAlias

import click
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from boxscore import BoxScoreError, Client

Array: TypeAlias = NDArray[np.float64]

BOX_FORMAT = "cxcywh"
LOSSES = {"iou": "IoU", "giou": "GIoU", "diou": "DIoU", "ciou": "CIoU"}
COLOURS = {"iou": "#555555", "giou": "#0072b2", "diou": "#d55e00", "ciou": "#009e73"}

CENTRE = 10.0
"""The x and the y of every target's centre."""
RADIUS = 3.0
"""How far from the targets' centre a box may start."""
AREAS = (0.5, 0.67, 0.75, 1.0, 1.33, 1.5, 2.0)
ASPECTS = (1 / 4, 1 / 3, 1 / 2, 1.0, 2.0, 3.0, 4.0)
LEARNING_RATES = [0.1] * 160 + [0.01] * 20 + [0.001] * 20
"""The learning rate of each step."""
FULL_POINTS = 5000
SMALL_POINTS = 10
"""The number of starting points with --small."""

TABLE_STEPS = (0, 25, 50, 100, 160, 200)
"""The steps that get a row in the table."""
OUTLINED_STEPS = (10, 25, 50, 75)
"""The steps at which the plot outlines the example box."""


class Outcome(NamedTuple):
    """The result of the simulation for one loss."""

    errors: Array
    """[steps + 1]: the mean L1 distance to the target, at the start and after each step."""
    excellent: float
    """The share of cases that end with the grade "excellent", which is an IoU of 0.9 or more."""
    path: Array
    """[steps + 1, 4]: the example box, at the start and after each step."""


def box(x: float, y: float, area: float, aspect: float) -> Array:
    """Builds a cxcywh box from its centre, its area, and its ratio of width to height."""
    return np.array([x, y, (area * aspect) ** 0.5, (area / aspect) ** 0.5])


PATH_START = box(CENTRE + 2.0, CENTRE + 1.5, area=0.75, aspect=1 / 3)
PATH_TARGET = box(CENTRE, CENTRE, area=1.0, aspect=2.0)
"""The target of the example box, which starts at PATH_START and whose path is plotted."""


def cases(points: int) -> tuple[Array, Array]:
    """Returns every case's starting box and target, as two arrays of [343 × points, 4]."""
    # A sunflower spiral covers the disc evenly at any count, so a small run foretells a full one.
    index = np.arange(points) + 0.5
    radius, angle = RADIUS * np.sqrt(index / points), np.pi * (3 - 5**0.5) * index
    offsets = np.zeros((points, 1, 4))
    offsets[:, 0, 0], offsets[:, 0, 1] = radius * np.cos(angle), radius * np.sin(angle)
    shapes = list(product(AREAS, ASPECTS, ASPECTS))
    starts = np.array([box(CENTRE, CENTRE, area, aspect) for area, aspect, _ in shapes])
    targets = np.array([box(CENTRE, CENTRE, 1.0, aspect) for _, _, aspect in shapes])
    return (starts + offsets).reshape(-1, 4), np.tile(targets, (points, 1))


def descend(client: Client, loss: str, boxes: Array, targets: Array) -> Iterator[Array]:
    """Runs gradient descent on a loss, and yields the boxes at the start and after each step."""
    yield boxes
    for rate in LEARNING_RATES:
        result = client.score(
            boxes, targets, format=BOX_FORMAT, metrics=["iou"], losses=[loss], gradients=True
        )
        boxes = boxes - rate * (2 - result.scores["iou"])[:, None] * result.gradients[loss]
        # A step knows no bounds, and a negative side would make the box invalid.
        boxes[:, 2:] = boxes[:, 2:].clip(min=0.0)
        yield boxes


def simulate(client: Client, loss: str, starts: Array, targets: Array) -> Outcome:
    """Runs gradient descent on one loss for all cases and for the example box."""
    steps = descend(client, loss, starts, targets)
    errors = []
    for boxes in track(
        steps, f"{LOSSES[loss]:4}", len(LEARNING_RATES) + 1, console=Console(stderr=True)
    ):
        errors.append(np.abs(boxes - targets).sum() / len(boxes))
    grades = client.score(boxes, targets, format=BOX_FORMAT, metrics=["iou"]).grades
    path = np.concatenate(list(descend(client, loss, PATH_START[None], PATH_TARGET)))
    return Outcome(np.array(errors), float(np.mean(grades == "excellent")), path)


def table(outcomes: dict[str, Outcome], count: int) -> str:
    """Formats each loss's errors as a Markdown table. `count` is the number of cases."""
    rows = [[f"mean error of {count:,} cases", *(LOSSES[loss] for loss in outcomes)]]
    rows += [["---"] + ["---:"] * len(outcomes)]
    for step in TABLE_STEPS:
        rows += [[f"step {step}", *(f"{o.errors[step]:.4f}" for o in outcomes.values())]]
    rows += [["cases that end at IoU ≥ 0.9", *(f"{o.excellent:.1%}" for o in outcomes.values())]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def rectangle(numbers: Array, colour: str, *, fill: bool = False, alpha: float = 1.0) -> Rectangle:
    """Makes a matplotlib rectangle from the four numbers of a cxcywh box."""
    x, y, w, h = numbers
    return Rectangle((x - w / 2, y - h / 2), w, h, color=colour, fill=fill, alpha=alpha)


def draw_path(axes: Axes, path: Array, colour: str) -> None:
    """Draws the example box's way to its target, from its [steps + 1, 4] positions."""
    axes.add_patch(rectangle(PATH_TARGET, "#dddddd", fill=True))
    for step in OUTLINED_STEPS:
        axes.add_patch(rectangle(path[step], colour, alpha=0.3))
    axes.add_patch(rectangle(path[0], "black")).set_linestyle("--")
    axes.add_patch(rectangle(path[-1], colour)).set_linewidth(2)
    axes.plot(path[:, 0], path[:, 1], ".-", color=colour, markevery=10, linewidth=1)
    axes.set(aspect="equal", xticks=[], yticks=[])


def plot(outcomes: dict[str, Outcome], count: int) -> Figure:
    """Plots each loss's error against the step, with the example box's paths below."""
    figure = Figure(figsize=(9, 6.2), layout="constrained")
    grid = figure.add_gridspec(2, height_ratios=(4, 3))
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    top.suptitle(f"Mean L1 error of {count:,} cases")
    linear, logarithmic = top.subplots(1, 2)
    paths = bottom.subplots(1, len(outcomes), sharex=True, sharey=True)
    for (loss, outcome), axes in zip(outcomes.items(), paths, strict=True):
        linear.plot(outcome.errors, color=COLOURS[loss], label=LOSSES[loss])
        logarithmic.semilogy(outcome.errors, color=COLOURS[loss])
        draw_path(axes, outcome.path, COLOURS[loss])
        axes.set_title(LOSSES[loss], color=COLOURS[loss])
    linear.set(xlabel="step", ylabel="error")
    logarithmic.set(xlabel="step", ylabel="error, on a log scale")
    linear.legend(frameon=False, loc="center right")
    outlined = ", ".join(map(str, OUTLINED_STEPS))
    bottom.suptitle(f"One box: its start (dashed), steps {outlined} (faint), end and target (grey)")
    return figure


@click.command(help=__doc__.rsplit("\n\n", 1)[0])
@click.option(
    "--points",
    type=click.IntRange(1, 10 * FULL_POINTS),
    default=FULL_POINTS,
    show_default=True,
    help="Starting points. Each makes 343 cases.",
)
@click.option("--small", is_flag=True, help=f"Use at most {SMALL_POINTS} points, for a quick look.")
@click.option("--server", metavar="HOST:PORT", help="Use this service, not the embedded engine.")
@click.option("--token", envvar="BOXSCORE_TOKEN", show_envvar=True, help="Its bearer token.")
@click.option(
    "--plot",
    "plot_path",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    default="convergence.png",
    show_default=True,
    help="The PNG file to write.",
)
def main(points: int, small: bool, server: str | None, token: str | None, plot_path: Path) -> None:
    """Runs the simulation for each loss, prints the table, and saves the plot."""
    if plot_path.suffix != ".png" or not plot_path.parent.is_dir():
        raise click.BadParameter("name a .png file in a folder that exists", param_hint="--plot")
    starts, targets = cases(min(points, SMALL_POINTS) if small else points)
    try:
        with Client(server, token=token) if server else Client.local() as client:
            outcomes = {loss: simulate(client, loss, starts, targets) for loss in LOSSES}
    except BoxScoreError as error:
        raise click.ClickException(str(error)) from error
    click.echo(table(outcomes, len(starts)))
    plot(outcomes, len(starts)).savefig(plot_path)
    click.echo(f"Wrote {plot_path}", err=True)


if __name__ == "__main__":
    main()
