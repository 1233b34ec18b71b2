"""AP by the rules of Pascal VOC and DOTA.

Their devkits need MATLAB or a compiled extension, so the oracle is a plain loop that was written
from their rules. It shares no code with boxscore, and takes its overlaps from shapely.
"""

import numpy as np
import pytest
import shapely

from boxscore import AnnotationSet, InvalidRequestError, Report
from boxscore.errors import UnknownSizeError
from tests.qa.scenes import set_of


def plain_ap(objects, detections, protocol, is_match):
    """One class's AP, from (image, polygon, difficult) and (image, polygon, confidence)."""
    wanted = sum(not difficult for *_, difficult in objects)
    taken, verdicts = set(), []
    for image, shape, _ in sorted(detections, key=lambda one: -one[2]):
        best, best_iou = None, 0
        for at, (own_image, own, _) in enumerate(objects):
            if own_image == image:
                shared = shape.intersection(own).area
                if (iou := shared / (shape.area + own.area - shared)) > best_iou:
                    best, best_iou = at, iou
        if not is_match(best_iou):
            verdicts.append(False)
        elif not objects[best][2]:
            verdicts.append(best not in taken)
            taken.add(best)
    points = [(hits / wanted, hits / seen) for seen, hits in enumerate(np.cumsum(verdicts), 1)]

    def precision_from(level):
        return max((precision for recall, precision in points if recall >= level), default=0)

    if protocol == "voc07":
        return sum(precision_from(step * 0.1) for step in range(11)) / 11
    return sum(precision_from(hits / wanted) for hits in range(1, wanted + 1)) / wanted


def scene(seed, images=5):
    """Rows of (image, class, xyxy, difficult or confidence), on a grid so that IoUs tie."""
    random, objects, found = np.random.default_rng(seed), [], []
    for image in range(images):
        for _ in range(6):
            label, corner = f"c{random.integers(2)}", random.integers(1, 4, 2)
            box = np.r_[corner, corner + random.integers(2, 6, 2)]
            objects.append((f"i{image}", label, box, random.random() < 0.2))
            for _ in range(random.integers(3)):
                near = box + np.r_[random.integers(-1, 1, 2), random.integers(-1, 2, 2)]
                found.append((f"i{image}", label, near, random.integers(1, 20) / 20))
    return objects, found


def sets_of(objects, found):
    flags = {"difficult": [one[3] for one in objects]}
    return (
        set_of([one[:3] for one in objects], attributes=flags),
        set_of([one[:3] for one in found], confidences=[one[3] for one in found]),
    )


def expected(objects, found, polygon, protocol, is_match):
    def of_class(rows, name):
        return [(image, polygon(box), last) for image, label, box, last in rows if label == name]

    return {
        name: plain_ap(of_class(objects, name), of_class(found, name), protocol, is_match)
        for name in ("c0", "c1")
    }


def with_end_pixels(box):
    return shapely.box(*np.add(box, [0, 0, 1, 1]))


def write_dota(folder, objects, found):
    """From rows whose boxes are 4×2 corners. Returns the folders of labels and of results."""
    files = {}
    for image, label, corners, difficult in objects:
        line = " ".join(map(str, [*corners.ravel(), label, int(difficult)]))
        files.setdefault(f"labelTxt/{image}.txt", []).append(line)
    for image, label, corners, confidence in found:
        line = " ".join(map(str, [image, confidence, *corners.ravel()]))
        files.setdefault(f"results/Task1_{label}.txt", []).append(line)
    for name, lines in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("\n".join(lines))
    return folder / "labelTxt", folder / "results"


def as_corners(rows, seed, degrees):
    """Turns each box into corners. Unless `degrees` is 0, they are jittered and rotated."""
    random, turned = np.random.default_rng(seed), []
    for image, label, box, last in rows:
        upright = shapely.box(*(box * 10 + random.random(4) * bool(degrees)))
        polygon = shapely.affinity.rotate(upright, degrees * random.uniform(0.8, 1.2))
        turned.append((image, label, np.array(polygon.exterior.coords[:4]), last))
    return turned


