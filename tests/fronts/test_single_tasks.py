"""A labeling tool's one call, by JSON and by gRPC."""

import json

import grpc
import numpy as np
import pytest
from google.protobuf.json_format import MessageToDict

from boxscore.v1 import boxscore_pb2 as pb
from boxscore.v1.boxscore_pb2_grpc import BoxScoreServiceStub

CAR = {"label": "car", "box": [0, 0, 20, 20], "id": "gold"}


@pytest.fixture(scope="module")
def stub(server):
    with grpc.insecure_channel(server.address) as channel:
        yield BoxScoreServiceStub(channel)


@pytest.fixture(params=["json", "grpc"])
def compare(request, server, stub):
    def call(reference, candidate, *require, **more):
        fields = {"reference": reference, "candidate": candidate, "require": require, **more}
        if request.param == "json":
            body = json.dumps(fields | {"format": "xywh"}).encode()
            reply = json.loads(server.http("/v1/compare", body)[1])
            return reply.get("error", {}).get("message") or reply
        try:
            reply = stub.Compare(pb.CompareRequest(format=pb.FORMAT_XYWH, **fields))
        except grpc.RpcError as error:
            return error.details()
        return MessageToDict(reply, True, preserving_proto_field_name=True)

    return call


def test_each_box_gets_its_score_and_the_task_its_verdict(compare):
    bus = {"label": "bus", "box": [50, 0, 10, 10], "id": "b"}
    drawn = [CAR | {"box": [90, 0, 5, 5]}, CAR | {"box": [0, 0, 20, 19], "id": "mine"}, bus]
    reply = compare([CAR, bus], drawn, "recall>=1", "car:extra<=0")
    assert [tuple(one[key] for key in sorted(one)) for one in reply["matches"]] == [
        ("mine", 1, 0.95, "gold", 0),
        ("b", 2, 1, "b", 1),
    ]
    assert reply["verdict"] == {
        "passed": False,
        "rules": [
            {"rule": "recall>=1", "value": 1, "passed": True},
            {"rule": "car:extra<=0", "value": 1, "passed": False},
        ],
    }
    assert (reply["hints"], compare([CAR], [CAR]).get("verdict")) == ([], None)


@pytest.mark.parametrize(
    ("reference", "candidate", "rule", "passed"),
    [
        ([], [], "f1>=0.9", True),
        ([], [], "tp>=1", True),
        ([CAR], [CAR], "bus:f1>=0.9", True),
        ([CAR], [CAR], "bus:tp>=1", False),
        ([CAR | {"box": [0, 0, 0, 0]}], [], "invalid<=0", False),
        ([CAR | {"label": "caf\u00e9"}], [CAR | {"label": "cafe\u0301"}], "caf\u00e9:tp=1", True),
        ([CAR], [], "precision>=0.9", False),
        ([], [CAR], "recall>=0.9", False),
    ],
)
def test_drawing_nothing_is_right_only_where_there_is_nothing(
    compare, reference, candidate, rule, passed
):
    assert compare(reference, candidate, rule)["verdict"]["passed"] is passed


@pytest.mark.parametrize(
    ("label", "written"),
    [
        ("car", "Car"),
        ("car", "CARS"),
        ("cars", "car"),
        ("traffic light", "traffic_light"),
        ("traffic-light", "TrafficLight"),
        ("v\u00e9lo", "velo"),
    ],
)
def test_a_rule_on_another_spelling_of_a_class_is_refused(compare, label, written):
    rule, box = f"{written}:recall>=0.95", CAR | {"label": label}
    for sides in (([box], []), ([], [box])):
        assert f"did you mean {label!r}?" in compare(*sides, rule)
    assert compare([box], [box], rule, classes=[label, written])["verdict"]["passed"]


@pytest.mark.parametrize(
    ("label", "absent"), [("car", "cat"), ("car", "cart"), ("speed_30", "speed_50"), ("1", "10")]
)
def test_a_rule_on_a_class_that_the_task_lacks_passes(compare, label, absent):
    assert compare([CAR | {"label": label}], [], f"{absent}:recall>=0.95")["verdict"]["passed"]


def test_with_the_classes_listed_a_rule_on_any_other_is_refused(compare):
    classes = ["car", "pedestrian"]
    assert compare([CAR], [CAR], "pedestrian:f1>=1", classes=classes)["verdict"]["passed"]
    refusal = compare([CAR], [CAR], "pedestrain:f1>=1", classes=classes)
    assert "'pedestrain', which is not listed in classes" in refusal


def test_gold_for_some_images_gets_the_commands_verdict(compare, local, save):
    names = [f"{number}.jpg" for number in range(100)]
    drawn = [CAR | {"image": name, "id": name} for name in reversed(names)]
    # The gold has 20 images. Its last has no object, so the box that was drawn there is extra.
    gold = [CAR | {"image": name} for name in names[:19]]

    def coco(file_name, images, boxes):
        document = {
            "images": [{"id": names.index(name), "file_name": name} for name in images],
            "categories": [{"id": 1, "name": "car"}],
            "annotations": [
                {"id": at, "image_id": names.index(one["image"]), "category_id": 1}
                | {"bbox": one["box"]}
                for at, one in enumerate(boxes)
            ],
        }
        return save(file_name, document)

    rule = "precision>=0.9"
    files = coco("gold.json", names[:20], gold), coco("team.json", names, drawn)
    report = local.compare(*files, require=rule)
    reply = compare(gold, drawn, rule, reference_images=names[:20])
    assert (reply["tp"], reply["fp"], reply["fn"]) == (report.tp, report.fp, report.fn)
    assert reply["verdict"] == report.verdict.as_dict()
    assert (reply["precision"], reply["unscored_candidates"], reply["hints"]) == (0.95, 80, [])
    assert [one["image"] for one in reply["findings"]] == ["19.jpg"]
    assert [one["candidate_index"] for one in reply["matches"]] == list(range(81, 100))

    unlisted = compare(gold, drawn, rule)
    (hint,) = unlisted["hints"]
    assert (unlisted["precision"], hint["kind"]) == (0.19, "images")
    assert "81 of the candidate's 100 images" in hint["message"]
    assert "reference_images" in hint["message"]


