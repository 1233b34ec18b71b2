"""The compose stack on a real engine. Each class has one stack, and its checks run in order."""

import json
import os
import secrets
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import pyarrow.parquet
import pytest
import requests

from boxscore import Client
from tests.deploy.compose_check.engine import docker
from tests.deploy.compose_check.neighbour import ENGINE_ADDRESS
from tests.deploy.compose_check.stack import Stack
from tests.servers import ROOT, eventually

pytestmark = pytest.mark.timeout(900)

TOKEN = secrets.token_hex(16)
COMPARISON = {
    "format": "xywh",
    "reference": [{"label": "car", "box": [10, 10, 40, 20]}],
    "candidate": [{"label": "car", "box": [10, 10, 40, 16]}],
    "require": ["mean_iou>=0.75"],
}
SCORE_FROM_ELSEWHERE = """
import os, sys, boxscore
client = boxscore.Client(sys.argv[1], token=os.environ.get("TOKEN"))
try:
    print(client.score([[0, 0, 8, 6]], [[0, 0, 16, 12]], format="xyxy").scores["iou"][0])
except boxscore.AuthenticationError:
    print("refused")
"""


def sdk(stack, token=None):
    return Client(f"localhost:{stack.port(stack.front, 50051)}", token=token)


def score(client):
    assert client.score([[0, 0, 8, 6]], [[0, 0, 16, 12]], format="xyxy").scores["iou"] == [0.25]


def answers(url):
    with suppress(requests.ConnectionError):
        return requests.get(url, timeout=30).ok


class TestDefaults:
    @pytest.fixture(scope="class")
    @classmethod
    def stack(cls, tmp_path_factory):
        with Stack(tmp_path_factory.mktemp("defaults")).running() as stack:
            yield stack

    def test_this_machine_scores_without_a_token(self, stack):
        url = f"http://localhost:{stack.port('boxscore', 8051)}"
        assert requests.get(f"{url}/healthz", timeout=30).text == "ready\n"
        reply = requests.post(f"{url}/v1/compare", json=COMPARISON, timeout=30)
        assert reply.json()["verdict"]["passed"]
        with sdk(stack) as client:
            score(client)

    def test_prometheus_scrapes_and_has_no_alert_about_watchers_that_are_off(self, stack):
        eventually(lambda: stack.values_of("sum(boxscore_pairs_total) > 0"), 60)
        eventually(lambda: stack.values_of("min by (job) (up)") == [1, 1, 1], 60)
        eventually(lambda: stack.prometheus("alerts")["alerts"] == [], 60)

    def test_this_machine_reaches_grafana(self, stack):
        url = f"http://localhost:{stack.port('grafana', 3000)}/"
        eventually(lambda: answers(url), 60)

    def test_no_leak(self, stack, neighbour):
        assert neighbour.what_answers(stack) == []

    def test_it_stops_cleanly(self, stack):
        stack.assert_it_stops_cleanly()


class TestFileJob:
    OWNER = (4321, 4322) if os.geteuid() == 0 else (os.getuid(), os.getgid())

    @pytest.fixture
    def folder(self, tmp_path):
        """A copy of the sample that only its owner can read."""
        folder = shutil.copytree(ROOT / "examples/sample", tmp_path / "exports")
        for path in (folder, *folder.rglob("*")):
            os.chown(path, *self.OWNER)
            path.chmod(0o700)
        return folder

    @pytest.fixture
    def job(self, folder, tmp_path):
        stack = Stack(tmp_path)
        yield lambda *arguments: stack.run(f"--volume={folder}:/data", "job", *arguments)
        stack.remove()

    def test_a_failed_delivery_leaves_findings_that_the_owner_owns(self, job, folder):
        files = ["--findings=findings.parquet", "--images=images", "--html=fix.html"]
        done = job("compare", "gold.json", "vendor", "--require=recall>=0.99", "--json", *files)
        assert done.returncode == 1, done.stderr
        assert json.loads(done.stdout)["verdict"]["passed"] is False
        assert pyarrow.parquet.read_table(folder / "findings.parquet").num_rows > 0
        assert "data:image/" in (folder / "fix.html").read_text()
        owners = {(path.stat().st_uid, path.stat().st_gid) for path in folder.iterdir()}
        assert owners == {self.OWNER}

    @pytest.mark.parametrize(("candidate", "status"), [("gold.json", 0), ("absent.json", 2)])
    def test_the_exit_status_is_the_commands(self, job, candidate, status):
        done = job("compare", "gold.json", candidate, "--require=recall>=0.99")
        assert done.returncode == status, done.stderr


class TestReplicas:
    @pytest.fixture(scope="class")
    @classmethod
    def stack(cls, tmp_path_factory):
        with Stack(tmp_path_factory.mktemp("replicas"), "replicas", REPLICAS=2).running() as stack:
            yield stack

    def test_prometheus_finds_each_replica(self, stack):
        eventually(lambda: stack.values_of("boxscore_ready") == [1, 1], 60)

    def test_no_leak(self, stack, neighbour):
        assert neighbour.what_answers(stack) == []

    def test_no_call_fails_when_a_replica_is_killed(self, stack):
        done = Event()

        def call_until_done():
            while not done.wait(0.01):
                score(client)

        with sdk(stack) as client, ThreadPoolExecutor(1) as pool:
            caller = pool.submit(call_until_done)
            try:
                eventually(lambda: len(stack.values_of("boxscore_pairs_total > 0")) == 2, 60)
                docker("kill", stack.containers()["boxscore-1"]["Id"])
                eventually(lambda: stack.values_of("boxscore_ready") == [1], 60)
            finally:
                done.set()
            caller.result()

    def test_it_stops_cleanly(self, stack):
        stack.assert_it_stops_cleanly()


@pytest.mark.parametrize(
    "stack", [["network"], ["replicas", "network-replicas"]], indirect=True, ids="+".join
)
class TestServingOtherMachines:
    """This also shows that the neighbour would notice a leak."""

    @pytest.fixture
    def stack(self, request, tmp_path):
        with Stack(tmp_path, *request.param, BOXSCORE_TOKEN=TOKEN, REPLICAS=1).running() as stack:
            yield stack

    def test_only_the_service_answers_and_only_to_the_token(self, stack, neighbour):
        address = f"{ENGINE_ADDRESS}:{stack.port(stack.front, 50051)}"
        command = (sys.executable, "-c", SCORE_FROM_ELSEWHERE, address)
        assert neighbour.run(*command, env=os.environ | {"TOKEN": TOKEN}) == "0.25"
        assert neighbour.run(*command) == "refused"
        answering = {label.split()[0] for label in neighbour.what_answers(stack)}
        assert answering == {f"{stack.front}-1:50051", f"{stack.front}-1:8051"}
