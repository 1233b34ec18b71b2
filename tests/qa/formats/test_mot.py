"""MOT's columns, flags, lengths and distractors, as TrackEval reads them."""

import pytest

from boxscore import AnnotationError, read

TRACKED = "0.9,-1,-1,-1"


def rows(frames, rest="1,1,1", id=1, x=0, speed=3):
    return "".join(
        f"{frame},{id},{x + speed * at},20,50,100,{rest}\n" for at, frame in enumerate(frames)
    )


def counts(report):
    return report.tp, report.fp, report.fn


@pytest.mark.parametrize(
    "spelled",
    [
        lambda text: text.replace(",", " "),
        lambda text: text.replace(",", ", "),
        lambda text: text.replace("\n", ",\n"),
        lambda text: "\n".join(
            " ".join(f"{float(n):.6e}" for n in row.split(",")) for row in text.split()
        ),
        lambda text: "\n".join(
            ",".join(f"{float(n):.3e}" for n in row.split(",")) for row in text.split()
        ),
        lambda text: "frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n" + text,
        lambda text: "# Tracker 2, run 7\n\n" + text,
        lambda text: "Results\n" + text.replace(",", ";"),
    ],
)
@pytest.mark.parametrize("name", ["run.txt", "run.csv"])
def test_rows_as_people_write_them(save, spelled, name):
    found = read(save(name, spelled(rows([1, 2, 3], TRACKED, id=4))))
    assert (found.format, found.tracks.tolist(), found.frames.tolist()) == (
        "mot",
        [4] * 3,
        [1, 2, 3],
    )
    assert (found.boxes[2].tolist(), found.confidence[2]) == ([6, 20, 56, 120], 0.9)
    assert found.sequences.tolist() == ["run"] * 3


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("1,1,x,20,50,100,0.9,-1,-1,-1", "line 1: 'x' is not a number"),
        ("1,1,,20,50,100,0.9,-1,-1,-1", "line 1: a cell is empty"),
        ("1,1,0,20,50,100,0.9,-1,-1", "line 2: it does not have as many values"),
        ("1.5,1,0,20,50,100,0.9,-1,-1,-1", "line 1: a frame is a whole number"),
        ("1,x,0,20,50,100,0.9,-1,-1,-1", "line 1: 'x' is not a number"),
        ("x,1,0,20,50,100,0.9,-1,-1,-1", "line 1: 'x' is not a number"),
    ],
)
def test_a_bad_first_row_is_placed(save, bad, message):
    with pytest.raises(AnnotationError, match=message):
        read(save("run.txt", f"{bad}\n{rows([2, 3], TRACKED)}"))


@pytest.mark.parametrize(
    ("rest", "classes", "attributes", "unread"),
    [
        ("1,3", ["3"], {}, {}),
        ("1,3,0.5", ["3"], {"visibility": [0.5]}, {}),
        ("1,3,-1,-1", ["3"], {}, {}),
        ("1,3,0,2", ["3"], {}, {"further columns": 1}),
        ("1,4.48,5.5,0", ["object"], {}, {"further columns": 1}),
        ("1,4,15,0", ["object"], {}, {"further columns": 1}),
        ("1,-1,-1,-1", ["object"], {}, {}),
    ],
)
def test_the_columns_after_the_box(save, rest, classes, attributes, unread):
    found = read(save("gt.txt", rows([1], rest)))
    assert (found.classes, found.unread) == (classes, unread)
    assert {name: one.tolist() for name, one in found.attributes.items()} == attributes


@pytest.mark.parametrize("tracker", [TRACKED, "0.9,1,-1", "0.9,0,-1,-1", "0.9,1", "0.9"])
def test_a_distractor_excuses_one_box_of_any_class(client, save, tracker):
    truth = save("gt.txt", rows([1]) + rows([1], "0,7,1", 2, 200))
    run = rows([1], tracker) + rows([1], tracker, 2, 200) + rows([1], tracker, 3, 204)
    report = client.compare(truth, save("run.txt", run))
    assert (*counts(report), report.as_dict()["ignored"]) == (1, 1, 0, 1)


