"""Decodes the requests of both fronts, and gathers those that arrive together into exchanges."""

import asyncio
from collections.abc import Hashable
from functools import partial

from boxscore.core.limits import SMALL_PAIRS
from boxscore.core.results import Result
from boxscore.wire.codec import AnyRequest, ReadRequest, SomeResult
from boxscore.wire.framing import Data
from boxscore.wire.pairs import Pairs
from boxscore_server.service.caller import Caller
from boxscore_server.service.exchange import Exchange
from boxscore_server.service.queues import MIN_LOAD
from boxscore_server.service.service import Service


class _Group:
    """The requests that are to share an exchange, with their callers."""

    __slots__ = ("callers", "load", "requests")

    def __init__(self) -> None:
        self.callers: list[Caller] = []
        self.requests: list[AnyRequest] = []
        self.load = 0
        """The most room that the requests will take in a queue."""


class Intake:
    """The entrance to the queues. It holds requests for one iteration of the event loop.

    A lone request thus waits for nothing, and a busy server merges all that it has just read.
    """

    def __init__(self, service: Service) -> None:
        self._service, self._loop = service, asyncio.get_running_loop()
        settings = service.settings
        self._max_load = min(SMALL_PAIRS, settings.max_batch_pairs, settings.max_queue_pairs)
        self._groups: list[_Group] = []
        self._with_room: dict[Hashable, _Group] = {}
        """The group that takes further requests, for each method and form."""

    def take(
        self, caller: Caller, read: ReadRequest[SomeResult], data: Data, unpacked_bytes: int
    ) -> None:
        """Decodes a waiting caller's request and has it run, or answers with an error.

        `unpacked_bytes` is how much of `data` must be parsed value by value, which decides whether
        that is done in a thread.
        """
        # The queues hold jobs of every kind. Each request's writer knows its own result.
        read_any: ReadRequest[Result] = read  # type: ignore[assignment]
        try:
            self._service.health.require_admitting()
            caller.reserve(len(data))
            if unpacked_bytes <= caller.LOOP_REQUEST_BYTES:
                self._gather(caller, read_any(data))
            else:
                caller.in_thread(len(data), partial(read_any, data), partial(self._gather, caller))
        except Exception as error:
            caller.fail(error)

    def _gather(self, caller: Caller, request: AnyRequest) -> None:
        """Adds the request to a group of its own method and form, or else to a new group."""
        if type(request) is Pairs and (size := request.merged_size):
            key, load = (caller.method, request.form), size if size > MIN_LOAD else MIN_LOAD
            group = self._with_room.get(key)
            if not group or group.load + load > self._max_load:
                group = self._with_room[key] = self._new_group()
            group.load += load
        else:
            group = self._new_group()
        group.callers.append(caller)
        group.requests.append(request)

    def _new_group(self) -> _Group:
        """Returns an empty group, which is submitted in the event loop's next iteration."""
        if not self._groups:
            self._loop.call_soon(self._submit)
        self._groups.append(group := _Group())
        return group

    def _submit(self) -> None:
        """Queues an exchange for each group, and starts the batches."""
        groups, self._groups, self._with_room = self._groups, [], {}
        for group in groups:
            Exchange(self._service, group.callers, group.requests).submit()
        self._service.queues.dispatch()
