"""Splits a comparison of any size into requests of whole images, and joins their results."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from boxscore.core import limits
from boxscore.core.jobs import CompareJob, LabelledBoxes, check_image_boxes
from boxscore.core.options import CompareOptions
from boxscore.core.results import Matching
from boxscore.core.types import Progress
from boxscore.sdk.call import Call
from boxscore.sdk.session import Piece, Session

REMOTE_BOXES, EMBEDDED_BOXES = 1 << 16, 1 << 18


def match(
    session: Session,
    call: Call,
    options: CompareOptions,
    reference: LabelledBoxes,
    candidate: LabelledBoxes,
    image_names: Sequence[str],
    progress: Progress | None = None,
) -> Matching:
    call.progress = progress  # A comparison may also match samples, which are not its progress.
    boxes = REMOTE_BOXES if session.backend.is_remote else EMBEDDED_BOXES
    pieces = list(_pieces(options, reference, candidate, image_names, boxes))
    total = sum(piece.job.size for piece in pieces)
    results = session.run(session.backend.compare, pieces, total, call)
    parts = [matching.shifted(piece.first_target, piece.first_pred) for piece, matching in results]
    return Matching(*map(np.concatenate, zip(*parts, strict=True)))


def _pieces(
    options: CompareOptions,
    reference: LabelledBoxes,
    candidate: LabelledBoxes,
    names: Sequence[str],
    boxes: int,
) -> Iterator[Piece[CompareJob]]:
    sides = reference, candidate
    counts = np.array([np.bincount(side.image, minlength=len(names)) for side in sides])
    if len(names):
        check_image_boxes(int(counts.max()), repr(str(names[int(counts.max(0).argmax())])))
    # Each image's share of a request. Cut at whole shares, a request can pass a limit only if one
    # of its images does so alone.
    shares = counts.sum(0) / boxes + counts.prod(0) / (limits.MATRIX_VALUES / 2)
    firsts = np.flatnonzero(np.diff(shares.cumsum().astype(int)) | (shares[:-1] > 1)) + 1
    for images in pairwise([0, *firsts, len(names)]):
        references, candidates = (
            slice(*side.image.searchsorted(images).tolist()) for side in sides
        )
        job = CompareJob(options, reference.take(references), candidate.take(candidates))
        yield Piece(job, candidates.start, references.start)
