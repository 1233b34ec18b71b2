"""The tracks of "CVAT for video", frame by frame."""

import re
from collections import Counter
from itertools import pairwise

from boxscore.errors import AnnotationError
from boxscore.parsing.xml_documents import Element
from boxscore.qa.formats.frames import MAX_FRAMES

_FRAME = re.compile(r"\d{1,9}")


class Video:
    def __init__(self, meta: Element | None, source: str) -> None:
        self._source, self._meta = source, meta
        self.frame_of_box: list[int] = []
        self._step = max(self._number("frame_filter") or 1, 1)

    def setting(self, name: str) -> str | None:
        return None if self._meta is None else self._meta.findtext(f".//{name}")

    def frames(self) -> list[int]:
        start, size = self._number("start_frame") or 0, self._number("size") or 0
        if size > MAX_FRAMES:
            raise AnnotationError(f"{self._source}: over the limit of {MAX_FRAMES:,} frames")
        return sorted({*range(start, start + size * self._step, self._step), *self.frame_of_box})

    def add_track(self, track: Element, skipped: Counter[str]) -> list[Element]:
        """Returns its boxes."""
        place = f"{self._source}, track {track.get('id')}"
        if self._meta is not None and len(self._meta.findall("project/tasks/task")) > 1:
            raise AnnotationError(f"{self._source}: holds several videos; export each task alone")
        shapes = []
        for shape in track:
            if not _FRAME.fullmatch(text := shape.get("frame", "").strip()):
                raise AnnotationError(f"{place}: {text!r} is not the number of a frame")
            shapes.append((int(text), shape.get("outside") == "1", shape))
        shapes.sort(key=lambda one: one[0])
        for (frame, is_outside, _), (later, _, _) in pairwise(shapes):
            if not is_outside and later > frame + self._step:
                raise AnnotationError(
                    f"{place}: it has no boxes between the frames {frame} and {later}; export the "
                    "task from CVAT, which fills those in"
                )
        boxes = []
        for number, is_outside, shape in shapes:
            if not is_outside and shape.tag == "box":
                self.frame_of_box.append(number)
                boxes.append(shape)
            elif not is_outside:
                skipped[shape.tag] += 1
        return boxes

    def _number(self, name: str) -> int | None:
        digits = _FRAME.search(self.setting(name) or "")
        return int(digits[0]) if digits else None
