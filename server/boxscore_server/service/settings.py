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
    """Declares a field of `Settings`, with the help text and click options of its flag."""
    return field(default=default, repr=False, metadata={"help": help, **option})


@dataclass(frozen=True)
class Settings:
    """The validated settings of a server. Each field's help text says what it does."""

    host: str = _setting("127.0.0.1", "Address to listen on.")
    port: int = _setting(50051, "Port for gRPC. 0 picks a free port.", type=PORT)
    http_port: int = _setting(
        8051, "Port for the JSON API, the web page, /metrics and /healthz.", type=PORT
    )
    device: str = _setting(
        "auto",
        "Where to compute. auto gives a GPU the jobs that it is faster at, cuda or cuda:N gives it "
        "every job that it can run, and cpu uses no GPU. torch-cpu runs the GPU's code on the CPU, "
        "for tests.",
    )
    workers: int = _setting(
        1,
        "Server processes that share the ports. Use about one for every two cores.",
        type=POSITIVE,
    )
    threads: int | None = _setting(
        None, "Cores that one large job may use. The default is all.", type=POSITIVE
    )
    max_batch_pairs: int = _setting(
        1 << 18, "The most pairs of boxes in one batch. A larger request runs alone.", type=POSITIVE
    )
    max_queue_pairs: int = _setting(
        1 << 22, "The most pairs of boxes that may wait in each queue.", type=POSITIVE
    )
    max_wait_ms: float = _setting(
        0.0, "Milliseconds that an idle worker waits for a batch to fill.", type=DURATION
    )
    stall_seconds: float = _setting(
        60.0, "Seconds after which a running batch makes the server unhealthy.", type=DURATION
    )
    notice_seconds: float = _setting(
        1.0,
        "After SIGTERM, seconds to go on serving while reporting unready, so that load "
        "balancers notice.",
        type=DURATION,
    )
    token: str | None = _setting(None, "Bearer token that callers must send.", type=str)
    token_file: Path | None = _setting(None, "File that holds the token.", type=FILE)
    allow_anonymous: bool = _setting(
        False, "Let other machines call without a token.", is_flag=True
    )
    tls_cert: Path | None = _setting(
        None, "PEM certificate chain. Both ports then use TLS.", type=FILE
    )
    tls_key: Path | None = _setting(None, "PEM private key of --tls-cert.", type=FILE)
    cors_origins: tuple[str, ...] = _setting(
        (), "Web origins that may call the JSON API, with commas between.", multiple=True, type=str
    )
    log_format: str = _setting(
        "text",
        "Write logs as text, or as one JSON object on each line.",
        type=click.Choice(["text", "json"]),
    )

    def __post_init__(self) -> None:
        """Reads the token's file, and raises `click.UsageError` for bad or unsafe settings."""
        if not re.fullmatch(r"auto|cpu|torch-cpu|cuda(:\d+)?", self.device):
            raise click.UsageError(f"--device is {self.device!r}; use auto, cpu, cuda or cuda:N")
        if self.workers > 1 and sys.platform != "linux":
            raise click.UsageError(
                "--workers needs Linux, where several processes can share a port"
            )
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
        """The web origins in `cors_origins`, written as browsers send them.

        That is in lower case, and without a default port.
        """
        listed = (
            each.strip().rstrip("/").lower() for each in ",".join(self.cors_origins).split(",")
        )
        return {re.sub(r"^(http:.*):80$|^(https:.*):443$", r"\1\2", each) for each in listed} - {""}

    def address(self, port: int) -> str:
        """Returns "host:port" for this server's host, with brackets around an IPv6 address."""
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"


def is_loopback(host: str) -> bool:
    """Says whether the host is "localhost" or a loopback address such as 127.0.0.1."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
