"""Exact, fast IoU-family scores and losses for bounding boxes."""

from boxscore.core.results import ScoreResult, ServiceInfo, SparseScores
from boxscore.errors import (
    AnnotationError,
    AuthenticationError,
    BoxScoreError,
    DeadlineExceededError,
    InvalidBoxError,
    InvalidRequestError,
    MissingExtraError,
    OverloadedError,
    TooLargeError,
    UnavailableError,
)
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.formats import read
from boxscore.qa.report import Agreement, Finding, Report
from boxscore.sdk.async_client import AsyncClient
from boxscore.sdk.client import Client
from boxscore.version import __version__

__all__ = [
    "Agreement",
    "AnnotationError",
    "AnnotationSet",
    "AsyncClient",
    "AuthenticationError",
    "BoxScoreError",
    "Client",
    "DeadlineExceededError",
    "Finding",
    "InvalidBoxError",
    "InvalidRequestError",
    "MissingExtraError",
    "OverloadedError",
    "Report",
    "ScoreResult",
    "ServiceInfo",
    "SparseScores",
    "TooLargeError",
    "UnavailableError",
    "__version__",
    "read",
]
