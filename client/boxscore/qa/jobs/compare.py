"""Runs `compare`, which judges a candidate set of annotations against a reference."""

from collections.abc import Iterable
from functools import partial

from boxscore.core.options import MATCH_IOU, SAME_BOX_IOU, TIGHT_IOU, compare_options
from boxscore.core.results import Matching
from boxscore.core.rules import COMPARISON_NAMES, parse_rules
from boxscore.core.types import Progress
from boxscore.core.vocabulary import require_one_of
from boxscore.qa.alignment import Alignment
from boxscore.qa.alignment.align import align
from boxscore.qa.alignment.matcher import Deferred, Matcher
from boxscore.qa.jobs.inputs import Annotations, JoiningKeywords, join_options, load
from boxscore.qa.report import Report
from boxscore.qa.report.totals import Totals
from boxscore.qa.scoring.ap import average_precision
from boxscore.qa.scoring.suspects.faults import count_faults

GROUPINGS = ("annotator",)
"""The values that `by` accepts, to score parts of the candidate separately."""
_SCORING_OPTIONS = ("min_confidence", "inclusive", "unlisted_images", "common_images_only")
"""The options that change which boxes count, so that reports must share them to be combined."""


def compare(
    reference: Annotations,
    candidate: Annotations,
    iou: float,
    require: str | Iterable[str],
    by: str | None,
    ap: bool,
    keywords: JoiningKeywords,
    match: Matcher,
    progress: Progress | None,
) -> Report:
    """Reads and aligns two sets, matches their boxes, and returns the report.

    `Client.compare` describes the arguments. `match` does the matching, in this process or in a
    service.
    """
    # These are checked before any file is read.
    iou, rules = compare_options("xyxy", iou).iou, parse_rules(require, COMPARISON_NAMES)
    if by is not None:
        require_one_of(GROUPINGS, by, "by")
    joining = join_options(keywords)
    reference_set, candidate_set = load([reference, candidate], keywords)
    alignment = align(reference_set, candidate_set, joining, match, by_annotator=by is not None)
    alignment.require_classes(rule.label for rule in rules)
    coco, outcomes = average_precision(alignment, iou, match) if ap else (None, None)
    # A caller who asks for AP may want nothing else, and a detector's many boxes match slowly.
    matching = Deferred(partial(alignment.matched, iou=iou, progress=progress), match, now=not ap)
    return Report(
        alignment,
        matching,
        iou,
        coco,
        rules,
        Deferred(partial(_totals_by_threshold, alignment, {iou: matching}), match),
        Deferred(partial(count_faults, alignment), match),
        outcomes,
        {"iou": iou, "by": by, "ap": bool(ap)}
        | {name: getattr(joining, name) for name in _SCORING_OPTIONS},
    )


def _totals_by_threshold(
    alignment: Alignment, known: dict[float, Deferred[Matching]], match: Matcher
) -> dict[float, Totals]:
    """Returns the totals at an IoU of 0.5, 0.75 and 0.9, reusing the matchings in `known`."""
    return {
        iou: Totals.of(known[iou].value if iou in known else alignment.matched(match, iou))
        for iou in (MATCH_IOU, TIGHT_IOU, SAME_BOX_IOU)
    }
