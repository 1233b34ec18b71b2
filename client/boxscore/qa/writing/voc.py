"""Pascal VOC: a folder with an XML file for each image."""

from pathlib import Path

from boxscore.core.types import Floats
from boxscore.parsing.texts import number_texts
from boxscore.qa.annotations import AnnotationSet
from boxscore.qa.columns import stored_corners
from boxscore.qa.output import whole_folder
from boxscore.qa.writing.file_names import file_stems
from boxscore.qa.writing.shapes import by_image, clockwise_degrees, known_sizes, tidy, xml_text

_TURN = "<attributes><attribute><name>rotation</name><value>{}</value></attribute></attributes>"


def write(annotations: AnnotationSet, path: Path) -> list[str]:
    classes, boxes = [xml_text(name) for name in annotations.classes], annotations.boxes
    objects = list(
        map(
            _object,
            map(classes.__getitem__, annotations.label.tolist()),
            zip(*map(_edge_texts, tidy(stored_corners(boxes)).T), strict=True),
            clockwise_degrees(boxes).tolist(),
            number_texts(annotations.confidence),
        )
    )
    stems, notes = file_stems(annotations.images)
    images = stems, annotations.images, known_sizes(annotations), by_image(annotations, objects)
    with whole_folder(path) as folder:
        for stem, name, size, own in zip(*images, strict=True):
            sides = "".join(f"<{key}>{side}</{key}>" for key, side in size.items())
            text = (
                f"<annotation>\n  <filename>{xml_text(name)}</filename>\n"
                + f"  <size>{sides}<depth>3</depth></size>\n" * bool(sides)
                + f"{''.join(own)}</annotation>\n"
            )
            (folder / f"{stem}.xml").write_bytes(text.encode())
    return notes


def _edge_texts(edges: Floats) -> list[str]:
    """Many readers take only whole numbers, so those get no decimal point."""
    return [text.removesuffix(".0") for text in number_texts(edges)]


def _object(name: str, box: tuple[str, ...], degrees: float, score: str) -> str:
    left, top, right, bottom = box
    return (
        f"  <object><name>{name}</name><difficult>0</difficult><bndbox><xmin>{left}</xmin>"
        f"<ymin>{top}</ymin><xmax>{right}</xmax><ymax>{bottom}</ymax></bndbox>"
        f"{_TURN.format(degrees) if degrees else ''}"
        f"{score and f'<score>{score}</score>'}</object>\n"
    )
