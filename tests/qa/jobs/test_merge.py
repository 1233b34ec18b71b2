import csv
import json
from itertools import combinations

import numpy as np
import pytest
from pycocotools.coco import COCO

from boxscore import AnnotationSet, InvalidRequestError, read
from boxscore.core.results import SparseScores
from boxscore.qa.report import ranking
from boxscore.qa.scoring.consensus import fusion, objects
from boxscore.qa.scoring.consensus.linkage import LOWEST_LINK, link
from tests.qa.scenes import SAMPLE, jittered, run, scattered, set_of, write_coco

TEAM = SAMPLE / "team.csv"
BOX, ELSEWHERE = (0.1, 0, 10.3, 10), (50, 50, 60, 60)


def rows_of(annotations):
    columns = (
        annotations.image,
        annotations.label,
        annotations.boxes.tolist(),
        annotations.confidence,
    )
    return [
        (annotations.images[image], annotations.classes[label], tuple(box), share)
        for image, label, box, share in zip(*columns, strict=True)
    ]


def drawn(*works, format="xyxy"):
    """Each annotator's (label, box) pairs on one image."""
    return [set_of([("a", *one) for one in work], format, all_images=["a"]) for work in works]


def simulated(people, seed=0, rounded=False):
    """The truth, and the rows of annotators who are the worse, the higher their number."""
    image, label, boxes = scattered(30, seed=seed)
    random, works = np.random.default_rng(seed), []
    for person in range(people):
        own, kept = (
            jittered(boxes, 0.02 + 0.015 * person, person),
            random.random(len(boxes)) > 0.05 * person,
        )
        own = (own / 10).round() * 10 if rounded else own
        works.append(list(zip(image[kept], label[kept], own[kept], strict=True)))
    return AnnotationSet.from_arrays(image, label, boxes, format="xyxy"), works


def test_votes_labels_and_disputes(client):
    merged = client.merge(
        dict(
            zip(
                "xyz",
                drawn([("car", BOX), ("bus", ELSEWHERE)], [("van", BOX)], [("car", BOX)]),
                strict=True,
            )
        )
    )
    assert rows_of(merged.annotations) == [("a", "car", BOX, 1)]
    assert sorted(one[:8] for one in merged.disputes) == [
        ("a", "dropped", None, "bus", ELSEWHERE, 1, 3, {"x": "bus"}),
        ("a", "label", 1, "car", BOX, 3, 3, {"x": "car", "y": "van", "z": "car"}),
    ]
    assert [(one.name, one.tally.f1) for one in merged.annotators] == [
        ("y", 0),
        ("x", 2 / 3),
        ("z", 1),
    ]


@pytest.mark.parametrize(
    ("keywords", "shares"),
    [
        ({}, [1, 0.6, 0.4]),
        ({"min_votes": 1}, [1, 0.6, 0.4, 0.2]),
        ({"min_votes": 3}, [1, 0.6]),
        ({"min_share": 0.6}, [1, 0.6]),
        ({"min_share": 0.2, "min_votes": 4}, [1]),
        ({"min_votes": 6}, []),
    ],
)
def test_what_is_kept(local, keywords, shares):
    boxes = [("car", (20 * at, 0, 20 * at + 9, 9)) for at in range(4)]
    merged = local.merge(drawn(boxes, boxes[:3], boxes[:2], boxes[:1], boxes[:1]), **keywords)
    assert merged.annotations.confidence.tolist() == shares


def test_only_those_who_did_an_image_vote_on_it(local):
    sets = [set_of([(name, "car", BOX) for name in names]) for names in ("ab", "a", "ac")]
    merged = local.merge(sets)
    assert rows_of(merged.annotations) == [(name, "car", BOX, 1) for name in "abc"]
    assert merged.notes == [
        "Too few annotators for a vote worked on 2 images, whose boxes were kept as drawn."
    ]
    assert [one.images for one in merged.annotators] == [1, 1, 1]


def test_an_annotators_two_boxes_are_never_one_object(local):
    both = [("person", (0, 0, 10, 10)), ("person", (2, 0, 12, 10))]
    assert [row[2] for row in rows_of(local.merge(drawn(both, both, both[:1])).annotations)] == [
        box for _, box in both
    ]
    merged = local.merge(drawn([both[0], both[0], ("person", (5, 5, 5, 5))], both[:1]))
    assert (len(merged.annotations), len(merged.notes)) == (1, 2)
    apart = local.merge(drawn([("rider", (0, 0, 10, 10))], [("horse", (0, 4, 10, 14))]))
    assert len(apart.annotations) == 2


