"""From the sample as a zip file to findings, and on to a corrected set, by the commands."""

import json
import shutil

import pytest
from click.testing import CliRunner

from boxscore import read
from boxscore.cli import main
from boxscore.qa.conversion.convert import WRITTEN_FORMATS
from tests.servers import ROOT

GOLD = ROOT / "examples/sample/gold.json"


def run(*words, status=0):
    done = CliRunner().invoke(main, list(map(str, words)))
    assert done.exit_code == status, done.output
    return done


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With the delivery after all its findings were applied."""
    folder = tmp_path_factory.mktemp("delivery")
    shutil.make_archive(folder / "delivery", "zip", GOLD.parent, "vendor")
    run("compare", GOLD, folder / "delivery.zip", "--findings", folder / "all.csv")
    run("apply", folder / "delivery.zip", folder / "all.csv", "--all", "-o", folder / "fixed.zip")
    run(
        "convert",
        folder / "fixed.zip",
        folder / "corrected.json",
        "--images",
        GOLD.with_name("images"),
    )
    return folder


def test_the_zip_gives_the_findings_of_its_folder(folder):
    for name, delivery in (
        ("a.json", folder / "delivery.zip"),
        ("b.json", GOLD.with_name("vendor")),
    ):
        run("compare", GOLD, delivery, "--findings", folder / name)
    findings = json.loads((folder / "a.json").read_text())
    assert findings == json.loads((folder / "b.json").read_text())
    assert len(findings) == 15


@pytest.mark.parametrize("format", WRITTEN_FORMATS)
def test_the_corrected_set_has_no_findings_in_any_format(folder, format):
    run("convert", folder / "corrected.json", folder / format, "--to", format)
    summary = json.loads(run("compare", GOLD, folder / format, "--json", "--min-f1", 1).stdout)
    assert not any(summary["findings"].values())


@pytest.mark.parametrize("format", WRITTEN_FORMATS)
def test_a_merged_set_is_written_in_any_format(tmp_path, format):
    size = "--images", GOLD.with_name("images")
    run("merge", GOLD.with_name("team.csv"), "-o", tmp_path / "out", "--to", format, *size)
    run("compare", GOLD, tmp_path / "out", "--require", "mean_iou>=0.85", "--require", "f1>=0.9")


def test_pictures_lend_their_names_to_label_files(folder):
    run("convert", folder / "delivery.zip", folder / "v.json", "--images", GOLD.with_name("images"))
    assert read(folder / "v.json").images == read(GOLD).images


def test_a_tool_s_file_comes_with_its_next_step(folder):
    command = "compare", GOLD, folder / "delivery.zip", "--findings-as", "cvat"
    assert "to a copy of the task" in run(*command, "--findings", folder / "fix.xml").stderr
    assert "add --findings FILE" in run(*command, status=2).stderr
    assert "end it in .xml" in run(*command, "--findings", folder / "fix.csv", status=2).stderr
