"""The names of Label Studio's videos, and those that their frames may have in another set.

Label Studio and MOT count frames from 1, and CVAT from 0. Label Studio knows a video by the URL of
its file, CVAT by the name of its task and of its file, and MOT by the name of a file or folder.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from urllib.parse import unquote

from boxscore.core.columns import as_list
from boxscore.parsing.files import VIDEO_SUFFIX
from boxscore.qa.formats.frames import cvat_frame_number
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.images import ImageTable

_LOCAL_FILE = re.compile(r"^.*/data/local-files/?\?d=")
"""Matches what comes before the path in the URL of a file that Label Studio serves from disk."""
_UPLOAD = re.compile(r"(?:^|/)upload/(?:\d+/)?[0-9a-f]{8}-|^(?!\d{8})[0-9a-f]{8}-")
"""Matches the folder and the eight hex digits that Label Studio puts before an uploaded file."""


def video_names(files: Sequence[str]) -> dict[str, str]:
    """Names the video of each URL after its file, or by its whole path if others share that."""
    stems = {file: _stem(file) for file in files}
    uses = Counter(stems.values())
    return {file: stem if uses[stem] == 1 else _path(file) for file, stem in stems.items()}


def frame_names(own: Dataset, other: Dataset) -> dict[str, list[str]]:
    """Returns the names that `other` has for the frames of `own`, under a description.

    The result is empty if the two share no video, or if no name would change.
    """
    if own.images.sequence is None or own.images.frame is None:
        return {}
    videos, frames = as_list(own.images.sequence), as_list(own.images.frame)
    other_videos, other_frames = _videos_and_frames(other.images)
    partners = _partners(set(videos) - {None}, other.images, other_videos, other_frames)
    if not partners:
        return {}
    has_cvat_names = any(cvat_frame_number(name) is not None for name in other.images.name[:1])
    starts_at_zero = has_cvat_names or (0 in other_frames and other.file_format != own.file_format)
    name_of = dict(
        zip(zip(other_videos, other_frames, strict=True), other.images.name, strict=True)
    )
    folders = {video: name[: name.rfind("/") + 1] for (video, _), name in name_of.items()}

    def name_there(video: str, frame: int) -> str:
        """Returns a frame's name in the other set, or else a name that can join no other frame."""
        if video not in partners:
            return f"{video}/frame {frame} of {video.replace('/', ' ')}"
        partner = partners[video]
        unlisted = f"{folders[partner]}frame {frame} of {video.replace('/', ' ')}"
        return name_of.get((partner, frame - starts_at_zero), unlisted)

    names = [
        name if video is None else name_there(video, frame)
        for name, video, frame in zip(own.images.name, videos, frames, strict=True)
    ]
    if names == own.images.name:
        return {}
    counting = ", which count from 0" if starts_at_zero else ""
    return {f"its frames as those of {other.source}{counting}": names}


def _videos_and_frames(images: ImageTable) -> tuple[list[str | None], list[int | None]]:
    """Returns each image's video and frame number, or None. CVAT's names give a number too."""
    videos = as_list(images.sequence) if images.sequence else [None] * len(images)
    frames = as_list(images.frame) if images.frame else list(map(cvat_frame_number, images.name))
    return videos, frames


def _partners(
    videos: set[str], other: ImageTable, other_videos: list[str | None], frames: list[int | None]
) -> dict[str, str | None]:
    """Maps each of the `videos` to the video of the other set that is the same, if there is one."""
    files = as_list(other.video_file) if other.video_file else other_videos
    numbered = {
        (video, file)
        for video, file, frame in zip(other_videos, files, frames, strict=True)
        if frame is not None
    }
    offered = {video for video, _ in numbered}
    # The frames of a CVAT task or a MOT file do not name their video, so any one video fits.
    if len(videos) == len(offered) == 1 and not any("/" in name for name in other.name):
        return {videos.pop(): offered.pop()}
    by_key = defaultdict(set)
    for video, file in numbered:
        for name in filter(None, (video, file)):
            by_key[video_key(name)].add(video)
    uses = Counter(map(video_key, videos))
    partners: dict[str, str | None] = {}
    for video in videos:
        if video in offered:
            partners[video] = video
        elif uses[key := video_key(video)] == len(by_key[key]) == 1:
            (partners[video],) = by_key[key]
    return partners


def _path(file: str) -> str:
    """Returns a file's URL without its query and its escapes."""
    return unquote(_LOCAL_FILE.sub("", file).partition("?")[0]).replace("\\", "/")


def _stem(file: str) -> str:
    """Returns the name of a video's file without its extension and what an upload added."""
    return VIDEO_SUFFIX.sub("", _UPLOAD.sub("/", _path(file)).rpartition("/")[2])


def video_key(name: str) -> str:
    """Reduces a video's name to its letters and digits, since an upload changes the rest."""
    return re.sub(r"[\W_]", "", _stem(name)).casefold()
