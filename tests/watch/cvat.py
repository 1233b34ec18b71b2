"""A stand-in for CVAT. The SDK's own models check each request's body and each reply."""

import json
import operator
import re
from datetime import UTC, datetime
from itertools import count

from cvat_sdk.api_client import Configuration, models
from cvat_sdk.api_client.model_utils import validate_and_convert_types

TOKEN = "k7Qx2mPa.standInTokenForTheTests0123456789"
PROJECT = 7
WATCHER, ANN = {"id": 1, "username": "watcher"}, {"id": 2, "username": "ann"}
COLOUR = {"id": 5, "name": "colour", "mutable": True, "input_type": "select", "values": ["red"]}
LABELS = [
    {"id": 11, "name": "car", "attributes": [COLOUR]},
    {"id": 12, "name": "bus", "attributes": []},
    {"id": 13, "name": 'person <"on foot"> & é', "attributes": []},
]
CAR, BUS, PERSON = (one["id"] for one in LABELS)
PAGE_SIZE = 2
"""The most rows of a page, whatever the caller asks for, so that every list is paged."""


def keyframe(frame, points, **fields):
    return {"type": "rectangle", "frame": frame, "points": list(map(float, points))} | fields


def shape(label, frame, points, **fields):
    return keyframe(frame, points, label_id=label, **fields)


def track(label, *keyframes):
    return {"label_id": label, "frame": keyframes[0]["frame"], "shapes": list(keyframes)}


def accepted(value, model):
    """Returns the value after the SDK has made a model of it, with no unknown key at the top."""
    assert value.keys() <= set(model.attribute_map.values())
    configuration = Configuration(host="http://127.0.0.1")
    copy = json.loads(json.dumps(value))
    validate_and_convert_types(copy, (model,), ["value"], True, True, configuration=configuration)
    return value


def meets(row, rule):
    """Tests a row by a filter in JSON Logic."""
    ((name, parts),) = rule.items()
    if name in ("and", "or"):
        return {"and": all, "or": any}[name](meets(row, part) for part in parts)
    field, bound = parts[0]["var"], parts[1]
    convert = datetime.fromisoformat if field == "updated_date" else int
    return {">": operator.gt}[name](convert(row[field]), convert(bound))


