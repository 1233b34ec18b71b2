"""The parts of CVAT's replies that the watcher reads.

A frame is counted from the first of its task, unless it is said to be a number in the video. The
two differ if the task starts later in the video, or takes only every few frames.
"""

from datetime import datetime

from msgspec import Struct


class User(Struct):
    """An account."""

    id: int
    username: str


class Project(Struct):
    """Tasks that share their labels."""

    id: int
    name: str


class Job(Struct):
    """A range of a task's frames that one person annotates."""

    id: int
    task_id: int
    type: str
    """The kind of job: "ground_truth" for the task's gold, and any other for work."""
    stage: str
    """The step of the workflow: "annotation", "validation" or "acceptance"."""
    state: str
    """The progress within the stage: "new", "in progress", "completed" or "rejected"."""
    start_frame: int
    stop_frame: int
    updated_date: datetime
    assignee: User | None = None


class Task(Struct):
    """A video or a list of images, which is split into jobs."""

    name: str
    mode: str = ""
    """The kind of media, which is "interpolation" for a video."""
    validation_mode: str | None = None
    """The kind of gold, which is "gt_pool" if it is mixed into the jobs as honeypots."""


class MediaFile(Struct):
    """An image or a video."""

    name: str
    width: int
    height: int


class Media(Struct):
    """What a job's frames show."""

    frames: list[MediaFile]
    """An image for each frame of the job's range, or the one video."""
    start_frame: int
    """The number in the video of the job's first frame."""
    deleted_frames: list[int]
    frame_filter: str = ""
    """A text such as "step=5", if the task takes only every few frames."""
    included_frames: list[int] | None = None
    """The numbers in the video of the job's frames, if it has only some of its range."""


class Honeypots(Struct):
    """A job's frames that are copies of gold frames, and those gold frames in the same order."""

    honeypot_frames: list[int] = []
    honeypot_real_frames: list[int] = []


class AttributeSpec(Struct):
    """The declaration of one of a label's attributes."""

    id: int
    name: str
    input_type: str


class Label(Struct):
    """A class."""

    id: int
    name: str
    attributes: list[AttributeSpec] = []


class AttributeValue(Struct, gc=False):
    """The value of one attribute, as text."""

    spec_id: int
    value: str


class Keyframe(Struct, gc=False):
    """Where a track is on one frame."""

    type: str
    frame: int
    points: list[float] = []
    """A rectangle's left, top, right and bottom in pixels before it is rotated."""
    rotation: float = 0
    occluded: bool = False
    outside: bool = False
    """Whether the object is out of view from this frame on."""
    attributes: list[AttributeValue] = []


class Shape(Keyframe, kw_only=True):
    """An object that is drawn on one frame only."""

    id: int
    label_id: int


class Track(Struct):
    """An object that is followed over frames."""

    id: int
    label_id: int
    shapes: list[Keyframe]
    attributes: list[AttributeValue] = []
    """The attributes that are the same on every frame."""


class Tag(Struct):
    """A label on a whole frame."""

    frame: int


class Annotations(Struct):
    """All that was drawn in a job."""

    shapes: list[Shape]
    tracks: list[Track]
    tags: list[Tag] = []


class Issue(Struct):
    """A thread of comments at a place on a frame."""

    id: int
    resolved: bool


class Comment(Struct):
    """One message of an issue."""

    issue: int
    message: str
    owner: User | None = None
