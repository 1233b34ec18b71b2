"""Alignment without a report, on the embedded engine."""

from functools import cache

from boxscore import Client
from boxscore.qa.alignment import JoinOptions
from boxscore.qa.alignment.align import align as align_datasets
from boxscore.sdk.image_chunks import SessionMatcher


@cache
def _client():
    return Client.local()


def align(reference, candidate, **keywords):
    matcher = SessionMatcher(_client()._session, _client()._call(None))
    return align_datasets(reference.dataset, candidate.dataset, JoinOptions.of(**keywords), matcher)
