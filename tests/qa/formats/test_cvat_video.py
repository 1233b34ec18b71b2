"""CVAT's start frames, steps, deleted frames, jobs, projects and folders of clips."""

import pytest

from boxscore import AnnotationError, read

SIZE = "<original_size><width>640</width><height>480</height></original_size>"


def task(name="yard", id=1, size=4, start=0, step=1, subset="default", tag="task", stop=None):
    stop = start + (size - 1) * step if stop is None else stop
    return (
        f"<{tag}><id>{id}</id><name>{name}</name><size>{size}</size><mode>interpolation</mode>"
        f"<subset>{subset}</subset><start_frame>{start}</start_frame><stop_frame>{stop}</stop_frame>"
        f"<frame_filter>{f'step={step}' if step > 1 else ''}</frame_filter>{SIZE}</{tag}>"
    )


def track(frames, id=0, more="", x=0, outside=None):
    boxes = "".join(
        f'<box frame="{frame}" keyframe="{not at:d}" outside="{frame == outside:d}" occluded="0" '
        f'xtl="{x + 4 * at}" ytl="5" xbr="{x + 4 * at + 50}" ybr="90" z_order="2"/>'
        for at, frame in enumerate(frames)
    )
    return f'<track id="{id}" label="cart" source="auto" {more}>{boxes}</track>'


def export(meta, *tracks):
    return f"<annotations><meta>{meta}</meta>{''.join(tracks)}</annotations>"


def project(*tasks):
    return f"<project><name>p</name><tasks>{''.join(tasks)}</tasks></project>"


def mot(frames, x=0):
    return "".join(f"{n},1,{x + 4 * at},5,50,85,0.9,-1,-1,-1\n" for at, n in enumerate(frames))


def is_perfect(report, boxes):
    return (report.tp, report.fp, report.fn, report.mean_iou) == (boxes, 0, 0, 1)


@pytest.mark.parametrize(
    ("meta", "frames"),
    [
        (task(), [0, 1, 2, 3]),
        (task(start=2), [2, 3, 4, 5]),
        (task(start=10, step=5), [10, 15, 20, 25]),
        (task(size=5), [0, 1, 3, 4]),
        (task(start=100, tag="job"), [100, 101, 102, 103]),
        (task(stop=90, tag="job"), [3, 20, 21, 70]),
    ],
    ids=["plain", "start", "step", "deleted frame", "job", "ground-truth job"],
)
def test_a_video_joins_its_mot_export_and_a_tracker_s_output(local, save, meta, frames):
    video = read(save("a.xml", export(meta, track(frames))))
    assert (video.frames.tolist(), video.tracks.tolist()) == (frames, [0] * 4)
    exported, tracked = (
        save("export.txt", mot([1, 2, 3, 4])),
        save("run.txt", mot(n + 1 for n in frames)),
    )
    for other in (exported, tracked):
        assert is_perfect(local.compare(video, other), 4)
        assert is_perfect(local.compare(other, video), 4)


def test_a_gap_where_another_track_goes_on_is_no_deleted_frame(save):
    with pytest.raises(
        AnnotationError, match="track 1: it has no boxes between the frames 1 and 3"
    ):
        read(save("a.xml", export(task(), track(range(4)), track([0, 1, 3], id=1))))


def test_a_project_numbers_its_frames_on_within_each_subset(save, tmp_path):
    tasks = (
        task("north", 7, 2, subset="Train"),
        task("south", 8, 2, 4, 2, "Train"),
        task("east", 9, 2, subset="Test"),
    )
    tracks = (
        track([0, 1], 0, 'task_id="7"'),
        track([6, 8], 1, 'task_id="8"'),
        track([1], 2, 'task_id="9"'),
    )
    videos = read(save("a.xml", export(project(*tasks), *tracks)))
    videos.write(tmp_path / "b.xml")
    for one in (videos, read(tmp_path / "b.xml")):
        rows = zip(one.images, one.sequences, one.frames.tolist(), one.splits, strict=True)
        assert sorted(rows) == [
            ("Test/frame_000000", "east", 0, "test"),
            ("Test/frame_000001", "east", 1, "test"),
            ("Train/frame_000000", "north", 0, "train"),
            ("Train/frame_000001", "north", 1, "train"),
            ("Train/frame_000006", "south", 4, "train"),
            ("Train/frame_000008", "south", 6, "train"),
        ]
        assert sorted(zip(one.sequences[one.image], one.tracks.tolist(), strict=True))[::2] == [
            ("east", 2),
            ("north", 0),
            ("south", 1),
        ]


