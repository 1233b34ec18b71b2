import shutil
import subprocess

import kubernetes_validate
import pytest
import yaml

from boxscore_server.process.command import OPTIONS
from boxscore_server.process.main import CLOSE_SECONDS
from boxscore_server.service.service import DRAIN_SECONDS
from tests.servers import ROOT

VERSIONS = ("1.31", "1.36")
VARIANTS = [("base", False), ("gpu", False), ("base", True), ("gpu", True)]


@pytest.fixture
def render(program, tmp_path):
    """The objects of a kustomization, after the steps in docs/guides/deployment.md."""

    def objects(name, tls=False, token=True):
        secrets = shutil.ignore_patterns("token", "tls.*")
        folder = shutil.copytree(ROOT / "deploy/kubernetes", tmp_path / "copy", ignore=secrets)
        if token:
            (folder / "base/token").write_text("secret\n")
        if tls:
            for file in ("tls.crt", "tls.key"):
                (folder / "tls" / file).write_text("PEM")
            with (folder / name / "kustomization.yaml").open("a") as kustomization:
                kustomization.write("components: [../tls]\n")
        command = [program("kubectl"), "kustomize", folder / name]
        return list(yaml.safe_load_all(subprocess.check_output(command)))

    return objects


def of_kind(objects, kind):
    return [each for each in objects if each["kind"] == kind]


def pod_of(objects):
    """The pod's spec, its container, and that container's variables."""
    (deployment,) = of_kind(objects, "Deployment")
    pod = deployment["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    return pod, container, {entry["name"]: entry.get("value") for entry in container["env"]}


@pytest.mark.parametrize("version", VERSIONS)
def test_every_object_fits_its_schema(render, version):
    objects = render("gpu", tls=True)
    assert len(objects) == 7
    for each in objects:
        kubernetes_validate.validate(each, version, strict=True)


@pytest.mark.parametrize(("name", "tls"), VARIANTS)
def test_the_pod_suits_the_server(render, name, tls):
    objects = render(name, tls)
    kubernetes_validate.validate(*of_kind(objects, "Deployment"), VERSIONS[-1], strict=True)
    pod, container, variables = pod_of(objects)
    assert set(variables) <= {option.envvar for option in OPTIONS}
    assert pod["enableServiceLinks"] is False
    assert pod["terminationGracePeriodSeconds"] > DRAIN_SECONDS + CLOSE_SECONDS
    for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
        request = container[probe]["httpGet"]
        assert (request["path"], request.get("scheme") == "HTTPS") == ("/healthz", tls)

    secrets = {each["metadata"]["name"]: each["data"] for each in of_kind(objects, "Secret")}
    volumes = {volume["name"]: volume.get("secret") for volume in pod["volumes"]}
    mounted = {
        f"{mount['mountPath']}/{file}"
        for mount in container["volumeMounts"]
        if (secret := volumes[mount["name"]])
        for file in secrets[secret["secretName"]]
    }
    files = ["TOKEN_FILE", "TLS_CERT", "TLS_KEY"] if tls else ["TOKEN_FILE"]
    assert mounted == {variables[f"BOXSCORE_{file}"] for file in files}


def test_the_services_budget_and_autoscaler_find_the_pods(render):
    objects = render("base")
    (deployment,) = of_kind(objects, "Deployment")
    labels = deployment["spec"]["template"]["metadata"]["labels"]
    grpc, http = (service["spec"] for service in of_kind(objects, "Service"))
    (budget,) = of_kind(objects, "PodDisruptionBudget")
    (autoscaler,) = of_kind(objects, "HorizontalPodAutoscaler")
    assert grpc["selector"] == http["selector"] == labels
    assert budget["spec"]["selector"]["matchLabels"] == labels
    assert grpc["clusterIP"] == "None"
    assert autoscaler["spec"]["scaleTargetRef"]["name"] == deployment["metadata"]["name"]
    assert "replicas" not in deployment["spec"]


def test_the_gpu_overlay_gives_each_pod_one_gpu_and_the_cuda_image(render):
    objects = render("gpu")
    _, container, variables = pod_of(objects)
    assert of_kind(objects, "HorizontalPodAutoscaler")[0]["spec"]["minReplicas"] == 1
    assert container["resources"]["limits"]["nvidia.com/gpu"] == 1
    assert container["image"].endswith("/boxscore:cuda")
    assert variables["BOXSCORE_DEVICE"] == "cuda"


def test_there_is_no_default_token(render):
    with pytest.raises(subprocess.CalledProcessError):
        render("base", token=False)
