import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from boxscore.core.vocabulary import FINDING_KINDS
from tests.qa.scenes import set_of

IMAGES = ["a", "b", "c"]

# So few places and sizes that ties, twins and piles are common.
corner, side = st.integers(0, 3), st.integers(1, 4)
upright = st.tuples(corner, corner, side, side, st.just(0))
turned = st.tuples(corner, corner, side, side, st.sampled_from([0, 30, 90]))
flawed = st.tuples(corner, corner, st.sampled_from([0, -1, np.nan]), side, st.just(0))


def rows_of(boxes, min_size=0):
    row = st.tuples(st.sampled_from(IMAGES), st.sampled_from("xy"), boxes)
    rows = st.lists(row, min_size=min_size, max_size=25)
    return rows.map(lambda rows: [(*row, id) for id, row in enumerate(rows)])


@settings(max_examples=60)
@given(rows=rows_of(upright, 1) | rows_of(turned, 1), iou=st.sampled_from([0.1, 0.5, 1]))
def test_a_set_matches_itself(local, rows, iou):
    report = local.compare(set_of(rows, "cxcywhr"), set_of(rows, "cxcywhr"), iou=iou)
    assert (report.tp, report.f1, report.mean_iou) == (len(rows), 1, 1)
    assert report.findings == report.hints == []


@settings(max_examples=100)
@given(data=st.data(), boxes=st.sampled_from([upright, upright | flawed, turned | flawed]))
def test_order_does_not_matter(local, data, boxes):
    sides = [data.draw(rows_of(boxes)) for _ in range(2)]

    def compare(arrange):
        return local.compare(
            *(set_of(arrange(rows), "cxcywhr", all_images=arrange(IMAGES)) for rows in sides)
        )

    ordered, shuffled = compare(list), compare(lambda items: data.draw(st.permutations(items)))
    assert list(shuffled.findings) == list(ordered.findings)
    assert shuffled.as_dict() == ordered.as_dict()


def candidates_for(mistake, x, w, h):
    """The labels and xywh boxes that make one mistake of a car at (x, 0)."""
    right = ("car", (x, 0, w, h))
    return {
        None: [right],
        "reference_duplicate": [right],
        "missing": [],
        "extra": [right, ("car", (x, 500, w, h))],
        "wrong_label": [("bus", (x, 0, w, h))],
        "misplaced": [("car", (x + w / 2, 0, w, h))],
        "duplicate": [right, ("car", (x, 0, w, 0.8 * h))],
        "loose": [("car", (x, 0, w, 0.6 * h))],
        "invalid": [right, ("car", (x, 0, 0, h))],
    }[mistake]


length = st.floats(1, 200)
mistakes = [None, *(kind for kind in FINDING_KINDS if kind != "wrong_attribute")]
plans = st.tuples(st.sampled_from(IMAGES), st.sampled_from(mistakes), length, length)


@settings(max_examples=60)
@given(plans=st.lists(plans, min_size=1, max_size=20))
def test_each_planted_mistake_is_one_finding(local, plans):
    reference, candidate, planted = [], [], []
    for id, (image, mistake, w, h) in enumerate(plans):
        copies = 2 if mistake == "reference_duplicate" else 1
        reference += [(image, "car", (1000 * id, 0, w, h), id)] * copies
        candidate += [(image, *one, id) for one in candidates_for(mistake, 1000 * id, w, h)]
        planted += [(id, image, mistake)] if mistake else []
    report = local.compare(set_of(reference, "xywh"), set_of(candidate, "xywh"))
    found = [(f.reference_id or f.candidate_id or 0, f.image, f.kind) for f in report.findings]
    assert sorted(found) == planted
