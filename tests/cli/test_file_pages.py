"""The pages on annotation files show what their commands really print."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import ROOT

STEP = re.compile(r"^```sh\n(.*?)^```\n```text\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize("page", ["reference/formats.md", "guides/convert.md"])
def test_each_command_prints_what_the_page_shows(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    text = (ROOT / "docs" / page).read_text()
    steps = STEP.findall(text)
    # An indented block is a step in a labeling tool, which this test cannot take.
    assert 0 < len(steps) == text.count("\n```sh")
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for command, shown in steps:
        done = subprocess.run(
            ["sh", "-ec", f"exec 2>&1\n{command}"],
            cwd=tmp_path,
            env=variables,
            capture_output=True,
            text=True,
        )
        # The page wraps long lines, and a terminal does not show a CSV file's byte order mark.
        assert done.stdout.replace("\ufeff", "").split() == shown.split()
        assert done.returncode == (2 if shown.startswith("Error") else 0)
