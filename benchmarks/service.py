"""boxscore's own server, started as a user would start it."""

import contextlib
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.boxes import FOUR_METRICS, SMALL_CALL, Array, box_pairs
from benchmarks.processes import HOST, free_ports, get, serving
from boxscore import Client
from boxscore.core.types import Floats

COMMAND = (sys.executable, "-m", "boxscore")


@dataclass(frozen=True)
class Service:
    port: int
    http_port: int
    pid: int

    @property
    def address(self) -> str:
        return f"{HOST}:{self.port}"


@contextlib.contextmanager
def service(*more_flags: str, **env: str) -> Iterator[Service]:
    port, http_port = free_ports(2)
    flags = ["--device=cpu", f"--host={HOST}", f"--port={port}", f"--http-port={http_port}"]
    command = [*COMMAND, "serve", *flags, *more_flags]
    with serving(command, lambda: get(http_port, "/healthz"), env) as pid:
        yield Service(port, http_port, pid)


def four_metrics(client: Client, pred: Array, target: Array) -> Floats:
    return client.score(pred, target, format="xyxy", metrics=FOUR_METRICS).values


def json_request() -> bytes:
    pred, target = box_pairs(SMALL_CALL)
    request = {"pred": pred.tolist(), "target": target.tolist(), "metrics": FOUR_METRICS}
    return json.dumps({"format": "xyxy", **request}).encode()
