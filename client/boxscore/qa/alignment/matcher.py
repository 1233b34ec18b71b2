"""What annotation QA asks of the engine, wherever that runs."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Generic, Protocol, Self, TypeVar

from boxscore.core.jobs import LabelledBoxes
from boxscore.core.options import CompareOptions
from boxscore.core.results import Matching, SparseScores
from boxscore.core.types import Progress

Value = TypeVar("Value")


class Matcher(Protocol):
    def __call__(
        self,
        options: CompareOptions,
        reference: LabelledBoxes,
        candidate: LabelledBoxes,
        image_names: Sequence[str],
        progress: Progress | None = None,
    ) -> Matching: ...

    def overlaps(
        self,
        options: CompareOptions,
        reference: LabelledBoxes,
        candidate: LabelledBoxes,
        image_names: Sequence[str],
        progress: Progress | None = None,
    ) -> SparseScores:
        """Every pair of one image and label at the IoU, or IoA with a reference crowd.

        Rows are candidates. An image may have any number of boxes.
        """

    def after_the_call(self) -> "Matcher | None":
        """One that outlives the call and the client. A service offers none."""


class Deferred(Generic[Value]):
    """Further work for the engine: done on first use if the engine will be there, or else now."""

    def __init__(self, work: Callable[[Matcher], Value], match: Matcher, now: bool = False) -> None:
        later = None if now else match.after_the_call()
        self._work = partial(work, later or match)
        if later is None:
            self.value  # noqa: B018

    @classmethod
    def done(cls, value: Value) -> Self:
        deferred = cls.__new__(cls)
        deferred.value = value
        return deferred

    @cached_property
    def value(self) -> Value:
        return self._work()

    def __getstate__(self) -> dict[str, Value]:
        """Does the work, so that a pickle holds no engine."""
        return {"value": self.value}
