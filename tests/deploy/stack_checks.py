"""The replicas overlay without Docker: HAProxy, Prometheus, three servers and Docker's DNS.

test_monitoring_and_balancing.py runs this in new namespaces. The checks share one stack, in order.
"""

import json
import math
import os
import re
import signal
import subprocess
import threading
import time
import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import grpc
import numpy as np
import pytest
import yaml

from boxscore import AuthenticationError, Client
from tests.deploy.replicas import Replica, Zone
from tests.servers import ROOT, eventually

DEPLOY = ROOT / "deploy"
DOCKER_DNS = "127.0.0.11"
GRPC, JSON, PROMETHEUS = "127.0.0.1:50051", "127.0.0.1:8051", "127.0.0.1:9090"
TOKEN = "stack-checks"


@pytest.fixture(scope="module")
def zone(tmp_path_factory):
    assert os.getpid() == 1, "this changes the network, so it must have namespaces of its own"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    resolver = tmp_path_factory.mktemp("dns") / "resolv.conf"
    resolver.write_text(f"nameserver {DOCKER_DNS}\noptions ndots:0\n")
    subprocess.run(["mount", "--bind", resolver, "/etc/resolv.conf"], check=True)
    zone = Zone("boxscore")
    with zone.served(DOCKER_DNS, 53):
        yield zone


@pytest.fixture(scope="module", autouse=True)
def replicas(zone, tmp_path_factory):
    overlay = yaml.load((DEPLOY / "compose/replicas.yml").read_text(), yaml.BaseLoader)
    notice = overlay["services"]["boxscore"]["environment"]["BOXSCORE_NOTICE_SECONDS"]
    flags = ("--port=50051", "--http-port=8051", f"--token={TOKEN}", f"--notice-seconds={notice}")
    with ExitStack() as stack:
        servers = [Replica(f"127.0.0.{number}", *flags) for number in (2, 3, 4)]
        for server in servers:
            stack.enter_context(server)
        zone.hosts = [server.host for server in servers[:2]]
        haproxy = ["haproxy", "-db", "-f", DEPLOY / "haproxy/haproxy.cfg"]
        prometheus = [
            "prometheus",
            f"--config.file={DEPLOY / 'prometheus/prometheus.yml'}",
            f"--storage.tsdb.path={tmp_path_factory.mktemp('prometheus')}",
            f"--web.listen-address={PROMETHEUS}",
            "--log.level=warn",
        ]
        for command in (haproxy, prometheus):
            variables = os.environ | {"BIND_ADDRESS": "127.0.0.1"}
            stack.callback(stack.enter_context(subprocess.Popen(command, env=variables)).kill)
        yield servers


@pytest.fixture(scope="module")
def sdk(replicas):
    with Client(GRPC, token=TOKEN) as client:
        client.info(timeout=20)
        yield client


def score(sdk, pairs, width=8):
    """Callers that differ in `width` would notice each other's answers."""
    result = sdk.score(np.tile([0, 0, width, 16], (pairs, 1)), [0, 0, 16, 16], format="xyxy")
    assert (result.scores["iou"] == width / 16).all()


def post():
    body = {"format": "xyxy", "pred": [[0, 0, 8, 6]], "target": [[0, 0, 16, 12]]}
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    request = urllib.request.Request(f"http://{JSON}/v1/score", json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request, timeout=30) as reply:
        assert json.load(reply)["scores"]["iou"] == [0.25]


def ask_prometheus(path, **parameters):
    url = f"http://{PROMETHEUS}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
    with urllib.request.urlopen(url, timeout=30) as reply:
        return json.load(reply)["data"]


def values_of(query):
    values = [float(row["value"][1]) for row in ask_prometheus("query", query=query)["result"]]
    return [value for value in values if not math.isnan(value)]


def answered(replicas, method):
    return np.array([each.metric("requests_total", method=method, code="OK") for each in replicas])


