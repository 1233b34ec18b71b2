import pickle
import ssl
import subprocess
import sys
from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest

import boxscore
from boxscore import AsyncClient, Client, DeadlineExceededError
from tests.conftest import Awaited
from tests.servers import ROOT, Server

SAMPLE, EXPORTS = ROOT / "examples/sample", ROOT / "tests/qa/formats/exports"
BOXES = [0, 0, 8, 6], [0, 0, 16, 12]


def copied(value):
    return pickle.loads(pickle.dumps(value))


def blocking(client):
    return Awaited(client) if isinstance(client, AsyncClient) else client


def iou_by(client):
    return blocking(client).score(*BOXES, format="xyxy").scores["iou"].tolist()


@pytest.mark.parametrize("kind", [Client, AsyncClient])
@pytest.mark.parametrize("is_local", [True, False])
def test_a_copy_works_by_itself_whether_the_client_was_used_or_not(kind, is_local, server):
    client = kind.local() if is_local else kind([server.address])
    unused = copied(client)
    assert iou_by(client) == [0.25]
    used = copied(client)
    blocking(client).close()
    for copy in (unused, used, copied(client)):
        assert type(copy) is kind
        assert iou_by(copy) == [0.25]
        blocking(copy).close()


def test_the_timeout_travels(server):
    with copied(Client(server.address, timeout=1e-9)) as copy, pytest.raises(DeadlineExceededError):
        copy.info()


def test_the_token_and_the_certificate_travel_to_another_process(tmp_path, program):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=boxscore"
    command = [program("openssl"), *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    certificate = tmp_path / "cert.pem"
    flags = f"--tls-cert={certificate}", f"--tls-key={tmp_path}/key.pem"
    trust = ssl.create_default_context(cafile=certificate)
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).info().device)"
    with (
        Server(*flags, env={"BOXSCORE_TOKEN": "secret-of-the-test"}, ssl=trust) as server,
        Client(server.address, token="secret-of-the-test", tls=certificate) as client,
    ):
        certificate.unlink()
        printed = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(client))
    assert printed.strip() == b"cpu"


def test_results_pickle_without_their_client(client):
    gold, model, team = (SAMPLE / name for name in ("gold.json", "predictions.json", "team.csv"))
    report, check = client.compare(gold, model, ap=True), client.check(gold, model)
    merged = client.merge(team)
    for result in (report, check, merged, client.agree(team)):
        data = pickle.dumps(result)
        assert b"boxscore.sdk" not in data
        assert b"boxscore_server" not in data
        assert pickle.loads(data).as_dict(None) == result.as_dict(None)
        assert copied(result).as_dict(None) == result.as_dict(None)  # Now with its cached views.
    lists = report.findings, report.findings[1:3], report.matches, check.findings, merged.disputes
    for rows in lists:
        assert len(rows)
        assert copied(rows) == rows
        assert copied(rows[0]) == rows[0]


def assert_survives(annotations):
    def plain(value):
        if is_dataclass(value):
            return [plain(getattr(value, field.name)) for field in fields(value)]
        if isinstance(value, list) and value and is_dataclass(value[0]):
            return list(map(plain, value))
        return value

    def columns(dataset):
        return plain(replace(dataset, ambiguities=replace(dataset.ambiguities, alternatives=())))

    copy, original = copied(annotations).dataset, annotations.dataset
    np.testing.assert_equal(columns(copy), columns(original))
    alternatives = (one.ambiguities.alternatives for one in (copy, original))
    for of_copy, own in zip(*alternatives, strict=True):
        np.testing.assert_equal(columns(of_copy.apply(copy)), columns(own.apply(original)))


@pytest.mark.parametrize("path", sorted(EXPORTS.iterdir()), ids=lambda path: path.name)
def test_a_set_of_each_format_pickles(path):
    assert_survives(boxscore.read(path, box_format="xywh"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("boxes.csv", "image_id,label,x,y,width,height\n1,car,5,5,4,4\n"),
        ("gt.txt", "1,1,10,10,20,20,1,1,1\n2,1,12,10,20,20,1,1,1\n"),
        ("found.json", [{"image_id": 1, "category_id": 1, "bbox": [0, 0, 4, 4], "score": 1}]),
    ],
)
def test_other_readings_of_a_file_pickle(save, name, content):
    annotations = boxscore.read(save(name, content))
    ambiguities = annotations.dataset.ambiguities
    assert ambiguities.alternatives or ambiguities.frame_names
    assert_survives(annotations)