def test_a_distractor_with_no_area_excuses_nothing_as_in_trackeval(local, save):
    truth = save("gt.txt", rows([1]) + "2,2,1,2,3,0,0,7,1\n")
    run = save("run.txt", rows([1], TRACKED) + f"2,2,1,2,3,0,{TRACKED}\n")
    report = local.compare(truth, run)
    assert counts(report) == (1, 1, 0)
    assert [finding.kind for finding in report.findings] == ["invalid"]


def test_a_box_that_fits_an_occluder_better_is_not_excused(local, save):
    truth = save("gt.txt", rows([1]) + rows([1], "0,7,1", 2, 200) + rows([1], "0,9,1", 3, 210))
    run = save("run.txt", rows([1], TRACKED) + rows([1], TRACKED, 2, 209))
    assert counts(local.compare(truth, run)) == (1, 1, 0)


@pytest.mark.parametrize(
    ("video", "kind", "missed"),
    [("MOT17-02", 7, 0), ("MOT17-02", 6, 1), ("MOT20-01", 6, 0), ("harbour", 2, 1)],
)
def test_a_class_that_is_flagged_on_is_a_distractor_only_in_the_benchmarks(
    local, save, video, kind, missed
):
    truth = save(f"{video}/gt/gt.txt", rows([1]) + rows([1], f"1,{kind},1", 2, 200))
    assert counts(local.compare(truth, save("run.txt", rows([1], TRACKED)))) == (1, 0, missed)


def test_frames_after_the_last_true_box_count_unless_the_length_is_stated(local, save):
    truth, run = save("a/gt/gt.txt", rows([1, 2])), save("run.txt", rows([1, 2, 3, 4], TRACKED))
    assert counts(local.compare(truth, run)) == (2, 2, 0)
    assert counts(local.compare(truth, run, unlisted_images="ignore")) == (2, 0, 0)
    save("a/seqinfo.ini", "[Sequence]\nseqLength=3\n")
    with pytest.raises(AnnotationError, match=r"1 frame outside the length .* such as '000004'"):
        local.compare(truth, run)
    assert counts(local.compare(truth, run, unlisted_images="extra")) == (2, 2, 0)


@pytest.mark.parametrize("speed", [0, 3, 60])
@pytest.mark.parametrize(("first_true", "first_tracked"), [(1, 0), (0, 1), (0, 0)])
def test_frames_that_count_from_zero(local, save, speed, first_true, first_tracked):
    truth = save("gt.txt", rows(range(first_true, first_true + 5), speed=speed))
    run = save("run.txt", rows(range(first_tracked, first_tracked + 5), TRACKED, speed=speed))
    report = local.compare(truth, run)
    assert (*counts(report), report.mean_iou) == (5, 0, 0, 1)


def test_a_late_start_is_not_taken_for_another_numbering(local, save):
    run = save("run.txt", rows([2, 3, 4], TRACKED, x=6))
    report = local.compare(save("gt.txt", rows(range(5))), run)
    assert (*counts(report), report.mean_iou) == (3, 0, 2, 1)


def test_trackeval_s_folders(local, save, tmp_path):
    for at, video in enumerate(("MOT17-02", "MOT17-04")):
        save(f"gt/MOT17-train/{video}/gt/gt.txt", rows([1, 2], x=99 * at))
        save(f"gt/MOT17-train/{video}/det/det.txt", rows([1], TRACKED, -1))
        run = save(f"trackers/MOT17-train/sort/data/{video}.txt", rows([1, 2], TRACKED, x=99 * at))
    save("gt/seqmaps/MOT17-train.txt", "name\nMOT17-02\nMOT17-04\n")
    save("trackers/MOT17-train/sort/pedestrian_summary.txt", "HOTA DetA\n100 100\n")
    save("trackers/MOT17-train/sort/pedestrian_detailed.csv", "seq,HOTA___5\nMOT17-02,1\n")
    assert counts(local.compare(tmp_path / "gt", tmp_path / "trackers")) == (4, 0, 0)
    assert counts(local.compare(tmp_path / "gt", run)) == (2, 0, 2)
    assert read(tmp_path / "gt").skipped == {"text file beside gt.txt": 2}


