"""A thread pool and a future that stay sound when Ctrl-C interrupts the thread that uses them.

Python raises KeyboardInterrupt in the main thread between any two bytecodes. That can leave a lock
held for ever, also inside `threading.Condition`, on which `concurrent.futures` and grpcio are
built. So a caller's thread takes no lock here. It shares work only through single calls into C,
such as `SimpleQueue.put`, which happen whole or not at all.
"""

import _thread
import atexit
import os
import threading
import time
import weakref
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeAlias, TypeVar

Value = TypeVar("Value")
Callback: TypeAlias = Callable[[], object]


class SafeFuture(Generic[Value]):
    """A result or an error that one thread waits for. The first outcome that is set counts."""

    __slots__ = ("_doorbell", "_outcomes", "has_started")

    def __init__(self) -> None:
        self._outcomes: list[Value | BaseException] = []
        self._doorbell: SimpleQueue[None] = SimpleQueue()
        self.has_started = False
        """Whether a pool's thread has begun the work that gives the outcome."""

    def set_result(self, outcome: Value | BaseException) -> None:
        """Stores the result, or the error that `result` is to raise, and ends the wait."""
        self._outcomes.append(outcome)
        self._doorbell.put(None)

    set_exception = set_result

    def cancel(self) -> None:
        """Gives up on the outcome, so that work which has not started is skipped."""
        if not self._outcomes:
            self.set_exception(CancelledError())

    def done(self) -> bool:
        """Says whether the future has an outcome, or was cancelled."""
        return bool(self._outcomes)

    def wait(self, seconds: float | None = None) -> bool:
        """Waits for the outcome, for at most `seconds` if given, and says whether there is one."""
        if not self._outcomes:
            with suppress(Empty):
                self._doorbell.get(timeout=None if seconds is None else max(0.0, seconds))
        return self.done()

    def result(self) -> Value:
        """Waits for the outcome, and returns the result or raises the error."""
        self.wait()
        if isinstance(outcome := self._outcomes[0], BaseException):
            raise outcome
        return outcome


_running: set[SafeFuture[Any]] = set()
"""The futures that a thread of any pool is working on."""


class ThreadPool:
    """Up to `size` threads, which start as they are needed, and again after a fork."""

    def __init__(self, size: int, name: str) -> None:
        self._size, self._name = size, name
        self._inbox: _Inbox | None = None

    def submit(
        self, work: Callable[..., Value], *arguments: object, then: Callback | None = None
    ) -> SafeFuture[Value]:
        """Starts `work(*arguments)` in one of the threads, and returns the future of its result.

        That thread calls `then` once the work has given the future its outcome.
        """
        future: SafeFuture[Value] = SafeFuture()
        task = partial(_run, future, partial(work, *arguments), then)
        inbox = self._inbox
        if inbox is None or inbox.pid != os.getpid():
            try:
                self._inbox = inbox = _Inbox(self._size, self._name)
            except RuntimeError:  # No thread can start while Python exits.
                task()
                return future
        inbox.tasks.put(task)
        return future

    def release_threads(self) -> None:
        """Lets the threads end once their work is done. Later work starts new ones."""
        self._inbox = None


class _Inbox:
    """A pool's queue of tasks. Its threads end when this object has been freed."""

    def __init__(self, size: int, name: str) -> None:
        self.pid = os.getpid()
        self.tasks: SimpleQueue[Callback] = SimpleQueue()
        workers = _Workers(self.tasks, weakref.ref(self, self.tasks.put), size, name)
        # `Thread.start` waits on a Condition, so a bare thread calls it in the caller's place.
        _thread.start_new_thread(workers.add_thread, ())


class _Workers:
    """The threads that serve one inbox. They keep one of them spare, so that a caller need not."""

    def __init__(
        self,
        tasks: SimpleQueue[Callback],
        end_mark: weakref.ref[_Inbox],
        size: int,
        name: str,
    ) -> None:
        """Takes the queue, and the weak reference that is put in it when the inbox is freed."""
        self._tasks, self._end_mark, self._name = tasks, end_mark, name
        self._lock = threading.Lock()
        self._idle, self._unstarted = 1, size - 1

    def add_thread(self) -> None:
        """Starts a thread that has already been counted as idle."""
        threading.Thread(target=self._serve, name=self._name, daemon=True).start()

    def _serve(self) -> None:
        """Runs tasks until the end mark arrives, and passes that on to the next thread."""
        while (task := self._tasks.get()) is not self._end_mark:
            with self._lock:
                self._idle -= 1
                if not self._idle and self._unstarted:
                    with suppress(RuntimeError):  # No thread can start while Python exits.
                        self.add_thread()
                        self._idle, self._unstarted = 1, self._unstarted - 1
            task()
            del task  # An idle thread must not keep the caller's arrays or client alive.
            with self._lock:
                self._idle += 1
        self._tasks.put(self._end_mark)


def _run(future: SafeFuture[Value], work: Callable[[], Value], then: Callback | None) -> None:
    """Gives the future the outcome of `work` and calls `then`, unless it was cancelled."""
    future.has_started = True
    if future.done():
        return
    _running.add(future)
    try:
        future.set_result(work())
    except BaseException as error:
        future.set_exception(error)
    _running.discard(future)
    if then:
        then()


_for_the_main_thread = ThreadPool(16, "boxscore-shield")


def shielded(work: Callable[..., Value], *arguments: object) -> Value:
    """Returns `work(*arguments)`, which runs where no signal's handler can interrupt it.

    If the caller is the main thread, the work runs in another. Ctrl-C then ends only the wait.
    """
    if threading.get_ident() != threading.main_thread().ident:
        return work(*arguments)
    return _for_the_main_thread.submit(work, *arguments).result()


@atexit.register
def _finish_running_work() -> None:
    """Waits for the work in progress, which Python would otherwise stop wherever it is."""
    for future in _running.copy():
        while future in _running:
            time.sleep(0.005)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_running.clear)
