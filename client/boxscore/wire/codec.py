"""The types that describe how a kind of job travels between a caller and the server."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from boxscore.core.jobs import AnyJob, Job
from boxscore.core.results import Result
from boxscore.wire.framing import Data, Parts

SomeJob = TypeVar("SomeJob", bound=AnyJob)
SomeResult = TypeVar("SomeResult", bound=Result)


class Request(NamedTuple, Generic[SomeResult]):
    """A request that the server has read: the job to run, and the way to write its reply."""

    job: Job[SomeResult]
    write_reply: Callable[[SomeResult], Parts]
    """Encodes the job's result in the form of the request: packed, unpacked or JSON."""
    is_packed: bool = False
    """Whether the reply is made of raw arrays, and so takes no time to write at any size."""
    is_slow_to_write: bool = False
    """Whether even a short reply takes too long for the event loop, and needs a thread."""


ReadRequest: TypeAlias = Callable[[Data], Request[SomeResult]]
"""A function that decodes a request's bytes, or raises an `InvalidRequestError` with the cause."""


class Rpc(NamedTuple, Generic[SomeJob, SomeResult]):
    """A unary gRPC method that carries one kind of job, with the functions of both ends."""

    method: str
    """The method's name in the .proto, such as "Score"."""
    job_type: type[SomeJob]
    """The class of the jobs that the SDK sends through this method."""
    packed_fields: int
    """The request's fields from 1 up to this number are raw arrays, which need no parsing."""
    write_request: Callable[[SomeJob], Parts]
    """Encodes a job as a packed request. The SDK calls it."""
    read_request: ReadRequest[SomeResult]
    """Decodes a packed or unpacked request. The server calls it."""
    read_reply: Callable[[Data, SomeJob], SomeResult]
    """Decodes the packed reply to a job. The SDK calls it."""
