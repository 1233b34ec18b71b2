"""3D boxes reach the engine through every interface, and jobs on annotations refuse them."""

import asyncio
import json

import grpc
import numpy as np
import pytest
from click.testing import CliRunner

from boxscore import AnnotationSet, AsyncClient, InvalidRequestError, read
from boxscore.cli import main
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.v1.boxscore_pb2_grpc import BoxScoreServiceStub
from tests import boxes

FORMAT = "cxcyczlwhr"
PRED, TARGET = boxes.pairs(40, FORMAT)
ASKED = {"format": FORMAT, "metrics": ["iou", "diou"], "losses": ["diou"], "gradients": True}
REFUSAL = "annotations are 2D"


def post(server, path, **body):
    status, reply, _ = server.http(path, json.dumps(body, default=np.ndarray.tolist).encode())
    return status, json.loads(reply)


@pytest.fixture(scope="module")
def expected(local):
    return local.score(PRED, TARGET, **ASKED)


def test_clients_and_streams(server, remote, expected):
    async def score():
        async with AsyncClient(server.address) as client:
            return await client.score(PRED.tolist(), TARGET.tolist(), **ASKED)

    streamed = remote.score_stream([(PRED, TARGET)] * 2, **ASKED)
    for result in (remote.score(PRED, TARGET, **ASKED), *streamed, asyncio.run(score())):
        np.testing.assert_array_equal(result.values, expected.values)
        np.testing.assert_array_equal(result.gradient_values, expected.gradient_values)


def test_json(server, local, expected):
    _, reply = post(server, "/v1/score", pred=PRED, target=TARGET, **ASKED)
    assert reply["scores"]["diou"] == expected.scores["diou"].tolist()
    assert reply["gradients"]["diou"] == expected.gradients["diou"].tolist()
    _, reply = post(server, "/v1/score-matrix", pred=PRED[0], target=TARGET, format=FORMAT)
    assert reply["matrix"] == local.score_matrix(PRED[0], TARGET, format=FORMAT).tolist()
    status, reply = post(server, "/v1/score", pred=PRED[:, :5], target=TARGET, format=FORMAT)
    assert (status, "length 7" in str(reply)) == (400, True)


def test_a_stock_grpc_client(server, expected):
    pred, target = ([pb.Box(coordinates=box) for box in side] for side in (PRED, TARGET))
    request = pb.ScoreRequest(format=pb.FORMAT_CXCYCZLWHR, pred=pred, target=target)
    with grpc.insecure_channel(server.address) as channel:
        stub = BoxScoreServiceStub(channel)
        scores = stub.Score(request).scores["iou"]
        assert list(scores.values) == expected.scores["iou"].tolist()
        with pytest.raises(grpc.RpcError, match=REFUSAL):
            stub.Compare(pb.CompareRequest(format=pb.FORMAT_CXCYCZLWHR))


@pytest.mark.parametrize(
    "titles", [None, "cx cy cz l w h r", "centre_x centre_y centre_z length width height heading"]
)
def test_the_score_command(expected, titles):
    rows = np.hstack([PRED, TARGET]).tolist()
    if titles:  # With a header, the columns may be in any order.
        header = [f"{side}_{title}" for side in ("pred", "gt") for title in titles.split()]
        rows = [row[::-1] for row in (header, *rows)]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    flags = [f"--format={FORMAT}", "--losses=diou", "--gradients", "--csv"]
    header, *lines = CliRunner().invoke(main, ["score", "-", *flags], text).stdout.splitlines()
    columns = dict(
        zip(header.split(","), np.array([one.split(",") for one in lines]).T, strict=True)
    )
    (by_z,) = (values for title, values in columns.items() if title.endswith("cz"))
    np.testing.assert_allclose(columns["iou"].astype(float), expected.scores["iou"])
    np.testing.assert_allclose(by_z.astype(float), expected.gradients["diou"][:, 2])


def test_annotations_refuse_the_format(server, tmp_path):
    table = {"image": ["a.jpg"], "label": ["car"], "box": [PRED[0].tolist()]}
    status, reply = post(server, "/v1/compare", format=FORMAT, reference=[], candidate=[])
    assert (status, REFUSAL in str(reply)) == (400, True)
    with pytest.raises(InvalidRequestError, match=REFUSAL):
        AnnotationSet.from_arrays(["a.jpg"] * 40, ["car"] * 40, PRED, format=FORMAT)
    with pytest.raises(InvalidRequestError, match=REFUSAL):
        AnnotationSet.from_table(table, image="image", label="label", box="box", format=FORMAT)
    (path := tmp_path / "boxes.csv").write_text('image,bbox\na.jpg,"[0, 0, 0, 4, 2, 1, 0]"\n')
    with pytest.raises(InvalidRequestError, match=REFUSAL):
        read(path, box_format=FORMAT)
