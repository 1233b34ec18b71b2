import json
import re

import pytest

from boxscore.qa import alignment, formats, model
from tests.qa.scenes import PLANTED_IN_SAMPLE, SAMPLE, run, write_coco

GOLD, VENDOR = SAMPLE / "gold.json", SAMPLE / "vendor"


def rows(result):
    return [line.split() for line in result.stdout.splitlines()]


def test_the_summary():
    result = run("compare", GOLD, VENDOR, "--top=2")
    assert (result.exit_code, result.stderr) == (0, "")
    assert ["65", "9", "7", "0.8784", "0.9028", "0.8904"] in [row[:6] for row in rows(result)]
    assert ["wrong_label", "3"] in [row[:2] for row in rows(result)]
    assert "worst images (2 of 7)" in result.stdout
    assert rows(result)[-2][:2] == ["street-01.png", "4"]


def test_json_is_the_same_from_a_server(server, tmp_path):
    outputs = ["--findings", tmp_path / "f.csv", "--html", tmp_path / "f.html"]
    embedded = run("compare", GOLD, VENDOR, "--json", *outputs)
    assert json.loads(embedded.stdout)["findings"] == PLANTED_IN_SAMPLE
    assert len((tmp_path / "f.csv").read_text().splitlines()) == 16
    assert (tmp_path / "f.html").exists()
    before = server.metric("pairs_total")
    remote = run("compare", GOLD, VENDOR, "--json", "--server", server.address)
    assert remote.stdout == embedded.stdout
    assert server.metric("pairs_total") > before


@pytest.mark.parametrize("command", ["compare", "agree"])
@pytest.mark.parametrize(("minimum", "status"), [(0.89, 0), (0.9, 1), (90, 2), ("nan", 2)])
def test_the_gate(command, minimum, status):
    result = run(command, GOLD, VENDOR, "--min-f1", minimum)
    assert result.exit_code == status
    assert ("--min-f1" in result.stderr) == bool(status)


@pytest.mark.parametrize("command", ["compare", "agree"])
def test_an_undefined_f1_fails_the_gate(command, tmp_path):
    empty = write_coco(tmp_path / "empty.json", [], images=["a.jpg"])
    assert run(command, empty, empty).exit_code == 0
    result = run(command, empty, empty, "--min-f1=0")
    assert result.exit_code == 1
    assert {"compare": "there is no box", "agree": "undefined"}[command] in result.stderr


def test_a_hint_comes_first(tmp_path):
    paths = [
        write_coco(
            tmp_path / f"{x}.json", [(f"{i}.jpg", "car", [x, i, 20 + i, 30]) for i in range(9)]
        )
        for x in (0, 900)
    ]
    for command in ("compare", "agree"):
        assert "offset by 900 px in x" in run(command, *paths).stdout.splitlines()[0]
        assert next(iter(json.loads(run(command, *paths, "--json").stdout).values()))[0]["kind"]


def test_names_cannot_steer_the_terminal(tmp_path):
    name = "\x1b[2J[bold]:smile:\n[/x]"
    ours = write_coco(tmp_path / "a.json", [(name, name, [0, 0, 5, 5])])
    theirs = write_coco(tmp_path / "b.json", [(name, "car", [0, 0, 5, 5])])
    for arguments in (["compare", ours, theirs], ["agree", ours, theirs], ["inspect", ours]):
        printed = run(*arguments).stdout
        assert r"\x1b[2J[bold]:smile:\n[/x]" in printed
        assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["compare", GOLD, "absent.json"], "does not exist"),
        (["compare", GOLD, VENDOR, "--iou=0"], "--iou is 0"),
        (["compare", GOLD, VENDOR, "--candidate-format=voc"], "vendor"),
        (["compare", GOLD, VENDOR, "--html=absent/report.html"], "no folder absent"),
        (["compare", GOLD, VENDOR, "--image-size=big"], "640x480"),
        (["inspect", GOLD, "--annotator=7"], "not among its annotators"),
        (["agree", GOLD], "two annotators"),
    ],
)
def test_bad_input_is_status_2(arguments, cause):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_an_input_is_never_overwritten(tmp_path):
    path = write_coco(tmp_path / "a.json", [("a.jpg", "car", [0, 0, 5, 5])])
    before = path.read_bytes()
    for given in (path, tmp_path):
        assert "overwritten" in run("compare", given, given, "--findings", path).stderr
    assert path.read_bytes() == before


def test_no_service_is_status_3(dead_address):
    assert run("compare", GOLD, VENDOR, "--server", dead_address, "--timeout=1").exit_code == 3


def test_options_settle_what_would_be_a_guess(tmp_path):
    (tmp_path / "names").write_text("car\n")
    (tmp_path / "yolo").mkdir()
    for name in "ab":
        (tmp_path / "yolo" / f"{name}.txt").write_text("0 0.5 0.5 0.2 0.2 0.3\n")
    (tmp_path / "gold.csv").write_text("image,label,x1,y1,x2,y2\na.jpg,car,40,40,60,60\n")
    command = ["compare", tmp_path / "gold.csv", tmp_path / "yolo", "--json"]
    answers = {
        "--unlisted-images": "extra",
        "--classes": tmp_path / "names",
        "--image-size": "100x100",
    }
    for option, value in answers.items():
        assert option in run(*command).stderr
        command += [option, value]
    assert [json.loads(run(*command).stdout)[name] for name in ("tp", "fp")] == [1, 1]
    assert json.loads(run(*command, "--min-confidence=0.5").stdout)["fn"] == 1


def test_compare_has_every_option_that_an_error_names():
    named = {
        option
        for package in (alignment, formats, model)
        for path in (SAMPLE.parents[1] / "client" / package.__name__.replace(".", "/")).rglob(
            "*.py"
        )
        for option in re.findall(r"--[a-z][a-z-]+", path.read_text())
    }
    assert "--classes" in named
    assert named <= set(run("compare", "--help").stdout.split())


def test_inspect():
    facts = json.loads(run("inspect", VENDOR, "--json").stdout)
    assert [facts[name] for name in ("format", "images", "boxes", "skipped")] == ["yolo", 8, 74, {}]
    assert facts["boxes_without_area"] == 1
    result = run("inspect", GOLD)
    assert "(coco): 72 boxes on 8 images" in result.stdout
    assert ["car", "27"] in rows(result)


@pytest.mark.parametrize("command", ["compare", "agree"])
def test_the_option_that_a_stop_on_names_offers_settles_it(command, tmp_path):
    sets = [write_coco(tmp_path / f"{n}.json", [(f"{n}.jpg", "car", [0, 0, 9, 9])]) for n in "ab"]
    stopped = run(command, *sets)
    assert (stopped.exit_code, "--rename-images" in stopped.stderr) == (2, True)
    (tmp_path / "names.csv").write_text("from,to\nb.jpg,a.jpg\n")
    settled = run(command, *sets, "--json", "--rename-images", tmp_path / "names.csv")
    assert json.loads(settled.stdout)["f1"] == 1
