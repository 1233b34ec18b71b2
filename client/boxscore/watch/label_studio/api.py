"""The calls that the watcher makes to Label Studio."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from typing import Any, Generic, TypeVar

import msgspec
import urllib3

from boxscore.errors import AuthenticationError
from boxscore.watch.changes import Cursor
from boxscore.watch.project import LATEST_TASKS, Listing, only_project
from boxscore.watch.replies import TIMEOUTS, Replies, Reply

Row = TypeVar("Row")

TOKEN_VARIABLE = "LABEL_STUDIO_API_KEY"
PAGE_SIZE = 1000
"""How many ids one request lists."""
PROJECTS_PAGE_SIZE = 100
"""How many projects one request lists, which is the most that Label Studio gives."""
# Label Studio applies this one list to the tasks and to the annotations inside them.
_TASK_FIELDS = (
    "id,data,annotations,result,completed_by,created_username,was_cancelled,ground_truth,updated_at"
)


class SavedAnnotation(msgspec.Struct):
    """One person's annotation of a task."""

    id: int
    result: msgspec.Raw
    """The regions as JSON, which is decoded later, so that a bad one spoils only this one."""
    was_cancelled: bool | None
    ground_truth: bool | None
    updated_at: datetime
    completed_by: int | None = None
    created_username: str = ""
    """The person's name, e-mail address and id, as in "Ann Lee ann@example.com, 3"."""

    @property
    def annotator(self) -> str:
        """The person's e-mail address, or else their id."""
        words = self.created_username.rpartition(",")[0].split()
        return words[-1] if words else str(self.completed_by or "unknown")


class SavedTask(msgspec.Struct):
    """A task with all its annotations."""

    id: int
    data: dict[str, Any]
    annotations: list[SavedAnnotation]
    updated_at: datetime


class Control(msgspec.Struct):
    """One control of the labeling config, such as a <RectangleLabels>."""

    type: str
    to_name: list[str] = []
    """The names of the tags that it annotates."""
    inputs: list[dict[str, Any]] = []
    """The type of each of those tags, and the key of the task's data that it shows."""
    labels: list[str] = []
    dynamic_labels: bool = False
    """Whether each task brings labels of its own."""


class _Config(msgspec.Struct):
    """The part of a project that describes its labeling config."""

    parsed_label_config: dict[str, Control] | None


class _Change(msgspec.Struct):
    """When a task, or any annotation of it, last changed."""

    id: int
    updated_at: datetime


class _Page(msgspec.Struct, Generic[Row]):
    """The first tasks of a query, and how many it has in all."""

    tasks: list[Row]
    total: int


class _Project(msgspec.Struct):
    """A project, as a list of them shows it."""

    id: int
    title: str | None = None


class _Projects(msgspec.Struct):
    """One page of the projects."""

    results: list[_Project]
    next: str | None = None
    """The address of the next page. Behind a proxy it may name another host, so it is not used."""


class _AccessToken(msgspec.Struct):
    """What a personal access token is exchanged for. It lasts a few minutes."""

    access: str


