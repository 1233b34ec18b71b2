"""Writes Pascal VOC."""

from pathlib import Path

from boxscore.core.attributes import as_text
from boxscore.core.columns import as_list
from boxscore.core.types import Floats
from boxscore.core.wording import counted
from boxscore.output.files import whole_folder
from boxscore.output.texts import number_texts
from boxscore.qa.formats.file_names import file_stems
from boxscore.qa.formats.voc.reader import FLAG_TAGS
from boxscore.qa.formats.writing import (
    Writer,
    Written,
    attribute_keys,
    by_image,
    clockwise_degrees,
    known_sizes,
    render_attributes,
    render_values,
    tidy,
    xml_text,
)
from boxscore.qa.formats.xml_boxes import TRACK_ATTRIBUTE, is_confidence
from boxscore.qa.model.attributes import as_flag
from boxscore.qa.model.dataset import Dataset


def write(dataset: Dataset, path: Path) -> Written:
    """Writes an XML file for each image, and lists the splits under ImageSets/Main."""
    boxes, images = dataset.boxes, dataset.images
    # A reader would take a number under the name "rotation" for the box's angle.
    own = {
        name: column
        for name, column in boxes.attributes.items()
        if name != TRACK_ATTRIBUTE
        and not (
            name == "rotation" and any(is_confidence(str(v).lstrip("-")) for v in column.values)
        )
    }
    with_tracks = own | ({TRACK_ATTRIBUTE: boxes.track} if boxes.track else {})
    classes = [xml_text(name) for name in dataset.classes.names]
    objects = list(
        map(
            _object,
            map(classes.__getitem__, boxes.label.tolist()),
            zip(*map(_edge_texts, tidy(boxes.geometry.edges()).T), strict=True),
            clockwise_degrees(boxes.geometry).tolist(),
            number_texts(boxes.confidence),
            as_list(
                render_attributes(
                    render_values(with_tracks, _value_elements), len(boxes), _attribute_elements
                )
            ),
        )
    )
    stems, renamed = file_stems(images.name, [""] * len(images))
    depth = images.attributes.get("depth")
    depths = as_list(depth) if depth else [None] * len(images)
    columns = stems, images.name, known_sizes(dataset), depths, by_image(dataset, objects)
    with whole_folder(path) as folder:
        for stem, name, size, channels, own_objects in zip(*columns, strict=True):
            sides = "".join(f"<{key}>{side}</{key}>" for key, side in size.items())
            sides += "" if channels is None else f"<depth>{xml_text(as_text(channels))}</depth>"
            text = f"<annotation>\n  <filename>{xml_text(name)}</filename>\n"
            text += f"  <size>{sides}</size>\n" if sides else ""
            (folder / f"{stem}.xml").write_bytes(
                f"{text}{''.join(own_objects)}</annotation>\n".encode()
            )
        if images.split:
            _write_split_lists(folder / "ImageSets/Main", stems, as_list(images.split))
    notes = [
        f"{counted(len(renamed), 'file')} needed another name: that of {name!r} is "
        f"{stems[images.name.index(name)]!r}."
        for name in list(renamed)[:1]
    ]
    kept = ["confidence", "tracks", "splits", "images.attributes.depth", *attribute_keys(own)]
    return Written(kept, notes)


def _write_split_lists(folder: Path, stems: list[str], splits: list[str | None]) -> None:
    """Writes a file such as train.txt for each split, with the stems of its images."""
    folder.mkdir(parents=True)
    for split in filter(None, set(splits)):
        lines = (f"{stem}\n" for stem, own in zip(stems, splits, strict=True) if own == split)
        (folder / f"{split}.txt").write_bytes("".join(lines).encode())


def _edge_texts(edges: Floats) -> list[str]:
    """Spells coordinates. Many readers take only whole numbers, so those get no decimal point."""
    return [text.removesuffix(".0") for text in number_texts(edges)]


def _value_elements(name: str, value: object) -> tuple[str, str]:
    """Returns the XML of one attribute: first if it is VOC's own, or second in CVAT's notation."""
    flag = as_flag(value) if name in FLAG_TAGS else None
    if name == "pose" or flag is not None:
        return f"<{name}>{xml_text(as_text(value)) if flag is None else int(flag)}</{name}>", ""
    return "", _attribute(name, as_text(value))


def _attribute_elements(elements: dict[str, tuple[str, str]]) -> tuple[str, str]:
    """Joins the `_value_elements` of one box's attributes, which are given by name."""
    standard, others = "", ""
    for own, other in elements.values():
        standard, others = standard + own, others + other
    return standard, others


def _attribute(name: str, value: str) -> str:
    """Returns the <attribute> element for a name and a value."""
    return f"<attribute><name>{xml_text(name)}</name><value>{xml_text(value)}</value></attribute>"


def _object(
    name: str, edges: tuple[str, ...], degrees: float, score: str, attributes: tuple[str, str]
) -> str:
    """Returns the XML of one <object>, from texts that are already escaped."""
    (left, top, right, bottom), (standard, others) = edges, attributes
    others += _attribute("rotation", str(degrees)) if degrees else ""
    return (
        f"  <object><name>{name}</name>{standard}<bndbox><xmin>{left}</xmin>"
        f"<ymin>{top}</ymin><xmax>{right}</xmax><ymax>{bottom}</ymax></bndbox>"
        f"{others and f'<attributes>{others}</attributes>'}"
        f"{score and f'<score>{score}</score>'}</object>\n"
    )


WRITER = Writer("Pascal VOC", "folder", write)
