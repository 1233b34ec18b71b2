"""Finds the image that each finding is on in a set, or names it if the set lacks it."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from boxscore.core.columns import as_list, encode_names
from boxscore.qa.alignment import JoinOptions
from boxscore.qa.alignment.images.names import join_leniently
from boxscore.qa.editing.changes import NewImage
from boxscore.qa.editing.requests import Names, Request, as_number, reading_of
from boxscore.qa.formats.frames import MAX_FRAMES, cvat_frame_number
from boxscore.qa.model.dataset import Dataset

Found: TypeAlias = list[int] | NewImage | None
"""Where a finding is: the set's rows for its image, of which a team's set may have several, an
image to be added, or None if the set should have the image and does not."""

_FRAME_NAME = re.compile(r"(?:^|[/_=])(\d{1,9})(?:\.\w+)?$")
"""Matches the number at the end of a frame's name, as in "seq/img1/000007.jpg"."""
_FROM_ZERO, _IN_ORDER = "from 0", "in their order"
"""The words by which a reading says that frames were counted from 0, or joined by their order."""


def ways_to_find_images(
    dataset: Dataset, requests: Sequence[Request], options: JoinOptions
) -> Iterator[list[Found]]:
    """Yields each finding's image, once for each way in which a comparison may have joined them."""
    if dataset.file_format == "mot":
        has_zero = dataset.images.frame is not None and 0 in dataset.images.frame.values
        reading = reading_of(requests)
        for shift in [has_zero and _FROM_ZERO in reading] if reading else range(1 + has_zero):
            yield _as_mot_frames(dataset, requests, options, shift, reading)
        return
    by_name = _by_name(dataset, requests, options)
    yield by_name
    if dataset.images.sequence and dataset.images.frame:
        frames = zip(as_list(dataset.images.sequence), as_list(dataset.images.frame), strict=True)
        rows = {frame: [row] for row, frame in enumerate(frames) if None not in frame}
        yield [
            rows.get((one.sequence, as_number(one.frame))) or found
            for one, found in zip(requests, by_name, strict=True)
        ]


def namesakes(dataset: Dataset, names: Sequence[str], options: JoinOptions) -> dict[str, int]:
    """Returns a row of the set for each of the names that a comparison would join to one."""
    if not names or not len(dataset.images):
        return {}
    own, rows = encode_names(dataset.images.name)
    row_of = dict(zip(rows.tolist(), range(len(rows)), strict=True))
    partners = join_leniently(own, names, options.ignore_folders).tolist()
    return {name: row_of[at] for name, at in zip(names, partners, strict=True) if at >= 0}


def _by_name(dataset: Dataset, requests: Sequence[Request], options: JoinOptions) -> list[Found]:
    """Finds each image by the set's own name for it, which a finding has if the set had it."""
    images, own = dataset.images.name, Names(dataset.images.name)
    old_names = {new: old for old, new in options.new_image_names.items()}
    # An image that one person did not do may be in the file all the same, under another name.
    unnamed = {
        one.image
        for one in requests
        if one.candidate_image is None and (dataset.annotators or one.candidate_label)
    }
    joined = namesakes(dataset, sorted(unnamed), options)
    # A file that a report page saved has names without their local folders and signatures.
    shortened = {name for one in requests if (name := one.candidate_image) and not own.find(name)}
    whole = {
        name: images[at] for name, at in namesakes(dataset, sorted(shortened), options).items()
    }
    widths = {len(name) if name.isdecimal() else 0 for name in images}
    width = widths.pop() if len(widths) == 1 and any(name[:1] == "0" for name in images) else 0
    are_numbers = all(map(str.isdecimal, images))

    def find(request: Request) -> Found:
        """Returns the image of one finding."""
        if request.candidate_image is not None:
            return own.find(whole.get(request.candidate_image, request.candidate_image)) or None
        name = old_names.get(request.image, request.image)
        image_id = request.image_id
        if image_id:
            is_by_id = (
                are_numbers and bool(images)
                if image_id.isdecimal()
                else not dataset.has_image_names
            )
        else:  # The findings of 0.2.0 have neither field, so numbers may still be ids.
            is_by_id = are_numbers and not dataset.has_image_names and not request.class_number
        if image_id and not image_id.isdecimal() and as_number(image_id) is not None:
            image_id = None  # A spreadsheet has rounded it, as to 1.23457E+15.
        if found := own.find(image_id if is_by_id and name == request.image else name):
            return found
        if request.image in joined:
            return own.find(images[joined[request.image]])
        # A spreadsheet drops the zeros that all the set's names start with.
        name = name.zfill(width) if name.isdecimal() else name
        frame = as_number(request.frame)
        image_id = name if name != request.image and name.isdecimal() else image_id
        return NewImage(
            name, image_id, request.sequence, None if frame is None else int(frame), is_by_id
        )

    return list(map(find, requests))


def _as_mot_frames(
    dataset: Dataset,
    requests: Sequence[Request],
    options: JoinOptions,
    shift: int,
    reading: str | None,
) -> list[Found]:
    """Finds each frame by its video and its number, as its name in a comparison may be any.

    `shift` is how much higher the findings number the frames than the set does. Findings that
    record the comparison's `reading` have the set's own name for each frame that it has.
    """
    images = dataset.images
    assert images.sequence is not None
    assert images.frame is not None
    videos = list(images.sequence.values)
    frames = zip(as_list(images.sequence), as_list(images.frame), strict=True)
    rows = {frame: [row] for row, frame in enumerate(frames)}
    old_names = {new: old for old, new in options.new_image_names.items()}
    own = Names(images.name if reading else [])

    def find(request: Request) -> Found:
        """Returns the frame of one finding."""
        if listed := own.find(request.candidate_image):
            return listed
        name = request.candidate_image or old_names.get(request.image, request.image)
        # A name does not say which place its frame has in the other set's order.
        found = None if _IN_ORDER in (reading or "") else _FRAME_NAME.search(name)
        if not found or int(found[1]) > MAX_FRAMES:
            return None if request.candidate_image else NewImage(name, None, None, None)
        number = int(found[1]) + (cvat_frame_number(name) is not None) - shift
        folders = name.split("/")[:-1]
        named = ("/".join(folders), *folders[::-1], request.sequence)
        video = next((one for one in named if one in videos), None)
        if video is None and len(videos) == 1 and (request.candidate_image or not folders):
            video = videos[0]
        return rows.get((video, number)) or NewImage(name, None, video, number)

    return list(map(find, requests))
