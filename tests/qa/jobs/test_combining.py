import pickle

import numpy as np
import pytest

from boxscore import AnnotationSet, InvalidRequestError, Report

PEOPLE = np.array(["ann", "bob", "cy"])


def columns(seed, image_count=24):
    """Both sides, with every kind of finding. Each third of the images has a class of its own."""
    random = np.random.default_rng(seed)
    image = np.arange(image_count).repeat(8)
    count = len(image)
    label = np.where(random.random(count) < 0.3, 3 + image % 3, random.integers(3, size=count))
    boxes = np.hstack([random.integers(0, 300, (count, 2)), random.integers(10, 150, (count, 2))])
    boxes = np.hstack([boxes, np.zeros((count, 1))])
    boxes[9] = boxes[8]
    boxes[17, 2] = -1
    truth = {"image": image, "label": label, "boxes": boxes, "crowd": random.random(count) < 0.05}
    rows = np.sort(random.integers(count - 8, size=2 * count))
    found = {name: column[rows] for name, column in truth.items() if name != "crowd"}
    found["boxes"][:, :4] += random.integers(-6, 7, (len(rows), 4))
    found["label"][random.random(len(rows)) < 0.1] = 6
    found["image"][-3:] = image_count
    found["confidences"] = random.integers(1, 10, len(rows)) / 10
    return truth, found


def as_set(side, images):
    keep = np.isin(side["image"], images)
    own = {name: column[keep] for name, column in side.items()}
    names, labels = [f"{one}.jpg" for one in own.pop("image")], own.pop("label").tolist()
    return AnnotationSet.from_arrays(
        names,
        [f"class {one}" for one in labels],
        format="cxcywhr",
        ids=np.flatnonzero(keep),
        sizes=dict.fromkeys(names, (320, 320)),
        **own,
    )


def compared(client, sides, images, **options):
    sets = (as_set(side, images) for side in sides)
    return client.compare(*sets, **{"unlisted_images": "extra"} | options)


def in_parts(client, sides, **options):
    """The whole, and parts whose images interleave, of which one is empty."""
    groups = [np.arange(25), np.arange(0, 25, 3), [], np.arange(1, 25, 3), np.arange(2, 25, 3)]
    return [compared(client, sides, images, **options) for images in groups]


def assert_same(combined, whole, folder):
    assert combined.as_dict(None) == whole.as_dict(None)
    assert combined == whole
    assert combined.matches == whole.matches
    for method, name in ((Report.write_csv, "findings.csv"), (Report.write_html, "page.html")):
        method(whole, folder / name)
        expected = (folder / name).read_bytes()
        method(combined, folder / name)
        assert (folder / name).read_bytes() == expected


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ap": True, "iou": 0.6},
        {"min_confidence": 0.4, "require": ["recall>=0.5", "missing<=0"]},
        {"unlisted_images": "ignore", "common_images_only": True},
    ],
    ids=str,
)
def test_parts_give_the_report_of_the_whole(local, tmp_path, seed, options):
    whole, *parts = in_parts(local, columns(seed), **options)
    assert min(whole.tp, whole.fp, whole.fn) > 0
    assert_same(Report.combine(parts), whole, tmp_path)


def test_order_grouping_and_pickling_play_no_part(client, tmp_path):
    whole, *parts = in_parts(client, columns(0), ap=True)
    parts = pickle.loads(pickle.dumps(parts))
    half = pickle.loads(pickle.dumps(Report.combine(parts[:1:-1])))
    assert_same(Report.combine(iter([parts[1], half, parts[0]])), whole, tmp_path)


@pytest.mark.parametrize("everyone", [True, False])
def test_annotators_are_scored_over_all_parts(local, tmp_path, everyone):
    truth, found = columns(0)
    turn = np.arange(len(found["image"])) * everyone
    found["annotators"] = PEOPLE[(found["image"] + turn) % 3]
    whole, *parts = [
        compared(local, (truth, found), images, by="annotator", ap=True)
        for images in (range(25), range(2), range(2, 25))
    ]
    assert len(whole.annotators) == 3
    assert_same(Report.combine(parts), whole, tmp_path)


