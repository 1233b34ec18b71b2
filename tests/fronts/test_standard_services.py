"""gRPC's health and reflection services, through their own stubs."""

import subprocess

import grpc
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2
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


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_both_versions_of_reflection_find_a_method(channel, version):
    names = [f"{OWN}.Score", f"{OWN}.Missing"]
    requests = [reflection_pb2.ServerReflectionRequest(file_containing_symbol=n) for n in names]
    ask = channel.stream_stream(
        f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo",
        reflection_pb2.ServerReflectionRequest.SerializeToString,
        reflection_pb2.ServerReflectionResponse.FromString,
    )
    found, missing = ask(iter(requests))
    assert found.original_request == requests[0]
    assert b"BoxScoreService" in found.file_descriptor_response.file_descriptor_proto[0]
    assert missing.error_response.error_code == grpc.StatusCode.NOT_FOUND.value[0]


def test_grpcurl_describes_every_method_that_it_lists(program, server):
    def grpcurl(*words):
        command = ["grpcurl", "-plaintext", server.address, *words]
        return subprocess.check_output(command, text=True)

    program("grpcurl")
    methods = [name for each in grpcurl("list").split() for name in grpcurl("list", each).split()]
    assert {f"{OWN}.Score", "grpc.reflection.v1.ServerReflection.ServerReflectionInfo"} < {*methods}
    for method in methods:
        assert grpcurl("describe", method).startswith(f"{method} is a method")


def test_an_unknown_method_and_a_call_with_no_message(channel):
    assert channel.unary_unary("/a/b").future(b"").code() == grpc.StatusCode.UNIMPLEMENTED
    call = channel.stream_unary(f"/{OWN}/Score").future(iter([]))
    assert (call.code().name, call.details()) == (
        "INVALID_ARGUMENT",
        "the call has no request message",
    )
