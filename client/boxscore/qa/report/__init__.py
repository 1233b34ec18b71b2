"""What comparing annotation sets returns, and the files that are written from it."""

from boxscore.qa.report.agreement import Agreement
from boxscore.qa.report.findings import Finding, Findings
from boxscore.qa.report.hints.search import Hint
from boxscore.qa.report.report import Report

__all__ = ["Agreement", "Finding", "Findings", "Hint", "Report"]
