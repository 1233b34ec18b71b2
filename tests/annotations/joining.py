"""Alignment without a report, on the embedded engine."""

from functools import cache, partial

from boxscore import Client
from boxscore.qa import alignment
from boxscore.sdk.image_chunks import match


@cache
def _client():
    return Client.local()


def align(reference, candidate, **keywords):
    matcher = partial(match, _client()._session, _client()._call(None))
    return alignment.align(reference, candidate, alignment.JoinOptions.of(**keywords), matcher)
