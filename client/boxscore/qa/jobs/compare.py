"""From two annotation sets, or their paths, to a `Report`."""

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
_SCORING = ("min_confidence", "inclusive", "unlisted_images", "common_images_only")
"""The options that change what counts. The others say how to read a file."""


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
    # These are checked before any file is read.
    iou, rules = compare_options("xyxy", iou).iou, parse_rules(require, COMPARISON_NAMES)
    if by is not None:
        require_one_of(GROUPINGS, by, "by")
    joining = join_options(keywords)
    ours, theirs = load([reference, candidate], keywords)
    alignment = align(ours, theirs, joining, match, by_annotator=by is not None)
    alignment.require_classes(rule.label for rule in rules)
    coco, outcomes = average_precision(alignment, iou, match) if ap else (None, None)
    # A caller who asks for AP may want nothing else, and a detector's guesses are slow to match.
    matching = Deferred(partial(alignment.matched, iou=iou, progress=progress), match, now=not ap)
    return Report(
        alignment,
        matching,
        iou,
        coco,
        rules,
        Deferred(partial(_at_thresholds, alignment, {iou: matching}), match),
        Deferred(partial(count_faults, alignment), match),
        outcomes,
        {"iou": iou, "by": by, "ap": bool(ap)}
        | {name: getattr(joining, name) for name in _SCORING},
    )


def _at_thresholds(
    alignment: Alignment, known: dict[float, Deferred[Matching]], match: Matcher
) -> dict[float, Totals]:
    return {
        iou: Totals.of(known[iou].value if iou in known else alignment.matched(match, iou))
        for iou in (MATCH_IOU, TIGHT_IOU, SAME_BOX_IOU)
    }
