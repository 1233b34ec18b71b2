"""`agree` and `merge` follow a written spec, and treat all annotators alike in doing so."""

import json
from itertools import permutations

import numpy as np
import pytest

from boxscore.errors import InvalidRequestError, UnknownSizeError
from tests.qa.scenes import SAMPLE, run, set_of

CAR, REGION = ("car", (0, 0, 100, 100)), ("ignore", (200, 0, 400, 200))
INSIDE, TINY = ("car", (250, 50, 300, 100)), ("car", (500, 0, 504, 4))


def drawn(*works):
    """Each annotator's (label, box) pairs on one image."""
    return [set_of([("a", *one) for one in work], all_images=["a"]) for work in works]


def f1_in_any_order(client, sets, **spec):
    (f1,) = {client.agree(list(order), **spec).overall.f1 for order in permutations(sets)}
    return f1


def test_a_class_has_its_own_iou(client):
    sets = drawn(*([("car", (x, 0, x + 100, 50)), ("bus", (x, 90, x + 100, 140))] for x in (0, 20)))
    strict = {"per_class": {"car": {"iou": 0.7}}}
    assert (f1_in_any_order(client, sets), f1_in_any_order(client, sets, **strict)) == (1, 0.5)
    merged = client.merge(sets, **strict)
    assert (len(merged.annotations), [one.tally.f1 for one in merged.annotators]) == (2, [0.5] * 2)


def test_boxes_that_match_at_a_low_iou_are_one_object(local):
    lenient = {"per_class": {"pole": {"iou": 0.1}}}
    for labels, count in ((("pole", "pole"), 1), (("car", "car"), 2), (("pole", "car"), 2)):
        sets = drawn([(labels[0], (0, 0, 10, 90))], [(labels[1], (7, 0, 17, 90))])
        assert len(local.merge(sets, **lenient).annotations) == count


def test_tiny_boxes_within_the_tolerance_are_one_object(client):
    sets = drawn(*([("ball", (x, 0, x + 2, 2))] for x in (10, 13, 16)))
    assert len(client.merge(sets, min_votes=1).annotations) == 3
    for spec in ({"edge_tolerance": 3}, {"per_class": {"ball": {"edge_tolerance": 3}}}):
        assert client.merge(sets, **spec).annotations.boxes.tolist() == [[13, 0, 15, 2]]
        assert f1_in_any_order(client, sets, **spec) == pytest.approx(2 / 3)


def test_the_tolerance_joins_two_classes_but_not_one_annotators_boxes(local):
    left, right = (10, 0, 12, 2), (13, 0, 15, 2)
    sets = drawn([("ball", left)], [("egg", right)])
    assert [one.kind for one in local.merge(sets, edge_tolerance=3).disputes] == ["label"]
    assert len(local.merge(sets, per_class={"ball": {"edge_tolerance": 3}}).annotations) == 2
    merged = local.merge(drawn(*[[("ball", left), ("ball", right)]] * 2), edge_tolerance=3)
    assert merged.annotations.boxes.tolist() == [list(left), list(right)]


def test_either_annotators_region_and_the_minimum_size_excuse_a_box(client):
    spec = {"min_size": 8, "ignore_classes": "ignore"}
    for sets in (
        drawn([CAR, REGION], [CAR, INSIDE, TINY]),
        drawn([CAR, REGION, INSIDE, TINY], [CAR]),
    ):
        assert f1_in_any_order(client, sets, **spec) == 1
        agreement = client.agree(sets, **spec)
        assert not agreement.disputes
        assert "Ignored 2 unmatched boxes under min_size or in a region" in agreement.notes[-1]
    assert f1_in_any_order(client, drawn([CAR, TINY, TINY], [CAR, TINY]), min_size=8) == 1


def test_the_spec_takes_no_box_from_a_merge(client):
    sets = drawn([CAR, REGION, TINY, INSIDE], [CAR, REGION, TINY], [CAR, REGION])
    plain, merged = client.merge(sets), client.merge(sets, min_size=8, ignore_classes="ignore")
    assert np.array_equal(merged.annotations.boxes, plain.annotations.boxes)
    assert (len(merged.annotations), len(plain.disputes), len(merged.disputes)) == (3, 2, 0)
    assert merged.notes[-1].endswith("The vote kept 1 and dropped 1.")
    assert merged.as_dict()["lost"] == {"dropped box that the spec excuses": 1}
    assert [one.tally.f1 for one in merged.annotators] == [1, 1, 1]


def test_a_region_that_loses_the_vote_excuses_nothing_in_a_merge(local):
    merged = local.merge(drawn([REGION], [INSIDE], [INSIDE]), ignore_classes="ignore")
    assert {one.label: one.kind for one in merged.disputes} == {
        "ignore": "dropped",
        "car": "overlooked",
    }
    assert merged.annotators[0].tally.fn == 1


