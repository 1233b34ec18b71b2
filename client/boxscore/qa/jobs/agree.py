"""Runs `agree`, which compares every two annotators on the images that both annotated."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from boxscore.core.attributes import attribute_choice, attribute_key
from boxscore.core.results import ABSENT, Matching, finding_rows
from boxscore.core.rules import ATTRIBUTES, Rule
from boxscore.core.runs import is_first
from boxscore.core.tally import Tallies
from boxscore.core.types import Progress
from boxscore.core.wording import counted, listed, require_known
from boxscore.errors import InvalidRequestError
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.pooling.pairs import ImagePairs
from boxscore.qa.alignment.pooling.pool import pool
from boxscore.qa.jobs.inputs import AgreeKeywords, Annotators, join_options, load_teams
from boxscore.qa.jobs.merged_set import merged_images
from boxscore.qa.jobs.pair_scores import PairScores, score_pairs
from boxscore.qa.jobs.spec import criteria_of, rules_of, with_spec
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.report.agreement import AGREEMENT_NAMES, Agreement, AnnotatorPair, DisputedImage
from boxscore.qa.report.html.dispute_items import disagreement_items
from boxscore.qa.report.intervals import Groups
from boxscore.qa.report.notes import hints_on, notes_on_pool
from boxscore.qa.report.ranking import rank_annotators, sample_for_hints
from boxscore.qa.report.samples import Sample
from boxscore.qa.scoring.consensus.consensus import Consensus
from boxscore.qa.scoring.consensus.excuses import reasons_to_excuse
from boxscore.qa.scoring.consensus.tracks import link_tracks

FEW_ANNOTATORS = 10
"""The largest team for which every pair is listed and searched for hints. A larger team lists only
the pairs that share an image."""
HINT_PAIRS, HINT_IMAGES = 10, 10
"""How many of a large team's worst pairs are searched for hints, and how many images such a pair
must share."""
TRACKS_NOTE = (
    "Track ids were not compared: boxes were matched frame by frame. `boxscore compare` scores one "
    "annotator's tracks against another's."
)


def agree(
    annotators: Annotators,
    keywords: AgreeKeywords,
    match: Matcher,
    progress: Progress | None,
) -> Agreement:
    """Reads several annotators' work, and measures how well each two of them agree.

    `Client.agree` describes the arguments. `match` does the matching, in this process or in a
    service.
    """
    # These are checked before any file is read.
    keywords = with_spec(keywords, AgreeKeywords)
    criteria, choice = criteria_of(keywords), attribute_choice(keywords.get("attributes"))
    options, (rules, notes) = join_options(keywords), _rules(keywords.get("require") or ())
    teams = load_teams(annotators, bool(keywords.get("predictions")), keywords)
    _require_attributes(teams, rules)
    pooled = pool(teams, options, criteria, choice, match)
    del teams  # The pool has all that is needed, so sets that were read here can be freed.
    consensus, images = Consensus(pooled, criteria, match), pooled.alignment.images
    pairs, scores, by_image = _compare_pairs(consensus, match, progress)
    counts = by_image.fp + by_image.fn + scores.differences
    worst = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    disputes = map(
        DisputedImage,
        [images.name[at] for at in images.number.searchsorted(worst).tolist()],
        Tallies(*(column[worst] for column in by_image)).each(),
        scores.differences[worst].tolist(),
    )
    is_video = images.frame is not None
    return Agreement(
        list(images.annotator.values),
        criteria.iou,
        pairs,
        list(disputes),
        notes + notes_on_pool(consensus.pool) + _notes(consensus, scores),
        rank_annotators(consensus, match, hinted=0).annotators,
        {name: one.overall() for name, one in scores.attributes.items()},
        rules,
        _video_groups(consensus, scores) if is_video else [Groups.of_rate("f1", *by_image[:3])],
        partial(disagreement_items, consensus, scores.unmatched > 0, scores.differing, worst),
    )


def _rules(require: str | Iterable[str | Rule]) -> tuple[list[Rule], list[str]]:
    """Parses the rules, and returns them with notes on those of a spec that `agree` cannot test."""
    given = [require] if isinstance(require, str) else list(require)
    by_class = [one for one in given if isinstance(one, Rule) and one.label is not None]
    rules, notes = rules_of([one for one in given if one not in by_class], AGREEMENT_NAMES)
    for rule in rules:
        if rule.label is not None:
            raise InvalidRequestError(
                f"the rule {rule.text!r} names a class; agree scores all as one"
            )
    if by_class:
        texts = listed([one.text for one in by_class])
        notes.append(f"These rules of the spec were not tested, as they name a class: {texts}.")
    return rules, notes


def _require_attributes(teams: list[Dataset], rules: list[Rule]) -> None:
    """Raises if a rule names an attribute that no set has."""
    known = {attribute_key(name) for team in teams for name in team.boxes.attributes}
    for rule in rules:
        if rule.name.startswith(ATTRIBUTES):
            require_known(attribute_key(rule.name.removeprefix(ATTRIBUTES)), known, "attribute")


def _compare_pairs(
    consensus: Consensus, match: Matcher, progress: Progress | None
) -> tuple[list[AnnotatorPair], PairScores, Tallies]:
    """Compares every two annotators. Returns them, the details, and each image's total counts."""
    images, criteria = consensus.pool.images, consensus.criteria
    names, done_by = list(images.annotator.values), images.annotator.codes

    # Which of two annotators is the engine's reference must not depend on their order or names.
    image_pairs = ImagePairs.among(consensus.pool, consensus.objects.image_order)
    first, second = (done_by[rows].astype(np.int64) for rows in image_pairs)
    keys = np.minimum(first, second) << 32 | np.maximum(first, second)
    keys, pair, shared = np.unique(keys, return_inverse=True, return_counts=True)
    scores = score_pairs(consensus, image_pairs, pair, len(keys), match, progress)
    _, fp, fn, _ = scores.tallies
    fp, fn = np.where(first < second, [fp, fn], [fn, fp])
    tallies = scores.tallies._replace(fp=fp, fn=fn)

    by_pair = {name: one.each() for name, one in scores.attributes.items()}
    totals = zip(
        keys.tolist(), shared.tolist(), tallies.summed(pair, len(keys)).each(), strict=True
    )
    pairs = [
        AnnotatorPair(
            *(names[key >> 32], names[key & 0xFFFFFFFF], count, tally),
            attributes={name: each[at] for name, each in by_pair.items()},
        )
        for at, (key, count, tally) in enumerate(totals)
    ]
    for at in _pairs_worth_hints(pairs, len(names)):
        own = np.flatnonzero(pair == at)
        own, extent = sample_for_hints(own, 2 * tallies.tp[own] + fp[own] + fn[own])
        as_named = ImagePairs(*np.sort(image_pairs.take(own), axis=0))
        both = as_named.comparison(consensus.pool, criteria)
        hints = hints_on(both, both.matched(match, criteria), extent.capitalize())
        pairs[at] = pairs[at]._replace(hints=hints)
    if len(names) <= FEW_ANNOTATORS:
        found = {one[:2]: one for one in pairs}
        pairs = [found.get(two, AnnotatorPair(*two)) for two in combinations(names, 2)]

    by_image = tallies.summed(images.number[image_pairs.first], len(scores.differences))
    return pairs, scores, by_image


