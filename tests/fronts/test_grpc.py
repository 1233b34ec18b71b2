"""The service as other languages see it: through the generated stubs alone."""

from functools import partial

import grpc
import numpy as np
import pytest

from boxscore.core import limits
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.v1.boxscore_pb2_grpc import BoxScoreServiceStub
from tests import boxes
from tests.servers import Server

SCORE = "/boxscore.v1.BoxScoreService/Score"
INVALID_ARGUMENT = grpc.StatusCode.INVALID_ARGUMENT


def unpacked(array):
    return [pb.Box(coordinates=box) for box in array]


def pair(**fields):
    sides = {"pred": unpacked([[0, 0, 8, 6]]), "target": unpacked([[0, 0, 16, 12]])}
    return pb.ScoreRequest(**{"format": pb.FORMAT_XYXY, **sides, **fields})


def packed(kind, pred, target, **fields):
    sides = {"packed_pred": pred.tobytes(), "packed_target": target.tobytes()}
    return kind(**{"format": pb.FORMAT_XYXY, "dtype": pb.DTYPE_FLOAT32, **sides, **fields})


def refusal(call, request):
    with pytest.raises(grpc.RpcError) as caught:
        call(request, timeout=30)
    return caught.value


@pytest.mark.parametrize("count", [0, 3, 5000])
def test_unpacked_scores_equal_the_engines(stub, local, count):
    pred, target = boxes.pairs(count)
    pred[1:2, 0] = np.nan
    asked = {"losses": [pb.METRIC_LOG_IOU], "gradients": True, "on_invalid": pb.ON_INVALID_NAN}
    reply = stub.Score(pair(pred=unpacked(pred), target=unpacked(target), **asked))
    expected = local.score(
        pred, target, format="xyxy", losses=["log_iou"], gradients=True, on_invalid="nan"
    )
    np.testing.assert_equal({k: v.values[:] for k, v in reply.scores.items()}, expected.scores)
    np.testing.assert_equal(reply.losses["log_iou"].values[:], expected.losses["log_iou"])
    gradients = np.reshape([row.values for row in reply.gradients["log_iou"].rows], (-1, 4))
    np.testing.assert_equal(gradients, expected.gradients["log_iou"])
    assert (reply.grades, reply.invalid) == (list(expected.grade_codes), list(expected.invalid))
    assert not reply.packed_values


def test_packed_fields_may_come_in_any_order(channel, local):
    pred, target = boxes.pairs(50, dtype=np.float32)
    fields = packed(pb.ScoreRequest, pred, target).ListFields()
    backwards = b"".join(
        pb.ScoreRequest(**{field.name: value}).SerializeToString() for field, value in fields[::-1]
    )
    reply = pb.ScoreResponse.FromString(channel.unary_unary(SCORE)(backwards))
    assert reply.packed_values == local.score(pred, target, format="xyxy").values.tobytes()
    assert not reply.scores


def serialized(**fields):
    return pb.ScoreRequest(**fields).SerializeToString()


def test_options_may_come_before_megabytes_of_packed_boxes(channel, local):
    pred, target = boxes.pairs(300_000, dtype=np.float32)
    request = serialized(format=pb.FORMAT_XYXY, dtype=pb.DTYPE_FLOAT32)
    request += serialized(packed_pred=pred.tobytes(), packed_target=target.tobytes())
    assert len(request) > limits.UNPACKED_BYTES
    reply = pb.ScoreResponse.FromString(channel.unary_unary(SCORE)(request))
    assert reply.packed_values == local.score(pred, target, format="xyxy").values.tobytes()


@pytest.mark.parametrize("count", [2, 5000])
def test_the_last_of_a_repeated_field_wins_even_if_it_is_empty(channel, count):
    request = packed(pb.ScoreRequest, *boxes.pairs(count, dtype=np.float32)).SerializeToString()
    emptied = request + b"\x0a\x00\x12\x00"
    assert not pb.ScoreRequest.FromString(emptied).packed_pred
    assert not pb.ScoreResponse.FromString(channel.unary_unary(SCORE)(emptied)).packed_values


