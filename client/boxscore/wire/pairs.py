"""Requests to score pairs, which the server can run together as one job.

A request keeps its boxes as the bytes that they came in. So one join and one view make the arrays
of many small requests, and none of them pays for arrays, a job or a result of its own.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeAlias

from boxscore.core.jobs import ScoreJob, values_per_pair
from boxscore.core.options import ScoreOptions
from boxscore.core.results import ScoreResult
from boxscore.wire.boxes import Form
from boxscore.wire.framing import Data, Parts

WriteReplies: TypeAlias = Callable[[ScoreResult, Sequence[int]], Sequence[Parts]]
"""A function that cuts a result into runs of these numbers of pairs, and encodes each run."""

MAX_MERGED_VALUES = 512
"""The most numbers in the reply to a request that is merged with others.

Such a request is too small to count against the server's memory, or to need a thread.
"""


class Pairs:
    """A request to score pairs, which has been read but has no job yet."""

    __slots__ = ("form", "merged_size", "pred", "target", "write_replies")

    def __init__(
        self, form: Form[ScoreOptions], pred: Data, target: Data, write_replies: WriteReplies
    ) -> None:
        """Takes the bytes of each side's boxes, which are laid out as the form says."""
        row_bytes = form.row_type.itemsize
        size, spare_bytes = divmod(max(len(pred), len(target)), row_bytes)
        is_small = not spare_bytes and size <= _most_merged(form)
        if is_small and len(pred) != len(target) and min(len(pred), len(target)) == row_bytes:
            # A single box is scored against each box of the other side.
            pred, target = (
                bytes(pred) * (len(target) // row_bytes),
                bytes(target) * (len(pred) // row_bytes),
            )
        self.form, self.pred, self.target, self.write_replies = form, pred, target, write_replies
        self.merged_size = size if is_small and len(pred) == len(target) else 0
        """The pairs that the request adds to others of the same form, or 0 if it must run alone."""


def job_of(requests: Sequence[Pairs]) -> ScoreJob:
    """Returns one job with the pairs of all the requests, in order. They must share their form.

    The boxes of a lone request may be many, so they are not copied.
    """
    form, pred, target = requests[0].form, requests[0].pred, requests[0].target
    if len(requests) > 1:
        pred = b"".join([request.pred for request in requests])
        target = b"".join([request.target for request in requests])
    return ScoreJob(form.options, form.boxes(pred, "pred"), form.boxes(target, "target"))


@lru_cache(maxsize=256)
def _most_merged(form: Form[ScoreOptions]) -> int:
    """Returns the most pairs with which a request of this form is merged. A grade is one number."""
    return MAX_MERGED_VALUES // (values_per_pair(form.options) + 1)
