"""Scores each finished job of a CVAT project, records its verdict, and may accept or reject it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

from boxscore.qa.model.dataset import Dataset
from boxscore.watch.cvat.api import Api
from boxscore.watch.cvat.frames import JobFrames
from boxscore.watch.cvat.issues import JobIssues
from boxscore.watch.cvat.records import Job, Label
from boxscore.watch.errors import NotFoundError
from boxscore.watch.grading import Grade, Grader, Vocabulary
from boxscore.watch.project import Feed, Outcome

_GROUND_TRUTH = "ground_truth"
"""The type of the job that holds a task's gold."""


class Actions(NamedTuple):
    """What the watcher does to a job besides recording its verdict."""

    open_issues: bool
    accept: bool
    reject: bool


class CvatProject:
    """A project of CVAT, as the loop sees it."""

    noun = "job"

    def __init__(self, api: Api, grader: Grader, actions: Actions) -> None:
        self._api, self._grader, self._actions = api, grader, actions
        self.feed: Feed = api
        self._own_user = 0

    def connect(self) -> None:
        """Learns whose token this is, and raises if the project's labels do not fit the rules."""
        self._own_user = self._api.own_user().id
        labels = self._api.labels()
        attributes = [one.name for label in labels for one in label.attributes]
        self._grader.use(Vocabulary([one.name for one in labels], ["occluded", *attributes]))

    def review(self, tasks: Sequence[int]) -> Iterator[Outcome]:
        """Scores and updates the jobs with these ids in turn."""
        for id in tasks:
            try:
                outcome = self._review(self._api.job(id))
            except NotFoundError:
                outcome = Outcome(id)
            yield outcome

    def _review(self, job: Job) -> Outcome:
        """Scores one job if it is finished, and brings its issues and its state up to date."""
        if job.type == _GROUND_TRUTH:
            affected = [] if self._grader.gold else self._api.jobs_of(job.task_id)
            return Outcome(job.id, review_next=[one.id for one in affected if one.id != job.id])
        if job.stage == "annotation" and job.state not in ("completed", "rejected"):
            return Outcome(job.id)
        work = JobFrames(self._api.task(job.task_id), job, self._api.media(job.id))
        truths = [] if self._grader.gold else self._api.jobs_of(job.task_id, type=_GROUND_TRUTH)
        grade = self._grade(work, truths)
        if job.state == "rejected":
            # It counts in the totals, but a verdict on each save would let people probe for gold.
            return Outcome(job.id, [grade])
        return self._record(work, grade, max(one.updated_date for one in (job, *truths)))

    def _record(self, work: JobFrames, grade: Grade, saved_at: datetime) -> Outcome:
        """Writes a job's issues and then moves it, unless it has changed since it was scored.

        CVAT has no conditional write, so the job is read again just before each of the two steps.
        """
        job = work.job
        issues = JobIssues(self._api, job.id, self._own_user)
        if self._api.job(job.id) != job:
            return Outcome(job.id, review_next=[job.id])
        issues.record_verdict(grade, work.frames[0] if work.frames else job.start_frame)
        if self._actions.open_issues and grade.report:
            issues.record_findings(grade.report.findings)
        outcome = Outcome(job.id, [grade], saved_at if issues.was_written else None)
        if not (move := self._move_for(job, grade)):
            return outcome
        if self._api.job(job.id) != job:
            return replace(outcome, review_next=[job.id])
        self._api.move(job.id, *move)
        return replace(outcome, written_for=saved_at)

    def _move_for(self, job: Job, grade: Grade) -> tuple[str, str] | None:
        """Returns the stage and the state to give a finished job, or None to leave it."""
        if job.stage != "annotation":
            return None  # A person has taken it further, and their decision stands.
        if grade.status == "passed" and self._actions.accept:
            return "acceptance", "completed"
        if grade.status == "failed" and self._actions.reject:
            return "annotation", "rejected"
        return None

    def _grade(self, work: JobFrames, truths: Sequence[Job]) -> Grade:
        """Judges a job against its task's finished ground-truth job, or else the file of gold."""
        annotator = work.job.assignee.username if work.job.assignee else "unassigned"
        if self._grader.gold:
            return self._grader.grade(annotator, partial(self._read_alone, work))
        for truth in truths:
            if truth.state == "completed":
                return self._grader.grade(annotator, partial(self._read_with, work, truth))
        return Grade(annotator, "no_gold")

    def _read_alone(self, work: JobFrames) -> tuple[None, Dataset]:
        """Reads all of a job's frames."""
        return None, self._read(work, self._api.labels(), work.frames)

    def _read_with(self, work: JobFrames, truth: Job) -> tuple[Dataset, Dataset]:
        """Reads the ground truth and the job, on the frames that they share."""
        gold = JobFrames(work.task, truth, self._api.media(truth.id))
        shown = {frame: frame for frame in work.frames}
        if work.task.validation_mode == "gt_pool":
            layout = self._api.honeypots(work.job.id)
            copies = zip(layout.honeypot_frames, layout.honeypot_real_frames, strict=True)
            shown = {frame: real for frame, real in sorted(copies) if frame in shown}
        gold_frames = set(gold.frames)
        shared = {frame: real for frame, real in shown.items() if real in gold_frames}
        labels = self._api.labels()
        candidate = self._read(work, labels, list(shared))
        reference = self._read(gold, labels, list(shared.values()))
        # The frames are paired already, and their files' names could repeat or differ.
        images = replace(candidate.images, name=[f"frame {frame:09}" for frame in shared])
        return replace(reference, images=images), replace(candidate, images=images)

    def _read(self, job: JobFrames, labels: Sequence[Label], frames: Sequence[int]) -> Dataset:
        """Fetches a job's annotations, and reads those on these frames."""
        return job.read(self._api.annotations(job.job.id), labels, frames)