def test_a_track_behind_another_is_an_object_of_its_own(local, save, tmp_path):
    front, behind = rows(range(1, 6), speed=0, x=40), rows(range(1, 6), id=2, speed=20)
    truth = save("gt.txt", front + behind)
    assert counts(local.compare(truth, save("run.txt", front))) == (5, 0, 5)
    assert len(local.merge([truth, save("copy/gt.txt", front + behind)]).annotations) == 10
    assert local.check(truth).counts["duplicate"] == 0
    twice = save("twice/gt.txt", front + front.replace(",1,40,", ",3,40,"))
    assert local.check(twice).counts["duplicate"] == 5


def test_real_tracks(corpus, remote):
    truth, run = read(corpus / "tracks/gt"), read(corpus / "tracks/tracker")
    assert (len(truth.images), len(set(truth.sequences))) == (429 + 179, 2)
    report = remote.compare(truth, run)
    assert report.tp + report.fn == 19870 + 1156
    video = corpus / "jaad/video_0001.xml"
    assert len(remote.merge([video, video]).annotations) == 1077


@pytest.mark.parametrize(
    ("name", "endings", "confidences"),
    [
        ("video.txt", ["1,-1,-1,-1", "0,-1,-1,-1"], None),
        ("gt_half.txt", ["0.5,1,1", "0,1,1"], [0.5]),
        ("video.txt", ["0,1,-1", "0,1,-1"], [0, 0]),
        ("video.txt", ["1,1,-1", "1,1,-1"], [1, 1]),
        ("gtr.txt", ["0,-1,-1,-1", "0,-1,-1,-1"], [0, 0]),
    ],
)
def test_the_seventh_column_is_a_flag_only_in_ground_truth(save, name, endings, confidences):
    found = read(save(name, rows([1], endings[0]) + rows([1], endings[1], 2, 200)))
    assert found.confidence.tolist() == pytest.approx(confidences or [float("nan")], nan_ok=True)


@pytest.mark.parametrize(
    ("first", "second", "classes"),
    [
        ("1,1,1", "1,-1,-1,-1", {"1": 2}),
        ("1,0,1", "1,2,1", {"0": 1, "2": 1}),
        ("1,0,0,0", "1,-1,-1,-1", {"object": 2}),
    ],
)
def test_the_videos_of_a_folder_share_their_classes(save, first, second, classes):
    save("gt/a.txt", rows([1], first))
    assert read(save("gt/b.txt", rows([1], second)).parent).class_counts == classes


def test_the_index_of_a_detection_is_no_visibility(save):
    found = read(save("run.txt", rows([1, 2], "0.9,0,0")))
    assert (dict(found.attributes), found.unread) == ({}, {"further columns": 2})


@pytest.mark.parametrize(("seventh", "extra"), [("static person", 0), ("forklift", 1)])
def test_a_list_of_names_has_distractors_only_if_it_is_the_benchmark_s(local, save, seventh, extra):
    save("gt/labels.txt", "\n".join([*"abcdef", seventh]))
    truth = save("gt/gt.txt", rows([1]) + rows([1], "0,7,1", 2, 200))
    run = save("run.txt", rows([1], TRACKED) + rows([1], TRACKED, 2, 200))
    assert counts(local.compare(truth, run)) == (1, extra, 0)


def test_a_tracker_that_found_nothing_missed_everything(local, save):
    truth = save("gt/a/gt/gt.txt", rows([1, 2])).parents[2]
    assert counts(local.compare(truth, save("run/a.txt", "").parent)) == (0, 0, 2)
