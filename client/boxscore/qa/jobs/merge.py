"""Runs `merge`, which makes one set from the work of several annotators."""

from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path

import numpy as np

from boxscore.core.attributes import attribute_choice
from boxscore.core.options import TOLERANCE, number_between
from boxscore.core.results import ABSENT
from boxscore.core.rules import Rule, RuleNames
from boxscore.core.sorting import stable_order
from boxscore.core.types import Indices, Mask, Progress
from boxscore.core.wording import counted
from boxscore.errors import InvalidRequestError
from boxscore.qa.alignment.matcher import Deferred, Matcher
from boxscore.qa.alignment.pooling.pool import pool
from boxscore.qa.annotation_set import AnnotationSet
from boxscore.qa.jobs.inputs import Annotators, MergeKeywords, join_options, load_teams
from boxscore.qa.jobs.merged_set import Outcome, count_unmerged, merged_dataset
from boxscore.qa.jobs.spec import criteria_of, rules_of, with_spec
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.report.dispute_ids import hash_disputes
from boxscore.qa.report.dispute_kinds import (
    MERGE_MEANINGS,
    DisputeKind,
    DisputeTable,
    classify_disputes,
)
from boxscore.qa.report.disputes import Disputes
from boxscore.qa.report.finding_ids import id_texts
from boxscore.qa.report.html.dispute_items import DisputedObjects
from boxscore.qa.report.merged import Merged
from boxscore.qa.report.notes import notes_on_pool
from boxscore.qa.report.ranking import rank_annotators
from boxscore.qa.report.saved_disputes import Decisions, read_disputes
from boxscore.qa.scoring.consensus.consensus import Consensus, Poll
from boxscore.qa.scoring.consensus.excuses import are_excused, reasons_to_excuse


def merge(
    annotators: Annotators,
    keywords: MergeKeywords,
    match: Matcher,
    progress: Progress | None,
) -> Merged:
    """Reads several annotators' work, votes on each object, and returns the merged set.

    `Client.merge` describes the arguments. `match` finds the overlaps, in this process or in a
    service.
    """
    # These are checked before any annotations are read.
    keywords = with_spec(keywords, MergeKeywords)
    criteria, choice = criteria_of(keywords), attribute_choice(keywords.get("attributes"))
    min_votes, min_share = keywords.get("min_votes"), keywords.get("min_share")
    if min_votes is not None and not (isinstance(min_votes, Integral) and min_votes > 0):
        raise InvalidRequestError(f"min_votes is {min_votes!r:.40}; use a whole number from 1")
    if min_share is not None:
        number_between(0, 1, min_share, "min_share")
    options, notes = join_options(keywords), _notes_on_rules(keywords)
    saved = read_disputes(path) if (path := keywords.get("decisions")) else None

    teams = load_teams(annotators, bool(keywords.get("predictions")), keywords)
    pooled, unmerged = pool(teams, options, criteria, choice, match), count_unmerged(teams)
    del teams  # The pool has all that is needed, so sets that were read here can be freed.
    consensus = Consensus(pooled, criteria, match, progress)
    poll, is_kept = consensus.poll(), _is_kept(consensus, min_votes, min_share)
    disputes, excused = _find_disputes(consensus, poll, is_kept, match)
    notes += notes_on_pool(consensus.pool) + _notes(consensus, min_votes or 1, is_kept[excused])

    decisions = Decisions.undecided(len(disputes.kind))
    if saved:
        decisions, unused = saved.decisions_on(id_texts(hash_disputes(consensus, poll, disputes)))
        notes += unused
    outcome = _outcome(consensus, poll, is_kept, disputes.take(decisions.are("accept")))
    merged = merged_dataset(consensus, outcome, unmerged, options)
    dropped = {"dropped box that the spec excuses": int((~is_kept[excused]).sum())}
    dataset = replace(
        merged,
        unread=add_counts([merged.unread, dropped]),
        files=[*merged.files, *([str(Path(path).absolute())] if path else [])],
        notes=[],
    )
    disputed = DisputedObjects(consensus, poll, disputes, MERGE_MEANINGS, is_kept)
    is_listed = _are_listed(consensus, disputes, outcome, decisions)
    return Merged(
        AnnotationSet(dataset),
        Disputes(disputed, outcome.ids, decisions, is_listed),
        [*notes, *merged.notes],
        Deferred(partial(rank_annotators, consensus), match),
    )


def _notes_on_rules(keywords: MergeKeywords) -> list[str]:
    """Returns a note if a spec has rules, since a merge has no numbers to test them on."""
    rules = keywords.get("require") or ()
    if not all(isinstance(one, Rule) for one in rules):
        raise InvalidRequestError("merge tests no rules; give them to agree")
    return rules_of(rules, RuleNames([]))[1]


