"""The page on reviewing prints what it shows."""

import re
import shlex

from tests.qa.scenes import run
from tests.servers import ROOT


def test_the_examples_run_as_they_are_written(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/guides/review.md").read_text()
    steps = re.findall(r"```sh\n(.*?)```\n```text\n(.*?)```", page, re.DOTALL)
    assert len(steps) == page.count("```sh")
    for commands, shown in steps:
        assert shown in [run(*shlex.split(one)[1:]).stdout for one in commands.splitlines()][-1]
