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
def config(program):
    """Runs `docker-compose config`."""

    def run(*overlays, **variables):
        files = ["docker-compose.yml", *(f"deploy/compose/{name}.yml" for name in overlays)]
        command = [program("docker-compose"), f"--env-file={os.devnull}"]
        command += [*(f"--file={file}" for file in files), "config", "--format=json"]
        return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)

    return run


@pytest.fixture(scope="module")
def compose(config):
    """The services that Compose would start, with no variables set but these."""

    def services(*overlays, **variables):
        done = config(*overlays, **variables)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)["services"]

    return services


@pytest.fixture(scope="module", params=OVERLAYS, ids=lambda names: "+".join(names) or "plain")
def services(request, compose):
    return compose(*request.param, COMPOSE_PROFILES="label-studio,cvat,job")


def test_each_port_is_published_once_and_on_loopback(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert sorted(int(port["published"]) for port in ports) == [3000, 8051, 9090, 50051]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_no_published_port_can_reply_to_another_machine(services):
    published = [service for service in services.values() if "ports" in service]
    assert {service["sysctls"]["net.ipv4.ip_default_ttl"] for service in published} == {"1"}


@pytest.mark.parametrize("overlays", [["network"], ["replicas", "network-replicas"]], ids="+".join)
@pytest.mark.parametrize("variables", [{}, {"BOXSCORE_TOKEN": ""}], ids=["unset", "empty"])
def test_other_machines_are_served_only_with_a_token(config, overlays, variables):
    done = config(*overlays, **variables)
    assert done.returncode != 0
    assert "BOXSCORE_TOKEN" in done.stderr


def test_a_tools_token_goes_only_to_its_watchers_environment(compose):
    tokens = {"LABEL_STUDIO_API_KEY": "first-secret", "CVAT_ACCESS_TOKEN": "second-secret"}
    services = compose(COMPOSE_PROFILES="label-studio,cvat,job", **tokens)
    assert services["label-studio"]["environment"]["LABEL_STUDIO_API_KEY"] == "first-secret"
    assert services["cvat"]["environment"]["CVAT_ACCESS_TOKEN"] == "second-secret"
    assert json.dumps(services).count("-secret") == 2


def test_the_stack_reads_every_variable_of_the_example():
    names = re.findall(r"^(\w+)=", (ROOT / ".env.example").read_text(), re.MULTILINE)
    assert names
    assert set(names) <= set(re.findall(r"\w+", (ROOT / "docker-compose.yml").read_text()))


def test_a_watcher_runs_only_in_its_profile(compose):
    plain = set(compose())
    assert plain == {"boxscore", "prometheus", "grafana"}
    for tool in ("label-studio", "cvat"):
        assert set(compose(COMPOSE_PROFILES=tool)) == plain | {tool, "relay"}


def test_every_service_is_hardened_and_pinned(services):
    for service in services.values():
        assert service["read_only"]
        assert service["cap_drop"] == ["ALL"]
        assert service["security_opt"] == ["no-new-privileges:true"]
        assert service["pull_policy"] in ("build", "never")
        if "cap_add" in service:
            assert service["entrypoint"][0] == "/opt/boxscore/as-owner.sh"
        if stage := service["build"].get("target"):
            assert re.search(
                rf"^ARG {stage.upper()}_IMAGE=\S+:v?\d+\.\d+\.\d+", STAGES, re.MULTILINE
            )


def test_no_service_depends_on_the_modes_of_the_checkout(services):
    mounts = [mount for service in services.values() for mount in service.get("volumes", [])]
    # What mounts /data runs as that folder's owner.
    assert {mount["type"] for mount in mounts if mount["target"] != "/data"} == {"volume"}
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