def test_a_task_with_an_empty_reference_is_scored_unless_other_images_are_listed(compare):
    drawn = [CAR | {"image": "a.jpg"}]
    for listed in ([], ["a.jpg"]):
        reply = compare([], drawn, "fp<=0", reference_images=listed)
        assert (reply["fp"], reply["verdict"]["passed"], reply["hints"]) == (1, False, [])
    # A list that names the image differently must not turn the task into an empty one that passes.
    reply = compare([], drawn, "fp<=0", reference_images=["photos/a.jpg"])
    assert (reply["fp"], reply["unscored_candidates"], reply["verdict"]["passed"]) == (0, 1, False)


def test_a_hint_and_a_bad_rule(compare):
    boxes = [[60 * at, 7 * at, 20 + at, 30] for at in range(8)]
    corners = [[x, y, x + width, y + height] for x, y, width, height in boxes]
    (hint,) = compare(*([CAR | {"box": box} for box in one] for one in (boxes, corners)))["hints"]
    assert "xyxy boxes that were read as xywh" in hint["message"]
    assert "names speed" in compare([], [], "speed>=1")


def test_overlaps_through_the_stubs(stub):
    def side(name, boxes, labels, crowds):
        columns = {
            "boxes": np.array(boxes, float),
            "images": np.zeros(len(boxes), np.int32),
            "labels": np.array(labels, np.int32),
            "crowds": np.array(crowds, bool),
        }
        return {f"packed_{name}_{key}": column.tobytes() for key, column in columns.items()}

    sides = side("reference", [[0, 0, 9, 9], [0, 0, 99, 99], [0, 0, 9, 9]], [1, 1, 2], [0, 1, 0])
    sides |= side("candidate", [[0, 0, 9, 6], [50, 50, 55, 55], [0, 0, 0, 9]], [1, 1, 1], [0] * 3)
    request = pb.CompareRequest(format=pb.FORMAT_XYXY, dtype=pb.DTYPE_FLOAT64, **sides)
    reply = stub.FindOverlaps(pb.FindOverlapsRequest(request=request))
    assert np.frombuffer(reply.packed_candidates, np.int32).tolist() == [0, 0, 1]
    assert np.frombuffer(reply.packed_references, np.int32).tolist() == [0, 1, 1]
    assert np.frombuffer(reply.packed_scores) == pytest.approx([2 / 3, 1, 1])
    with pytest.raises(grpc.RpcError, match="packed columns"):
        stub.FindOverlaps(pb.FindOverlapsRequest(request={"format": 1, "reference": [CAR]}))
    for field in ("require", "classes", "reference_images"):
        getattr(request, field).append("f1>=1")
        with pytest.raises(grpc.RpcError, match=f"{field} needs unpacked"):
            stub.Compare(request)
        with pytest.raises(grpc.RpcError, match=f"{field} needs unpacked"):
            stub.FindOverlaps(pb.FindOverlapsRequest(request=request))
        request.ClearField(field)


def test_attributes_are_compared_and_gated(compare):
    red, blue = (
        CAR | {"attributes": {"colour": one, "lit": lit}}
        for one, lit in (("red", "1"), ("blue", "true"))
    )
    reply = compare([red], [blue], "attributes.colour>=1", "attributes.lit>=1", "attributes.age>=1")
    [finding] = reply["findings"]
    assert [finding[key] for key in ("attribute", "reference_value", "candidate_value")] == [
        "colour",
        "red",
        "blue",
    ]
    assert finding["candidate"]["attributes"]["colour"] == "blue"
    assert (reply["tp"], reply["attributes"]["colour"]["accuracy"]) == (1, 0)
    assert [one["passed"] for one in reply["verdict"]["rules"]] == [False, True, True]
    assert compare([red], [blue], attributes=["none"])["findings"] == []
    assert "did you mean 'colour'" in compare([red], [blue], "attributes.color>=1")
    lacking = compare([red], [CAR], "attributes.colour>=1")
    assert (lacking["verdict"]["passed"], lacking["hints"][0]["kind"]) == (False, "attributes")


def test_a_request_takes_the_criteria_of_a_spec(compare):
    region, tiny = {"label": "sky", "box": [100, 0, 90, 90]}, CAR | {"box": [50, 0, 3, 3]}
    drawn = [CAR | {"box": [0, 0, 20, 18]}, CAR | {"box": [110, 0, 20, 20]}, tiny]
    spec = {"min_size": 4, "ignore_classes": ["sky"], "allowed_classes": ["car", "sky"]}
    reply = compare([CAR, region], drawn, "small.recall>=1", "large.recall>=1", **spec)
    assert (reply["findings"], reply["verdict"]["passed"]) == ([], True)
    for stricter in ({"edge_tolerance": 1}, {"per_class": {"car": {"iou": 0.95}}}):
        assert len(compare([CAR, region], drawn, **spec, **stricter)["findings"]) == 1
    assert "did you mean 'sky'" in compare([CAR, region], drawn, ignore_classes=["Sky"])
    assert "min_size of the class 'car' is -1" in compare(
        [], [], per_class={"car": {"min_size": -1}}
    )
