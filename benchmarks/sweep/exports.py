"""The sets as files, in every format that is read. Each is written once, when first asked for."""

import io
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl
from PIL import Image

from benchmarks.sweep.sets import CLASSES, SIZE, turned
from boxscore import AnnotationSet
from boxscore.qa.conversion.convert import WRITTEN_FORMATS
from boxscore.qa.formats.writing import by_image

_SUFFIXES = {"cvat": ".xml", "cvat video": ".xml", "mot": ".txt"}
_SUFFIXES |= dict.fromkeys(["coco", "coco results", "label-studio", "label-studio video"], ".json")
_SUFFIXES |= {format: f".{format}" for format in ("csv", "parquet", "jsonl")}


class Exports:
    def __init__(self, folder: Path) -> None:
        self._folder, self._numbers = folder, count()
        self._written: dict[tuple[AnnotationSet, str], Path] = {}

    def new_path(self, suffix: str = "") -> Path:
        return self._folder / f"{next(self._numbers)}{suffix}"

    def path_for(self, format: str) -> Path:
        return self.new_path(_SUFFIXES.get(format, ""))

    def of(self, annotations: AnnotationSet, format: str) -> Path:
        """A format of `WRITERS`, maybe followed by " in a zip"."""
        if (key := (annotations, format)) not in self._written:
            if format != (inner := format.removesuffix(" in a zip")):
                path, stem = self.of(annotations, inner), str(self.new_path())
                path = Path(shutil.make_archive(stem, "zip", self._folder, path.name))
            else:
                WRITERS[format](annotations, path := self.path_for(format))
            self._written[key] = path
        return self._written[key]


def as_frame(annotations: AnnotationSet) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "image": pl.Series(annotations.images).gather(annotations.image),
            "label": pl.Series(annotations.classes).gather(annotations.label),
            "bbox": pl.Series(annotations.boxes).arr.to_list(),
            "score": annotations.confidence,
        }
    )


def _xywh(annotations: AnnotationSet) -> Any:
    low, high = np.hsplit(annotations.boxes, 2)
    return np.hstack([low, high - low]).round(2)


def _write_coco_results(annotations: AnnotationSet, path: Path) -> None:
    ids = {"image_id": annotations.image + 1, "category_id": annotations.label + 1}
    pl.DataFrame(ids | {"bbox": _xywh(annotations), "score": annotations.confidence}).write_json(
        path
    )


def _write_mot(annotations: AnnotationSet, path: Path) -> None:
    ids = annotations.label if annotations.tracks is None else annotations.tracks.astype(int)
    columns = annotations.image + 1, ids, *_xywh(annotations).T
    confidence = np.nan_to_num(annotations.confidence, nan=1)
    pl.DataFrame([*columns, confidence]).write_csv(path, include_header=False)


def _write_label_studio_video(annotations: AnnotationSet, path: Path) -> None:
    """Writes a set with tracks as one task, in which every box is a keyframe."""
    assert annotations.tracks is not None
    sides = dict(
        zip(("x", "y", "width", "height"), (100 * _xywh(annotations) / (SIZE * 2)).T, strict=True)
    )
    keyframes = pl.DataFrame(
        {"frame": annotations.image + 1, **sides, "rotation": 0, "enabled": False}
    )
    tracks = keyframes.group_by(
        pl.Series("id", annotations.tracks.astype(str)), maintain_order=True
    )
    region = {"type": "videorectangle", "from_name": "box", "to_name": "video"}
    video = {"labels": ["vélo"], "framesCount": len(annotations.images)}
    regions = [
        region | {"id": id, "value": video | {"sequence": own.drop("id", strict=False).to_dicts()}}
        for (id,), own in tracks
    ]
    task = {"id": 1, "data": {"video": "a.mp4"}, "annotations": [{"result": regions}]}
    path.write_bytes(msgspec.json.encode([task]))


def _write_cvat_video(annotations: AnnotationSet, path: Path) -> None:
    """Each track lasts 25 frames."""
    box = '<box frame="{}" outside="0" occluded="0" xtl="{}" ytl="{}" xbr="{}" ybr="{}"></box>\n'
    with path.open("w", encoding="utf-8") as file:
        file.write("<annotations>\n")
        for start in range(0, len(annotations), 25):
            file.write(f'<track id="{start}" label="{CLASSES[annotations.label[start]]}">\n')
            boxes = enumerate(
                annotations.boxes[start : start + 25].tolist(), annotations.image[start]
            )
            file.writelines(box.format(frame, *corners) for frame, corners in boxes)
            file.write("</track>\n")
        file.write("</annotations>\n")


def _files(annotations: AnnotationSet, folder: Path, suffix: str) -> Iterator[Path]:
    """One for each image, in the image's folder."""
    for name in annotations.images:
        (path := (folder / name).with_suffix(suffix)).parent.mkdir(parents=True, exist_ok=True)
        yield path


def _write_labelme(annotations: AnnotationSet, folder: Path) -> None:
    shapes = [
        {"label": CLASSES[label], "points": points, "shape_type": "rectangle", "flags": {}}
        for label, points in zip(
            annotations.label, annotations.boxes.reshape(-1, 2, 2).tolist(), strict=True
        )
    ]
    size = {"imageWidth": SIZE[0], "imageHeight": SIZE[1]}
    files = _files(annotations, folder, ".json")
    for path, own in zip(files, by_image(annotations.dataset, shapes), strict=True):
        document = {"shapes": own, "imagePath": f"{path.stem}.png", **size}
        path.write_bytes(msgspec.json.format(msgspec.json.encode(document)))


def _write_dota(annotations: AnnotationSet, folder: Path) -> None:
    corners = (
        turned(annotations).dataset.boxes.geometry.corner_points().round(1).reshape(-1, 8).tolist()
    )
    lines = [
        f"{' '.join(map(str, row))} {CLASSES[label]} 0\n"
        for label, row in zip(annotations.label, corners, strict=True)
    ]
    files = _files(annotations, folder, ".txt")
    for path, own in zip(files, by_image(annotations.dataset, lines), strict=True):
        path.write_text("".join(own), "utf-8")


def _write_pictures(annotations: AnnotationSet, folder: Path) -> None:
    Image.new("1", SIZE).save(blank := io.BytesIO(), "PNG")
    for path in _files(annotations, folder, ".png"):
        path.write_bytes(blank.getvalue())


WRITERS: dict[str, Callable[[AnnotationSet, Path], object]] = {
    **{format: partial(AnnotationSet.write, format=format) for format in WRITTEN_FORMATS},
    "coco results": _write_coco_results,
    "cvat video": _write_cvat_video,
    "label-studio video": _write_label_studio_video,
    "labelme": _write_labelme,
    "dota": _write_dota,
    "mot": _write_mot,
    "jsonl": lambda annotations, path: as_frame(annotations).write_ndjson(path),
    "pictures": _write_pictures,
}
