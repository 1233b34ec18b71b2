"""The names that a MOT file's frames may have in another set.

MOT only numbers its frames, from 1. Some trackers count from 0. CVAT counts from 0 too, and its
own MOT export numbers the frames that a task has, whatever its first frame and its step are.
"""

from collections import defaultdict
from collections.abc import Iterable

from boxscore.core.columns import as_list
from boxscore.qa.formats.frames import cvat_frame_name, cvat_frame_number
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.tasks import CvatFrame


def mot_frame_name(number: int) -> str:
    """Returns the stem of a frame's file in MOTChallenge, such as "000007"."""
    return str(number).zfill(6)


def frame_names(own: Dataset, other: Dataset) -> dict[str, list[str]]:
    """Returns each other list of names that the frames of `own` may have, by its description."""
    if own.images.frame is None or own.images.sequence is None or not other.images:
        return {}
    videos = own.images.sequence.values
    other_videos = other.images.sequence.values if other.images.sequence else []
    is_one_of_several = len(videos) == 1 < len(other_videos) and videos[0] in other_videos
    starts_at_zero = 0 in own.images.frame.values
    has_cvat_names = cvat_frame_number(other.images.name[0]) is not None
    is_from_cvat = other.images.task is not None and isinstance(other.images.task[0], CvatFrame)
    if not (is_one_of_several or starts_at_zero or has_cvat_names or is_from_cvat):
        return {}

    frames, sequences = as_list(own.images.frame), as_list(own.images.sequence)
    folders = [name[: name.rfind("/") + 1] for name in own.images.name]
    found = {}
    if is_one_of_several:
        folders = [f"{videos[0]}/"] * len(folders)
        found[f"its frames as those of {videos[0]}"] = _joined(folders, map(mot_frame_name, frames))
    if starts_at_zero:
        names = (mot_frame_name(frame + 1) for frame in frames)
        found["its frames counted from 0"] = _joined(folders, names)
    if has_cvat_names:
        names = (cvat_frame_name(frame - (not starts_at_zero)) for frame in frames)
        found["CVAT's names for its frames, which count from 0"] = _joined(folders, names)
    if (has_cvat_names or is_from_cvat) and not starts_at_zero:
        in_order: dict[str, list[str]] = defaultdict(list)
        if other.images.sequence and not set(videos).isdisjoint(other_videos):
            for video, name in zip(as_list(other.images.sequence), other.images.name, strict=True):
                in_order[video].append(name)
        elif len(videos) == 1:
            in_order[videos[0]] = other.images.name
        found[f"its frames as those of {other.source}, in their order"] = [
            in_order[video][frame - 1] if frame <= len(in_order[video]) else name
            for video, frame, name in zip(sequences, frames, own.images.name, strict=True)
        ]
    return found


def _joined(folders: list[str], names: Iterable[str]) -> list[str]:
    """Puts each folder, which is empty or ends in a slash, in front of its name."""
    return list(map(str.__add__, folders, names))
