"""The copy of a folder or a zip keeps all its other files, and other formats are refused."""

import os
import shutil
import zipfile

import pytest

import boxscore
from boxscore import AnnotationError
from tests.qa.editing.deliveries import sized_set


def test_links_hidden_files_and_empty_folders_stay(mend, save, tmp_path):
    save("elsewhere/a.txt", "0 0.5 0.5 0.1 0.1")
    save("set/classes.txt", "car")
    save("set/.hidden/note", "kept")
    (tmp_path / "set/empty").mkdir()
    (tmp_path / "set/labels").symlink_to("../elsewhere")
    (tmp_path / "set/images").symlink_to(save("pictures/a.jpg", "").parent)
    fixed, _ = mend(sized_set(("a.jpg", "car", (0, 0, 5, 5))), tmp_path / "set")
    assert (tmp_path / "elsewhere/a.txt").read_text() == "0 0.5 0.5 0.1 0.1"
    assert (fixed / "labels/a.txt").read_text() == "0 0.0125 0.025 0.025 0.05"
    assert sorted(os.listdir(fixed)) == sorted(os.listdir(tmp_path / "set"))  # noqa: PTH208
    assert (fixed / "images").readlink() == tmp_path / "pictures"


def test_a_zip_keeps_its_other_entries(mend, save, tmp_path):
    for name, text in {
        "obj.names": "car\n",
        "obj.data": "classes = 1\n",
        ".x": "1",
        "a.txt": "",
    }.items():
        save(f"packed/top/{name}", text)
    packed = tmp_path / shutil.make_archive(tmp_path / "set", "zip", tmp_path / "packed")
    fixed, _ = mend(
        sized_set(("a.jpg", "car", (0, 0, 5, 5)), ("b.jpg", "bus", (0, 0, 5, 5))), packed
    )
    with zipfile.ZipFile(packed) as old, zipfile.ZipFile(fixed) as new:
        assert new.namelist() == [*old.namelist(), "top/b.txt"]
        texts = [new.read(f"top/{name}") for name in ("obj.names", "obj.data", ".x")]
        assert texts == [b"car\nbus\n", b"classes = 2\n", b"1"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", {"shapes": [], "imagePath": "a.jpg"}, "is labelme, and findings can be"),
        ("a.json", [{"image": "a.jpg", "annotation_id": 1}], "is Label Studio JSON-MIN"),
    ],
)
def test_other_formats_are_refused_by_name(save, tmp_path, name, content, message):
    with pytest.raises(AnnotationError, match=message):
        boxscore.apply(save(name, content), save("none.json", []), tmp_path / f"fixed-{name}")
