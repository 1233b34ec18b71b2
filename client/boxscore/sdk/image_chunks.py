"""Splits a comparison of any size into requests of whole images, and joins their results."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise, product

import numpy as np

from boxscore.core import limits
from boxscore.core.jobs import (
    CompareJob,
    Job,
    JobResult,
    LabelledBoxes,
    OverlapJob,
    check_image_boxes,
)
from boxscore.core.options import CompareOptions
from boxscore.core.results import Matching, SparseScores
from boxscore.core.types import Progress
from boxscore.sdk.call import LONGEST_TIMEOUT, Call
from boxscore.sdk.session import Piece, Session

REMOTE_BOXES = 1 << 16
EMBEDDED_BOXES = 1 << 18


class SessionMatcher:
    """Does the matching of annotation QA, as the requests of one call."""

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
        rows = self._cut(reference, candidate, image_names, whole_images=False)
        results = self._run(partial(OverlapJob, options), reference, candidate, rows, progress)
        parts = [found.shifted(piece.first_pred, piece.first_target) for piece, found in results]
        return SparseScores.concatenate(parts)

    def after_the_call(self) -> "SessionMatcher | None":
        if self._session.backend.is_remote:
            return None
        return SessionMatcher(self._session, Call(LONGEST_TIMEOUT, None))

    def _run(
        self,
        make_job: Callable[[LabelledBoxes, LabelledBoxes], Job[JobResult]],
        reference: LabelledBoxes,
        candidate: LabelledBoxes,
        rows: Iterator[tuple[slice, ...]],
        progress: Progress | None,
    ) -> Iterator[tuple[Piece[Job[JobResult]], JobResult]]:
        pieces = []
        for reference_rows, candidate_rows in rows:
            job = make_job(reference.take(reference_rows), candidate.take(candidate_rows))
            pieces.append(Piece(job, candidate_rows.start, reference_rows.start))
        self._call.progress = progress  # A call may also match samples, which are not its progress.
        return self._session.run(pieces, sum(piece.job.size for piece in pieces), self._call)

    def _cut(
        self,
        reference: LabelledBoxes,
        candidate: LabelledBoxes,
        names: Sequence[str],
        whole_images: bool,
    ) -> Iterator[tuple[slice, ...]]:
        """The rows of each side for each request. An image past the limit is refused, or tiled."""
        boxes = REMOTE_BOXES if self._session.backend.is_remote else EMBEDDED_BOXES
        sides = reference, candidate
        counts = np.array([np.bincount(side.image, minlength=len(names)) for side in sides])
        if whole_images and len(names):
            check_image_boxes(int(counts.max()), repr(str(names[int(counts.max(0).argmax())])))
        # Each image's share of a request. Cut at whole shares, a request can pass a limit only if
        # one of its images does so alone.
        shares = counts.sum(0) / boxes + counts.prod(0) / (limits.MATRIX_VALUES / 2)
        firsts = np.flatnonzero(np.diff(shares.cumsum().astype(int)) | (shares[:-1] > 1)) + 1
        for images in pairwise([0, *firsts, len(names)]):
            spans = [side.image.searchsorted(images).tolist() for side in sides]
            if counts[:, slice(*images)].max(initial=0) <= limits.IMAGE_BOXES:
                yield tuple(slice(*span) for span in spans)
            else:
                yield from product(*(_tiles(*span) for span in spans))


def _tiles(start: int, stop: int) -> list[slice]:
    starts = range(start, max(stop, start + 1), limits.IMAGE_BOXES)
    return [slice(at, min(at + limits.IMAGE_BOXES, stop)) for at in starts]
