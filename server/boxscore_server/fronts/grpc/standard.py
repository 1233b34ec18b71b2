"""gRPC's standard health and reflection services."""

from typing import Any

import grpc
from grpc_health.v1 import health_pb2
from grpc_reflection.v1alpha import reflection, reflection_pb2

from boxscore.wire import framing
from boxscore.wire.channel import SERVICE
from boxscore_server.fronts.grpc.calls import OpenCall
from boxscore_server.service.health import READY, Health

HEALTH, REFLECTION = "grpc.health.v1.Health", reflection.SERVICE_NAME

_Status = health_pb2.HealthCheckResponse
_CHECKED = ("", SERVICE.full_name)
_REFLECTOR: Any = reflection.ReflectionServicer([SERVICE.full_name, HEALTH, REFLECTION])


class HealthService:
    def __init__(self, health: Health) -> None:
        self._health = health
        self._watchers: dict[OpenCall, bytes] = {}
        """Those that wait for a change, with what each was last told."""
        health.on_change = self._tell_all

    def check(self, call: OpenCall, message: bytes) -> None:
        if _name_in(message) in _CHECKED:
            call.reply(self._status().SerializeToString())
        else:
            call.end(grpc.StatusCode.NOT_FOUND, "no such service")

    def list(self, call: OpenCall, _: bytes) -> None:
        """Framed here, since grpcio-health-checking has the message only from 1.85."""
        status = self._status().SerializeToString()
        entries = (framing.entry_header(1, name, len(status)) + status for name in _CHECKED)
        call.reply(b"".join(entries))

    def watch(self, call: OpenCall, message: bytes) -> None:
        if _name_in(message) in _CHECKED:
            self._tell(call, b"")
        else:
            call.send(_Status(status=_Status.SERVICE_UNKNOWN).SerializeToString(), call.rest)

    def forget_ended(self) -> None:
        self._watchers = {call: told for call, told in self._watchers.items() if call.is_open}

    def _status(self) -> _Status:
        is_ready = self._health.reported == READY
        return _Status(status=_Status.SERVING if is_ready else _Status.NOT_SERVING)

    def _tell_all(self) -> None:
        self.forget_ended()
        watchers, self._watchers = self._watchers, {}
        for call, told in watchers.items():
            self._tell(call, told)

    def _tell(self, call: OpenCall, told: bytes) -> None:
        if (status := self._status().SerializeToString()) == told:
            self._watchers[call] = told
            call.rest()
        else:
            call.send(status, lambda: self._tell(call, status))


def reflect(call: OpenCall, message: bytes) -> None:
    request = framing.parse(reflection_pb2.ServerReflectionRequest, message)
    (reply,) = _REFLECTOR.ServerReflectionInfo([request], None)
    call.reply(reply.SerializeToString())


def _name_in(message: bytes) -> str:
    return framing.parse(health_pb2.HealthCheckRequest, message).service
