"""What the <meta> of a CVAT export says about each task: its name, size and range of frames."""

import re
from collections import Counter
from dataclasses import dataclass

from boxscore.parsing.xml_documents import Element
from boxscore.qa.formats.frames import require_frames_within_limit
from boxscore.qa.formats.source import Source

_NUMBER = re.compile(r"\d{1,9}")


@dataclass(eq=False)
class Video:
    """One task of an export, or the one job that was exported."""

    name: str
    task_id: str | None
    subset: str
    is_video: bool
    """Whether the task was made from a video, and not from separate images."""
    size: tuple[str | None, str | None]
    """The width and the height of its frames, as text."""
    start: int
    """The number of its first frame in the video."""
    step: int
    """How many frames of the video lie between one frame of the task and the next."""
    count: int
    """How many frames it has, or 0 if they are not evenly spaced, as in a ground-truth job."""
    is_sample: bool
    """Whether it is such a job, which holds only some frames of its range."""
    file: str | None
    """The name of the video's file."""
    attributes: list[tuple[str, str]]
    """The names and values of the attributes that describe the whole video."""
    offset: int = 0
    """What a project's export adds to the number of each of its frames."""

    def frames(self) -> range:
        """Returns the numbers that the export gives to the task's frames."""
        first = self.offset + self.start
        return range(first, first + self.count * self.step, self.step)


def videos_of(meta: Element | None, source: Source) -> dict[str | None, Video]:
    """Reads the tasks of a project by their ids, or else the one task or job under the key None."""
    tasks = [] if meta is None else meta.findall("project/tasks/task")
    videos = [_video(task, task.findtext("id"), source) for task in tasks]
    videos = videos or [_video(meta, None, source)]
    require_frames_within_limit(sum(one.count for one in videos), str(source))
    uses: Counter[str] = Counter(one.name for one in videos)
    frames_before: Counter[str] = Counter()
    for one in videos:
        # A project numbers its frames on from task to task, and starts again in each subset.
        one.offset = frames_before[one.subset]
        frames_before[one.subset] += one.start + one.step * one.count
        if uses[one.name] > 1:
            one.name = f"{one.name} (task {one.task_id})"
    return {one.task_id: one for one in videos}


def _video(element: Element | None, task_id: str | None, source: Source) -> Video:
    """Reads the settings found anywhere within a <task> or the whole <meta>."""

    def text(path: str) -> str | None:
        """Returns the text of the first element at `path`, at any depth, or None."""
        return None if element is None else element.findtext(f".//{path}")

    def number(path: str) -> int | None:
        """Returns the first whole number in the text of the element at `path`, or None."""
        digits = _NUMBER.search(text(path) or "")
        return int(digits[0]) if digits else None

    start, stop = number("start_frame") or 0, number("stop_frame")
    step, count = max(number("frame_filter") or 1, 1), number("size") or 0
    is_sample = text("job/id") is not None and stop is not None and start + count * step <= stop
    name = None if element is None else element.findtext("name") or element.findtext("task/name")
    described = () if element is None else element.iterfind(".//video_attributes/*")
    return Video(
        name=name or text("source") or source.path.stem,
        task_id=task_id,
        subset=text("subset") or "",
        is_video=text("mode") == "interpolation",
        size=(text("original_size/width"), text("original_size/height")),
        start=start,
        step=step,
        count=0 if is_sample else count,
        is_sample=is_sample,
        file=text("source") or None,
        attributes=[(one.tag, one.text or "") for one in described],
    )