def test_packed_integers_score_as_float64(stub, local):
    pred, target = (side.round().astype(np.int32) + 2**30 for side in boxes.pairs(100))
    asked = {"dtype": pb.DTYPE_INT32, "on_invalid": pb.ON_INVALID_NAN}
    reply = stub.Score(packed(pb.ScoreRequest, pred, target, **asked))
    expected = local.score(pred * 1.0, target * 1.0, format="xyxy", on_invalid="nan")
    assert reply.packed_values == expected.values.tobytes()


def test_requests_in_one_batch_each_get_their_own_answer(stub):
    kinds = [{}, {"losses": [pb.METRIC_GIOU], "gradients": True}, {"format": pb.FORMAT_XYWH}]
    requests = []
    for seed in range(60):
        pred, target = (boxes.everyday(seed % 7, seed=seed + n) for n in (0, 99))
        pred[3:4, 0] = np.nan if seed % 5 == 0 else pred[3:4, 0]
        form = {"dtype": pb.DTYPE_FLOAT64, **kinds[seed % 3]}
        requests.append(packed(pb.ScoreRequest, pred, target[: 1 if seed % 4 else None], **form))
        requests.append(pair(pred=unpacked(pred), target=unpacked(target), **kinds[seed % 3]))

    def outcome(call):
        return call.details() if call.exception() else call.result()

    with Server("--max-wait-ms=300") as patient, grpc.insecure_channel(patient.address) as channel:
        calls = list(map(BoxScoreServiceStub(channel).Score.future, requests))
        together = list(map(outcome, calls))
        assert patient.metric("batch_requests_count") < 10
    alone = [outcome(stub.Score.future(request)) for request in requests]
    assert together == alone
    assert sum("pred[3]" in each for each in alone if isinstance(each, str)) == 10


@pytest.mark.parametrize("how", [grpc.Compression.Gzip, grpc.Compression.Deflate])
def test_compressed_requests_are_read_within_the_same_limit(stub, how):
    many = pair(pred=unpacked([[0, 0, 8, 6]] * 500))
    assert stub.Score(many, compression=how).scores["iou"].values == [0.25] * 500
    error = refusal(partial(stub.Score, compression=how), pair(packed_pred=bytes(100 << 20)))
    assert error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED


def test_a_stream_goes_on_after_a_bad_request(stub):
    requests = [pair(), pair(pred=unpacked([[0, 0, 1, 1], [5, 5, 1, 9]])), None, pair()]
    replies = list(stub.ScoreStream(pb.ScoreStreamRequest(request=each) for each in requests))
    assert [reply.error.reason for reply in replies] == ["", "invalid_box", "invalid_request", ""]
    assert (replies[1].error.side, replies[1].error.index) == ("pred", 1)
    assert replies[3].response.scores["iou"].values == [0.25]


def test_unpacked_matrices(stub, local):
    pred, target = boxes.everyday(40), boxes.everyday(30, seed=1)
    sides = {"format": pb.FORMAT_XYXY, "pred": unpacked(pred), "target": unpacked(target)}
    dense = stub.ScoreMatrix(pb.ScoreMatrixRequest(**sides))
    expected = local.score_matrix(pred, target, format="xyxy")
    assert [row.values for row in dense.matrix] == expected.tolist()
    sparse = stub.ScoreMatrix(pb.ScoreMatrixRequest(**sides, top_k=1))
    assert (sparse.rows, sparse.columns) == (list(range(40)), list(expected.argmax(1)))
    assert sparse.scores == list(expected.max(1))


