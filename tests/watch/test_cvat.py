"""`boxscore watch cvat` on a stand-in server. It has not been run against a real CVAT."""

import time

import pytest
from cvat_sdk.api_client import ApiTypeError, models

from tests.servers import eventually
from tests.watch.cvat import ANN, BUS, CAR, LABELS, PERSON, accepted, keyframe, shape, track
from tests.watch.watchers import writes

LEFT, RIGHT = [10, 10, 110, 110], [300, 10, 400, 110]
GOLD = [shape(CAR, 2, LEFT), shape(BUS, 2, RIGHT), shape(PERSON, 4, LEFT)]
FLAWED = [shape(CAR, 2, LEFT), shape(CAR, 2, RIGHT), shape(BUS, 3, LEFT)]
PASSED, FAILED = "boxscore verdict: passed", "boxscore verdict: failed (f1>=0.9 is 0.4)"
NONE = {"passed": 0, "failed": 0, "unreadable": 0, "no_gold": 0}


@pytest.fixture
def task(cvat):
    """A task of ten images, of which the frames 2, 4 and 7 are gold."""
    task = cvat.add_task()
    cvat.truth = cvat.add_truth(task, range(10), GOLD, included=[2, 4, 7])
    return task


def place(cvat, job):
    return cvat.jobs[job]["stage"], cvat.jobs[job]["state"]


def test_the_stand_in_refuses_a_reply_that_the_sdk_would():
    with pytest.raises(ApiTypeError):
        accepted({"id": "one", "issues": {}, "labels": {}}, models.JobRead)


def test_by_default_a_finished_job_gets_only_its_verdict(watch, cvat, task):
    flawed, right = (cvat.add_job(task, range(5), one) for one in (FLAWED, GOLD))
    rightly_empty = cvat.add_job(task, range(5, 8), [shape(CAR, 6, LEFT)])
    without_gold = cvat.add_job(task, range(8, 10), [])
    unfinished = cvat.add_job(task, range(5), FLAWED, state="in progress")
    totals = watch.once()
    assert totals["tasks"] == NONE | {"passed": 2, "failed": 1, "no_gold": 1}
    assert totals["annotators"] == {"ann": {"passed": 2, "failed": 1, "tp": 4, "fp": 1, "fn": 2}}
    assert cvat.threads(flawed) == [(0, False, [FAILED])]
    assert cvat.threads(right) == [(0, True, [PASSED])]
    assert cvat.threads(rightly_empty) == [(5, True, [PASSED])]
    assert cvat.threads(without_gold) == cvat.threads(unfinished) == cvat.threads(cvat.truth) == []
    assert watch.once()["written"] == 0
    assert [one.path for one in writes(watch.server)] == ["/api/issues"] * 3


def test_a_job_is_rejected_with_issues_and_accepted_once_it_is_fixed(watch, cvat, task):
    job = cvat.add_job(task, range(5), FLAWED)
    flags = "--open-issues", "--accept", "--reject"
    watch.once(*flags)
    assert place(cvat, job) == ("annotation", "rejected")
    _, mislabelled, missing = cvat.threads(job)
    assert mislabelled[:2] == (2, False)
    assert mislabelled[2][0].startswith("boxscore: wrong_label: car should be bus (finding ")
    assert missing[0] == 4
    assert LABELS[2]["name"] in missing[2][0]
    assert list(cvat.issues.values())[1]["position"] == [300, 10, 400, 10, 400, 110, 300, 110]

    cvat.draw(job, GOLD)
    assert watch.once(*flags)["written"] == 0, "a save must not tell whether it hit the gold"
    cvat.draw(job, GOLD[:2], state="completed")
    watch.once(*flags)
    assert [resolved for _, resolved, _ in cvat.threads(job)] == [False, True, False]
    cvat.draw(job, GOLD, state="completed")
    watch.once(*flags)
    assert place(cvat, job) == ("acceptance", "completed")
    assert [resolved for _, resolved, _ in cvat.threads(job)] == [True] * 3
    assert cvat.threads(job)[0][2] == [FAILED, FAILED.replace("0.4", "0.8"), PASSED]
    assert watch.once(*flags)["written"] == 0


def test_what_people_decide_stands_and_their_comments_are_no_verdict(watch, cvat, task):
    accepted_by_hand = cvat.add_job(task, range(5), FLAWED, stage="acceptance")
    imitated = cvat.add_job(task, range(5), FLAWED)
    cvat.open_issue(imitated, 1, [0.0, 0.0], FAILED, owner=ANN)
    watch.once("--reject")
    assert place(cvat, accepted_by_hand) == ("acceptance", "completed")
    assert cvat.threads(imitated) == [(1, False, [FAILED]), (0, False, [FAILED])]
    for issue in cvat.issues.values():
        issue["resolved"] = True
    assert watch.once("--reject")["written"] == 0


