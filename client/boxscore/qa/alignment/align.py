"""The steps from two sets of annotations to an `Alignment`."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boxscore.core.wording import listed
from boxscore.errors import AnnotationError, UnknownSizeError
from boxscore.qa.alignment.assembly import assemble
from boxscore.qa.alignment.classes.naming import name_classes, namers_for
from boxscore.qa.alignment.distractors import with_ignored_boxes, without_distractors
from boxscore.qa.alignment.images.renaming import with_new_image_names
from boxscore.qa.alignment.matcher import Matcher
from boxscore.qa.alignment.options import JoinOptions
from boxscore.qa.alignment.placement import Placement
from boxscore.qa.alignment.readings import place_by_evidence
from boxscore.qa.alignment.result import Alignment
from boxscore.qa.model.annotators import EVERYONE, team_of, work_of
from boxscore.qa.model.dataset import Dataset


class Settled(NamedTuple):
    """Two sets after every question on how to read them has been decided."""

    placement: Placement
    named: list[Dataset]
    """Each of the placement's sets, with its classes under their final names."""
    notes: list[str]


def align(
    reference: Dataset,
    candidate: Dataset,
    options: JoinOptions,
    match: Matcher,
    by_annotator: bool = False,
) -> Alignment:
    """Joins two sets' images and classes, and brings their boxes to the same coordinates.

    `match` finds the overlaps that decide between two readings of a file. With `by_annotator`, the
    candidate may hold several people's work on one image.

    Raises:
        AnnotationError: If going on would take a guess. It names the option that settles it.
    """
    reference = with_ignored_boxes(_one_annotator(reference, "reference"))
    candidate = _team(candidate) if by_annotator else _one_annotator(candidate, "candidate")
    candidate = with_new_image_names(candidate, options.new_image_names)
    alignment = assemble(*settle(reference, candidate, options, match), options, True)
    return without_distractors(alignment, match)


def align_with_model(
    dataset: Dataset, predictions: Dataset, options: JoinOptions, match: Matcher
) -> Alignment:
    """Aligns a set with a model's output. The set is the candidate, as it is what gets fixed."""
    if sum(one.is_model for one in predictions.authors) == 1:
        predictions = work_of(predictions, "predictions")
    predictions = _one_annotator(predictions, "predictions")
    # The set comes first here, so that it names the images and classes.
    placement, named, notes = settle(team_of(dataset), predictions, options, match)
    return assemble(placement.swapped(), named[::-1], notes, options)


def settle(reference: Dataset, candidate: Dataset, options: JoinOptions, match: Matcher) -> Settled:
    """Chooses how to read each set and how to name its classes, and notes what was chosen."""
    try:
        placement = place_by_evidence([reference, candidate], options, match)
    except UnknownSizeError:
        # The user is asked about images first, then about classes, and last about sizes.
        namers_for(reference, candidate, options, [])
        raise
    notes, filtered = placement.all_notes(), placement.sets[1]
    has_no_confidence = len(filtered) and np.isnan(filtered.boxes.confidence).all()
    if options.min_confidence is not None and has_no_confidence:
        notes.append(f"{filtered.source} has no confidences, so none of its boxes was filtered.")
    return Settled(placement, name_classes(placement, options, match, notes), notes)


def _one_annotator(dataset: Dataset, role: str) -> Dataset:
    """Returns the work of a set's only author, or raises. `role` names the set's side."""
    if dataset.source == "arrays":
        dataset = replace(dataset, source=f"the {role} arrays")
    if len(authors := dataset.authors) > 1:
        listing = listed(list(map(str, dataset.annotators)))
        each = " --by annotator scores each of them." if role == "candidate" else ""
        raise AnnotationError(
            f"{dataset.source} holds the work of {listing}. "
            f"Choose one with --{role}-annotator (annotator= of boxscore.read), or {EVERYONE!r} if "
            f"the people shared the images out.{each}"
        )
    return work_of(dataset, authors[0].name) if authors else dataset


def _team(dataset: Dataset) -> Dataset:
    """Returns the work of all people in a set, or raises if it does not say who did what."""
    if not dataset.authors and dataset.images.annotator is None:
        raise AnnotationError(
            f"{dataset.source} names no annotators. If a column or key holds them, name it "
            "with --annotator-field (annotator_field= in Python)."
        )
    return team_of(dataset)
