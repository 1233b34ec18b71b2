"""`apply` reads a set as the comparison did, even if every finding is a missing box."""

import pytest

import boxscore
from boxscore import AnnotationError
from tests.qa.editing.deliveries import rewrite
from tests.qa.scenes import set_of

GOLD = set_of([("a.jpg", "car", (100 * at, 100, 100 * at + 40, 140)) for at in range(1, 5)])


def table(offset, count):
    rows = (f"a.jpg,car,{100 * at + offset},{100 + offset},40,40\n" for at in range(1, count + 1))
    return "image,label,x,y,w,h\n" + "".join(rows)


def video(frames):
    boxes = "".join(
        f'<image id="{n}" name="frame_{n:06}" width="900" height="90">'
        f'<box label="car" xtl="{50 * at}" ytl="0" xbr="{50 * at + 20}" ybr="9"/></image>'
        for at, n in enumerate(frames)
    )
    return f"<annotations>{boxes}</annotations>"


def rows(*places, first=1):
    return "".join(f"{at + first},-1,{50 * at},0,20,9,1,-1,-1,-1\n" for at in places)


@pytest.mark.parametrize("offset", [0, 20])
def test_x_and_y_stay_the_corner_or_the_centre(mend, save, offset):
    assert mend(GOLD, save("set.csv", table(offset, 3)))[0].read_text() == table(offset, 4)


def test_findings_that_do_not_show_the_reading_are_refused(local, save, tmp_path):
    local.compare(GOLD, path := save("set.csv", table(20, 3))).write_csv(
        found := tmp_path / "f.csv"
    )
    rewrite(found, lambda rows: [row | {"candidate_reading": ""} for row in rows])
    with pytest.raises(AnnotationError, match="can be read in several ways"):
        boxscore.apply(path, found, tmp_path / "fixed.csv", all=True)


@pytest.mark.parametrize("first", [0, 1])
def test_mot_frames_keep_their_own_count(mend, save, first):
    gold, tracked = save("v.xml", video(range(5))), save("set.txt", rows(0, 1, 3, first=first))
    assert mend(gold, tracked)[0].read_text() == rows(*range(5), first=first)


@pytest.mark.parametrize("frames", [range(0, 10, 2), range(10, 15)])
def test_mot_frames_that_were_joined_by_their_order(mend, save, frames):
    fixed, applied = mend(save("v.xml", video(frames)), save("set.txt", rows(0, 2, 3)))
    assert fixed.read_text() == rows(0, 1, 2, 3)
    assert [one.image for one in applied.needs_person] == [f"frame_{frames[-1]:06}"]
