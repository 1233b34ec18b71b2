"""Prints the table, and fails if a row misses its goal.

The process is left untuned, as a user's would be.
"""

import argparse
import asyncio
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import grpc

from benchmarks.service import service
from benchmarks.sweep import (
    commands,
    files,
    follow_up,
    results,
    reviews,
    scoring,
    training,
    unpacked,
)
from benchmarks.sweep.exports import Exports
from benchmarks.sweep.rows import HEADER, SIZES, Row
from boxscore import AsyncClient, Client


def groups(stack: ExitStack) -> list[tuple[str, Iterator[Row]]]:
    enter = stack.enter_context
    server, runner = enter(service()), enter(asyncio.Runner())
    local, remote = enter(Client.local()), enter(Client(server.address))
    waiting = AsyncClient(server.address)
    channel = grpc.insecure_channel(server.address, [("grpc.max_receive_message_length", -1)])
    exports = Exports(Path(enter(tempfile.TemporaryDirectory())))
    return [
        ("embedded", scoring.rows(local)),
        ("embedded", reviews.rows(local)),
        ("gRPC", scoring.rows(remote)),
        ("gRPC", reviews.rows(remote)),
        ("async", scoring.async_rows(waiting, runner)),
        ("async", reviews.rows(waiting, runner.run)),
        ("unpacked", unpacked.rows(enter(channel), server.http_port)),
        ("torch", training.rows()),
        ("read", files.reading_rows(exports)),
        ("join", files.joining_rows(local, exports)),
        ("write", files.writing_rows(exports)),
        ("result", results.rows(local, exports)),
        ("embedded", follow_up.rows(local, exports)),
        ("embedded", follow_up.watching_rows(local, exports)),
        ("gRPC", follow_up.watching_rows(remote, exports)),
        ("command", commands.rows(server, local, exports)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.sweep")
    parser.add_argument("words", nargs="*", help="pick the rows whose name holds one of these")
    parser.add_argument("--most", type=int, choices=SIZES[1:], default=SIZES[-1], help="items")
    arguments = parser.parse_args()
    timings = []
    with ExitStack() as stack:
        print(HEADER)
        for interface, rows in groups(stack):
            for row in rows:
                name = f"{interface}: {row.name}"
                if any(word in name for word in arguments.words or [""]):
                    chosen = Row(name, row.prepare, min(row.most, arguments.most))
                    timings.append(chosen.timed())
                    print(timings[-1].line(), flush=True)
    if not timings:
        parser.error(f"no row's name holds any of {arguments.words}")
    if missed := [timing.name for timing in timings if timing.is_missed]:
        sys.exit(f"These rows slow down too much as their input grows: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
