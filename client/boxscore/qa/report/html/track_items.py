"""Shows a video's findings as track findings, so that one missed car is one thing to decide."""

from itertools import islice

import numpy as np

from boxscore.core.columns import as_list
from boxscore.core.findings import FindingKeys, count_kinds
from boxscore.core.types import Indices
from boxscore.core.wording import counted
from boxscore.qa.report.findings import Findings
from boxscore.qa.report.html.content import Item, ReviewItems, Summary
from boxscore.qa.report.html.finding_items import TOPIC_FIELDS, topics_of
from boxscore.qa.report.html.timelines import timelines_of, track_name
from boxscore.qa.report.track_findings import TrackFinding, TrackFindings


def join_by_track(
    summary: Summary, items: ReviewItems, findings: Findings, tracks: TrackFindings
) -> ReviewItems:
    """Returns an item for each track finding in place of `items`, and adds the timelines.

    Each is shown on one of its frames, and a decision on it covers all of them.
    """
    alignment, is_check = items.alignment, items.is_ranked
    rows, members = list(tracks), list(map(tracks.members, range(len(tracks))))
    shown = np.array([_shown_member(*one, is_check) for one in zip(rows, members, strict=True)])
    keys = FindingKeys(*(column[shown] for column in items.keys))
    summary.timelines = timelines_of(findings, rows, shown, is_check)

    def members_of(chosen: Indices) -> Indices:
        """Returns the positions of all findings of these track findings."""
        return np.concatenate([shown[:0], *(members[at] for at in chosen.tolist())])

    def describe(chosen: Indices) -> list[Item]:
        """Words the track findings at these positions."""
        columns = findings.take(members_of(chosen)).columns()
        each = zip(
            *(as_list(columns[name]) for name in ("id", "status", *TOPIC_FIELDS)), strict=True
        )
        described = items.describe(shown[chosen])
        for at, item, one in zip(chosen, described, findings.take(shown[chosen]), strict=True):
            row, own = rows[at], list(islice(each, len(members[at])))
            item.ids = list(dict.fromkeys([*item.ids, *(member[0] for member in own)]))
            item.status = "open" if any(member[1] == "open" for member in own) else item.status
            item.topics = sorted({topic for member in own for topic in topics_of(*member[2:])})
            if name := track_name(row, alignment.has_team, is_check):
                item.topics.append(name)
                item.advice = _advice(row, one.frame, item.advice)
        return described

    images, first = np.unique(keys.image, return_index=True)
    topics = items.topics
    return items._replace(
        ranked=images[first.argsort()],
        keys=keys,
        describe=describe,
        noun="track finding",
        counts=count_kinds(keys.kind, items.meanings),
        is_ranked=True,
        phrases={
            **items.phrases,
            "save": "Save findings",
            "accept_means": "Accept: the finding is real, on all its frames",
            "heading": f"Track findings, {'most suspect' if is_check else 'longest'} first",
        },
        topics=topics and (lambda: topics()[shown]),
        members=members_of,
        continued=np.setdiff1d(items.keys.image, images),
    )


def _shown_member(row: TrackFinding, members: Indices, is_check: bool) -> int:
    """Chooses the finding whose frame stands for a track finding."""
    if is_check:
        return int(members.min())  # The most suspect.
    # An object is often only half in view on its first frame, but that is where an id changes.
    return int(members[0 if row.kind == "id_switch" else len(members) // 2])


def _advice(row: TrackFinding, frame: int | None, on_frame: str) -> str:
    """Says what is wrong with the track, and then what to do on the frame that is shown."""
    sentence = f"{row.description[0].upper()}{row.description[1:]}"
    if row.boxes == 1:
        return f"{sentence}. {on_frame}"
    boxes = counted(row.boxes, "box")
    return f"{sentence} ({boxes}). On frame {frame}: {on_frame[0].lower()}{on_frame[1:]}"
