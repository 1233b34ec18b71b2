"""The Assign job against SciPy, and its refusal of bad requests."""

import grpc
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from boxscore.core.assignment import AssignJob, Members
from boxscore.core.results import SparseScores
from boxscore.errors import TooLargeError
from boxscore.v1 import boxscore_pb2 as pb
from boxscore_server.engine.engine import Engine
from boxscore_server.engine.matching import assignment


def job_of(matrices, any_best=False):
    """Makes a job with a group for each matrix, in which a reference is a row."""
    heights, widths = np.array([one.shape for one in matrices]).T
    parts = []
    for matrix, top, left in zip(
        matrices, heights.cumsum() - heights, widths.cumsum() - widths, strict=True
    ):
        candidates, references = np.nonzero(matrix.T)
        weights = matrix[references, candidates]
        parts.append(SparseScores(candidates + left, references + top, weights))
    sides = (np.arange(len(matrices), dtype=np.int32).repeat(one) for one in (heights, widths))
    return AssignJob(*map(Members, sides), SparseScores.concatenate(parts), any_best)


@pytest.fixture(scope="module")
def matrices():
    random = np.random.default_rng(1)
    shapes = random.integers(0, 14, (600, 2))
    return [
        random.choice([0.1, 0.2, 0.3, 0.7], shape) * (random.random(shape) < random.random())
        for shape in shapes
    ]


@pytest.mark.parametrize("steps", [1, 1 << 22])
def test_ties_go_as_in_scipy_however_often_the_solver_pauses(matrices, steps, monkeypatch):
    monkeypatch.setattr(assignment, "STEPS_AT_A_TIME", steps)
    marked = [np.zeros_like(one) for one in matrices]
    for matrix, marks in zip(matrices, marked, strict=True):
        cells = linear_sum_assignment(-matrix)
        marks[cells] = matrix[cells]
    job = job_of(matrices)
    chosen = job.pairs.take(Engine().run_on_cpu(job))
    np.testing.assert_array_equal(chosen, job_of(marked).pairs)


@pytest.mark.parametrize("is_transposed", [False, True])
def test_any_best_has_the_largest_total(matrices, is_transposed):
    job = job_of([one.T if is_transposed else one for one in matrices], any_best=True)
    candidates, references, weights = job.pairs.take(Engine().run_on_cpu(job))
    assert len(set(candidates)) == len(set(references)) == len(weights)
    best = sum(one[linear_sum_assignment(-one)].sum() for one in matrices)
    assert weights.sum() == pytest.approx(best)


def test_one_hard_group_can_be_stopped_and_has_a_limit(monkeypatch):
    job = job_of([np.outer(*[np.arange(1.0, 400)] * 2)])
    checks = iter(range(2))
    job.stop_check = lambda: next(checks)
    with pytest.raises(StopIteration):
        Engine().run_on_cpu(job)
    job.stop_check = None
    monkeypatch.setattr(assignment, "MAX_STEPS", 1 << 20)
    with pytest.raises(TooLargeError, match="steps"):
        Engine().run_on_cpu(job)


def request(**changes):
    """Two frames of one object. On the second, the track that it had overlaps it less."""
    columns = {"weights": [0.9, 0.6, 0.8], "pair_candidates": [0, 1, 2]}
    columns |= {"pair_references": [0, 1, 1], "reference_groups": [0, 4]}
    columns |= {"candidate_groups": [0, 4, 4]} | changes
    return pb.AssignRequest(
        any_best=columns.pop("any_best", False),
        **{
            f"packed_{name}": np.array(one, float if name == "weights" else np.int32).tobytes()
            for name, one in columns.items()
        },
    )


TRACKS = {"reference_tracks": [-77, -77], "candidate_tracks": [5, 5, 2**31 - 1]}


@pytest.mark.parametrize(("changes", "chosen"), [({}, [0, 2]), (TRACKS, [0, 1])])
def test_the_service_continues_a_track(stub, changes, chosen):
    assert np.frombuffer(stub.Assign(request(**changes)).packed_pairs, np.int32).tolist() == chosen
    assert not stub.Assign(pb.AssignRequest()).packed_pairs


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"weights": [1, 1]}, "differ in length"),
        ({"weights": [1, np.nan, 1]}, "a weight must be"),
        ({"weights": [1, 0, 1]}, "a weight must be"),
        ({"pair_references": [0, 1, 2]}, "names a reference"),
        ({"pair_candidates": [-1, 1, 2]}, "names a candidate"),
        ({"pair_candidates": [0, 1, 1]}, "each pair once"),
        ({"pair_references": [0, 0, 1]}, "different groups"),
        ({"reference_groups": [4, 0]}, "ascending"),
        ({"reference_tracks": [1, 1]}, "a track for every candidate"),
        (TRACKS | {"any_best": True}, "not both"),
        ({"candidate_groups": [0] + [4] * 40_000}, "over the limit"),
    ],
)
def test_a_bad_request_is_refused(stub, changes, cause):
    with pytest.raises(grpc.RpcError, match=cause):
        stub.Assign(request(**changes))
