"""The program that is mosec's server.

Importing mosec parses the command line, and answers `--help`. So no other module may import this.
"""

import os
from typing import Any

import mosec as framework
import msgspec
import numpy as np

from benchmarks.boxes import FOUR_METRICS, Array
from benchmarks.peers.mosec_server import ROUTE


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


if __name__ == "__main__":
    server = framework.Server()
    worker = JsonWorker if os.environ["BODY"] == "json" else BinaryWorker
    count, batch = int(os.environ["WORKERS"]), int(os.environ["BATCH"])
    worker = BatchingJsonWorker if batch > 1 else worker
    server.append_worker(worker, count, max_batch_size=batch, max_wait_time=1, route=ROUTE)
    server.run()
