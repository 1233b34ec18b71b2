"""Keeps a job's verdict and findings in CVAT's issues, which also show what was written before."""

import re
from collections.abc import Iterable
from functools import cached_property

from boxscore.qa.report import Finding
from boxscore.watch.cvat.api import Api
from boxscore.watch.grading import Grade, describe

VERDICT = "boxscore verdict: "
"""The start of each comment that holds a verdict."""
MAX_FINDINGS = 100
"""The most findings of one review that get an issue."""
_FINDING = re.compile(r"boxscore: .* \(finding (\w+)\)", re.DOTALL)
"""Matches the comment of a finding. Group 1 is the finding's id."""
_CORNER = [0.0, 0.0, 20.0, 0.0, 20.0, 20.0, 0.0, 20.0]
"""The outline of a verdict's issue, at the top left of the frame."""


class JobIssues:
    """The issues that the watcher has opened on one job."""

    def __init__(self, api: Api, job: int, own_user: int) -> None:
        self._api, self._job = api, job
        self.was_written = False
        """Whether this object has changed anything in CVAT."""
        # Anyone can type a comment that looks like a verdict.
        self._comments = [
            one for one in api.comments(job) if one.owner and one.owner.id == own_user
        ]

    def record_verdict(self, grade: Grade, frame: int) -> None:
        """Writes the verdict unless it stands already. The first one opens an issue on `frame`.

        The issue is open unless the job has passed. A grade without a verdict only withdraws one.
        """
        message, has_passed = f"{VERDICT}{grade}", grade.status == "passed"
        earlier = [one for one in self._comments if one.message.startswith(VERDICT)]
        if earlier and earlier[-1].message != message:
            issue = earlier[-1].issue
            # The comment comes last, so that a crash in between leaves the job to be done again.
            if self._resolved.get(issue) != has_passed:
                self._api.set_resolved(issue, has_passed)
            self._api.comment(issue, message)
            self.was_written = True
        elif not earlier and grade.verdict is not None:
            self._api.open_issue(self._job, frame, _CORNER, message, resolved=has_passed)
            self.was_written = True

    def record_findings(self, findings: Iterable[Finding]) -> None:
        """Opens an issue at each finding that has none, and resolves those that were fixed."""
        opened = {
            found[1]: one.issue
            for one in self._comments
            if (found := _FINDING.fullmatch(one.message))
        }
        wanted = {str(one.id): one for one in _first_of_each_track(findings)}
        for id, issue in opened.items():
            if id not in wanted and self._resolved.get(issue) is False:
                self._api.set_resolved(issue, True)
                self.was_written = True
        for id, finding in list(wanted.items())[:MAX_FINDINGS]:
            if id not in opened:
                message = f"boxscore: {describe(finding)} (finding {id})"
                self._api.open_issue(self._job, int(finding.task or 0), _outline(finding), message)
                self.was_written = True

    @cached_property
    def _resolved(self) -> dict[int, bool]:
        """Whether each of the job's issues is resolved, by its id."""
        return {one.id: one.resolved for one in self._api.issues(self._job)}


def _first_of_each_track(findings: Iterable[Finding]) -> list[Finding]:
    """Keeps one finding of each kind for a track, since one missed car is one thing to fix."""
    first: dict[object, Finding] = {}
    for one in findings:
        tracks = one.reference_track, one.candidate_track
        key = one.id if tracks == (None, None) else (one.kind, one.attribute, tracks)
        first.setdefault(key, one)
    return list(first.values())


def _outline(finding: Finding) -> list[float]:
    """Returns the corners of the annotator's box, or of the missing one, before any rotation."""
    box = [float(one or 0) for one in finding.candidate_box or finding.reference_box or (0,) * 4]
    if len(box) == 5:
        x, y, width, height, _ = box
        box = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
    left, top, right, bottom = box
    return [left, top, right, top, right, bottom, left, bottom]
