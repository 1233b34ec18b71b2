import pytest

from boxscore import Client
from tests.servers import Server


@pytest.fixture(scope="package", params=["cpu", "gpu"])
def scorer(request):
    """A client of a running server, once for each worker."""
    device = "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")
    with Server(f"--device={device}") as server, Client(server.address) as client:
        yield client
        # Or the CPU would have answered in the GPU's place.
        assert server.metric("gpu_failures_total") == 0
        assert client.info().device.startswith(device)
