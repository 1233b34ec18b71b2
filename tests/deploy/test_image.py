"""What can be checked without a build. `make image-check` does the rest."""

import subprocess
import sys
from pathlib import Path

import pytest

from deploy.image.kernels import X86_64_V3, best_target
from tests.servers import ROOT, Server, eventually


@pytest.mark.parametrize("file", ["Dockerfile", "deploy/Dockerfile"])
@pytest.mark.slow
def test_hadolint_accepts_the_dockerfile(file):
    subprocess.run([Path(sys.executable).with_name("hadolint"), ROOT / file], check=True)


def test_a_cpu_with_avx2_and_more_gets_the_vector_kernels():
    assert best_target(dict.fromkeys([*X86_64_V3, "avx512f"], True)) == "x86-64-v3"


@pytest.mark.parametrize("missing", sorted(X86_64_V3))
def test_a_cpu_never_gets_code_that_it_cannot_run(missing):
    assert best_target({name: name != missing for name in X86_64_V3}) == "generic"


def test_an_arm_cpu_gets_the_generic_kernels():
    assert best_target({"neon": True, "fp-armv8": True, "sve": True}) == "generic"


def test_the_health_check_passes_only_while_the_server_is_ready():
    def check():
        command = [sys.executable, ROOT / "deploy/image/health.py"]
        variables = {"BOXSCORE_HTTP_PORT": str(server.http_port)}
        done = subprocess.run(command, env=variables, capture_output=True, text=True)
        return done.returncode, done.stdout.strip()

    with Server("--notice-seconds=20") as server:
        assert check() == (0, "ready")
        server.process.terminate()
        eventually(lambda: check() == (1, "stopping"))
    assert check() == (1, "")
