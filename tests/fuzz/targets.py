"""What the fuzzer feeds. Any error but one of boxscore's own is a fault."""

import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from benchmarks import datasets
from boxscore import BoxScoreError, Client, read
from boxscore.core.assignment import AssignJob, Members
from boxscore.core.criteria import compare_options
from boxscore.core.greedy import Candidates, Choices, GreedyJob, References
from boxscore.core.jobs import CompareJob, LabelledBoxes, MatrixJob, OverlapJob, ScoreJob
from boxscore.core.nms import NmsJob, nms_options
from boxscore.core.options import matrix_options, score_options
from boxscore.core.results import SparseScores
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import assign, compare, greedy, matrix, nms, overlaps, score
from boxscore.wire.codec import Bundle
from boxscore_server.engine.engine import Engine
from boxscore_server.fronts.http import operations
from tests import boxes

ENGINE = Engine()
CODECS = (score, matrix, compare, overlaps, nms, assign, greedy)
JSON_READERS = [operation.read_request for operation in operations.OPERATIONS.values()]
READERS = (*(codec.read_request for codec in CODECS), *JSON_READERS)
FOLDER = tempfile.TemporaryDirectory()
SUFFIXES = (".json", ".xml", ".csv", ".txt", ".jsonl", ".parquet", ".zip")


def wire(data):
    """The first byte picks a gRPC method or a JSON route."""
    read_request = READERS[sum(data[:1]) % len(READERS)]
    with suppress(BoxScoreError):
        job, write_replies, *_ = Bundle.of([read_request(data[1:])])
        job.check_limits()
        reply = b"".join(write_replies(ENGINE.run_on_cpu(job))[0])
        if read_request in JSON_READERS:
            json.loads(reply)


def wire_seeds():
    sides, numbers = boxes.pairs(3), np.zeros(3, np.int32)
    columns = [LabelledBoxes(side, numbers, numbers, numbers > 0) for side in sides]
    diagonal = SparseScores(*[np.arange(3, dtype=np.int32)] * 2, np.ones(3))
    jobs = (
        ScoreJob(score_options("xyxy", losses=["siou"], on_invalid="nan"), *sides),
        MatrixJob(matrix_options("xywh", "ciou", top_k=2, threshold=-1), *sides),
        CompareJob(compare_options("xyxy"), *columns),
        OverlapJob(compare_options("xyxy"), *columns),
        NmsJob(nms_options("xyxy"), sides[0], np.ones(3), numbers),
        AssignJob(*[Members(numbers, np.arange(3, dtype=np.int32))] * 2, diagonal),
        GreedyJob(
            Candidates(numbers, numbers, numbers),
            References(numbers, numbers + 3, numbers > 0, numbers),
            Choices(*diagonal, numbers + 7),
        ),
    )
    for index, (codec, job) in enumerate(zip(CODECS, jobs, strict=True)):
        yield bytes([index]) + b"".join(codec.write_request(job))
    box = [5, 5, 4, 2, 30]
    unpacked = {"format": 5, "pred": [{"coordinates": box}], "target": [{"coordinates": box}]}
    labelled = {
        "reference": [{"label": "a", "box": box, "attributes": {"lit": "1"}}],
        "candidate": [{"label": "b", "box": box}],
        "require": ["a:f1>=0.5", "attributes.lit>=1"],
        "edge_tolerance": 2,
        "per_class": {"a": {"min_size": 1}},
        "ignore_classes": ["b"],
    }
    yield b"\0" + pb.ScoreRequest(**unpacked).SerializeToString()
    yield b"\1" + pb.ScoreMatrixRequest(**unpacked).SerializeToString()
    yield b"\2" + pb.CompareRequest(format=5, **labelled).SerializeToString()
    pair = {"pred": [box, box], "target": box, "on_invalid": "nan", "nwd_scale": 2}
    bodies = (
        pair | {"losses": ["log_iou"]},
        pair | {"top_k": 1},
        {"boxes": [box, box], "scores": [1, 2]},
        labelled | {"iou": 0.3},
    )
    for index, body in enumerate(bodies, len(CODECS)):
        yield bytes([index]) + json.dumps(body | {"format": "cxcywhr"}).encode()


def readers(data):
    """The first byte picks the file's suffix."""
    path = Path(FOLDER.name, "input").with_suffix(SUFFIXES[sum(data[:1]) % len(SUFFIXES)])
    path.write_bytes(data[1:])
    with suppress(BoxScoreError), Client.local() as client:
        annotations = read(path, box_format="xywh")
        report = client.compare(annotations, annotations, image_size=(640, 480))
        # As in TrackEval, a distractor can fail to excuse its own copy, such as one with no area.
        if not report.alignment.reference.set_aside:
            assert report.fp == report.fn == 0
        list(report.findings)
        json.dumps(report.as_dict(), allow_nan=False)
        json.dumps(client.check(annotations, annotations).as_dict(), allow_nan=False)
        json.dumps(client.merge([annotations] * 3).as_dict(), allow_nan=False)


def readers_seeds():
    for format in datasets.WRITERS:
        datasets.write(datasets.make_reference(1), format, Path(FOLDER.name, format))
    exports = Path(__file__).parents[1] / "qa/formats/exports"
    shutil.make_archive(f"{FOLDER.name}/voc", "zip", exports / "voc")
    read(exports / "coco.json").write(f"{FOLDER.name}/boxes.parquet")
    Path(FOLDER.name, "mot.txt").write_text("1,1,912.5,484,97,109,1,1,0.8\n2,2,1,2,3,4,0,7,1\n")
    for path in sorted([*Path(FOLDER.name).rglob("*"), *exports.rglob("*")]):
        if path.suffix in SUFFIXES and path.stem != "input":
            yield bytes([SUFFIXES.index(path.suffix)]) + path.read_bytes()


TARGETS = {"wire": (wire, wire_seeds), "readers": (readers, readers_seeds)}
