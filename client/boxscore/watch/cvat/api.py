"""The calls that the watcher makes to CVAT, through CVAT's own SDK."""

import json
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cached_property
from itertools import count
from typing import Any, Generic, TypeVar, cast

import msgspec
import urllib3
from cvat_sdk.api_client import ApiClient, ApiException, Configuration, models

from boxscore.watch.changes import Cursor
from boxscore.watch.cvat.records import (
    Annotations,
    Comment,
    Honeypots,
    Issue,
    Job,
    Label,
    Media,
    Project,
    Task,
    User,
)
from boxscore.watch.project import LATEST_TASKS, Listing, only_project
from boxscore.watch.replies import TIMEOUTS, Replies, Reply

Row = TypeVar("Row")

TOKEN_VARIABLE = "CVAT_ACCESS_TOKEN"
PAGE_SIZE = 500
"""How many rows one request asks for, which is the most that CVAT gives."""


class _Page(msgspec.Struct, Generic[Row]):
    """One page of a list."""

    results: list[Row]
    next: str | None = None
    """The address of the next page. Behind a proxy it may name another host, so it is not used."""


class Api:
    """One project of a CVAT, reached with a personal access token."""

    def __init__(self, url: str, token: str, project: int | None) -> None:
        self._replies = Replies("CVAT", url, token, TOKEN_VARIABLE)
        self._given_project = project
        configuration = Configuration(host=self._replies.url, access_token=self._replies.token)
        # This also stops redirects. A repeated POST could write twice, so only the loop retries.
        configuration.retries = False
        self._sdk = ApiClient(configuration)

    @cached_property
    def project(self) -> int:
        """The project's number. If none was given, its first use asks for the only project."""
        if self._given_project:
            return self._given_project
        projects = self._rows(self._sdk.projects_api.list, _Page[Project])
        return only_project({one.id: one.name for one in projects}, "CVAT_PROJECT")

    def own_user(self) -> User:
        """Returns the user whose token this is."""
        return self._call(self._sdk.users_api.retrieve_self, User)

    def labels(self) -> list[Label]:
        """Returns the project's labels."""
        return list(self._rows(self._sdk.labels_api.list, _Page[Label], project_id=self.project))

    def changed(self, cursor: Cursor, after: int) -> Listing:
        """Lists the first jobs, by id, that lie beyond the cursor and have an id over `after`."""
        is_news = [_greater("updated_date", cursor.since.isoformat()), _greater("id", cursor.above)]
        # Numbered pages would skip a job whenever an earlier one is deleted.
        wanted = json.dumps({"and": [{"or": is_news}, _greater("id", after)]})
        found, has_more = self._changes(filter=wanted, sort="id", page_size=PAGE_SIZE)
        return Listing(found, max(found) if found and has_more else None)

    def latest(self) -> dict[int, datetime]:
        """Returns when each of the few most recently changed jobs did so, by its id."""
        return self._changes(sort="-updated_date", page_size=LATEST_TASKS)[0]

    def job(self, job: int) -> Job:
        """Returns a job as it is now."""
        return self._call(self._sdk.jobs_api.retrieve, Job, job)

    def jobs_of(self, task: int, **equal: str) -> list[Job]:
        """Returns a task's jobs, or those whose fields have the values in `equal`."""
        return list(self._rows(self._sdk.jobs_api.list, _Page[Job], task_id=task, **equal))

    def task(self, task: int) -> Task:
        """Returns a task."""
        return self._call(self._sdk.tasks_api.retrieve, Task, task)

    def media(self, job: int) -> Media:
        """Returns what a job's frames show."""
        return self._call(self._sdk.jobs_api.retrieve_data_meta, Media, job)

    def honeypots(self, job: int) -> Honeypots:
        """Returns which of a job's frames are copies of frames of the ground truth."""
        return self._call(self._sdk.jobs_api.retrieve_validation_layout, Honeypots, job)

    def annotations(self, job: int) -> Annotations:
        """Returns a job's shapes, tracks and tags."""
        return self._call(self._sdk.jobs_api.retrieve_annotations, Annotations, job)

    def issues(self, job: int) -> list[Issue]:
        """Returns a job's issues, oldest first."""
        return list(self._rows(self._sdk.issues_api.list, _Page[Issue], job_id=job))

    def comments(self, job: int) -> list[Comment]:
        """Returns the comments of all of a job's issues, oldest first."""
        return list(self._rows(self._sdk.comments_api.list, _Page[Comment], job_id=job))

    def open_issue(
        self, job: int, frame: int, position: list[float], message: str, resolved: bool = False
    ) -> None:
        """Opens an issue around the points in `position`, which is x, y, x, y and so on."""
        request = models.IssueWriteRequest(frame, position, job, message, resolved=resolved)
        self._call(self._sdk.issues_api.create, msgspec.Raw, request)

    def comment(self, issue: int, message: str) -> None:
        """Adds a comment to an issue."""
        request = models.CommentWriteRequest(issue, message=message)
        self._call(self._sdk.comments_api.create, msgspec.Raw, request)

    def set_resolved(self, issue: int, resolved: bool) -> None:
        """Resolves an issue, or opens it again."""
        request = models.PatchedIssueWriteRequest(resolved=resolved)
        update = self._sdk.issues_api.partial_update
        self._call(update, msgspec.Raw, issue, patched_issue_write_request=request)

    def move(self, job: int, stage: str, state: str) -> None:
        """Sets a job's stage and state."""
        request = models.PatchedJobWriteRequest(
            stage=models.JobStage(stage), state=models.OperationStatus(state)
        )
        update = self._sdk.jobs_api.partial_update
        self._call(update, msgspec.Raw, job, patched_job_write_request=request)

    def _rows(
        self, method: Callable[..., Any], kind: type[_Page[Row]], **filters: object
    ) -> Iterator[Row]:
        """Yields the rows of all pages of a list."""
        for number in count(1):
            page = self._call(method, kind, sort="id", page=number, page_size=PAGE_SIZE, **filters)
            yield from page.results
            if not page.next:
                return

    def _changes(self, **query: object) -> tuple[dict[int, datetime], bool]:
        """Returns when the first jobs of a query last changed, and whether it has more."""
        page = self._call(self._sdk.jobs_api.list, _Page[Job], project_id=self.project, **query)
        return {job.id: job.updated_date for job in page.results}, bool(page.next)

    def _call(
        self, method: Callable[..., Any], kind: type[Reply], *arguments: object, **keywords: object
    ) -> Reply:
        """Calls a method of the SDK, and decodes the reply as `kind`."""

        def send() -> urllib3.BaseHTTPResponse:
            """Returns the bare reply. The SDK's own models are slow for a job's many shapes."""
            try:
                _, reply = method(
                    *arguments,
                    **keywords,
                    _parse_response=False,
                    _check_status=False,
                    _request_timeout=TIMEOUTS,
                )
            except (ApiException, AttributeError) as error:
                # The SDK turns a failure of TLS into the first, and then trips over its empty body.
                cause = error if isinstance(error, ApiException) else error.__context__
                if not isinstance(cause, ApiException):
                    raise
                raise ConnectionError(cause.reason) from None
            return cast(urllib3.BaseHTTPResponse, reply)

        return self._replies.read(send, kind)


def _greater(field: str, value: object) -> dict[str, Any]:
    """Returns a condition in the JSON Logic of CVAT's filters."""
    return {">": [{"var": field}, value]}