def test_a_file_without_classes_gets_no_classes_criteria(local, save):
    plain = save("plain.csv", "image,x1,y1,x2,y2\na,20,0,120,100\na,250,50,300,100\n")
    sets = [plain, *drawn([CAR, ("area", REGION[1])])]
    spec = {"ignore_classes": "area", "per_class": {"car": {"iou": 0.9}}}
    assert local.agree(sets, **spec).overall.f1 == 1


@pytest.mark.parametrize("seed", range(4))
def test_no_order_changes_anything_under_a_spec(local, seed):
    random = np.random.default_rng(seed)
    works = []
    for _ in range(3):
        corners, sides = random.integers(0, 14, (25, 2)), random.integers(0, 9, (25, 2))
        labels = random.choice(["car", "bus", "ignore"], 25, p=[0.5, 0.4, 0.1])
        works.append(list(zip(labels, np.hstack([corners, corners + sides]), strict=True)))
    team = list(zip("xyz", drawn(*works), strict=True))
    spec = {"edge_tolerance": 2, "min_size": 3, "ignore_classes": "ignore"}
    spec["per_class"] = {"bus": {"iou": 0.2, "edge_tolerance": 1}}
    forwards, backwards = (local.agree(dict(one), **spec) for one in (team, team[::-1]))
    assert {one[:2]: (one.tally.tp, one.tally.fp, one.tally.fn) for one in forwards.pairs} == {
        one[1::-1]: (one.tally.tp, one.tally.fn, one.tally.fp) for one in backwards.pairs
    }
    merged = [local.merge(dict(one), **spec) for one in (team, team[::-1])]
    assert merged[0].annotations.boxes.tolist() == merged[1].annotations.boxes.tolist()
    assert (merged[0].disputes, merged[0].annotators) == (merged[1].disputes, merged[1].annotators)


def test_criteria_that_cannot_apply_are_refused(local):
    for job in (local.agree, local.merge):
        with pytest.raises(UnknownSizeError, match="in pixels"):
            job([SAMPLE / "vendor"] * 2, min_size=8)
        with pytest.raises(InvalidRequestError, match="did you mean 'car'"):
            job(drawn([CAR], [CAR]), per_class={"Car": {"iou": 0.7}})


def coloured(**colours):
    return {
        name: set_of([("a", *CAR)], attributes={"colour": [colour]} if colour else None)
        for name, colour in colours.items()
    }


def test_rules_hold_for_every_pair_that_shares_an_image(client):
    team = coloured(x="red", y="red", z=None) | {"w": set_of([("b", *CAR)])}
    agreement = client.agree(team, require=["mean_iou>=0.9", "attributes.Colour>=0.9"])
    assert [(rule, value) for rule, value, passed in agreement.verdict().rules if not passed] == [
        ("x with z: attributes.Colour>=0.9", None),
        ("y with z: attributes.Colour>=0.9", None),
    ]
    assert (len(agreement.verdict().rules), len(agreement.verdict(0.5).rules)) == (6, 9)
    assert client.agree(team).verdict(1).passed
    (ruling,) = client.agree(drawn([CAR], [TINY]), require="unmatched<=1").verdict().rules
    assert ruling[1:] == (2, False)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("recall>=0.9", "use one of unmatched, f1, mean_iou, attributes.NAME"),
        ("car:f1>=0.9", "names a class"),
        ("attributes.color>=0.9", "did you mean 'colour'"),
        ("f1", "is not like"),
    ],
)
def test_a_bad_rule(local, rule, message):
    with pytest.raises(InvalidRequestError, match=message):
        local.agree(coloured(x="red", y="red"), require=rule)


def test_no_verdict_without_a_rule(local):
    with pytest.raises(InvalidRequestError, match="no rule"):
        local.agree(drawn([CAR], [CAR])).verdict()
    with pytest.raises(InvalidRequestError, match="merge tests no rules"):
        local.merge(drawn([CAR], [CAR]), require="f1>=0.9")


def test_one_spec_serves_both_commands(local, save, tmp_path):
    team = SAMPLE / "team.csv"
    spec = save("spec.toml", 'require = ["f1>=0.9", "recall>=0.95", "car:f1>=0.99"]')
    result = run("agree", team, "--spec", spec, "--json")
    summary = json.loads(result.stdout)
    assert (result.exit_code, summary) == (1, local.agree(team, spec=spec).as_dict())
    assert [one["passed"] for one in summary["verdict"]["rules"]] == [False, True, False]
    assert [note.rpartition(": ")[2] for note in summary["notes"]] == [
        "recall>=0.95.",
        "car:f1>=0.99.",
    ]
    assert "FAILED 2 of 3" in run("agree", team, "--spec", spec).stdout
    assert run("agree", team, "--spec", spec, "--require", "mean_iou>0.5").exit_code == 0

    result = run("merge", team, "-o", tmp_path / "m.json", "--spec", spec, "--json")
    (note,) = json.loads(result.stdout)["notes"]
    assert (result.exit_code, "not tested" in note) == (0, True)
    assert note.endswith("f1>=0.9, recall>=0.95, car:f1>=0.99.")
