import os

import pytest

from boxscore import Client
from tests.servers import Server


@pytest.fixture(
    scope="package", params=["cpu", os.environ.get("BOXSCORE_TEST_DEVICE", "torch-cpu")]
)
def scorer(request):
    """A client of a running server, once for each worker."""
    with Server(f"--device={request.param}") as server, Client(server.address) as client:
        yield client
        # Or the CPU would have answered in the GPU's place.
        assert server.metric("gpu_failures_total") == 0
        assert client.info().device.startswith(request.param)
