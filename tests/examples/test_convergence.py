import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from examples import convergence
from tests.servers import ROOT


def rows_of(text):
    """The convergence table's figures, by row and then by loss."""
    rows = [line.strip("| ").split(" | ") for line in text.splitlines()]
    return {
        label: dict(zip(convergence.LOSSES, (float(c.rstrip("%")) for c in cells), strict=True))
        for label, *cells in rows
        if label.startswith(("step ", "cases that end"))
    }


@pytest.fixture(scope="module")
def picture(tmp_path_factory):
    return tmp_path_factory.mktemp("convergence") / "plot.png"


@pytest.fixture(scope="module")
def small(script, picture):
    done = script("examples/convergence.py", "--small", "--plot", picture)
    assert done.returncode == 0, done.stderr
    return rows_of(done.stdout)


def test_the_cases_are_those_of_the_paper():
    starts, targets = convergence.cases(20)
    assert len(np.unique(np.hstack([starts, targets]), axis=0)) == 20 * 7**3
    assert convergence.FULL_POINTS * 7**3 == 1_715_000
    assert targets[:, 2] * targets[:, 3] == pytest.approx(1)
    distances = np.hypot(*(starts - targets)[:, :2].T)
    assert distances.max() < 3
    assert np.mean(distances < 1.5) == 0.25


def test_iou_stalls_and_the_others_converge(small):
    assert small["step 200"]["iou"] > 0.8 * small["step 0"]["iou"]
    for loss in ("giou", "diou", "ciou"):
        assert small["step 200"][loss] < 0.01 * small["step 0"][loss]
        assert small["cases that end at IoU ≥ 0.9"][loss] > 95


def test_giou_leads_early_and_ciou_ends_nearest(small):
    early, last = small["step 50"], small["step 200"]
    assert early["giou"] < early["ciou"] < early["diou"] < early["iou"]
    assert last["ciou"] < last["giou"] < last["diou"] < last["iou"]


def test_the_documented_table_is_near_a_small_run(small):
    documented = rows_of((ROOT / "docs/reference/metrics.md").read_text(encoding="utf-8"))
    assert documented.keys() == small.keys()
    for label, row in small.items():
        assert documented[label] == pytest.approx(row, rel=0.06, abs=0.02), label


@pytest.mark.usefixtures("small")
def test_the_plot_shows_every_loss(picture):
    with Image.open(picture) as image:
        colours = {"#" + bytes(rgb).hex() for _, rgb in image.convert("RGB").getcolors(1 << 24)}
    assert colours >= set(convergence.COLOURS.values())


@pytest.mark.parametrize("loss", convergence.LOSSES)
def test_the_plotted_box_reaches_its_target_except_under_iou(local, loss):
    start, target = convergence.PATH_START, convergence.PATH_TARGET
    *_, (end,) = convergence.descend(local, loss, start[None], target)
    assert end == pytest.approx(start if loss == "iou" else target, abs=0.01)


def test_a_service_can_do_the_scoring(server, tmp_path):
    before = server.metric("pairs_total")
    flags = ["--points=1", f"--server={server.address}", f"--plot={tmp_path}/plot.png"]
    done = CliRunner().invoke(convergence.main, flags, catch_exceptions=False)
    assert rows_of(done.stdout)["step 200"]["ciou"] < 0.05
    assert server.metric("pairs_total") - before >= 343 * 200 * 4


@pytest.mark.parametrize("name", ["missing/plot.png", "plot.txt"])
def test_a_bad_plot_path_is_refused_before_the_run(tmp_path, name):
    done = CliRunner().invoke(convergence.main, ["--small", f"--plot={tmp_path / name}"])
    assert done.exit_code == 2
    assert "name a .png file" in done.output
    assert not rows_of(done.output)
