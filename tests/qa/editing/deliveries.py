"""Makes up two sets that differ in every way, and writes them without boxscore's own writers."""

import csv
import json
import random
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from tests.qa.scenes import set_of

WIDTH, HEIGHT = 640, 400
CLASSES = ["person", "car", 'a & <b> "c": [d]', "=1+1", "猫"]
COLOURS = ["red", "blue", "a; b & <c>", "@home", "007"]
FRAMES = range(1, 6)


class Drawn(NamedTuple):
    frame: int
    track: int
    label: str
    x: float
    y: float
    w: float
    h: float
    colour: str
    occluded: bool

    @property
    def edges(self):
        return self.x, self.y, self.x + self.w, self.y + self.h


def two_sets(seed):
    """A reference, and a delivery that lacks a frame, a class, and boxes, and has wrong ones."""
    chance = random.Random(seed)

    def drawn(frame, track):
        place = [round(chance.uniform(*span), chance.choice([0, 2])) for span in SPANS]
        described = chance.choice(COLOURS), chance.random() < 0.5
        return Drawn(frame, track, chance.choice(CLASSES), *place, *described)

    gold = [drawn(frame, track) for frame in FRAMES for track in range(1, chance.randint(3, 8))]
    lacking = chance.choice(FRAMES)
    delivery = []
    for box in gold:
        shift = chance.choice([0, 0, 0.05, 0.2, 0.5]) * box.w
        box = box._replace(x=round(box.x + shift, 2), track=box.track + 10)
        other = drawn(box.frame, 30 + len(delivery))
        field = chance.choice(["label", "colour", "occluded", "frame"])
        box = box._replace(**{field: getattr(other, field)})
        twin, flat = box._replace(track=other.track), other._replace(w=0)
        delivery += chance.choice([[], [box], [box], [box], [box, twin], [box, other], [box, flat]])
    return gold, [box for box in delivery if box.frame != lacking and box.label != CLASSES[-1]]


SPANS = (0, 450), (0, 280), (15, 120), (15, 120)


def name_of(frame):
    return f"{frame:06}.jpg"


def frames_of(boxes):
    return sorted({box.frame for box in boxes})


def classes_of(boxes):
    return [name for name in CLASSES if any(box.label == name for box in boxes)]


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def coco(boxes, stem, indent=2):
    classes = classes_of(boxes)
    document = {
        "info": {"year": 2024, "odd": [1e3, None]},
        "images": [
            {"id": 10 * n, "file_name": name_of(n), "width": WIDTH, "height": HEIGHT}
            for n in frames_of(boxes)
        ],
        "annotations": [
            {
                "id": at,
                "image_id": 10 * box.frame,
                "category_id": 2 * classes.index(box.label) + 1,
                "bbox": list(box[3:7]),
                "area": box.w * box.h,
                "iscrowd": 0,
                "attributes": {"colour": box.colour, "occluded": box.occluded},
            }
            for at, box in enumerate(boxes, 1)
        ],
        "categories": [{"id": 2 * at + 1, "name": name} for at, name in enumerate(classes)],
    }
    return save(stem.with_suffix(".json"), json.dumps(document, indent=indent))


def results(boxes, stem):
    """Writes a results list for a COCO reference that has all of CLASSES."""
    rows = [
        {
            "image_id": 10 * box.frame,
            "category_id": 2 * CLASSES.index(box.label) + 1,
            "bbox": list(box[3:7]),
            "score": 0.5,
        }
        for box in boxes
    ]
    return save(stem.with_suffix(".json"), json.dumps(rows, separators=(",", ":")))


def yolo(boxes, stem, names=True):
    classes = classes_of(boxes) if names else CLASSES
    for frame in frames_of(boxes):
        rows = [
            f"{classes.index(box.label)} {(box.x + box.w / 2) / WIDTH:.6f} "
            f"{(box.y + box.h / 2) / HEIGHT:.6f} {box.w / WIDTH:.6f} {box.h / HEIGHT:.6f}"
            for box in boxes
            if box.frame == frame
        ]
        save(stem / "labels" / "train" / f"{frame:06}.txt", "\r\n".join(rows))
    if names:
        listed = "".join(f"  {at}: '{name}'  # a comment\n" for at, name in enumerate(classes))
        save(stem / "data.yaml", f"nc: {len(classes)}\nnames:\n{listed}train: images/train\n")
    return stem


def unnamed_yolo(boxes, stem):
    return yolo(boxes, stem, names=False)


