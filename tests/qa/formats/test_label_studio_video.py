"""Label Studio's videos: their keyframes, and how their frames join those of CVAT and MOT."""

import json

import pytest

from boxscore import AnnotationError, read
from tests.qa.formats import test_cvat_video as cvat

CLIP = "/data/upload/3/1f2e3d4c-yard.mp4"


def key(frame, x=0, enabled=True, **more):
    place = {"x": x, "y": 10, "width": 20, "height": 30, "rotation": 0}
    return {"frame": frame, "enabled": enabled, **place, "time": frame / 24, **more}


def region(*keyframes, id="a", length=6, labels=("cart",), kind="videorectangle", **more):
    value = {"framesCount": length, "duration": 1, "sequence": list(keyframes), **more}
    value |= {"labels": list(labels)} if labels else {}
    return {"id": id, "type": kind, "from_name": kind, "to_name": "video", "value": value}


def task(*results, video=CLIP, id=1):
    annotation = {"completed_by": 1, "result": list(results)}
    return {"id": id, "data": {"video": video}, "annotations": [annotation]}


def lefts(video):
    percent = (100 * video.boxes[:, 0]).round(9).tolist()
    return dict(zip(video.frames[video.image].tolist(), percent, strict=True))


@pytest.mark.parametrize(
    ("keyframes", "expected"),
    [
        ([key(1), key(5, 8)], {1: 0, 2: 2, 3: 4, 4: 6, 5: 8, 6: 8}),
        ([key(5, 8, False), key(1)], {1: 0, 2: 2, 3: 4, 4: 6, 5: 8}),
        ([key(1), key(3, 8, False), key(5, 1)], {1: 0, 2: 4, 3: 8, 5: 1, 6: 1}),
        ([key(2, 3, False)], {2: 3}),
        ([key(0), key(2, 8, False)], {0: 0, 1: 4, 2: 8}),
        ([key(6), key(8, 4)], {6: 0, 7: 2, 8: 4}),
        ([key(1), key(2, 4, auto=True), key(3, 8, False)], {1: 0, 2: 4, 3: 8}),
    ],
    ids=["to the end", "closed", "comes back", "one frame", "frame 0", "past the end", "filled"],
)
def test_the_frames_and_places_of_a_track(save, keyframes, expected):
    assert lefts(read(save("a.json", [task(region(*keyframes))]))) == expected


def test_a_region_is_a_track_with_its_class_and_attributes(save):
    start = key(5)
    results = [
        region(start, labels=()),
        region(key(6, 50), id="b", labels=["dog"]),
        region(start, kind="labels"),
        region(start, kind="choices", labels=(), choices=["red"]),
        {
            "type": "choices",
            "from_name": "weather",
            "to_name": "video",
            "value": {"choices": ["x"]},
        },
        region(id="empty"),
    ]
    video = read(save("a.json", [task(*results)]))
    assert video.images == [f"yard/00000{n}" for n in range(1, 7)]
    assert (set(video.sequences), video.frames.tolist()) == ({"yard"}, [1, 2, 3, 4, 5, 6])
    assert video.tracks.tolist() == ["a", "a", "b"]
    assert [video.classes[at] for at in video.label] == ["cart", "cart", "dog"]
    assert video.attributes["choices"].tolist() == ["red", "red", None]
    assert video.skipped == {"choices": 1, "track without keyframes": 1}


def test_json_min_tells_tracks_apart_by_their_keyframes(save):
    first, second = [key(1), key(2, 8, False)], [key(1, 0, False), key(6, 40)]
    boxes = [{"framesCount": 6, "sequence": one} for one in (first, second, second)]
    labels = [one | {"labels": [name]} for one, name in zip(boxes, "abc", strict=True)]
    entry = {"video": CLIP, "id": 1, "box": boxes, "label": labels, "annotation_id": 4}
    video = read(save("a.json", [entry]))
    found = {(id, video.classes[at]) for id, at in zip(video.tracks, video.label, strict=True)}
    assert (found, len(video)) == ({(1, "a"), (2, "b"), (3, "c")}, 6)


