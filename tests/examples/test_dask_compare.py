import json
import os
import shutil

import click
import distributed
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from benchmarks import cluster
from boxscore import Client, InvalidRequestError
from examples.dask_compare import compare_folders, local_cluster, main
from tests.tiers import leave_out_of_the_fast_tier


@pytest.fixture(scope="module")
def dask():
    leave_out_of_the_fast_tier()
    with local_cluster(2) as running, distributed.Client(running) as client:
        yield client


@pytest.fixture
def folders(tmp_path):
    folders = [tmp_path / "gold", tmp_path / "vendor"]
    cluster.write_partitions(folders, 4000, 1000)
    return folders


def in_one_process(local, folders):
    files = [folder.with_suffix(".parquet") for folder in folders]
    for folder, file in zip(folders, files, strict=True):
        pq.write_table(pa.concat_tables(map(pq.read_table, sorted(folder.iterdir()))), file)
    return local.compare(*files, unlisted_images="extra")


def numbers(report):
    return report.totals, report.counts, report.classes, report.thresholds, report.intervals


def test_the_cluster_listens_on_loopback_only(dask):
    pids = [os.getpid(), *dask.run(os.getpid).values()]
    sockets = [one for pid in pids for one in psutil.Process(pid).net_connections()]
    assert len(set(pids)) == 3
    assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}


def test_embedded_engines_give_the_totals_of_one_process(dask, local, folders):
    report = compare_folders(dask, local, *folders)
    assert report.tp > 3000
    assert numbers(report) == numbers(in_one_process(local, folders))


def test_replicas_give_them_too(dask, local, server, folders):
    with Client([server.address]) as client:
        report = compare_folders(dask, client, *folders)
    assert numbers(report) == numbers(in_one_process(local, folders))


def test_a_partition_that_one_side_lacks_is_named_and_counted(dask, local, folders, capsys):
    gone = folders[0] / "part-00001.parquet", folders[1] / "part-00002.parquet"
    for path in gone:
        path.unlink()
    report = compare_folders(dask, local, *folders)
    assert min(report.counts["missing"], report.counts["extra"]) > 900
    assert numbers(report) == numbers(in_one_process(local, folders))
    said = capsys.readouterr().err
    assert all(f"{path} is missing" in said for path in gone)


def test_lists_of_coordinates_and_class_numbers_are_read(dask, local, tmp_path):
    folders = [tmp_path / "gold", tmp_path / "vendor"]
    for folder, names in zip(folders, ("ab", "ac"), strict=True):
        folder.mkdir()
        for name in names:
            columns = {"image": [name] * 2, "category_id": [3, 4], "bbox": [[5, 5, 9, 9]] * 2}
            pq.write_table(pa.table(columns), folder / f"{name}.parquet")
    report = compare_folders(dask, local, *folders, box_format="xywh", classes={3: "car", 4: "van"})
    assert list(report.classes) == ["car", "van"]
    assert {(one.tp, one.fp, one.fn) for one in report.classes.values()} == {(1, 1, 1)}
    assert report.matches[0].reference_box == (5, 5, 14, 14)


def test_sides_that_are_split_differently_are_refused(dask, local, folders):
    shutil.move(folders[1] / "part-00001.parquet", folders[1] / "part-00009.parquet")
    with pytest.raises(InvalidRequestError, match="is in two reports"):
        compare_folders(dask, local, *folders)


def test_a_folder_without_partitions_is_refused(dask, local, folders, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(click.UsageError, match=r"no \.parquet file"):
        compare_folders(dask, local, folders[0], tmp_path / "empty")


def test_the_command_prints_the_summary_or_the_error(dask, local, server, folders):
    flags = [*map(str, folders), "--scheduler", dask.scheduler.address, "--server", server.address]
    done = CliRunner().invoke(main, flags, catch_exceptions=False)
    assert json.loads(done.stdout)["tp"] == in_one_process(local, folders).tp
    (folders[1] / "part-00001.parquet").write_text("PAR1 and no more")
    done = CliRunner().invoke(main, flags, catch_exceptions=False)
    assert done.exit_code == 1
    assert "part-00001.parquet" in done.stderr


def test_the_script_starts_a_cluster_of_its_own(script, local, folders):
    done = script("examples/dask_compare.py", *folders)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["findings"] == in_one_process(local, folders).counts
