"""Writes made-up boxes as each tool exports them, without any of boxscore's own writers."""

import csv
import json
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from hypothesis import strategies as st

WIDTH, HEIGHT, FRAMES = 640, 400, 4
CLASSES = ["person", "car", "bike"]


class Box(NamedTuple):
    frame: int
    track: int
    x: int
    y: int
    occluded: bool
    colour: str | None
    angle: int = 0

    @property
    def label(self):
        return CLASSES[self.track % len(CLASSES)]

    @property
    def edges(self):
        return self.x, self.y, self.x + 40 + self.track, self.y + 30


def boxes(angles=(0,)):
    colours = st.sampled_from([None, "red", "a & <b>", "=1+1", "猫", "7"])
    places = st.integers(50, 500), st.integers(50, 300)
    ids = st.integers(0, FRAMES - 1), st.integers(1, 5)
    one = st.builds(Box, *ids, *places, st.booleans(), colours, st.sampled_from(angles))
    return st.lists(one, min_size=1, max_size=8, unique_by=lambda box: box[:2])


def name_of(frame):
    return f"frame_{frame:06}"


def on(frame, rows):
    return [box for box in rows if box.frame == frame]


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text), "utf-8")
    return path


def coco(rows, stem, frames=range(FRAMES)):
    images = [
        {"id": n + 1, "file_name": f"{name_of(n)}.jpg", "width": WIDTH, "height": HEIGHT}
        for n in frames
    ]
    annotations = [
        {
            "id": 10 * box.frame + box.track,
            "image_id": box.frame + 1,
            "category_id": 5 + 2 * CLASSES.index(box.label),
            "bbox": [box.x, box.y, 40 + box.track, 30],
            "segmentation": [[1, 2, 3, 4, 5, 6]] if box.occluded else [],
            "attributes": {"occluded": box.occluded, "track_id": box.track, "rotation": box.angle}
            | ({"colour": box.colour} if box.colour else {}),
        }
        for box in rows
    ]
    categories = [{"id": 5 + 2 * at, "name": name} for at, name in enumerate(CLASSES)]
    document = {"images": images, "annotations": annotations, "categories": categories}
    return save(stem.with_suffix(".json"), document)


def cvat_box(box, opening):
    left, top, right, bottom = box.edges
    colour = f'<attribute name="colour">{escape(box.colour)}</attribute>' if box.colour else ""
    return (
        f'<box {opening} occluded="{box.occluded:d}" xtl="{left}" ytl="{top}" xbr="{right}" '
        f'ybr="{bottom}" rotation="{box.angle}">{colour}</box>'
    )


def cvat(rows, stem, frames=range(FRAMES)):
    images = "".join(
        f'<image id="{n}" name="{name_of(n)}.jpg" width="{WIDTH}" height="{HEIGHT}">'
        + "".join(cvat_box(box, f"label={quoteattr(box.label)}") for box in on(n, rows))
        + '<polygon label="car" points="1,1;2,2;1,3"/></image>'
        for n in frames
    )
    return save(stem.with_suffix(".xml"), f"<annotations>{images}</annotations>")


def cvat_video(rows, stem):
    tracks = ""
    for track in sorted({box.track for box in rows}):
        own = {box.frame: box for box in rows if box.track == track}
        shapes = [
            cvat_box(own.get(n) or own[n - 1], f'frame="{n}" outside="{n not in own:d}"')
            for n in range(FRAMES)
            if n in own or n - 1 in own
        ]
        tracks += f'<track id="{track}" label="{own[min(own)].label}">{"".join(shapes)}</track>'
    size = f"<original_size><width>{WIDTH}</width><height>{HEIGHT}</height></original_size>"
    meta = f"<meta><task><name>yard</name><size>{FRAMES}</size>{size}</task></meta>"
    return save(stem.with_suffix(".xml"), f"<annotations>{meta}{tracks}</annotations>")


