"""What a process loads. The import contracts cannot see this, since they count lazy imports too."""

import re
import subprocess
import sys

import pytest

import boxscore
from tests.servers import Server

QA = ("boxscore.qa", "boxscore.parsing", "lxml", "PIL")
SCORE = "client.score([0, 0, 1, 1], [0, 0, 1, 1], format='xyxy')"


def unwanted(modules, prefixes):
    assert "boxscore.core.jobs" in modules
    return [name for name in modules if name.startswith(prefixes)]


def loaded_by(code):
    script = f"import sys, boxscore; {code}; print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", script], text=True).split()


def test_the_server_loads_no_reader_no_report_and_no_sdk():
    with Server(env={"PYTHONVERBOSE": "1"}) as server:
        modules = re.findall(r"^import '([\w.]+)'", server.log, re.MULTILINE)
    assert unwanted(modules, (*QA, "boxscore.sdk")) == []


def test_scoring_loads_no_reader_and_no_report(server):
    for client in ("Client.local()", f"Client({server.address!r})"):
        assert unwanted(loaded_by(f"client = boxscore.{client}; {SCORE}"), QA) == []


def test_a_command_loads_slow_libraries_only_once_it_needs_them():
    modules = loaded_by("import boxscore.cli.compare")
    assert unwanted(modules, ("rich", "yaml", "PIL", "scipy", "lxml", "numba", "grpc")) == []
    assert unwanted(modules, ("boxscore.qa.report.html",)) == []


def test_every_public_name_loads():
    assert all(getattr(boxscore, name) for name in boxscore.__all__)
    assert set(boxscore.__all__) <= set(dir(boxscore))
    with pytest.raises(AttributeError):
        boxscore.Clients  # noqa: B018