def test_a_project_whose_tasks_each_count_from_zero(save):
    tracks = track([0, 1], 0, 'task_id="7"'), track([0, 1], 1, 'task_id="8"')
    videos = read(save("a.xml", export(project(task("north", 7, 2), task("south", 8, 2)), *tracks)))
    assert videos.images == [
        f"{name}/frame_00000{n}" for name in ("north", "south") for n in (0, 1)
    ]


@pytest.mark.parametrize("name", ["{}.xml", "{}/annotations.xml"])
def test_a_folder_of_clips_joins_a_folder_of_tracker_files(local, save, tmp_path, name):
    for x, clip in ((0, "dock"), (200, "gate")):
        save("clips/" + name.format(clip), export(task(step=2), track([0, 2, 4, 6], x=x)))
        save(f"runs/{clip}.txt", mot([1, 2, 3, 4], x))
    assert read(tmp_path / "clips").sequences.tolist() == ["dock"] * 4 + ["gate"] * 4
    assert is_perfect(local.compare(tmp_path / "clips", tmp_path / "runs"), 8)


def test_a_written_track_leaves_the_view_where_its_movement_leads(save, tmp_path):
    original = read(
        save("a.xml", export(task(size=5), track(range(4), 3, 'group_id="5"', outside=3)))
    )
    assert original.write(tmp_path / "b.xml") == []
    text = (tmp_path / "b.xml").read_text()
    assert '<track id="3" label="cart" source="auto" group_id="5">' in text
    assert 'frame="3" keyframe="1" outside="1" occluded="0" z_order="2" xtl="12.0"' in text
    again = read(tmp_path / "b.xml")
    assert (again.images, again.attributes["keyframe"].tolist()) == (
        original.images,
        [True, False, False],
    )


def test_mot_becomes_a_video_that_counts_from_zero(local, save, tmp_path):
    run = save("run.txt", mot([1, 2, 4]))
    read(run).write(tmp_path / "a.xml")
    video = read(tmp_path / "a.xml")
    assert (video.frames[video.image].tolist(), video.tracks.tolist()) == ([0, 1, 3], [1] * 3)
    assert is_perfect(local.compare(run, video), 3)


def two_tasks(first, second):
    places = {"gate": 0, "yard": 300}
    return export(
        project(task(first), task(second, 2)),
        track(range(4), 0, 'task_id="1"', places[first]),
        track(range(4, 8), 1, 'task_id="2"', places[second]),
    )


def test_frames_join_by_their_video_whatever_the_order_of_the_tasks(local, save):
    whole = save("a.xml", two_tasks("gate", "yard"))
    assert is_perfect(local.compare(whole, save("b.xml", two_tasks("yard", "gate"))), 8)
    alone = save("c.xml", export(task("yard"), track(range(4), x=300)))
    assert is_perfect(local.compare(alone, whole), 4)
    assert is_perfect(local.compare(whole, alone, common_images_only=True), 4)


def test_a_long_gap_between_keyframes_is_not_taken_for_deleted_frames(save):
    keyframes = track([0, 1, 2, 3, 4, 20]).replace('keyframe="0"', 'keyframe="1"')
    video = read(save("a.xml", export(task(size=30), keyframes)))
    assert video.frames[video.image].tolist() == list(range(30))


def test_attributes_named_like_cvat_s_own_lose_nothing(save):
    own = '><attribute name="source">lidar</attribute><attribute name="track_id">17</attribute>'
    text = export(task(size=1), track([0]).replace("/>", f"{own}</box>"), '<tag frame="0"/>')
    found = read(save("a.xml", text))
    kept = [found.attributes[name][0] for name in ("source", "cvat_source", "original_track_id")]
    assert (kept, found.tracks.tolist(), found.skipped) == (["lidar", "auto", 17], [0], {"tag": 1})