def voc(rows, stem):
    for n in range(FRAMES):
        objects = ""
        for box in on(n, rows):
            tags = zip(("xmin", "ymin", "xmax", "ymax"), box.edges, strict=True)
            edges = "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags)
            colour = f"<colour>{escape(box.colour)}</colour>" if box.colour else ""
            objects += (
                f"<object><name>{box.label}</name><occluded>{box.occluded:d}</occluded>{colour}"
                f"<bndbox>{edges}</bndbox><part><name>hand</name></part></object>"
            )
        head = f"<filename>{name_of(n)}.jpg</filename>"
        head += f"<size><width>{WIDTH}</width><height>{HEIGHT}</height></size>"
        save(stem / f"{name_of(n)}.xml", f"<annotation>{head}{objects}</annotation>")
    return stem


def label_studio(rows, stem, frames=range(FRAMES)):
    def results(box):
        sides = {"width": (40 + box.track) / WIDTH * 100, "height": 30 / HEIGHT * 100}
        value = {"x": box.x / WIDTH * 100, "y": box.y / HEIGHT * 100, "rotation": box.angle} | sides
        region = {"id": f"r{box.track}", "to_name": "image"}
        region |= {"original_width": WIDTH, "original_height": HEIGHT}
        controls = [("label", "rectanglelabels", {"rectanglelabels": [box.label]})]
        controls += [("occluded", "choices", {"choices": [str(box.occluded).lower()]})]
        controls += [("colour", "textarea", {"text": [box.colour]})] if box.colour else []
        return [region | {"from_name": n, "type": t, "value": value | v} for n, t, v in controls]

    tasks = [
        {
            "id": n,
            "data": {"image": f"{name_of(n)}.jpg", "batch": "b"},
            "annotations": [
                {"completed_by": 1, "result": [one for box in on(n, rows) for one in results(box)]}
            ],
        }
        for n in frames
    ]
    return save(stem.with_suffix(".json"), tasks)


def labelme(rows, stem):
    for n in range(FRAMES):
        shapes = [
            {
                "label": box.label,
                "shape_type": "rectangle",
                "points": [box.edges[:2], box.edges[2:]],
                "flags": {"occluded": box.occluded},
                "attributes": {"colour": box.colour},
            }
            for box in on(n, rows)
        ]
        shapes.append({"label": "car", "shape_type": "circle", "points": [[1, 1], [2, 2]]})
        size = {"imageWidth": WIDTH, "imageHeight": HEIGHT}
        save(
            stem / f"{name_of(n)}.json", {"shapes": shapes, "imagePath": f"{name_of(n)}.jpg"} | size
        )
    return stem


def table(rows, stem, frames=None):
    path = save(stem.with_suffix(".csv"), "")
    with path.open("w", encoding="utf-8", newline="") as file:
        lines = csv.writer(file)
        lines.writerow(["image", "label", "x1", "y1", "x2", "y2", "track_id", "occluded", "colour"])
        for box in rows:
            image = f"{name_of(box.frame)}.jpg"
            lines.writerow([image, box.label, *box.edges, box.track, box.occluded, box.colour])
    return path


def mot(rows, stem):
    lines = (
        f"{box.frame + 1},{box.track},{box.x},{box.y},{40 + box.track},30,1,"
        f"{CLASSES.index(box.label) + 1},{0.25 if box.occluded else 1}\n"
        for box in rows
    )
    save(stem / "gt/labels.txt", "\n".join(CLASSES))
    return save(stem / "gt/gt.txt", "".join(lines)).parents[1]


def yolo(rows, stem):
    save(stem / "classes.txt", "\n".join(CLASSES))
    for n in range(FRAMES):
        lines = (
            f"{CLASSES.index(box.label)} {(box.x + 20 + box.track / 2) / WIDTH} "
            f"{(box.y + 15) / HEIGHT} {(40 + box.track) / WIDTH} {30 / HEIGHT} 0.5 {box.track}\n"
            for box in on(n, rows)
        )
        save(stem / f"{name_of(n)}.txt", "".join(lines))
    return stem


def dota(rows, stem):
    for n in range(FRAMES):
        lines = (
            "{0} {1} {2} {1} {2} {3} {0} {3} ".format(*box.edges)
            + f"{box.label} {box.occluded:d}\n"
            for box in on(n, rows)
        )
        save(stem / f"{name_of(n)}.txt", "gsd:0.1\n" + "".join(lines))
    return stem
