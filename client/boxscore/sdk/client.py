"""The blocking client."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Self, Unpack

from boxscore.core.jobs import ScoreJob
from boxscore.core.limits import SMALL_PAIRS
from boxscore.core.nms import NMS_THRESHOLD, Column, nms_job, nms_options
from boxscore.core.options import NWD_SCALE, matrix_options, score_options
from boxscore.core.results import ScoreResult, ServiceInfo, SparseScores
from boxscore.core.threads import SafeFuture
from boxscore.core.types import Boxes, Floats, Indices, Progress
from boxscore.sdk import sparse, tiling
from boxscore.sdk.base import (
    BaseClient,
    MatrixKeywords,
    ScoreKeywords,
    matrix_job,
    score_job,
    sparse_job,
)
from boxscore.sdk.call import Call
from boxscore.sdk.coalescer import Waiter, settle
from boxscore.sdk.nms import suppress
from boxscore.sdk.read_ahead import ReadAhead

# The QA modules load on first use, so that a program which only scores never pays for them.
if TYPE_CHECKING:
    from boxscore.qa.jobs.inputs import (
        AgreeKeywords,
        Annotations,
        Annotators,
        CheckKeywords,
        CompareKeywords,
        MergeKeywords,
    )
    from boxscore.qa.report import Agreement, CheckReport, Report
    from boxscore.qa.report.merged import Merged


class Client(BaseClient):
    """A client that scores boxes on a boxscore service or, from `Client.local()`, in this process.

    Threads may share a client. Every method takes `timeout`, in seconds for the whole call. The
    methods for long work take `progress`, which is called with the work done and the total work.
    """

    def score(
        self,
        pred: Boxes,
        target: Boxes,
        *,
        format: str,
        timeout: float | None = None,
        progress: Progress | None = None,
        **options: Unpack[ScoreKeywords],
    ) -> ScoreResult:
        """Scores each prediction against the target at the same index.

        Args:
            pred: N boxes, or one to score against every target.
            target: N boxes, or one. If both sides are float32, so is the result.
            format: "xyxy", "xywh", "cxcywh", "xyxy_inclusive", "cxcywhr" or "cxcyczlwhr".
            metrics: By default iou, giou, diou and ciou, or iou for rotated and 3D boxes.
            losses: Any metrics, and "log_iou".
            gradients: Also give d loss / d pred for each loss.
            on_invalid: "raise" an `InvalidBoxError`, or give "nan" for such pairs.
            nwd_scale: The length that normalizes NWD, 12.8 by default.
            good_from: The lowest IoU graded good, 0.5 by default.
            excellent_from: The lowest IoU graded excellent, 0.9 by default.
        """
        call = self._call(timeout, progress)
        job = score_job(pred, target, score_options(format, **options))
        if job.size > SMALL_PAIRS or progress or not self._session.backend.is_remote:
            return tiling.score(self._session, job, call)
        result = self._session.coalescer.run_if_alone(job, call)
        return _result(self._start(job, call)) if result is None else result

    def score_stream(
        self,
        chunks: Iterable[tuple[Boxes, Boxes]],
        *,
        format: str,
        timeout: float | None = None,
        **options: Unpack[ScoreKeywords],
    ) -> Iterator[ScoreResult]:
        """Yields a result for each (pred, target) chunk, in order, in bounded memory.

        It reads a few chunks ahead. The options are those of `score`; `timeout` is per chunk.
        """
        ahead = ReadAhead(
            score_options(format, **options), lambda job: self._start(job, self._call(timeout))
        )
        try:
            for chunk in chunks:
                ahead.add(ahead.read(chunk))
                while ahead.must_yield():
                    with ahead.oldest() as waiter:
                        yield _result(waiter)
            while ahead:
                with ahead.oldest() as waiter:
                    yield _result(waiter)
        finally:
            ahead.cancel_all()

    def score_matrix(
        self,
        pred: Boxes,
        target: Boxes,
        *,
        format: str,
        metric: str = "iou",
        timeout: float | None = None,
        progress: Progress | None = None,
        **options: Unpack[MatrixKeywords],
    ) -> Floats:
        """Returns the N×M scores of every prediction against every target."""
        call = self._call(timeout, progress)
        job = matrix_job(pred, target, matrix_options(format, metric, **options))
        return tiling.score_matrix(self._session, job, call)

    def score_sparse(
        self,
        pred: Boxes,
        target: Boxes,
        *,
        format: str,
        metric: str = "iou",
        threshold: float | None = None,
        top_k: int | None = None,
        timeout: float | None = None,
        progress: Progress | None = None,
        **options: Unpack[MatrixKeywords],
    ) -> SparseScores:
        """Returns the matrix entries that meet `threshold`, or each row's `top_k` best.

        With both options, an entry must satisfy both. The matrix of every prediction against every
        target is never built, so it may be far larger than memory.
        """
        call = self._call(timeout, progress)
        search = matrix_options(format, metric, threshold=threshold, top_k=top_k, **options)
        return sparse.score_sparse(self._session, sparse_job(pred, target, search), call)

    def nms(
        self,
        boxes: Boxes,
        scores: Column,
        *,
        format: str,
        threshold: float = NMS_THRESHOLD,
        metric: str = "iou",
        groups: Column | None = None,
        nwd_scale: float = NWD_SCALE,
        timeout: float | None = None,
    ) -> Indices:
        """Keeps the best box of each cluster of overlapping boxes, by non-maximum suppression.

        Args:
            boxes: N boxes.
            scores: The N boxes' confidences. Of equal ones, the lower index counts as higher.
            threshold: A box is dropped if its `metric` against a kept box is above this.
            metric: Any metric. "diou" gives DIoU-NMS, and "ios" suits tiled images.
            groups: A number or a name for each box, such as its class. Boxes of different groups
                never drop each other.

        Returns:
            The indices of the kept boxes, as int64, highest score first.
        """
        call = self._call(timeout)
        job = nms_job(boxes, scores, groups, nms_options(format, metric, threshold, nwd_scale))
        return suppress(self._session, job, call)

    def compare(
        self,
        reference: Annotations,
        candidate: Annotations,
        *,
        timeout: float | None = None,
        progress: Progress | None = None,
        **options: Unpack[CompareKeywords],
    ) -> Report:
        """Matches two annotation sets of any size, and finds the candidate's mistakes.

        Args:
            reference: The boxes that are taken as right: a set, a path for `boxscore.read`, or
                what `AnnotationSet.from_detections` takes.
            candidate: The boxes that are checked.
            spec: A TOML file that holds any of the options below. A keyword overrides it.
            iou: The lowest IoU of a match. The default is 0.5.
            edge_tolerance: Boxes whose edges are all within so many pixels may match, whatever
                their IoU. A match with an edge that is further off is loose.
            min_size: An unmatched box whose shorter side has fewer pixels counts in nothing.
            ignore_classes: The classes whose reference boxes are regions. An unmatched box inside
                one counts in nothing.
            per_class: Some classes' own `iou`, `edge_tolerance` or `min_size`, as in
                `{"car": {"iou": 0.7}}`.
            attributes: The attributes to compare, or "none". By default, all that both sets have.
            require: Rules for the verdict, such as "recall>=0.95" or "car:missing<=0".
            since: An earlier file of findings, to tell what was fixed, is still open, or is new.
            by: "annotator" scores each of the candidate's annotators on the images that they did.
            ap: Also works out average precision, from the candidate's confidences.
            ap_protocol: "coco", which is the default, or "voc07" or "voc" for the AP of Pascal VOC
                and DOTA. It implies `ap`.
            max_detections: How many boxes of a class on an image AP takes, in place of COCO's 100.
                It implies `ap`.
            classes: Names for class numbers: a list, a mapping or a file.
            first_class: The number that a results list or a table gives the first class.
            images: A folder of the image files, from which the images' sizes are then read.
            image_size: (width, height) or "WxH" of every image that has no image file.
            unlisted_images: "ignore" or "extra", for candidate images that the reference lacks.
            min_confidence: Drops the boxes of either side that have a lower confidence.
            inclusive: Counts both end pixels of each box, as Pascal VOC does.
            common_images_only: Scores only the images that both sides have.
            ignore_folders: Joins images whose names agree though their folders differ.
            rename_images: New names for the candidate's images: a mapping, or a CSV of from and to.
            rename_classes: New names for the candidate's classes, in the same forms.
            annotator_field: The COCO key or CSV column that holds the annotator.
            box_format: What the numbers mean in a table's column of lists or in torchmetrics'
                dictionaries, such as "xywh".

        Raises:
            AnnotationError: If a file cannot be read, or the sets cannot be joined without a
                guess. The message names the option that settles the question.
        """
        from boxscore.qa.jobs.compare import compare

        work = partial(compare, reference, candidate, options)
        return self._with_matcher(work, self._call(timeout, progress))

    def check(
        self,
        annotations: Annotations,
        predictions: Annotations | None = None,
        *,
        timeout: float | None = None,
        progress: Progress | None = None,
        **options: Unpack[CheckKeywords],
    ) -> CheckReport:
        """Finds the likely mistakes of one set. The other options are those of `compare`.

        Args:
            annotations: The set, or a path for `boxscore.read`.
            predictions: A model's output on the same images. Where it disagrees with the set, a
                likely label error is reported.
            require: Rules for the verdict on the kinds of finding, such as "duplicate<=0".
            min_suspicion: The lowest suspicion, from 0 to 1, at which a label error is reported.
            min_size: A box whose shorter side has fewer pixels is reported as too small.
            allowed_classes: A box of any other class is reported as of an unknown class.
        """
        from boxscore.qa.jobs.check import check

        work = partial(check, annotations, predictions, options)
        return self._with_matcher(work, self._call(timeout, progress))

    def agree(
        self,
        annotators: Annotators,
        *,
        timeout: float | None = None,
        progress: Progress | None = None,
        **options: Unpack[AgreeKeywords],
    ) -> Agreement:
        """Compares every two annotators on the images that both did. Other options are `compare`'s.

        Args:
            annotators: Sets or paths in a list or by name, or one export with several annotators.
            predictions: Also counts the models in an export as annotators.
            require: Rules on "f1", "mean_iou", "unmatched" or "attributes.NAME", which every two
                annotators who share an image must meet. `Agreement.verdict()` gives the outcome.
        """
        from boxscore.qa.jobs.agree import agree

        work = partial(agree, annotators, options)
        return self._with_matcher(work, self._call(timeout, progress))

    def merge(
        self,
        annotators: Annotators,
        *,
        timeout: float | None = None,
        progress: Progress | None = None,
        **options: Unpack[MergeKeywords],
    ) -> Merged:
        """Makes one set from the work of several annotators. Other arguments are as in `agree`.

        Args:
            min_votes: Keeps only the objects that at least this many annotators drew.
            min_share: Keeps only the objects that at least this share of their image's
                annotators drew.
            iou: The lowest IoU of a match, when each annotator is scored against the others.
                Boxes that match, by it or by `edge_tolerance`, can always be one object.
            attributes: The attributes to vote on. By default, all but a tool's bookkeeping.
            decisions: A file that `Merged.write_csv` wrote, with a reviewer's decisions in it.
                Each accepted dispute changes the merged set as its `if_accepted` says.
        """
        from boxscore.qa.jobs.merge import merge

        work = partial(merge, annotators, options)
        return self._with_matcher(work, self._call(timeout, progress))

    def info(self, *, timeout: float | None = None) -> ServiceInfo:
        """Returns the version, device and limits of the service."""
        return self._session.backend.info(self._call(timeout))

    def close(self) -> None:
        """Closes the connections and stops the threads. Any later call raises."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self, job: ScoreJob, call: Call) -> Waiter[SafeFuture[ScoreResult]]:
        """Starts a job, and returns the waiter whose future gets the result.

        A large job runs in a thread. A small one is queued to be merged with others, or is run at
        once if the engine is embedded.
        """
        session = self._session
        if job.size > SMALL_PAIRS:
            return Waiter(
                job, call, call.ends_at, session.calls.submit(tiling.score, session, job, call)
            )
        waiter = Waiter(job, call, call.deadline(), SafeFuture[ScoreResult]())
        if not session.backend.is_remote:
            settle([(waiter, session.coalescer.attempt(job, call))])
        else:
            session.coalescer.add(waiter)
        return waiter


def _result(waiter: Waiter[SafeFuture[ScoreResult]]) -> ScoreResult:
    """Waits for a started job and returns its scores. If the wait fails, the job is cancelled."""
    try:
        return waiter.call.wait(waiter.future, waiter.deadline)
    finally:  # After a timeout or Ctrl-C, this ends a request that no other call shares.
        waiter.future.cancel()
        waiter.call.cancel()
