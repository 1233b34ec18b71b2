"""Writes "CVAT for images 1.1", or "CVAT for video 1.1" if the set is made of tracks."""

from itertools import islice
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np

from boxscore.core.attributes import Attributes
from boxscore.core.columns import as_list
from boxscore.core.wording import counted
from boxscore.output.files import whole_file
from boxscore.qa.formats.cvat.elements import (
    CLOSING,
    OPENING,
    SUBSETS,
    box_contents,
    labels_element,
)
from boxscore.qa.formats.cvat.video_writer import plan_videos, write_videos
from boxscore.qa.formats.writing import Writer, Written, attribute_keys, known_sizes
from boxscore.qa.formats.xml_boxes import TRACK_ATTRIBUTE
from boxscore.qa.model.dataset import Dataset
from boxscore.qa.model.tasks import CvatFrame


def write(dataset: Dataset, path: Path) -> Written:
    """Writes the file. Where tracks cannot be written as such, their ids become an attribute."""
    boxes = dataset.boxes
    taken = {TRACK_ATTRIBUTE} if np.isnan(boxes.confidence).all() else {TRACK_ATTRIBUTE, "score"}
    attributes = {name: one for name, one in boxes.attributes.items() if name not in taken}
    kept = ["confidence", "tracks", "splits", *attribute_keys(attributes)]
    notes = []
    occluded = attributes.get("occluded")
    if unknown := len(boxes) - (occluded.count_present() if occluded else 0):
        notes.append(
            f"CVAT requires `occluded`, so it is 0 for the {counted(unknown, 'box')} without it."
        )
    if videos := plan_videos(dataset):
        written = write_videos(dataset, videos, attributes, path)
        return Written([*kept, *written.kept], notes, written.lost)
    write_images(
        dataset, attributes | ({TRACK_ATTRIBUTE: boxes.track} if boxes.track else {}), path
    )
    return Written(kept, notes)


def write_images(dataset: Dataset, attributes: Attributes, path: Path) -> None:
    """Writes an <image> for each image, holding its boxes with the given box attributes."""
    boxes, images = dataset.boxes, dataset.images
    tasks = [] if images.task is None else images.task.tolist()
    frames = [task.id for task in tasks if isinstance(task, CvatFrame)]
    if len(set(frames)) < len(images):
        frames = list(range(len(images)))
    rows = np.argsort(np.array(frames, int)[boxes.image], kind="stable")
    openings = [f"    <box label={quoteattr(name)} " for name in dataset.classes.names]
    elements = map(
        str.__add__,
        map(openings.__getitem__, boxes.label[rows].tolist()),
        box_contents(boxes, attributes, rows),
    )
    counts = np.bincount(boxes.image, minlength=len(images)).tolist()
    subsets = [""] * len(images)
    if images.split:
        subsets = [f' subset="{SUBSETS[split]}"' for split in as_list(images.split)]
    entries = zip(frames, images.name, subsets, known_sizes(dataset), counts, strict=True)
    with whole_file(path, "utf-8") as file:
        labels = labels_element(dataset, attributes, is_video=False)
        task = f"<task><size>{len(frames)}</size><mode>annotation</mode>{labels}</task>"
        file.write(f"{OPENING}  <meta>{task}</meta>\n")
        for frame, name, subset, size, count in sorted(entries, key=lambda entry: entry[0]):
            sides = "".join(f' {key}="{side}"' for key, side in size.items())
            own = "".join(islice(elements, count))
            file.write(
                f'  <image id="{frame}" name={quoteattr(name)}{subset}{sides}>\n{own}  </image>\n'
            )
        file.write(CLOSING)


WRITER = Writer("CVAT", "XML", write)