class Cvat:
    def __init__(self):
        self.tasks, self.jobs, self.issues, self.comments = {}, {}, {}, {}
        self.media, self.drawn, self.layouts = {}, {}, {}
        self.token, self.projects = TOKEN, {PROJECT: "Streets"}
        self._ids = count(1)

    def add_task(self, name="streets", video=None, start=0, step=1, validation_mode="gt"):
        id = next(self._ids)
        mode = "interpolation" if video else "annotation"
        self.tasks[id] = {"id": id, "name": name, "mode": mode, "validation_mode": validation_mode}
        self.media[id] = video, start, step
        return id

    def add_job(self, task, frames, drawn, included=None, deleted=(), honeypots=None, **fields):
        """Adds a finished job on a range of frames, of which it may have only the `included`."""
        id = next(self._ids)
        self.jobs[id] = {
            "id": id,
            "task_id": task,
            "project_id": PROJECT,
            "assignee": ANN,
            "type": "annotation",
            "stage": "annotation",
            "state": "completed",
            "start_frame": frames[0],
            "stop_frame": frames[-1],
            "issues": {},
            "labels": {},
        } | fields
        video, start, step = self.media[task]
        names = [video] if video else [f"images/{frame:03}.jpg" for frame in frames]
        self.media[id] = {
            "chunks_updated_date": "2026-01-01T00:00:00Z",
            "frames": [
                {"name": one, "width": 800, "height": 600, "related_files": 0} for one in names
            ],
            "start_frame": start + frames[0] * step,
            "stop_frame": start + frames[-1] * step,
            "frame_filter": f"step={step}" if step > 1 else "",
            "included_frames": included and [start + frame * step for frame in included],
            "deleted_frames": list(deleted),
        }
        self.layouts[id] = honeypots and {
            "honeypot_frames": list(honeypots),
            "honeypot_real_frames": list(honeypots.values()),
        }
        self.draw(id, drawn)
        return id

    def add_truth(self, task, frames, drawn, **options):
        return self.add_job(task, frames, drawn, type="ground_truth", stage="acceptance", **options)

    def draw(self, job, drawn, **fields):
        """Replaces a job's shapes and tracks."""
        drawn = [one | {"id": number} for number, one in enumerate(drawn, 1)]
        self.drawn[job] = {
            "tags": [],
            "shapes": [one for one in drawn if "shapes" not in one],
            "tracks": [one for one in drawn if "shapes" in one],
        }
        self.update(job, **fields)

    def update(self, job, **fields):
        self.jobs[job] = self.jobs[job] | fields | {"updated_date": datetime.now(UTC).isoformat()}

    def open_issue(self, job, frame, position, message, resolved=False, owner=WATCHER):
        id = next(self._ids)
        issue = {"id": id, "job": job, "frame": frame, "position": position, "comments": {}}
        self.issues[id] = issue | {"resolved": resolved}
        self.comment(id, message, owner)
        return self.issues[id]

    def comment(self, issue, message, owner=WATCHER):
        id = next(self._ids)
        self.comments[id] = {"id": id, "issue": issue, "message": message, "owner": owner}
        self.update(self.issues[issue]["job"])
        return self.comments[id]

    def threads(self, job):
        """Returns each of a job's issues as its frame, whether it is resolved, and its messages."""
        return [
            (
                issue["frame"],
                issue["resolved"],
                [one["message"] for one in self.comments.copy().values() if one["issue"] == id],
            )
            for id, issue in self.issues.copy().items()
            if issue["job"] == job
        ]

    def __call__(self, request):
        if request.headers["Authorization"] != f"Bearer {self.token}":
            return 401, {"detail": f"Invalid token: {request.headers['Authorization']}"}
        id = int(found[0]) if (found := re.search(r"\d+", request.path)) else None
        route = f"{request.method} {re.sub('[0-9]+', 'ID', request.path).rstrip('/')}"
        if "jobs/ID" in route and id not in self.jobs:
            return 404, {"detail": "No Job matches the given query."}
        if request.method == "GET":
            return 200, accepted(*self._get(route, id, request.query))
        status = 201 if request.method == "POST" else 200
        return status, accepted(*self._write(route, id, json.loads(request.body)))

    def _get(self, route, id, query):
        match route.removeprefix("GET /api/"):
            case "users/self":
                return WATCHER, models.BasicUser
            case "projects":
                rows = [
                    {"id": id, "name": name, "tasks": {}, "labels": {}}
                    for id, name in self.projects.items()
                ]
                return self._page(rows, query), LISTS["ProjectRead"]
            case "labels":
                return self._page(LABELS, query, project_id=lambda _: PROJECT), LISTS["Label"]
            case "jobs":
                return self._page(self.jobs.copy().values(), query), LISTS["JobRead"]
            case "issues":
                rows = self.issues.values()
                return self._page(rows, query, job_id=lambda one: one["job"]), LISTS["IssueRead"]
            case "comments":
                rows, issues = self.comments.values(), self.issues
                page = self._page(rows, query, job_id=lambda one: issues[one["issue"]]["job"])
                return page, LISTS["CommentRead"]
            case "tasks/ID":
                jobs = {"completed": 0, "validation": 0}
                return self.tasks[id] | {"jobs": jobs, "labels": {}}, models.TaskRead
            case "jobs/ID":
                return self.jobs[id], models.JobRead
            case "jobs/ID/data/meta":
                return self.media[id], models.DataMetaRead
            case "jobs/ID/validation_layout":
                return self.layouts[id] or {}, models.JobValidationLayoutRead
            case "jobs/ID/annotations":
                return self.drawn[id], models.LabeledData
        raise AssertionError(route)

    def _write(self, route, id, body):
        match route:
            case "POST /api/issues":
                return self.open_issue(**accepted(body, models.IssueWriteRequest)), models.IssueRead
            case "POST /api/comments":
                comment = self.comment(**accepted(body, models.CommentWriteRequest))
                return comment, models.CommentRead
            case "PATCH /api/issues/ID":
                self.issues[id] |= accepted(body, models.PatchedIssueWriteRequest)
                return self.issues[id], models.IssueRead
            case "PATCH /api/jobs/ID":
                self.update(id, **accepted(body, models.PatchedJobWriteRequest))
                return self.jobs[id], models.JobRead
        raise AssertionError(route)

    def _page(self, rows, query, **lookups):
        order = query.get("sort", "-id")
        rows = sorted(rows, key=operator.itemgetter(order.lstrip("-")), reverse=order[0] == "-")
        for name in query.keys() - {"filter", "sort", "page", "page_size"}:
            value_of = lookups.get(name) or operator.itemgetter(name)
            rows = [row for row in rows if str(value_of(row)) == query[name]]
        if "filter" in query:
            rows = [row for row in rows if meets(row, json.loads(query["filter"]))]
        end = int(query.get("page", 1)) * PAGE_SIZE
        following = "http://cvat.invalid/api/next" if end < len(rows) else None
        return {"count": len(rows), "next": following, "results": rows[end - PAGE_SIZE : end]}


LISTS = {
    name: getattr(models, f"Paginated{name}List")
    for name in ("Label", "ProjectRead", "JobRead", "IssueRead", "CommentRead")
}
