"""HOTA, IDF1 and MOTA equal those of the real TrackEval."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from boxscore.qa.scoring.tracking import evaluation, hota
from boxscore.sdk import group_chunks

FRAMES = 24
VIDEOS = int(os.environ.get("BOXSCORE_RANDOM_VIDEOS", 30))


@pytest.fixture(scope="module")
def trackeval(program):
    if "BOXSCORE_OTHER_TOOLS" not in os.environ:
        pytest.skip("BOXSCORE_OTHER_TOOLS names no Python with Ultralytics, Datumaro and TrackEval")

    def run(*jobs):
        script = Path(__file__).with_name("trackeval_scores.py")
        words = [program(os.environ["BOXSCORE_OTHER_TOOLS"]), script, json.dumps(jobs, default=str)]
        done = subprocess.run(words, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-2000:]
        return json.loads(done.stdout.splitlines()[-1])

    return run


def random_side(random, places, step):
    """Returns shuffled rows of frame, id and box. Boxes lie on a coarse grid, so IoUs often tie."""
    frames, objects = places.shape[:2]
    ids, rows = np.arange(objects + 3), []
    seen, share_of_empty_frames = random.choice([0.6, 0.9, 1]), random.choice([0, 0.2])
    for frame in range(frames):
        if random.random() < 0.2:
            pair = random.choice(len(ids), 2, replace=False)
            ids[pair] = ids[pair[::-1]]
        if random.random() < share_of_empty_frames:
            continue
        boxes = places[frame] + random.choice([0, 0, 0, 0, 1, -1], (objects, 4))
        boxes = boxes * step if step else boxes + random.normal(0, 0.3, boxes.shape)
        table = np.column_stack([np.full(objects, frame + 1), ids[:objects], boxes])
        rows.append(table[random.random(objects) < seen])
    return random.permutation(np.concatenate([np.empty((0, 6)), *rows]))


def random_video(random):
    """Returns the rows of ground truth and of a tracker. Either may have none."""
    objects = random.choice([1, 2, 3, 5, 9, 12, 20, 140], p=[0.14] * 7 + [0.02])
    start = 50 + random.integers(0, 2 + objects // 3, (objects, 2))
    corners = start + random.choice([0, 0, 0, 1, -1], (FRAMES, objects, 2)).cumsum(0)
    places = np.dstack(
        [corners, np.broadcast_to(random.choice([4, 6], (objects, 2)), corners.shape)]
    )
    if objects > 2:  # Twins lie exactly on each other.
        places[:, 1] = places[:, 0]
    step = random.choice([10, 10, 10.1, 0])
    truth, tracker = (random_side(random, places, step) for _ in range(2))
    if random.random() < 0.15:
        tracker[:, 1] = np.arange(len(tracker))
    if random.random() < 0.15:
        tracker = tracker[tracker[:, 1] == 0]
    if len(tracker) and random.random() < 0.2:
        tracker[0, 4] = 0
    return truth[: len(truth) * (random.random() > 0.05)], tracker


def write(folder, video, truth, tracker):
    """Writes tables of frame, id, box, flag or confidence, and class."""
    (folder / "gt" / video / "gt").mkdir(parents=True)
    (folder / "run").mkdir(exist_ok=True)
    (folder / "gt" / video / "seqinfo.ini").write_text(f"[Sequence]\nseqLength={FRAMES}\n")
    for path, table, end in (
        (f"gt/{video}/gt/gt.txt", truth, "1"),
        (f"run/{video}.txt", tracker, "-1,-1"),
    ):
        lines = (f"{row[0]:g},{','.join(map(repr, row[1:]))},{end}\n" for row in table.tolist())
        (folder / path).write_text("".join(lines))
    return folder / "gt", folder / "run"


def with_columns(table, *columns):
    return np.column_stack([table, *(np.broadcast_to(one, len(table)) for one in columns)])


@pytest.fixture(scope="module")
def cases(trackeval, tmp_path_factory):
    """Pairs of folders, each with TrackEval's scores: two with distractors, and one of classes."""
    root, random, folders, jobs = (
        tmp_path_factory.mktemp("videos"),
        np.random.default_rng(3),
        [],
        [],
    )
    for benchmark in ("MOT17", "MOT20"):
        lengths = {f"{benchmark}-{at:03}": FRAMES for at in range(VIDEOS)}
        for video in lengths:
            truth, tracker = random_video(random)
            kind = random.choice([1, 1, 1, 1, 1, 2, 6, 7, 9], 200)[truth[:, 1].astype(int)]
            flag = (kind == 1) & (random.random(len(truth)) < 0.95)
            sides = with_columns(truth, flag, kind), with_columns(tracker, 0.9, -1)
            written = write(root / benchmark, video, *sides)
        folders.append(written)
        jobs.append({"benchmark": benchmark, "classes": {"object": written}, "lengths": lengths})

    lengths, apart = {f"street-{at:03}": FRAMES for at in range(VIDEOS // 3)}, {}
    for video in lengths:
        together = []
        for kind in (1, 3, 4):
            sides = random_video(random)
            alone = (with_columns(one, 1, 1) for one in sides)
            apart[str(kind)] = write(root / str(kind), video, *alone)
            together.append([with_columns(one, 1, kind) for one in sides])
        written = write(root / "classes", video, *map(np.concatenate, zip(*together, strict=True)))
    jobs.append({"benchmark": "MOT17", "classes": apart, "lengths": lengths})
    return list(zip([*folders, written], trackeval(*jobs), strict=True))


def assert_equal(tracking, expected):
    found, expected = tracking.as_dict(), dict(expected)
    for section in ("sequences", "classes"):
        own, wanted = found.pop(section), expected.pop(section)
        assert own.keys() == wanted.keys()
        for name, scores in wanted.items():
            assert own[name] == pytest.approx(scores, abs=1e-9, rel=0), name
    assert found == pytest.approx(expected, abs=1e-9, rel=0)


def test_random_videos_score_the_same(client, cases):
    for folders, expected in cases:
        assert expected["switches"] > 50
        assert_equal(client.compare(*folders, box_format="xywh").tracking, expected)


def test_videos_that_take_many_requests_score_the_same(local, cases, monkeypatch):
    monkeypatch.setattr(group_chunks, "REQUEST_ROWS", 150)
    monkeypatch.setattr(evaluation, "BATCH_BOXES", 2000)
    for folders, expected in cases:
        assert_equal(local.compare(*folders, box_format="xywh").tracking, expected)


def test_real_videos_score_the_same(local, trackeval, corpus):
    truth, tracker = corpus / "tracks/gt", corpus / "tracks/tracker"
    videos = {"MOT20": {"MOT20-01": 429}, "MOT15": {"TUD-Stadtmitte": 179}}
    jobs = (
        {"benchmark": name, "classes": {"1": (truth, tracker)}, "lengths": lengths}
        for name, lengths in videos.items()
    )
    found = local.compare(truth, tracker).tracking.sequences
    for expected in trackeval(*jobs):
        ((video, scores),) = expected["sequences"].items()
        assert found[video].as_dict() == pytest.approx(scores, abs=1e-9, rel=0)


def test_sparse_rows_are_summed_to_the_last_digit_as_dense_ones():
    random, lengths = np.random.default_rng(0), np.array([*range(1, 300), 1000, 5000])
    dense = [random.random(length) * (random.random(length) < 0.4) for length in lengths]
    columns = [np.flatnonzero(row) for row in dense]
    rows = np.arange(len(dense)).repeat(list(map(len, columns)))
    values = np.concatenate([row[row > 0] for row in dense])
    sums = hota._row_sums(rows, np.concatenate(columns), values, lengths)
    assert sums.tolist() == [np.stack([row, row]).sum(1)[0] for row in dense]
