import json
import os
from urllib.parse import urlencode

import pytest
import requests

from tests.integrations.label_studio import CONFIG, DATA, FLAWED, TRUTH, region, running
from tests.integrations.receivers import FLAWED_COLUMNS, SECRET, receiving
from tests.servers import eventually
from tests.tiers import leave_out_of_the_fast_tier

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    leave_out_of_the_fast_tier()
    if "BOXSCORE_LABEL_STUDIO" not in os.environ:
        pytest.skip("BOXSCORE_LABEL_STUDIO names no label-studio program")
    with running(os.environ["BOXSCORE_LABEL_STUDIO"], tmp_path_factory.mktemp("studio")) as api:
        yield api


@pytest.mark.parametrize("kind", ["legacy", "personal"])
def test_a_saved_annotation_gets_its_score(api, kind, tmp_path):
    token = api.token if kind == "legacy" else api("POST", "/api/token/")["token"]
    project = api("POST", "/api/projects/", {"title": "Streets", "label_config": CONFIG})["id"]

    def annotate(result):
        task = api("POST", "/api/tasks/", {"project": project, "data": DATA})["id"]
        api("POST", f"/api/tasks/{task}/annotations/", {"result": TRUTH, "ground_truth": True})
        return task, api("POST", f"/api/tasks/{task}/annotations/", {"result": result})["id"]

    def data(task):
        return api("GET", f"/api/tasks/{task}/?resolve_uri=false")["data"]

    with receiving(api.url, token, tmp_path) as receiver:
        api("POST", "/api/webhooks/", {"project": project, "url": receiver.url, "headers": SECRET})
        (right, _), (flawed, annotation) = annotate(TRUTH), annotate(FLAWED)
        eventually(lambda: "boxscore_f1" in data(flawed), 150)
        assert data(flawed).items() >= (DATA | FLAWED_COLUMNS).items()

        columns = api("GET", f"/api/dm/columns?project={project}")["columns"]
        assert FLAWED_COLUMNS.keys() <= {column["id"] for column in columns}
        order = json.dumps({"ordering": ["tasks:data.boxscore_f1"]})
        listed = api("GET", f"/api/tasks/?{urlencode({'project': project, 'query': order})}")
        assert [task["id"] for task in listed["tasks"]] == [flawed, right]

        api("PATCH", f"/api/annotations/{annotation}/", {"result": TRUTH})
        eventually(lambda: data(flawed)["boxscore_f1"] == 1)
        api("DELETE", f"/api/annotations/{annotation}/")
        eventually(lambda: data(flawed) == DATA)
    assert receiver.log.read_text().count("is updated") == 4


@pytest.fixture
def project(api):
    return api("POST", "/api/projects/", {"title": "Streets", "label_config": CONFIG})["id"]


@pytest.fixture
def receiver(api, project, tmp_path, request):
    poll = f"--poll-seconds={getattr(request, 'param', 1)}"
    with receiving(api.url, api.token, tmp_path, poll) as receiver:
        api("POST", "/api/webhooks/", {"project": project, "url": receiver.url, "headers": SECRET})
        yield receiver


def annotated(truth, result):
    annotations = [
        {"result": truth, "ground_truth": True},
        {"result": result, "ground_truth": False},
    ]
    return {"data": DATA, "annotations": annotations}


def tasks_of(api, project):
    path = f"/api/tasks/?project={project}&fields=all&resolve_uri=false&page_size=200"
    return sorted(api("GET", path)["tasks"], key=lambda task: task["id"])


def wait_for_updates(receiver, count):
    eventually(lambda: receiver.log.read_text().count("is updated") == count, 150)


