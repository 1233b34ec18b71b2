from tests.faults.soak import errors_among, rolling_stops, soak


def test_a_short_soak_runs_every_kind_of_traffic():
    counts, _ = soak(6)
    assert len(+counts) == 15


def test_no_client_sees_an_error_while_each_replica_stops_in_turn():
    _, outcomes = rolling_stops(0)
    assert not errors_among(outcomes)
    assert len(outcomes) == 2
