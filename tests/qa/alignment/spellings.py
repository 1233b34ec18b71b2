"""Writes one scene in each of the ways that tools and people do."""

import csv
import json
import math
from dataclasses import dataclass, replace
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

import numpy as np

CLASSES = ["zebra", "café & co", "total", "ant"]


@dataclass(frozen=True)
class Scene:
    sizes: dict
    rows: list
    """(image, class number, x1, y1, x2, y2)"""

    def on(self, image):
        return [row[1:] for row in self.rows if row[0] == image]

    def fractions(self, image):
        """(class number, cx, cy, w, h)"""
        width, height = self.sizes[image]
        return [
            (c, (a + x) / 2 / width, (b + y) / 2 / height, (x - a) / width, (y - b) / height)
            for c, a, b, x, y in self.on(image)
        ]


def scenes(seed, names):
    """A reference, and a candidate with one box each missing, extra and wrongly labelled."""
    random = np.random.default_rng(seed)
    sizes = {name: tuple(random.integers(400, 1200, 2).tolist()) for name in names}
    rows = []
    for name, size in sizes.items():
        for cell in random.permutation(9)[:5].tolist():
            step = np.array(size) / 3
            low = (divmod(cell, 3) + random.uniform(0.02, 0.3, 2)) * step
            high = low + random.uniform(0.3, 0.65, 2) * step
            rows.append(
                (name, int(random.integers(4)), *low.round().tolist(), *high.round().tolist())
            )
    name, label, *box = rows[1]
    flawed = [(name, (label + 1) % 4, *box), *rows[2:], (name, 0, 1.0, 1.0, 7.0, 7.0)]
    return Scene(sizes, rows), Scene(sizes, flawed)


def _stem(name):
    return name.rpartition(".")[0]


def _save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def coco(scene, path, first_id=1, root=False, rename=str):
    ids = {name: id for id, name in enumerate(reversed(scene.sizes), 1)}
    categories = [
        {"id": id, "name": name, "supercategory": "things"}
        for id, name in enumerate(CLASSES, first_id)
    ]
    document = {
        "images": [
            {"id": ids[name], "file_name": rename(name), "width": width, "height": height}
            for name, (width, height) in scene.sizes.items()
        ],
        "categories": [{"id": 0, "name": "things", "supercategory": "none"}] * root + categories,
        "annotations": [
            {"image_id": ids[name], "category_id": c + first_id, "bbox": [a, b, x - a, y - b]}
            for name, c, a, b, x, y in scene.rows
        ],
    }
    return _save(path.with_suffix(".json"), document)


def roboflow_name(name):
    return f"{'-'.join(_stem(name).replace('(', ' ').replace(')', ' ').split())}_jpg.rf.0f3c.jpg"


def ultralytics(scene, path, first=1, file_names=False, oriented=False):
    results = []
    for name, c, a, b, x, y in scene.rows:
        stem = _stem(name)
        turned = {"rbox": [(a + x) / 2, (b + y) / 2, y - b, x - a, math.pi / 2]}
        results.append(
            {
                "image_id": int(stem) if stem.isdecimal() else stem,
                "category_id": c + first,
                "score": 0.9,
            }
            | (turned if oriented else {"bbox": [a, b, x - a, y - b]})
            | ({"file_name": name} if file_names else {})
        )
    return _save(path.with_suffix(".json"), results)


def _ring(cx, cy, w, h, points):
    turns = np.arange(points) * 2 * np.pi / points
    return np.column_stack([cx + w / 2 * np.cos(turns), cy + h / 2 * np.sin(turns)]).ravel()


def _keypoints(cx, cy, w, h, count, third=None):
    points = (cx, cy) + np.random.default_rng(count).uniform(-0.45, 0.45, (count, 2)) * (w, h)
    return (points if third is None else np.column_stack([points, [third] * count])).ravel()


def _corners(cx, cy, w, h):
    return (np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]]) * (w / 2, h / 2) + (cx, cy)).ravel()


YOLO_ROWS = {
    "boxes": lambda n, *box: box,
    "confidence": lambda n, *box: (*box, 0.9 - n / 20),
    "confidence second": lambda n, *box: (0.6 - n / 20, *box),
    "track id": lambda n, *box: (*box, n + 1),
    "confidence and track id": lambda n, *box: (*box, 0.9, n + 1),
    "track id and confidence": lambda n, *box: (*box, n + 1, 0.9),
    "identity second": lambda n, *box: (n, *box),
    "corners": lambda n, *box: _corners(*box),
    "tracked corners": lambda n, *box: (*_corners(*box), 0.9, n + 1),
    "polygons": lambda n, *box: _ring(*box, 8 + 4 * n),
    "polygons of one length": lambda n, *box: (*_ring(*box, 28), 0.9),
    "tracked polygons": lambda n, *box: (*_ring(*box, 8 + 4 * n), n + 1),
    "pose with flags": lambda n, *box: (*box, *_keypoints(*box, 4, 2)),
    "pose predictions": lambda n, *box: (*box, *_keypoints(*box, 17, 0.8), 0.9),
    "tracked pose": lambda n, *box: (*box, *_keypoints(*box, 17, 0.8), 0.9, n + 1),
    "pose of x and y": lambda n, *box: (*box, *_keypoints(*box, 12)),
    "pose of two points": lambda n, *box: (*box, *_keypoints(*box, 2)),
}


