"""A YOLO file changes where a finding says, and in no other byte."""

import pytest
import yaml

from boxscore import AnnotationError
from tests.qa.editing.deliveries import contents, sized_set


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0 0.5 0.5 0.14 0.4 0.9", "0 0.5 0.5 0.2 0.4 0.9\n0 0.1 0.2 0.1 0.2 0.999999"),
        ("0 7 0.5 0.5 0.14 0.4\n", "0 7 0.5 0.5 0.2 0.4\n0 8 0.1 0.2 0.1 0.2\n"),
        (
            "0 0.5 0.5 0.14 0.4 0.5 0.5 2\n",
            "0 0.5 0.5 0.2 0.4 0.5 0.5 2\n0 0.1 0.2 0.1 0.2 0 0 0\n",
        ),
        (
            "0 0.43 0.3 0.57 0.3 0.57 0.7 0.43 0.7\n",
            "0 0.4 0.3 0.6 0.3 0.6 0.7 0.4 0.7\n0 0.05 0.1 0.15 0.1 0.15 0.3 0.05 0.3\n",
        ),
    ],
)
def test_a_yolo_row_keeps_its_other_columns(mend, save, old, new):
    save("set/data.yaml", "names: [car]\nkpt_shape: [1, 3]" if " 2\n" in old else "names: [car]")
    reference = sized_set(("a.jpg", "car", (80, 30, 120, 70)), ("a.jpg", "car", (10, 10, 30, 30)))
    fixed, _ = mend(reference, save("set/a.txt", old).parent)
    assert (fixed / "a.txt").read_text() == new


def test_a_polygon_is_left_to_a_person(mend, save):
    save("set/classes.txt", "car")
    folder = save("set/a.txt", "0 0.43 0.3 0.57 0.3 0.5 0.7").parent
    fixed, applied = mend(sized_set(("a.jpg", "car", (80, 30, 120, 70))), folder)
    assert contents(fixed) == contents(folder)
    assert (applied.applied, [one.kind for one in applied.needs_person]) == ({}, ["loose"])


@pytest.mark.parametrize("names", ["[car]", "['car',]", "{0: car}", "\n- car # one", "\n  0: car"])
def test_a_new_class_stays_text_in_yaml(mend, save, names):
    save("set/data.yaml", f"nc: 1  # count\nnames: {names}\nval: images")
    labels = ["no", "a: [b], #c\n!!d"]
    reference = sized_set(
        *(("a.jpg", name, (9 * at, 0, 9 * at + 5, 5)) for at, name in enumerate(labels))
    )
    fixed, _ = mend(reference, save("set/a.txt", "0 0.5 0.5 0.1 0.1").parent)
    settings = yaml.safe_load((fixed / "data.yaml").read_text())
    assert {settings["names"][at] for at in (1, 2)} == set(labels)
    assert (settings["nc"], settings["val"], settings["names"][0]) == (3, "images", "car")


def test_a_list_of_classes_outside_the_set_is_not_touched(mend, save, tmp_path):
    save("set/classes.txt", "car")
    with pytest.raises(AnnotationError, match=r"new class in .*classes\.txt"):
        mend(
            sized_set(("a.jpg", "bus", (0, 0, 5, 5))),
            save("set/labels/a.txt", "0 .5 .5 .1 .1").parent,
        )
    assert not (tmp_path / "fixed").exists()


def test_a_new_label_file_goes_beside_its_picture_and_never_out(mend, save, tmp_path):
    for split in ("train", "val"):
        save(f"set/labels/{split}/{split}1.txt", "")
    save("set/classes.txt", "car")
    save("set/images/val/b.jpg", "a picture")
    names = "b.jpg", "c.jpg", "../../up.jpg", f"{tmp_path}/abs.jpg", "..\\..\\x\\win.jpg"
    before = contents(tmp_path)
    fixed, applied = mend(
        sized_set(
            *((name, "car", (0, 0, 5, 5)) for name in names), all_images=[*names, "train1.jpg"]
        ),
        tmp_path / "set",
    )
    assert (fixed / "labels/val/b.txt").read_text() == "0 0.0125 0.025 0.025 0.05\n"
    assert [one.image for one in applied.needs_person] == ["../../up.jpg", "c.jpg"]
    new = contents(tmp_path).keys() - before.keys()
    assert {path.parts[0] for path in new} == {"fixed", "findings.csv"}
    assert {"abs.txt", "win.txt"} < {path.name for path in new}