def test_a_long_json_min_is_recognised(save):
    box = {"sequence": [key(n, enabled=False) for n in range(1, 2000)], "labels": ["cart"]}
    assert len(read(save("a.json", [{"video": CLIP, "box": [box], "annotation_id": 1}]))) == 1999


def test_where_the_editor_and_the_export_differ_a_note_says_so(save):
    turning = region(key(1, rotation=170), key(3, rotation=-170), length=None)
    video = read(save("a.json", [task(turning)]))
    assert video.turns[:, 2].tolist() == [170, 0, -170]
    assert [note[:21] for note in video.notes] == ["With no framesCount, ", "Between two keyframes"]


def test_each_annotator_and_model_has_their_own_tracks(save):
    first = task(region(key(1)))
    first["annotations"].append(
        {"completed_by": 2, "ground_truth": True, "result": [region(key(5))]}
    )
    first["predictions"] = [{"score": 0.5, "result": [region(key(6))]}]
    videos = read(save("a.json", [task(region(key(1), length=2), video="s3://b/gate.mp4"), first]))
    people = "1", "2", "ground-truth", "predictions"
    sizes = [(len(one), len(one.images)) for one in map(videos.by, people)]
    assert sizes == [(8, 8), (2, 6), (2, 6), (1, 6)]
    assert videos.by("predictions").confidence.tolist() == [0.5]


def test_videos_with_one_file_name_keep_their_paths(save):
    tasks = [task(region(key(6)), video=f"/data/local-files/?d={day}/a.mp4") for day in "xy"]
    assert set(read(save("a.json", tasks)).sequences) == {"x/a.mp4", "y/a.mp4"}


def moving(x=0, **options):
    """The track that `cvat.track` and `cvat.mot` give on four frames of 640×480."""
    place = {"y": 5 / 4.8, "width": 50 / 6.4, "height": 85 / 4.8}
    ends = key(1, x / 6.4, **place), key(4, (x + 12) / 6.4, **place)
    return task(region(*ends, length=4), **options)


def counts(local, reference, candidate, **options):
    report = local.compare(reference, candidate, iou=0.999999, **options)
    return report.tp, report.fp, report.fn


def test_a_video_joins_cvat_s_export_whatever_the_task_is_called(local, save):
    studio = save("a.json", [moving()])
    other = save("a.xml", cvat.export(cvat.task("batch 7"), cvat.track(range(4))))
    assert counts(local, studio, other) == counts(local, other, studio) == (4, 0, 0)


def test_a_task_with_a_step_scores_only_its_own_frames(local, save):
    other = cvat.export(cvat.task(size=2, step=3), cvat.track([0, 3]))
    other = other.replace('xtl="4"', 'xtl="12"').replace('xbr="54"', 'xbr="62"')
    assert counts(local, save("a.xml", other), save("a.json", [moving()])) == (2, 0, 0)


def test_a_video_joins_a_mot_file_once_its_size_is_given(local, save):
    studio, other = save("a.json", [moving()]), save("run.txt", cvat.mot([1, 2, 3, 4]))
    with pytest.raises(AnnotationError, match="--image-size"):
        local.compare(studio, other)
    for pair in ((studio, other), (other, studio)):
        assert counts(local, *pair, image_size=(640, 480)) == (4, 0, 0)


def test_several_videos_join_by_their_names(local, save, tmp_path):
    gate = "/data/upload/3/00aa11bb-north_gate.mp4"
    studio = save("a.json", [moving(300), moving(video=gate, id=2)])
    project = save("a.xml", cvat.two_tasks("gate", "yard").replace("gate", "north gate"))
    save("runs/yard.txt", cvat.mot([1, 2, 3, 4], 300))
    save("runs/north gate.txt", cvat.mot([1, 2, 3, 4]))
    for other in (project, tmp_path / "runs"):
        for pair in ((studio, other), (other, studio)):
            assert counts(local, *pair, image_size=(640, 480)) == (8, 0, 0)


