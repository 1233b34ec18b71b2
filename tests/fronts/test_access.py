import json
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPSConnection

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from boxscore import AuthenticationError, Client, UnavailableError
from tests import boxes
from tests.servers import Server, eventually

TOKEN = "correct-horse-battery"
BODY = b'{"format": "xyxy", "pred": [0, 0, 1, 1], "target": [0, 0, 1, 1]}'


@pytest.fixture(scope="module")
def folder(tmp_path_factory, program):
    folder = tmp_path_factory.mktemp("secrets")
    (folder / "token").write_text(f"{TOKEN}\r\n")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=boxscore"
    command = [program("openssl"), *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def guarded(folder):
    flags = [f"--tls-cert={folder}/cert.pem", f"--tls-key={folder}/key.pem"]
    variables = {"BOXSCORE_TOKEN_FILE": str(folder / "token"), "BOXSCORE_LOG_FORMAT": "json"}
    trust = ssl.create_default_context(cafile=folder / "cert.pem")
    with Server(*flags, env=variables, ssl=trust) as server:
        yield server


@pytest.mark.parametrize("count", [1, 100_000])
def test_the_token_guards_grpc(guarded, folder, count):
    sides = boxes.pairs(count)
    with Client(guarded.address, token=TOKEN, tls=folder / "cert.pem") as client:
        assert len(client.score(*sides, format="xyxy")) == count
    for token in (None, TOKEN[:-1], TOKEN + "x"):
        stranger = Client(guarded.address, token=token, tls=folder / "cert.pem")
        with stranger, pytest.raises(AuthenticationError, match="pass token="):
            stranger.score(*sides, format="xyxy")


def test_the_token_guards_json(guarded):
    assert guarded.http("/v1/score", BODY, {"Authorization": f"bearer {TOKEN}"})[0] == 200
    before = guarded.metric("rejections_total", reason="unauthenticated")
    for header in ("", TOKEN, f"Basic {TOKEN}", "Bearer é"):
        status, _, headers = guarded.http("/v1/score", BODY, {"Authorization": header})
        assert (status, headers["WWW-Authenticate"]) == (401, "Bearer")
    assert guarded.metric("rejections_total", reason="unauthenticated") == before + 4


def test_a_reply_under_tls_is_counted_until_it_has_been_read(guarded, folder):
    many = boxes.everyday(1500).tolist()
    body = json.dumps({"format": "xyxy", "pred": many, "target": many, "metric": "giou"})
    trust = ssl.create_default_context(cafile=folder / "cert.pem")
    with closing(HTTPSConnection("127.0.0.1", guarded.http_port, context=trust)) as connection:
        connection.request("POST", "/v1/score-matrix", body, {"Authorization": f"Bearer {TOKEN}"})
        reply = connection.getresponse()
        assert guarded.metric("held_bytes") > reply.length
        assert len(json.load(reply)["matrix"]) == len(many)
        eventually(lambda: guarded.metric("held_bytes") == 0)


def test_health_and_metrics_stay_open(guarded, folder):
    assert [guarded.http(path)[0] for path in ("/healthz", "/metrics", "/")] == [200] * 3
    trust = grpc.ssl_channel_credentials((folder / "cert.pem").read_bytes())
    with grpc.secure_channel(guarded.address, trust) as channel:
        reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
    assert reply.status == reply.SERVING


@pytest.mark.parametrize("tls", [False, True])
def test_plain_text_and_an_unknown_certificate_fail(guarded, tls):
    client = Client(guarded.address, token=TOKEN, tls=tls, timeout=2)
    with client, pytest.raises(UnavailableError, match="TLS"):
        client.info()


def test_logs_are_json_and_hold_no_token(guarded):
    ours = [json.loads(line) for line in guarded.log.splitlines() if line.startswith("{")]
    assert "ready" in [entry["message"] for entry in ours]
    assert TOKEN not in guarded.log + guarded.http("/metrics")[1].decode()
