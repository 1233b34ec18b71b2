"""What rules on attributes and tracks mean for one job, which may lack what they name."""

import pytest

from tests.watch.cvat import CAR, keyframe, shape, track

BOX, ELSEWHERE = [10, 10, 110, 110], [300, 10, 400, 110]
WHOLE = [track(CAR, keyframe(0, BOX))]
SPLIT = [
    track(CAR, keyframe(0, BOX), keyframe(3, BOX, outside=True)),
    track(CAR, keyframe(3, BOX)),
]


def car(colour, points=BOX):
    return shape(CAR, 0, points, attributes=[{"spec_id": 5, "value": colour}])


@pytest.fixture
def verdicts(watch, cvat):
    """Scores several jobs against one gold, and returns the text of each verdict."""

    def score(gold, jobs, *rules, video=None):
        task = cvat.add_task(video=video)
        cvat.add_truth(task, range(6), gold)
        ids = [cvat.add_job(task, range(6), drawn) for drawn in jobs]
        watch.once(*(f"--require={rule}" for rule in rules), status=1)
        return [cvat.threads(id)[0][2][0].removeprefix("boxscore verdict: ") for id in ids]

    return score


def test_an_attribute_that_is_not_filled_in_never_passes(verdicts):
    unfilled = [[shape(CAR, 0, BOX)], [car("")], [car("__undefined__")], [car("Unspecified")]]
    unmatched = [[], [car("red", ELSEWHERE)]]
    assert verdicts(
        [car("red")], [[car("red")], *unfilled, *unmatched], "attributes.colour>=1"
    ) == [
        "passed",
        *["failed (attributes.colour>=1 is 0)"] * 4,
        *["failed (attributes.colour>=1 is undefined)"] * 2,
    ]


def test_rules_on_tracks_judge_only_the_classes_that_a_job_has(verdicts):
    rules = "car:idf1>=0.9", "id_switch<=0", "bus:idf1>=0.9", "bus:switches<=0"
    assert verdicts(WHOLE, [WHOLE, SPLIT, []], *rules, video="street.mp4") == [
        "passed",
        "failed (car:idf1>=0.9 is 0.5, id_switch<=0 is 1)",
        "failed (car:idf1>=0.9 is undefined, id_switch<=0 is undefined)",
    ]


@pytest.mark.parametrize("rule", ["idf1>=0.9", "id_switch<=0"])
def test_a_job_is_neither_rejected_nor_accepted_for_gold_without_tracks(watch, cvat, rule):
    task = cvat.add_task()
    cvat.add_truth(task, range(1), [car("red")])
    cvat.add_job(task, range(1), [car("red")])
    totals = watch.once(f"--require={rule}", "--accept", "--reject", status=1)
    assert (totals["tasks"]["unreadable"], totals["written"]) == (1, 0)
    assert f"the gold has no tracks, which '{rule}' needs" in totals["log"]
