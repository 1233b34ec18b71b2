"""The options of `boxscore watch`, its bad input, and the care that it takes of tokens."""

import json

import pytest
from click.testing import CliRunner

from boxscore.cli import main
from tests.watch.cvat import CAR, PROJECT, TOKEN, shape
from tests.watch.watchers import TOKEN_VARIABLES, serving

GOLD = [shape(CAR, 0, [0, 0, 9, 9])]
EITHER_TOOL = pytest.mark.parametrize("tool", TOKEN_VARIABLES)


@pytest.mark.parametrize(
    "rules",
    [
        "fp<=0 car:recall>=1",
        "fp<=0, car:recall >= 1",
        "fp<=0,car:recall>=1;",
        "fp<=0\ncar:recall>=1",
    ],
)
def test_every_option_may_come_from_a_variable_and_an_empty_one_is_unset(watch, cvat, rules):
    task = cvat.add_task()
    cvat.add_truth(task, range(1), GOLD)
    job = cvat.add_job(task, range(1), GOLD * 2)
    own = {"ONCE": "true", "JSON": "1", "REJECT": "yes", "REQUIRE": rules}
    unset = "GOLD SPEC METRICS_PORT METRICS_HOST POLL_SECONDS ACCEPT OPEN_ISSUES TLS TLS_CA"
    own |= dict.fromkeys(unset.split(), "")
    env = {f"BOXSCORE_WATCH_{name}": value for name, value in own.items()}
    env |= {"CVAT_URL": f"{watch.url}/", "CVAT_PROJECT": str(PROJECT), "BOXSCORE_SERVER": ""}
    done = CliRunner().invoke(
        main, ["watch", "cvat"], env=env | {"CVAT_ACCESS_TOKEN": f"{TOKEN}\n"}
    )
    assert done.exit_code == 1, done.output
    assert json.loads(done.stdout)["tasks"]["failed"] == 1
    assert cvat.threads(job) == [(0, False, ["boxscore verdict: failed (fp<=0 is 1)"])]
    assert cvat.jobs[job]["state"] == "rejected"
    assert "/metrics" not in done.stderr


def test_the_only_project_is_watched_even_if_the_tool_starts_late(watch, cvat):
    task = cvat.add_task()
    cvat.add_truth(task, range(1), GOLD)
    cvat.add_job(task, range(1), GOLD)
    outages = [(502, b"")] * 2

    def start_late(request):
        is_down = request.path == "/api/projects" and outages
        return outages.pop() if is_down else cvat(request)

    watch.project, watch.answer = None, start_late
    totals = watch.once(env={"CVAT_PROJECT": ""})
    assert (totals["tasks"]["passed"], outages) == (1, [])
    assert totals["log"].count("Watching project 7 ('Streets')") == 1


def test_with_several_projects_or_none_the_user_must_choose(watch, cvat):
    cvat.projects |= {12: "Fields\n\x1b[2J", 3: "Harbour"}
    assert watch.once()["written"] == 0
    watch.project = None
    log = watch.once(status=2)["log"]
    assert "CVAT_PROJECT" in log
    assert r"3 ('Harbour'), 7 ('Streets'), 12 ('Fields\n\x1b[2J')" in log
    cvat.projects = {}
    assert "can see no project" in watch.once(status=2)["log"]


@EITHER_TOOL
@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(watch, tool, status):
    with serving(lambda _: (200, {})) as elsewhere:
        watch.tool = tool
        watch.answer = lambda _: (status, b"", {"Location": f"{elsewhere.url}/?token={TOKEN}"})
        assert f"redirects to {elsewhere.url}/." in watch.once(status=2)["log"]
    assert elsewhere.requests == []


@EITHER_TOOL
@pytest.mark.slow
def test_a_single_pass_gives_up_on_a_tool_that_is_not_there(watch, tool, dead_address):
    watch.tool, watch.answer = tool, lambda _: (200, b"<html>Sign in</html>")
    assert "did not answer as its API does" in watch.once(status=3)["log"]
    watch.url = watch.url.replace("http:", "https:")
    assert "SSL" in watch.once(status=3)["log"]
    watch.url = f"http://{dead_address}"
    assert watch.once(status=3)["log"].count("Will try again: cannot reach") == 1


@EITHER_TOOL
def test_a_bad_token_or_address_is_refused_without_being_shown(watch, tool):
    watch.tool, variable, url = tool, TOKEN_VARIABLES[tool], watch.url
    for token in ("", f"Token {TOKEN}", f"{TOKEN}\nx", f"“{TOKEN}”"):
        assert variable in watch.once(status=2, env={variable: token})["log"]
    for watch.url in (url.replace("//", f"//me:{TOKEN}@"), f"{url}?t={TOKEN}", url[7:], f"{url}x"):
        assert "--url must be" in watch.once(status=2)["log"]
    assert watch.server.requests == []


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "0 0.5 0.5 0.1 0.1", "only numbers its classes"),
        ("a.csv", "image,label,x,y,w,h\na.jpg,car,50,50,10,10", "with x and y as the centre"),
        (
            "a.json",
            [{"image_id": 1, "category_id": 1, "bbox": [1, 1, 2, 2]}],
            "not name its images",
        ),
    ],
)
def test_gold_that_one_task_could_bend_to_its_mistakes_is_refused(
    watch, save, name, content, cause
):
    assert cause in watch.once("--gold", save(f"gold/{name}", content), status=2)["log"]


def test_rules_that_could_never_fail_are_refused(watch, save):
    spec = save("spec.toml", 'attributes = "none"\nrequire = "attributes.colour>=1"')
    assert "no compared attribute is called 'colour'" in watch.once("--spec", spec, status=2)["log"]
    spec = save("spec.toml", 'require = "conflict<=0"')
    assert "none of the spec's rules" in watch.once("--spec", spec, status=2)["log"]


@pytest.mark.slow
def test_a_service_that_is_down_leaves_the_work_for_later(watch, cvat, dead_address):
    task = cvat.add_task()
    cvat.add_truth(task, range(1), GOLD)
    job = cvat.add_job(task, range(1), GOLD)
    log = watch.once("--server", dead_address, "--timeout=0.1", status=3)["log"]
    assert ("has no verdict" in log, cvat.threads(job)) == (False, [])


def test_what_the_tool_says_stays_on_one_line_of_the_log(watch):
    watch.answer = lambda _: (500, {"detail": "one\n\x1b[2Jtwo"})
    assert watch.once(status=3)["log"].count(r"500 one\n\x1b[2Jtwo") == 2


def test_sigterm_stops_a_watcher_that_waits_for_an_hour(watch):
    watch.answer = lambda _: (429, {}, {"Retry-After": "3600"})
    with watch.running() as watcher:
        watcher.wait_for("Will try again")
    assert watcher.process.returncode == 0
    with watch.running("--once") as watcher:
        watcher.wait_for("Will try again")
        watcher.process.terminate()
        assert watcher.process.wait(60) == 143