class Api:
    """One project of a Label Studio, reached with a legacy or a personal access token."""

    def __init__(self, url: str, token: str, project: int | None) -> None:
        self._replies = Replies("Label Studio", url, token, TOKEN_VARIABLE)
        self._given_project = project
        timeout = urllib3.Timeout(connect=TIMEOUTS[0], read=TIMEOUTS[1])
        self._http = urllib3.PoolManager(retries=False, timeout=timeout)
        self._is_personal = "." in token
        self._authorization = "" if self._is_personal else f"Token {self._replies.token}"

    @cached_property
    def project(self) -> int:
        """The project's number. If none was given, its first use asks for the only project."""
        return self._given_project or only_project(self._project_titles(), "LABEL_STUDIO_PROJECT")

    def controls(self) -> dict[str, Control]:
        """Returns the controls of the project's labeling config, by name."""
        path = f"/api/projects/{self.project}/?include=parsed_label_config"
        return self._call("GET", path, _Config).parsed_label_config or {}

    def changed(self, cursor: Cursor, after: int) -> Listing:
        """Lists the first tasks, by id, that lie beyond the cursor and have an id over `after`."""
        moment = f"{cursor.since.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
        is_newer = _where("updated_at", "greater", "Datetime", moment)
        # Numbered pages would skip a task whenever an earlier one is deleted. A filter cannot mix
        # "and" with "or", so after the first page the old tasks and the new are listed apart.
        conjunction, conditions, following = "and", [_id("greater", after)], None
        if not after:
            conjunction, conditions = "or", [is_newer, _id("greater", cursor.above)]
        elif after < cursor.above:
            conditions += is_newer, _id("less_or_equal", cursor.above)
            following = cursor.above
        query = {"filters": {"conjunction": conjunction, "items": conditions}}
        found, total = self._changes(query | {"ordering": ["tasks:id"]}, PAGE_SIZE)
        return Listing(found, max(found) if 0 < len(found) < total else following)

    def latest(self) -> dict[int, datetime]:
        """Returns when each of the few most recently changed tasks did so, by its id."""
        return self._changes({"ordering": ["-tasks:updated_at"]}, LATEST_TASKS)[0]

    def tasks(self, ids: Sequence[int]) -> dict[int, SavedTask]:
        """Returns those of these tasks that still exist, by id."""
        # Asking for one task by its own path would make Label Studio call its models.
        found: dict[int, SavedTask] = {}
        while left := [id for id in ids if id not in found]:
            query = {"selectedItems": {"all": False, "included": left}}
            page = self._list(
                query, _Page[SavedTask], len(left), include=_TASK_FIELDS, fields="all"
            )
            found |= {one.id: one for one in page.tasks}
            if len(page.tasks) >= page.total:
                break
        return found

    def replace_data(self, task: int, data: dict[str, Any]) -> None:
        """Replaces a task's data whole, which is the only way that Label Studio offers."""
        self._call("PATCH", f"/api/tasks/{task}/?include=id", msgspec.Raw, json={"data": data})

    def _project_titles(self) -> dict[int, str]:
        """Returns the title of each project that the token can see, by its number."""
        titles: dict[int, str] = {}
        for number in count(1):
            path = f"/api/projects/?include=id,title&page={number}&page_size={PROJECTS_PAGE_SIZE}"
            page = self._call("GET", path, _Projects)
            titles |= {one.id: one.title or "" for one in page.results}
            if not page.next:
                break
        return titles

    def _changes(self, query: dict[str, Any], most: int) -> tuple[dict[int, datetime], int]:
        """Returns when the first tasks of a query last changed, and how many it has in all."""
        page = self._list(query, _Page[_Change], most, include="id,updated_at")
        return {one.id: one.updated_at for one in page.tasks}, page.total

    def _list(
        self, query: dict[str, Any], kind: type[Reply], most: int, **parameters: str
    ) -> Reply:
        """Returns the first tasks of a query of the Data Manager, up to the number `most`."""
        # By default an s3:// link comes back as a proxy's URL, which must not be written back.
        fields = parameters | {
            "project": str(self.project),
            "page_size": str(most),
            "resolve_uri": "false",
            "query": msgspec.json.encode(query).decode(),
        }
        return self._call("GET", "/api/tasks/", kind, fields=fields)

    def _call(self, method: str, path: str, kind: type[Reply], **options: Any) -> Reply:
        """Makes a request with the token. A personal one is exchanged whenever that is needed."""
        if self._authorization:
            try:
                return self._send(method, path, kind, **options)
            except AuthenticationError:
                if not self._is_personal:
                    raise
        self._authorization = ""
        body = {"refresh": self._replies.token}
        access = self._send("POST", "/api/token/refresh/", _AccessToken, json=body).access
        self._replies.secrets[1:] = [access]
        self._authorization = f"Bearer {access}"
        return self._send(method, path, kind, **options)

    def _send(self, method: str, path: str, kind: type[Reply], **options: Any) -> Reply:
        """Makes one request, with the authorization that is at hand."""
        url = self._replies.url + path
        headers = {"Authorization": self._authorization} if self._authorization else {}
        return self._replies.read(
            lambda: self._http.request(method, url, headers=headers, redirect=False, **options),
            kind,
        )


def _id(operator: str, value: int) -> dict[str, Any]:
    """Returns a condition on a task's id."""
    return _where("id", operator, "Number", value)


def _where(field: str, operator: str, kind: str, value: object) -> dict[str, Any]:
    """Returns one condition of a Data Manager filter."""
    return {"filter": f"filter:tasks:{field}", "operator": operator, "type": kind, "value": value}
