"""`agree` compares attributes, and `merge` votes on them."""

import json
from collections import Counter

import numpy as np
import pytest

from boxscore import InvalidRequestError, read
from boxscore.qa.alignment.pooling import pairs
from boxscore.qa.report import ranking
from tests.qa.scenes import run, set_of


def work(labels=None, **attributes):
    """One annotator's boxes, which everyone draws alike, with a list of values for each name."""
    count = len(labels or next(iter(attributes.values())))
    rows = [
        (f"{at // 4}", label, (20 * at, 0, 20 * at + 9, 9))
        for at, label in enumerate(labels or ["car"] * count)
    ]
    return set_of(rows, attributes=attributes)


def values_of(merged, name):
    return list(merged.annotations.attributes[name])


def random_team(seed, people=4, count=40):
    random = np.random.default_rng(seed)
    choices = np.array(["red", "Red", "blue", "green", None], object)
    return {f"p{at}": random.choice(choices, count).tolist() for at in range(people)}


def test_agreement_in_each_pair_and_overall(client):
    agreement = client.agree(
        {
            "x": work(colour=["red", "red", "blue", None], parked=[True, False, True, False]),
            "y": work(Colour=["RED", "blue", "red", None], parked=["1", "0", "yes", "no"]),
            "z": work(colour=["red", "red", None, None]),
        }
    )
    assert [one.attributes["Colour"][:2] for one in agreement.pairs] == [(3, 1), (3, 2), (3, 1)]
    assert agreement.pairs[0].attributes["Colour"].confusions == [("red", "blue", 2)]
    assert [one.attributes["parked"].accuracy for one in agreement.pairs] == [1, None, None]
    assert {name: one[:2] for name, one in agreement.attributes.items()} == {
        "Colour": (9, 4),
        "parked": (4, 4),
    }
    assert agreement.overall.f1 == 1
    assert [(one.image, one.attribute_differences) for one in agreement.disputes] == [("0", 5)]
    (note,) = agreement.notes
    assert "only some annotators have: parked." in note
    assert note.endswith(": z.")


@pytest.mark.parametrize("seed", range(3))
def test_no_order_or_batch_changes_anything(local, monkeypatch, seed):
    team = {name: work(colour=values) for name, values in random_team(seed).items()}
    expected, merged = local.agree(team), local.merge(team)
    monkeypatch.setattr(pairs, "BOXES_AT_A_TIME", 20)
    monkeypatch.setattr(ranking, "PAIRS_AT_A_TIME", 50)
    backwards = dict(reversed(team.items()))
    agreement = local.agree(backwards)
    assert (agreement.attributes, agreement.ranking) == (expected.attributes, expected.ranking)
    assert {(one.second, one.first): one.attributes for one in agreement.pairs} == {
        one[:2]: one.attributes for one in expected.pairs
    }
    again = local.merge(backwards)
    assert values_of(again, "colour") == values_of(merged, "colour")
    assert again.disputes == merged.disputes


