import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import ROOT

STEP = re.compile(r"^```sh\n(.*?)^```\n```text\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.slow
def test_the_guide_prints_what_it_shows_and_each_summary_fits_a_screen(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    guide = (ROOT / "docs/guides/accept-a-delivery.md").read_text()
    steps = STEP.findall(guide)
    assert len(steps) == guide.count("```sh")
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    statuses = []
    for command, shown in steps:
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=variables, capture_output=True, text=True
        )
        assert done.returncode == done.stdout.startswith("FAILED"), done.stderr
        statuses.append(done.returncode)
        assert shown.strip() in re.sub(" +\n", "\n", done.stdout + done.stderr)
        assert re.match("(FAILED.* )?Next: |PASSED|Applied", done.stdout)
        assert len(done.stdout.splitlines()) <= 40
    assert statuses == [1, 0, 0, 0, 1, 0, 1, 0, 0, 0]
    [spec] = re.findall(r"^```toml\n(.*?)^```", guide, re.MULTILINE | re.DOTALL)
    assert spec in (ROOT / "examples/sample/video/spec.toml").read_text()
    assert len((tmp_path / "fix.csv").read_text().splitlines()) == 1 + 15
