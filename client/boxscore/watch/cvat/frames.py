"""Reads a job's annotations, by putting them into CVAT's XML for the reader of exported files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
from msgspec.structs import replace as replace_fields

from boxscore.core.columns import encode_values
from boxscore.errors import AnnotationError
from boxscore.qa.formats.cvat.elements import CLOSING, OPENING
from boxscore.qa.formats.cvat.reader import read
from boxscore.qa.formats.cvat.tracks import EDGES
from boxscore.qa.formats.frames import cvat_frame_name, require_frames_within_limit
from boxscore.qa.formats.source import Source
from boxscore.qa.formats.writing import xml_text
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.images import ImageTable
from boxscore.qa.model.tasks import CvatFrame
from boxscore.watch.cvat.records import Annotations, Job, Keyframe, Label, Media, Task, Track
from boxscore.watch.gold import BoxesByImage


@dataclass(frozen=True)
class JobFrames:
    """A job, with what is known of its frames."""

    task: Task
    job: Job
    media: Media

    @cached_property
    def frames(self) -> list[int]:
        """The job's frames in order, without those that were deleted or disabled."""
        first = self.job.start_frame
        require_frames_within_limit(self.job.stop_frame - first + 1, f"job {self.job.id}")
        frames = set(range(first, self.job.stop_frame + 1))
        if included := self.media.included_frames:
            frames &= {first + (one - self.media.start_frame) // self._step for one in included}
        return sorted(frames.difference(self.media.deleted_frames))

    def images(self, frames: Sequence[int]) -> ImageTable:
        """Returns a row for each of these frames, with the name that an export gives it."""
        offsets = [frame - self.job.start_frame for frame in frames]
        files = [self.media.frames[0 if self._is_video else offset] for offset in offsets]
        images = ImageTable(
            name=[one.name for one in files],
            size=np.array([(one.width, one.height) for one in files], float).reshape(-1, 2),
            task=np.array([CvatFrame(frame) for frame in frames], object),
        )
        if not self._is_video:
            return images
        numbers = [self.media.start_frame + offset * self._step for offset in offsets]
        return replace(
            images,
            name=list(map(cvat_frame_name, numbers)),
            frame=encode_values(numbers),
            sequence=encode_values([self.task.name] * len(frames)),
            video_file=encode_values(images.name),
        )

    def read(self, drawn: Annotations, labels: Sequence[Label], frames: Sequence[int]) -> Dataset:
        """Returns the job's boxes on these frames, with an image for each in the order given."""
        wanted = set(frames)
        skipped = Counter("tag" for one in drawn.tags if one.frame in wanted)
        tracks = []
        for track in self._tracks(drawn, wanted):
            if others := {one.type for one in track.shapes} - {"rectangle"}:
                skipped.update(others)
            elif track.shapes:
                tracks.append(track)
        source = Source(Path(f"job {self.job.id}"))
        source.data = "".join(_xml(self.job, labels, tracks)).encode()
        whole = read(source, only_keyframes=True)
        assert whole.images.frame is not None
        rows = np.array(whole.images.frame.values)[whole.images.frame.codes].searchsorted(frames)
        boxes = BoxesByImage(whole.boxes).on(rows)
        # An export of images has no tracks, and here each of its shapes has become one.
        boxes = boxes if self._is_video else replace(boxes, track=None)
        return replace(whole, images=self.images(frames), boxes=boxes, skipped=skipped, notes=())

    def _tracks(self, drawn: Annotations, frames: set[int]) -> Iterator[Track]:
        """Yields the tracks, and each shape on these frames as a track of one frame."""
        deleted = set(self.media.deleted_frames)
        for track in drawn.tracks:
            # CVAT hides a keyframe on a deleted frame, and interpolates as if it were not there.
            kept = [one for one in track.shapes if one.frame not in deleted]
            yield replace_fields(track, shapes=kept)
        # Tracks and shapes are numbered apart, so their ids could clash.
        highest = max((track.id for track in drawn.tracks), default=0)
        for shape in drawn.shapes:
            if shape.frame in frames and not shape.outside:
                end = replace_fields(shape, frame=shape.frame + 1, outside=True)
                yield Track(highest + shape.id, shape.label_id, [shape, end])

    @property
    def _is_video(self) -> bool:
        """Whether the task was made from a video, and not from separate images."""
        return self.task.mode == "interpolation"

    @cached_property
    def _step(self) -> int:
        """How many frames of the video lie between one frame of the task and the next."""
        found = re.search(r"step\s*=\s*([1-9]\d*)", self.media.frame_filter)
        return int(found[1]) if found else 1


def _xml(job: Job, labels: Sequence[Label], tracks: Sequence[Track]) -> Iterator[str]:
    """Yields the pieces of a file in "CVAT for video" that holds these tracks of rectangles."""
    yield (
        f"{OPENING}<meta><task><mode>interpolation</mode><start_frame>{job.start_frame}"
        f"</start_frame><size>{job.stop_frame - job.start_frame + 1}</size>"
        "<original_size><width>1</width><height>1</height></original_size><labels>"
    )
    for label in labels:
        yield f"<label><name>{xml_text(label.name)}</name>"
        for one in label.attributes:
            yield f"<attribute><name>{xml_text(one.name)}</name>"
            yield f"<input_type>{xml_text(one.input_type)}</input_type></attribute>"
        yield "</label>"
    yield "</labels></task></meta>"
    label_names = {one.id: quoteattr(one.name) for one in labels}
    names = {one.id: quoteattr(one.name) for label in labels for one in label.attributes}
    for track in tracks:
        if track.label_id not in label_names:
            raise AnnotationError(f"job {job.id}: the project has no label {track.label_id}")
        yield f'<track id="{track.id}" label={label_names[track.label_id]}>'
        for box in track.shapes:
            yield _box_start(box)
            for value in (*track.attributes, *box.attributes):
                if name := names.get(value.spec_id):
                    yield f"<attribute name={name}>{xml_text(value.value)}</attribute>"
            yield "</box>"
        yield "</track>"
    yield CLOSING


def _box_start(box: Keyframe) -> str:
    """Returns the opening tag of a <box>."""
    edges = " ".join(f'{name}="{at}"' for name, at in zip(EDGES, box.points, strict=False))
    return (
        f'<box frame="{box.frame}" outside="{box.outside:d}" occluded="{box.occluded:d}" '
        f'rotation="{box.rotation}" {edges}>'
    )
