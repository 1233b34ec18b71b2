"""An accepted id switch gives the object back the id that it had, where that id is free."""

import random
from itertools import pairwise

import pytest

import boxscore
from tests.qa.editing import deliveries as made
from tests.qa.editing import videos
from tests.qa.editing.deliveries import rewrite
from tests.qa.editing.videos import FRAMES, Seen, as_boxscore_reads, as_cvat_reads, is_same


def mot(*objects):
    """The rows of objects that stand still. Each is given as its id on each frame, or a space."""
    return "".join(
        f"{frame},{id},{50 * at},0,20,20,1,1,1\n"
        for at, ids in enumerate(objects)
        for frame, id in enumerate(ids, 1)
        if id != " "
    )


def table(*objects):
    rows = (f"v.mp4,{row.removesuffix(',1,1,1')}\n" for row in mot(*objects).splitlines())
    return "video,frame,track_id,left,top,width,height\n" + "".join(rows)


def truth(objects):
    """The same boxes, where each object has one id of its own."""
    return ["".join(id if id == " " else str(at) for id in ids) for at, ids in enumerate(objects)]


@pytest.mark.parametrize(("write", "suffix"), [(mot, "txt"), (table, "csv")])
@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (["1122", "2211"], ["1111", "2222"]),
        (["1221", "2112"], ["1111", "2222"]),
        (["1122", "2233", "3311"], ["1111", "2222", "3333"]),
        (["1 23"], ["1 11"]),
        (["11  ", "  11"], ["11  ", "  22"]),
    ],
    ids=["swap", "swap-and-back", "circle", "new-ids", "reused-id"],
)
def test_each_object_gets_its_first_id_back(mend, save, write, suffix, wrong, right):
    gold = save(f"gold.{suffix}", write(*truth(wrong)))
    fixed, applied = mend(gold, save(f"set.{suffix}", write(*wrong)))
    assert (fixed.read_text(), applied.needs_person) == (write(*right), [])


def test_a_missing_box_joins_the_mended_track(mend, save):
    fixed, _ = mend(save("gold.txt", mot("11111")), save("set.txt", mot("112 2")))
    assert fixed.read_text() == mot("11111")


def test_half_of_a_swap_is_left_to_a_person(local, save, tmp_path):
    delivery = save("set.txt", mot("1122", "2211"))
    report = local.compare(save("gold.txt", mot("1111", "2222")), delivery)
    report.write_csv(found := tmp_path / "f.csv")
    rewrite(found, lambda rows: [rows[0] | {"decision": "accept"}, rows[1]])
    applied = boxscore.apply(delivery, found, fixed := tmp_path / "fixed.txt")
    assert ["is taken" in one.reason for one in applied.needs_person] == [True]
    assert fixed.read_text() == delivery.read_text()


def test_a_format_whose_ids_cannot_be_edited_says_so(mend, save, tmp_path):
    boxscore.read(save("set.txt", mot("1122"))).write(delivery := tmp_path / "set.json")
    fixed, applied = mend(save("gold.txt", mot("1111")), delivery, image_size="99x99")
    assert ["only in CVAT, CSV and MOT" in one.reason for one in applied.needs_person] == [True]
    assert made.contents(fixed) == made.contents(delivery)


@pytest.mark.parametrize("seed", range(20))
def test_ids_that_are_dealt_anew_come_back_in_cvat(local, mend, tmp_path, seed):
    chance, gold, wrong = random.Random(seed), {}, {}
    for lane in range(3):
        start = Seen("car", (0, 200 * lane, 100, 200 * lane + 100))
        frames = sorted({0, *chance.sample(range(FRAMES), 3)})
        gold[lane] = {
            at: start.moved(chance.uniform(0, 900))._replace(
                outside=at > 0 and chance.random() < 0.2
            )
            for at in frames
        }
    cuts = [0, *sorted(chance.sample(range(1, FRAMES), 2)), FRAMES]
    for start, end in pairwise(cuts):
        for lane, id in enumerate(chance.sample(range(5), 3)):
            boxes = {
                at: one for at, one in videos.interpolated(gold[lane]).items() if start <= at < end
            }
            if boxes:
                # Only the ends of a part are added to the object's own keyframes.
                ends = {
                    at: boxes[at]
                    for at in boxes
                    if at in gold[lane] or {at - 1, at + 1} - boxes.keys()
                }
                exits = {at: one for at, one in videos.keyframes_of(boxes).items() if one.outside}
                wrong[id] = wrong.get(id, {}) | exits | ends
    reference = videos.write(tmp_path / "gold.xml", gold, is_filled=True)
    delivery = videos.write(tmp_path / "set.xml", wrong, is_filled=seed % 2 == 0)
    if as_boxscore_reads(delivery).keys() != as_cvat_reads(delivery).keys():
        videos.write(delivery, wrong, is_filled=True)
    fixed, applied = mend(reference, delivery)
    assert applied.needs_person == []
    assert not local.compare(reference, fixed, edge_tolerance=0.01).findings
    read, imported = as_boxscore_reads(fixed), as_cvat_reads(fixed)
    assert read.keys() == imported.keys()
    assert all(is_same(read[key], imported[key]) for key in read)
