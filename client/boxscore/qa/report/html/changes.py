"""Adds to a page's summary what has changed since an earlier delivery."""

from collections.abc import Iterable
from itertools import islice

from boxscore.core.wording import counted
from boxscore.qa.report.html.content import ROWS, Banner, Document, Summary, Table


def add_changes(summary: Summary, since: Document, fixed: Iterable[Document]) -> None:
    """Adds a banner with the counts in `since`, and a table of the `fixed` findings."""
    by_kind = [
        f"{count:,} {kind.replace('_', ' ')}" for kind, count in since["fixed_by_kind"].items()
    ]
    lines = [f"Fixed: {', '.join(by_kind)}."] if by_kind else []
    if since["unchecked"]:
        lines.append(f"This run did not look for {counted(since['unchecked'], 'earlier finding')}.")
    counts = f"{since['fixed']:,} fixed, {since['open']:,} still open, {since['new']:,} new"
    summary.banners.append(Banner("changes", f"Since {since['source']}: {counts}", lines))
    summary.sources.append(since["source"])
    rows = [
        [
            one["image"],
            one["kind"].replace("_", " "),
            one["reference_label"] or one["candidate_label"] or "",
            *(one[name] or "" for name in ("id", "decision", "comment")),
        ]
        for one in islice(fixed, ROWS)
    ]
    header = ["image", "kind", "class", "id", "decision", "comment"]
    summary.tables.append(Table("Fixed", since["fixed"], header, rows, "", list(range(6))))
