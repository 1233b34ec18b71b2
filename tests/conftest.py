import asyncio
import inspect
import json
import os
import shutil
import socket
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import grpc
import pytest
from hypothesis import settings

from boxscore import AsyncClient, Client
from boxscore.v1.boxscore_pb2_grpc import BoxScoreServiceStub
from tests import compiled, tiers
from tests.browsers import chromium
from tests.servers import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skip is a failure, unless its reason names a word of BOXSCORE_MAY_SKIP."""
    report = yield
    if report.skipped and os.environ.get("CI") and not tiers.is_left_out(report):
        reason = report.longrepr[-1]
        if not any(word in reason for word in os.environ.get("BOXSCORE_MAY_SKIP", "").split()):
            report.outcome, report.longrepr = "failed", f"{reason}, and CI allows no such skip"
    return report


@pytest.fixture(scope="session")
def corpus():
    if "BOXSCORE_CORPUS" not in os.environ:
        pytest.skip("BOXSCORE_CORPUS names no folder of real annotation files")
    return Path(os.environ["BOXSCORE_CORPUS"])


@pytest.fixture(scope="session")
def program():
    """Finds a program that a test needs."""

    def find(name):
        tiers.leave_out_of_the_fast_tier()
        return shutil.which(name) or pytest.skip(f"{name} is not installed")

    return find


@pytest.fixture(scope="module")
def browser(program):
    with chromium(program) as launched:
        yield launched


@pytest.fixture(scope="session")
def gpu(program):
    """The card that BOXSCORE_TEST_DEVICE names, or else the GPU's kernels built for the CPU."""
    with pytest.MonkeyPatch.context() as patch:
        caching = SimpleNamespace(run=compiled.run_compiler)
        patch.setattr("boxscore_server.engine.gpu.host.subprocess", caching)
        yield os.environ.get("BOXSCORE_TEST_DEVICE") or (program("c++") and "torch-cpu")


@pytest.fixture
def save(tmp_path):
    """Writes bytes, text, or anything else as JSON, and returns the path."""

    def write(name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def faulty(tmp_path):
    """Starts a server whose `misbehave(how)` sets what one of its workers does."""
    fault = tmp_path / "fault"

    def misbehave(how):
        (tmp_path / "next").write_text(how)
        (tmp_path / "next").replace(fault)

    def start(*flags, worker="gpu", at_first=""):
        misbehave(at_first)
        variables = {"FAULT_FILE": str(fault), "FAULTY_WORKER": worker}
        server = Server(*flags, module="tests.faults.faulty_server", env=variables)
        server.misbehave = misbehave
        servers.push(server)
        return server.wait_listening() if at_first else server.wait_ready()

    with ExitStack() as servers:
        yield start


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture
def dead_address():
    """An address that refuses connections. Its port stays bound, so no other server can take it."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unused.getsockname()[1]}"


@pytest.fixture(scope="session")
def local():
    with Client.local() as client:
        yield client


@pytest.fixture(scope="session")
def remote(server):
    with Client(server.address) as client:
        yield client


@pytest.fixture(scope="module")
def channel(server):
    with grpc.insecure_channel(server.address, [("grpc.max_receive_message_length", -1)]) as opened:
        yield opened


@pytest.fixture(scope="module")
def stub(channel):
    return BoxScoreServiceStub(channel)


class Awaited:
    """An AsyncClient that looks like a Client, so that one suite tests both."""

    def __init__(self, client):
        self._client = client

    def __getattr__(self, name):
        def call(*arguments, **keywords):
            pending = getattr(self._client, name)(*arguments, **keywords)
            return self._each(pending) if inspect.isasyncgen(pending) else asyncio.run(pending)

        return call

    @staticmethod
    def _each(results):
        async def step():
            return await anext(results, None)

        with asyncio.Runner() as runner:
            while (result := runner.run(step())) is not None:
                yield result


@pytest.fixture(scope="session", params=["local", "remote", "async", "async-local"])
def client(request):
    """Each kind of client in turn."""
    if not request.param.startswith("async"):
        yield request.getfixturevalue(request.param)
        return
    is_local = request.param == "async-local"
    address = None if is_local else request.getfixturevalue("server").address
    awaited = Awaited(AsyncClient.local() if is_local else AsyncClient(address))
    yield awaited
    awaited.close()
