"""Says on the page by which criteria the boxes were judged."""

from boxscore.core.criteria import Criteria, Criterion
from boxscore.qa.report.html.content import Table

_TITLES: dict[Criterion, str] = {
    "iou": "lowest IoU",
    "edge_tolerance": "edge tolerance, px",
    "min_size": "smallest side, px",
}
_TERMS: dict[Criterion, dict[str, str]] = {
    "edge_tolerance": {
        "edge tolerance": "boxes whose edges are all this close match, whatever their IoU"
    },
    "min_size": {"smallest side": "an unmatched box with a shorter side counts in nothing"},
}


def value_for(criteria: Criteria | None, name: Criterion, label: str | None) -> float | None:
    """Returns a criterion's value for a class, or None if it has none."""
    if criteria is None:
        return None
    return criteria.per_class.get(label or "", {}).get(name, getattr(criteria, name))


def loose_meaning(criteria: Criteria | None) -> dict[str, str]:
    """Returns the meaning of "loose" under an edge tolerance, or nothing if there is none."""
    if criteria is None or not criteria.uses("edge_tolerance"):
        return {}
    if any("edge_tolerance" in own for own in criteria.per_class.values()):
        rest = ", or else not tight" if criteria.edge_tolerance is None else ""
        return {"loose": f"a match, but with an edge beyond its class's tolerance in pixels{rest}"}
    return {"loose": f"a match, but with an edge more than {criteria.edge_tolerance:g} px off"}


def criteria_tables(criteria: Criteria, most_rows: int) -> list[Table]:
    """Returns a list with the table of the criteria, or an empty one if they are just one IoU."""
    if criteria.is_plain:
        return []
    used = [name for name in _TITLES if criteria.uses(name)]

    def row(title: str, label: str | None) -> list[str]:
        """Returns the cells of one class, or of those with no criteria of their own."""
        values = (value_for(criteria, name, label) for name in used)
        return [title, *("–" if value is None else f"{value:g}" for value in values)]

    rows = [
        row("any other class" if criteria.class_names else "every class", None),
        *(row(label, label) for label in criteria.per_class),
        *([f"{label} (a region)", *["–"] * len(used)] for label in criteria.ignore_classes),
    ]
    header = ["class", *(_TITLES[name] for name in used)]
    return [Table("Criteria", len(rows), header, rows[:most_rows], "")]


def criteria_terms(criteria: Criteria) -> dict[str, str]:
    """Returns the entries for the page's glossary that explain the criteria in use."""
    terms = {"region": "an unmatched box that is at least half inside one counts in nothing"}
    terms = terms if criteria.ignore_classes else {}
    for name, own in _TERMS.items():
        terms |= own if criteria.uses(name) else {}
    return terms
