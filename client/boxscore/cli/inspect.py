"""The command `boxscore inspect`."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np

from boxscore.cli.annotation_options import ANNOTATIONS, read_all, summary_options
from boxscore.cli.spec_options import spec_option
from boxscore.cli.summary_output import Printer, print_json, print_to_fit_screen, ranking_title
from boxscore.core.layouts import LAYOUTS
from boxscore.core.wording import counted
from boxscore.qa.annotation_set import AnnotationSet
from boxscore.qa.conversion.losses import count_extras
from boxscore.qa.jobs.inputs import ReadingKeywords


@click.command(short_help="Show what is read from a set of annotations.")
@click.argument("path", type=ANNOTATIONS)
@summary_options
@click.option("--annotator", metavar="WHO", help="Show only the work of this annotator.")
@spec_option(ReadingKeywords)
def inspect(
    path: Path,
    as_json: bool,
    top: int | None,
    file_format: str | None,
    annotator: str | None,
    **options: Any,
) -> None:
    """Show what is read from a file or folder of annotations, and what is skipped and why.

    \b
    Examples:
      boxscore inspect vendor/
      boxscore inspect export.json --annotator predictions --json
    """
    (annotations,) = read_all([(path, file_format)], options)
    if annotator is not None:
        annotations = annotations.by(annotator)
    facts = _facts(annotations)
    if as_json:
        print_json(facts)
        return
    print_to_fit_screen(partial(_print_summary, annotations, facts), top)


def _print_summary(
    annotations: AnnotationSet, facts: dict[str, Any], printer: Printer, top: int
) -> None:
    """Adds the tables of a set's `facts` to the printer, with at most `top` rows in a ranking."""
    contents = f"{counted(facts['boxes'], 'box')} on {counted(facts['images'], 'image')}"
    unit = "fractions of the image" if annotations.normalized else "pixels"
    printer.lines([f"{annotations.source} ({annotations.format}): {contents}, in {unit}"], "bold")
    details = [(name.replace("_", " "), count) for name, count in _details(annotations).items()]
    printer.table(["of these", "count"], [row for row in details if row[1]])
    title = "class" if annotations.dataset.classes.has_names else "class number"
    printer.table(
        [ranking_title(title, top, len(facts["classes"])), "boxes"],
        Counter(facts["classes"]).most_common(top),
    )
    printer.table(
        [ranking_title("annotator", top, len(facts["annotators"])), "e-mail", "images", "boxes"],
        [
            [one["name"], one["email"], one["images"], one["boxes"]]
            for one in facts["annotators"][:top]
        ],
    )
    printer.table(
        [ranking_title("attribute", top, len(facts["attributes"])), "boxes"],
        list(facts["attributes"].items())[:top],
    )
    printer.table(["split", "images"], list(facts["splits"].items()))
    printer.table(["skipped", "count"], list(annotations.skipped.items()))
    printer.table(["not read", "count"], list(annotations.unread.items()))
    printer.lines([] if annotations.skipped or annotations.unread else ["Nothing was skipped."])
    printer.notes(annotations.notes)


def _facts(annotations: AnnotationSet) -> dict[str, Any]:
    """Returns what `inspect` reports about a set, such as its counts and classes, for JSON."""
    attributes = annotations.dataset.boxes.attributes
    splits = [] if annotations.splits is None else annotations.splits.tolist()
    people = annotations.annotators
    drawn = annotations.annotator
    boxes = [] if drawn is None else np.bincount(drawn, minlength=len(people)).tolist()
    return {
        "source": annotations.source,
        "format": annotations.format,
        "images": len(annotations.images),
        "boxes": len(annotations),
        "normalized": annotations.normalized,
        **_details(annotations),
        "classes": annotations.class_counts,
        "annotators": [
            {
                "name": one.name,
                "email": one.email,
                "images": len(one.images),
                "boxes": count if one.selection is None else len(one.selection),
            }
            for one, count in zip(people, boxes, strict=True)
        ],
        "attributes": {name: one.count_present() for name, one in attributes.items()},
        "splits": dict(Counter(filter(None, splits))),
        "skipped": dict(annotations.skipped),
        "unread": dict(annotations.unread),
        "notes": list(annotations.notes),
    }


def _details(annotations: AnnotationSet) -> dict[str, int]:
    """Counts a set's notable images and boxes, such as empty images, crowds and invalid boxes."""
    boxes, extras = annotations.dataset.boxes, count_extras(annotations.dataset)
    flags = {
        "images_without_boxes": np.bincount(annotations.image, None, len(annotations.images)) == 0,
        "images_without_size": np.isnan(annotations.sizes[:, 0]),
        "rotated_boxes": boxes.is_tilted_in_fractions() | (boxes.geometry.angles() != 0),
        "crowd_boxes": annotations.crowd,
        "boxes_with_confidence": ~np.isnan(annotations.confidence),
        "boxes_without_area": ~LAYOUTS[boxes.geometry.box_format].is_valid(boxes.coordinates),
    }
    counts = {name: int(np.count_nonzero(flag)) for name, flag in flags.items()}
    return counts | {name: extras.get(name, 0) for name in ("tracks", "sequences")}