@pytest.mark.parametrize("seed", range(3))
def test_the_vote_equals_a_plain_count(local, seed):
    team = random_team(seed)
    merged = local.merge({name: work(colour=values) for name, values in team.items()})
    disputes = {one.id: one for one in merged.disputes}
    boxes = merged.annotations
    for id, left, value in zip(
        boxes.ids, boxes.boxes[:, 0], values_of(merged, "colour"), strict=True
    ):
        given = [values[int(left) // 20] for values in team.values()]
        votes = Counter(one.lower() for one in given if one)
        assert value in given
        assert votes[value and value.lower()] == max(votes.values(), default=0)
        assert (id in disputes) == (len(votes) > 1)
        if id in disputes:
            named = {text.lower(): count for text, count in disputes[id].values.items()}
            assert (disputes[id].attribute, named) == ("colour", votes)
            assert next(iter(named)) == value.lower()


def test_a_file_without_the_attribute_does_not_vote(client):
    merged = client.merge([work(parked=[True, None]), work(["car"] * 2), work(["car"] * 2)])
    assert (values_of(merged, "parked"), len(merged.disputes)) == ([True, None], 0)
    assert merged.as_dict()["lost"] == {}


def test_a_flag_that_is_not_set_votes_no(local):
    sparse = work(parked=[True, None, None])
    merged = local.merge([sparse, sparse, work(parked=[True, True, None])])
    assert values_of(merged, "parked") == [True, None, None]
    assert [one.values for one in merged.disputes] == [{"no": 2, "true": 1}]
    assert local.agree([sparse, sparse]).attributes["parked"][:2] == (1, 1)
    merged = local.merge([sparse, sparse, work(parked=[True, True, False])])
    assert values_of(merged, "parked") == [True, False, False]


def test_a_tools_word_for_no_value_does_not_vote(local):
    blank = work(pose=["Unspecified"] * 2)
    merged = local.merge([blank, blank, work(pose=["Left", "Unspecified"])])
    assert (values_of(merged, "pose"), len(merged.disputes)) == (["Left", None], 0)


def test_a_value_of_a_class_that_lost_is_not_given_to_the_winner(local):
    cars = work(["car", "person"], age=[None, "adult"])
    merged = local.merge([cars, cars, work(["person"] * 2, age=["child", "adult"])])
    assert values_of(merged, "age") == [None, "adult"]
    assert merged.as_dict()["lost"] == {"attributes.age": 1}


def test_what_is_not_chosen_is_counted_as_lost(local):
    team = [work(colour=["red"], size=[3], z_order=[1])] * 2
    for choice, kept in ((None, {"colour", "size"}), ("z_order", {"z_order"}), ("none", set())):
        merged = local.merge(team, attributes=choice)
        assert set(merged.annotations.attributes) == kept
        assert set(local.agree(team, attributes=choice).attributes) == kept
        others = {"colour", "size", "z_order"} - kept
        assert merged.as_dict()["lost"] == {f"attributes.{name}": 2 for name in others}
    for job in (local.agree, local.merge):
        with pytest.raises(InvalidRequestError, match="did you mean 'colour'"):
            job(team, attributes="color")


def test_scorecards_blame_the_one_who_differs(client):
    right = work(colour=["red"] * 4)
    team = {"x": right, "y": right, "z": work(colour=["red", "blue", "blue", None])}
    team["w"] = work(["car"] * 4)
    for cards in (client.merge(team).annotators, client.agree(team).ranking):
        found = {one.name: (one.attributes["colour"].accuracy, one.typical) for one in cards}
        assert found == {
            "x": (1, None),
            "y": (1, None),
            "z": (0.25, "gets attributes wrong"),
            "w": (None, None),
        }


def test_the_commands_and_their_pages(save, tmp_path):
    rows = [
        f"a,{who},car,0,0,9,9,{colour}"
        for who, colour in zip("xyz", ["red", "red", "blue"], strict=True)
    ]
    team = save(
        "team.csv", "\n".join(["image,annotator,label,x1,y1,x2,y2,attributes.colour", *rows])
    )
    page = tmp_path / "page.html"
    sentence = "“colour” is “red” for x, y (2 votes). “colour” is “blue” for z (1 vote)."

    summary = json.loads(run("agree", team, "--json", "--html", page).stdout)
    assert summary["attributes"]["colour"]["accuracy"] == 1 / 3
    assert [one["attributes"]["colour"]["agreed"] for one in summary["pairs"]] == [1, 0, 0]
    assert sentence in page.read_text()
    assert "red as blue (2)" in run("agree", team).stdout
    assert (
        json.loads(run("agree", team, "--json", "--attributes", "none").stdout)["attributes"] == {}
    )

    printed = run("merge", team, "-o", tmp_path / "m.json", "--html", page).stdout
    assert "colour: red (2), blue (1)" in printed
    assert f"{sentence} Accept to change colour to blue." in page.read_text()
    assert list(read(tmp_path / "m.json").attributes["colour"]) == ["red"]
