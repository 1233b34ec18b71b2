import asyncio
import csv
import pickle
import threading

import numpy as np
import pytest

from boxscore import AnnotationError, AnnotationSet, AsyncClient, Finding, InvalidRequestError
from tests.qa.scenes import PLANTED_IN_SAMPLE, SAMPLE, jittered, scattered, set_of

PATHS = SAMPLE / "gold.json", SAMPLE / "vendor"


@pytest.fixture(scope="module")
def report(local):
    return local.compare(*PATHS)


def test_every_client_finds_what_was_planted(client, report):
    assert client.compare(*PATHS) == report
    assert report.counts == PLANTED_IN_SAMPLE


def test_a_finding_carries_everything(local):
    reference = set_of([("a", "car", (0, 0, 16, 12), "gold-1")])
    candidate = set_of([("a", "car", (0, 0, 8, 6), 7)], confidences=[0.5])
    assert [one._replace(id=None) for one in local.compare(reference, candidate).findings] == [
        Finding(
            *("a", "misplaced", "car", "car", "gold-1", 7, (0, 0, 16, 12), (0, 0, 8, 6)),
            *(0.5, 0.25, 0.25, 0.1875, 0.1875, "poor", (0, 0, 8, 6)),
            candidate_image="a",
        )
    ]


def test_values_without_meaning_are_none(local):
    def absent(reference, candidate, **options):
        sets = (
            set_of([("a", "car", box) for box in boxes], confidences=[1] * len(boxes), **options)
            for boxes in (reference, candidate)
        )
        (finding,) = local.compare(*sets).findings
        names = " ".join(name for name, value in finding._asdict().items() if value is None)
        return names.partition(" attribute")[0].removesuffix(" cause annotator task suspicion")

    assert absent([(0, 0, 1, 1)], [(0, 0, 1, 0.6)], normalized=True) == "diou ciou move"
    assert absent([(0, 0, 9, 9, 20)], [(0, 0, 9, 6, 20)], format="cxcywhr") == "giou ciou move"
    assert absent([(0, 0, 1, 1)], []) == (
        "candidate_label candidate_id candidate_box confidence iou giou diou ciou grade move "
        "cause annotator candidate_image task suspicion"
    )


def test_findings_are_a_sequence(report):
    findings, listed = report.findings, list(report.findings)
    assert len(findings) == len(listed) == 15
    assert [findings[at] for at in range(-15, 15)] == listed * 2
    assert findings[2:9:3] == listed[2:9:3] != findings[:3]
    assert list(reversed(findings)) == listed[::-1]
    assert findings.index(listed[4]) == 4
    assert listed == sorted(listed, key=lambda finding: finding.image)
    with pytest.raises(IndexError):
        findings[15]


def test_findings_can_be_narrowed(report):
    findings = report.findings
    assert findings.where(kind="loose") == [f for f in findings if f.kind == "loose"]
    assert findings.where(label="sign", image="street-01.png") == [
        f
        for f in findings
        if f.image == "street-01.png" and "sign" in (f.reference_label, f.candidate_label)
    ]
    with pytest.raises(InvalidRequestError, match="no class is called 'sgin'; did you mean 'sign'"):
        findings.where(label="sgin")
    with pytest.raises(InvalidRequestError, match="no scored image"):
        findings.where(image="street-1.png")
    with pytest.raises(InvalidRequestError, match="wrong_label"):
        findings.where(kind="mislabelled")


def test_classes_confusions_and_worst_images(local):
    left, right = (0, 0, 10, 10), (20, 0, 30, 10)
    places = [(image, box) for image in "abc" for box in (left, right)]
    reference = [(image, "car", box) for image, box in places]
    labels = ["car", "van", "bus", "bus", "car", "car"]
    candidate = [(image, label, box) for (image, box), label in zip(places, labels, strict=True)]
    candidate[4:] = [("c", "car", (0, 0, 10, 6)), ("c", "car", (20, 0, 30, 6))]
    report = local.compare(set_of(reference), set_of(candidate))
    car, bus = report.classes["car"], report.classes["bus"]
    assert (car.precision, car.recall, car.mean_iou) == (1, 0.5, pytest.approx(2.2 / 3))
    assert (bus.fp, bus.recall, bus.mean_iou) == (2, None, None)
    assert list(report.worst_classes(2)) == ["car", "bus"]
    assert report.confusions() == [("car", "bus", 2), ("car", "van", 1)]
    worst = [(image, findings, tally.fn) for image, findings, tally in report.worst_images()]
    assert worst == [("b", 2, 2), ("a", 1, 1), ("c", 2, 0)]


