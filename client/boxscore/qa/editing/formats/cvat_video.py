"""Edits "CVAT for video", where each box is part of a <track> that has one class."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from boxscore.errors import AnnotationError
from boxscore.parsing.xml_documents import stream
from boxscore.qa.editing.changes import Change, Contents, Edit
from boxscore.qa.editing.formats.cvat_elements import declare_labels
from boxscore.qa.editing.formats.cvat_keyframes import Shape, Track, TrackWriter
from boxscore.qa.editing.formats.cvat_track_values import settle_immutable, settle_label
from boxscore.qa.editing.text.xml_text import Element, New, XmlText
from boxscore.qa.formats.cvat.reader import read
from boxscore.qa.formats.cvat.tracks import track_ids
from boxscore.qa.formats.cvat.videos import Video, videos_of
from boxscore.qa.model.attributes import as_flag

_OLD_IMMUTABLE = re.compile(r"\s*@\w+=([^:]*)")
"""Matches how early versions of CVAT declare an immutable attribute, as in "@text=name:"."""


class _TrackKey(NamedTuple):
    """What tells a track from all the others in a file."""

    video: Video
    id: object


def edit(job: Edit) -> Contents:
    """Returns the edited XML file."""
    if not job.changes:
        return {}
    # Nothing in a file says that it holds only keyframes, so a reader goes by its gaps. New
    # keyframes can make those look like deleted frames, and then every frame is written out.
    for fills in (False, True):
        edited = replace(job.source)
        edited.data = _Editor(job, fills).encoded()
        gained = sum((one.row is None) - one.is_removed for one in job.changes if one.is_made)
        if len(read(edited)) == len(job.dataset) + gained:
            return {job.source.path: edited.data}
    raise AnnotationError(
        f"{job.source}: after the changes, its deleted frames could not be told from gaps between "
        'keyframes. Export it as "CVAT for images", and compare that.'
    )


class _Editor:
    """An export of tracks that is being edited."""

    def __init__(self, job: Edit, fills: bool) -> None:
        """Reads the tasks and labels. With `fills`, every box in view will get an element."""
        self._job, self._fills = job, fills
        self._xml = xml = XmlText(job.source.data, str(job.source))
        children = stream(job.source.chunks(), str(job.source), "annotations")
        meta = next((found for one in children for found in one.iter("meta")), None)
        tasks = videos_of(meta, job.source)
        self._immutable: dict[str, list[str]] = defaultdict(list)
        """The names of each class's attributes that have one value for a whole track."""
        for label in () if meta is None else meta.iterfind(".//labels/*"):
            for one in label.iter("attribute"):
                old = _OLD_IMMUTABLE.match(one.text or "")
                if old or one.findtext("mutable", "").strip().lower() == "false":
                    name = old[1] if old else one.findtext("name", "")
                    self._immutable[label.findtext("name", "").strip()].append(name)

        self._videos = {one.name: one for one in tasks.values()}
        self._outlines = xml.outlines("track")
        self._ids = track_ids([xml.get(one, "id") for one in self._outlines])
        self._listed: dict[_TrackKey, list[int]] = defaultdict(list)
        """The indices in `_outlines` of the tracks with each key, which should be one."""
        for at, (outline, id) in enumerate(zip(self._outlines, self._ids, strict=True)):
            video = tasks.get(xml.get(outline, "task_id")) or next(iter(tasks.values()))
            self._listed[_TrackKey(video, id)].append(at)
        self._free_ids = count(max((id + 1 for id in self._ids if isinstance(id, int)), default=0))

    def encoded(self) -> bytes:
        """Makes the changes, and returns the content of the edited file."""
        xml, job = self._xml, self._job
        new_tracks, removed = [], set()
        for key, track in self._changed_tracks().items():
            label = settle_label(track, job.dataset)
            values = settle_immutable(track, self._immutable[label], job)
            writer = TrackWriter(xml, job.dataset, track, self._next_frames[key.video])
            if track.element is None:
                if boxes := writer.new_boxes(self._fills):
                    new_tracks.append(New("track", boxes, self._opening(key.video, label, track)))
            elif track.shapes:
                if any(one.change.label for one in track.shapes if one.origin):
                    xml.set(track.element, {"label": label})
                writer.write(values, self._fills)
            else:
                xml.remove(track.element)
                removed.add(track.element.start)
        # A track with no id is numbered by its place, which changes if an earlier one goes.
        for outline, id in zip(self._outlines, self._ids, strict=True) if removed else ():
            if outline.start not in removed and not xml.get(outline, "id"):
                xml.set(outline, {"id": str(id)})
        if self._outlines:
            for new in new_tracks:
                xml.add_after(self._outlines[-1], new)
        else:
            root = xml.opened(xml.outlines("annotations")[0])
            for new in new_tracks:
                xml.add(root, new)
        declare_labels(xml, job.changes)
        return xml.encoded()

    def _changed_tracks(self) -> dict[_TrackKey, Track]:
        """Returns each track that changes, with the shapes that it is to have."""
        changes = {one.row: one for one in self._job.changes if one.row is not None}
        tracks: dict[_TrackKey, Track] = {}
        keys = [self._key_of(row) for row in changes]
        joining: list[tuple[_TrackKey, Shape]] = []
        for change in (one for one in self._job.changes if one.row is None and one.is_made):
            if isinstance(change.image, int):
                # With no tracks in the reference, nothing links a box to any other.
                id: object = change if change.track is None else change.track
                key = _TrackKey(self._video_of_image[change.image], id)
                joining.append((key, Shape(self._frame_of_image[change.image], change)))
            else:
                change.give_up("the video has no such frame")
        keys += [key for key, _ in joining]
        for row, change in changes.items():
            if change.changes_track:
                keys.append(self._key_of(row)._replace(id=change.track))
        for key in dict.fromkeys([*keys, *(self._rows if self._fills else ())]):
            tracks[key] = self._opened(key, changes)
            for shape in tracks[key].old_shapes:
                id = shape.change.track if shape.change.changes_track else key.id
                if not shape.change.is_removed:
                    joining.append((key._replace(id=id), shape))
        for key, shape in sorted(joining, key=lambda one: one[1].frame):
            tracks[key].shapes.append(shape)
        return tracks

    def _opened(self, key: _TrackKey, changes: Mapping[int, Change]) -> Track:
        """Returns a track with the boxes that it has in the file, which are none if it is new."""
        if key not in self._rows:
            return Track(None)
        image, rows = self._job.dataset.boxes.image, self._rows[key]
        if len(self._listed[key]) > 1 or len(set(image[rows].tolist())) < len(rows):
            raise AnnotationError(
                f"{self._job.source}: the id {key.id} is on two tracks, or twice on one frame. "
                "Give each track its own id, and compare again with --since."
            )
        xml = self._xml
        track = Track(xml.opened(self._outlines[self._listed[key][0]]))
        assert track.element is not None
        in_view: dict[int, Element] = {}
        for element in track.element.all("box"):
            stated = xml.get_all(element)
            elements = track.hidden if as_flag(stated.get("outside")) else in_view
            elements[int(stated["frame"])] = element
            track.is_filled |= as_flag(stated.get("keyframe")) is False
        source = None
        for row, at in zip(rows, image[rows].tolist(), strict=True):
            frame = self._frame_of_image[at]
            source = in_view.get(frame, source)
            change, place = changes.get(row) or Change(row, at), len(track.old_shapes)
            track.old_shapes.append(Shape(frame, change, track, place, source, frame in in_view))
        return track

    def _opening(self, video: Video, label: str, track: Track) -> dict[str, str]:
        """Returns the XML attributes of a new <track>, with those of the track that it is from."""
        origin = next((one.origin.element for one in track.shapes if one.origin), None)
        described = self._xml.get_all(origin) if origin else {}
        if video.task_id is not None:
            described |= {"task_id": video.task_id, "subset": video.subset}
        named = {"id": str(next(self._free_ids)), "label": label}
        return named | described | named

    def _key_of(self, row: int) -> _TrackKey:
        """Returns the key of the track that the box in this row of the set is in."""
        boxes = self._job.dataset.boxes
        assert boxes.track is not None
        id = boxes.track.values[boxes.track.codes[row]]
        return _TrackKey(self._video_of_image[boxes.image[row]], id)

    @cached_property
    def _rows(self) -> dict[_TrackKey, list[int]]:
        """The rows of each track's boxes in the set, in the order of time."""
        boxes, videos = self._job.dataset.boxes, self._job.dataset.images.sequence
        if not len(boxes) or boxes.track is None or videos is None:
            return {}
        keys = videos.codes[boxes.image].astype(np.int64) << 32 | boxes.track.codes
        order = keys.argsort(kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
        return {self._key_of(rows[0]): rows.tolist() for rows in parts}

    @cached_property
    def _video_of_image(self) -> list[Video]:
        """The task that each image of the set is a frame of."""
        names = self._job.dataset.images.sequence
        return [self._videos[names.values[code]] for code in names.codes.tolist()] if names else []

    @cached_property
    def _frame_of_image(self) -> list[int]:
        """The number that the file gives to each image of the set."""
        frames = self._job.dataset.images.task
        return [] if frames is None else [one.id for one in frames]

    @cached_property
    def _next_frames(self) -> dict[Video, dict[int, int]]:
        """The number of the frame after each, which the last frame of a video lacks."""
        following: dict[Video, dict[int, int]] = defaultdict(dict)
        frames = zip(self._video_of_image, self._frame_of_image, strict=True)
        for (video, frame), (next_video, later) in pairwise(frames):
            if video is next_video:
                # A file that does not list its frames shows only those on which it has shapes.
                is_listed = video.count or video.is_sample
                following[video][frame] = later if is_listed else min(later, frame + video.step)
        return following
