"""Parquet, JSON Lines and data frames, in and out."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from boxscore import AnnotationSet, read
from boxscore.errors import AnnotationError, InvalidRequestError

LARGE = 2**60 + 1
COLUMNS = {
    "file": ["a.jpg", "a.jpg", "empty.jpg"],
    "class": ["car", "bus", None],
    "bbox": [[1, 2, 3, 4], [5, 6, 7, 8], None],
    "key": [LARGE, 2, 3],
}
FRAMES = [
    pa.table,
    pl.DataFrame,
    pd.DataFrame,
    lambda columns: pl.DataFrame(columns).cast(
        {"class": pl.Categorical, "bbox": pl.Array(float, 4)}
    ),
    lambda columns: pd.DataFrame(columns).astype({"file": "category"}).set_axis([7, 5, 9]),
]


def from_table(frame, **more):
    names = {"image": "file", "label": "class", "id": "key"}
    return AnnotationSet.from_table(frame, format="xywh", **names | more)


@pytest.mark.parametrize("make", FRAMES)
def test_a_frame_becomes_a_set(make):
    one = from_table(make(COLUMNS))
    assert (one.images, one.class_counts) == (["a.jpg", "empty.jpg"], {"car": 1, "bus": 1})
    assert (one.boxes.tolist(), one.ids.tolist()) == ([[1, 2, 4, 6], [5, 6, 12, 14]], [LARGE, 2])
    assert len(from_table(make(COLUMNS)[:0])) == 0


@pytest.mark.parametrize(
    ("change", "keywords", "message"),
    [
        ({}, {"label": "kind"}, "no column 'kind', only file, class"),
        ({}, {"box": ["a", "b"]}, "box names 2 columns"),
        ({"bbox": [[1, 2, 3, 4], [1, 2, 3], None]}, {}, "row 1 has 3 numbers"),
        ({"file": ["a", None, "b"]}, {}, "row 1, column image: the cell is empty"),
    ],
)
def test_a_frame_s_faults_are_placed(change, keywords, message):
    with pytest.raises(AnnotationError, match=message):
        from_table(pa.table(COLUMNS | change), **keywords)


@pytest.mark.parametrize("as_records", [False, True])
def test_hugging_face_s_objects(tmp_path, as_records):
    objects = [{"bbox": [[1.0, 2, 3, 4]], "category": [1]}, {"bbox": [], "category": []}]
    if as_records:
        objects = [[{"bbox": [1.0, 2, 3, 4], "category": 1}], []]
    pictures = [{"bytes": b"\xff\xd8", "path": name} for name in ("a.jpg", "b.jpg")]
    features = {"objects": {"category": {"names": ["car", "bus"], "_type": "ClassLabel"}}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    path = tmp_path / "train-00000-of-00001.parquet"
    pq.write_table(pa.table({"image": pictures, "objects": objects}, metadata=metadata), path)
    with pytest.raises(AnnotationError, match=r"does not say what its numbers mean.*--box-format"):
        read(path)
    one = read(tmp_path, box_format="xywh")
    assert (one.images, one.class_counts) == (["a.jpg", "b.jpg"], {"car": 0, "bus": 1})
    assert one.boxes.tolist() == [[1, 2, 4, 6]]


def test_the_files_of_a_partitioned_table_are_one_set(tmp_path):
    box = {"xmin": 1, "ymin": 2, "xmax": 3, "ymax": 4}
    rows = [{"image": name, "label": label, **box} for name, label in ("ax", "bx", "by")]
    pq.write_to_dataset(pa.Table.from_pylist(rows), tmp_path, max_rows_per_file=1, row_group_size=1)
    assert (read(tmp_path).images, read(tmp_path).class_counts) == (["a", "b"], {"x": 2, "y": 1})
    # Such a column is in the folders' names alone.
    pq.write_to_dataset(pa.Table.from_pylist(rows), tmp_path / "by", partition_cols=["label"])
    assert read(tmp_path / "by").class_counts == {"x": 2, "y": 1}


def test_a_line_s_faults_are_placed(save):
    good = '{"file_name": "a", "objects": {"bbox": [[1, 2, 3, 4]], "category": [0]}}\n\n'
    for line, message in [
        (good.replace("[0]", "[0, 1]"), "line 3: category needs a value for each box"),
        (good.replace(", 4]", "]"), "line 3: a box needs 4 numbers"),
        ("{oops", "line 3"),
    ]:
        with pytest.raises(AnnotationError, match=message):
            read(save("a.jsonl", good + line), box_format="xywh")


@pytest.fixture
def report(local):
    moved = COLUMNS | {
        "bbox": [[1, 2, 3, 7], None, [0, 0, 9, np.nan]],
        "class": ["car", None, "bus"],
    }
    return local.compare(from_table(pa.table(COLUMNS)), from_table(pa.table(moved)))


@pytest.mark.parametrize("name", ["findings", "matches"])
def test_a_table_holds_what_the_rows_do(report, name):
    rows = getattr(report, name)
    table = rows.to_arrow()
    table.validate(full=True)
    assert len(rows)
    assert table.to_pylist() == [json.loads(json.dumps(one._asdict())) for one in rows]
    assert rows[:0].to_arrow().schema == table.schema
    assert pl.DataFrame(rows).to_dicts() == pa.table(rows).to_pylist() == table.to_pylist()
    assert LARGE in rows.to_pandas()["reference_id"].dropna().tolist()


def test_types_do_not_depend_on_the_findings(report, local):
    gold = from_table(pa.table(COLUMNS))
    assert local.compare(gold, gold).findings.to_arrow().schema == report.findings.to_arrow().schema


def test_findings_follow_their_extension(report, tmp_path):
    for name in ("a.json", "a.parquet", "a.csv"):
        report.write_findings(tmp_path / name)
    rows = [one.as_dict() for one in report.findings]
    assert json.loads((tmp_path / "a.json").read_text()) == rows
    assert pq.read_table(tmp_path / "a.parquet").to_pylist() == rows
    assert pd.read_csv(tmp_path / "a.csv")["kind"].tolist() == [one["kind"] for one in rows]


@pytest.mark.parametrize(
    "make",
    [
        pa.array,
        pl.Series,
        pd.Series,
        lambda rows: pa.chunked_array([rows[:1], rows[1:]]),
        lambda rows: pl.Series(rows, dtype=pl.Array(pl.Float32, 4)),
        lambda rows: pa.array([rows[1], *rows])[1:],
        lambda rows: pd.Series(rows, dtype=pd.ArrowDtype(pa.list_(pa.int32()))),
    ],
)
def test_a_column_of_lists_is_scored(local, make):
    pred, target = make([[0, 0, 2, 2], [0, 0, 1, 2]]), make([[0, 0, 2, 2]] * 2)
    assert local.score(pred, target, format="xyxy").scores["iou"].tolist() == [1, 0.5]


def test_a_column_of_uneven_lists_is_refused(local):
    boxes = pa.array([[0, 0, 2, 2, 1], [0, 0, 1]])
    with pytest.raises(InvalidRequestError, match="row 0 has 5 numbers"):
        local.score(boxes, boxes, format="xyxy")


def test_partitions_tell_images_apart_as_one_file_does(tmp_path):
    box = {"xmin": 1, "ymin": 2, "xmax": 3, "ymax": 4}
    rows = [{"image": "a.jpg", "camera": camera, **box} for camera in ("back", "front")]
    pq.write_to_dataset(pa.Table.from_pylist(rows), root := tmp_path / "conf=0.25", ["camera"])
    one = read(root)
    assert (one.images, np.isnan(one.confidence).all()) == (["back/a.jpg", "front/a.jpg"], True)
    pq.write_table(pa.Table.from_pylist([rows[0] | {"image": ""}]), root / "z.parquet")
    with pytest.raises(AnnotationError, match=r"z\.parquet, row 1, column image"):
        read(root)


def test_an_image_s_own_columns_are_not_its_objects(tmp_path):
    row = {"file_name": "a.png", "label": 0, "x": 512, "y": 9, "width": 640, "height": 480}
    row["objects"] = {"bbox": [[1, 2, 30, 40]], "category": [1]}
    scene, things = (
        {"names": names, "_type": "ClassLabel"} for names in (["x", "y"], ["car", "bus"])
    )
    features = {"label": scene, "objects": {"category": {"feature": things, "_type": "List"}}}
    table = pa.Table.from_pylist([row], metadata={"huggingface": json.dumps(features)})
    pq.write_table(table, tmp_path / "a.parquet")
    one = read(tmp_path / "a.parquet", box_format="xywh")
    assert (one.class_counts, one.boxes.tolist()) == ({"car": 0, "bus": 1}, [[1, 2, 31, 42]])


@pytest.mark.parametrize(
    "row",
    [
        {"objects": {"xmin": [1], "ymin": [2], "xmax": [3], "ymax": [4]}},
        {"annotations": 1, "xmin": 1, "ymin": 2, "xmax": 3, "ymax": 4},
    ],
)
def test_corners_need_no_stated_format(save, row):
    assert read(save("a.jsonl", json.dumps({"image": "a"} | row))).boxes.tolist() == [[1, 2, 3, 4]]


def test_frames_as_pandas_leaves_them():
    frame = pd.DataFrame([[20240101123456.0, "car", 1, 1, 5, 5]])
    one = AnnotationSet.from_table(frame, format="xyxy", image=0, label=1, box=[2, 3, 4, 5])
    assert one.images == ["20240101123456"]
    assert len(from_table(pd.DataFrame({title: [] for title in COLUMNS}))) == 0


def test_polars_takes_findings_whose_first_rows_are_null_or_none(local):
    names = [f"{number:03}" for number in range(300)]
    gold = AnnotationSet.from_arrays(names, ["a"] * 300, [[0, 0, 9, 9]] * 300, format="xyxy")
    last = AnnotationSet.from_arrays(
        ["299"], ["a"], [[0, 0, 9, 6]], format="xyxy", all_images=names
    )
    frame = pl.DataFrame(local.compare(gold, last).findings)
    assert frame["candidate_id"].to_list() == [None] * 299 + [0]
    assert pl.DataFrame(local.compare(gold, gold).findings).schema == frame.schema