@pytest.mark.parametrize("protocol", ["voc07", "voc"])
@pytest.mark.parametrize("seed", range(8))
def test_upright_boxes_follow_the_voc_devkit(local, seed, protocol):
    objects, found = scene(seed)
    sets = sets_of(objects, found)
    ap = local.compare(*sets, ap_protocol=protocol, iou=0.6).ap

    def at(threshold):
        return expected(objects, found, with_end_pixels, protocol, lambda iou: iou >= threshold)

    assert ap.classes == pytest.approx(at(0.6), abs=1e-12)
    means = [np.mean(list(at(one).values())) for one in (0.6, 0.5, 0.75)]
    assert [ap.ap, ap.ap50, ap.ap75] == pytest.approx(means, abs=1e-12)
    assert list(ap.as_dict().values())[3:12] == [None] * 9
    assert local.compare(*sets, ap_protocol=protocol, iou=0.6, inclusive=True).ap == ap


@pytest.mark.parametrize("protocol", ["voc07", "voc"])
@pytest.mark.parametrize("degrees", [0, 30])
@pytest.mark.parametrize("seed", range(3))
def test_dota_files_follow_the_dota_devkit(local, tmp_path, seed, degrees, protocol):
    objects, found = (as_corners(rows, seed, degrees) for rows in scene(seed))
    ap = local.compare(*write_dota(tmp_path, objects, found), ap_protocol=protocol).ap
    wanted = expected(objects, found, shapely.Polygon, protocol, lambda iou: iou > 0.5)
    assert ap.classes == pytest.approx(wanted, abs=1e-12)


def test_a_detection_goes_to_its_best_box_even_if_that_is_taken(local):
    boxes = [("a", "car", (0, 0, 99, 99)), ("a", "car", (10, 0, 109, 99))]
    sets = set_of(boxes), set_of([boxes[0]] * 2, confidences=[0.9, 0.8])
    assert local.compare(*sets, ap_protocol="voc").ap.ap50 == 0.5
    assert local.compare(*sets, ap=True).ap.ap50 == 1


def test_difficult_objects_of_voc_files_are_neither_needed_nor_wrong(client, tmp_path):
    boxes = [("a.jpg", "car", (left, 0, left + 9, 9)) for left in (0, 20, 40)]
    boxes.append(("a.jpg", "bus", (60, 0, 69, 9)))
    gold = set_of(boxes, attributes={"difficult": [0, 1, 1, 1]}, sizes={"a.jpg": (99, 99)})
    gold.write(tmp_path / "gold", "voc")
    found = set_of([boxes[1], boxes[1], boxes[0]], confidences=[0.9, 0.8, 0.7])
    ap = client.compare(tmp_path / "gold", found, ap_protocol="voc07").ap
    assert (ap.classes, ap.best_f1, list(ap.curves)) == ({"bus": None, "car": 1}, 1, ["car"])
    assert "AP leaves out 3 objects marked difficult or crowd." in ap.notes


@pytest.mark.parametrize("options", [{"ap_protocol": "voc"}, {"max_detections": 2}])
def test_combined_reports_equal_one_comparison(local, options):
    sides = scene(0)
    halves = [
        sets_of(*([one for one in rows if (one[0] < "i2") == is_early] for rows in sides))
        for is_early in (False, True)
    ]
    parts = [local.compare(*half, **options) for half in halves]
    whole, combined = local.compare(*sets_of(*sides), **options).ap, Report.combine(parts).ap
    assert combined == whole
    np.testing.assert_equal(combined.curves, whole.curves)
    with pytest.raises(InvalidRequestError, match=next(iter(options))):
        Report.combine([parts[0], local.compare(*halves[1], ap=True)])


def test_reports_by_the_rules_of_voc_and_of_dota_are_not_combined(local):
    sets = [
        set_of([(name, "ship", (50, 50, 20, 10, angle))], "cxcywhr", confidences=[1])
        for name, angle in (("a", 0), ("b", 30))
    ]
    with pytest.raises(InvalidRequestError, match="DOTA's rules in some"):
        Report.combine(local.compare(one, one, ap_protocol="voc") for one in sets)


def test_empty_sides_and_fractions(local):
    some, none = set_of([("a", "car", (0, 0, 9, 9))], confidences=[1]), set_of([], all_images=["a"])
    pairs = (some, none), (none, some), (none, none)
    assert [local.compare(*one, ap_protocol="voc").ap.ap for one in pairs] == [0, None, None]
    fractions = AnnotationSet.from_arrays(
        ["a"], ["car"], [[0, 0, 0.5, 0.5]], format="xyxy", normalized=True, confidences=[1]
    )
    with pytest.raises(UnknownSizeError, match="both end pixels"):
        local.compare(fractions, fractions, ap_protocol="voc")
    assert local.compare(fractions, fractions, ap_protocol="voc", image_size=(9, 9)).ap.ap == 1
