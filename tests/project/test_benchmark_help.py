"""`python -m benchmarks --help` is the benchmarks' own."""

import subprocess
import sys

from tests.servers import ROOT


def test_the_launcher_of_mosec_does_not_import_it_and_so_leaves_help_alone():
    script = "import sys, benchmarks.peers.mosec_server; print('mosec' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script, "--help"], cwd=ROOT)
    assert printed == b"False\n"
