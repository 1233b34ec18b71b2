"""Triton Inference Server, from the nvidia-pytriton wheel, with dynamic batching."""

import contextlib
import json
import queue
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tritonclient.grpc
import tritonclient.grpc.aio
from tritonclient.grpc import service_pb2

from benchmarks.allocator import TUNED_ENVIRONMENT
from benchmarks.boxes import Array
from benchmarks.keepalive import Connection
from benchmarks.processes import HOST, free_ports, get, serving

WHEEL = Path(sys.prefix, "pytriton")  # Where bench.mk puts it, with the NumPy 1 that it needs.
MODEL = "scores"
INFER = "/inference.GRPCInferenceService/ModelInfer"

_CONFIG = """
backend: "python"
max_batch_size: 1048576
input {{ name: "pairs" data_type: TYPE_FP32 dims: 8 }}
output {{ name: "scores" data_type: TYPE_FP32 dims: -1 }}
instance_group {{ kind: KIND_CPU count: {instances} }}
dynamic_batching {{ max_queue_delay_microseconds: {delay} }}
"""


@dataclass(frozen=True)
class Triton:
    """The ways to call a running server. Each gives a function from N×8 pairs to 4×N scores."""

    port: int
    http_port: int

    @contextlib.contextmanager
    def grpc(self) -> Iterator[Callable[[Array], Array]]:
        with tritonclient.grpc.InferenceServerClient(f"{HOST}:{self.port}") as client:
            yield lambda pairs: _scores(client.infer(MODEL, _inputs(pairs)))

    @contextlib.contextmanager
    def grpc_stream(self) -> Iterator[Callable[[Array], Array]]:
        replies: queue.SimpleQueue[Any] = queue.SimpleQueue()

        def score(pairs: Array) -> Array:
            client.async_stream_infer(MODEL, _inputs(pairs))
            reply = replies.get(timeout=60)
            if isinstance(reply, Exception):
                raise reply
            return _scores(reply)

        with tritonclient.grpc.InferenceServerClient(f"{HOST}:{self.port}") as client:
            client.start_stream(lambda result, error: replies.put(error or result))
            yield score

    @contextlib.asynccontextmanager
    async def grpc_async(self) -> AsyncIterator[Callable[[Array], Awaitable[Array]]]:
        async def score(pairs: Array) -> Array:
            return _scores(await client.infer(MODEL, _inputs(pairs)))

        async with tritonclient.grpc.aio.InferenceServerClient(f"{HOST}:{self.port}") as client:
            yield score

    @contextlib.contextmanager
    def binary_http(self) -> Iterator[Callable[[Array], Array]]:
        def score(pairs: Array) -> Array:
            tensor = {"name": "pairs", "datatype": "FP32", "shape": pairs.shape}
            head = json.dumps(
                {
                    "inputs": [tensor | {"parameters": {"binary_data_size": pairs.nbytes}}],
                    "parameters": {"binary_data_output": True},
                }
            ).encode()
            header = f"Inference-Header-Content-Length: {len(head)}"
            reply = connection.post(f"/v2/models/{MODEL}/infer", head + pairs.data, header)
            after_json = len(reply) - pairs.nbytes // 2
            return np.frombuffer(reply, np.float32, offset=after_json).reshape(4, -1)

        with contextlib.closing(Connection(self.http_port)) as connection:
            yield score


@contextlib.contextmanager
def triton(instances: int = 1, threads: int = 1, delay_microseconds: int = 0) -> Iterator[Triton]:
    server = Triton(*free_ports(2))
    home = WHEEL / "pytriton/tritonserver"
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "models", MODEL)
        (model / "1").mkdir(parents=True)
        config = _CONFIG.format(instances=instances, delay=delay_microseconds)
        (model / "config.pbtxt").write_text(config)
        # The backend embeds an interpreter that knows nothing of this environment.
        (model / "1/model.py").write_text(
            f"import sys\nsys.path[:0] = {[str(WHEEL), *sys.path]!r}\n"
            "from benchmarks.peers.triton_model import TritonPythonModel\n"
        )
        backend = shutil.copytree(home / "backends/python", Path(scratch, "backends/python"))
        stubs = home / "python_backend_stubs" / sysconfig.get_python_version()
        shutil.copy(stubs / "triton_python_backend_stub", backend)
        command = [
            home / "bin/tritonserver",
            f"--model-repository={model.parent}",
            f"--backend-directory={backend.parent}",
            f"--grpc-address={HOST}",
            f"--grpc-port={server.port}",
            f"--http-address={HOST}",
            f"--http-port={server.http_port}",
            "--allow-metrics=false",
            "--disable-auto-complete-config",  # It would import torch once more.
        ]
        env = TUNED_ENVIRONMENT | {
            "LD_LIBRARY_PATH": f"{WHEEL}/nvidia_pytriton.libs:{sysconfig.get_config_var('LIBDIR')}",
            "OMP_NUM_THREADS": str(threads),
            "PYTHONHOME": sys.base_prefix,
        }
        with serving(command, lambda: get(server.http_port, f"/v2/models/{MODEL}/ready"), env):
            yield server


def raw_request(pairs: Array) -> bytes:
    """For `INFER`."""
    tensor = {"name": "pairs", "datatype": "FP32", "shape": pairs.shape}
    request = service_pb2.ModelInferRequest(
        model_name=MODEL, inputs=[tensor], raw_input_contents=[pairs.tobytes()]
    )
    return bytes(request.SerializeToString())


def _inputs(pairs: Array) -> list[Any]:
    return [tritonclient.grpc.InferInput("pairs", pairs.shape, "FP32").set_data_from_numpy(pairs)]


def _scores(reply: Any) -> Array:
    scores: Array = reply.as_numpy("scores")
    return scores
