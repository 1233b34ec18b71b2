"""The served description is valid OpenAPI, and the server does what it says."""

import json
import re

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openapi_spec_validator import OpenAPIV31SpecValidator, validate
from schemathesis import GenerationMode, checks

from boxscore_server.fronts.http.openapi import describe
from boxscore_server.fronts.http.operations import OPERATIONS

CONFORMANCE = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
# The rules that tie one field to another, and 3.0, which JSON Schema counts as an integer.
BEYOND_THE_SCHEMA = re.compile(
    r"^(pred|target|boxes)\[\d+\](: Expected `array` of length [457]| has a )"
    r"|numbers; a \w+ box has"
    r"|no agreed form for|gradients are of losses|at most excellent_from|as many of each"
    r"|Expected `int[^`]*`, got `float`|^the rule |give one for each box"
)
QUICK = settings(max_examples=40, suppress_health_check=list(HealthCheck))


@pytest.fixture(scope="module")
def api(server):
    return schemathesis.openapi.from_url(f"{server.url}/openapi.json")


def call(case):
    reply = case.call_and_validate(checks=CONFORMANCE)
    # Python would otherwise accept NaN and Infinity, which are not JSON.
    return reply.status_code, json.loads(reply.content, parse_constant=pytest.fail)


def test_the_description_is_valid(server):
    for body in (server.http("/openapi.json")[1], json.dumps(describe(needs_token=True))):
        description = json.loads(body)
        validate(description, cls=OpenAPIV31SpecValidator)
        assert description["paths"].keys() == OPERATIONS.keys()


@pytest.mark.parametrize("path", OPERATIONS)
def test_a_request_that_fits_the_description_gets_a_described_reply(api, path):
    statuses = set()

    @QUICK
    @given(api[path]["POST"].as_strategy())
    def check(case):
        status, body = call(case)
        statuses.add(status)
        assert status == 200 or BEYOND_THE_SCHEMA.search(body["error"]["message"])

    check()
    assert 200 in statuses


@pytest.mark.parametrize("path", OPERATIONS)
def test_a_request_that_breaks_the_description_is_refused(api, path):
    @QUICK
    @given(api[path]["POST"].as_strategy(generation_mode=GenerationMode.NEGATIVE))
    def check(case):
        status, body = call(case)
        assert status == 400 or (status == 413 and "top_k" in body["error"]["message"])

    check()


# Boxes made from the description alone seldom overlap, so these reach the rest of each reply.
BOX = st.tuples(*[st.sampled_from([0, 1, 2.5])] * 2, *[st.sampled_from([3, 4, 9, 0, -1])] * 2)
BOXES = st.lists(BOX.map(list), min_size=3, max_size=3)
ANNOTATIONS = st.lists(
    st.fixed_dictionaries(
        {"label": st.sampled_from(["car", 7]), "box": BOX.map(list)},
        optional={"id": st.sampled_from(["a", 1, None]), "crowd": st.booleans()},
    ),
    max_size=6,
)
PAIRS = {"pred": BOXES, "target": BOXES, "on_invalid": st.just("nan")}
FIELDS = {
    "/v1/score": (
        PAIRS | {"losses": st.just(["ciou", "log_iou"])},
        {"gradients": st.booleans()},
    ),
    "/v1/score-matrix": (PAIRS, {"threshold": st.floats(0, 1), "top_k": st.integers(1, 4)}),
    "/v1/nms": (
        {"boxes": st.just([[0, 0, 4, 4], [1, 0, 4, 4]]), "scores": st.just([1, 2.5])},
        {"threshold": st.floats(0, 1), "groups": st.just(["car", 7])},
    ),
    "/v1/compare": ({"reference": ANNOTATIONS, "candidate": ANNOTATIONS}, {}),
}


@pytest.mark.parametrize("path", OPERATIONS)
def test_replies_about_overlapping_and_invalid_boxes_are_as_described(api, path):
    required, optional = FIELDS[path]

    @QUICK
    @given(st.fixed_dictionaries(required, optional=optional))
    def check(body):
        case = api[path]["POST"].Case(body=body | {"format": "xywh"}, media_type="application/json")
        assert call(case)[0] == 200

    check()


@pytest.mark.parametrize(
    ("boxes", "headers", "status"), [(1, {"Origin": "https://example.com"}, 403), (2049, {}, 413)]
)
def test_other_refusals_are_as_described(api, boxes, headers, status):
    body = {"format": "xyxy"} | dict.fromkeys(("pred", "target"), [[0, 0, 1, 1]] * boxes)
    operation = api["/v1/score-matrix"]["POST"]
    case = operation.Case(body=body, headers=headers, media_type="application/json")
    assert call(case)[0] == status
