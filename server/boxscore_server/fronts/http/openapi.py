"""The OpenAPI description, made from the same types that read the requests."""

from typing import Any, NamedTuple

import msgspec

from boxscore.version import __version__
from boxscore_server.fronts.http import bodies
from boxscore_server.fronts.http.bodies import ErrorResponse

REFERENCE = "#/components/schemas/{name}"
FAILURES = {
    "400": "The body is malformed, or holds an invalid box or option",
    "401": "The bearer token is missing or wrong",
    "403": "The page's origin is not listed",
    "413": "The request is past a limit",
    "500": "The server failed",
    "503": "The server is not ready, or its queue is full; see Retry-After",
    "504": "The request took too long",
}


class Operation(NamedTuple):
    summary: str
    request: type[msgspec.Struct]
    responses: tuple[type[msgspec.Struct], ...]


OPERATIONS = {
    "/v1/score": Operation(
        "Score each prediction against the target at the same index",
        bodies.ScoreRequest,
        (bodies.ScoreResponse,),
    ),
    "/v1/score-matrix": Operation(
        "Score every prediction against every target",
        bodies.MatrixRequest,
        (bodies.DenseResponse, bodies.SparseResponse),
    ),
    "/v1/compare": Operation(
        "Match two sets of annotations, and list the boxes to fix",
        bodies.CompareRequest,
        (bodies.CompareResponse,),
    ),
}


def describe(needs_token: bool) -> dict[str, Any]:
    types = [kind for each in OPERATIONS.values() for kind in (each.request, *each.responses)]
    _, schemas = msgspec.json.schema_components([*types, ErrorResponse], ref_template=REFERENCE)
    return {
        "openapi": "3.1.0",
        "info": {"title": "boxscore", "version": __version__},
        "paths": {path: {"post": _operation(path, each)} for path, each in OPERATIONS.items()},
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"token": []}] if needs_token else [],
    }


def _operation(path: str, operation: Operation) -> dict[str, Any]:
    failures = {
        status: {"description": cause, **_content(ErrorResponse)}
        for status, cause in FAILURES.items()
    }
    return {
        "operationId": path.rpartition("/")[2],
        "summary": operation.summary,
        "requestBody": {"required": True, **_content(operation.request)},
        "responses": {"200": {"description": "Done", **_content(*operation.responses)}, **failures},
    }


def _content(*types: type) -> dict[str, Any]:
    schemas = [{"$ref": REFERENCE.format(name=kind.__name__)} for kind in types]
    schema = schemas[0] if len(schemas) == 1 else {"oneOf": schemas}
    return {"content": {"application/json": {"schema": schema}}}