def _video_groups(consensus: Consensus, scores: PairScores) -> list[Groups]:
    """Counts the overall F1 by object, by stretch of time and by video, for its interval.

    A disagreement lasts for as long as its object is in view, so frames are no evidence each.
    """
    pool, (rows, group, *_) = consensus.pool, consensus.objects
    objects, images = np.arange(len(consensus.votes)), merged_images(pool.images)
    tracks = link_tracks(consensus, objects, images)
    first = pool.candidate.take(rows[consensus.first_box])
    reference = replace(first, image=consensus.image_number, track=tracks and tracks.ids)
    # A repeat counts for the object of the box that it repeats, since either may have the match.
    again, original = consensus.objects.originals.T
    counts = [one.astype(np.int32) for one in (scores.matched, scores.unmatched)]
    for one in counts:
        np.add.at(one, original, one[again])
    # Invalid boxes are in no object, and so stand on the other side.
    strays = scores.unmatched.copy()
    strays[rows] = strays[again] = 0
    # A stray's place on its frame decides its group, so that must not follow the annotators' order.
    loose = np.flatnonzero(strays)
    candidate = pool.candidate.take(loose[np.argsort(-strays[loose], kind="stable")])
    candidate = replace(candidate, image=pool.images.number[candidate.image], track=None)

    matched, missed = (group.repeat(one[rows]) for one in counts)
    false = np.arange(len(candidate)).repeat(strays[candidate.position])
    findings = np.vstack(
        [finding_rows("missing", missed, ABSENT), finding_rows("extra", ABSENT, false)]
    )
    nothing = np.empty(0, np.int32)
    matching = Matching(matched[:, None], np.empty(0), nothing, findings, np.empty(0))
    scored = pool.images.take(is_first(pool.images.number))
    scored = replace(scored, sequence=images.sequence, frame=images.frame)
    whole = replace(pool, images=scored, reference=reference, candidate=candidate)
    return Sample(whole, matching).rate("f1")


def _notes(consensus: Consensus, scores: PairScores) -> list[str]:
    """Returns sentences on the boxes that the spec excused, and on tracks."""
    notes = [] if consensus.pool.candidate.track is None else [TRACKS_NOTE]
    if excused := int(scores.is_excused.sum()):
        why = reasons_to_excuse(consensus.criteria)
        notes.append(f"Ignored {counted(excused, 'unmatched box')} {why}.")
    return notes


def _pairs_worth_hints(pairs: list[AnnotatorPair], annotator_count: int) -> list[int]:
    """Returns the indices of the pairs to search for hints: all, or a large team's worst."""
    if annotator_count <= FEW_ANNOTATORS:
        return list(range(len(pairs)))
    ample = (
        at for at, one in enumerate(pairs) if one.images >= HINT_IMAGES and one.tally.f1 is not None
    )
    return sorted(ample, key=lambda at: pairs[at].tally.f1 or 0)[:HINT_PAIRS]
