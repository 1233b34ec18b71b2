"""Outputs that are descriptors, links, mount points, or cut short by a signal."""

import os
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from boxscore.cli import main
from boxscore.output.files import whole_folder

TABLE = "image,label,x1,y1,x2,y2,image_width,image_height\na.jpg,car,1,2,30,40,64,48\n"


def python(*words, **options):
    return subprocess.run([sys.executable, *map(str, words)], timeout=60, **options)


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"])
def test_standard_output_is_appended_to(save, name):
    log = save("log.txt", "earlier\n")
    with log.open("a") as file:
        python(
            "-m",
            "boxscore",
            "convert",
            save("a.csv", TABLE),
            name,
            "--to=csv",
            stdout=file,
            check=True,
        )
    assert log.read_text().startswith("earlier\nimage,label,xmin")


@pytest.mark.parametrize("output", ["yolo", "voc"])
def test_an_empty_folder_is_filled_and_not_replaced(save, tmp_path, monkeypatch, output):
    table, folder = save("a.csv", TABLE), tmp_path / "out"
    (folder / "lost+found").mkdir(parents=True)
    before = folder.stat()
    monkeypatch.chdir(folder)
    assert CliRunner().invoke(main, ["convert", str(table), ".", "--to", output]).exit_code == 0
    assert os.path.samestat(before, folder.stat())
    written = {"yolo": {"data.yaml", "labels"}, "voc": {"a.xml"}}[output]
    assert {one.name for one in folder.iterdir()} == written | {"lost+found"}


@pytest.mark.parametrize("words", [["convert", "--to=yolo"], ["convert"], ["check", "--findings"]])
def test_a_loop_of_links_is_bad_usage(save, tmp_path, words):
    (loop := tmp_path / ("loop" if "--to=yolo" in words else "loop.csv")).symlink_to(loop)
    done = CliRunner().invoke(main, [words[0], str(save("a.csv", TABLE)), *words[1:], str(loop)])
    assert (done.exit_code, "form a loop" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "writing", ["whole_folder(path)", "whole_folder(folder)", "whole_file(path, 'utf-8')"]
)
def test_a_stopped_process_leaves_nothing(tmp_path, writing):
    script = f"""
import signal, sys
from boxscore.output.files import whole_file, whole_folder
folder, path = sys.argv[1], sys.argv[1] + "/out"
with {writing}:
    signal.raise_signal(signal.SIGTERM)
"""
    assert python("-c", script, tmp_path).returncode == 128 + signal.SIGTERM
    assert list(tmp_path.iterdir()) == []


def test_the_signal_is_left_as_it_was(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    with whole_folder(tmp_path / "out"):
        pass
    assert signal.getsignal(signal.SIGTERM) == before
