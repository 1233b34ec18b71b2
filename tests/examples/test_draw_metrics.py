import re

import pytest

from tests.servers import ROOT


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("images")


@pytest.fixture(scope="module")
def captions(script, folder):
    """The values of one name across the panels of one picture."""
    done = script("docs/draw_metrics.py", folder)
    assert done.returncode == 0, done.stderr

    def values(picture, name):
        found = re.findall(rf"^{picture},.*\b{name} ([\d.]+)", done.stdout, re.MULTILINE)
        assert found, done.stdout
        return [float(value) for value in found]

    return values


@pytest.mark.usefixtures("captions")
def test_it_draws_the_pictures_that_the_page_shows(folder):
    page = (ROOT / "docs/reference/metrics.md").read_text(encoding="utf-8")
    shown = set(re.findall(r"\(../images/(metrics-.+?)\)", page))
    assert {path.name for path in folder.iterdir()} == shown
    assert {path.name for path in ROOT.glob("docs/images/metrics-*")} == shown


def test_equal_l2_distance_gives_different_iou(captions):
    assert captions("equal-l2", "L2 distance") == [6] * 4
    assert captions("equal-l2", "iou") == [0.16, 0.32, 0.39, 0.62]


def test_giou_is_iou_for_the_aligned_and_contained_boxes_only(captions):
    pairs = zip(captions("giou", "iou loss"), captions("giou", "giou loss"), strict=True)
    assert [iou == giou for iou, giou in pairs] == [False, False, True, True]


def test_diou_separates_what_giou_cannot(captions):
    assert captions("diou", "giou loss") == [0.75] * 3
    assert captions("diou", "diou loss") == [0.81, 0.77, 0.75]


def test_ciou_separates_what_diou_cannot(captions):
    assert captions("ciou", "diou loss") == [0.75] * 3
    assert captions("ciou", "ciou loss") == [0.77, 0.76, 0.75]


def test_nwd_ignores_size(captions):
    assert captions("nwd", "nwd") == [0.8] * 4
    assert captions("nwd", "iou") == [0, 0.29, 0.62, 0.81]


def test_probiou_cannot_see_a_square_turn(captions):
    assert captions("rotated", "iou")[-1] == 0.71
    assert captions("rotated", "probiou")[-1] == 1
