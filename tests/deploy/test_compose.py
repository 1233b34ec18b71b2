import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from boxscore_server.process.command import OPTIONS
from boxscore_server.process.main import CLOSE_SECONDS
from boxscore_server.service.service import DRAIN_SECONDS
from tests.servers import ROOT

STAGES = (ROOT / "deploy/Dockerfile").read_text()
OVERLAYS = [(), ("gpu",), ("replicas",), ("gpu", "replicas")]


@pytest.fixture(scope="module")
def compose(program):
    """The services that Compose would start, with no variables set but these."""

    def services(*overlays, **variables):
        files = ["docker-compose.yml", *(f"deploy/compose/{name}.yml" for name in overlays)]
        command = [program("docker-compose"), f"--env-file={os.devnull}"]
        command += [*(f"--file={file}" for file in files), "config", "--format=json"]
        done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)["services"]

    return services


@pytest.fixture(scope="module", params=OVERLAYS, ids=lambda names: "+".join(names) or "plain")
def services(request, compose):
    return compose(*request.param)


def test_each_port_is_published_once_and_on_loopback(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert sorted(int(port["published"]) for port in ports) == [3000, 8051, 9090, 50051]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_every_service_is_hardened_and_pinned(services):
    for service in services.values():
        assert service["read_only"]
        assert service["cap_drop"] == ["ALL"]
        assert service["security_opt"] == ["no-new-privileges:true"]
        assert service["pull_policy"] == "build"
        if stage := service["build"].get("target"):
            assert re.search(rf"^FROM \S+:v?\d+\.\d+\.\d+\S* AS {stage}$", STAGES, re.MULTILINE)


def test_no_service_depends_on_the_modes_of_the_checkout(services):
    mounts = [mount for service in services.values() for mount in service.get("volumes", [])]
    assert {mount["type"] for mount in mounts} == {"volume"}
    assert STAGES.count("\nCOPY ") == STAGES.count("\nCOPY --chown=") == 3


def test_the_server_knows_every_variable(services):
    assert set(services["boxscore"]["environment"]) <= {option.envvar for option in OPTIONS}


def test_the_grace_period_outlasts_a_drain(services):
    grace = services["boxscore"]["stop_grace_period"]
    assert int(grace.removesuffix("s")) > DRAIN_SECONDS + CLOSE_SECONDS


def test_a_token_is_passed_on_only_when_set(compose):
    assert compose()["boxscore"]["environment"]["BOXSCORE_TOKEN"] is None
    assert compose(BOXSCORE_TOKEN="abc")["boxscore"]["environment"]["BOXSCORE_TOKEN"] == "abc"


def test_only_the_gpu_overlay_needs_a_gpu(compose):
    assert "deploy" not in compose()["boxscore"]
    server = compose("gpu")["boxscore"]
    (device,) = server["deploy"]["resources"]["reservations"]["devices"]
    assert device["capabilities"] == ["gpu"]
    assert server["build"]["args"]["TORCH_BUILD"].startswith("cu")


def test_replicas_are_reached_only_through_the_balancer(compose):
    server = compose("replicas", REPLICAS="5")["boxscore"]
    assert server["deploy"]["replicas"] == 5
    assert "ports" not in server


def test_grafana_is_given_the_dashboard_and_its_data_source(compose):
    grafana = compose()["grafana"]
    home = Path(grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"])
    source, target = re.search(r"AS grafana\nCOPY \S+ (\S+) (\S+)", STAGES).groups()
    folder = ROOT / "deploy" / source / home.parent.relative_to(target)
    (provider,) = yaml.safe_load((folder / "provider.yml").read_text())["providers"]
    assert Path(provider["options"]["path"]) == home.parent

    sources = folder.with_name("datasources") / "prometheus.yml"
    (source,) = yaml.safe_load(sources.read_text())["datasources"]
    panels = json.loads((folder / home.name).read_text())["panels"]
    assert {panel["datasource"]["uid"] for panel in panels} == {source["uid"]}
