"""Builds the tables of how well attributes agree, in all and for each annotator."""

from collections.abc import Sequence

from boxscore.qa.report.html.content import ROWS, Document, Filters, Table
from boxscore.qa.report.html.wording import NO_VALUE, score_text, value_confusion


def attribute_tables(
    attributes: Document,
    scorecards: Sequence[Document],
    bounds: Sequence[float],
    has_reference: bool = True,
) -> list[Table]:
    """Returns the tables of attributes, of their confusions, and of each annotator's attributes.

    No accuracy is rounded across one of the `bounds`. Without a reference, neither value of a
    confusion is the right one.
    """
    scores = sorted(attributes.items(), key=lambda item: _worst_first(item[1]))
    header = ["attribute", "accuracy", "compared", "wrong" if has_reference else "differing"]
    confusions = sorted(
        ((name, one) for name, score in scores for one in score["confusions"]),
        key=lambda item: -item[1]["boxes"],
    )
    links: list[Filters | None] = [{"topic": _topic(*one)} for one in confusions[:ROWS]]
    return [
        Table(
            "Attributes",
            len(scores),
            header,
            [[name, *_cells(score, bounds)] for name, score in scores[:ROWS]],
            "lowest accuracy first",
            links={0: [{"topic": name} for name, _ in scores[:ROWS]]},
        ),
        Table(
            "Confused values",
            len(confusions),
            [
                "attribute",
                *(("should be", "given as") if has_reference else ("value", "and")),
                "boxes",
            ],
            [[name, *_values(one), f"{one['boxes']:,}"] for name, one in confusions[:ROWS]],
            "most frequent first",
            (0, 1, 2),
            dict.fromkeys((0, 1, 2), links),
        ),
        *([_by_annotator(scorecards, header, bounds)] if len(scorecards) > 1 else []),
    ]


def _by_annotator(
    scorecards: Sequence[Document], header: list[str], bounds: Sequence[float]
) -> Table:
    """Returns the table with a row for each annotator and attribute."""
    scores = sorted(
        ((card["name"], *one) for card in scorecards for one in card["attributes"].items()),
        key=lambda item: _worst_first(item[2]),
    )
    rows: list[list[str]] = []
    by_attribute: list[Filters | None] = []
    by_confusion: list[Filters | None] = []
    for who, name, score in scores[:ROWS]:
        worst = next(iter(score["confusions"]), None)
        words = "{} given as {}".format(*_values(worst)) if worst else ""
        rows.append([who, name, *_cells(score, bounds), words])
        by_attribute.append({"annotator": who, "topic": name})
        by_confusion.append(worst and {"annotator": who, "topic": _topic(name, worst)})
    return Table(
        "Attributes by annotator",
        len(scores),
        ["annotator", *header, "commonest mistake"],
        rows,
        "lowest accuracy first",
        (0, 1, 5),
        {0: by_attribute, 1: by_attribute, 5: by_confusion},
    )


def _cells(score: Document, bounds: Sequence[float]) -> list[str]:
    """Writes an attribute's accuracy, and how many matches were compared and were wrong."""
    compared, wrong = score["compared"], score["compared"] - score["agreed"]
    return [score_text(score["accuracy"], bounds), f"{compared:,}", f"{wrong:,}"]


def _values(confusion: Document) -> list[str]:
    """Returns the right value of a confusion, and the one that was given."""
    return [confusion[name] or NO_VALUE for name in ("reference_value", "candidate_value")]


def _topic(attribute: str, confusion: Document) -> str:
    """Returns the topic under which the findings of a confusion are listed."""
    return value_confusion(attribute, *_values(confusion))


def _worst_first(score: Document) -> tuple[bool, float]:
    """Returns the key that sorts scores by rising accuracy, with an undefined one last."""
    return score["accuracy"] is None, score["accuracy"] or 0