def yolo(scene, path, row=YOLO_ROWS["boxes"], names="classes.txt"):
    for name in scene.sizes:
        lines = (
            " ".join(f"{value:g}" for value in (c, *row(n, *box)))
            for n, (c, *box) in enumerate(scene.fractions(name))
        )
        _save(path / f"{_stem(name)}.txt", "\n".join(lines))
    if names:
        _save(path / names, {"names": CLASSES} if names.endswith("yaml") else "\n".join(CLASSES))
    return path


def voc(scene, path, stale=False):
    names = list(scene.sizes)
    for name, declared in zip(names, np.roll(names, stale), strict=True):
        objects = "".join(
            f"<object><name>{escape(CLASSES[c])}</name><bndbox><xmin>{a}</xmin><ymin>{b}</ymin>"
            f"<xmax>{x}</xmax><ymax>{y}</ymax></bndbox></object>"
            for c, a, b, x, y in scene.on(name)
        )
        size = "<size><width>{}</width><height>{}</height></size>".format(*scene.sizes[name])
        text = f"<annotation><filename>{declared}</filename>{size}{objects}</annotation>"
        _save(path / f"{_stem(name)}.xml", text)
    return path


def cvat(scene, path):
    images = "".join(
        f'<image name="{name}" width="{width}" height="{height}">'
        + "".join(
            f'<box label={quoteattr(CLASSES[c])} xtl="{a}" ytl="{b}" xbr="{x}" ybr="{y}"/>'
            for c, a, b, x, y in scene.on(name)
        )
        + "</image>"
        for name, (width, height) in scene.sizes.items()
    )
    return _save(path.with_suffix(".xml"), f"<annotations>{images}</annotations>")


def uploaded(name):
    return "/data/upload/3/0a1b2c3d-" + name.replace(" ", "_").replace("(", "").replace(")", "")


def on_windows(name):
    return "/data/local-files/?d=" + quote(f"images\\{name}")


def label_studio(scene, path, form="full", rename=str, zoom=1, backwards=False):
    entries = []
    for id, (name, (width, height)) in enumerate(scene.sizes.items(), 1):
        size = {"original_width": width * zoom, "original_height": height * zoom}
        sign = -1 if backwards else 1
        values = [
            {"x": 100 * (cx - sign * w / 2), "y": 100 * (cy - h / 2), "width": 100 * sign * w}
            | {"height": 100 * h, "rectanglelabels": [CLASSES[c]]}
            for c, cx, cy, w, h in scene.fractions(name)
        ]
        about = {"type": "rectanglelabels", "from_name": "label", "to_name": "image"} | size
        work = {"completed_by": 1, "result": [about | {"value": value} for value in values]}
        task = {"id": id, "data": {"image": rename(name)}}
        if form == "storage":
            _save(path / str(id), work | {"task": task})
        short = {"label": [value | size for value in values], "annotation_id": id, "annotator": 1}
        entries.append(task["data"] | short if form == "min" else task | {"annotations": [work]})
    return path if form == "storage" else _save(path.with_suffix(".json"), entries)


def table(scene, path, titles="image label xmin ymin xmax ymax", delimiter=",", **meanings):
    """`meanings` says which of the known columns a title holds, if not its namesake."""
    path = path.with_suffix(".csv")
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(titles.split())
        for name, c, a, b, x, y in scene.rows:
            width, height = scene.sizes[name]
            known = {
                "image": name,
                "stem": _stem(name),
                "label": CLASSES[c],
                "from0": c,
                "from1": c + 1,
            }
            known |= {
                "xmin": a,
                "ymin": b,
                "xmax": x,
                "ymax": y,
                "x": a,
                "y": b,
                "w": x - a,
                "h": y - b,
            }
            known |= {"cx": (a + x) / 2, "cy": (b + y) / 2, "width": width, "height": height}
            known |= {"fx": known["cx"] / width, "fy": known["cy"] / height, "scores": 0.9}
            known |= {"fw": (x - a) / width, "fh": (y - b) / height, "shape_type": "rectangle"}
            writer.writerow(known[meanings.get(title, title)] for title in titles.split())
    return path


def resized(scene, factor):
    sizes = {name: (w * factor, h * factor) for name, (w, h) in scene.sizes.items()}
    rows = [(name, c, *(factor * value for value in box)) for name, c, *box in scene.rows]
    return replace(scene, sizes=sizes, rows=rows)
