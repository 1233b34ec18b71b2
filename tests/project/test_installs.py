"""The wheel, in an environment of its own, outside the checkout."""

import json
import os
import subprocess
import sys
import tomllib

import pytest

from tests.servers import ROOT

CALLS = """
import sys, boxscore, boxscore.v1.boxscore_pb2_grpc
with boxscore.Client(sys.argv[1]) as client:
    for count in (1, 200_000):
        result = client.score([[0, 0, 8, 6]] * count, [0, 0, 16, 12], format="xyxy")
        assert (result.scores["iou"] == 0.25).all() and result.grades[0] == "poor"
    assert client.score_sparse([0, 0, 1, 1], [0, 0, 1, 2], format="xyxy", top_k=1).scores == [0.5]
"""


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="the oldest NumPy has no wheel")
@pytest.mark.timeout(600)
def test_the_client_works_on_the_oldest_versions_that_it_declares(server, tmp_path):
    def run(*command, check=True):
        clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(command, cwd=tmp_path, env=clean, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done

    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    install = [sys.executable, "-m", "pip", "--python=venv/bin/python", "install", "--no-compile"]
    run(*install, ROOT, *(each.replace(">=", "==") for each in declared))
    assert not {"torch", "numba"} & {path.name for path in tmp_path.glob("venv/lib/*/*/*")}
    for asset in ("fronts/http/page/index.html", "engine/gpu/kernels/service.cu"):
        assert list(tmp_path.glob(f"venv/lib/*/*/boxscore_server/{asset}"))

    run("venv/bin/python", "-c", CALLS, server.address)
    sets = ROOT / "examples/sample/gold.json", ROOT / "examples/sample/vendor"
    compare = ["venv/bin/boxscore", "compare", *sets, "--json", "--html=report.html"]
    assert json.loads(run(*compare, "--server", server.address).stdout)["tp"] > 0
    assert 'pip install ".[local]"' in run(*compare, check=False).stderr
