"""The path of every request, from either front: read, admit, run and answer."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar, cast

from boxscore.wire.codec import Codec, JobResult
from boxscore.wire.framing import Data, Parts
from boxscore_server.service.budget import Claim
from boxscore_server.service.health import Health
from boxscore_server.service.queues import Queues

Given = TypeVar("Given")
Converted = TypeVar("Converted")

SHORT_CONVERSION_BYTES = 1 << 21


class FrontTuning(NamedTuple):
    """The settings in which the fronts differ."""

    loop_request_bytes: int
    """More unpacked bytes than this are read in a thread, as they would hold up the event loop."""
    loop_reply_bytes: int
    poll_for_more: bool = False
    """See `Batcher.submit`."""


class Exchange:
    def __init__(self, health: Health, queues: Queues) -> None:
        self._health, self._queues = health, queues
        # Two threads, so that a short conversion never waits behind a long one.
        self._converters = [ThreadPoolExecutor(1, f"boxscore-{n}") for n in ("short", "long")]

    async def answer(
        self,
        codec: Codec[JobResult],
        data: Data,
        unpacked_bytes: int,
        deadline: float,
        claim: Claim,
        tuning: FrontTuning,
    ) -> Parts:
        """The reply. `unpacked_bytes` is how much of `data` must be parsed value by value."""
        if unpacked_bytes <= tuning.loop_request_bytes:
            job, write_reply, is_packed = codec(data)
        else:
            job, write_reply, is_packed = await self._in_thread(len(data), codec, data)
        self._health.require_admitting()
        job.check_limits()
        # The queues hold jobs of every kind. The codec knows the result of its own.
        result = cast(JobResult, await self._queues.submit(job, deadline, tuning.poll_for_more))
        size = claim.add_reply(result, is_packed)
        if is_packed or size <= tuning.loop_reply_bytes:
            return write_reply(result)
        return await self._in_thread(size, write_reply, result)

    def _in_thread(
        self, size: int, convert: Callable[[Given], Converted], given: Given
    ) -> asyncio.Future[Converted]:
        converter = self._converters[size > SHORT_CONVERSION_BYTES]
        return asyncio.wrap_future(converter.submit(convert, given))
