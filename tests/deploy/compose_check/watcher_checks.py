"""The profiles `label-studio` and `cvat`, set up by `.env` alone. The checks run in order.

Both tools listen on this machine's loopback only, which a container cannot reach by itself.
"""

import json
import os
import secrets
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.deploy.compose_check.engine import docker, output_of
from tests.deploy.compose_check.neighbour import NEIGHBOUR_ADDRESS
from tests.deploy.compose_check.stack import Stack
from tests.integrations import label_studio
from tests.servers import eventually
from tests.watch.cvat import BUS, CAR, PROJECT, Cvat, shape
from tests.watch.watchers import serving

pytestmark = pytest.mark.timeout(900)

SERVICE_TOKEN = secrets.token_hex(16)
BOX = [10, 10, 110, 110]
REFUSE_ONE_CALL_OVER_TLS = """
import http.server, socketserver, ssl, sys

class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_error(401)

    do_POST = do_GET

socketserver.TCPServer.allow_reuse_address = True
server = socketserver.TCPServer((sys.argv[1], 8443), Handler)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain(sys.argv[2])
server.socket, server.timeout = tls.wrap_socket(server.socket, server_side=True), 60
print("listening", flush=True)
server.handle_request()
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """The watchers' folder. Its spec lets any work pass that has a match, unlike the default."""
    folder = tmp_path_factory.mktemp("data")
    (folder / "spec.toml").write_text('require = ["f1>=0.1"]\n')
    if os.geteuid() == 0:
        os.chown(folder, 4321, 4322)
    return folder


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """A real Label Studio with one project, or None."""
    if not (program := os.environ.get("BOXSCORE_LABEL_STUDIO")):
        yield None
        return
    with label_studio.running(program, tmp_path_factory.mktemp("studio")) as api:
        project = {"title": "Streets", "label_config": label_studio.CONFIG}
        id = api("POST", "/api/projects/", project)["id"]
        yield SimpleNamespace(api=api, project=id, token=api("POST", "/api/token/")["token"])


@pytest.fixture(scope="module")
def cvat():
    stand_in = Cvat()
    with serving(stand_in) as stand_in.server:
        yield stand_in


@pytest.fixture(scope="module")
def tools(studio):
    return ["cvat", "label-studio"] if studio else ["cvat"]


@pytest.fixture(scope="module")
def stack(tools, studio, cvat, data, tmp_path_factory):
    variables = {
        "BOXSCORE_TOKEN": SERVICE_TOKEN,
        "BOXSCORE_DATA": data,
        "BOXSCORE_WATCH_SPEC": "spec.toml",
        "CVAT_URL": f"http://localhost:{cvat.server.server_port}",
        "CVAT_ACCESS_TOKEN": cvat.token,
        "CVAT_PROJECT": PROJECT,
    }
    if studio:
        variables["LABEL_STUDIO_URL"] = studio.api.url.replace("127.0.0.1", "localhost")
        variables |= {"LABEL_STUDIO_API_KEY": studio.token, "LABEL_STUDIO_PROJECT": studio.project}
    with Stack(tmp_path_factory.mktemp("watchers"), **variables).running(*tools) as stack:
        yield stack


def test_a_job_in_the_stand_in_for_cvat_gets_its_verdict(stack, cvat):
    car, bus = shape(CAR, 0, BOX), shape(BUS, 1, BOX)
    task = cvat.add_task()
    cvat.add_truth(task, range(2), [car, bus], included=[0, 1])
    job = cvat.add_job(task, range(2), [car])
    ((_, _, messages),) = eventually(lambda: cvat.threads(job), 60)
    assert messages == ["boxscore verdict: passed"]
    # CVAT answers only to the name that it was set up with.
    hosts = {request.headers["Host"] for request in cvat.server.requests}
    assert hosts == {f"localhost:{cvat.server.server_port}"}


def test_a_task_in_the_real_label_studio_gets_its_verdict(stack, studio):
    if not studio:
        pytest.skip("BOXSCORE_LABEL_STUDIO names no label-studio program")
    api = studio.api
    id = api("POST", "/api/tasks/", {"project": studio.project, "data": label_studio.DATA})["id"]
    task = f"/api/tasks/{id}/"
    api("POST", f"{task}annotations/", {"result": label_studio.TRUTH, "ground_truth": True})
    api("POST", f"{task}annotations/", {"result": label_studio.FLAWED})
    columns = {"boxscore_verdict": "passed", "boxscore_f1": 0.4}.items()
    eventually(lambda: api("GET", f"{task}?resolve_uri=false")["data"].items() >= columns, 60)


def test_prometheus_scrapes_each_watcher(stack, tools):
    query = 'sum by (job) (boxscore_watch_tasks{verdict="passed"})'
    eventually(lambda: stack.values_of(query) == [1] * len(tools), 60)
    assert stack.values_of("up == 0") == []


def test_no_leak(stack, neighbour):
    assert neighbour.what_answers(stack) == []


def test_a_watcher_reaches_a_tool_on_another_machine_over_tls(stack, neighbour, data, tools):
    certificate = data / "tool.pem"
    output_of(
        *("openssl", "req", "-x509", "-nodes", "-days", "1", "-subj", "/CN=tool"),
        *("-addext", f"subjectAltName=IP:{NEIGHBOUR_ADDRESS}"),
        *("-keyout", certificate, "-out", certificate),
    )
    certificate.chmod(0o644)
    serve = [*neighbour.enter, sys.executable, "-c", REFUSE_ONE_CALL_OVER_TLS]
    url = f"--url=https://{NEIGHBOUR_ADDRESS}:8443"
    for tool in tools:
        with subprocess.Popen(
            [*serve, NEIGHBOUR_ADDRESS, certificate], stdout=subprocess.PIPE
        ) as far:
            far.stdout.readline()
            done = stack.run("--no-deps", tool, url, "--once", BOXSCORE_WATCH_CA_FILE="tool.pem")
        assert "refused the token" in done.stderr, done.stderr


def test_a_watcher_keeps_no_capability_and_is_its_folders_owner(stack):
    watcher = stack.containers()["cvat-1"]["Id"]
    status = docker("exec", watcher, "cat", "/proc/1/status")
    fields = {name: values for name, *values in map(str.split, status.splitlines())}
    assert set(fields["Uid:"]) == {docker("exec", watcher, "stat", "--format=%u", "/data")}
    assert int(fields["CapBnd:"][0], 16) == int(fields["CapPrm:"][0], 16) == 0


def test_no_log_metric_or_command_line_shows_a_token(stack, studio, cvat):
    series = stack.prometheus("query", query='{__name__=~".+"}')
    places = {
        "is updated": stack.logs(),
        "boxscore_watch_tasks": json.dumps(series),
        "watcher.py": stack.compose("--profile=*", "top") + output_of("ps", "-eww", "-o", "args"),
    }
    for known_content, text in places.items():
        assert known_content in text
        for token in (SERVICE_TOKEN, cvat.token, *([studio.token] if studio else [])):
            assert token not in text


def test_it_stops_cleanly(stack):
    stack.assert_it_stops_cleanly()
