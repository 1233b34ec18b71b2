import numpy as np
import pytest

from benchmarks import datasets
from boxscore import read
from boxscore.errors import AnnotationError
from boxscore.parsing import files
from boxscore.qa.formats import source
from tests.qa.joining import align


@pytest.mark.parametrize("format", datasets.WRITERS)
@pytest.mark.parametrize("windows", [False, True])
def test_every_format_gives_back_what_was_written(tmp_path, format, windows):
    truth = datasets.make_candidate(datasets.make_reference(30 if windows else 1100))
    path = datasets.write(truth, format, tmp_path / "export")
    if windows:
        for file in path.iterdir() if path.is_dir() else [path]:
            file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    annotations = read(path)
    joined = align(read(datasets.write(truth, "coco", tmp_path / "gold")), annotations)

    assert annotations.format == format.removesuffix("-results")
    for side in (joined.reference, joined.candidate):
        assert side.image.tolist() == truth.image.tolist()
        assert [joined.classes[i] for i in side.label] == [datasets.CLASSES[i] for i in truth.label]
        np.testing.assert_allclose(side.coordinates, truth.xyxy, atol=1e-3)


@pytest.mark.parametrize("format", ["coco", "cvat", "label-studio", "csv"])
def test_content_decides_not_the_name(tmp_path, format):
    path = datasets.write(datasets.make_reference(2), format, tmp_path / "export")
    (tmp_path / "notes.txt").write_text("Second batch")
    assert read(tmp_path).format == format
    assert read(path.rename(tmp_path / "export.txt")).format == format


def test_progress_counts_files(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "FILES_PER_BATCH", 2)
    calls = []
    path = datasets.write(datasets.make_reference(3), "voc", tmp_path / "voc")
    read(path, progress=lambda *call: calls.append(call))
    assert calls == [(2, 3), (3, 3)]


def test_a_folder_of_two_formats_needs_a_choice(tmp_path):
    for format in ("voc", "yolo"):
        path = datasets.write(datasets.make_reference(2), format, tmp_path / "both")
    with pytest.raises(AnnotationError, match=r"both VOC and YOLO.*format="):
        read(path)
    assert read(path, format="yolo").format == "yolo"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", "", "empty"),
        ("a.json", '{"images": [\n{"id": 1},]}', "line 2, column 11: broken JSON"),
        ("a.json", '// made by hand\n{"images": []}', "line 1, column 1: broken JSON"),
        ("a.json", '{"things": []}', "not COCO"),
        ("a.json", '{"info":' + "[" * 100_000, "nested too deeply"),
        ("a.xml", "<svg/>", "neither"),
        ("a.xml", "<annotation>\n<object></annotation>", "broken XML: .*mismatch.*line 2"),
        ("a.csv", "image,x1,y1,x2,y2\né,1,2,3,4".encode("latin-1"), "line 2: not UTF-8"),
        ("a.csv", "image,x1,y1,x2,y2\na,1,2,3,4".encode("utf-16"), "not UTF-8"),
        ("a.json", '{"images": []}'.encode("utf-16"), "not UTF-8"),
        ("a.json", '[{"data": {"image": "a.jpg"}}]'.encode("utf-16"), "not UTF-8"),
        ("a.json", '{"images": [{"id": 1,\n"file_name": "é"}]}'.encode("cp1252"), "2: not UTF-8"),
        ("a.xml", "<annotation>é</annotation>".encode("cp1252"), "save it as UTF-8"),
        ("a.csv", "name,age\nx,1", "no row is a header"),
        ("a.zip", b"PK\x03\x04", "not a whole zip archive"),
        ("a.parquet", b"PAR1\x15\x04", "cannot be read as Parquet"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_broken_files_name_the_file_and_the_cause(save, name, content, message):
    with pytest.raises(AnnotationError, match=f"{name}.*{message}"):
        read(save(name, content))


def test_paths_that_lead_to_no_single_export(tmp_path, save):
    with pytest.raises(AnnotationError, match="gone: No such file"):
        read(tmp_path / "gone")
    with pytest.raises(AnnotationError, match="no annotation files"):
        read(tmp_path)
    save("first.json", [])
    save("second.json", [])
    with pytest.raises(AnnotationError, match=r"first\.json and second\.json"):
        read(tmp_path)


def test_file_size_limit(save, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1)
    with pytest.raises(AnnotationError, match="over the limit"):
        read(save("a.json", []))


def test_a_large_file_in_a_folder_is_read_whole(save):
    assert len(read(save("labels/a.txt", "0 .5 .5 .1 .1\n" * 5000).parent)) == 5000


def test_a_link_that_loops_is_followed_once(save):
    folder = save("labels/a.txt", "0 .5 .5 .1 .1").parent
    (folder / "again").symlink_to(folder)
    assert read(folder).images == ["a"]


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.xlsx", b"PK\x03\x04\xff", "an Excel workbook"),
        ("a.tfrecord", b"\xff\x01", "TFRecord"),
        ("a.json", [{"image": "a", "annotations": [{"coordinates": {"x": 1}}]}], "CreateML"),
        ("a.json", {"a.jpg1": {"regions": [{"shape_attributes": {}}]}}, "a VGG Image Annotator"),
        ("a.json", [{"name": "car", "box": {"x1": 1}}], "the JSON of Ultralytics"),
        ("a.json", {"predictions": [{"x": 1, "class": "car"}]}, "a Roboflow inference"),
        ("a.txt", "Car 0.00 0 -1.5 587 173 614 200 1.6 1.6 3.6 -0.6 1.7 46.7 -1.5\n", "KITTI"),
        ("a.txt", "912,484,97,109,1,4,0,1\n", "VisDrone"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_format_that_is_not_read_is_named(save, name, content, format):
    save(f"set/b{name}", content)
    path = save(f"set/{name}", content)
    for given in (path, path.parent):
        with pytest.raises(AnnotationError, match=f"this is {format}.*does not read"):
            read(given)
