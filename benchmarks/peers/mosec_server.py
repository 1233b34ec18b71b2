"""mosec, with raw float32 bodies or with JSON. Run as a module, this file is the server."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import mosec as framework
import msgspec
import numpy as np

from benchmarks.allocator import TUNED_ENVIRONMENT
from benchmarks.boxes import FOUR_METRICS, Array
from benchmarks.keepalive import Connection
from benchmarks.processes import HOST, free_ports, serving

ROUTE = "/v1/score"


class BinaryWorker(framework.Worker):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        # Here, so that the process that only supervises the workers does not load torch.
        from benchmarks.peers.torchvision_ops import four_metrics

        super().__init__()
        self._four_metrics = four_metrics

    def deserialize(self, data: bytes) -> Array:
        return np.frombuffer(data, np.float32).reshape(-1, 8)

    def forward(self, data: Array) -> Array:
        return self._four_metrics(data[:, :4], data[:, 4:])

    def serialize(self, data: Array) -> bytes:
        return data.tobytes()


class JsonWorker(BinaryWorker):
    def deserialize(self, data: bytes) -> Array:
        request = msgspec.json.decode(data)
        return np.hstack([request["pred"], request["target"]], dtype=np.float32)

    def serialize(self, data: Array) -> bytes:
        return msgspec.json.encode({"scores": dict(zip(FOUR_METRICS, data.tolist(), strict=True))})


class BatchingJsonWorker(JsonWorker):
    def forward(self, data: Any) -> Any:
        from benchmarks.peers.torchvision_ops import score_batch

        return score_batch(data)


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
    """Its shortest wait for a batch is a millisecond, which slows one caller or large chunks."""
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

    with serving([sys.executable, "-m", __name__], probe, env):
        yield Mosec(port)


if __name__ == "__main__":
    server = framework.Server()
    worker = JsonWorker if os.environ["BODY"] == "json" else BinaryWorker
    count, batch = int(os.environ["WORKERS"]), int(os.environ["BATCH"])
    worker = BatchingJsonWorker if batch > 1 else worker
    server.append_worker(worker, count, max_batch_size=batch, max_wait_time=1, route=ROUTE)
    server.run()
