"""Decides what each chosen finding changes, and gathers all that touches one box in one change."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from boxscore.core.attributes import AttributeChoice, attribute_key
from boxscore.core.columns import Categorical
from boxscore.core.criteria import Criteria
from boxscore.core.options import MATCH_IOU, TIGHT_IOU
from boxscore.core.results import ABSENT
from boxscore.qa.alignment import JoinOptions
from boxscore.qa.editing.changes import Change, Label, NewImage
from boxscore.qa.editing.fitting import Fit
from boxscore.qa.editing.labels import Labels
from boxscore.qa.editing.repeats import find_repeated_work
from boxscore.qa.editing.requests import ADDING, MOVING, REMOVING, Request, error_for
from boxscore.qa.editing.switches import mend_switches
from boxscore.qa.editing.tracks import TrackIds, assign_tracks
from boxscore.qa.editing.values import Values
from boxscore.qa.model.advice import CLASSES_OPTION
from boxscore.qa.model.classes import UNLABELLED
from boxscore.qa.model.columns import are_percentages

_DOUBTS = {
    "conflict": "nothing says which of the two classes is right",
    "outlier": "nothing says what the box should be",
    "unknown_class": "nothing says which class it should have",
    "repeated_id": "nothing says which of the two boxes is the track's",
    "jump": "the track stays off its course, and nothing says where it should be",
}
"""Why a kind of finding is left to a person. A jump is only if its track does not come back."""
_RENAMED_AWAY = "the set has no name for the class {!r}, as --rename-classes changes that name"


class Plan:
    """The changes that the chosen findings ask for, and the findings that ask for none."""

    def __init__(
        self,
        fit: Fit,
        requests: Sequence[Request],
        options: JoinOptions,
        criteria: Criteria,
        attributes: AttributeChoice,
        annotator: str | None,
    ) -> None:
        """Prepares to plan. All findings are in `requests`, as even rejected ones name classes.

        `attributes` are those that may be copied from the reference. `annotator` gets the boxes
        that are added to an image that nobody in a team did.
        """
        self._switches = [one for one in requests if one.kind == "id_switch"]
        self._fit, self._options, self._criteria = fit, options, criteria
        self._labels, self._annotator = Labels(fit, requests, options), annotator
        self._copied = None if attributes is None else set(map(attribute_key, attributes))
        self._edges, self._angles = fit.saved.reference.edges(), fit.saved.reference.angles()
        self._old_edges = fit.saved.candidate.edges()
        self._existing: dict[int, Change] = {}
        self._added: list[tuple[Request, Change]] = []
        self._gaps: dict[object, list[tuple[Request, Change]]] = defaultdict(list)
        """The added boxes that fill a gap of a track, by their image, annotator and class."""
        self._moved_by: dict[int, int] = {}
        """The row of the finding whose reference box each moved box takes, by the box's row."""
        self._wanted: dict[str, list[tuple[Request, Change, str | None]]] = defaultdict(list)
        """The values that findings ask for, by the `attribute_key` of their attribute."""
        self.doubts: dict[int, str] = {}
        """Why each finding that is left to a person is, by its row."""

    def changes(self, chosen: Sequence[Request]) -> list[Change]:
        """Returns the changes for these findings, or raises if one does not fit the set."""
        fit = self._fit
        self._require_fit(chosen, fit.misfits | self._other_classes(chosen))
        # Gaps are filled before other boxes are added, and a box is clipped after it has moved.
        for one in sorted(chosen, key=lambda one: (one.kind == "outside") - (one.kind == "gap")):
            if one.kind in (*ADDING, "wrong_label") and self._labels.is_renamed_away(one):
                self.doubts[one.row] = _RENAMED_AWAY.format(one.reference_label)
            elif doubt := self._add(one) if one.kind in ADDING else self._alter(one):
                self.doubts[one.row] = doubt
        self._require_fit(chosen, self._spell_attributes())
        self._assign_tracks(chosen)
        changes = [one for one in self._existing.values() if one.findings or one.changes_track]
        repeats = find_repeated_work(fit, self._labels, chosen, self._added, changes, self._options)
        self._require_fit(chosen, repeats)
        confidences = fit.dataset.boxes.confidence
        if not np.isnan(confidences).all():
            sure = 100 if are_percentages(confidences) else 1
            for _, change in self._added:
                change.confidence = sure
        return changes + [change for _, change in self._added]

    def _assign_tracks(self, chosen: Sequence[Request]) -> None:
        """Gives new ids to the boxes after each id switch, and then a track to each new box."""
        fit, ids = self._fit, TrackIds(self._fit.dataset)
        removed = {row for row, change in self._existing.items() if change.is_removed}
        mended = mend_switches(fit, self._switches, {one.row for one in chosen}, removed, ids)
        self.doubts |= mended.doubts
        for row, track in mended.of_row.items():
            image = int(fit.dataset.boxes.image[row])
            self._existing.setdefault(row, Change(row, image)).track = track
        assign_tracks(fit, self._added, removed, ids, mended)

    def _require_fit(self, chosen: Sequence[Request], misfits: dict[int, str]) -> None:
        """Raises for the first of the chosen findings that is among the `misfits`."""
        if bad := [one for one in chosen if one.row in misfits]:
            others = f" In all, {len(bad):,} findings do not fit." if len(bad) > 1 else ""
            cause = (
                f"it does not fit {self._fit.dataset.source}, as {misfits[bad[0].row]}.{others} "
                "Give the set as it was compared, with the same options, or compare it again with "
                "--since to keep the decisions"
            )
            raise error_for(self._fit.saved, bad[0], cause)

    def _other_classes(self, chosen: Sequence[Request]) -> dict[int, str]:
        """Returns a cause for each finding whose box no longer has the class that it names."""
        misfits, labels = {}, self._labels
        for one in chosen:
            if (row := self._fit.boxes.get(one.row)) is None:
                continue
            label = int(self._fit.dataset.boxes.label[row])
            if not labels.is_called(label, one.candidate_label):
                misfits[one.row] = f"the box is now of the class {labels.names[label]!r}"
            elif one.kind == "wrong_label" and labels.has_number(label, one):
                misfits[one.row] = f"the box is already of the class {one.reference_label!r}"
        return misfits

    def _add(self, request: Request) -> str | None:
        """Plans a new box. Returns why that is left to a person, if it is."""
        fit, image = self._fit, self._fit.images[request.row]
        assert image is not None
        place = request.image, request.annotator, request.reference_label
        for gap, change in self._gaps.get(place, ()) if request.kind == "missing" else ():
            # A check's model sees the object that a track has lost, so both ask for one box.
            if self._overlap(gap, request) >= MATCH_IOU:
                change.findings.append(request.row)
                return None
        names = self._labels.names
        if request.reference_label == UNLABELLED and len(names) > 1 and UNLABELLED not in names:
            return "the reference has no classes, so nothing says which one the box has"
        authors, person = fit.dataset.authors, fit.person(request.annotator or self._annotator)
        if person is None and len(authors) > 1:
            return "nobody annotated the image; say whose box it is to be with --annotator"
        author = authors[person or 0] if authors else None
        if not isinstance(image, NewImage) and len(image) > 1 and author:
            image = [row for row in image if row in author.images] or image
        change = self._new_change(None, image if isinstance(image, NewImage) else image[0], request)
        change.annotator, change.label = author.name if author else None, self._label(request)
        self._move(request, change)
        self._copy_attributes(request, change)
        change.findings.append(request.row)
        self._added.append((request, change))
        if request.kind == "gap":
            self._gaps[place].append((request, change))
        return None

    def _overlap(self, *requests: Request) -> float:
        """Returns the IoU of two findings' reference boxes, whatever their angles."""
        edges = self._edges[[one.row for one in requests]]
        shared = (edges[:, 2:].min(axis=0) - edges[:, :2].max(axis=0)).clip(0).prod()
        return float(shared / ((edges[:, 2:] - edges[:, :2]).prod(axis=1).sum() - shared))

    def _alter(self, request: Request) -> str | None:
        """Plans a change to one of the set's boxes. Returns why it needs a person, if it does."""
        fit, kind = self._fit, request.kind
        if (row := fit.boxes.get(request.row)) is None:
            raise error_for(fit.saved, request, "its candidate_label is empty")
        if kind == "id_switch":  # Those are planned together, once the boxes that stay are known.
            return None
        if row not in self._existing:
            self._existing[row] = self._new_change(row, int(fit.dataset.boxes.image[row]), request)
        change = self._existing[row]
        if kind in REMOVING:
            change.is_removed = True
        elif kind == "wrong_attribute":
            key = attribute_key(request.attribute or "")
            self._wanted[key].append((request, change, request.reference_value))
        elif kind == "wrong_label":
            change.label = self._label(request)
            if self._would_be_loose(request):
                self._move(request, change)
            self._copy_attributes(request, change)
        elif kind == "outside":
            if doubt := self._clip(request, change):
                return doubt
        elif kind in MOVING and (kind != "jump" or request.reference_label):
            self._move(request, change)
            self._copy_attributes(request, change)
        else:
            return _DOUBTS[kind]
        change.findings.append(request.row)
        return None

    def _new_change(self, row: int | None, image: int | NewImage, request: Request) -> Change:
        """Makes a change that does nothing yet, on the image of a finding."""
        width, height = self._fit.sizes[request.row].tolist()
        return Change(row, image, (width, height) if width > 0 else None)

    def _label(self, request: Request) -> Label:
        """Returns the set's own class for the one that a finding asks for, or raises."""
        if old := self._labels.lost_rename(request):
            cause = (
                f"the comparison renamed the class {old!r} to {request.reference_label!r}. Give "
                "the same --rename-classes (rename_classes= in Python), or the same spec"
            )
            raise error_for(self._fit.saved, request, cause)
        if label := self._labels.wanted_by(request):
            return label
        cause = (
            f"{self._fit.dataset.source} numbers its classes, and nothing gives the number of "
            f"{request.reference_label!r}. Name them with {CLASSES_OPTION}"
        )
        raise error_for(self._fit.saved, request, cause)

    def _move(self, request: Request, change: Change) -> None:
        """Gives a box the place of the finding's reference box."""
        edges, angle = self._edges[request.row].tolist(), float(self._angles[request.row])
        left, top, right, bottom = edges
        if not (0 < right - left < np.inf and 0 < bottom - top < np.inf and abs(angle) < np.inf):
            raise error_for(self._fit.saved, request, "its reference box is empty or invalid")
        change.box = self._fit.own_box(request.row, edges, angle)
        if change.row is not None:
            self._moved_by[change.row] = request.row

    def _would_be_loose(self, request: Request) -> bool:
        """Tells whether a box would still be a finding if only its class were changed."""
        criteria, row = self._criteria, request.row
        own = criteria.per_class.get(request.reference_label or "", {})
        iou = self._fit.saved.numbers["iou"][row]
        if (tolerance := own.get("edge_tolerance", criteria.edge_tolerance)) is None:
            return not iou >= max(TIGHT_IOU, own.get("iou", criteria.iou))
        is_tilted = self._angles[row] or self._fit.saved.candidate.angles()[row]
        return bool(is_tilted or np.abs(self._edges[row] - self._old_edges[row]).max() > tolerance)

    def _clip(self, request: Request, change: Change) -> str | None:
        """Cuts a box at its image's edges. Returns why that is left to a person, if it is."""
        fit, mover = self._fit, self._moved_by.get(change.row or 0)
        if mover is None:
            # The set's own box has every digit, while the findings may be rounded.
            own = fit.geometry.take(np.array([change.row]))
            edges, angle = own.edges()[0], own.angles()[0]
        else:
            edges, angle = self._edges[mover], self._angles[mover]
        if angle % 180:
            return "a rotated box that is cut at the image's edge is no longer a rectangle"
        ends = change.size or ((1, 1) if fit.dataset.normalized else (np.inf, np.inf))
        left, top, right, bottom = clipped = np.clip(edges, 0, [*ends, *ends]).tolist()
        if mover is None and (clipped == edges).all():
            return "the image's size is unknown; give it with --images or --image-size"
        change.is_removed |= right <= left or bottom <= top
        change.box = fit.own_box(request.row, clipped, float(angle))
        return None

    def _copy_attributes(self, request: Request, change: Change) -> None:
        """Notes the reference's values for a box that had no match, and so no finding on them."""
        try:
            values = _parsed_attributes(request.reference_attributes or "{}")
        except (ValueError, AttributeError, RecursionError):
            cause = "its reference_attributes are not a JSON object"
            raise error_for(self._fit.saved, request, cause) from None
        for key, text in values.items():
            if self._copied is None or key in self._copied:
                self._wanted[key].append((request, change, text))

    def _spell_attributes(self) -> dict[int, str]:
        """Puts the wanted values into the changes. Returns why any findings do not fit, by row."""
        dataset = self._fit.dataset
        misfits: dict[int, str] = {}
        columns = dict(dataset.boxes.attributes)
        if dataset.file_format == "cvat":  # Every box that is added must say this.
            columns.setdefault("occluded", Categorical([False], np.full(len(dataset), ABSENT)))
        names = {attribute_key(name): name for name in sorted(columns, reverse=True)}
        for key, wanted in self._wanted.items():
            if key not in names:
                asked = (one.row for one, _, _ in wanted if one.kind == "wrong_attribute")
                misfits |= dict.fromkeys(asked, "it has no such attribute")
                continue
            texts = (text for one, _, new in wanted for text in (new, one.candidate_value))
            values = Values(columns[names[key]], texts)
            for request, change, text in wanted:
                is_done = change.row is not None and (
                    values.has(change.row, text) or values.is_unchosen(text)
                )
                if request.kind == "wrong_attribute" and (
                    is_done or not values.may_have(change.row or 0, request.candidate_value)
                ):
                    misfits[request.row] = f"the box's {names[key]} has changed"
                elif not is_done:
                    value = values.spelled(text)
                    if value is not None or change.row is not None:
                        change.attributes[names[key]] = value
                    if request.kind == "wrong_attribute":
                        change.attribute_findings[names[key]] = request.row
        return misfits


@lru_cache(1024)
def _parsed_attributes(text: str) -> dict[str, str]:
    """Reads a finding's `reference_attributes` as texts by `attribute_key`."""
    return {attribute_key(name): str(value) for name, value in json.loads(text).items() if value}
