"""One scene gives the same counts in every format and spelling, on either side."""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.qa.alignment import spellings as ways

NAMES = ["gate.jpg", "IMG 1 (2).jpg", "0007.jpg", "v1.2-é.jpg", "0003.jpg", "0001.jpg"]
NUMBERED = ["0002.jpg", "0003.jpg", "0001.jpg", "0004.jpg"]

# These name their images and classes, and declare sizes.
COMPLETE = {
    "coco": ways.coco,
    "coco from 0": partial(ways.coco, first_id=0),
    "coco from 11": partial(ways.coco, first_id=11),
    "coco with a root": partial(ways.coco, root=True),
}
OTHERS = {
    "roboflow": partial(ways.coco, root=True, rename=ways.roboflow_name),
    "coco in a folder, in capitals": partial(ways.coco, rename=lambda n: f"C:\\x\\{n.upper()}"),
    "coco with two extensions": partial(ways.coco, rename=lambda name: f"{name}.png"),
    "voc": ways.voc,
    "voc renamed": partial(ways.voc, stale=True),
    "cvat": ways.cvat,
    **{f"yolo {name}": partial(ways.yolo, row=row) for name, row in ways.YOLO_ROWS.items()},
    **{f"yolo with {n}": partial(ways.yolo, names=n) for n in ("data.yaml", "labels.txt", None)},
    **{
        f"studio {form}": partial(ways.label_studio, form=form)
        for form in ("full", "min", "storage")
    },
    "studio uploads": partial(ways.label_studio, rename=ways.uploaded),
    "studio on windows": partial(ways.label_studio, rename=ways.on_windows),
    "studio on larger copies": partial(ways.label_studio, zoom=2),
    "studio drawn backwards": partial(ways.label_studio, backwards=True),
    "csv": ways.table,
    "csv with semicolons": partial(ways.table, delimiter=";"),
    "csv of stems": partial(ways.table, titles="label image_id x y w h", image_id="stem"),
    "csv with sizes": partial(ways.table, titles="image width height label x y w h"),
    "csv of plurals": partial(
        ways.table, titles="image xmin xmax ymin ymax scores labels", labels="label"
    ),
    "csv in German": partial(ways.table, titles="image Tier xmin ymin xmax ymax", Tier="label"),
    "csv of centres": partial(ways.table, titles="image label x y w h", x="cx", y="cy"),
    "csv of fractions": partial(
        ways.table, titles="image label x y w h", x="fx", y="fy", w="fw", h="fh"
    ),
    **{
        f"csv of numbers {first}": partial(
            ways.table, titles=f"image {title} shape_type x y w h", **{title: first}
        )
        for title, first in (("class_id", "from0"), ("class", "from1"))
    },
    **{f"ultralytics from {first}": partial(ways.ultralytics, first=first) for first in (0, 1)},
    "ultralytics with file names": partial(ways.ultralytics, file_names=True),
    "ultralytics oriented": partial(ways.ultralytics, file_names=True, oriented=True),
}


def counts(client, *paths, **options):
    report = client.compare(*paths, iou=0.95, **options)
    return report.tp, report.fp, report.fn, report.counts["wrong_label"]


@pytest.mark.parametrize("spelling", COMPLETE | OTHERS)
@settings(max_examples=12)
@given(
    seed=st.integers(0, 10_000),
    names=st.sampled_from([NAMES, NUMBERED]),
    other=st.sampled_from(list(COMPLETE)),
)
@pytest.mark.slow
def test_against_a_complete_export(local, tmp_path_factory, spelling, seed, names, other):
    folder, (truth, flawed) = tmp_path_factory.mktemp("scene"), ways.scenes(seed, names)
    write, expected = (COMPLETE | OTHERS)[spelling], (len(truth.rows) - 2, 2, 2, 1)
    assert (
        counts(local, COMPLETE[other](truth, folder / "a"), write(flawed, folder / "b")) == expected
    )
    assert (
        counts(local, write(truth, folder / "c"), COMPLETE[other](flawed, folder / "d")) == expected
    )


@pytest.mark.parametrize("spelling", [name for name in OTHERS if "ultralytics" in name])
@pytest.mark.parametrize("names", [NAMES, NUMBERED])
def test_predictions_against_the_labels_that_trained_them(client, tmp_path, spelling, names):
    truth, flawed = ways.scenes(0, names)
    sizes = dict.fromkeys(names, (1200, 1200))
    labels = ways.yolo(ways.Scene(sizes, truth.rows), tmp_path / "labels", names="data.yaml")
    found = OTHERS[spelling](flawed, tmp_path / "predictions")
    assert counts(client, labels, found, image_size="1200x1200") == (len(truth.rows) - 2, 2, 2, 1)