def test_one_who_draws_an_object_twice_does_not_make_two_of_it(local):
    left, right = ("car", (0, 0, 100, 100)), ("car", (10, 0, 110, 100))
    merged = local.merge(drawn([left, right], [left], [right]))
    assert merged.annotations.confidence.tolist() == [1]
    assert [(one.kind, one.votes) for one in merged.disputes] == [("dropped", 1)]


def test_a_crowd_stays_one(local):
    sets = [set_of([("a", "car", BOX)] * 2, crowd=[True, False])] * 2
    assert sorted(local.merge(sets).annotations.crowd) == [False, True]


def test_linkage_equals_joining_the_best_two_at_a_time():
    random = np.random.default_rng(0)
    for _ in range(50):
        seat = random.choice([0, 1, 2, 3, 63, 64, 65, 130], 14)
        scores = np.triu(random.random((14, 14)) * (random.random((14, 14)) < 0.6), 1)
        groups = [[at] for at in range(14)]
        while links := [
            ((scores + scores.T)[np.ix_(one, other)].mean(), one, other)
            for one, other in combinations(groups, 2)
            if not set(seat[one]) & set(seat[other])
        ]:
            best, one, other = max(links)
            if best < LOWEST_LINK:
                break
            groups = [group for group in groups if group not in (one, other)] + [one + other]
        leaders = link(SparseScores(*scores.nonzero(), scores[scores > 0]), seat)
        assert {at: min(group) for group in groups for at in group} == dict(enumerate(leaders))


def test_the_merged_set_beats_its_best_annotator_and_the_worst_are_named(client, local):
    truth, works = simulated(5)
    sets = {str(at): set_of(rows) for at, rows in enumerate(works)}
    merged = client.merge(sets)
    best, ours = local.compare(truth, sets["0"]), local.compare(truth, merged.annotations)
    assert ours.f1 > 0.99
    assert ours.mean_iou > best.mean_iou
    assert [one.name for one in merged.annotators] == list("43210")
    assert client.agree(sets).ranking == merged.annotators


def test_a_habit_is_blamed_on_the_one_who_has_it(local):
    typical = {one.name: one.typical for one in local.merge(TEAM).annotators}
    assert typical == {
        "hasty": "misses objects",
        "roomy": "draws boxes 14% too large",
        "careful": None,
    }


@pytest.mark.parametrize("seed", range(5))
def test_no_order_changes_anything_even_among_ties(local, seed):
    _, works = simulated(4, seed, rounded=True)
    random = np.random.default_rng(seed)
    shuffled = [[rows[at] for at in random.permutation(len(rows))] for rows in works]
    expected = local.merge({str(at): set_of(rows) for at, rows in enumerate(works)})
    nameless = local.merge([set_of(rows) for rows in shuffled[::-1]])
    assert rows_of(nameless.annotations) == rows_of(expected.annotations)
    people = [str(at) for at, rows in enumerate(shuffled) for _ in rows]
    together = local.merge(
        set_of([row for rows in shuffled for row in rows][::-1], annotators=people[::-1])
    )
    assert together.as_dict(None) == expected.as_dict(None)


def test_batches_change_nothing(local, monkeypatch):
    sets = [set_of(rows) for rows in simulated(4)[1]]
    expected, steps = local.merge(sets).as_dict(None), []
    monkeypatch.setattr(objects, "PAIRS_AT_A_TIME", 200)
    monkeypatch.setattr(fusion, "BOXES_AT_A_TIME", 50)
    assert local.merge(sets, progress=lambda *step: steps.append(step)).as_dict(None) == expected
    assert len(steps) > 5
    assert steps[-1][0] == steps[-1][1]


