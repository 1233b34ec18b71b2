"""From decisions on the page to a mended set."""

import json

from tests.qa.report.html.reviewer import press, saved
from tests.qa.scenes import run, write_coco


def test_apply_makes_exactly_the_changes_that_were_accepted_on_the_page(show, html, tmp_path):
    car, far = [10, 10, 50, 50], [200, 200, 40, 40]
    names = [f"{name}.jpg" for name in "abcdefg"]
    gold = write_coco(tmp_path / "gold.json", [(name, "car", car) for name in names], names)
    drawn = [
        ("c.jpg", "bus", car),
        ("d.jpg", "bus", car),
        *(("e.jpg", "car", box) for box in (car, far)),
        *(("f.jpg", "car", box) for box in (car, far)),
        ("g.jpg", "car", [10, 10, 50, 80]),
    ]
    delivery = write_coco(tmp_path / "delivery.json", drawn, names)
    run("compare", gold, delivery, "--html", html)
    page = show()
    assert page.locator("h3").all_inner_texts() == names
    press(page, "j", "a", "r", "r", "u", "a", "j")  # This leaves d.jpg undecided.
    page.reload()
    page.focus("article:has-text('e.jpg') a")
    press(page, "a", "r", "a")
    page.reload()
    (findings := tmp_path / "findings.csv").write_bytes(saved(page))

    assert run("apply", delivery, findings, "-o", tmp_path / "mended.json").exit_code == 0
    mended = json.loads((tmp_path / "mended.json").read_text())
    labels = {one["id"]: one["name"] for one in mended["categories"]}
    boxes = [
        (names[one["image_id"]], labels[one["category_id"]], one["bbox"])
        for one in mended["annotations"]
    ]
    assert sorted(boxes) == [
        ("a.jpg", "car", car),
        ("c.jpg", "car", car),
        ("d.jpg", "bus", car),
        ("e.jpg", "car", car),
        ("f.jpg", "car", car),
        ("f.jpg", "car", far),
        ("g.jpg", "car", car),
    ]


def test_one_decision_on_a_track_mends_all_its_frames(show, local, tmp_path):
    gold = tmp_path / "gt.txt"
    rows = [f"{frame},{id},{100 * id},0,50,50,1,1,1\n" for id in (1, 2, 3) for frame in range(1, 9)]
    gold.write_text("".join(rows))
    (delivery := tmp_path / "tracker.txt").write_text("".join(rows[:11] + rows[16:21]))
    page = show(local.compare(gold, delivery))
    press(page, "j", "a", "r")
    (findings := tmp_path / "findings.csv").write_bytes(saved(page))
    assert run("apply", delivery, findings, "-o", tmp_path / "mended.txt").exit_code == 0
    left = local.compare(gold, tmp_path / "mended.txt").track_findings
    assert [one.description for one in left] == ["track 3 is missing in frames 6 to 8"]


def test_names_that_the_page_shortened_still_find_their_images(show, local, tmp_path):
    names = [
        *("/home/ann/train/1.jpg", "/home/ann/val/1.jpg", "C:\\Users\\ann\\2.jpg"),
        *("/data/upload/3/0a1b2c3d-3.jpg", "https://cdn.example/a/4.jpg?Signature=abc"),
    ]
    gold, delivery = (
        write_coco(tmp_path / f"{label}.json", [(name, label, [0, 0, 9, 9]) for name in names])
        for label in ("car", "bus")
    )
    page = show(local.compare(gold, delivery))
    press(page, "j", "a", "a", "r", "a", "a")
    (findings := tmp_path / "findings.csv").write_bytes(saved(page))
    assert b"ann" not in findings.read_bytes().partition(b"\n")[2]
    assert run("apply", delivery, findings, "-o", tmp_path / "mended.json").exit_code == 0
    report = local.compare(gold, tmp_path / "mended.json", since=findings)
    assert (report.since.fixed, [one.decision for one in report.findings]) == (4, ["reject"])
