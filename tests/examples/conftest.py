import os
import subprocess
import sys

import pytest

from tests.servers import ROOT
from tests.tiers import leave_out_of_the_fast_tier


@pytest.fixture(scope="session")
def script():
    """Runs one of the repository's scripts, as a user would."""

    def run(path, *arguments):
        leave_out_of_the_fast_tier()
        return subprocess.run(
            [sys.executable, ROOT / path, *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            # Arrays this small gain nothing from threads, which crawl on a busy machine.
            env=os.environ | {"OMP_NUM_THREADS": "1"},
        )

    return run
