"""Crowded images, large teams and stray confidences."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from boxscore import AnnotationSet
from boxscore.cli import main
from boxscore.core import limits


def grid(count):
    corners = 30.0 * np.column_stack(np.divmod(np.arange(count), 15))
    return np.hstack([corners, corners + 20])


def on_one_image(boxes, **more):
    return AnnotationSet.from_arrays(
        ["a"] * len(boxes), ["car"] * len(boxes), boxes, format="xyxy", **more
    )


def test_ap_without_coco_s_cap_stands_beside_it(local):
    found = on_one_image(grid(150), confidences=np.linspace(1, 0.5, 150))
    report = local.compare(on_one_image(grid(150)), found, ap=True)
    assert (report.ap.ap, report.ap.ap_uncapped) == pytest.approx((67 / 101, 1))
    assert (report.ap.best_f1, report.ap.best_confidence) == (1, 0.5)
    assert "leaves out 50. Without that cap, AP is 1.0000." in report.notes[-1]


@pytest.mark.parametrize("stray", [1.0000001, 87])
def test_one_stray_confidence_changes_no_ranking(local, stray):
    confidences = np.random.default_rng(0).uniform(0.3, 0.99, 60)

    def ranking(first):
        model = on_one_image(grid(60), confidences=np.append(first, confidences[1:]))
        return list(local.check(on_one_image(grid(50)), model, min_suspicion=0).findings)

    assert len(ranking(1.0)) == 10
    assert ranking(stray) == ranking(1.0)


@pytest.mark.slow
def test_the_largest_team_on_one_image(local):
    boxes = np.tile(grid(70), (250, 1)) + np.random.default_rng(0).normal(0, 0.3, (70 * 250, 4))
    merged = local.merge(on_one_image(boxes, annotators=np.arange(250).repeat(70)))
    assert (len(merged.annotations), len(merged.disputes)) == (70, 0)


def test_a_merge_past_a_limit_writes_nothing(save, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "IMAGE_BOXES", 10)
    on_one_image(grid(11)).write(table := tmp_path / "a.csv")
    output = save("out.json", "earlier")
    done = CliRunner().invoke(main, ["merge", str(table), str(table), "-o", str(output)])
    assert (done.exit_code, output.read_text()) == (2, "earlier")
    assert "11 boxes of one annotator on 'a' is over the limit of 10" in done.stderr


@pytest.mark.parametrize("command", ["convert", "merge"])
def test_the_commands_count_what_was_lost(save, tmp_path, command):
    annotation = {
        "image_id": 1,
        "category_id": 1,
        "bbox": [1, 2, 30, 40],
        "segmentation": [[1, 2, 3]],
    }
    document = {
        "images": [{"id": 1, "file_name": "a.jpg"}],
        "categories": [{"id": 1, "name": "car"}],
    }
    path, output = (
        str(save("a.json", document | {"annotations": [annotation]})),
        str(tmp_path / "b.json"),
    )
    words, count = ([path, output], 1) if command == "convert" else ([path, path, "-o", output], 2)
    done = CliRunner().invoke(main, [command, *words, "--json"])
    assert json.loads(done.stdout)["lost"] == {"segmentation": count}
    assert f"segmentation ({count})" in CliRunner().invoke(main, [command, *words]).output
    assert "segmentation" in CliRunner().invoke(main, ["inspect", path]).stdout