def _is_kept(consensus: Consensus, min_votes: int | None, min_share: float | None) -> Mask:
    """Tells for each object whether enough annotators drew it to go into the merged set.

    With neither minimum given, the consensus decides by its weighted vote.
    """
    if min_votes is None and min_share is None:
        return consensus.is_real
    share = consensus.votes / consensus.voters
    return np.asarray(
        (consensus.votes >= (min_votes or 1)) & (share >= (min_share or 0) - TOLERANCE)
    )


def _find_disputes(
    consensus: Consensus, poll: Poll, is_kept: Mask, match: Matcher
) -> tuple[DisputeTable, Indices]:
    """Returns the disputes, and the objects that would be one if the spec did not excuse them."""
    criteria, label = consensus.criteria, poll.label.winner
    kinds = classify_disputes(consensus, poll, is_kept)
    objects = np.flatnonzero(kinds != DisputeKind.UNANIMOUS)
    is_excused = np.zeros(len(objects), bool)
    if reasons_to_excuse(criteria):
        is_region = is_kept & criteria.numbered(consensus.pool.classes).are_regions(label)
        boxes, regions = (
            consensus.as_side(one, consensus.image_number[one], label[one], poll.boxes[one])
            for one in (objects, np.flatnonzero(is_region))
        )
        is_excused = are_excused(boxes, regions, consensus.pool.distinct, criteria, match)
    split = [np.flatnonzero(one.runner_up != ABSENT) for one in poll.attributes.values()]
    return DisputeTable.of(objects[~is_excused], kinds, split), objects[is_excused]


def _outcome(consensus: Consensus, poll: Poll, is_kept: Mask, accepted: DisputeTable) -> Outcome:
    """Returns what the votes chose, with the changes of the accepted disputes."""
    kept = np.flatnonzero(is_kept)
    kept = kept[np.argsort(poll.boxes[kept, 0], kind="stable")]
    kept = kept[stable_order(consensus.image_number[kept])]
    added, dropped, relabelled = (
        accepted.object[accepted.kind == kind]
        for kind in (DisputeKind.NOT_KEPT, DisputeKind.OVERLOOKED, DisputeKind.LABEL)
    )
    # Added boxes get the last ids, so that the ids in a file of disputes stay right.
    ids = np.zeros(len(is_kept), np.int64)
    ids[np.append(kept, added)] = np.arange(1, len(kept) + len(added) + 1)
    ids[dropped] = 0
    label = poll.label.overruled(relabelled)
    meanings = {
        name: vote.overruled(accepted.object[accepted.attribute == at])
        for at, (name, vote) in enumerate(poll.attributes.items())
    }
    return Outcome(ids, poll.boxes, label, meanings)


def _are_listed(
    consensus: Consensus, disputes: DisputeTable, outcome: Outcome, decisions: Decisions
) -> Mask:
    """Tells for each dispute whether to list it.

    A split vote on a value that is not written is listed only if a reviewer has said something.
    """
    is_written = [
        (outcome.ids > 0) & one.suits_class[outcome.label] for one in consensus.attributes.values()
    ]
    is_reviewed = (decisions.decision.codes != ABSENT) | (decisions.comment.codes != ABSENT)
    return np.asarray(disputes.pick(np.ones(len(outcome.ids), bool), is_written) | is_reviewed)


def _notes(consensus: Consensus, min_votes: int, is_excused_kept: Mask) -> list[str]:
    """Returns sentences on the boxes that were left out, and on images with too few annotators.

    `is_excused_kept` tells for each disputed object that the spec excuses whether it was kept.
    """
    objects, people = consensus.objects, np.bincount(consensus.pool.images.number)
    fate, kept = "kept as drawn" if min_votes == 1 else "dropped", int(is_excused_kept.sum())
    facts = (
        (objects.invalid, "box", "Left out {} with no area, or an impossible coordinate."),
        (objects.repeats, "box", "Left out {} that repeated another of the same annotator."),
        (
            int((people < max(2, min_votes)).sum()),
            "image",
            f"Too few annotators for a vote worked on {{}}, whose boxes were {fate}.",
        ),
        (
            len(is_excused_kept),
            "object",
            f"The annotators differ on {{}} {reasons_to_excuse(consensus.criteria)}, which is no "
            f"dispute. The vote kept {kept:,} and dropped {len(is_excused_kept) - kept:,}.",
        ),
    )
    return [text.format(counted(count, noun)) for count, noun, text in facts if count]
