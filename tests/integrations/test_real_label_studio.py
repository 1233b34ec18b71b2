"""`boxscore watch label-studio` on a real Label Studio, through a proxy that can misbehave."""

import json
from urllib.parse import urlencode

import pytest

from boxscore import read
from boxscore.watch.changes import BEGINNING, Cursor
from boxscore.watch.label_studio.api import Api
from tests.integrations.label_studio import CONFIG, DATA, FLAWED, TRUTH, api, region  # noqa: F401
from tests.servers import eventually
from tests.watch.watchers import Watch, proxy_to, writes

pytestmark = pytest.mark.timeout(600)

FLAWED_COLUMNS = {
    "boxscore_verdict": "failed",
    "boxscore_f1": 0.4,
    "boxscore_iou": 0.8,
    "boxscore_mistakes": 2,
    "boxscore_findings": "missing: person; wrong_label: car should be bus (region a2)",
}
TWO_PICTURES = """<View>
  <Image name="left" value="$first"/><Image name="right" value="$second"/>
  <RectangleLabels name="on_left" toName="left"><Label value="car"/></RectangleLabels>
  <RectangleLabels name="on_right" toName="right"><Label value="car"/></RectangleLabels>
</View>"""
VIDEO = """<View>
  <Video name="video" value="$clip"/><VideoRectangle name="box" toName="video"/>
  <Labels name="kind" toName="video"><Label value="car"/></Labels>
</View>"""
COLOURS = '<Choices name="colour" toName="image" perRegion="true"><Choice value="red"/></Choices>'
FLAGS = """<Choices name="hidden" toName="image" perRegion="true"><Choice value="yes"/></Choices>
<Choices name="parked" toName="image" perRegion="true">
  <Choice value="yes"/><Choice value="no"/>
</Choices>"""


class Project(Watch):
    def __init__(self, api, proxy, folder, config):  # noqa: F811
        id = api("POST", "/api/projects/", {"title": "Streets", "label_config": config})["id"]
        super().__init__("label-studio", proxy.url, api.token, id, folder)
        self.api, self.proxy = api, proxy

    def add(self, truth, *results, data=DATA, copies=1):
        """Imports a task, and returns the id of its last copy."""
        annotations = [] if truth is None else [{"result": truth, "ground_truth": True}]
        annotations += [{"result": one, "ground_truth": False} for one in results]
        tasks = [{"data": data, "annotations": annotations}] * copies
        path = f"/api/projects/{self.project}/import?return_task_ids=true"
        return max(self.api("POST", path, tasks)["task_ids"])

    def annotate(self, task, result, **fields):
        return self.api("POST", f"/api/tasks/{task}/annotations/", {"result": result} | fields)[
            "id"
        ]

    def task(self, id):
        return self.api("GET", f"/api/tasks/{id}/?resolve_uri=false")

    def data(self, id):
        return self.task(id)["data"]

    def verdicts(self, *ids):
        return [self.data(id).get("boxscore_verdict") for id in ids]

    def export(self, kind="JSON"):
        path = self.folder / f"{kind}.json"
        query = f"exportType={kind}&download_all_tasks=true"
        path.write_text(json.dumps(self.api("GET", f"/api/projects/{self.project}/export?{query}")))
        return path


@pytest.fixture
def project(api, tmp_path, request):  # noqa: F811
    with proxy_to(api.url) as proxy:
        yield Project(api, proxy, tmp_path, getattr(request, "param", CONFIG))


def configured(config):
    return pytest.mark.parametrize("project", [config], indirect=True, ids=["own config"])


def test_saves_edits_drafts_deletions_and_an_outage_are_followed(project):
    task = project.add(TRUTH)

    def becomes(verdict):
        eventually(lambda: project.verdicts(task) == [verdict], 120)

    with project.running() as watcher:
        watcher.wait_for("Connected")
        annotation = project.annotate(task, FLAWED)
        becomes("failed")
        assert project.data(task).items() >= (DATA | FLAWED_COLUMNS).items()
        project.api("PATCH", f"/api/annotations/{annotation}/", {"result": TRUTH})
        becomes("passed")
        project.api("POST", f"/api/annotations/{annotation}/convert-to-draft")
        becomes(None)
        watcher.wait_for("is updated", 3)

        project.proxy.answer = lambda _: (502, b"<html>Bad Gateway</html>")
        watcher.wait_for("Will try again")
        annotation = project.annotate(task, FLAWED)
        project.proxy.answer = project.proxy.forward
        becomes("failed")
        eventually(lambda: watcher.metric("tasks", verdict="failed") == 1)
        assert watcher.metric("tasks") == 1
        assert watcher.metric("boxes", annotator="user@example.com", outcome="fn") == 2

        project.api("DELETE", f"/api/annotations/{annotation}/")
        becomes(None)
        eventually(lambda: watcher.metric("delay_seconds_count") == 5)
        assert watcher.metric("tasks") == 0
    assert project.data(task) == DATA
    assert [one.path for one in writes(project.proxy)] == [f"/api/tasks/{task}/"] * 5


