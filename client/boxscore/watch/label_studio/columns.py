"""The keys that the watcher adds to a task's data, which the Data Manager shows as columns."""

from collections.abc import Mapping
from typing import Any

from boxscore.qa.report import Finding, Report
from boxscore.watch.grading import STATUSES, Grade, describe

COLUMNS = (
    *("boxscore_verdict", "boxscore_f1", "boxscore_iou", "boxscore_mistakes"),
    *("boxscore_findings", "boxscore_annotations", "boxscore_compared"),
)
FINDINGS_SHOWN = 20


def with_columns(data: dict[str, Any], columns: dict[str, Any]) -> dict[str, Any]:
    """Returns a task's data with these columns in place of any earlier ones."""
    return {key: value for key, value in data.items() if key not in COLUMNS} | columns


def columns_of(grades: Mapping[int, Grade], gold: str) -> dict[str, Any]:
    """Returns a task's columns, given the grade of each annotation by id, and the gold's name.

    Two columns list all annotations, and the others describe the worst. So if that one could not
    be read, the task has no verdict.
    """
    if not any(one.report for one in grades.values()):
        return {}
    ranked = sorted(grades, key=lambda id: (_badness(grades[id]), id))
    worst = grades[ranked[0]]
    columns = {"boxscore_verdict": worst.status, **_scores(worst.report)} if worst.report else {}
    return columns | {
        "boxscore_annotations": "; ".join(_line(id, grades[id]) for id in ranked),
        "boxscore_compared": f"{' '.join(f'[{id}]' for id in ranked)} against {gold}",
    }


def _badness(grade: Grade) -> tuple[float, ...]:
    """Returns a key that sorts the worst grade first: by its status, its F1 and its mean IoU."""
    rates = (grade.report.f1, grade.report.mean_iou) if grade.report else ()
    return STATUSES.index(grade.status), *(1 if rate is None else rate for rate in rates)


def _line(annotation: int, grade: Grade) -> str:
    """Returns one annotation's part of a column, such as "[2] ann@example.com: passed, F1 0.95"."""
    f1 = grade.report.f1 if grade.report else None
    return f"[{annotation}] {grade.annotator}: {grade}" + ("" if f1 is None else f", F1 {f1:.4g}")


def _scores(report: Report) -> dict[str, Any]:
    """Returns the columns that hold one annotation's rates and findings."""
    findings = [_finding_text(finding) for finding in report.findings[:FINDINGS_SHOWN]]
    if (more := len(report.findings) - FINDINGS_SHOWN) > 0:
        findings.append(f"{more} more")
    # A rate of nothing is left out: on SQLite, Label Studio sorts a null number as 0, the worst.
    rates = {"boxscore_f1": report.f1, "boxscore_iou": report.mean_iou}
    return {name: round(rate, 4) for name, rate in rates.items() if rate is not None} | {
        "boxscore_mistakes": len(report.findings),
        "boxscore_findings": "; ".join(findings),
    }


def _finding_text(finding: Finding) -> str:
    """Returns a finding with its place, such as "extra: car (region a2, frame 7)"."""
    places = {"region": finding.candidate_id, "frame": finding.frame}
    place = ", ".join(f"{name} {value}" for name, value in places.items() if value is not None)
    return f"{describe(finding)} ({place})" if place else describe(finding)
