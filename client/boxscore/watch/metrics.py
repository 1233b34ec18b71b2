"""The watcher's totals, which Prometheus reads and `--once` prints."""

from collections import Counter
from typing import Any, NamedTuple

from prometheus_client import CollectorRegistry, Gauge, Histogram
from prometheus_client import Counter as EventCounter

from boxscore.watch.grading import STATUSES, Grade, Status
from boxscore.watch.project import Outcome, status_of

MAX_ANNOTATORS = 100
"""How many annotators get series of their own. Those who are seen later share one name."""
OTHERS = "(others)"
_VERDICTS = ("passed", "failed")
_BOXES = ("tp", "fp", "fn")
_DELAY_SECONDS = (0.5, 1, 2, 3, 5, 10, 30, 60, 300, 3600)


class _Share(NamedTuple):
    """What one task adds to the totals."""

    status: Status
    counts: tuple[tuple[str, str, int], ...]
    """Rows of an annotator, a verdict or kind of box, and a count."""


class Totals:
    """Sums over the latest review of each task. A task that is scored again counts only once."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        shared: dict[str, Any] = {"namespace": "boxscore_watch", "registry": self.registry}
        self._tasks = Gauge("tasks", "Tasks with finished work.", ["verdict"], **shared)
        self._annotations = Gauge(
            "annotations", "Each annotator's scored work.", ["annotator", "verdict"], **shared
        )
        self._boxes = Gauge(
            "boxes", "Each annotator's tp, fp and fn.", ["annotator", "outcome"], **shared
        )
        self.delay = Histogram(
            "delay_seconds", "From a save to its verdict.", buckets=_DELAY_SECONDS, **shared
        )
        self.waiting = Gauge("waiting_tasks", "Tasks that wait for a review.", **shared)
        self.last_poll = Gauge(
            "last_poll_timestamp_seconds", "When the tool last answered a poll.", **shared
        )
        self.errors = EventCounter("errors", "Rounds that failed, and are tried again.", **shared)
        self._shares: dict[int, _Share] = {}
        self.statuses: Counter[str] = Counter(dict.fromkeys(STATUSES, 0))
        """The number of tasks with each status."""
        self.written = 0
        """How many times a task was changed in the tool."""
        self._annotators: dict[str, Counter[str]] = {}
        self._labels: dict[str, str] = {}
        """The name under which each annotator appears in the metrics."""
        for status in STATUSES:
            self._tasks.labels(status)

    def record(self, outcome: Outcome) -> None:
        """Replaces what a task added to the totals before by its new outcome."""
        self.written += outcome.written_for is not None
        if old := self._shares.pop(outcome.task, None):
            self._add(old, -1)
        if status := status_of(outcome.grades):
            counts = tuple(row for grade in outcome.grades for row in _counts(grade))
            self._shares[outcome.task] = _Share(status, counts)
            self._add(self._shares[outcome.task], 1)

    def as_dict(self) -> dict[str, Any]:
        """Returns the tasks by status, the writes and each annotator's totals, ready for JSON."""
        annotators = {
            name: {key: counts[key] for key in (*_VERDICTS, *_BOXES)}
            for name, counts in sorted(self._annotators.items())
        }
        return {"tasks": dict(self.statuses), "written": self.written, "annotators": annotators}

    def _add(self, share: _Share, sign: int) -> None:
        """Adds a task's share to the totals, or takes it away if `sign` is −1."""
        self.statuses[share.status] += sign
        self._tasks.labels(share.status).inc(sign)
        for annotator, key, count in share.counts:
            self._annotators.setdefault(annotator, Counter())[key] += sign * count
            label = annotator if len(self._labels) < MAX_ANNOTATORS else OTHERS
            gauge = self._annotations if key in _VERDICTS else self._boxes
            gauge.labels(self._labels.setdefault(annotator, label), key).inc(sign * count)


def _counts(grade: Grade) -> list[tuple[str, str, int]]:
    """Returns what a grade adds to its annotator's totals, with zeros so that all series exist."""
    if grade.report is None:
        return []
    totals = grade.report.totals
    verdicts = [(grade.annotator, one, int(grade.status == one)) for one in _VERDICTS]
    return verdicts + [(grade.annotator, one, getattr(totals, one)) for one in _BOXES]
