"""The matcher, against brute force and on cases that tell its steps apart."""

from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_matrix, csgraph

from boxscore import TooLargeError
from boxscore.core import limits
from boxscore.core.criteria import compare_options
from boxscore.core.jobs import CompareJob, LabelledBoxes
from boxscore.core.results import SparseScores
from boxscore.core.tally import Tally
from boxscore.core.vocabulary import FINDING_KINDS
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.matching import assignment
from boxscore_server.engine.matching.matcher import compare


def side(*rows):
    """Boxes of one image from (left, right, label, crowd). The last two default to 0."""
    full = np.array([(*row, 0, 0)[:4] for row in rows], float).reshape(-1, 4)
    left, right, labels, crowds = full.T
    boxes = np.column_stack([left, 0 * left, right, 0 * left + 1])
    return LabelledBoxes(boxes, np.zeros(len(rows), np.int32), labels.astype(np.int32), crowds > 0)


def outcome(reference, candidate, iou=0.5):
    matching = compare(CompareJob(compare_options("xyxy", iou), reference, candidate), CpuWorker())
    findings = [
        (FINDING_KINDS.name(kind), *boxes) for kind, _, *boxes in matching.findings.tolist()
    ]
    tally = Tally.of(matching)
    return (tally.tp, tally.fp, tally.fn), sorted(findings)


def by_position(boxes):
    return [boxes]


@pytest.mark.parametrize("seed", range(10))
def test_assignment_has_the_most_pairs_and_then_the_best_total(seed, monkeypatch):
    monkeypatch.setattr(assignment, "STEPS_AT_A_TIME", 16)
    random = np.random.default_rng(seed)
    scores = random.uniform(0.1, 1, (150, 140)) * (random.random((150, 140)) < 0.002 * 2**seed)
    if seed % 2:  # Many ties.
        scores = scores.round(1)
    rows, columns = scores.nonzero()
    edges = SparseScores(rows, columns, scores[rows, columns])
    chosen = assignment.assign(edges, by_position, by_position, lambda: None)
    best = scores[linear_sum_assignment(scores + 1000 * (scores > 0), maximize=True)]
    assert len(set(chosen.rows)) == len(set(chosen.columns)) == len(chosen.rows) == (best > 0).sum()
    assert chosen.scores.sum() == pytest.approx(best.sum(), abs=1e-9)


@pytest.mark.parametrize(
    ("reference", "candidate", "counts", "findings"),
    [
        pytest.param(
            [(0, 10), (3, 13)],
            [(1, 11), (-3, 7)],
            (2, 0, 0),
            [("loose", 0, 1), ("loose", 1, 0)],
            id="two pairs beat the one best",
        ),
        pytest.param(
            [(0, 10), (3, 13)],
            [(0, 10), (-3, 7)],
            (1, 1, 1),
            [("duplicate", 0, 1), ("missing", 1, -1)],
            id="a near-perfect pair is not broken up",
        ),
        pytest.param(
            [(0, 100, 0, 1)],
            [(5, 9), (5, 9, 1), (200, 300, 0, 1)],
            (0, 2, 0),
            [("extra", -1, 1), ("extra", -1, 2)],
            id="a crowd hides candidates of its own label",
        ),
        pytest.param(
            [(0, 100, 0, 1), (200, 210)],
            [(0, 90, 0, 1), (0, 100, 1, 1), (200, 210, 0, 1)],
            (1, 1, 0),
            [("extra", -1, 1)],
            id="a candidate's crowd is an ordinary box, unless it meets one of its label",
        ),
        pytest.param(
            [(0, 100), (0, 100), (0, 91), (0, 89), (0, 100, 1)],
            [(0, 100)],
            (1, 0, 2),
            [
                ("missing", 3, -1),
                ("missing", 4, -1),
                ("reference_duplicate", 1, -1),
                ("reference_duplicate", 2, -1),
            ],
            id="a copy of a matched reference counts in nothing",
        ),
        pytest.param(
            [(0, 10), (0, 10)],
            [(0, 10), (0, 10, 1)],
            (1, 1, 0),
            [("extra", -1, 1), ("reference_duplicate", 1, -1)],
            id="such a copy is gone before wrong labels are paired",
        ),
        pytest.param(
            [(0, 10), (0, 10)],
            [],
            (0, 0, 2),
            [("missing", 0, -1), ("missing", 1, -1)],
            id="copies of an unmatched reference are all missing",
        ),
        pytest.param(
            [(40, 40), (7, np.nan)],
            [(40.001, 40.001), (40.002, 40.002), (40, 40, 1), (41, 41), (7, np.nan), (7, 0)],
            (0, 4, 0),
            [
                *[("invalid", -1, candidate) for candidate in (1, 2, 3, 5)],
                *[("invalid", 0, -1), ("invalid", 0, 0), ("invalid", 1, -1), ("invalid", 1, 4)],
            ],
            id="an invalid reference excuses one candidate that is the same box",
        ),
        pytest.param(
            [(0, 10), (1, 11, 1)],
            [(0, 10), (1, 11)],
            (1, 1, 1),
            [("wrong_label", 1, 1)],
            id="a wrong label comes before a duplicate",
        ),
        pytest.param(
            [(0, 10), (50, 60)],
            [(7, 17), (59, 69)],
            (0, 2, 2),
            [("extra", -1, 1), ("misplaced", 0, 0), ("missing", 1, -1)],
            id="misplaced from a tenth",
        ),
        pytest.param(
            [(0, 10), (4, 4)],
            [(10, 0), (0, np.nan)],
            (0, 2, 1),
            [("invalid", -1, 0), ("invalid", -1, 1), ("invalid", 1, -1), ("missing", 0, -1)],
            id="invalid candidates count as false",
        ),
        pytest.param([], [], (0, 0, 0), [], id="nothing"),
    ],
)
def test_steps(reference, candidate, counts, findings):
    assert outcome(side(*reference), side(*candidate)) == (counts, findings)


