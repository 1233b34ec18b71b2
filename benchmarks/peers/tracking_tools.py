"""TrackEval and motrics, from MOT20's files to each video's HOTA, IDF1 and MOTA."""

import contextlib
import gc
import io
from collections.abc import Callable, Mapping
from multiprocessing import Pool
from pathlib import Path

import numpy as np

Scores = tuple[float, float, float]
"""The HOTA, IDF1 and MOTA of one video."""


def without_collection(run: Callable[[], list[Scores]]) -> list[Scores]:
    """Runs a peer with the garbage collector paused, since it makes a list for each row.

    The peer's forked processes inherit the pause.
    """
    gc.disable()
    try:
        return run()
    finally:
        gc.enable()


def trackeval(folder: Path, lengths: Mapping[str, int], processes: int) -> list[Scores]:
    """Runs TrackEval's evaluator with its printing, timing, files and plots turned off."""
    from trackeval import Evaluator, datasets, metrics

    unwanted = "PRINT_RESULTS", "PRINT_CONFIG", "TIME_PROGRESS", "PLOT_CURVES"
    settings = dict.fromkeys([*unwanted, "OUTPUT_SUMMARY", "OUTPUT_DETAILED"], False)
    parallel = {"USE_PARALLEL": processes > 1, "NUM_PARALLEL_CORES": processes}
    layout = {
        "GT_FOLDER": str(folder / "gt"),
        "TRACKERS_FOLDER": str(folder),
        "TRACKERS_TO_EVAL": ["tracker"],
        "TRACKER_SUB_FOLDER": "",
        "SKIP_SPLIT_FOL": True,
        "BENCHMARK": "MOT20",
        "SEQ_INFO": dict(lengths),
    }
    with contextlib.redirect_stdout(io.StringIO()):
        results, _ = Evaluator(settings | parallel | {"LOG_ON_ERROR": None}).evaluate(
            [datasets.MotChallenge2DBox(layout)],
            [metrics.HOTA(), metrics.Identity(), metrics.CLEAR()],
        )
    each = (results["MotChallenge2DBox"]["tracker"][video]["pedestrian"] for video in lengths)
    return [
        (float(np.mean(one["HOTA"]["HOTA"])), one["Identity"]["IDF1"], one["CLEAR"]["MOTA"])
        for one in each
    ]


def motrics(folder: Path, lengths: Mapping[str, int], processes: int) -> list[Scores]:
    """Runs motrics on each video. It has no parallel mode, so this shares the videos out itself."""
    tasks = [(folder, video) for video in lengths]
    if processes == 1:
        return [_motrics_on(*task) for task in tasks]
    with Pool(processes) as pool:
        return pool.starmap(_motrics_on, tasks)


def _motrics_on(folder: Path, video: str) -> Scores:
    """Scores one video through `evaluate`, which shares the IoUs between the three metrics."""
    import motrics

    truth = motrics.load_motchallenge_gt(folder / "gt" / video / "gt/gt.txt")
    tracked = motrics.load_motchallenge(folder / "tracker" / f"{video}.txt")
    frames = motrics.preprocess_motchallenge(truth, tracked, benchmark="MOT20")
    result = motrics.evaluate(motrics.Frames(*frames[:2]), motrics.Frames(*frames[2:]))
    return result.hota.hota, result.identity.idf1, result.clear.mota
