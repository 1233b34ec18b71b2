"""Unary gRPC and JSON calls from h2load, a client too light to be the bottleneck."""

import re
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import partial

import grpc

from benchmarks.keepalive import Connection
from benchmarks.processes import HOST

CONNECTIONS = 4
IN_FLIGHT = 64
_PREFIX = struct.Struct(">?I")  # Whether a gRPC message is compressed, and its length.


def reply_to(port: int, method: str, request: bytes) -> bytes:
    with grpc.insecure_channel(f"{HOST}:{port}") as channel:
        call: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(method)
        return call(request, timeout=10)


def grpc_load(port: int, method: str, request: bytes, calls: int) -> Callable[[], int]:
    reply = reply_to(port, method, request)
    flags = [
        f"--clients={CONNECTIONS}",
        f"--max-concurrent-streams={IN_FLIGHT // CONNECTIONS}",
        "--header=content-type: application/grpc",
        "--header=te: trailers",
    ]
    body = _PREFIX.pack(False, len(request)) + request
    return partial(_send, f"{port}{method}", flags, body, _PREFIX.size + len(reply), calls)


def json_load(port: int, path: str, body: bytes, calls: int) -> Callable[[], int]:
    with closing(Connection(port)) as connection:
        reply = connection.post(path, body)
    flags = ["--h1", f"--clients={IN_FLIGHT}", "--header=content-type: application/json"]
    # A peer's last digits may vary with the batch that a call falls into.
    return partial(_send, f"{port}{path}", flags, body, len(reply), calls, slack=0.01)


def _send(
    place: str, flags: list[str], body: bytes, reply_bytes: int, calls: int, slack: float = 0.0
) -> int:
    """Makes so many calls, checks that each got a reply of the right size, and counts them."""
    if not shutil.which("h2load"):
        raise RuntimeError("h2load is missing: install nghttp2-client (Debian) or nghttp2")
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(body)
        command = ["h2load", f"--requests={calls}", f"--data={file.name}", *flags]
        report = subprocess.check_output(
            [*command, f"http://{HOST}:{place}"], text=True, timeout=120
        )
    # A failed gRPC call is still HTTP 200, which h2load counts as a success. But it has no body.
    [received] = re.findall(r"\((\d+)\) data", report)
    if abs(int(received) / (calls * reply_bytes) - 1) > slack or f" {calls} 2xx" not in report:
        raise RuntimeError(f"{place} did not answer all of {calls:,} calls:\n{report}")
    return calls
