"""Builds the set that `merge` returns from the objects that the annotators agree on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boxscore.core.attributes import attribute_key
from boxscore.core.columns import Categorical, encode_names, take_present
from boxscore.core.results import ABSENT
from boxscore.core.runs import best_rows, is_first
from boxscore.core.sorting import distinct, stable_order
from boxscore.core.types import Array, Floats, Indices
from boxscore.core.wording import counted
from boxscore.errors import UnknownSizeError
from boxscore.qa.alignment import JoinOptions
from boxscore.qa.alignment.pooling.attributes import TeamAttribute
from boxscore.qa.alignment.pooling.pool import NO_CLASS, distinct_sizes
from boxscore.qa.alignment.result import ScoredImages
from boxscore.qa.conversion.class_numbers import number_classes
from boxscore.qa.conversion.losses import count_extras
from boxscore.qa.model.advice import SIZE_OPTIONS
from boxscore.qa.model.boxes import BoxTable
from boxscore.qa.model.classes import UNLABELLED
from boxscore.qa.model.concatenation import add_counts
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.geometry import Geometry
from boxscore.qa.model.images import ImageTable
from boxscore.qa.scoring.consensus.consensus import Consensus
from boxscore.qa.scoring.consensus.tracks import MergedTracks, link_tracks


class Outcome(NamedTuple):
    """What becomes of every object of a consensus, after the votes and a reviewer's decisions."""

    ids: Indices
    """Each object's id in the merged set, or 0 if it is left out."""
    boxes: Floats
    label: Indices
    meanings: dict[str, Indices]
    """Each object's value of each attribute, as a code of its `meaning`, or ABSENT."""


class Unmerged(NamedTuple):
    """Counts, by kind, of what the inputs have besides their boxes and classes."""

    passed_over: dict[str, int]
    """What the readers did not keep, such as masks."""
    held: dict[str, int]
    """What the sets hold, such as attributes. A merge keeps some of it."""


def merged_dataset(
    consensus: Consensus, outcome: Outcome, unmerged: Unmerged, options: JoinOptions
) -> Dataset:
    """Makes the merged set, with notes on its classes and tracks, and counts of what it lacks.

    `unmerged` is what `count_unmerged` found in the inputs. Raises if some images are in pixels and
    others in fractions.
    """
    pooled, kept = consensus.pool, np.flatnonzero(outcome.ids)
    kept = kept[stable_order(outcome.ids[kept])]
    kept = kept[stable_order(consensus.image_number[kept])]
    label, first = outcome.label[kept], consensus.objects.rows[consensus.first_box[kept]]
    drawn_on = pooled.candidate.image[first]
    in_pixels = pooled.images.in_pixels[drawn_on]
    if in_pixels.any() and not in_pixels.all():
        raise UnknownSizeError(
            f"The boxes of {pooled.images.name[drawn_on[in_pixels.argmin()]]!r} are fractions, "
            f"and those of other images are pixels. Give its size with {SIZE_OPTIONS}."
        )
    # NO_CLASS is −1, and so picks the last name.
    names = [*pooled.classes, UNLABELLED] if NO_CLASS in label else pooled.classes
    classes, notes = number_classes(pooled.declared_classes, names, options)
    images = replace(merged_images(pooled.images), size=distinct_sizes(pooled))

    voted = {f"attributes.{attribute_key(name)}" for name in consensus.attributes}
    lost = {
        what: count for what, count in unmerged.held.items() if attribute_key(what) not in voted
    }
    attributes = {}
    for name, attribute in consensus.attributes.items():
        values, codes = _as_spelled(consensus, attribute, outcome.meanings[name]).take(kept)
        is_suited = attribute.suits_class[label]
        lost[f"attributes.{name}"] = int(np.count_nonzero(codes[~is_suited] != ABSENT))
        attributes[name] = Categorical(values, np.where(is_suited, codes, ABSENT))
    if tracks := link_tracks(consensus, kept, images):
        lost["tracks"] = tracks.lost
        notes = [*notes, _note_on_tracks(tracks)]
    return Dataset(
        source="the merged set",
        file_format="merged",
        files=pooled.files,
        images=images,
        boxes=BoxTable(
            image=consensus.image_number[kept].astype(np.int32),
            label=encode_names(names, classes.names)[1][label],
            geometry=Geometry.of(outcome.boxes[kept], pooled.box_format),
            ids=outcome.ids[kept],
            confidence=consensus.votes[kept] / consensus.voters[kept],
            crowd=pooled.candidate.crowd[first],
            track=tracks.ids if tracks and tracks.total else None,
            attributes={name: one for name, one in attributes.items() if one.count_present()},
        ),
        classes=classes,
        normalized=not in_pixels.all(),
        unread=add_counts([unmerged.passed_over, lost, {"invalid box": consensus.objects.invalid}]),
        notes=notes,
    )