def test_one_rotated_part_makes_the_whole_rotated(local):
    sides = columns(0)
    for side in sides:
        side["boxes"][side["image"] % 3 == 1, 4] = 20
    whole, *parts = in_parts(local, sides)
    combined = Report.combine(parts)
    assert [one.format for one in (parts[0], parts[2], combined)] == ["xyxy", *["cxcywhr"] * 2]
    assert (combined.counts, combined.notes) == (whole.counts, whole.notes)
    assert combined.totals.as_dict() == pytest.approx(whole.totals.as_dict())
    for ours, theirs in zip(combined.findings, whole.findings, strict=True):
        assert ours[:8] == theirs[:8]
        assert ours[8:13] == pytest.approx(theirs[8:13])


def test_only_empty_parts_give_an_empty_report(local):
    empty = compared(local, columns(0), [], ap=True)
    assert Report.combine([empty, empty]) == empty


def test_rules_may_name_a_class_that_a_part_lacks(local):
    sides, rule = columns(0), "class 4:recall>=0.5"
    _, *parts = in_parts(local, sides)
    expected = compared(local, sides, range(25), require=rule).verdict
    assert Report.combine(parts, require=rule).verdict == expected
    with pytest.raises(InvalidRequestError, match="class 9"):
        Report.combine(parts, require="class 9:recall>=0.5")


def test_ap_breaks_ties_by_image_id_and_ids_may_differ_in_type(local):
    def report(images, id_type=int):
        truth, found = (as_set(side, images) for side in columns(0))
        ids = np.array([id_type(90 - int(name[:-4])) for name in truth.images], object)
        truth = AnnotationSet(
            truth.dataset.with_images(coco_id=ids.astype(int) if id_type is int else ids)
        )
        return local.compare(truth, found, ap=True)

    whole = report(range(20)).ap
    assert whole != compared(local, columns(0), range(20), ap=True).ap
    assert Report.combine([report(range(10)), report(range(10, 20))]).ap == whole
    assert Report.combine([report(range(10)), report(range(10, 20), str)]).ap == whole


def test_sources_and_skipped_shapes_add_up_and_no_input_is_replaced(local, save):
    def report(name):
        path = save(
            f"{name}.csv", f"image,label,xmin,ymin,xmax,ymax\n{name},a,0,0,9,9\nz{name},a,,,,"
        )
        return local.compare(path, path)

    parts = [report("one"), report("two")]
    combined = Report.combine(parts)
    described = combined.as_dict()["reference"]
    assert described["source"].endswith("one.csv and 1 more")
    assert described["skipped"] == {"row with a class but no box": 2}
    with pytest.raises(InvalidRequestError):
        combined.write_csv(parts[1].alignment.files[0])


def test_nothing_and_other_things_are_refused(local):
    with pytest.raises(InvalidRequestError, match="no reports"):
        Report.combine([])
    with pytest.raises(InvalidRequestError, match="CheckReport is not a report of `compare`"):
        Report.combine([local.check(as_set(columns(0)[0], [0]))])


def test_a_part_with_earlier_findings_is_refused(local, tmp_path):
    compared(local, columns(0), [0, 1]).write_csv(earlier := tmp_path / "earlier.csv")
    parts = [compared(local, columns(0), [0]), compared(local, columns(0), [1], since=earlier)]
    with pytest.raises(InvalidRequestError, match="made with since="):
        Report.combine(parts)


def test_a_shared_image_is_refused(local):
    parts = [compared(local, columns(0), images) for images in ([0, 1], [2], [1, 3])]
    with pytest.raises(InvalidRequestError, match=r"'1\.jpg' is in two reports"):
        Report.combine(parts)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("iou", 0.6),
        ("ap", True),
        ("require", "fp<=0"),
        ("min_confidence", 0.3),
        ("inclusive", True),
        ("unlisted_images", "ignore"),
        ("common_images_only", True),
    ],
)
def test_different_settings_are_refused(local, name, value):
    parts = [compared(local, columns(0), [0]), compared(local, columns(0), [1], **{name: value})]
    with pytest.raises(InvalidRequestError, match=rf"reports\[1\] with {name}="):
        Report.combine(parts)
