"""Attributes, criteria and annotators' habits."""

import numpy as np
import pytest

from boxscore import AnnotationSet
from tests.qa.report.html.reviewer import column, listed
from tests.qa.scenes import scattered, set_of


def advice(page):
    return page.locator(".advice:visible").all_inner_texts()


def test_attributes_are_scored_for_each_annotator_and_lead_to_their_findings(show, local, save):
    def sheet(name, colours, people):
        rows = [
            f"{at},car,0,0,9,9,{colour},{who}"
            for at, (colour, who) in enumerate(zip(colours, people, strict=True))
        ]
        return save(name, "\n".join(["image,label,x1,y1,x2,y2,attributes.colour,annotator", *rows]))

    gold = sheet("gold.csv", ["red", "red", "red", "blue", "blue"], ["lead"] * 5)
    team = sheet("team.csv", ["pink", "pink", "pink", "", "blue"], ["ann", "ann", *["bob"] * 3])
    page = show(local.compare(gold, team, by="annotator"))
    assert page.inner_text("[aria-label=Attributes] tbody").split() == ["colour", "0.200", "5", "4"]
    assert column(page, "Confused values", 3) == ["pink", "no value"]
    assert column(page, "Attributes by annotator", 3) == ["0.000", "0.333"]
    page.click("[aria-label='Confused values'] >> text=pink")
    assert advice(page) == ["Change “colour” from “pink” to “red”."] * 3
    assert "wrong attribute: colour of this car" in listed(page)[0]
    page.click("[aria-label='Attributes by annotator'] >> text=bob")
    assert advice(page)[1:] == ["Set “colour” to “blue”. It has no value."]


def test_the_criteria_are_listed_and_a_loose_box_is_explained_in_pixels(show, local):
    sets = [
        set_of([("a", "bus", (left, 0, 400, 100)), ("b", "car", (left / 4, 0, 400, 100))])
        for left in (0, 25)
    ]
    page = show(local.compare(*sets, edge_tolerance=3))
    assert "with an edge more than 3 px off" in page.inner_text("#kinds [data-kind=loose]")
    assert "an edge is 25 px off, and 3 px is allowed" in listed(page)[0]
    own = {"car": {"edge_tolerance": 6.2, "iou": 0.7}}
    page = show(local.compare(*sets, edge_tolerance=3, min_size=8, per_class=own))
    assert page.locator("[aria-label=Criteria] tbody tr").all_inner_texts() == [
        "any other class\t0.5\t3\t8",
        "car\t0.7\t6.2\t8",
    ]
    assert "an edge is 6.25 px off, and 6.2 px is allowed" in listed(page)[1]
    assert show(local.compare(*sets)).locator("[aria-label=Criteria]").count() == 0


@pytest.mark.parametrize("command", ["compare", "agree", "merge"])
def test_an_annotator_who_draws_too_large_has_examples(show, local, save, command):
    images, labels, boxes = scattered(images=10, per_image=1)
    margins = np.tile(boxes[:, 2:] - boxes[:, :2], 2) * (-0.05, -0.05, 0.05, 0.05)
    rows = [
        ",".join(map(str, [image, label, *box, who]))
        for who, drawn in {"ann": boxes, "bob": boxes, "cy": boxes, "di": boxes + margins}.items()
        for image, label, box in zip(images, labels, drawn, strict=True)
    ]
    team = save("team.csv", "\n".join(["image,label,x1,y1,x2,y2,annotator", *rows]))
    gold = AnnotationSet.from_arrays(images, labels, boxes, format="xyxy")
    is_compared = command == "compare"
    page = show(
        local.compare(gold, team, by="annotator") if is_compared else getattr(local, command)(team)
    )
    assert listed(page) == []
    for link in ("text='di'", "text=too large"):
        page.click(f"[aria-label^=Annotators] td >> {link}")
        assert page.inner_text("#status").startswith("6 examples of how di draws")
        assert all(one.startswith("di drew this box") for one in advice(page))
        assert not is_compared or set(advice(page)) == {"di drew this box 10% too large."}
        assert page.locator("article:visible g[data-kind] path").count() == 12
