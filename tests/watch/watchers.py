"""Ways to run `boxscore watch`, and HTTP servers on loopback to put in front of it."""

import json
import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import requests
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from boxscore.cli import main
from tests.servers import eventually
from tests.tiers import leave_out_of_the_fast_tier

TOKEN_VARIABLES = {"label-studio": "LABEL_STUDIO_API_KEY", "cvat": "CVAT_ACCESS_TOKEN"}


class Watch:
    """One project to watch. Whatever a run prints is checked for the token."""

    def __init__(self, tool, url, token, project, folder):
        self.tool, self.url, self.token, self.project = tool, url, token, project
        self.folder = folder

    def _command(self, flags):
        where = [f"--url={self.url}"] + ([f"--project={self.project}"] if self.project else [])
        return ["watch", self.tool, *where, "--poll-seconds=0.1", *map(str, flags)]

    def once(self, *flags, status=0, env=None):
        """Runs one pass in this process, and returns its totals with its log under "log"."""
        env = {TOKEN_VARIABLES[self.tool]: self.token} | (env or {})
        done = CliRunner().invoke(main, self._command(["--once", "--json", *flags]), env=env)
        assert done.exit_code == status, done.output
        assert self.token not in done.output
        return json.loads(done.stdout or "{}") | {"log": done.stderr}

    @contextmanager
    def running(self, *flags):
        """Runs a real process, which must stop cleanly on SIGTERM unless the test has ended it."""
        leave_out_of_the_fast_tier()
        command = [sys.executable, "-m", "boxscore", *self._command(["--metrics-port=0", *flags])]
        env = os.environ | {TOKEN_VARIABLES[self.tool]: self.token}
        log = self.folder / "watcher.txt"
        with log.open("w") as output:
            process = subprocess.Popen(command, env=env, stdout=output, stderr=output)
        try:
            yield Process(process, log)
            if process.poll() is None:
                process.terminate()
                assert process.wait(60) == 0, log.read_text()
        finally:
            process.kill()
            process.wait()
            print(log.read_text())
        assert self.token not in log.read_text()


class Process:
    def __init__(self, process, log):
        self.process, self._log = process, log
        self.wait_for("Serving /metrics")
        self.address = re.search(r"/metrics on (\S+)\.", self.log)[1]

    @property
    def log(self):
        return self._log.read_text()

    def wait_for(self, text, count=1):
        def has_logged():
            has_ended = self.process.poll() is not None
            if self.log.count(text) >= count:
                return True
            assert not has_ended, self.log
            return False

        eventually(has_logged, 120)

    def metrics(self):
        return requests.get(f"http://{self.address}/metrics", timeout=60).text

    def metric(self, name, **labels):
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.metrics())
            for sample in family.samples
            if sample.name == f"boxscore_watch_{name}" and labels.items() <= sample.labels.items()
        )


@contextmanager
def serving(answer):
    """Serves `answer(request)`, which returns a status, a body and perhaps headers.

    If it returns None, the connection is dropped without a reply.
    """

    class Handler(BaseHTTPRequestHandler):
        def handle_request(self):
            url = urlsplit(self.path)
            request = SimpleNamespace(
                method=self.command,
                target=self.path,
                path=url.path,
                query=dict(parse_qsl(url.query)),
                headers=self.headers,
                body=self.rfile.read(int(self.headers.get("Content-Length", 0))),
            )
            server.requests.append(request)
            if (reply := answer(request)) is None:
                return
            status, body, *headers = reply
            request.reply = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in dict(*headers).items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(request.reply)))
            self.end_headers()
            self.wfile.write(request.reply)

        do_GET = do_POST = do_PATCH = handle_request

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def proxy_to(url):
    """Passes requests on to `url`. A test may replace `answer`, and call `forward` from it."""

    def forward(request):
        names = "Authorization", "Content-Type"
        headers = {name: request.headers[name] for name in names if name in request.headers}
        reply = requests.request(
            request.method, url + request.target, data=request.body, headers=headers, timeout=120
        )
        return reply.status_code, reply.content

    with serving(lambda request: proxy.answer(request)) as proxy:
        proxy.answer = proxy.forward = forward
        yield proxy


def writes(server):
    """Returns the requests that could have changed something."""
    return [one for one in server.requests if one.method != "GET" and "/token/" not in one.path]
