"""Real server processes on loopback."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.tiers import leave_out_of_the_fast_tier

ROOT = Path(__file__).parent.parent


def eventually(check, seconds=20):
    """The first true value of `check()`."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (value := check()):
        assert time.monotonic() < deadline, f"not true within {seconds} s"
        time.sleep(pause)
        pause = min(pause * 1.1, 0.2)  # Checks cost CPU time that other tests could use.
    return value


class Server:
    """`boxscore serve` on free ports. `module` may name a stand-in that takes the same flags."""

    def __init__(self, *flags, module="boxscore", env=None, ssl=None, files=None):
        leave_out_of_the_fast_tier()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._ssl = ssl
        defaults = ["--port=0", "--http-port=0", "--device=cpu", "--notice-seconds=0"]
        limit = ["prlimit", f"--nofile={files}"] if files else []
        self.process = subprocess.Popen(
            [*limit, sys.executable, "-m", module, "serve", *defaults, *map(str, flags)],
            stderr=self._log,
            cwd=ROOT,
            env=os.environ | (env or {}),
            # A stopped member can get its whole process group hung up.
            start_new_session=True,
        )

    @property
    def log(self):
        return os.pread(self._log.fileno(), 1 << 24, 0).decode()

    def wait_listening(self):
        found = self._wait(lambda: re.search(r"gRPC on \S+:(\d+), HTTP on \S+:(\d+)", self.log))
        self.port, self.http_port = map(int, found.groups())
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"{'https' if self._ssl else 'http'}://127.0.0.1:{self.http_port}"
        return self

    def wait_ready(self):
        self.wait_listening()._wait(lambda: self.http("/healthz")[0] == 200)
        return self

    def http(self, path, body=None, headers=None, method=None):
        """The status, body and headers of the reply."""
        request = urllib.request.Request(self.url + path, body, headers or {}, method=method)
        try:
            reply = urllib.request.urlopen(request, timeout=60, context=self._ssl)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return reply.status, reply.read(), reply.headers

    def metric(self, name, **labels):
        """The sum of the samples of `boxscore_<name>` that have these labels."""
        families = text_string_to_metric_families(self.http("/metrics")[1].decode())
        return sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name == f"boxscore_{name}" and labels.items() <= sample.labels.items()
        )

    def megabytes(self):
        return psutil.Process(self.process.pid).memory_info().rss / 1e6

    @contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(30)

    def __enter__(self):
        try:
            return self.wait_ready()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.stop(signal.SIGKILL)
        self._log.close()

    def _wait(self, check):
        def alive_and_true():
            assert self.process.poll() is None, self.log
            return check()

        return eventually(alive_and_true, 900)
