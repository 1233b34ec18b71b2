import io
import shutil
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from boxscore import read
from boxscore.errors import AnnotationError, InvalidRequestError
from boxscore.parsing import archives
from boxscore.parsing.files import open_bytes

SAMPLE = Path(__file__).parents[3] / "examples/sample"
EXPORTS = Path(__file__).with_name("exports")
ROW = "0 .5 .5 .2 .2\n"


@pytest.fixture
def pack(tmp_path):
    def pack(members, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / "a.zip", "w", method) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return tmp_path / "a.zip"

    return pack


@pytest.mark.parametrize("export", sorted(EXPORTS.iterdir()), ids=lambda path: path.name)
def test_an_archive_reads_as_what_it_holds(export, tmp_path):
    path = shutil.make_archive(tmp_path / "a", "zip", EXPORTS, export.name)
    ours, theirs = (read(one, box_format="xywh") for one in (export, path))
    assert (theirs.format, theirs.classes) == (ours.format, ours.classes)
    assert (theirs.images, theirs.boxes.tolist()) == (ours.images, ours.boxes.tolist())


def test_pictures_come_from_the_archive_too(local, tmp_path):
    path = Path(shutil.make_archive(tmp_path / "all", "zip", SAMPLE.parent, SAMPLE.name))
    pages = []
    for root in (SAMPLE, path):
        report = local.compare(root / "gold.json", root / "vendor", images=root / "images")
        report.write_html(tmp_path / "page.html", images=root / "images")
        pages.append((report.findings, (tmp_path / "page.html").read_text().count("data:image/")))
    assert pages[0] == pages[1]
    assert pages[1][1] > 5


def test_what_archivers_add_is_passed_over(pack):
    members = {"x\\labels\\é.txt": ROW, "__MACOSX/x/._é.txt": "\0", "x/.DS_Store": "\0", "x/e/": ""}
    assert read(pack(members)).images == ["labels/é"]


def test_a_member_is_never_unpacked_or_sought_outside(pack, tmp_path):
    assert read(pack({"../../out.txt": ROW, "/etc/b.txt": ROW})).images == ["etc/b", "out"]
    assert [one.name for one in tmp_path.iterdir()] == ["a.zip"]


def test_the_splits_of_an_export_are_one_set(pack):
    text = (EXPORTS / "coco.json").read_text()
    names = [f"{split}/_annotations.coco.json" for split in ("train", "valid", "test")]
    whole = read(pack(dict.fromkeys(names, text) | {"README.roboflow.txt": "Exported"}))
    assert whole.class_counts["boat"] == 6
    assert {"train/harbour.jpg", "valid/harbour.jpg"} < set(whole.images)


def test_an_archive_is_an_input_that_no_output_replaces(pack, tmp_path):
    path = pack({"a.csv": "image,x1,y1,x2,y2\na,1,2,3,4"})
    (link := tmp_path / "out.json").symlink_to(path)
    with pytest.raises(InvalidRequestError, match="is an input"):
        read(path).write(link)


def test_limits_and_damage(pack, monkeypatch):
    with pytest.raises(AnnotationError, match="would unpack to 70 MiB, over the limit"):
        read(pack({"a.txt": " " * (70 << 20)}))
    with pytest.raises(AnnotationError, match=r"a\.txt: it is not packed with deflate"):
        read(pack({"a.txt": ROW}, zipfile.ZIP_BZIP2))
    with pytest.raises(AnnotationError, match=r"holds a/b\.txt twice"):
        read(pack({"a/b.txt": ROW, "a\\b.txt": ROW}))
    path = pack({"b.txt": ROW}, zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b".5 .5", b".6 .5"))
    with pytest.raises(AnnotationError, match=r"b\.txt: the archive is damaged"):
        read(path)
    monkeypatch.setattr(archives, "MAX_ENTRIES", 1)
    with pytest.raises(AnnotationError, match="2 entries are over the limit"):
        read(pack({"a.txt": ROW, "b.txt": ROW}))


def test_a_path_may_name_the_top_folder_and_logs_are_no_exports(pack):
    path = pack({"d/gold.json": (EXPORTS / "coco.json").read_text(), "d/log.jsonl": "{}"})
    assert [len(read(one)) for one in (path, path / "d/gold.json", path / "gold.json")] == [3] * 3


def test_parts_keep_their_frames_and_never_share_an_image_id(pack):
    xml = '<annotations><image id="4" name="a.jpg"/></annotations>'
    whole = read(pack({"train/annotations.xml": xml, "test/annotations.xml": xml}))
    assert [frame.id for frame in whole.dataset.images.task] == [4, 4]
    results = (EXPORTS / "coco-results.json").read_text()
    with pytest.raises(AnnotationError, match="same image ids"):
        read(pack({"train.json": results, "val.json": results}))


def test_only_the_start_of_a_picture_is_unpacked_for_its_size(pack):
    Image.effect_noise((400, 300), 50).save(picture := io.BytesIO(), "JPEG")
    content = picture.getvalue()
    path = pack({"a.jpg": content}, zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(content[-40:], bytes(40)))
    with open_bytes(path / "a.jpg") as file:
        assert Image.open(file).size == (400, 300)
    with pytest.raises(AnnotationError, match="damaged"), open_bytes(path / "a.jpg") as file:
        Image.open(file).load()


@pytest.mark.parametrize("flag", [1 << 5, 1 << 6])
def test_a_feature_of_zip_that_python_lacks_is_named(tmp_path, flag):
    with zipfile.ZipFile(path := tmp_path / "set.zip", "w") as archive:
        archive.writestr("a.txt", "0 0.5 0.5 0.1 0.1")
        archive.getinfo("a.txt").flag_bits |= flag
    with pytest.raises(AnnotationError, match=r"a\.txt: it uses .*; unpack the archive first"):
        read(path)
