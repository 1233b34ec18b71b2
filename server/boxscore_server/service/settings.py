"""The server's settings. Each is a flag of `boxscore serve`, and a BOXSCORE_* variable."""

import ipaddress
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

PORT = click.IntRange(0, 65535)
POSITIVE = click.IntRange(min=1)
DURATION = click.FloatRange(0, 3600)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _setting(default: Any, help: str, **option: Any) -> Any:
    return field(default=default, repr=False, metadata={"help": help, **option})


@dataclass(frozen=True)
class Settings:
    host: str = _setting("127.0.0.1", "Address to listen on.")
    port: int = _setting(50051, "gRPC port; 0 picks a free one.", type=PORT)
    http_port: int = _setting(8051, "Port for JSON, the page, /metrics and /healthz.", type=PORT)
    device: str = _setting(
        "auto",
        "auto uses a GPU for the jobs that gain from it; cuda[:N] for all; cpu for none. "
        "torch-cpu runs the GPU worker without a GPU, for tests.",
    )
    workers: int = _setting(1, "Processes that share the ports; one for two cores.", type=POSITIVE)
    threads: int | None = _setting(None, "Cores for one job; all by default.", type=POSITIVE)
    max_batch_pairs: int = _setting(1 << 18, "Pairs that a batch may gather.", type=POSITIVE)
    max_queue_pairs: int = _setting(1 << 22, "Pairs that may wait in a queue.", type=POSITIVE)
    max_wait_ms: float = _setting(0.0, "Time to wait for a batch to fill.", type=DURATION)
    stall_seconds: float = _setting(
        60.0, "A batch that runs this long makes the server unhealthy.", type=DURATION
    )
    notice_seconds: float = _setting(
        1.0, "On SIGTERM, time to serve on while unready, for balancers to notice.", type=DURATION
    )
    token: str | None = _setting(None, "Bearer token that callers must send.", type=str)
    token_file: Path | None = _setting(None, "File that holds the token.", type=FILE)
    allow_anonymous: bool = _setting(False, "Listen beyond loopback with no token.", is_flag=True)
    tls_cert: Path | None = _setting(None, "PEM certificate chain, for both ports.", type=FILE)
    tls_key: Path | None = _setting(None, "PEM private key.", type=FILE)
    cors_origins: tuple[str, ...] = _setting(
        (), "Web origins that may call the JSON API, with commas between.", multiple=True, type=str
    )
    log_format: str = _setting("text", "How logs are written.", type=click.Choice(["text", "json"]))

    def __post_init__(self) -> None:
        if not re.fullmatch(r"auto|cpu|torch-cpu|cuda(:\d+)?", self.device):
            raise click.UsageError(f"--device is {self.device!r}; use auto, cpu, cuda or cuda:N")
        if self.workers > 1 and sys.platform != "linux":
            raise click.UsageError("--workers needs Linux, which spreads a port over processes")
        for origin in self.origins:
            if not re.fullmatch(r"\*|null|[a-z][a-z\d+.-]*://[^/?#*\s]+", origin):
                raise click.UsageError(
                    f"--cors-origins has {origin!r}; an origin is a scheme, a host and any port, "
                    "as in http://localhost:3000"
                )
        if bool(self.tls_cert) != bool(self.tls_key):
            raise click.UsageError("give both --tls-cert and --tls-key, or neither")
        if self.token is not None and self.token_file:
            raise click.UsageError("give --token or --token-file, not both")
        if self.token_file:
            token = self.token_file.read_text("utf-8-sig", errors="replace").strip()
            object.__setattr__(self, "token", token)
        if self.token is not None and not re.fullmatch(r"[!-~]+", self.token):
            raise click.UsageError("the token must be printable ASCII, not empty, with no spaces")
        if not (self.token or self.allow_anonymous or is_loopback(self.host)):
            raise click.UsageError(
                f"--host {self.host} would let other machines call without a token; "
                "set --token or --token-file, or accept that with --allow-anonymous"
            )

    @property
    def origins(self) -> set[str]:
        """As browsers write them."""
        listed = (
            each.strip().rstrip("/").lower() for each in ",".join(self.cors_origins).split(",")
        )
        return {re.sub(r"^(http:.*):80$|^(https:.*):443$", r"\1\2", each) for each in listed} - {""}

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
