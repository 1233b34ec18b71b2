import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import ROOT

HERE = Path(__file__).parent


def test_promtool_accepts_the_configuration_and_its_rules(program):
    config = ROOT / "deploy/prometheus/prometheus.yml"
    subprocess.run([program("promtool"), "check", "config", "--lint-fatal", config], check=True)


def test_alerts_fire_when_they_should_and_only_then(program):
    subprocess.run([program("promtool"), "test", "rules", HERE / "alerts_test.yml"], check=True)


@pytest.mark.timeout(400)
def test_the_shipped_configurations_work_unchanged(program):
    """Runs stack_checks.py in a network of its own, where the real ports and names are free."""
    for name in ("haproxy", "prometheus", "ip"):
        program(name)
    isolated = [program("unshare"), "--map-root-user", "--net", "--pid", "--mount-proc"]
    isolated += ["--kill-child"]
    if subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("this user may not make namespaces")
    checks = [sys.executable, "-m", "pytest", "-xv", "--durations=9", HERE / "stack_checks.py"]
    subprocess.run([*isolated, *checks], cwd=ROOT, check=True)
