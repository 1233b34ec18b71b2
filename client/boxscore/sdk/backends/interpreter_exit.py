"""Keeps gRPC's call objects from hanging the interpreter as it exits.

The object that gRPC returns for a future or a stream has a finalizer, which takes locks that
gRPC's daemon threads also take. At exit, Python first stops the daemon threads wherever they are,
and then runs the finalizers. If a thread was stopped while it held a lock, the finalizer waits for
ever. Closing the channel is no cure, because those threads go on to handle the closing.

So the call objects that are still alive at exit are never freed, and their finalizers never run.
The operating system closes their connections.
"""

import atexit
import ctypes
import weakref
from typing import TypeVar

GrpcCall = TypeVar("GrpcCall")

_live_calls: set[weakref.ref[object]] = set()
"""Weak references to the call objects that have not been freed yet."""
_is_exiting = False


def never_finalized_at_exit(grpc_call: GrpcCall) -> GrpcCall:
    """Returns the gRPC future or stream, marked so that it is not freed once Python exits.

    Every call that is not a blocking one must pass through here. Until the exit begins, it is
    freed as usual.
    """
    _live_calls.add(weakref.ref(grpc_call, _live_calls.discard))
    if _is_exiting:  # The program's own exit handlers may run after this module's.
        _leak(grpc_call)
    return grpc_call


@atexit.register
def _leak_live_calls() -> None:
    """Keeps every call object that is alive when the exit begins from ever being freed."""
    global _is_exiting
    _is_exiting = True
    _leak([weak() for weak in _live_calls.copy()])


def _leak(value: object) -> None:
    """Gives the object one more reference, which is never released."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))
