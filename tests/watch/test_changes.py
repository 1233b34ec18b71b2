from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from boxscore.watch import changes
from boxscore.watch.changes import OVERLAP, Changes


@pytest.fixture
def poll(monkeypatch):
    """Polls tasks with these stamps at some second. Returns what was listed and what is news."""
    known = Changes()

    def poll(second, stamps):
        monkeypatch.setattr(changes, "time", SimpleNamespace(monotonic=lambda: second))
        since, above = known.cursor
        listed = {task: at for task, at in stamps.items() if at > since or task > above}
        known.add(listed)
        known.finish_listing(second)
        return list(listed), known.take(100)

    return poll


def at(second):
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(seconds=second)


def test_a_quiet_project_lists_nothing_and_the_latest_change_comes_first(poll):
    stamps = {1: at(-1), 2: at(0), 3: at(-900)}
    assert poll(0, stamps) == ([1, 2, 3], [2, 1, 3])
    assert poll(1, stamps) == ([], [])
    stamps[1] = at(2)
    assert [poll(second, stamps) for second in (2, 3)] == [([1], [1]), ([1], [])]
    poll(OVERLAP.seconds + 3, stamps)
    assert poll(OVERLAP.seconds + 4, stamps) == ([], [])


def test_a_change_that_is_committed_after_a_newer_one_is_found(poll):
    stamps = {1: at(0), 2: at(0)}
    for second in range(60):
        poll(second, stamps)
    stamps[2] = at(61)
    assert [poll(second, stamps)[1] for second in (61, 62, 63)] == [[2], [], []]
    assert poll(64, stamps | {1: at(60), 3: at(-500)})[1] == [1, 3]


def test_a_stamp_in_the_future_hides_no_later_change(poll):
    stamps = {1: datetime(2999, 1, 1, tzinfo=UTC), 2: at(0)}
    for second in range(60):
        poll(second, stamps)
    assert poll(60, stamps | {2: datetime.now(UTC) + timedelta(minutes=1)})[1] == [2]