@pytest.mark.parametrize("moment", ["/api/comments", "/api/issues"])
def test_a_job_that_is_edited_meanwhile_is_not_accepted_unseen(watch, cvat, task, moment):
    job, edits = cvat.add_job(task, range(5), GOLD), [FLAWED]
    del cvat.jobs[cvat.truth]
    cvat.add_truth(task, range(10), GOLD, included=[2, 4])

    def edit(request):
        if request.path == moment and edits:
            cvat.draw(job, edits.pop())
        return cvat(request)

    watch.answer = edit
    watch.once("--accept")
    assert place(cvat, job) == ("annotation", "completed")
    assert cvat.threads(job)[0][2][-1] == FAILED


@pytest.mark.parametrize("lost", range(4))
def test_a_write_whose_reply_is_lost_is_not_made_again(watch, cvat, task, lost):
    job = cvat.add_job(task, range(5), FLAWED)

    def lose_one_reply(request):
        reply = cvat(request)
        return None if writes(watch.server)[lost:][:1] == [request] else reply

    watch.answer = lose_one_reply
    assert "Will try again" in watch.once("--open-issues", "--reject")["log"]
    assert [len(messages) for _, _, messages in cvat.threads(job)] == [1, 1, 1]
    assert len(writes(watch.server)) == 4
    assert place(cvat, job) == ("annotation", "rejected")


@pytest.mark.slow
def test_a_429_is_waited_out_for_as_long_as_it_asks(watch, cvat, task):
    job, refused = cvat.add_job(task, range(5), GOLD), []

    def throttle(request):
        request.time = time.monotonic()
        if request.method == "POST" and not refused:
            refused.append(len(watch.server.requests))
            return 429, {"detail": "Request was throttled."}, {"Retry-After": "1"}
        return cvat(request)

    watch.answer = throttle
    watch.once()
    throttled, following = watch.server.requests[refused[0] - 1 :][:2]
    assert following.time - throttled.time >= 1
    assert cvat.threads(job) == [(0, True, [PASSED])]


@pytest.mark.parametrize(
    ("reply", "status"), [((500, b""), 3), ((403, {"detail": "No."}), 2), ((404, b"not found"), 2)]
)
@pytest.mark.slow
def test_one_job_that_keeps_failing_holds_up_no_other(watch, cvat, task, reply, status):
    good, bad = (cvat.add_job(task, range(5), GOLD) for _ in range(2))
    watch.answer = lambda one: reply if f"/jobs/{bad}/anno" in one.path else cvat(one)
    assert f"answered {reply[0]}" in watch.once(status=status)["log"]
    assert (cvat.threads(good), cvat.threads(bad)) == ([(0, True, [PASSED])], [])


def test_jobs_and_their_gold_are_followed_until_the_token_expires(watch, cvat, task):
    job = cvat.add_job(task, range(5), FLAWED, state="in progress")

    def becomes(message):
        eventually(lambda: [one[2][-1:] for one in cvat.threads(job)] == [[message]], 120)

    with watch.running() as watcher:
        watcher.wait_for("Connected")
        cvat.update(job, state="completed")
        becomes(FAILED)
        cvat.draw(cvat.truth, FLAWED)
        becomes(PASSED)
        cvat.update(cvat.truth, state="in progress")
        becomes("boxscore verdict: no verdict")
        cvat.token = "another"
        assert watcher.process.wait(120) == 2
    assert "refused the token in CVAT_ACCESS_TOKEN: 401" in watcher.log


def test_a_job_that_is_finished_during_a_long_listing_does_not_wait_for_it(watch, cvat, task):
    job, *_ = (cvat.add_job(task, range(5), GOLD, state="new") for _ in range(12))

    def finish_once_it_is_listed(request):
        if "filter" in request.query and len([*filter(is_listing, watch.server.requests)]) == 3:
            cvat.update(job, state="completed")
        return cvat(request)

    def is_listing(request):
        return "filter" in request.query

    watch.answer = finish_once_it_is_listed
    watch.once()
    (write,) = writes(watch.server)
    assert any(map(is_listing, watch.server.requests[watch.server.requests.index(write) :]))


def test_work_in_other_shapes_gets_no_verdict(watch, cvat, task):
    polygon = shape(CAR, 2, [0, 0, 9, 0, 9, 9], type="polygon")
    unread, partly, elsewhere = (
        cvat.add_job(task, range(5), drawn)
        for drawn in ([polygon], [*GOLD, polygon], [*GOLD, polygon | {"frame": 3}])
    )
    log = watch.once("--reject")["log"]
    assert f"Job {unread} by ann has no verdict: job {unread} holds no box, only polygon" in log
    assert (cvat.threads(unread), place(cvat, unread)) == ([], ("annotation", "completed"))
    assert cvat.threads(partly)[0][2] == [f"{PASSED} (not read in the work: polygon (1))"]
    assert cvat.threads(elsewhere)[0][2] == [PASSED]


