"""No output harms an input or an earlier output, and no accident looks like a verdict."""

import errno
import os
import shutil
import signal
import subprocess
import sys

import pytest

from boxscore import Client, InvalidRequestError
from boxscore.qa.report import findings_csv
from tests.qa.scenes import SAMPLE, run

COMMAND = [sys.executable, "-m", "boxscore", "compare", SAMPLE / "gold.json"]


@pytest.fixture
def sample(tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "vendor/classes.txt").rename(tmp_path / "classes.txt")
    (tmp_path / "vendor").rename(tmp_path / "labels")
    (tmp_path / "hard.out").hardlink_to(tmp_path / "gold.json")
    (tmp_path / "soft.out").symlink_to(tmp_path / "labels/street-02.txt")
    return tmp_path


@pytest.mark.parametrize(
    "name", ["labels/street-01.txt", "classes.txt", "hard.out", "soft.out", "images/street-01.png"]
)
def test_no_input_is_replaced(sample, local, name):
    sets, path = (sample / "gold.json", sample / "labels"), sample / name
    before = path.read_bytes()
    for flag in ("--findings", "--html"):
        assert run("compare", *sets, "--images", sample / "images", flag, path).exit_code == 2
    report = local.compare(*sets)
    for write in (report.write_csv, report.write_html):
        with pytest.raises(InvalidRequestError):
            write(path)
    assert path.read_bytes() == before


def test_a_name_that_promises_another_format_is_refused(sample):
    result = run(
        "compare", sample / "gold.json", sample / "labels", "--findings", sample / "f.xlsx"
    )
    assert (result.exit_code, "end it in .csv" in result.stderr) == (2, True)
    assert not (sample / "f.xlsx").exists()


def test_a_write_that_fails_leaves_the_earlier_file(sample, local, monkeypatch):
    report, path = local.compare(sample / "gold.json", sample / "labels"), sample / "out/f.csv"
    path.parent.mkdir()
    path.write_text("earlier")
    path.chmod(0o640)

    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(findings_csv, "rounded_texts", fill_the_disk)
        with pytest.raises(OSError, match=r"No space.*f\.csv"):
            report.write_csv(path)
    assert (path.read_text(), list(path.parent.iterdir())) == ("earlier", [path])
    report.write_csv(path)
    assert (len(path.read_text().splitlines()), path.stat().st_mode & 0o777) == (16, 0o640)


def test_findings_can_go_down_a_pipe():
    printed = subprocess.check_output([*COMMAND, SAMPLE / "vendor", "--findings=/dev/stdout"])
    assert b"image,kind,reference_label" in printed


@pytest.mark.parametrize("error", [MemoryError, EOFError, KeyError])
def test_a_crash_is_status_4(monkeypatch, error):
    def crash(*_, **__):
        raise error

    monkeypatch.setattr(Client, "compare", crash)
    result = run("compare", SAMPLE / "gold.json", SAMPLE / "vendor", "--min-f1=0.5")
    assert (result.exit_code, "no verdict" in result.stderr) == (4, True)


def test_ctrl_c_is_status_130(tmp_path):
    os.mkfifo(fifo := tmp_path / "slow.csv")
    # A background job inherits an ignored SIGINT. Restoring it in preexec_fn would run gRPC's fork
    # handlers, which now and then abort the child.
    command = ["env", "--default-signal=INT", *COMMAND, fifo]
    with subprocess.Popen(command) as process, fifo.open("w"):
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_reader_that_leaves_is_no_failed_gate(flags):
    with subprocess.Popen([*COMMAND, SAMPLE / "vendor", *flags], stdout=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.wait(60) == 141
