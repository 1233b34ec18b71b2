import os

import pytest

from boxscore_server.engine import operators


@pytest.fixture(params=["cpu", os.environ.get("BOXSCORE_TEST_DEVICE", "torch-cpu")])
def device(request, monkeypatch):
    """Without a card, the GPU's kernels are built for the CPU and run on its tensors."""
    if request.param != "torch-cpu":
        return request.param
    monkeypatch.setattr(operators, "runs_gpu_kernels", lambda _: True)
    return "cpu"
