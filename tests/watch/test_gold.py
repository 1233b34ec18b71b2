"""The index of a file of gold must find every image that `compare` would join."""

import pytest

from boxscore import AnnotationSet, read
from boxscore.watch.grading import Grader

UUID = "0a1b2c3d-1111-2222-3333-444455556666"
GOLD = ["train/a.jpg", "val/a.jpg", "My Street (1).png", "000017.jpg", f"{UUID}.jpg", "é.jpg"]


def one_box_on(names, places):
    boxes = [[20 * at, 0, 20 * at + 9, 9] for at in places]
    return AnnotationSet.from_arrays(names, ["car"] * len(names), boxes, format="xyxy")


@pytest.fixture
def grader(local, tmp_path):
    one_box_on(GOLD, range(len(GOLD))).write(path := tmp_path / "gold.csv")
    return Grader(local, {}, path)


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("s3://bucket/val/a.jpg?signature=1", 1),
        ("/data/local-files/?d=train/a.jpg", 0),
        ("/data/upload/3/99ffee00-My_Street_1.png", 2),
        ("https://example.com/my%20street%20(1).png", 2),
        ("17.png", 3),
        ("000017_jpg.rf.12ab.jpg", 3),
        (f"/data/upload/3/99ffee00-{UUID}.jpg", 4),
        ("e\u0301.jpg", 5),
    ],
)
def test_a_task_gets_the_result_that_the_whole_file_gives(grader, local, name, place):
    work = one_box_on([name], [place])
    whole = local.compare(read(grader.gold.dataset.source), work, common_images_only=True)
    grade = grader.grade("ann", lambda: (None, work.dataset))
    assert grade.report.totals == whole.totals
    assert (grade.status, whole.tp) == ("passed", 1)


@pytest.mark.parametrize(
    ("name", "status"), [("b.jpg", "no_gold"), ("1-7.jpg", "no_gold"), ("a.jpg", "unreadable")]
)
def test_an_image_that_is_absent_or_ambiguous_gets_no_verdict(grader, name, status):
    assert grader.grade("ann", lambda: (None, one_box_on([name], [0]).dataset)).status == status


def test_a_video_is_found_among_the_sequences_of_a_mot_folder(local, save):
    for name, left in (("harbour", 50), ("street", 10)):
        rows = [f"{frame},1,{left},10,20,20,1,1,1" for frame in (1, 2, 3)]
        path = save(f"gold/{name}/gt/gt.txt", "\n".join([*rows, "1,2,70,70,9,9,0,7,1"]))
    keywords = {"image_size": (100, 100), "classes": {1: "pedestrian"}}
    keyframe = {"frame": 1, "enabled": True, "x": 10, "y": 10, "width": 20, "height": 20}
    value = {"sequence": [keyframe], "framesCount": 3, "labels": ["pedestrian"]}
    result = {"id": "t", "type": "videorectangle", "to_name": "video", "value": value}
    task = {"data": {"video": "street.mp4"}, "annotations": [{"result": [result]}]}
    work = read(save("work.json", [task])).dataset
    grader = Grader(local, keywords, path.parents[2])
    grade = grader.grade("ann", lambda: (None, work), whole_videos=True)
    assert (grade.status, grade.remark) == ("passed", "")
    assert (grade.report.tp, grade.report.fp, grade.report.fn) == (3, 0, 0)
