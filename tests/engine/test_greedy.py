"""The MatchGreedily job against a plain loop, and its refusal of bad requests."""

import grpc
import numpy as np
import pytest

from boxscore.core.greedy import COLUMN_TYPES, Candidates, Choices, GreedyJob, References
from boxscore.sdk import group_chunks
from boxscore.v1 import boxscore_pb2 as pb
from boxscore_server.engine.cpu import greedy
from boxscore_server.engine.engine import Engine


def random_job(seed):
    """Few distinct scores, so that they tie, and some images that have only one side."""
    random = np.random.default_rng(seed)
    image, reference_image = (
        np.sort(random.integers(0, 9, size), axis=0).astype(np.int32) for size in (40, 25)
    )
    label = random.integers(0, 2, len(image))
    turn = label * 100 + random.permutation(len(image)) - 50
    rows, columns = np.nonzero(
        (image[:, None] == reference_image) & (random.random((40, 25)) < 0.6)
    )
    return GreedyJob(
        Candidates(image, label, turn),
        References(
            reference_image,
            random.integers(0, 2**64, 25, np.uint64),
            random.random(25) < 0.2,
            random.permutation(25),
        ),
        Choices(
            rows,
            columns,
            random.integers(1, 4, len(rows)) / 4,
            random.integers(0, 2**16, len(rows), np.uint16),
        ),
    )


def one_setting_at_a_time(job):
    (image, label, turn), references, choices = job.candidates, job.references, job.choices
    hit, matched = [0] * len(image), [0] * len(image)
    for bit in range(64):
        taken = set()
        for row in np.argsort(turn):
            offers = [
                (int(references.counts_in[at]) >> bit & 1, score, references.precedence[at], at)
                for chooser, at, score, met in zip(*choices, strict=True)
                if chooser == row and met >> bit % 16 & 1 and at not in taken
            ]
            if offers:
                counts, _, _, at = max(offers)
                hit[row] |= counts << bit
                matched[row] |= 1 << bit
                taken |= set() if references.is_crowd[at] else {at}
    is_before = (image[:, None] == image) & (label[:, None] == label) & (turn[:, None] > turn)
    return [hit, matched, is_before.sum(axis=1).tolist()]


@pytest.mark.parametrize(("seed", "band"), list(enumerate([1, 3, 7, 1000] * 2)))
def test_all_settings_at_once_are_each_setting_alone(monkeypatch, seed, band):
    monkeypatch.setattr(greedy, "BAND_CANDIDATES", band)
    job = random_job(seed)
    assert [one.tolist() for one in Engine().run_on_cpu(job)] == one_setting_at_a_time(job)


@pytest.mark.parametrize("rows", [1, 40, 10_000])
def test_requests_of_any_size_add_up_to_the_whole(monkeypatch, rows):
    monkeypatch.setattr(group_chunks, "REQUEST_ROWS", rows)
    job = random_job(0)
    jobs = list(group_chunks.greedy_jobs(job.candidates, job.references, job.choices))
    assert (len(jobs) > 1) == (rows < job.load)
    parts = zip(*map(Engine().run_on_cpu, jobs), strict=True)
    assert [np.concatenate(one).tolist() for one in parts] == one_setting_at_a_time(job)


def request(**changes):
    """Two candidates want one reference. The first to choose meets only the lower threshold."""
    values = [4, 4], [1, 1], [9, 2], [4], [0b11], [0], [0], [0, 1], [0, 0], [0.9, 0.6], [0b11, 0b1]
    columns = dict(zip(COLUMN_TYPES, values, strict=True)) | changes
    return pb.MatchGreedilyRequest(
        **{
            f"packed_{name}": np.array(one, COLUMN_TYPES[name]).tobytes()
            for name, one in columns.items()
        }
    )


def test_the_service_matches(stub):
    reply = stub.MatchGreedily(request())
    assert np.frombuffer(reply.packed_hits, np.uint64).tolist() == [0b10, 0b01]
    assert np.frombuffer(reply.packed_matches, np.uint16).tolist() == [0b10] * 4 + [0b01] * 4
    assert np.frombuffer(reply.packed_ranks, np.int32).tolist() == [1, 0]
    assert not stub.MatchGreedily(pb.MatchGreedilyRequest()).packed_ranks


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"candidate_turns": [1]}, "candidate columns differ in length"),
        ({"reference_crowds": []}, "reference columns differ in length"),
        ({"pair_scores": [1]}, "pair columns differ in length"),
        ({"pair_scores": [1, np.nan]}, "NaN"),
        ({"pair_references": [0, 1]}, "names a reference"),
        ({"pair_candidates": [-1, 1]}, "names a candidate"),
        ({"pair_candidates": [1, 0]}, "not sorted"),
        ({"candidate_images": [5, 4]}, "ascending"),
        ({"candidate_images": [4, 5]}, "different images"),
    ],
)
def test_a_bad_request_is_refused(stub, changes, cause):
    with pytest.raises(grpc.RpcError, match=cause):
        stub.MatchGreedily(request(**changes))