def test_no_pair_is_under_a_high_threshold():
    assert outcome(side((0, 100)), side((0, 92)), 0.95) == ((0, 1, 1), [("misplaced", 0, 0)])


def test_ties_do_not_depend_on_order():
    candidates = [(-2, 8), (2, 12), (0, 10, 1), (0, 10, 2)]
    verdicts = set()
    for order in permutations(candidates):
        _, findings = outcome(side((0, 10), (0, 10, 3)), side(*order))
        verdicts.add(frozenset((kind, order[candidate]) for kind, _, candidate in findings))
    assert len(verdicts) == 1


@pytest.mark.parametrize("shift", [0, 1, -1, 0.3])
@pytest.mark.slow
def test_the_longest_chain_of_conflicts_is_far_within_the_limit(shift, monkeypatch):
    monkeypatch.setattr(assignment, "MAX_STEPS", assignment.MAX_STEPS // 16)
    starts = range(0, 2 * limits.IMAGE_BOXES, 2)
    reference = side(*[(start, start + 10) for start in starts])
    candidate = side(*[(start + shift, start + shift + 10) for start in starts])
    assert outcome(reference, candidate) == ((len(starts), 0, 0), [])


@pytest.mark.slow
def test_a_chain_in_which_each_box_meets_a_hundred_is_solved():
    starts = np.arange(limits.IMAGE_BOXES) / 10
    reference, candidate = (side(*np.c_[starts + by, starts + by + 15]) for by in (0, 2))
    (tp, fp, _), _ = outcome(reference, candidate)
    assert (tp, fp) == (32_755, 13)


def test_a_pile_of_identical_boxes_is_refused():
    pile = side(*[(0, 10)] * 2100)
    with pytest.raises(TooLargeError, match="near-identical"):
        outcome(pile, pile)


def test_a_conflict_that_takes_too_long_to_solve_is_refused(monkeypatch):
    monkeypatch.setattr(assignment, "MAX_STEPS", 1000)
    pile = side(*[(0, 100 + n / 1000) for n in range(400)])
    with pytest.raises(TooLargeError, match="over the limit of 1,000 steps"):
        outcome(pile, pile)


@pytest.mark.parametrize("edges", [0, 100, 500, 3000, "a shuffled chain"])
def test_conflicts_are_numbered_as_scipy_numbers_connected_components(edges):
    random, count = np.random.default_rng(0), 1000
    chain = random.permutation(count)
    is_chain = isinstance(edges, str)
    ends = (chain[1:], chain[:-1]) if is_chain else tuple(random.integers(count, size=(2, edges)))
    graph = coo_matrix((np.ones(len(ends[0])), ends), (count, count))
    _, expected = csgraph.connected_components(graph, directed=False)
    assert assignment._connected_groups(*ends, count).tolist() == expected.tolist()
