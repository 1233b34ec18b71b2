"""compare, check, agree and merge on sets in memory. An item is a box of any of the sets."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any

from benchmarks.sweep.rows import Row
from benchmarks.sweep.sets import PEOPLE, pair, team, truth, turned
from benchmarks.timing import Call
from boxscore import AnnotationSet, AsyncClient, Client

_RULES = ["recall>=0.9", "wrong_label<=0", "espèce 0:f1>=0.9"]
_TOTALS, _SUMMARY = attrgetter("totals"), methodcaller("as_dict")


def rows(
    client: Client | AsyncClient, finish: Callable[[Any], Any] = lambda result: result
) -> Iterator[Row]:
    """Results are lazy, so each row reads one. `finish` waits for that of an async call."""

    def review(
        method: Any,
        inputs: Callable[[int], Sequence[AnnotationSet]],
        view: Callable[[Any], object],
        count: int,
        **options: Any,
    ) -> Call:
        sets = inputs(count)
        return lambda: view(finish(method(*sets, **options)))

    def rotated(count: int) -> list[AnnotationSet]:
        return list(map(turned, pair(count)))

    def gold_and_team(count: int) -> list[AnnotationSet]:
        each = max(1, count // (1 + len(PEOPLE)))
        return [truth(each), team(each * len(PEOPLE))]

    compare, check = partial(review, client.compare), partial(review, client.check)
    yield Row("compare", partial(compare, pair, _TOTALS))
    yield Row("compare, summary", partial(compare, pair, _SUMMARY))
    yield Row("compare, rotated", partial(compare, rotated, _TOTALS))
    yield Row("compare, AP", partial(compare, pair, attrgetter("ap"), ap=True))
    yield Row("compare, rules", partial(compare, pair, attrgetter("verdict"), require=_RULES))
    yield Row(
        "compare, by annotator",
        partial(compare, gold_and_team, attrgetter("annotators"), by="annotator"),
    )
    yield Row("check", partial(check, lambda count: [truth(count)], _SUMMARY))
    yield Row("check, with predictions", partial(check, pair, _SUMMARY))
    for method in client.agree, client.merge:
        yield Row(method.__name__, partial(review, method, lambda count: [team(count)], _SUMMARY))
