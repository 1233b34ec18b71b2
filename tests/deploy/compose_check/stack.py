"""The compose stack as a user drives it, under a name, ports and a `.env` of its own."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import requests

from tests.deploy.compose_check.engine import docker, output_of, succeeds
from tests.deploy.compose_check.images import STAND_INS
from tests.servers import ROOT

CHECKOUT = Path(os.environ.get("BOXSCORE_CHECK_CHECKOUT", ROOT))
"""The checkout whose compose files are checked. An older one shows that a check can fail."""
STACK_PREFIXES = ("BOXSCORE_", "COMPOSE_", "CVAT_", "LABEL_STUDIO_", "PROMETHEUS_", "GRAFANA_")
ANY_FREE_PORTS = dict.fromkeys(
    ["BOXSCORE_PORT", "BOXSCORE_HTTP_PORT", "PROMETHEUS_PORT", "GRAFANA_PORT"], 0
)


class Stack:
    """One way to run the stack: its overlays, and the variables in its `.env`."""

    def __init__(self, folder, *overlays, **variables):
        self.project = os.environ["BOXSCORE_CHECK_PROJECT"]
        self.front = "haproxy" if "replicas" in overlays else "boxscore"
        # Variables in the shell would win over those in the file.
        self._shell = {
            name: value for name, value in os.environ.items() if not name.startswith(STACK_PREFIXES)
        }
        settings = "".join(
            f"{name}={value}\n" for name, value in (ANY_FREE_PORTS | variables).items()
        )
        (folder / ".env").write_text((ROOT / ".env.example").read_text() + settings)

        has_plugin = succeeds("docker", "compose", "version")
        assert has_plugin or shutil.which("docker-compose"), "Docker Compose is not installed"
        files = ["docker-compose.yml", *(f"deploy/compose/{name}.yml" for name in overlays)]
        self._command = ["docker", "compose"] if has_plugin else ["docker-compose"]
        self._command += [f"--project-name={self.project}", f"--env-file={folder / '.env'}"]
        self._command += [f"--file={CHECKOUT / file}" for file in files]
        self._use_prepared_images(folder / "images.json")

    def _use_prepared_images(self, overlay):
        services = {}
        for service in self.compose("--profile=*", "config", "--services").split():
            tag = service if service in STAND_INS else "boxscore"
            services[service] = {"image": f"{self.project}:{tag}", "pull_policy": "never"}
        overlay.write_text(json.dumps({"services": services}))
        self._command.append(f"--file={overlay}")

    def compose(self, *arguments):
        return output_of(*self._command, *arguments, env=self._shell)

    @contextmanager
    def running(self, *profiles):
        flags = [f"--profile={profile}" for profile in profiles]
        try:
            self.compose(*flags, "up", "--no-build", "--wait", "--wait-timeout=240")
            yield self
        finally:
            print(self.logs())
            self.remove()

    def assert_it_stops_cleanly(self):
        running = [name for name, each in self.containers().items() if each["State"]["Running"]]
        self.compose("--profile=*", "stop")
        stopped = self.containers()
        assert [name for name in running if stopped[name]["State"]["ExitCode"] != 0] == []
        self.remove()
        assert self.ids_of("container", "--all") == []
        assert self.ids_of("network") == self.ids_of("volume") == []

    def run(self, *arguments, **variables):
        command = [*self._command, "run", "--rm", *arguments]
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(command, env=self._shell | variables, **options)

    def logs(self, *services):
        return self.compose("--profile=*", "logs", "--no-color", *services)

    def remove(self):
        self.compose("--profile=*", "down", "--volumes", "--remove-orphans")

    def ids_of(self, kind, *flags):
        """Lists the stack's containers, networks or volumes."""
        label = f"--filter=label=com.docker.compose.project={self.project}"
        return docker(kind, "ls", "--quiet", label, *flags).split()

    def containers(self):
        """Returns what `docker inspect` says of each container, by a name such as `boxscore-1`."""
        described = json.loads(docker("inspect", *self.ids_of("container", "--all")))
        return {each["Name"].removeprefix(f"/{self.project}-"): each for each in described}

    def port(self, service, container_port):
        published = self.compose("port", service, str(container_port))
        return int(published.splitlines()[0].rpartition(":")[2])

    def prometheus(self, path, **parameters):
        url = f"http://localhost:{self.port('prometheus', 9090)}/api/v1/{path}"
        reply = requests.get(url, parameters, timeout=30)
        # Prometheus answers 503 while it starts.
        return reply.json()["data"] if reply.ok else {"result": []}

    def values_of(self, query):
        return [float(row["value"][1]) for row in self.prometheus("query", query=query)["result"]]
