"""MOTChallenge's distractors: objects that a tracker need not find, and is not blamed for finding.

As in TrackEval, the candidate's boxes are first matched one to one with all of the reference's,
whatever their classes or flags, for the largest total IoU. Those that are matched with a
distractor are then not scored.
"""

from dataclasses import replace

import numpy as np

from boxscore.core.assignment import TRACKEVAL_TOLERANCE, Members
from boxscore.core.columns import take_optional
from boxscore.core.criteria import compare_options
from boxscore.core.jobs import check_image_boxes
from boxscore.core.options import MATCH_IOU
from boxscore.core.results import ABSENT
from boxscore.qa.alignment.evidence import unlabelled
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.result import Alignment
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.dataset import Dataset


def with_ignored_boxes(reference: Dataset) -> Dataset:
    """Adds the boxes that are flagged off as crowds, if there is a distractor to compete with."""
    ignored = reference.ignored_boxes
    if reference.boxes.distractor is None or ignored is None:
        return reference
    ignored = replace(ignored, crowd=np.ones(len(ignored), bool))
    boxes = BoxTable.concat([replace(one, attributes={}) for one in (reference.boxes, ignored)])
    # Joining attributes looks at each of their values, and the added boxes need none.
    rows = np.append(np.arange(len(reference)), np.full(len(ignored), ABSENT))
    attributes = {key: take_optional(one, rows) for key, one in reference.boxes.attributes.items()}
    return replace(reference, boxes=replace(boxes, attributes=attributes))


def without_distractors(alignment: Alignment, match: Matcher) -> Alignment:
    """Removes the reference's distractors and ignored boxes, and the box that each one excuses."""
    reference, candidate = alignment.reference, alignment.candidate
    if reference.distractor is None:
        return alignment
    for side in (reference, candidate):
        if len(counts := np.bincount(side.image)):
            check_image_boxes(int(counts.max()), repr(alignment.images.name[counts.argmax()]))
    sides = [unlabelled(side, np.arange(len(side))) for side in (reference, candidate)]
    options = compare_options(alignment.box_format)
    pairs = match.overlaps(options, sides[0], sides[1], alignment.images.name)
    pairs = pairs.take(pairs.scores >= MATCH_IOU - TRACKEVAL_TOLERANCE)
    chosen = match.assign(Members(reference.image), Members(candidate.image), pairs)
    candidates, references, _ = pairs.take(chosen)
    is_scored = np.ones(len(candidate), bool)
    is_scored[candidates[reference.distractor[references]]] = False
    distractors = len(np.unique(reference.position[reference.distractor]))
    return replace(
        alignment,
        reference=replace(reference.take(~reference.crowd), distractor=None, set_aside=distractors),
        candidate=replace(candidate.take(is_scored), set_aside=int((~is_scored).sum())),
    )
