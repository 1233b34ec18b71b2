"""mosec, with raw float32 bodies or with JSON. The server itself is `mosec_program`."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import msgspec
import numpy as np

from benchmarks.allocator import TUNED_ENVIRONMENT
from benchmarks.boxes import Array
from benchmarks.keepalive import Connection
from benchmarks.processes import HOST, free_ports, serving

ROUTE = "/v1/score"


@dataclass(frozen=True)
class Mosec:
    port: int

    @contextlib.contextmanager
    def binary_http(self) -> Iterator[Callable[[Array], Array]]:
        """A function from N×8 pairs to 4×N scores."""

        def score(pairs: Array) -> Array:
            reply = connection.post(
                ROUTE, pairs.tobytes(), "Content-Type: application/octet-stream"
            )
            return np.frombuffer(reply, np.float32).reshape(4, -1)

        with contextlib.closing(Connection(self.port)) as connection:
            yield score


@contextlib.contextmanager
def mosec(
    workers: int = 1, threads: int = 1, *, json: bool = False, batch: int = 1
) -> Iterator[Mosec]:
    """Runs a mosec server. A batch waits at least 1 ms, which slows one caller or large chunks."""
    [port] = free_ports(1)
    env = TUNED_ENVIRONMENT | {
        "MOSEC_ADDRESS": HOST,
        "MOSEC_PORT": str(port),
        "MOSEC_LOG_LEVEL": "error",
        "MOSEC_TIMEOUT": "60000",
        "OMP_NUM_THREADS": str(threads),
        "WORKERS": str(workers),
        "BATCH": str(batch),
        "BODY": "json" if json else "binary",
    }
    box = [[0, 0, 1, 1]]
    body = msgspec.json.encode({"pred": box, "target": box}) if json else bytes(32)

    def probe() -> None:
        with contextlib.closing(Connection(port)) as connection:
            connection.post(ROUTE, body)

    with serving([sys.executable, "-m", "benchmarks.peers.mosec_program"], probe, env):
        yield Mosec(port)