def test_honeypots_are_scored_against_the_frames_that_they_copy(watch, cvat):
    task = cvat.add_task(validation_mode="gt_pool")
    gold = [shape(CAR, 20, LEFT), shape(BUS, 21, LEFT), shape(BUS, 22, RIGHT)]
    cvat.add_truth(task, range(20, 23), gold, deleted=[22])
    drawn = [shape(BUS, 11, LEFT), shape(CAR, 12, RIGHT)]
    job = cvat.add_job(task, range(10, 20), drawn, honeypots={15: 20, 11: 21, 17: 22})
    totals = watch.once("--open-issues")["annotators"]["ann"]
    assert (totals["tp"], totals["fp"], totals["fn"]) == (1, 0, 1)
    assert [frame for frame, _, _ in cvat.threads(job)] == [10, 15]


def moved(pixels):
    return [10 + pixels, 10, 110 + pixels, 110]


def test_tracks_are_interpolated_on_a_video_with_a_step_and_deleted_frames(watch, cvat):
    task = cvat.add_task(video="street.mp4", start=100, step=5)
    gold = [shape(CAR, frame, moved(40 * min(frame - 10, 4))) for frame in (11, 12, 13, 18)]
    cvat.add_truth(task, range(20), gold, included=[3, 11, 12, 13, 18], deleted=[12])
    keyframes = keyframe(10, moved(0)), keyframe(12, RIGHT), keyframe(14, moved(160))
    right = cvat.add_job(task, range(10, 20), [track(CAR, *keyframes)], deleted=[12])
    ended = track(CAR, *keyframes, keyframe(17, moved(160), outside=True))
    short = cvat.add_job(task, range(10, 20), [ended], deleted=[12])
    watch.once("--require=mean_iou>=1", "--require=recall>=1", "--open-issues", status=1)
    assert cvat.threads(right) == [(10, True, [PASSED])]
    assert [frame for frame, _, _ in cvat.threads(short)] == [10, 18]


def test_a_file_of_gold_gives_the_verdict_of_the_exports(watch, cvat, save, local):
    def export(name, *boxes):
        xml = "".join(
            f'<box label="car" xtl="{x}" ytl="10" xbr="{x + 100}" ybr="110" rotation="{angle}" '
            f'occluded="0"><attribute name="colour">{colour}</attribute></box>'
            for x, angle, colour in boxes
        )
        image = f'<image id="1" name="001.jpg" width="800" height="600">{xml}</image>'
        return save(name, f"<annotations><version>1.1</version>{image}</annotations>")

    boxes = [(15, 20.0, "red"), (300, 0.0, "blue"), (500, 0.0, "red")]
    gold = export("gold.xml", (10, 30, "red"), (300, 0, "red"))
    drawn = [
        shape(CAR, 1, moved(x - 10), rotation=angle, attributes=[{"spec_id": 5, "value": colour}])
        for x, angle, colour in boxes
    ]
    job = cvat.add_job(cvat.add_task(), range(3), [*drawn, shape(BUS, 2, LEFT)])
    rules = ["f1>=1", "mean_iou>=1", "attributes.colour>=1"]
    watch.once("--gold", gold, "--open-issues", *(f"--require={one}" for one in rules), status=1)
    report = local.compare(gold, export("job.xml", *boxes), require=rules)
    (_, _, [verdict]), *findings = cvat.threads(job)
    for rule, value, _ in report.verdict.rules:
        assert f"{rule} is {value:.4g}" in verdict
    assert [frame for frame, _, _ in findings] == [1] * len(report.findings)


def test_a_file_of_gold_joins_a_video_by_its_name_and_gets_one_issue_a_track(watch, cvat, save):
    boxes = "".join(
        f'<box frame="{frame}" outside="0" xtl="10" ytl="10" xbr="110" ybr="110"/>'
        for frame in range(0, 20, 2)
    )
    meta = (
        "<name>gold</name><size>10</size><mode>interpolation</mode><source>street.mp4</source>"
        "<frame_filter>step=2</frame_filter>"
    )
    xml = f'<meta><task>{meta}</task></meta><track id="0" label="car">{boxes}</track>'
    gold = save("gold.xml", f"<annotations><version>1.1</version>{xml}</annotations>")
    street, other = (cvat.add_task(video=name, step=2) for name in ("street.mp4", "harbour.mp4"))
    right = cvat.add_job(street, range(5), [track(CAR, keyframe(0, LEFT))])
    empty, unrelated = cvat.add_job(street, range(5, 10), []), cvat.add_job(other, range(5), [])
    totals = watch.once("--gold", gold, "--open-issues")
    assert totals["annotators"]["ann"] == {"passed": 1, "failed": 1, "tp": 5, "fp": 0, "fn": 5}
    assert [len(cvat.threads(job)) for job in (right, empty, unrelated)] == [1, 2, 0]
    assert cvat.threads(empty)[1][0] == 5
