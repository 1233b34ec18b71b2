"""MOT, CVAT's videos, DOTA and LabelMe."""

import numpy as np
import pytest
import shapely

from boxscore import read
from boxscore.errors import AnnotationError
from boxscore.qa.model.geometry import Geometry


def video(*shapes):
    boxes = "".join(
        f'<box frame="{frame}" outside="{outside}" xtl="{frame}" ytl="0" xbr="50" ybr="40"/>'
        for frame, outside in shapes
    )
    size = "<original_size><width>64</width><height>48</height></original_size>"
    meta = f"<meta><task><size>4</size>{size}</task></meta>"
    return f'<annotations>{meta}<track id="0" label="car">{boxes}</track></annotations>'


def test_a_quadrilateral_becomes_its_smallest_rectangle():
    corners = np.random.default_rng(1).uniform(0, 100, (300, 4, 2))
    boxes, points = Geometry.around_quadrilaterals(corners), shapely.multipoints(corners)
    np.testing.assert_allclose(boxes.areas(), shapely.area(shapely.oriented_envelope(points)))
    assert shapely.covers(
        shapely.buffer(shapely.polygons(boxes.corner_points()), 1e-6), points
    ).all()


def test_a_turned_rectangle_is_the_same_in_dota_and_labelme(save):
    points = [[0, 3], [4, 0], [10, 8], [6, 11]]
    shapes = [
        {"label": "a", "points": points, "shape_type": kind} for kind in ("rotation", "polygon")
    ]
    labelme = read(save("a.json", {"shapes": shapes, "imagePath": "a.jpg"}))
    for one in (labelme, read(save("a.txt", "0 3 4 0 10 8 6 11 storage tank 0\r\n"))):
        np.testing.assert_allclose(one.boxes, [[5, 5.5, 5, 10, 36.8699]], atol=1e-4)
    assert labelme.skipped == {"polygon": 1}


def test_a_mot_sequence(save):
    save("set/walk/seqinfo.ini", "[Sequence]\nseqLength=3\nimWidth=64\nimHeight=48\n")
    save("set/walk/det/det.txt", "1,-1,9,9,9,9,0.5,-1,-1,-1\n")
    truth = read(save("set/walk/gt/gt.txt", "1,1,1,2,3,4,1,1,0.8\n2,1,5,6,7,8,0,7,1\n").parents[2])
    assert truth.images == ["walk/000001", "walk/000002", "walk/000003"]
    assert truth.boxes.tolist() == [[1, 2, 4, 6], [5, 6, 12, 14]]
    assert (truth.crowd.tolist(), truth.sizes[0].tolist()) == ([False, True], [64, 48])
    assert read(save("det.txt", "1, -1, 9, 9, 9, 9, 0.5, -1, -1, -1\n")).confidence.tolist() == [
        0.5
    ]


def test_a_video_joins_the_mot_export_of_its_task(local, save):
    tracks = read(save("a.xml", video((0, 0), (1, 0), (2, 1))))
    assert (len(tracks.images), len(tracks)) == (4, 2)
    save("mot/gt/labels.txt", "car\n")
    mot = save("mot/gt/gt.txt", "1,1,0,0,50,40,1,1,1\n2,1,1,0,49,40,1,1,1\n").parents[1]
    report = local.compare(tracks, mot)
    assert (report.tp, len(report.findings)) == (2, 0)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", video((0, 0), ("x", 0)), "track 0: 'x' is not the number of a frame"),
        ("a.txt", "1,1,1,2,3,4,1,1,1\n2,1,1,2\n", "line 2: a row needs a frame"),
        (
            "a.txt",
            "1,1,1,2,3,4,1,1,1\n99999999,1,1,2,3,4,1,1,1\n",
            "line 2: a frame is a number up",
        ),
        ("a.txt", "0 0 1 0 1 1 0 1 car\n0 0 1 0 1 x 0 1 car\n", "line 2: 'x' is not a number"),
        (
            "a.json",
            {"shapes": [{"points": [[1, 2]], "shape_type": "rectangle"}]},
            "shape 1: a rect",
        ),
    ],
    ids=lambda value: str(value)[:12],
)
def test_faults_are_placed(save, name, content, message):
    with pytest.raises(AnnotationError, match=message):
        read(save(name, content))


def test_an_ignored_occluder_hides_no_false_positive(local, save):
    truth = save("gt.txt", "1,1,10,10,20,20,1,1,1\n1,2,100,0,400,400,0,9,1\n")
    found = save("det.txt", "1,1,10,10,20,20,.9,-1,-1,-1\n1,2,200,100,20,40,.9,-1,-1,-1\n")
    report = local.compare(truth, found)
    assert (report.tp, report.fp, report.fn) == (1, 1, 0)


def test_a_score_after_dota_s_class_is_no_part_of_it(save):
    one = read(save("a.txt", "1 1 9 1 9 9 1 9 plane 0.87"))
    assert (one.classes, one.confidence.tolist()) == (["plane"], [0.87])


def test_labelme_files_beside_an_export(save, tmp_path):
    save("images/a.json", {"shapes": [], "imagePath": "a.jpg"})
    save("annotations.json", {"images": [], "annotations": [{"image_id": 1, "category_id": 1}]})
    with pytest.raises(AnnotationError, match="both LabelMe and COCO"):
        read(tmp_path)
    save("labels/a.txt", "0 .5 .5 .1 .1")
    assert read(tmp_path).format == "yolo"


@pytest.mark.parametrize("name", ["tracks.txt", "walk/gt/gt.txt"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda cells: ";".join(cells),
        lambda cells: ";".join(cells).replace(".", ",") + ";",
        lambda cells: "\t".join(cells),
        lambda cells: "\t".join(cells).replace(".", ","),
        lambda cells: ",".join(f'"{cell}"' for cell in cells),
        lambda cells: ",".join(f'"{cell.replace(".", ",")}"' for cell in cells),
    ],
)
def test_mot_as_a_spreadsheet_saves_it(save, tmp_path, name, saved):
    rows = ["1,1,10.5,20,30.25,40,1,1,0.8", "3,2,5,6,7,8,1,2,1"]
    save(f"clean/{name}", "\n".join(rows))
    save(f"saved/{name}", "\ufeff" + "".join(saved(row.split(",")) + "\r\n" for row in rows))
    for path in (name, ""):
        clean, other = (read(tmp_path / folder / path) for folder in ("clean", "saved"))
        assert (other.format, other.images, other.classes) == ("mot", clean.images, clean.classes)
        assert (other.boxes.tolist(), other.ids.tolist()) == (clean.boxes.tolist(), [1, 2])


@pytest.mark.parametrize("rest", ["0.9", "17", "0.9\t17"])
def test_yolo_with_tabs_is_no_mot(save, rest):
    assert read(save("a.txt", f"1\t0.5\t0.5\t1\t1.0\t{rest}\n")).format == "yolo"


def test_the_tracks_of_a_video_are_sorted_into_frames(save):
    bus = (
        '<track label="bus"><box frame="0" xtl="7" ytl="0" xbr="9" ybr="9"/></track></annotations>'
    )
    tracks = read(save("a.xml", video((0, 0), (1, 0)).replace("</annotations>", bus)))
    assert (tracks.image.tolist(), tracks.ids.tolist()) == ([0, 0, 1], [1, 2, 1])
    assert (tracks.label.tolist(), tracks.boxes[:, 0].tolist()) == ([0, 1, 0], [0, 7, 1])
