"""Ultralytics and Datumaro load what is written, and TrackEval scores the same boxes."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from boxscore import AnnotationSet, read
from tests.qa.conversion import exporters
from tests.qa.conversion.exporters import Box


@pytest.fixture
def load(program, tmp_path):
    """Has other tools read files. BOXSCORE_OTHER_TOOLS names the Python that has them."""
    if "BOXSCORE_OTHER_TOOLS" not in os.environ:
        pytest.skip("BOXSCORE_OTHER_TOOLS names no Python with Ultralytics, Datumaro and TrackEval")
    # Ultralytics would download this font if it were absent.
    (tmp_path / "Ultralytics").mkdir()
    (tmp_path / "Ultralytics/Arial.ttf").touch()
    offline = os.environ | {"YOLO_OFFLINE": "true", "YOLO_CONFIG_DIR": str(tmp_path)}

    def run(*requests):
        script = Path(__file__).with_name("consumers.py")
        words = [program(os.environ["BOXSCORE_OTHER_TOOLS"]), script, *sum(requests, ())]
        done = subprocess.run(words, env=offline, capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    return run


def test_ultralytics_trains_on_every_image_of_each_split(load, save, tmp_path):
    rows = [
        "image,split,class_id,label,x1,y1,x2,y2",
        "east/0.jpg,train,0,car,-8,0,80,24",
        "west/0.jpg,train,3,bus,16,12,48,36",
        "b.jpg,val,3,bus,-24,0,8,48",
        "b.jpg,val,0,car,70,0,90,48",
    ]
    notes = read(save("in.csv", "\n".join(rows))).write(
        tmp_path / "out", "yolo", image_size="64x48"
    )
    assert notes.lost == {"box outside its image": 1, "part of a box outside its image": 2}
    renamed = yaml.safe_load((tmp_path / "out/data.yaml").read_text())["renamed_images"]
    turned = AnnotationSet.from_arrays(["b.jpg"], ["car"], [[32, 24, 20, 10, 30]], format="cxcywhr")
    turned.write(tmp_path / "obb", "yolo", image_size="64x48")
    for name in (
        "out/images/val/b.jpg",
        "obb/images/b.jpg",
        *(f"out/images/train/{one}" for one in renamed.values()),
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (64, 48)).save(tmp_path / name)
    upright, oriented = load(
        ("ultralytics", tmp_path / "out/data.yaml", "detect"),
        ("ultralytics", tmp_path / "obb/data.yaml", "obb"),
    )
    assert upright == {
        "names": ["car", "1", "2", "bus"],
        "train": {
            "east%2F0.jpg": [[0], [[0.5, 0.25, 1, 0.5]]],
            "west%2F0.jpg": [[3], [[0.5, 0.5, 0.5, 0.5]]],
        },
        "val": {"b.jpg": [[3], [[0.0625, 0.5, 0.125, 1]]]},
    }
    assert oriented["train"]["b.jpg"][1][0][:2] == pytest.approx([0.5, 0.5])


def test_datumaro_reads_the_attributes_and_tracks(load, tmp_path):
    rows = [Box(0, 1, 60, 70, True, "a & <b>"), Box(1, 1, 62, 70, False, "red")]
    video = read(exporters.cvat_video(rows, tmp_path / "in"))
    images = read(exporters.cvat(rows, tmp_path / "images"))
    for folder in (
        "video",
        "still/images",
        "coco/annotations",
        "coco/images/default",
        "voc/ImageSets/Main",
    ):
        (tmp_path / folder).mkdir(parents=True)
    for name in images.images:
        Image.new("RGB", (640, 400)).save(tmp_path / "still/images" / name)
    video.write(tmp_path / "video/annotations.xml")
    images.write(tmp_path / "still/annotations.xml")
    video.write(tmp_path / "coco/annotations/instances_default.json")
    video.write(tmp_path / "voc/Annotations", "voc")
    (tmp_path / "voc/ImageSets/Main/default.txt").write_text("frame_000000\nframe_000001\n")
    (tmp_path / "voc/labelmap.txt").write_text("car:::\n")
    formats = {"video": "cvat", "still": "cvat", "coco": "coco_instances", "voc": "voc_detection"}
    results = load(*(("datumaro", tmp_path / folder, name) for folder, name in formats.items()))
    for folder, boxes in zip(formats, results, strict=True):
        boxes = sorted(
            (one for one in boxes if not one.get("outside")), key=lambda one: one["image"]
        )
        found = [(one["label"], one["box"], one["occluded"], one["colour"]) for one in boxes]
        assert found == [(box.label, list(box.edges), box.occluded, box.colour) for box in rows]
        assert folder == "still" or [int(one["track_id"]) for one in boxes] == [1, 1]


@pytest.mark.parametrize("benchmark_name", ["MOT17", "MOT20"])
def test_trackeval_sets_aside_the_same_boxes(load, local, save, tmp_path, benchmark_name):
    random, videos = np.random.default_rng(5), [f"{benchmark_name}-0{at}" for at in range(3)]
    for video in videos:
        # Objects come in overlapping pairs, so that a distractor has others to compete with.
        frame, id = np.divmod(np.arange(40 * 8), 8)
        x = 150 * (id // 2) + random.uniform(0, 14, len(id))
        kind = random.choice([1, 1, 1, 2, 6, 7, 8, 9, 12], len(id))
        flag = np.where(np.isin(kind, (1, 2, 7)), random.random(len(id)) < 0.7, 0)
        truth = (
            f"{f + 1},{i},{a},9,40,90,{g},{k},1\n"
            for f, i, a, g, k in zip(frame, id, x, flag, kind, strict=True)
        )
        seen = np.flatnonzero(random.random(len(id)) < 0.7)
        run = (
            f"{frame[at] + 1},{id[at]},{x[at] + random.normal(0, 4)},9,40,90,.9,-1,-1,-1\n"
            for at in seen
        )
        save(f"gt/{video}/gt/gt.txt", "".join(truth))
        save(f"gt/{video}/seqinfo.ini", "[Sequence]\nseqLength=40\n")
        save(f"trackers/run/data/{video}.txt", "".join(run))
    save("videos.txt", "\n".join(["name", *videos]))
    (expected,) = load(("trackeval", tmp_path, benchmark_name))
    aligned = local.compare(tmp_path / "gt", tmp_path / "trackers").alignment
    assert aligned.candidate.set_aside > 100
    for at, side in enumerate((aligned.reference, aligned.candidate)):
        counts = np.bincount(side.image, minlength=120).tolist()
        assert counts == [count for video in videos for count in expected[video][at]]
