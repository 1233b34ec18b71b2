"""Tracking, from MOT files to HOTA, IDF1 and MOTA, in a warm process unless a row says so."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.peers import tracking_tools
from benchmarks.peers.tracking_tools import Scores
from benchmarks.results import Figure, Result
from benchmarks.review_sets import CORPUS
from benchmarks.service import COMMAND, service
from benchmarks.timing import Effort, medians
from boxscore import Client
from boxscore.core.wording import counted

VIDEO, FRAMES = "MOT20-01", 429
COPIES = 24
"""How many copies of the video make a million rows, on both sides together."""
PEERS = {"TrackEval": (tracking_tools.trackeval, 1e-9), "motrics": (tracking_tools.motrics, 0.01)}
"""Each peer, and how far its scores may be from boxscore's. motrics counts other switches."""


@contextmanager
def _copies(corpus: Path, count: int) -> Iterator[tuple[Path, dict[str, int]]]:
    """Yields a folder with so many copies of the video, and the number of frames of each."""
    lengths = {f"MOT20-{at:02}": FRAMES for at in range(1, count + 1)}
    with tempfile.TemporaryDirectory() as name:
        folder, real = Path(name), corpus / "tracks"
        (folder / "tracker").mkdir()
        for video in lengths:
            (folder / "gt" / video / "gt").mkdir(parents=True)
            (folder / "gt" / video / "seqinfo.ini").write_text(f"[Sequence]\nseqLength={FRAMES}\n")
            shutil.copyfile(real / f"gt/{VIDEO}/gt/gt.txt", folder / f"gt/{video}/gt/gt.txt")
            shutil.copyfile(real / f"tracker/{VIDEO}.txt", folder / f"tracker/{video}.txt")
        yield folder, lengths


def _scores(client: Client, folder: Path) -> list[Scores]:
    """Compares the folder's files, and returns each video's three scores."""
    tracking = client.compare(folder / "gt", folder / "tracker").tracking
    assert tracking is not None
    return [(one.hota, one.idf1, one.mota) for one in tracking.sequences.values()]


def _against_peers(count: int, leads: dict[str, float], effort: Effort) -> Iterator[Result]:
    """Yields a row for each peer, which runs as it ships and also tuned."""
    if CORPUS is None:
        return
    processes = min(count, os.cpu_count() or 1)
    tuned = f"{counted(processes, 'process')}, garbage collector paused"
    with _copies(CORPUS, count) as (folder, lengths), Client.local() as client:
        expected, calls = _scores(client, folder), {}
        for peer, (run, tolerance) in PEERS.items():
            found = run(folder, {VIDEO: FRAMES}, 1)  # This is also the warm-up.
            if np.abs(np.subtract(found, expected)).max() > tolerance:
                raise RuntimeError(f"{peer} gives {found}, and boxscore {expected[0]}")
            calls[peer, "1 process"] = partial(run, folder, lengths, 1)
            calls[peer, tuned] = partial(
                tracking_tools.without_collection, partial(run, folder, lengths, processes)
            )
        own_time, *times = medians(
            [partial(_scores, client, folder), *calls.values()], effort.rounds
        )
    figures = [Figure(*setting, seconds) for setting, seconds in zip(calls, times, strict=True)]
    for peer, lead in leads.items():
        own = [figure for figure in figures if figure.peer == peer]
        yield Result(f"{_title(count)}, against {peer}", own_time, peers=own, lead=lead)


def _title(count: int) -> str:
    """Names the work on so many copies."""
    return VIDEO if count == 1 else f"{count} copies of {VIDEO}"


def one_video(effort: Effort) -> Iterator[Result]:
    return _against_peers(1, {"TrackEval": 3, "motrics": 2}, effort)


def million_rows(effort: Effort) -> Iterator[Result]:
    leads = {"TrackEval": 10.0, "motrics": 2.0}
    return _against_peers(COPIES // effort.shrink, leads, effort.at_most(3))


def other_paths(effort: Effort) -> Iterator[Result]:
    """Times a service and the command. Both also compute the rest of the summary."""
    if CORPUS is None:
        return
    with service() as server, Client(server.address) as client:
        for count in (1, COPIES // effort.shrink):
            with _copies(CORPUS, count) as (folder, _):
                words = [*COMMAND, "compare", str(folder / "gt"), str(folder / "tracker"), "--json"]
                command = partial(subprocess.run, words, check=True, capture_output=True)
                calls = partial(_scores, client, folder), command
                remote, whole = medians(calls, effort.at_most(3).rounds)
            yield Result(f"{_title(count)}, through a service", remote)
            yield Result(f"{_title(count)}, `boxscore compare --json` in a new process", whole)


ROWS = {"one-video": one_video, "million-rows": million_rows, "other-paths": other_paths}
