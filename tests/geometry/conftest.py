import pytest

from boxscore import Client
from tests import tiers
from tests.servers import Server


@pytest.fixture(scope="session")
def gpu_scorer(gpu):
    with Server(f"--device={gpu}") as server, Client(server.address) as client:
        yield client
        # Or the CPU would have answered in the GPU's place.
        assert server.metric("gpu_failures_total") == 0
        assert client.info().device.startswith(gpu)


@pytest.fixture(scope="session")
def cpu_scorer(request):
    """The fast tier starts no server, so it checks the same kernels in the embedded engine."""
    client = request.getfixturevalue("local" if tiers.is_fast else "remote")
    yield client
    assert client.info().device.startswith("cpu")


@pytest.fixture(scope="module", params=["cpu", "gpu"])
def scorer(request):
    """A client of a running server, once for each worker."""
    return request.getfixturevalue(f"{request.param}_scorer")