def test_all_images_include_the_clean_ones(report):
    assert [len(report.worst_images(count)) for count in (100, None)] == [7, 8]
    assert report.worst_images(None)[-1].findings == 0


def test_nothing_to_compare(client):
    report = client.compare(set_of([]), set_of([]))
    assert (report.tp, report.f1, report.findings, report.worst_images()) == (0, None, [], [])
    assert report.as_dict()["classes"] == {}


@pytest.mark.parametrize(
    ("options", "counts", "fates"),
    [
        ({"unlisted_images": "ignore"}, (0, 1), ("count as missing", "not scored")),
        ({"unlisted_images": "extra"}, (1, 1), ("count as missing", "count as extra")),
        ({"common_images_only": True}, (0, 0), ("not scored", "not scored")),
    ],
)
def test_notes_tell_the_fate_of_unshared_images(local, options, counts, fates):
    sets = (
        set_of([(i, "car", (0, 0, 1, 1)) for i in images], source=images) for images in ("ab", "bc")
    )
    report = local.compare(*sets, **options)
    assert (report.fp, report.fn) == counts
    for note, source, fate in zip(report.notes, ("ab", "bc"), fates, strict=True):
        assert note.startswith(f"1 image only in {source}")
        assert note.endswith(f"{fate}.")


def test_a_large_comparison_is_the_same_remotely(local, remote):
    images, labels, boxes = scattered(images=10_000)
    sets = [
        AnnotationSet.from_arrays(images, labels, side, format="xyxy")
        for side in (boxes, jittered(boxes, 0.07))
    ]
    steps = []
    report = remote.compare(*sets, progress=lambda *step: steps.append(step))
    assert len(steps) > 1
    assert steps[-1][0] == steps[-1][1]
    assert len(report.findings) > 5000
    assert report == local.compare(*sets)


def test_bad_arguments(local):
    with pytest.raises(InvalidRequestError, match="iou is 50"):
        local.compare("absent", "absent", iou=50)
    with pytest.raises(AnnotationError, match="from_arrays"):
        local.compare(np.ones((1, 4)), PATHS[1])


def test_async_reads_off_the_event_loop():
    threads = set()

    class Watched:
        def __fspath__(self):
            threads.add(threading.current_thread())
            return str(PATHS[0])

    assert asyncio.run(AsyncClient.local().compare(Watched(), PATHS[1])).tp == 65
    assert threads
    assert threading.current_thread() not in threads


def test_a_report_can_be_pickled(report):
    assert pickle.loads(pickle.dumps(report)) == report


def csv_rows(report, folder):
    report.write_csv(folder / "findings.csv")
    with (folder / "findings.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_csv_has_every_finding(report, tmp_path):
    for row, finding in zip(csv_rows(report, tmp_path), report.findings, strict=True):
        assert (row["image"], row["kind"]) == finding[:2]
        assert row["candidate_id"] == str(finding.candidate_id or "")
        if finding.move:
            assert float(row["ciou"]) == pytest.approx(finding.ciou)
            assert float(row["candidate_y1"]) + float(row["move_top"]) == pytest.approx(
                float(row["reference_y1"])
            )


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        *((text, f"'{text}") for text in ("=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\tx", "\rx")),
        ("a;=1+1", "a;'=1+1"),
        *((text, text) for text in ("t-shirt", 'a,"b"\nc', "猫")),
    ],
)
def test_csv_text_is_never_a_formula(local, tmp_path, text, cell):
    report = local.compare(set_of([(text, text, (-5, 0, 2, 2, 30), text)], "cxcywhr"), set_of([]))
    (row,) = csv_rows(report, tmp_path)
    assert [row[name] for name in ("image", "reference_label", "reference_id")] == [cell] * 3
    assert (row["reference_cx"], row["reference_r"]) == ("-5", "30")


def test_classes_that_differ_only_in_spelling_are_pointed_out(local):
    sets = (set_of([("a", name, (0, 0, 9, 9))]) for name in ("traffic light", "Traffic_Light"))
    assert "spelling: Traffic_Light and traffic light." in str(local.compare(*sets).notes)
