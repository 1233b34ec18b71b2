"""gRPC's health and reflection services, through their own stubs."""

import grpc
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

OWN = "boxscore.v1.BoxScoreService"
Status = health_pb2.HealthCheckResponse


@pytest.fixture
def health(channel):
    return health_pb2_grpc.HealthStub(channel)


@pytest.mark.parametrize("service", ["", OWN])
def test_check_and_watch(health, service):
    request = health_pb2.HealthCheckRequest(service=service)
    assert health.Check(request).status == next(health.Watch(request)).status == Status.SERVING


def test_another_service_is_unknown(health):
    request = health_pb2.HealthCheckRequest(service="other")
    assert health.Check.future(request).code() == grpc.StatusCode.NOT_FOUND
    assert next(health.Watch(request)).status == Status.SERVICE_UNKNOWN


@pytest.mark.skipif(not hasattr(health_pb2, "HealthListRequest"), reason="these stubs are too old")
def test_list(health):
    statuses = health.List(health_pb2.HealthListRequest()).statuses
    assert dict(statuses) == dict.fromkeys(["", OWN], Status(status=Status.SERVING))


def test_reflection_describes_every_service(channel):
    database = ProtoReflectionDescriptorDatabase(channel)
    services = map(DescriptorPool(database).FindServiceByName, database.get_services())
    methods = {method.name for service in services for method in service.methods}
    assert {"Score", "Check", "ServerReflectionInfo"} <= methods


def test_an_unknown_method_and_a_call_with_no_message(channel):
    assert channel.unary_unary("/a/b").future(b"").code() == grpc.StatusCode.UNIMPLEMENTED
    call = channel.stream_unary(f"/{OWN}/Score").future(iter([]))
    assert (call.code().name, call.details()) == (
        "INVALID_ARGUMENT",
        "the call has no request message",
    )