@pytest.mark.parametrize("way", ["api", "upload"])
def test_imported_tasks_are_scored(api, project, receiver, way):
    exported = {"data": DATA | FLAWED_COLUMNS | {"boxscore_compared": "[2] against [1]"}}
    tasks, path = [annotated(TRUTH, FLAWED), exported, {"data": DATA}], f"/api/projects/{project}"
    if way == "api":
        api("POST", f"{path}/import", tasks)
    else:
        # The Import dialog's two calls. The second sends its event before it commits.
        upload = requests.post(
            f"{api.url}{path}/import?commit_to_project=false",
            files={"tasks.json": json.dumps(tasks)},
            headers={"Authorization": f"Token {api.token}"},
            timeout=60,
        )
        api("POST", f"{path}/reimport", {"file_upload_ids": upload.json()["file_upload_ids"]})
    wait_for_updates(receiver, 2)
    flawed, *bare = (task["data"] for task in tasks_of(api, project))
    assert flawed.items() >= (DATA | FLAWED_COLUMNS).items()
    assert bare == [DATA, DATA]


def test_an_annotation_turned_into_a_draft_loses_its_score(api, project, receiver):
    api("POST", f"/api/projects/{project}/import", [annotated(TRUTH, FLAWED)] * 2)
    wait_for_updates(receiver, 2)
    for task, is_truth in zip(tasks_of(api, project), (True, False), strict=True):
        [id] = (one["id"] for one in task["annotations"] if one["ground_truth"] == is_truth)
        api("POST", f"/api/annotations/{id}/convert-to-draft")
    wait_for_updates(receiver, 4)
    assert [task["data"] for task in tasks_of(api, project)] == [DATA, DATA]
    assert "ignored" not in receiver.log.read_text(), "Label Studio now sends an event for this"


def test_a_rightly_empty_task_passes_and_does_not_sort_as_the_worst(api, project, receiver):
    api("POST", f"/api/projects/{project}/import", [annotated([], []), annotated(TRUTH, FLAWED)])
    wait_for_updates(receiver, 2)
    for kind in ("String", "Number"):
        column = "tasks:data.boxscore_f1"
        layout = {"ordering": [column], "columnsDisplayType": {column: kind}}
        view = api("POST", "/api/dm/views/", {"project": project, "data": layout})["id"]
        listed = [task["data"] for task in api("GET", f"/api/tasks/?view={view}")["tasks"]]
        shown = [(data.get("boxscore_f1"), data["boxscore_verdict"]) for data in listed]
        assert shown == [(0.4, "failed"), (None, "passed")]


@pytest.mark.parametrize("receiver", [3600], indirect=True, ids=["no polls"])
def test_a_bulk_event_of_5000_annotations_is_taken(api, project, receiver, tmp_path_factory):
    boxes = [region(f"r{x}", "car", x, 0, 1, 1) for x in range(20)]
    truth = {"result": boxes, "ground_truth": True}
    # 40 to a task leaves fewer tasks to wait for, and still more than the 100 of a page.
    task = {"data": DATA, "annotations": [truth], "predictions": [{"result": boxes}] * 40}
    api("POST", f"/api/projects/{project}/import", [task] * 125)
    eventually(lambda: receiver.log.read_text().count("is unchanged") == 125, 150)
    action = f"/api/dm/actions?id=predictions_to_annotations&project={project}"
    done = api("POST", action, {"selectedItems": {"all": True, "excluded": []}})
    assert done["detail"] == "Created 5000 annotations"
    wait_for_updates(receiver, 125)
    tasks = tasks_of(api, project)
    assert [task["data"]["boxscore_f1"] for task in tasks] == [1] * 125

    # A receiver that starts later finds a draft on the second page.
    [id] = (one["id"] for one in tasks[-1]["annotations"] if one["ground_truth"])
    api("POST", f"/api/annotations/{id}/convert-to-draft")
    with receiving(api.url, api.token, tmp_path_factory.mktemp("later")) as later:
        wait_for_updates(later, 1)
    assert api("GET", f"/api/tasks/{tasks[-1]['id']}/?resolve_uri=false")["data"] == DATA
