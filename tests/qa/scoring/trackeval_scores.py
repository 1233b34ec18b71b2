"""Prints TrackEval's scores as JSON. It runs in an environment that has TrackEval.

Its argument is a JSON list of jobs. A job gives the benchmark's name, and for each class a folder
of ground truth, a folder of a tracker's files, and the length of each video.
"""

import contextlib
import json
import sys
from pathlib import Path

import numpy as np
from trackeval.datasets import MotChallenge2DBox
from trackeval.metrics import CLEAR, HOTA, Identity

FIELDS = {name.lower(): name for name in ("HOTA", "DetA", "AssA", "LocA", "IDF1", "IDP", "IDR")}
FIELDS |= {"mota": "MOTA", "motp": "MOTP", "switches": "IDSW", "fragments": "Frag"}


def evaluate(benchmark, truth, tracker, lengths, metrics):
    tracker = Path(tracker)
    settings = {"GT_FOLDER": truth, "TRACKERS_FOLDER": str(tracker.parent), "SEQ_INFO": lengths}
    settings |= {"TRACKERS_TO_EVAL": [tracker.name], "TRACKER_SUB_FOLDER": ""}
    dataset = MotChallenge2DBox(settings | {"BENCHMARK": benchmark, "SKIP_SPLIT_FOL": True})
    for video in lengths:
        raw = dataset.get_raw_seq_data(tracker.name, video)
        data = dataset.get_preprocessed_seq_data(raw, "pedestrian")
        yield video, [metric.eval_sequence(data) for metric in metrics]


def scores(benchmark, classes, lengths):
    metrics = HOTA(), CLEAR(), Identity()

    def combined(method, parts):
        columns = zip(metrics, zip(*parts, strict=True), strict=True)
        return [getattr(metric, method)(dict(enumerate(column))) for metric, column in columns]

    def over_classes(parts):
        return parts[0] if len(parts) == 1 else combined("combine_classes_det_averaged", parts)

    def plain(results):
        merged = {key: value for one in results for key, value in one.items()}
        return {name: float(np.mean(merged[key])) for name, key in FIELDS.items()}

    each = {
        name: dict(evaluate(benchmark, *folders, lengths, metrics))
        for name, folders in classes.items()
    }
    by_class = {name: combined("combine_sequences", one.values()) for name, one in each.items()}
    return plain(over_classes(list(by_class.values()))) | {
        "classes": {name: plain(one) for name, one in by_class.items()},
        "sequences": {
            video: plain(over_classes([one[video] for one in each.values()])) for video in lengths
        },
    }


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        results = [scores(**job) for job in json.loads(sys.argv[1])]
    print(json.dumps(results))
