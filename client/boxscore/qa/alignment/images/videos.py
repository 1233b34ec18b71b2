"""Joins frames by their video and number, where their names would mislead.

CVAT numbers the frames of a project on from task to task. So one frame has another name in the
export of its task, and in that of a project whose tasks come in another order.
"""

from boxscore.core.columns import as_list
from boxscore.qa.model.images import ImageTable


def names_by_video(reference: ImageTable, candidate: ImageTable) -> list[str] | None:
    """Names each of the candidate's frames after the reference's of the same video and number.

    Returns None if the two share no video, or if that would change no name.
    """
    if not (reference.sequence and reference.frame and candidate.sequence and candidate.frame):
        return None
    if set(reference.sequence.values).isdisjoint(candidate.sequence.values):
        return None
    known = zip(as_list(reference.sequence), as_list(reference.frame), strict=True)
    name_of = dict(zip(known, reference.name, strict=True))
    offered = zip(
        as_list(candidate.sequence), as_list(candidate.frame), candidate.name, strict=True
    )
    names = [
        name
        if video is None or frame is None
        else name_of.get((video, frame)) or f"frame {frame} of {video}"
        for video, frame, name in offered
    ]
    return names if names != candidate.name and len(set(names)) == len(names) else None
