"""Splits a comparison of any size into requests of whole images, and joins their results."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise, product

import numpy as np

from boxscore.core import limits
from boxscore.core.assignment import Members
from boxscore.core.criteria import CompareOptions
from boxscore.core.greedy import Candidates, Choices, GreedyJob, References
from boxscore.core.jobs import (
    CompareJob,
    Job,
    JobResult,
    LabelledBoxes,
    OverlapJob,
    check_image_boxes,
)
from boxscore.core.results import GreedyMatches, Matching, SparseScores
from boxscore.core.types import Indices, Progress
from boxscore.sdk.call import MAX_TIMEOUT, Call
from boxscore.sdk.group_chunks import assign_in_chunks, greedy_jobs
from boxscore.sdk.session import Piece, Session

REMOTE_BOXES = 1 << 16
"""The number of boxes to aim for in one request to a service, on both sides together."""
EMBEDDED_BOXES = 1 << 18
"""The number of boxes to aim for in one request to the embedded engine."""


class SessionMatcher:
    """The `Matcher` that annotation QA is given. It does its work as the requests of one call."""

    def __init__(self, session: Session, call: Call) -> None:
        self._session, self._call = session, call

    def __call__(
        self,
        options: CompareOptions,
        reference: LabelledBoxes,
        candidate: LabelledBoxes,
        image_names: Sequence[str],
        progress: Progress | None = None,
    ) -> Matching:
        """Matches the candidates to the references on every image, and returns one matching.

        `image_names` has the name of each image number, for the error about an image with too many
        boxes.
        """
        rows = self._cut(reference, candidate, image_names, whole_images=True)
        results = self._run(partial(CompareJob, options), reference, candidate, rows, progress)
        parts = [found.shifted(piece.first_target, piece.first_pred) for piece, found in results]
        return Matching(*map(np.concatenate, zip(*parts, strict=True)))

    def overlaps(
        self,
        options: CompareOptions,
        reference: LabelledBoxes,
        candidate: LabelledBoxes,
        image_names: Sequence[str],
        progress: Progress | None = None,
    ) -> SparseScores:
        """Returns every candidate (row) and reference (column) of one image and class that overlap.

        They overlap if their IoU, or IoA for a reference crowd, meets the criteria's `iou`. An
        image may have any number of boxes.
        """
        rows = self._cut(reference, candidate, image_names, whole_images=False)
        results = self._run(partial(OverlapJob, options), reference, candidate, rows, progress)
        parts = [found.shifted(piece.first_pred, piece.first_target) for piece, found in results]
        return SparseScores.concatenate(parts)

    def assign(
        self, reference: Members, candidate: Members, pairs: SparseScores, any_best: bool = False
    ) -> Indices:
        """Returns the indices of pairs that share no member and have the largest total score."""
        run = partial(self._session.backend.run, call=self._call)
        return assign_in_chunks(run, reference, candidate, pairs, any_best)

    def match_greedily(
        self, candidates: Candidates, references: References, choices: Choices
    ) -> GreedyMatches:
        """Lets each candidate in turn take the best free reference, on any number of images."""
        if not self._session.backend.is_remote:
            return self._session.backend.run(GreedyJob(candidates, references, choices), self._call)
        pieces = list(map(Piece, greedy_jobs(candidates, references, choices)))
        self._call.progress = None
        results = self._session.run(pieces, len(choices.score), self._call)
        parts = [matches for _, matches in results]
        return GreedyMatches(*map(np.concatenate, zip(*parts, strict=True)))

    def after_the_call(self) -> "SessionMatcher | None":
        """Returns a matcher with no deadline, for work that is put off until after this call.

        It returns None for a service, whose client may be closed by then.
        """
        if self._session.backend.is_remote:
            return None
        return SessionMatcher(self._session, Call(MAX_TIMEOUT, None))

    def _run(
        self,
        make_job: Callable[[LabelledBoxes, LabelledBoxes], Job[JobResult]],
        reference: LabelledBoxes,
        candidate: LabelledBoxes,
        rows: Iterator[tuple[slice, ...]],
        progress: Progress | None,
    ) -> Iterator[tuple[Piece[Job[JobResult]], JobResult]]:
        """Runs one job for each pair of slices in `rows`, and yields each piece with its result."""
        pieces = []
        for reference_rows, candidate_rows in rows:
            job = make_job(reference.take(reference_rows), candidate.take(candidate_rows))
            pieces.append(Piece(job, candidate_rows.start, reference_rows.start))
        # An error cancels the other pieces, but the comparison may recover from it and go on.
        step = self._call.for_merged_request(self._call.ends_at, lambda: not self._call.cancelled)
        step.progress = progress  # Only some of a call's matchings report progress.
        return self._session.run(pieces, sum(piece.job.size for piece in pieces), step)

    def _cut(
        self,
        reference: LabelledBoxes,
        candidate: LabelledBoxes,
        names: Sequence[str],
        whole_images: bool,
    ) -> Iterator[tuple[slice, ...]]:
        """Yields a slice of the reference's rows and a slice of the candidate's for each request.

        The cuts fall between images. An image with too many boxes for one request is refused if
        `whole_images` is set, and is otherwise cut into tiles.
        """
        boxes = REMOTE_BOXES if self._session.backend.is_remote else EMBEDDED_BOXES
        sides = reference, candidate
        counts = np.array([np.bincount(side.image, minlength=len(names)) for side in sides])
        if whole_images and len(names):
            check_image_boxes(int(counts.max()), repr(str(names[int(counts.max(0).argmax())])))
        # `shares` is the fraction of a request that each image fills. The cuts fall where their sum
        # reaches a whole number, so a request exceeds a limit only if one image does so alone.
        shares = counts.sum(0) / boxes + counts.prod(0) / (limits.MATRIX_VALUES / 2)
        firsts = np.flatnonzero(np.diff(shares.cumsum().astype(int)) | (shares[:-1] > 1)) + 1
        starts = np.pad(counts, [(0, 0), (1, 0)]).cumsum(1)
        for images in pairwise([0, *firsts, len(names)]):
            spans = starts[:, images].tolist()
            if counts[:, slice(*images)].max(initial=0) <= limits.IMAGE_BOXES:
                yield tuple(slice(*span) for span in spans)
            else:
                yield from product(*(_tiles(*span) for span in spans))


def _tiles(start: int, stop: int) -> list[slice]:
    """Cuts the rows `start:stop` into slices of at most IMAGE_BOXES.

    There is always at least one.
    """
    starts = range(start, max(stop, start + 1), limits.IMAGE_BOXES)
    return [slice(at, min(at + limits.IMAGE_BOXES, stop)) for at in starts]
