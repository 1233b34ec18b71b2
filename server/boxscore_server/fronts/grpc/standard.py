"""gRPC's standard health and reflection services."""

from typing import Any

import grpc
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.text_format import MessageToString, Parse
from grpc_health.v1 import health_pb2
from grpc_reflection.v1alpha import reflection, reflection_pb2

from boxscore.wire import framing
from boxscore.wire.channel import SERVICE
from boxscore_server.fronts.grpc.calls import OpenCall
from boxscore_server.service.health import READY, Health

HEALTH = "grpc.health.v1.Health"
"""The full name of the standard health service."""
REFLECTIONS = ("grpc.reflection.v1.ServerReflection", reflection.SERVICE_NAME)
"""The full names of the standard reflection service: v1 and v1alpha, whose messages are equal."""

_Status = health_pb2.HealthCheckResponse
_CHECKED = ("", SERVICE.full_name)
"""The service names that a health check may ask about. The empty name is the whole server."""


def _describe_services() -> DescriptorPool:
    """Returns the descriptors of all that is served. grpcio has none of v1 reflection."""
    own, health, alpha = (
        FileDescriptorProto.FromString(file.serialized_pb)
        for file in (SERVICE.file, health_pb2.DESCRIPTOR, reflection_pb2.DESCRIPTOR)
    )
    v1 = Parse(MessageToString(alpha).replace("v1alpha", "v1"), FileDescriptorProto())
    v1.ClearField("options")  # They mark v1alpha as deprecated.
    pool = DescriptorPool()
    for file in (own, health, alpha, v1):
        pool.Add(file)
    return pool


_SERVICES, _POOL = (SERVICE.full_name, HEALTH, *REFLECTIONS), _describe_services()
_REFLECTOR: Any = reflection.ReflectionServicer(_SERVICES, _POOL)
_SERVICE_OF_METHOD = {
    method.full_name: name for name in _SERVICES for method in _POOL.FindServiceByName(name).methods
}
"""The full name of each method's service. protobuf cannot find a file by a method's name."""


class HealthService:
    """The handlers of `grpc.health.v1.Health`, which report the server's `Health`."""

    def __init__(self, health: Health) -> None:
        self._health = health
        self._watchers: dict[OpenCall, bytes] = {}
        """The Watch calls that wait for a change, each with the status that it was last sent."""
        health.on_change = self._notify_all

    def check(self, call: OpenCall, message: bytes) -> None:
        """Answers a Check call with SERVING or NOT_SERVING, or NOT_FOUND for an unknown name."""
        if _name_in(message) in _CHECKED:
            call.reply(self._status().SerializeToString())
        else:
            call.end(grpc.StatusCode.NOT_FOUND, "no such service")

    def list(self, call: OpenCall, _: bytes) -> None:
        """Answers a List call with the status of each service.

        The reply is encoded by hand, since grpcio-health-checking has its message only from 1.85.
        """
        status = self._status().SerializeToString()
        entries = (framing.entry_header(1, name, len(status)) + status for name in _CHECKED)
        call.reply(b"".join(entries))

    def watch(self, call: OpenCall, message: bytes) -> None:
        """Sends a Watch call the status now, and again whenever it changes."""
        if _name_in(message) in _CHECKED:
            self._notify(call, b"")
        else:
            call.send(_Status(status=_Status.SERVICE_UNKNOWN).SerializeToString(), call.mark_idle)

    def forget_ended(self) -> None:
        """Drops the Watch calls that have ended."""
        self._watchers = {
            call: last_sent for call, last_sent in self._watchers.items() if call.is_open
        }

    def _status(self) -> _Status:
        """Returns SERVING if every worker process is ready, and otherwise NOT_SERVING."""
        is_ready = self._health.reported == READY
        return _Status(status=_Status.SERVING if is_ready else _Status.NOT_SERVING)

    def _notify_all(self) -> None:
        """Sends the current status to each Watch call that was last sent another."""
        self.forget_ended()
        watchers, self._watchers = self._watchers, {}
        for call, last_sent in watchers.items():
            self._notify(call, last_sent)

    def _notify(self, call: OpenCall, last_sent: bytes) -> None:
        """Sends a Watch call the status if that is not `last_sent`, and keeps it waiting."""
        if (status := self._status().SerializeToString()) == last_sent:
            self._watchers[call] = last_sent
            call.mark_idle()
        else:
            call.send(status, lambda: self._notify(call, status))


def reflect(call: OpenCall, message: bytes) -> None:
    """Answers one message of a reflection stream, through grpcio's own servicer."""
    request = framing.parse(reflection_pb2.ServerReflectionRequest, message)
    question = request
    if service := _SERVICE_OF_METHOD.get(request.file_containing_symbol):
        question = reflection_pb2.ServerReflectionRequest(file_containing_symbol=service)
    (reply,) = _REFLECTOR.ServerReflectionInfo([question], None)
    reply.original_request.CopyFrom(request)
    call.reply(reply.SerializeToString())


def _name_in(message: bytes) -> str:
    """Returns the name of the service that an encoded health request asks about."""
    return framing.parse(health_pb2.HealthCheckRequest, message).service
