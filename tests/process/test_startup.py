from ctypes.util import find_library

import click
import psutil
import pytest

from boxscore import Client, UnavailableError
from boxscore_server.service.settings import Settings
from tests.servers import Server, eventually


def failure_of(*flags, env=None):
    server = Server(*flags, env=env)
    assert server.process.wait(90) != 0
    assert "Traceback" not in server.log
    return server.log


def test_it_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    addresses = {each.laddr.ip for each in sockets if each.status == "LISTEN"}
    assert {address.removeprefix("::ffff:") for address in addresses} == {"127.0.0.1"}


@pytest.mark.parametrize("flag", ["port", "http-port"])
def test_a_used_port_fails_before_any_warm_up(server, flag):
    port = getattr(server, flag.replace("-", "_"))
    log = failure_of(f"--{flag}={port}")
    assert f"cannot listen on 127.0.0.1:{port}" in log
    assert "warming up" not in log


def test_cuda_fails_clearly_without_a_gpu():
    assert "cannot use --device cuda" in failure_of(
        "--device=cuda", env={"CUDA_VISIBLE_DEVICES": ""}
    )


@pytest.mark.skipif(find_library("cuda") is not None, reason="an NVIDIA driver is installed")
def test_auto_without_a_driver_does_not_even_load_torch():
    with Server("--device=auto") as server:
        eventually(lambda: "the CPU takes all work, since no NVIDIA driver" in server.log)
        libraries = [one.path for one in psutil.Process(server.process.pid).memory_maps()]
        assert not any("libtorch" in path for path in libraries)
        assert server.metric("build_info", device="cpu") == 1
        assert server.metric("gpu_failures_total") == 0


def test_it_serves_gradients_without_torch(save):
    path = save("sitecustomize.py", "import sys; sys.modules['torch'] = None").parent
    server = Server("--device=auto", env={"PYTHONPATH": str(path)})
    with server, Client(server.address) as client:
        pair = [0, 0, 1, 1], [0, 0, 2, 2]
        result = client.score(*pair, format="xyxy", losses=["iou"], gradients=True)
    assert result.gradients["iou"][0, 2] == -0.25


def test_it_is_not_ready_while_it_warms_up(faulty):
    server = faulty(at_first="hang at the start")
    assert server.http("/healthz")[:2] == (503, b"starting\n")
    client = Client(server.address, timeout=3)
    with client, pytest.raises(UnavailableError, match="not ready: starting"):
        client.info()
    assert server.stop() == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"host": "0.0.0.0"}, "--allow-anonymous"),
        ({"host": "::"}, "--allow-anonymous"),
        ({"host": ""}, "--allow-anonymous"),
        ({"token": ""}, "not empty"),
        ({"device": "gpu"}, "use auto, cpu, cuda or cuda:N"),
        ({"tls_cert": "cert.pem"}, "both --tls-cert and --tls-key"),
    ],
)
def test_unsafe_or_unclear_settings_are_refused(settings, message):
    with pytest.raises(click.UsageError, match=message):
        Settings(**settings)


def test_a_token_or_consent_allows_any_host():
    assert "secret" not in repr(Settings(host="0.0.0.0", token="secret"))
    assert Settings(host="::", allow_anonymous=True).address(1) == "[::]:1"
