"""The types that describe how a kind of job travels between a caller and the server."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeAlias, TypeVar, cast

from boxscore.core.jobs import AnyJob, Job
from boxscore.core.results import Result, ScoreResult
from boxscore.wire.framing import Data, Parts
from boxscore.wire.pairs import Pairs, job_of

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


ReadRequest: TypeAlias = Callable[[Data], Request[SomeResult] | Pairs]
"""A function that decodes a request's bytes, or raises an `InvalidRequestError` with the cause."""

AnyRequest: TypeAlias = Request[Result] | Pairs
"""A request of any kind that the server has read."""


class Bundle(NamedTuple):
    """One or more requests that run as one job. The last two fields are those of `Request`."""

    job: AnyJob
    write_replies: Callable[[Result], Sequence[Parts]]
    """Encodes the job's result as a reply to each request, in order."""
    is_packed: bool
    is_slow_to_write: bool

    @staticmethod
    def of(requests: Sequence[AnyRequest]) -> "Bundle":
        """Bundles one request of any kind, or several `Pairs` that can be merged."""
        first = requests[0]
        if isinstance(first, Request):
            job, write_reply, is_packed, is_slow = first
            return Bundle(job, lambda result: [write_reply(result)], is_packed, is_slow)
        pairs, write_replies = cast(Sequence[Pairs], requests), first.write_replies
        job = job_of(pairs)
        sizes = [request.merged_size or job.size for request in pairs]
        return Bundle(
            job,
            lambda result: write_replies(cast(ScoreResult, result), sizes),
            first.form.is_packed,
            is_slow_to_write=False,
        )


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