def test_a_crash_in_the_middle_of_a_write_repeats_nothing(project):
    last = project.add(TRUTH, FLAWED, copies=4)
    before = project.task(last)["annotations"]
    project.proxy.answer = lambda _: None
    with project.running() as watcher:

        def kill_at_the_second_write(request):
            reply = project.proxy.forward(request)
            if len(writes(project.proxy)) < 2:
                return reply
            watcher.process.kill()
            return None

        project.proxy.answer = kill_at_the_second_write
        watcher.process.wait(120)
    project.proxy.answer = project.proxy.forward
    assert project.once()["written"] == 2
    assert project.once()["written"] == 0
    assert len({one.path for one in writes(project.proxy)}) == len(writes(project.proxy)) == 4
    for old, new in zip(before, project.task(last)["annotations"], strict=True):
        assert old | {"created_ago": ""} == new | {"created_ago": ""}


def test_a_personal_token_is_exchanged_again_when_its_access_token_expires(project):
    project.token = project.api("POST", "/api/token/")["token"]
    task = project.add(TRUTH, FLAWED)

    def expire_at_the_first_write(request):
        if writes(project.proxy) == [request]:
            request.headers.replace_header("Authorization", request.headers["Authorization"][:-9])
        return project.proxy.forward(request)

    project.proxy.answer = expire_at_the_first_write
    project.once()
    assert project.verdicts(task) == ["failed"]
    assert [one.path for one in project.proxy.requests].count("/api/token/refresh/") == 2


@pytest.mark.parametrize("token", ["0123456789abcdef" * 2, "not.a.token"])
def test_a_wrong_token_or_project_is_bad_usage(project, token):
    project.project += 1000
    assert "404" in project.once(status=2)["log"]
    project.token = token
    assert "refused the token in LABEL_STUDIO_API_KEY" in project.once(status=2)["log"]


def test_the_project_may_be_left_out_only_if_there_is_one(project, monkeypatch):
    monkeypatch.setattr("boxscore.watch.label_studio.api.PROJECTS_PAGE_SIZE", 1)
    task, own = project.add(TRUTH, FLAWED), project.project
    for one in project.api("GET", "/api/projects/?page_size=100")["results"]:
        if one["id"] != own:  # Earlier tests have left these.
            project.api("DELETE", f"/api/projects/{one['id']}/")
    project.project = None
    assert f"Watching project {own} ('Streets')" in project.once()["log"]
    assert project.verdicts(task) == ["failed"]

    other = project.api("POST", "/api/projects/", {"title": "Fields"})["id"]
    assert f"{own} ('Streets'), {other} ('Fields')" in project.once(status=2)["log"]
    for id in (own, other):
        project.api("DELETE", f"/api/projects/{id}/")
    assert "can see no project" in project.once(status=2)["log"]


def test_every_annotation_is_scored_as_the_export_is(project, local):
    task = project.add(TRUTH)
    truth = project.task(task)["annotations"][0]["id"]
    right, flawed = project.annotate(task, TRUTH), project.annotate(task, FLAWED)
    project.annotate(task, [], was_cancelled=True)
    without_gold = project.add(None, FLAWED, data={"image": "other.jpg"} | FLAWED_COLUMNS)
    totals = project.once()
    assert totals["tasks"] == {"passed": 0, "failed": 1, "unreadable": 0, "no_gold": 1}
    counts = {"passed": 1, "failed": 1, "tp": 4, "fp": 1, "fn": 2}
    assert totals["annotators"] == {"user@example.com": counts}
    assert project.data(task) == DATA | FLAWED_COLUMNS | {
        "boxscore_annotations": f"[{flawed}] user@example.com: failed (f1>=0.9 is 0.4), F1 0.4; "
        f"[{right}] user@example.com: passed, F1 1",
        "boxscore_compared": f"[{flawed}] [{right}] against [{truth}]",
    }
    assert project.data(without_gold) == {"image": "other.jpg"}
    export = read(project.export())
    report = local.compare(export.by("ground-truth"), export.by("all"))
    assert (report.f1, round(report.mean_iou, 4), len(report.findings)) == (0.4, 0.8, 2)


