import pytest

from boxscore_server.engine import operators


@pytest.fixture(params=["cpu", "gpu"])
def device(request, monkeypatch):
    """Without a card, the GPU's kernels run on the CPU's tensors."""
    name = "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")
    if name != "torch-cpu":
        return name
    monkeypatch.setattr(operators, "runs_gpu_kernels", lambda _: True)
    return "cpu"
