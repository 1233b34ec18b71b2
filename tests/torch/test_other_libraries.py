"""Runs both sides of each row in the table "Coming from another library" of the training guide.

torchvision needs a build of torch of its own, so its answers are kept in a file. To record them
again, run `python -m tests.torch.test_other_libraries .venv-bench/bin/python`.
"""

import json
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import shapely
import torch
from shapely import affinity

import boxscore.torch
from tests import boxes
from tests.servers import ROOT

PAGE = (ROOT / "docs/guides/training.md").read_text()
SECTION = PAGE.partition("## Coming from another library")[2].partition("\n## ")[0]
ROWS = re.findall(r"^\| (\w+) \| `(.+)` \| `(.+)` \|$", SECTION, re.MULTILINE)
RECORDED = Path(__file__).with_name("torchvision_answers.json")


def calls_of(*libraries):
    """Maps each call of these libraries to the call of boxscore that the table gives for it."""
    return {their_call: our_call for library, their_call, our_call in ROWS if library in libraries}


def sides(our_call):
    """Returns the boxes of a row, in the other library's convention."""
    pred, target = boxes.pairs(6, re.search(r'format="(\w+)"', our_call)[1])
    if "from_radians" in our_call:
        pred[:, 4], target[:, 4] = np.radians([pred[:, 4], target[:, 4]])
    return pred.tolist(), target.tolist()


def ask(python, module, calls, **variables):
    """Has another Python evaluate the calls in a module, and returns the answers by call."""
    printed = subprocess.check_output(
        [python, Path(__file__).with_name("other_libraries.py"), module],
        input=json.dumps(
            [(their_call, *sides(our_call)) for their_call, our_call in calls.items()]
        ),
        env=os.environ | variables,
        text=True,
    )
    return json.loads(printed.splitlines()[-1])


def assert_same(calls, their_answers):
    names = dict(vars(boxscore.torch))
    exec(re.search(r"```python\n(.*?)```", SECTION, re.DOTALL)[1], names)
    found, expected = {}, {}
    for their_call, our_call in calls.items():
        pred, target = map(torch.tensor, sides(our_call))
        found[their_call] = eval(our_call, names | {"p": pred, "t": target})
        expected[their_call] = torch.tensor(their_answers[their_call], dtype=torch.float32)
    assert found
    torch.testing.assert_close(found, expected, rtol=0, atol=1e-4)


def test_no_row_of_the_table_is_passed_over():
    assert len(ROWS) == SECTION.count("\n| ") - 1
    assert {library for library, _, _ in ROWS} == {"torchvision", "Ultralytics", "mmrotate", "DETR"}


def test_torchvision_and_detr():
    assert_same(calls_of("torchvision", "DETR"), json.loads(RECORDED.read_text()))


def test_ultralytics(program, tmp_path):
    if "BOXSCORE_OTHER_TOOLS" not in os.environ:
        pytest.skip("BOXSCORE_OTHER_TOOLS names no Python with Ultralytics, Datumaro and TrackEval")
    python, calls = program(os.environ["BOXSCORE_OTHER_TOOLS"]), calls_of("Ultralytics")
    offline = {"YOLO_OFFLINE": "true", "YOLO_CONFIG_DIR": str(tmp_path)}
    assert_same(calls, ask(python, "ultralytics.utils.metrics", calls, **offline))


def test_mmrotate_s_conventions():
    """mmrotate needs a compiled mmcv, so shapely stands in for it."""

    def polygon(cx, cy, w, h, radians):  # As in mmrotate, the angle turns from x toward y.
        upright = shapely.box(cx - w / 2, cy - h / 2, cx + w / 2, cy + h / 2)
        return affinity.rotate(upright, radians, use_radians=True)

    def overlaps(pred, target, mode="iou", is_aligned=False):
        first, second = (np.array([polygon(*box) for box in side]) for side in (pred, target))
        first = first if is_aligned else first[:, None]
        whole = {"iou": shapely.union(first, second), "iof": first}[mode]
        return shapely.area(shapely.intersection(first, second)) / shapely.area(whole)

    def loss(mode, pred, target):
        iou = overlaps(pred, target, is_aligned=True).clip(min=1e-6)
        return {"log": -np.log(iou), "linear": 1 - iou}[mode].mean()

    names = {"rbbox_overlaps": overlaps, "RotatedIoULoss": lambda mode="log": partial(loss, mode)}
    calls = calls_of("mmrotate")
    answers = {
        their_call: eval(their_call, names | dict(zip("pt", sides(our_call), strict=True)))
        for their_call, our_call in calls.items()
    }
    assert_same(calls, answers)


if __name__ == "__main__":
    recorded = ask(sys.argv[1], "torchvision.ops", calls_of("torchvision", "DETR"))
    RECORDED.write_text(json.dumps(recorded) + "\n")