@contextmanager
def traffic(sdk):
    """Small, bulk, streamed and JSON calls, none of which may fail."""
    chunks = [(np.tile([0, 0, 4, 16], (5000, 1)), [0, 0, 16, 16])] * 4

    def stream():
        results = sdk.score_stream(chunks, format="xyxy")
        assert [set(result.scores["iou"]) for result in results] == [{0.25}] * len(chunks)

    kinds = [lambda: score(sdk, 3, 1), lambda: score(sdk, 100_000, 2), stream, post]
    done, counts = threading.Event(), np.zeros(len(kinds))

    def repeat(index):
        while not done.wait(0.005):
            kinds[index]()
            counts[index] += 1

    def await_more():
        goal = counts + 10
        eventually(lambda: (counts >= goal).all() or any(each.done() for each in callers), 60)

    with ThreadPoolExecutor(len(kinds)) as pool:
        callers = [pool.submit(repeat, index) for index in range(len(kinds))]
        try:
            await_more()
            yield
            await_more()
        finally:
            done.set()
        for caller in callers:
            caller.result()


def test_the_token_is_still_needed(sdk):
    with Client(GRPC) as stranger, pytest.raises(AuthenticationError):
        score(stranger, 1)


def test_haproxy_finds_a_replica_that_is_added(sdk, zone, replicas):
    added = replicas[-1]
    assert added.metric("pairs_total") == 0
    zone.hosts = [*zone.hosts, added.host]
    eventually(lambda: sdk.info() and answered([added], "GetInfo"))
    eventually(lambda: post() or answered([added], "/v1/score"))


def shares(replicas, method, call):
    """How many of 30 calls each replica answers."""
    for _ in range(100):  # HAProxy favours a new replica until its current round ends.
        call()
    before = answered(replicas, method)
    for _ in range(30):
        call()
    return list(answered(replicas, method) - before)


def test_calls_on_one_connection_are_spread_evenly(replicas):
    with grpc.insecure_channel(GRPC) as channel:
        info = channel.unary_unary("/boxscore.v1.BoxScoreService/GetInfo")
        token = [("authorization", f"Bearer {TOKEN}")]
        assert shares(replicas, "GetInfo", lambda: info(b"", 30, token)) == [10, 10, 10]


def test_json_calls_are_spread_evenly(replicas):
    assert shares(replicas, "/v1/score", post) == [10, 10, 10]


def test_prometheus_finds_every_replica():
    def all_are_ready():
        with suppress(OSError):
            return values_of("boxscore_ready") == [1, 1, 1]

    eventually(all_are_ready, 60)


def test_every_dashboard_query_returns_data(sdk):
    panels = json.loads((DEPLOY / "grafana/dashboards/boxscore.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    assert len(queries) >= len(panels) > 0
    for query in queries:
        filled = query.replace("$__rate_interval", "20s")
        eventually(lambda filled=filled: score(sdk, 10) or values_of(filled), 30)


def test_every_series_that_an_alert_reads_exists():
    (group,) = (each for each in ask_prometheus("rules")["groups"] if each["name"] == "boxscore")
    names = {name for rule in group["rules"] for name in re.findall(r"boxscore_\w+", rule["query"])}
    assert names
    assert names <= set(ask_prometheus("label/__name__/values"))


def test_no_call_fails_once_a_frozen_replica_is_marked_down(sdk, replicas):
    frozen, quick = replicas[0], Client(GRPC, token=TOKEN, timeout=5)

    def passes_it_by():
        with suppress(grpc.RpcError):
            return all(info(b"", 0.5, [("authorization", f"Bearer {TOKEN}")]) for _ in range(9))

    with quick, grpc.insecure_channel(GRPC) as channel:
        info = channel.unary_unary("/boxscore.v1.BoxScoreService/GetInfo")
        for _ in range(50):
            score(quick, 1)
        with frozen.frozen():
            eventually(passes_it_by)
            with traffic(quick):
                time.sleep(1)
        before = answered([frozen], "GetInfo")
        eventually(lambda: quick.info() and answered([frozen], "GetInfo") > before)


def test_no_call_fails_when_a_replica_is_killed(sdk, replicas):
    with traffic(sdk):
        replicas[0].stop(signal.SIGKILL)


def test_no_call_fails_when_a_replica_is_stopped(sdk, replicas):
    with traffic(sdk):
        assert replicas[1].stop() == 0