def _as_spelled(consensus: Consensus, attribute: TeamAttribute, meaning: Indices) -> Categorical:
    """Spells the chosen meaning of each object as an annotator who voted for it did.

    Of several spellings it takes the one that is commonest in all files. A flag that won by not
    being set is spelled as no only if some file does that.
    """
    (values, spelling), unspelled = attribute.spelling, len(attribute.spelling.values)
    rows, group, *_ = consensus.objects
    own = spelling[rows]
    own[(attribute.meaning.codes[rows] != meaning[group]) | (own == ABSENT)] = unspelled
    best = np.minimum.reduceat(own, consensus.first_box)
    usual = take_present(attribute.usual_spelling, meaning, ABSENT)
    return Categorical(values, np.where(best == unspelled, usual, best).astype(np.int32))


def _note_on_tracks(tracks: MergedTracks) -> str:
    """Says how the merged set got its tracks, and how often the annotators' tracks differ."""
    note = (
        f"Boxes were merged frame by frame, and then linked into {counted(tracks.total, 'track')} "
        "by a vote of the annotators' own tracks."
    )
    if tracks.overruled:
        note += (
            f" That overruled {counted(tracks.overruled, 'link')} between two boxes, which the "
            "disputes do not list."
        )
    return note


def merged_images(images: ScoredImages) -> ImageTable:
    """Returns each image once, with whatever the first annotator to say so says about it."""
    number, count = images.number, int(images.number[-1]) + 1

    def first_known(column: Categorical) -> Categorical:
        """Returns each distinct image's first value in the column that is not missing."""
        return column.take(best_rows(number, column.codes >= 0, count))

    merged = images.take(is_first(number))
    known = {
        name: first_known(column)
        for name in ("file_name", "sequence", "frame", "split")
        if (column := getattr(images, name))
    }
    return ImageTable(
        name=merged.name,
        size=merged.size,
        coco_id=_shared_ids(images, count),
        task=merged.task,
        attributes={name: first_known(column) for name, column in images.attributes.items()},
        **known,
    )


def _shared_ids(images: ScoredImages, count: int) -> Array | None:
    """Returns COCO's id of each distinct image, or None if the inputs contradict each other."""
    if images.coco_id is None:
        return None
    has_id = images.coco_id != ("-1" if images.coco_id.dtype == object else -1)
    rows = best_rows(images.number, has_id, count)
    ids = images.coco_id[rows]
    agree = (ids[images.number] == images.coco_id)[has_id].all()
    return ids if agree and len(distinct(ids[has_id[rows]])) == has_id[rows].sum() else None


def count_unmerged(teams: Sequence[Dataset]) -> Unmerged:
    """Counts by kind what the inputs have and a merged set may lack."""
    of_boxes = (
        {
            what: count
            for what, count in count_extras(team).items()
            if what in ("area", "confidence", "ignore") or what.startswith("attributes.")
        }
        for team in teams
    )
    passed_over = (counts for team in teams for counts in (team.skipped, team.unread))
    return Unmerged(add_counts(passed_over), add_counts(of_boxes))