@pytest.mark.parametrize("edit", ["data", "annotation"])
def test_an_edit_made_while_a_task_is_scored_is_kept(project, edit):
    task = project.add(TRUTH)
    annotation = project.annotate(task, FLAWED)
    edits = {
        "data": (f"/api/tasks/{task}/", {"data": DATA | {"batch": 8}}),
        "annotation": (f"/api/annotations/{annotation}/", {"result": TRUTH}),
    }

    def edit_after_the_first_read(request):
        reply = project.proxy.forward(request)
        if request.query.get("fields") == "all" and edit in edits:
            project.api("PATCH", *edits.pop(edit))
        return reply

    project.proxy.answer = edit_after_the_first_read
    assert project.once()["written"] == 1
    data = project.data(task)
    wanted = {"data": (8, "failed"), "annotation": (7, "passed")}[edit]
    assert (data["batch"], data["boxscore_verdict"]) == wanted


def test_work_that_cannot_be_read_gets_a_reason_and_no_verdict(project):
    outline = {"points": [[1, 1], [9, 1], [9, 9]], "polygonlabels": ["car"]}
    polygon = TRUTH[0] | {"id": "p", "type": "polygonlabels", "value": outline}
    broken = TRUTH[0] | {"value": {"x": "left", "rectanglelabels": ["car"]}}
    tasks = [project.add(TRUTH) for _ in range(4)] + [project.add([])]
    work = [[broken]], [TRUTH, [broken]], [FLAWED, [broken]], [[*TRUTH, polygon]], [[polygon]]
    for task, results in zip(tasks, work, strict=True):
        for result in results:
            project.annotate(task, result)
    log = project.once("--require=f1>=0.9", status=1)["log"]
    assert project.verdicts(*tasks) == [None, None, "failed", "passed", None]
    assert project.data(tasks[0]) == DATA
    assert "passed (not read in the work: polygon (1))" in str(project.data(tasks[3]))
    assert log.count("has no verdict") == 4
    assert "$[0].value.x" in log
    assert "holds no box, only polygon (1)" in log


def test_a_rightly_empty_task_passes_and_does_not_sort_as_the_worst(project):
    project.add([], []), project.add(TRUTH, FLAWED)
    project.once("--require=f1>=0.9", "--require=bus:recall>=1", "--require=findings<=1", status=1)
    columns = project.api("GET", f"/api/dm/columns?project={project.project}")["columns"]
    assert FLAWED_COLUMNS.keys() <= {column["id"] for column in columns}
    order = json.dumps({"ordering": ["tasks:data.boxscore_f1"]})
    query = urlencode({"project": project.project, "query": order})
    listed = [task["data"] for task in project.api("GET", f"/api/tasks/?{query}")["tasks"]]
    shown = [(data.get("boxscore_f1"), data["boxscore_verdict"]) for data in listed]
    assert shown == [(0.4, "failed"), (None, "passed")]


@configured(TWO_PICTURES)
def test_a_box_on_the_wrong_one_of_two_pictures_fails(project):
    data = {"first": "https://example.com/a", "second": "https://example.com/b.jpg"}
    left, right = (
        [TRUTH[0] | {"from_name": f"on_{tag}", "to_name": tag}] for tag in ("left", "right")
    )
    tasks = project.add(left, right, data=data), project.add(right, right, data=data)
    project.once()
    assert project.verdicts(*tasks) == ["failed", "passed"]


def track(*frames):
    box = {"y": 10, "width": 20, "height": 20, "enabled": True}
    sequence = [box | {"frame": frame, "x": 5 * frame} for frame in frames]
    value = {"sequence": sequence, "framesCount": 9, "labels": ["car"]}
    return [
        {
            "id": "t",
            "type": "videorectangle",
            "from_name": "box",
            "to_name": "video",
            "value": value,
        }
    ]


@configured(VIDEO)
def test_a_video_is_scored_frame_by_frame(project, save):
    data = {"clip": "/data/upload/1/0a1b2c3d-street.mp4"}
    tasks = [
        project.add(track(1, 9), work, data=data) for work in ([], track(1, 5, 9), track(6, 9))
    ]
    other = project.add(None, track(1, 9), data={"clip": "harbour.mp4"})
    project.once()
    assert project.verdicts(*tasks) == ["failed", "passed", "failed"]
    assert [project.data(task)["boxscore_mistakes"] for task in tasks] == [9, 0, 5]

    # The file holds one video, which must not be taken for the other one.
    gold = [{"data": {"video": "street.mp4"}, "annotations": [{"result": track(1, 9)}]}]
    project.once("--gold", save("gold.json", gold))
    assert project.verdicts(*tasks, other) == ["failed", "passed", "failed", None]
    assert [project.data(task)["boxscore_mistakes"] for task in tasks] == [9, 0, 5]


@configured(CONFIG.replace("$image", "$photo"))
def test_exports_stay_readable_whatever_the_pictures_key_is(project):
    project.add(TRUTH, FLAWED, data={"photo": "https://example.com/photos/17"})
    before = read(project.export()).images
    assert project.once()["written"] == 1
    for kind in ("JSON", "JSON_MIN"):
        assert read(project.export(kind)).images == before == ["https://example.com/photos/17"]


