"""The OpenAPI description, made from the same types that read the requests."""

from typing import Any

import msgspec

from boxscore.version import __version__
from boxscore_server.fronts.http.bodies import ErrorResponse
from boxscore_server.fronts.http.operations import OPERATIONS, Operation

SCHEMA_REF = "#/components/schemas/{name}"
"""The template of a `$ref` to one of the description's schemas."""
FAILURES = {
    "400": "The body is malformed, or holds an invalid box or option",
    "401": "The bearer token is missing or wrong",
    "403": "The page's origin is not listed",
    "413": "The request is past a limit",
    "415": "The body has a Content-Encoding other than gzip or deflate",
    "431": "The headers are too long",
    "500": "The server failed",
    "503": "The server is not ready, or its queue is full; see Retry-After",
    "504": "The request took too long",
}
"""The meaning of each status code with which an operation can fail."""


def describe(needs_token: bool) -> dict[str, Any]:
    """Returns the OpenAPI 3.1 document of the JSON API, which asks for a token if `needs_token`."""
    types = [
        body_type for each in OPERATIONS.values() for body_type in (each.request, *each.responses)
    ]
    _, schemas = msgspec.json.schema_components([*types, ErrorResponse], ref_template=SCHEMA_REF)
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
    """Returns OpenAPI's description of the POST to one path: its body and its possible replies."""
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
    """Returns OpenAPI's `content` entry for a JSON body that has any one of these types."""
    schemas = [{"$ref": SCHEMA_REF.format(name=body_type.__name__)} for body_type in types]
    schema = schemas[0] if len(schemas) == 1 else {"oneOf": schemas}
    return {"content": {"application/json": {"schema": schema}}}