def test_one_of_several_videos_is_found_by_the_file_that_cvat_names(local, save):
    studio = save("a.json", [moving(300, video="gate.mp4"), moving(id=2)])
    meta = cvat.task("batch 7") + "<source>yard.mp4</source>"
    other = save("a.xml", cvat.export(meta, cvat.track(range(4))))
    assert counts(local, other, studio) == (4, 0, 0)
    assert counts(local, studio, other, image_size=(640, 480)) == (4, 0, 4)


def test_two_uploads_of_a_video_join_and_other_videos_do_not(local, save):
    gold = save("a.json", [moving(), moving(video="gate.mp4", id=2)])
    again = "/data/upload/9/99887766-yard.mp4"
    work = save("b.json", [moving(video=again), moving(video="dock.mp4", id=2)])
    assert counts(local, gold, work) == (4, 0, 4)
    with pytest.raises(AnnotationError):
        local.compare(save("c.json", [moving()]), save("d.json", [moving(video="dock.mp4")]))


def test_a_video_with_no_boxes_misses_every_box_or_makes_every_box_extra(local, save):
    empty = save("a.json", [task()])
    assert (read(empty).images, len(read(empty))) == (["yard/000001"], 0)
    in_cvat = save("a.xml", cvat.export(cvat.task(), cvat.track(range(4))))
    for full in (save("b.json", [moving()]), in_cvat):
        assert counts(local, full, empty) == (0, 0, 4)
        assert counts(local, empty, full) == (0, 4, 0)


def test_boxes_beyond_the_stated_length_are_refused(local, save):
    longer = save("a.xml", cvat.export(cvat.task(size=9), cvat.track(range(9))))
    with pytest.raises(AnnotationError, match="5 frames outside the length"):
        local.compare(save("a.json", [moving()]), longer)


def test_a_video_is_written_as_cvat_s_tracks(local, save, tmp_path):
    studio = read(save("a.json", [moving()]))
    studio.write(tmp_path / "a.xml", image_size=(640, 480))
    written = read(tmp_path / "a.xml")
    assert (written.frames.tolist(), set(written.tracks)) == ([0, 1, 2, 3], {"a"})
    assert counts(local, studio, written) == (4, 0, 0)


def test_a_finding_goes_back_as_a_track_on_its_frame(local, save, tmp_path):
    gold = save("a.json", [task(region(key(2, 5, False)), region(key(6, 70), id="b"))])
    report = local.compare(gold, save("b.json", [task(region(key(6, 70)), id=8)]))
    report.write_findings(tmp_path / "fix.json", "label-studio")
    [prediction] = json.loads((tmp_path / "fix.json").read_text())
    [result] = prediction["result"]
    assert (prediction["task"], result["type"]) == (8, "videorectangle")
    assert [(one["frame"], one["x"]) for one in result["value"]["sequence"]] == [(2, 5)]


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ([task(region(key(1), length=4 * 10**9))], "task 1: 4,000,000,000 is no frame from 0 to"),
        ([task(region(key(1), key(10**12)))], "the limit of 1,048,576"),
        ([task(region(key(-1)))], "-1 is no frame"),
        ([task(region(key(1), length=10**6))] * 2, "over the limit of 1,048,576 frames"),
        ([task(*[region(key(1), length=10**6)] * 9)], "over the limit of 8,388,608"),
        ([task(region(key(1), key(3, None)))], "result 1, frame 3: needs x, y, width and height"),
    ],
    ids=["length", "frame", "negative", "all videos", "boxes", "no x"],
)
def test_bad_videos_are_refused(save, tasks, message):
    with pytest.raises(AnnotationError, match=message):
        read(save("a.json", tasks))


def test_the_other_videos_of_a_cvat_project_are_not_scored(local, save):
    project = save("a.xml", cvat.two_tasks("gate", "yard"))
    for gold, expected in ((moving(300), (4, 0, 0)), (task(), (0, 4, 0))):
        assert counts(local, save("a.json", [gold]), project) == expected
