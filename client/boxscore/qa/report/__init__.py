"""The results of annotation QA, and the files that are written from them."""

from boxscore.qa.report.agreement import Agreement
from boxscore.qa.report.check_report import CheckReport
from boxscore.qa.report.findings import Finding, Findings
from boxscore.qa.report.report import Report

__all__ = ["Agreement", "CheckReport", "Finding", "Findings", "Report"]
