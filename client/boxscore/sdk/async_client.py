"""The asyncio client."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Self, TypeVar, Unpack

import numpy as np

from boxscore.core.jobs import ScoreJob
from boxscore.core.limits import SMALL_PAIRS
from boxscore.core.nms import NMS_THRESHOLD, Column, nms_job, nms_options
from boxscore.core.options import NWD_SCALE, matrix_options, score_options
from boxscore.core.results import ScoreResult, ServiceInfo, SparseScores
from boxscore.core.types import Boxes, Floats, Indices, Progress
from boxscore.sdk import sparse, tiling
from boxscore.sdk.base import (
    BaseClient,
    MatrixKeywords,
    ScoreKeywords,
    matrix_job,
    score_job,
    sparse_job,
)
from boxscore.sdk.call import Call, seconds_until
from boxscore.sdk.coalescer import Waiter
from boxscore.sdk.nms import suppress
from boxscore.sdk.read_ahead import ReadAhead

if TYPE_CHECKING:
    from boxscore.qa.jobs.inputs import (
        AgreeKeywords,
        Annotations,
        Annotators,
        CheckKeywords,
        CompareKeywords,
        MergeKeywords,
    )
    from boxscore.qa.report import Agreement, CheckReport, Report
    from boxscore.qa.report.merged import Merged

Item = TypeVar("Item")
Options = TypeVar("Options")


class AsyncClient(BaseClient):
    """A client for asyncio, with the methods of `Client` as coroutines.

    Cancelling a call cancels its requests. A `progress` callback is called from another thread.
    """

    async def score(
        self,
        pred: Boxes,
        target: Boxes,
        *,
        format: str,
        timeout: float | None = None,
        progress: Progress | None = None,
        **options: Unpack[ScoreKeywords],
    ) -> ScoreResult:
        """Scores each prediction against the target at the same index, as `Client.score` does.

        Small calls that are awaited at the same time are sent as one request.
        """
        call = self._call(timeout, progress)
        job = await _build_job(score_job, pred, target, score_options(format, **options))
        return await self._start(job, call).future

    async def score_stream(
        self,
        chunks: Iterable[tuple[Boxes, Boxes]] | AsyncIterable[tuple[Boxes, Boxes]],
        *,
        format: str,
        timeout: float | None = None,
        **options: Unpack[ScoreKeywords],
    ) -> AsyncIterator[ScoreResult]:
        """Yields a result for each (pred, target) chunk, in order, as `Client.score_stream` does.

        The chunks may also come from an async iterator.
        """
        ahead = ReadAhead(
            score_options(format, **options), lambda job: self._start(job, self._call(timeout))
        )
        try:
            async for chunk in chunks if isinstance(chunks, AsyncIterable) else _each(chunks):
                if isinstance(chunk, tuple | list) and _are_slow_to_read(*chunk[:2]):
                    ahead.add(await asyncio.to_thread(ahead.read, chunk))
                else:
                    ahead.add(ahead.read(chunk))
                while ahead.must_yield():
                    with ahead.oldest() as waiter:
                        yield await waiter.future
            while ahead:
                with ahead.oldest() as waiter:
                    yield await waiter.future
        finally:
            ahead.cancel_all()

    async def score_matrix(
        self,
        pred: Boxes,
        target: Boxes,
        *,
        format: str,
        metric: str = "iou",
        timeout: float | None = None,
        progress: Progress | None = None,
        **options: Unpack[MatrixKeywords],
    ) -> Floats:
        """Returns the N×M scores of every prediction against every target."""
        job = await _build_job(matrix_job, pred, target, matrix_options(format, metric, **options))
        work = partial(tiling.score_matrix, self._session, job)
        return await self._in_thread(work, self._call(timeout, progress))

    async def score_sparse(
        self,
        pred: Boxes,
        target: Boxes,
        *,
        format: str,
        metric: str = "iou",
        threshold: float | None = None,
        top_k: int | None = None,
        timeout: float | None = None,
        progress: Progress | None = None,
        **options: Unpack[MatrixKeywords],
    ) -> SparseScores:
        """Returns the matrix entries that meet `threshold`, or each row's `top_k` best.

        See `Client.score_sparse`.
        """
        search = matrix_options(format, metric, threshold=threshold, top_k=top_k, **options)
        job = await _build_job(sparse_job, pred, target, search)
        work = partial(sparse.score_sparse, self._session, job)
        return await self._in_thread(work, self._call(timeout, progress))

    async def nms(
        self,
        boxes: Boxes,
        scores: Column,
        *,
        format: str,
        threshold: float = NMS_THRESHOLD,
        metric: str = "iou",
        groups: Column | None = None,
        nwd_scale: float = NWD_SCALE,
        timeout: float | None = None,
    ) -> Indices:
        """Returns the indices that non-maximum suppression keeps, as `Client.nms` does."""
        options = nms_options(format, metric, threshold, nwd_scale)

        def work(call: Call) -> Indices:
            """Converts the input, which takes long for a list, and runs its job."""
            return suppress(self._session, nms_job(boxes, scores, groups, options), call)

        return await self._in_thread(work, self._call(timeout))

    async def compare(
        self,
        reference: Annotations,
        candidate: Annotations,
        *,
        timeout: float | None = None,
        progress: Progress | None = None,
        **options: Unpack[CompareKeywords],
    ) -> Report:
        """Matches two annotation sets and finds the candidate's mistakes, as `Client.compare` does.

        Files are read in another thread, so the event loop keeps running.
        """
        from boxscore.qa.jobs.compare import compare

        work = partial(compare, reference, candidate, options)
        return await self._in_thread(
            partial(self._with_matcher, work), self._call(timeout, progress)
        )

    async def check(
        self,
        annotations: Annotations,
        predictions: Annotations | None = None,
        *,
        timeout: float | None = None,
        progress: Progress | None = None,
        **options: Unpack[CheckKeywords],
    ) -> CheckReport:
        """Finds the likely mistakes of one annotation set, as `Client.check` does."""
        from boxscore.qa.jobs.check import check

        work = partial(check, annotations, predictions, options)
        return await self._in_thread(
            partial(self._with_matcher, work), self._call(timeout, progress)
        )

    async def agree(
        self,
        annotators: Annotators,
        *,
        timeout: float | None = None,
        progress: Progress | None = None,
        **options: Unpack[AgreeKeywords],
    ) -> Agreement:
        """Compares every two annotators on the images that both did, as `Client.agree` does."""
        from boxscore.qa.jobs.agree import agree

        work = partial(agree, annotators, options)
        return await self._in_thread(
            partial(self._with_matcher, work), self._call(timeout, progress)
        )

    async def merge(
        self,
        annotators: Annotators,
        *,
        timeout: float | None = None,
        progress: Progress | None = None,
        **options: Unpack[MergeKeywords],
    ) -> Merged:
        """Makes one set from the work of several annotators, as `Client.merge` does."""
        from boxscore.qa.jobs.merge import merge

        work = partial(merge, annotators, options)
        return await self._in_thread(
            partial(self._with_matcher, work), self._call(timeout, progress)
        )

    async def info(self, *, timeout: float | None = None) -> ServiceInfo:
        """Returns the version, device and limits of the service."""
        return await self._in_thread(self._session.backend.info, self._call(timeout))

    async def close(self) -> None:
        """Closes the connections and stops the threads. Any later call raises."""
        await asyncio.to_thread(self._session.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _start(self, job: ScoreJob, call: Call) -> Waiter[asyncio.Future[ScoreResult]]:
        """Starts a job without waiting for it, and returns the waiter whose future gets the result.

        A small job is queued to be merged with others. A large one, or one with a progress
        callback, runs in a thread.
        """
        if job.size > SMALL_PAIRS or call.progress:
            work = partial(tiling.score, self._session, job)
            return Waiter(job, call, call.ends_at, asyncio.create_task(self._in_thread(work, call)))
        loop = asyncio.get_running_loop()
        waiter = Waiter(job, call, call.deadline(), loop.create_future())
        self._session.timeouts.add(waiter, loop)
        self._session.coalescer.add(waiter, loop)
        return waiter

    async def _in_thread(self, work: Callable[[Call], Item], call: Call) -> Item:
        """Runs `work(call)` in a thread, and returns its result or raises at the call's deadline.

        If the wait ends early, the call is cancelled, so that the thread stops too.
        """
        loop = asyncio.get_running_loop()
        ended = loop.create_future()
        future = self._session.calls.submit(work, call, then=partial(_wake, loop, ended))
        try:
            if not (await asyncio.wait([ended], timeout=seconds_until(call.ends_at)))[0]:
                raise call.timeout_error()
            return future.result()
        finally:
            future.cancel()
            call.cancel()


def _wake(loop: asyncio.AbstractEventLoop, ended: asyncio.Future[None]) -> None:
    """Completes an event loop's future from another thread."""
    with contextlib.suppress(RuntimeError):  # The loop is closed, so nobody waits.
        loop.call_soon_threadsafe(ended.set_result, None)


def _are_slow_to_read(*sides: Boxes) -> bool:
    """Says whether any side is a list so long that converting it would stall the event loop."""
    return any(isinstance(side, list | tuple) and len(side) > SMALL_PAIRS for side in sides)


async def _build_job(
    build: Callable[[Boxes, Boxes, Options], Item], pred: Boxes, target: Boxes, options: Options
) -> Item:
    """Returns `build(pred, target, options)`, which runs in a thread if a side is a long list."""
    if type(pred) is type(target) is np.ndarray or not _are_slow_to_read(pred, target):
        return build(pred, target, options)
    return await asyncio.to_thread(build, pred, target, options)


async def _each(items: Iterable[Item]) -> AsyncIterator[Item]:
    """Yields the items of a plain iterable, and lets other tasks run after each."""
    for item in items:
        yield item
        await asyncio.sleep(0)
