"""Runs a `GreedyJob`, in which candidates take turns to choose the best free reference."""

from functools import cache
from typing import Any

import numba
import numpy as np

from boxscore.core.greedy import COLUMN_TYPES, GreedyJob
from boxscore.core.parallel import parallel_for
from boxscore.core.results import GreedyMatches
from boxscore.core.sorting import stable_order
from boxscore_server.engine.cpu.compiler import compile_kernel

BAND_CANDIDATES = 1 << 14
"""About how many candidates a thread takes at a time. So many stay in its core's cache."""
_EVERY_RANGE = np.uint64(0x0001_0001_0001_0001)
"""The factor that copies a 16-bit mask of thresholds into all four size ranges."""
_NO_SETTING = np.uint64(0)


def match_greedily(job: GreedyJob, threads: int) -> GreedyMatches:
    """Returns what each candidate matched. The cores share the images out in bands."""
    image, label, turn, _, *references, pair_candidates, pair_references, scores, met = job.columns
    columns = *references, pair_candidates, pair_references, scores, met
    count, kernel = len(image), take_turns()
    hit, matched = np.empty((2, count), np.uint64)
    matches = GreedyMatches(hit, matched, np.empty(count, np.int32))
    taken = np.zeros(len(job.references.image), np.uint64)

    def match_band(start: int, stop: int) -> None:
        """Matches the images whose first candidate is in the rows `start:stop`."""
        job.raise_if_stopped()
        start, stop = (
            int(image.searchsorted(image[at - 1], "right")) if at else 0 for at in (start, stop)
        )
        order = stable_order(turn[start:stop])
        pairs = pair_candidates.searchsorted(np.array([start, stop], np.int32))
        scratch = np.empty((len(order) + 1, 4), np.int32)
        kernel(image, label, *columns, start, *pairs, order, scratch, taken, *matches)

    parallel_for(match_band, count, BAND_CANDIDATES, threads)
    return matches


@cache
def take_turns() -> Any:
    """Returns `_take_turns`, compiled."""
    columns = [
        numba.types.Array(numba.from_dtype(dtype), 1, "C", readonly=True)
        for name, dtype in COLUMN_TYPES.items()
        if name not in ("candidate_turns", "reference_images")
    ]
    band = *[numba.intp] * 3, numba.int64[::1], numba.int32[:, ::1]
    results = *[numba.uint64[::1]] * 3, numba.int32[::1]
    return compile_kernel(_take_turns, "take_turns", *columns, *band, *results)


def _take_turns(
    image: Any,
    label: Any,
    counts_in: Any,
    is_crowd: Any,
    precedence: Any,
    pair_candidates: Any,
    pair_references: Any,
    scores: Any,
    met: Any,
    start: int,
    first_pair: int,
    last_pair: int,
    order: Any,
    scratch: Any,
    taken: Any,
    hit: Any,
    matched: Any,
    rank: Any,
) -> None:
    """Lets the candidates of some whole images choose, and fills their `hit`, `matched` and `rank`.

    These candidates begin at the row `start`, and have the pairs `first_pair:last_pair`. `order`
    lists them by turn, counting from `start`, and is overwritten. `taken` has the settings in which
    each reference is not free.
    """
    # Each candidate's row of `scratch` has its first pair, and the row of its image's first one.
    # That row also has the class that chose last on the image, and how many of it have chosen.
    # These loops do without branches, which the CPU could not predict.
    first_of_image = 0
    for at in range(len(order)):
        first_of_image = (
            at if image[start + at] != image[start + first_of_image] else first_of_image
        )
        scratch[at + 1, 0], scratch[at, 1], scratch[at, 2], scratch[at, 3] = 0, first_of_image, 0, 0
        hit[start + at] = matched[start + at] = _NO_SETTING
    for pair in range(first_pair, last_pair):
        scratch[pair_candidates[pair] - start + 1, 0] += 1
    scratch[0, 0] = first_pair
    for at in range(len(order)):
        scratch[at + 1, 0] += scratch[at, 0]

    # This gives out the ranks, and leaves in `order` only the candidates that have a pair.
    choosers = 0
    for turn in range(len(order)):
        at = order[choosers] = order[turn]
        choosers += scratch[at, 0] < scratch[at + 1, 0]
        row, first_of_image = start + at, scratch[at, 1]
        rank[row] = scratch[first_of_image, 3] * (scratch[first_of_image, 2] == label[row])
        scratch[first_of_image, 2], scratch[first_of_image, 3] = label[row], rank[row] + 1

    for turn in range(choosers):
        at = order[turn]
        own_hit = own_matched = _NO_SETTING
        # Each round settles at least one setting, so there are at most 64 and usually one. The
        # references that must be found are offered first, and the others once none is left.
        offers_ignored = False
        while True:
            best, won, wanted = -1, _NO_SETTING, _NO_SETTING
            for pair in range(scratch[at, 0], scratch[at + 1, 0]):
                reference = pair_references[pair]
                free = np.uint64(met[pair]) * _EVERY_RANGE & ~(taken[reference] | own_matched)
                wanted |= free
                offered = free if offers_ignored else free & counts_in[reference]
                if offered and (
                    best < 0
                    or scores[pair] > scores[best]
                    or (
                        scores[pair] == scores[best]
                        and precedence[reference] >= precedence[pair_references[best]]
                    )
                ):
                    best, won = pair, offered
            if best < 0:
                offers_ignored = True
            else:
                reference = pair_references[best]
                own_matched |= won
                own_hit |= won & counts_in[reference]
                if not is_crowd[reference]:
                    taken[reference] |= won
            if wanted == won:
                break
        hit[start + at], matched[start + at] = own_hit, own_matched