def test_rotated_boxes_merge_however_their_angle_is_written(local, tmp_path):
    spellings = [
        (50, 40, 80, 20, 88),
        (50, 40, 80, 20, -88),
        (50, 40, 20, 80, 0),
        (51, 40, 80, 22, 270),
    ]
    for boxes, expected in (
        (spellings, (50, 40, 80, 20, 90)),
        (
            [(50, 40, 80, 20, 30), (50, 40, 20, 80, 122), (50, 40, 80, 20, -146)],
            (50, 40, 80, 20, 32),
        ),
    ):
        merged = local.merge(drawn(*([("ship", box)] for box in boxes), format="cxcywhr"))
        merged.annotations.write(tmp_path / "m.json")
        report = local.compare(set_of([("a", "ship", expected)], "cxcywhr"), tmp_path / "m.json")
        assert (report.f1, report.mean_iou) == (1, pytest.approx(1, abs=1e-6))


def test_files_of_any_format_name_and_unit(local, save, tmp_path):
    coco = write_coco(tmp_path / "one.json", [("a.jpg", "car", [10, 10, 20, 20])])
    sized = json.loads(coco.read_text())
    sized["images"][0] |= {"width": 100, "height": 100}
    save("one.json", sized)
    save("yolo/classes.txt", "bus\ncar\n")
    yolo = save("yolo/a.txt", "1 0.2 0.2 0.2 0.2\n").parent
    plain = save("plain.csv", "image,x1,y1,x2,y2\nimages/a.png,10,10,30,30\nb.jpg,1,1,5,5\n")
    results = save("results.json", [{"image_id": 0, "category_id": 0, "bbox": [10, 10, 20, 20]}])
    for paths in ([coco, yolo, plain, results], [results, plain, yolo, coco]):
        merged = local.merge(paths)
        assert rows_of(merged.annotations) == [
            ("a.jpg", "car", pytest.approx((10, 10, 30, 30)), 1),
            ("b.jpg", "object", (1, 1, 5, 5), 1),
        ]
        assert {one.tally.f1 for one in merged.annotators} == {local.agree(paths).overall.f1} == {1}


def test_fractions_need_a_size_only_to_be_written(tmp_path):
    command = "merge", SAMPLE / "vendor", SAMPLE / "vendor", "-o", tmp_path / "m.json"
    result = run(*command)
    assert (result.exit_code, "--images" in result.stderr, list(tmp_path.iterdir())) == (
        2,
        True,
        [],
    )
    assert run(*command, "--images", SAMPLE / "images").exit_code == 0
    assert read(tmp_path / "m.json").sizes.tolist() == [[640, 480]] * 8


def test_nobody_drew_anything(local, tmp_path):
    merged = local.merge(drawn([], [], []))
    merged.annotations.write(tmp_path / "m.json")
    assert (len(read(tmp_path / "m.json")), merged.as_dict()["disputes"]) == (0, [])


def test_an_annotator_with_another_convention_gets_a_hint(local):
    image, label, boxes = scattered()
    sets = {
        name: AnnotationSet.from_arrays(image, label, boxes + shift, format="xyxy")
        for name, shift in {"x": 0, "y": 0, "z": 900}.items()
    }
    ((kind, message),) = local.merge(sets).hints
    assert (kind, "z as the candidate" in message) == ("offset", True)


def test_bad_options(local):
    for keywords in ({"min_votes": 0}, {"min_votes": 1.5}, {"min_share": 30}):
        with pytest.raises(InvalidRequestError, match="min_"):
            local.merge(TEAM, **keywords)


def test_the_command(tmp_path, server):
    team, out, disputes = tmp_path / "team.csv", tmp_path / "m.json", tmp_path / "d.csv"
    team.write_text(TEAM.read_text().replace("careful", "=careful"))
    result = run("merge", team, "-o", out, "--disputes", disputes, "--json")
    summary = json.loads(result.stdout)
    assert (summary["boxes"], summary["disputed"]) == (
        72,
        {"label": 6, "overlooked": 17, "dropped": 0, "attribute": 0},
    )
    assert len(COCO(out).getAnnIds()) == 72
    assert {round(one["score"], 2) for one in COCO(out).anns.values()} == {0.67, 1}
    with disputes.open(encoding="utf-8-sig") as file:
        assert [row["drawn_by"][:10] for row in csv.DictReader(file)] == ["'=careful:"] * 23
    embedded = out.read_bytes()
    assert (
        run("merge", team, "-o", out, "--json", "--server", server.address).stdout == result.stdout
    )
    assert out.read_bytes() == embedded
    assert "overwritten" in run("merge", out, team, "-o", out).stderr
    assert "does not say which format" in run("merge", team, "-o", tmp_path / "m.xlsx").stderr


