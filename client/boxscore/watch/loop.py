"""Polls a project and reviews what has changed, through outages, until it is stopped."""

import logging
import time
from datetime import UTC, datetime

from boxscore.errors import AuthenticationError, BoxScoreError, InvalidRequestError
from boxscore.watch.changes import Changes
from boxscore.watch.errors import RefusedError
from boxscore.watch.metrics import Totals
from boxscore.watch.project import Outcome, Project

_SLICE_SECONDS = 1
"""How long a backlog is worked on before the next poll looks for newer changes."""
_FEWEST_TASKS, _MOST_TASKS = 10, 200
"""The bounds on how many tasks are fetched at once."""
_ATTEMPTS = 5
"""How many failures in a row end a single pass."""
_PROGRESS_SECONDS = 30

log = logging.getLogger(__name__)


class Watcher:
    """The loop. All that it knows comes from the tool, so a new one catches up by itself."""

    def __init__(self, project: Project, totals: Totals, poll_seconds: float) -> None:
        self._project, self._totals, self._poll_seconds = project, totals, poll_seconds
        self._changes = Changes()
        self._started = datetime.now(UTC)
        self._has_polled = False
        self._listing_started = 0.0
        self._after = 0
        """The id after which the listing goes on, or 0 if the next poll starts a new one."""
        self._batch_size = _FEWEST_TASKS
        self._failures = 0
        """How many rounds have failed since a task was last reviewed, or none was left."""
        self._last_error = ""
        self._last_progress = time.monotonic()

    def run(self, once: bool) -> None:
        """Watches for ever, or with `once` until the tasks that are there have been reviewed.

        Raises an error that waiting cannot mend, such as a refused token. With `once`, it also
        raises after several failures in a row.
        """
        while not (once and self._changes.has_listed and not self._changes):
            started = time.monotonic()
            try:
                if not (once and self._changes.has_listed):
                    self._poll()
                self._review()
            except BoxScoreError as error:
                self._failures += 1
                if not self._may_pass(error) or (once and self._failures >= _ATTEMPTS):
                    raise
                self._wait_after(error)
                continue
            if self._last_error:
                log.info("Working again.")
            self._failures, self._last_error = 0, ""
            if not (self._changes or self._after or once):
                time.sleep(max(started + self._poll_seconds - time.monotonic(), 0))

    def _poll(self) -> None:
        """Reads one page of what has changed, and queues it."""
        feed, changes = self._project.feed, self._changes
        if not self._has_polled:
            self._project.connect()
        if not self._after:
            self._listing_started = time.monotonic()
        if self._after or not self._has_polled:
            # A listing of many pages takes long, and a person who saves should not wait for it.
            changes.add(feed.latest())
        changed_at, after = feed.changed(changes.cursor, self._after)
        changes.add(changed_at)
        self._after = after or 0
        if after is None:
            changes.finish_listing(self._listing_started)
        self._totals.last_poll.set_to_current_time()
        if not self._has_polled:
            log.info("Connected.")
        self._has_polled = True

    def _review(self) -> None:
        """Reviews the most urgent tasks for about a second."""
        end = time.monotonic() + _SLICE_SECONDS
        while self._changes and time.monotonic() < end:
            self._review_batch(self._changes.take(self._batch_size), end)
        if self._changes and time.monotonic() > self._last_progress + _PROGRESS_SECONDS:
            self._last_progress = time.monotonic()
            log.info("%ss still to review: %d.", self._noun, len(self._changes))

    def _review_batch(self, tasks: list[int], end: float) -> None:
        """Reviews tasks until the monotonic clock shows `end`, and puts the rest back."""
        started, done = time.monotonic(), 0
        try:
            for outcome in self._project.review(tasks):
                done, self._failures = done + 1, 0
                self._record(outcome)
                if time.monotonic() > end:
                    break
        except BoxScoreError:
            # The cause may lie in one task, which must not hold up the others.
            self._changes.queue(tasks[done], last=True)
            self._batch_size, done = 1, done + 1
            raise
        else:
            # The next fetch is as many tasks as a slice has time for, at the pace of these.
            pace = done / max(time.monotonic() - started, 1e-3)
            self._batch_size = int(min(max(pace * _SLICE_SECONDS, _FEWEST_TASKS), _MOST_TASKS))
        finally:
            for task in tasks[done:]:
                self._changes.queue(task)
            self._totals.waiting.set(len(self._changes))

    def _record(self, outcome: Outcome) -> None:
        """Counts and logs what a review did, and queues the tasks that it affects."""
        self._totals.record(outcome)
        for task in outcome.review_next:
            self._changes.queue(task)
        for grade in outcome.grades:
            if grade.status == "unreadable":
                text = "%s %d by %s has no verdict: %s"
                log.warning(text, self._noun, outcome.task, grade.annotator, grade.remark)
        if (saved_at := outcome.written_for) is None:
            return
        grades = "; ".join(f"{one.annotator} {one}" for one in outcome.grades)
        log.info("%s %d is updated: %s", self._noun, outcome.task, grades or "no verdict")
        if saved_at > self._started:
            self._totals.delay.observe(max((datetime.now(UTC) - saved_at).total_seconds(), 0))

    def _may_pass(self, error: BoxScoreError) -> bool:
        """Tells whether waiting could mend an error."""
        if isinstance(error, RefusedError):
            # At the start it shows a wrong address or project. Later it may concern just one task.
            return self._has_polled
        return not isinstance(error, InvalidRequestError | AuthenticationError)

    def _wait_after(self, error: BoxScoreError) -> None:
        """Logs a failure unless it is the same as the last one, and waits before the next round."""
        self._totals.errors.inc()
        if str(error) != self._last_error:
            log.warning("Will try again: %s", error)
        self._last_error = str(error)
        time.sleep(max(self._poll_seconds, getattr(error, "retry_after", 0)))

    @property
    def _noun(self) -> str:
        """What the tool calls a task, as the start of a sentence."""
        return self._project.noun.capitalize()
