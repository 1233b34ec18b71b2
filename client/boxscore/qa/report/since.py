"""Tells which of an earlier delivery's findings are fixed or still open, and which are new."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from boxscore.core.attributes import attribute_key
from boxscore.core.columns import Categorical, as_list, encode_names, take_optional, take_present
from boxscore.core.criteria import compare_options
from boxscore.core.jobs import LabelledBoxes
from boxscore.core.options import SAME_BOX_IOU
from boxscore.core.results import ABSENT
from boxscore.core.sorting import stable_order
from boxscore.core.types import Indices, Mask
from boxscore.core.wording import counted
from boxscore.qa.alignment.images.names import join_leniently
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.report.finding_ids import SAME_MISTAKE
from boxscore.qa.report.findings import Findings
from boxscore.qa.report.saved_findings import SavedFindings


class FixedFinding(NamedTuple):
    """An earlier finding that is gone. The fields are as in `Finding`."""

    id: str
    image: str
    kind: str
    reference_label: str | None
    candidate_label: str | None
    decision: str | None
    comment: str | None


@dataclass(frozen=True, eq=False)
class Since:
    """What has changed since an earlier file of findings."""

    source: str
    """What messages call the earlier file."""
    fixed: int
    """How many earlier findings are gone."""
    open: int
    """How many earlier findings are still there."""
    new: int
    """How many findings were not there before."""
    unchecked: int
    """How many earlier findings this run could not have found, such as those on other images."""
    history: Mapping[str, Categorical]
    """The "decision", "comment" and "status" of each row of the table of findings."""
    _fixed: Mapping[str, Categorical]
    """A column for each field of `FixedFinding`."""

    @property
    def fixed_findings(self) -> list[FixedFinding]:
        """The earlier findings that are gone, in the order of their file."""
        return list(map(FixedFinding, *map(as_list, self._fixed.values())))

    def as_dict(self) -> dict[str, Any]:
        """Returns the source and the counts, ready for JSON."""
        counts = {name: getattr(self, name) for name in ("fixed", "open", "new", "unchecked")}
        by_kind = dict(sorted(Counter(as_list(self._fixed["kind"])).items()))
        return {"source": self.source, **counts, "fixed_by_kind": by_kind}

    def __str__(self) -> str:
        counts = f"{self.fixed:,} fixed, {self.open:,} still open, {self.new:,} new"
        text = f"Since {self.source}: {counts}."
        if self.unchecked:
            text += f" This run did not look for {counted(self.unchecked, 'earlier finding')}."
        return text


def changes_since(
    earlier: SavedFindings,
    findings: Findings,
    kinds: Collection[str],
    attributes: Collection[str],
    match: Matcher,
) -> Since:
    """Pairs the earlier findings with today's.

    Two findings are the same if they have one id, or else if they are of one kind on one object.
    `kinds` and `attributes` are those that today's run looked for.
    """
    now, images = findings.as_saved(), findings.alignment.distinct.images.name
    # A file that a report page saved has names without their local folders and signatures.
    names, codes = earlier.texts["image"]
    rows = join_leniently(images, list(names), findings.alignment.ignores_folders).tolist()
    whole = [images[at] if at >= 0 else name for name, at in zip(names, rows, strict=True)]
    earlier = replace(earlier, texts={**earlier.texts, "image": Categorical(whole, codes)})
    image = _rows_in(images, earlier.texts["image"])
    compared = set(map(attribute_key, attributes))
    is_looked_for = (image != ABSENT) & earlier.has("kind", *kinds)
    others = [
        one for one in earlier.texts["attribute"].values if attribute_key(one) not in compared
    ]
    if others:
        is_looked_for &= ~earlier.has("attribute", *others)

    partner = _rows_in(as_list(earlier.texts["id"]), now.texts["id"])
    is_left = is_looked_for.copy()
    is_left[partner[partner != ABSENT]] = False
    sides = (earlier, is_left), (now, partner == ABSENT)
    before, after = _same_objects(sides, images, findings.alignment.has_team, match)
    partner[after], is_left[before] = before, False

    is_open = partner != ABSENT
    history = {
        name: take_optional(earlier.texts[name], partner) for name in ("decision", "comment")
    }
    history["status"] = Categorical(["new", "open"], is_open.astype(np.int8))
    is_unchecked = ~is_looked_for
    is_unchecked[partner[is_open]] = False
    fixed, still_open, new, unchecked = (
        int(np.count_nonzero(one)) for one in (is_left, is_open, ~is_open, is_unchecked)
    )
    gone = {name: earlier.texts[name].take(is_left) for name in FixedFinding._fields}
    return Since(earlier.source, fixed, still_open, new, unchecked, history, gone)


def _rows_in(known: Sequence[str], wanted: Categorical) -> Indices:
    """Returns for each row of `wanted` the index of its value in `known`, or ABSENT."""
    index = {name: at for at, name in enumerate(known)}
    rows = np.array([index.get(name, ABSENT) for name in wanted.values], np.int32)
    return take_present(rows, wanted.codes, ABSENT)


def _same_objects(
    sides: Sequence[tuple[SavedFindings, Mask]],
    images: Sequence[str],
    by_annotator: bool,
    match: Matcher,
) -> tuple[Indices, Indices]:
    """Pairs the chosen findings of two lists that are of one kind on one object.

    The object is the reference's box if there is one, which must not have moved. Otherwise it is
    the judged box, which may have. Returns the rows of the pairs in each list.
    """
    rows, keys, boxes, is_reference = [], [], [], []
    for saved, is_chosen in sides:
        chosen = np.flatnonzero(is_chosen)
        chosen = chosen[stable_order(_rows_in(images, saved.texts["image"])[chosen])]
        kind, *others = (
            as_list(saved.texts[name].take(chosen))
            for name in ("kind", "attribute", *["annotator"] * by_annotator)
        )
        keys += list(zip((SAME_MISTAKE.get(one, one) for one in kind), *others, strict=True))
        # In a check, the reference is only the evidence against the set's own box.
        is_check = ~np.isnan(saved.numbers["suspicion"]) & saved.has("candidate_label")
        is_reference.append((saved.has("reference_label") & ~is_check)[chosen])
        both = Geometry.concat([saved.reference, saved.candidate])
        boxes.append(both.take(chosen + len(saved) * ~is_reference[-1]))
        rows.append(chosen)
    geometry = Geometry.concat(boxes)
    image = [
        _rows_in(images, one.texts["image"])[own] for (one, _), own in zip(sides, rows, strict=True)
    ]
    labelled = LabelledBoxes(
        geometry.coordinates,
        np.concatenate(image),
        encode_names(keys)[1],
        np.zeros(len(keys), bool),
    )
    parts = labelled.take(slice(len(rows[0]))), labelled.take(slice(len(rows[0]), None))
    matching = match(compare_options(geometry.box_format), *parts, images)
    before, after = matching.matches.T
    is_same = ~is_reference[0][before] | (matching.match_ious >= SAME_BOX_IOU)
    return rows[0][before[is_same]], rows[1][after[is_same]]
