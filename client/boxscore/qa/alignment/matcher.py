"""The interface through which annotation QA uses the engine, whether embedded or remote."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, Protocol, Self, TypeVar

from boxscore.core.assignment import Members
from boxscore.core.criteria import CompareOptions
from boxscore.core.greedy import Candidates, Choices, References
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.results import GreedyMatches, Matching, SparseScores
from boxscore.core.types import Indices, Progress

Value = TypeVar("Value")


class Matcher(Protocol):
    """Matches and scores the boxes of two sets on the engine."""

    def __call__(
        self,
        options: CompareOptions,
        reference: LabelledBoxes,
        candidate: LabelledBoxes,
        image_names: Sequence[str],
        progress: Progress | None = None,
    ) -> Matching:
        """Matches candidate to reference boxes one to one, within each image.

        `image_names` names the images in errors.
        """

    def overlaps(
        self,
        options: CompareOptions,
        reference: LabelledBoxes,
        candidate: LabelledBoxes,
        image_names: Sequence[str],
        progress: Progress | None = None,
    ) -> SparseScores:
        """Scores all pairs of one image and class, and returns those that reach the threshold.

        The score is the IoU, or the IoA if the reference box is a crowd. The result's rows are
        candidates. An image may have any number of boxes.
        """

    def assign(
        self, reference: Members, candidate: Members, pairs: SparseScores, any_best: bool = False
    ) -> Indices:
        """Returns the indices of pairs that share no member and have the largest total score.

        `AssignJob` describes the arguments. There may be any number of groups.
        """

    def match_greedily(
        self, candidates: Candidates, references: References, choices: Choices
    ) -> GreedyMatches:
        """Lets each candidate in turn take the best free reference, on any number of images."""

    def after_the_call(self) -> "Matcher | None":
        """Returns a matcher that still works after this call returns, or None for a service."""


class Deferred(Generic[Value]):
    """A result that needs the engine, and that the caller may never read.

    The embedded engine computes it on first use. With a service, or with `now`, it is computed at
    once.
    """

    def __init__(self, work: Callable[[Matcher], Value], match: Matcher, now: bool = False) -> None:
        later = None if now else match.after_the_call()
        self._work: Callable[[], Value] | None = partial(work, later or match)
        if later is None:
            self.value  # noqa: B018

    @classmethod
    def done(cls, value: Value) -> Self:
        """Wraps a value that is already computed."""
        deferred = cls.__new__(cls)
        deferred._work, deferred._value = None, value
        return deferred

    # A `cached_property` of Python 3.11 has one lock for all instances, so that the comparisons of
    # all threads would take turns.
    @property
    def value(self) -> Value:
        """The result, which is computed on first use."""
        if (work := self._work) is not None:
            self._value, self._work = work(), None
        return self._value

    def __getstate__(self) -> dict[str, Value | None]:
        """Does the work, so that a pickle holds no engine."""
        return {"_value": self.value, "_work": None}