def test_a_file_of_gold_is_joined_by_name_through_a_service(project, save, server):
    rows = "image,label,xmin,ymin,xmax,ymax\nmy street.jpg,car,80,60,240,180\nb.jpg,bus,0,0,9,9\n"
    uploaded = {"image": "/data/upload/3/0a1b2c3d-my_street.jpg"}
    tasks = (
        project.add(None, TRUTH[:1], data=uploaded),
        project.add(None, [], data=uploaded),
        project.add(TRUTH[:1], data=uploaded),
        project.add(None, TRUTH, data={"image": "c.jpg"}),
    )
    project.once("--gold", save("gold.csv", rows), env={"BOXSCORE_SERVER": server.address})
    assert project.verdicts(*tasks) == ["passed", "failed", "passed", None]
    assert project.data(tasks[0])["boxscore_compared"].endswith("against gold.csv")


@configured(CONFIG.replace("</View>", f"{COLOURS}</View>"))
def test_a_spec_sets_the_terms_and_an_attribute_left_blank_fails(project, save):
    car, loose = TRUTH[0], region("a", "car", 10, 10, 20, 16)
    red = car | {"type": "choices", "from_name": "colour", "value": {"choices": ["red"]}}
    tasks = (
        project.add([car, red], [car, red]),
        project.add([car, red], [car]),
        project.add(TRUTH[1:], TRUTH[1:]),
        project.add([car], [loose]),
    )
    spec = 'require = ["recall>=1", "attributes.colour>=1"]\n[class.car]\niou = 0.9'
    project.once("--spec", save("spec.toml", spec), status=1)
    assert project.verdicts(*tasks) == ["passed", "failed", "passed", "failed"]
    assert "colour blank should be red" in project.data(tasks[1])["boxscore_findings"]
    for rule, hint in (("cars:recall>=1", "'car'"), ("attributes.color>=1", "'colour'")):
        assert f"did you mean {hint}" in project.once("--require", rule, status=2)["log"]


@configured(CONFIG.replace("</View>", f"{FLAGS}</View>"))
def test_a_blank_means_no_only_on_a_tick_box_as_in_the_export(project, local, save):
    car, bus = TRUTH[:2]

    def answer(box, name, choice):
        return box | {"type": "choices", "from_name": name, "value": {"choices": [choice]}}

    parked, moving = answer(car, "parked", "yes"), answer(bus, "parked", "no")
    hidden, in_view = answer(car, "hidden", "yes"), answer(car, "hidden", "no")
    gold_and_work = {
        "answered.jpg": ([parked, moving, hidden], [parked, moving, hidden]),
        "unanswered.jpg": ([parked, moving], [parked]),
        "rightly_unticked.jpg": ([in_view], []),
        "wrongly_unticked.jpg": ([hidden], []),
    }
    tasks = [
        project.add(None, [car, bus, *work], data={"image": image})
        for image, (_, work) in gold_and_work.items()
    ]
    gold = [
        {"data": {"image": image}, "annotations": [{"result": [car, bus, *truth]}]}
        for image, (truth, _) in gold_and_work.items()
    ]
    path = save("gold.json", gold)
    project.once("--gold", path, "--require=wrong_attribute<=0", status=1)
    assert project.verdicts(*tasks) == ["passed", "failed", "passed", "failed"]
    assert "parked blank should be no" in project.data(tasks[1])["boxscore_findings"]
    findings = local.compare(read(path), read(project.export())).findings
    assert sorted(one.image for one in findings) == ["unanswered.jpg", "wrongly_unticked.jpg"]


def test_listings_are_paged_and_a_quiet_poll_is_one_small_request(project, monkeypatch):
    monkeypatch.setattr("boxscore.watch.label_studio.api.PAGE_SIZE", 7)
    studio = Api(project.url, project.token, project.project)

    def changed(since, above):
        found, after = {}, 0
        while after is not None:
            page, after = studio.changed(Cursor(since, above), after)
            found |= page
        return found

    last = project.add(None, copies=20)
    everything = changed(BEGINNING, 0)
    assert sorted(everything) == sorted(studio.tasks(list(everything)))
    assert sorted(everything) == list(range(last - 19, last + 1))

    newest = max(everything.values())
    project.proxy.requests.clear()
    assert changed(newest, last) == {}
    (request,) = project.proxy.requests
    assert len(request.reply) < 100

    # The tasks of a slow import have older stamps than the changes that were seen meanwhile.
    edited = list(range(last - 19, last - 10))
    for task in edited:
        project.api("PATCH", f"/api/tasks/{task}/", {"data": DATA})
    assert list(studio.latest())[:9] == edited[::-1]
    assert sorted(changed(newest, last - 9)) == [*edited, *range(last - 8, last + 1)]
