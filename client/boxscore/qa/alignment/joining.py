"""The steps from two annotation sets to an `Alignment`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from boxscore.errors import AnnotationError, UnknownSizeError
from boxscore.qa.alignment.classes import name_classes, namers_for
from boxscore.qa.alignment.evidence import Matcher
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.alignment.placement import PlacedSide, Reading
from boxscore.qa.alignment.readings import place_by_evidence
from boxscore.qa.alignment.renaming import with_new_image_names
from boxscore.qa.alignment.result import Alignment, Side
from boxscore.qa.annotations import EVERYONE, AnnotationSet
from boxscore.qa.columns import NameColumn
from boxscore.qa.wording import listed


def align(
    reference: AnnotationSet, candidate: AnnotationSet, options: JoinOptions, match: Matcher
) -> Alignment:
    """Join two sets' images and classes, and bring their boxes to one format.

    `match` finds the overlaps that decide between two readings of a file.

    Raises:
        AnnotationError: If going on would take a guess. It names the option that settles it.
    """
    reference, candidate = (
        _one_annotator(reference, "reference"),
        _one_annotator(candidate, "candidate"),
    )
    if options.renames_reference:
        reference = with_new_image_names(reference, options.new_image_names)
    candidate = with_new_image_names(candidate, options.new_image_names)
    try:
        placement = place_by_evidence(Reading(reference, candidate), options, match)
    except UnknownSizeError:
        namers_for(reference, candidate, options, [])  # Stops ask for images, classes, then sizes.
        raise
    sets = [side.annotations for side in placement.sides]
    notes = [f"{one.source}: {note}" for one in sets for note in one.notes] + placement.notes
    if options.min_confidence is not None and np.isnan(sets[1].confidence).all():
        notes.append(f"{sets[1].source} has no confidences, so none of its boxes was filtered.")

    labels = [
        NameColumn(names, rows.take(side.rows))
        for side, (names, rows) in zip(
            placement.sides, name_classes(placement, options, match, notes), strict=True
        )
    ]
    ours, theirs = (
        {names[index] for index in np.flatnonzero(np.bincount(rows)).tolist()}
        for names, rows in labels
    )
    classes, joined = sorted(ours | theirs), placement.joined
    return Alignment(
        images=joined.names,
        sizes=placement.sizes.settled,
        in_pixels=placement.in_pixels,
        classes=classes,
        declared_classes={*labels[0].names, *labels[1].names},
        format=placement.format,
        reference=_side(placement.sides[0], labels[0], classes, ours - theirs),
        candidate=_side(placement.sides[1], labels[1], classes, theirs - ours),
        images_not_in_candidate=joined.not_in_candidate,
        images_not_in_reference=joined.not_in_reference,
        unshared_examples=joined.examples,
        scores_missing_images=joined.scores_missing,
        candidate_images_not_scored=int((joined.places[1] < 0).sum()),
        notes=list(dict.fromkeys(notes)),
        files=[*reference.files, *candidate.files, *options.files],
    )


def _one_annotator(annotations: AnnotationSet, role: str) -> AnnotationSet:
    if annotations.source == "arrays":
        annotations = replace(annotations, source=f"the {role} arrays")
    if len(authors := annotations.authors) > 1:
        listing = listed(list(map(str, annotations.annotators)))
        raise AnnotationError(
            f"{annotations.source} holds the work of {listing}. "
            f"Choose one with --{role}-annotator (annotator= of boxscore.read), or {EVERYONE!r} if "
            "the people shared the images out."
        )
    return annotations.by(authors[0].name) if authors else annotations


def _side(side: PlacedSide, labels: NameColumn, classes: Sequence[str], own: set[str]) -> Side:
    annotations, index = side.annotations, {name: at for at, name in enumerate(classes)}
    relabel = np.array([index.get(name, -1) for name in labels.names], np.int32)
    return Side(
        source=annotations.source,
        image=side.image,
        label=relabel.take(labels.rows),
        boxes=side.boxes,
        crowd=annotations.crowd.take(side.rows),
        ids=annotations.ids.take(side.rows),
        confidence=annotations.confidence.take(side.rows),
        own_classes=sorted(own),
        below_confidence=side.below_confidence,
        skipped=dict(annotations.skipped),
    )
