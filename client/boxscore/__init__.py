"""Exact, fast IoU-family scores and losses for bounding boxes."""

from importlib import import_module
from typing import TYPE_CHECKING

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
from boxscore.version import __version__

# These load on first use. The server needs no SDK, and a program that scores needs no QA.
_LAZY = {
    "Agreement": "qa.report",
    "AnnotationSet": "qa.annotation_set",
    "Applied": "qa.editing.applied",
    "AsyncClient": "sdk.async_client",
    "CheckReport": "qa.report",
    "Client": "sdk.client",
    "Finding": "qa.report",
    "Merged": "qa.report.merged",
    "Report": "qa.report",
    "ScoreResult": "core.results",
    "ServiceInfo": "core.results",
    "SparseScores": "core.results",
    "apply": "qa.jobs.apply",
    "read": "qa.annotation_set",
}
"""The module of each public name that is imported only on first use."""

if TYPE_CHECKING:
    from boxscore.core.results import ScoreResult, ServiceInfo, SparseScores
    from boxscore.qa.annotation_set import AnnotationSet, read
    from boxscore.qa.editing.applied import Applied
    from boxscore.qa.jobs.apply import apply
    from boxscore.qa.report import Agreement, CheckReport, Finding, Report
    from boxscore.qa.report.merged import Merged
    from boxscore.sdk.async_client import AsyncClient
    from boxscore.sdk.client import Client
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "Agreement",
    "AnnotationError",
    "AnnotationSet",
    "Applied",
    "AsyncClient",
    "AuthenticationError",
    "BoxScoreError",
    "CheckReport",
    "Client",
    "DeadlineExceededError",
    "Finding",
    "InvalidBoxError",
    "InvalidRequestError",
    "Merged",
    "MissingExtraError",
    "OverloadedError",
    "Report",
    "ScoreResult",
    "ServiceInfo",
    "SparseScores",
    "TooLargeError",
    "UnavailableError",
    "__version__",
    "apply",
    "read",
]