def test_a_real_crowd(local, corpus, tmp_path):
    crowd, gold = corpus / "crowd/annotations.csv", read(corpus / "crowd/gold.csv")
    merged = local.merge(crowd).annotations
    assert np.mean([local.compare(gold, merged, iou=at / 20).f1 for at in range(10, 20)]) > 0.545
    for command in (
        ["merge", crowd, "-o", tmp_path / "m.json"],
        ["agree", crowd],
        ["inspect", crowd],
    ):
        assert len(run(*command).stdout.splitlines()) < 35


def test_a_thousand_annotators(local):
    people = np.arange(3000) % 1000
    team = set_of([(at // 3, "car", BOX) for at in range(3000)], annotators=people)
    agreement = local.agree(team)
    assert (len(agreement.ranking), len(agreement.pairs), agreement.overall.f1) == (1000, 2000, 1)


def test_a_models_results_still_fit_what_is_written(local, save, tmp_path):
    document = {
        "images": [{"id": 42, "file_name": "b.jpg"}, {"id": 0, "file_name": "a.jpg"}],
        "categories": [
            {"id": 0, "name": "things"},
            *(
                {"id": id, "name": name, "supercategory": "things"}
                for id, name in ((7, "bus"), (3, "car"))
            ),
        ],
        "annotations": [{"image_id": 42, "category_id": 7, "bbox": [0, 0, 9, 9]}],
    }
    gold, results = save("gold.json", document), save("results.json", document["annotations"])
    other = set_of([("b.jpg", "bus", (0, 0, 9, 9)), ("c.jpg", "van", BOX)])
    for annotations in (read(gold), local.merge([gold, other]).annotations):
        annotations.write(tmp_path / "out.json")
        written = read(tmp_path / "out.json")
        assert local.compare(written, results).tp == 1
        assert written.dataset.classes.has_root
    assert (written.image_ids.tolist(), written.class_ids) == ([0, 42, 43], [0, 3, 7, 8])


def test_a_class_that_one_file_alone_uses_is_noted(local):
    sets = dict(zip("xy", drawn([("car", BOX), ("road", ELSEWHERE)], [("car", BOX)]), strict=True))
    assert local.agree(sets).notes == local.merge(sets).notes == ["Classes only in x: road."]


def test_a_file_without_classes_beside_one_with_numbers(local, save):
    plain = save("plain.csv", "image,x1,y1,x2,y2\na,0,0,9,9\n")
    numbered = save("numbered.csv", "image,class_id,x1,y1,x2,y2\na,3,0,0,9,9\n")
    assert rows_of(local.merge([plain, numbered]).annotations) == [("a", "3", (0, 0, 9, 9), 1)]


def test_an_image_may_hold_more_than_one_request_does(client):
    corners = 20.0 * np.column_stack(np.divmod(np.arange(12_000), 100))
    work = AnnotationSet.from_arrays(
        ["a"] * 12_000, None, np.hstack([corners, corners + 9]), format="xyxy"
    )
    assert client.merge([work] * 3).annotations.confidence.tolist() == [1] * 12_000


def test_a_crowd_counts_alike_in_either_order(local):
    sets = [
        set_of([("a", "car", BOX), ("a", "car", ELSEWHERE)], crowd=[0, 1]),
        set_of([("a", "car", BOX)]),
    ]
    assert local.agree(sets).overall.f1 == local.agree(sets[::-1]).overall.f1 == 2 / 3


def test_no_order_changes_a_scorecard_of_rotated_boxes(local):
    random = np.random.default_rng(0)
    for _ in range(60):
        works = ([("ship", (50, 50, 60, 30, 30) + 4 * random.integers(-1, 2, 5))] for _ in range(5))
        named = list(zip("abcde", drawn(*works, format="cxcywhr"), strict=True))
        assert local.merge(dict(named)).annotators == local.merge(dict(named[::-1])).annotators


def test_a_hint_from_a_sample_of_a_large_set_says_so(local, monkeypatch):
    monkeypatch.setattr(ranking, "PAIRS_AT_A_TIME", 350)
    image, label, boxes = scattered()
    sets = [AnnotationSet.from_arrays(image, label, boxes + x, format="xyxy") for x in (0, 0, 900)]
    for job in (local.merge, local.agree):
        kind, message = job(sets).hints[0]
        assert (kind, "one image in 2:" in message) == ("offset", True)