def voc(boxes, stem):
    for frame in frames_of(boxes):
        objects = "".join(
            f"\t<object>\n\t\t<name>{escape(box.label)}</name>\n\t\t<pose>Left</pose>\n"
            f"\t\t<occluded>{box.occluded:d}</occluded>\n\t\t<bndbox>"
            + "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>".format(*box.edges)
            + "</bndbox>\n\t\t<attributes><attribute><name>colour</name>"
            f"<value>{escape(box.colour)}</value></attribute></attributes>\n\t</object>\n"
            for box in boxes
            if box.frame == frame
        )
        size = f"<size><width>{WIDTH}</width><height>{HEIGHT}</height></size>"
        head = f"<annotation>\n\t<filename>{name_of(frame)}</filename>\n\t{size}\n"
        save(stem / f"{frame:06}.xml", f"{head}\t<!-- <object> -->\n{objects}</annotation>")
    return stem


def cvat(boxes, stem):
    labels = "".join(f"<label><name>{escape(name)}</name></label>" for name in classes_of(boxes))
    text = f"<annotations>\n  <meta><task><labels>{labels}</labels></task></meta>\n"
    for frame in frames_of(boxes):
        text += (
            f"  <image id='{frame}' name='{name_of(frame)}' width='{WIDTH}' height='{HEIGHT}'>\n"
        )
        text += '    <points label="car" points="1,2"/>\n'
        for box in (box for box in boxes if box.frame == frame):
            text += f'    <box label={quoteattr(box.label)} occluded="{box.occluded:d}" '
            text += 'xtl="{}" ytl="{}" xbr="{}" ybr="{}">\n'.format(*box.edges)
            text += f'      <attribute name="colour">{escape(box.colour)}</attribute>\n    </box>\n'
        text += "  </image>\n"
    return save(stem.with_suffix(".xml"), f"{text}</annotations>\n")


def studio_results(boxes):
    for at, box in enumerate(boxes):
        sizes = WIDTH, HEIGHT, WIDTH, HEIGHT
        numbers = [100 * one / size for one, size in zip(box[3:7], sizes, strict=True)]
        place = dict(zip(("x", "y", "width", "height"), numbers, strict=True))
        shared = {
            "id": f"r{at}",
            "to_name": "pic",
            "original_width": WIDTH,
            "original_height": HEIGHT,
        }
        for name, kind, value in (
            ("box", "rectanglelabels", box.label),
            ("colour", "choices", box.colour),
            ("occluded", "choices", "Yes" if box.occluded else "No"),
        ):
            yield shared | {"from_name": name, "type": kind, "value": place | {kind: [value]}}


def label_studio(boxes, stem):
    tasks = [
        {
            "id": frame,
            "data": {"pic": name_of(frame)},
            "annotations": [
                {
                    "completed_by": 3,
                    "result": list(studio_results(box for box in boxes if box.frame == frame)),
                }
            ],
        }
        for frame in frames_of(boxes)
    ]
    return save(stem.with_suffix(".json"), json.dumps(tasks, ensure_ascii=False))


def table(boxes, stem, delimiter=","):
    with stem.with_suffix(".csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        titles = "File Label x y w h image_width image_height colour occluded"
        writer.writerow(titles.split())
        for box in boxes:
            numbers = [
                f"{one:.4f}".replace(".", "," if delimiter == ";" else ".") for one in box[3:7]
            ]
            flag = str(box.occluded).upper()
            writer.writerow(
                [name_of(box.frame), box.label, *numbers, WIDTH, HEIGHT, box.colour, flag]
            )
    return stem.with_suffix(".csv")


def semicolon_table(boxes, stem):
    return table(boxes, stem, ";")


def mot(boxes, stem):
    classes = classes_of(boxes)
    rows = (
        f"{box.frame},{box.track},{box.x},{box.y},{box.w},{box.h},1,"
        f"{classes.index(box.label) + 1},{0.5 if box.occluded else 1}\n"
        for box in boxes
    )
    save(stem / "gt" / "gt.txt", "".join(rows))
    save(stem / "gt" / "labels.txt", "\n".join(classes))
    save(stem / "seqinfo.ini", f"[Sequence]\nimWidth={WIDTH}\nimHeight={HEIGHT}\n")
    return stem


def contents(path):
    """The bytes of a file, or of every file in a folder."""
    if path.is_file():
        return path.read_bytes()
    return {one.relative_to(path): one.read_bytes() for one in path.rglob("*") if one.is_file()}


def rewrite(path, change, delimiter=","):
    """Saves a CSV file of findings again, after `change` has had its rows."""
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(change(rows))


def sized_set(*rows, **options):
    sizes = dict.fromkeys([row[0] for row in rows], (200, 100))
    return set_of(rows, sizes=sizes, **options)


def replaced(text, *pairs):
    for old, new in pairs:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text.encode()
