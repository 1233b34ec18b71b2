from tests.faults.soak import soak


def test_a_short_soak_runs_every_kind_of_traffic():
    counts, _ = soak(6)
    assert len(counts) == 14
