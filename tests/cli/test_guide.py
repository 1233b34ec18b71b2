"""The manual's pages on annotation QA print what they show.

A page's `sh` blocks run in order, in one folder. The block right after one shows its output, and a
line of three dots stands for output that the page leaves out.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import ROOT

GUIDES = ["accept-a-delivery", "video", "review", "check", "annotators"]
PAGES = [*(f"guides/{name}" for name in GUIDES), "reference/spec", "reference/average-precision"]
STEP = re.compile(r"^```sh\n(.*?)^```\n```(?:text|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
STATUS_OF_FIRST_WORD = {"FAILED": 1, "Error:": 2}
LINES_OF_A_SCREEN = 40


def run_in_shell(commands, folder):
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    return subprocess.run(
        ["sh", "-ec", commands], cwd=folder, env=variables, capture_output=True, text=True
    )


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES)
def test_the_commands_print_what_the_page_shows_and_fit_a_screen(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
    steps = STEP.findall(text)
    assert 0 < len(steps) == text.count("```sh"), "each sh block needs a block of output"
    for commands, shown in steps:
        done = run_in_shell(commands, tmp_path)
        # A page that shows no failure and no error promises that the commands succeed.
        assert done.returncode == STATUS_OF_FIRST_WORD.get(shown.split()[0], 0), done.stderr
        assert len(done.stdout.splitlines()) <= LINES_OF_A_SCREEN
        rest = re.sub(" +\n", "\n", done.stdout + done.stderr)
        for part in shown.removesuffix("\n...\n").split("\n...\n"):
            assert part.rstrip() in rest, commands
            rest = rest.partition(part.rstrip())[2]