def test_unpacked_comparison(stub):
    cat = pb.Annotation(image="b.jpg", label="cat", box=[10, 10, 20, 20], id="g1")
    dog = pb.Annotation(image="a.jpg", label="dog", box=[0, 0, 5, 5], id="g2")
    wide = pb.Annotation(image="b.jpg", label="cat", box=[10, 10, 32, 20], id="v1")
    reply = stub.Compare(
        pb.CompareRequest(format=pb.FORMAT_XYWH, reference=[cat, dog], candidate=[wide])
    )
    assert (reply.tp, reply.fp, reply.fn, reply.recall, reply.mean_iou) == (1, 0, 1, 0.5, 0.625)
    missing, loose = reply.findings
    assert missing == pb.Finding(image="a.jpg", kind=pb.FINDING_KIND_MISSING, reference=dog)
    assert (loose.kind, loose.reference, loose.candidate) == (pb.FINDING_KIND_LOOSE, cat, wide)
    assert (loose.giou, loose.grade, loose.move) == (0.625, pb.GRADE_GOOD, [0, 0, -12, 0])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format": 0}, "format is 'unspecified'"),
        ({"format": 77}, "format is '77'"),
        ({"metrics": [99]}, "metric is '99'"),
        ({"losses": [0]}, "loss is 'unspecified'"),
        ({"metrics": [1] * 100_000}, "list each once"),
        ({"on_invalid": 9}, "on_invalid is '9'"),
        ({"dtype": 9}, "dtype is '9'"),
        ({"nwd_scale": float("nan")}, "nwd_scale is nan"),
        ({"pred": unpacked([[0, 0, 1, 1], [1, 2, 3]])}, "pred[1] has 3 numbers"),
        ({"dtype": pb.DTYPE_FLOAT32}, "no pred or target"),
        ({"packed_pred": bytes(16)}, "set dtype"),
        ({"dtype": 1, "pred": [], "target": [], "packed_pred": bytes(17)}, "17 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_requests_name_their_cause(stub, fields, message):
    error = refusal(stub.Score, pair(**fields))
    assert error.code() == INVALID_ARGUMENT
    assert message in error.details()


@pytest.mark.parametrize("method", ["Score", "ScoreMatrix", "Compare"])
def test_truncated_and_junk_bytes(channel, method):
    call = channel.unary_unary(f"/boxscore.v1.BoxScoreService/{method}")
    whole = packed(pb.ScoreRequest, *boxes.pairs(20, dtype=np.float32)).SerializeToString()
    junk = [b"\x0a" + b"\xff" * 30, b"\x0a\xff\xff\xff\xff\x7f", b"\x7b" * 10_000, b"\x0a"]
    for data in (*(whole[:cut] for cut in range(0, len(whole), 37)), *junk):
        assert refusal(call, data).code() == INVALID_ARGUMENT


def test_packed_annotations_are_checked(stub):
    def request(images, count=2):
        return pb.CompareRequest(
            format=pb.FORMAT_XYXY,
            dtype=pb.DTYPE_FLOAT64,
            packed_reference_boxes=boxes.everyday(count).tobytes(),
            packed_reference_images=np.int32(images).tobytes(),
            packed_reference_labels=bytes(4 * count),
            packed_reference_crowds=bytes(count),
        )

    assert "ascending" in refusal(stub.Compare, request([1, 0])).details()
    assert "differ in length" in refusal(stub.Compare, request([0])).details()
    assert len(stub.Compare(request([-(2**31), 2**31 - 1])).packed_findings) == 2 * 16


def test_requests_past_a_limit(stub):
    many = np.tile(np.float32([0, 0, 1, 1]), (limits.REQUEST_PAIRS + 1, 1))
    cases = [
        (stub.Score, packed(pb.ScoreRequest, many, many[:1]), "several requests"),
        (stub.ScoreMatrix, packed(pb.ScoreMatrixRequest, many[:3000], many[:3000]), "sparse form"),
        (stub.ScoreMatrix, packed(pb.ScoreMatrixRequest, many[1:], many[1:], top_k=1), "tiles"),
        (
            stub.ScoreMatrix,
            packed(pb.ScoreMatrixRequest, many[:3000], many[:3000], threshold=0),
            "raise the threshold",
        ),
        (stub.ScoreMatrix, packed(pb.ScoreMatrixRequest, many[:1], many[:1], top_k=4097), "top_k"),
        (stub.Score, pair(packed_pred=bytes(limits.MESSAGE_BYTES + 1)), "larger than max"),
    ]
    for call, request, advice in cases:
        error = refusal(call, request)
        assert error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        assert advice in error.details()
