import csv
import io
import json
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from boxscore.cli import main

ONE_PAIR = ["--format=xyxy", "--pred=0,0,8,6", "--target=0,0,16,12"]
HEADER = "pred_x1,pred_y1,pred_x2,pred_y2,target_x1,target_y1,target_x2,target_y2\n"


def score(*arguments, given=None):
    return CliRunner().invoke(main, ["score", *arguments], given, catch_exceptions=False)


def test_one_pair_as_a_table():
    header, row = map(
        str.split, score(*ONE_PAIR, "--metrics=iou", "--losses=diou").stdout.splitlines()
    )
    assert dict(zip(header, row, strict=True)) == {
        "iou": "0.250000",
        "diou_loss": "0.812500",
        "grade": "poor",
    }


def test_json_is_the_same_embedded_remote_and_over_http(server):
    flags = [*ONE_PAIR, "--losses=ciou,log_iou", "--gradients", "--json"]
    body = {"format": "xyxy", "pred": [0, 0, 8, 6], "target": [0, 0, 16, 12], "gradients": True}
    reply = server.http("/v1/score", json.dumps(body | {"losses": ["ciou", "log_iou"]}).encode())[1]
    for where in ([], ["--server", server.address]):
        assert json.loads(score(*flags, *where).stdout) == json.loads(reply)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "0,0,8,6,0,0,16,12\n1,1,2.5,2,1,1,4,2\n",
        "0,0,8,6,0,0,16,12\n1,1,2.5,2,1,1,4,2",
        "\ufeffBatch 7\r\n\r\nid;GT xmax;GT ymax;GT xmin;GT ymin;Pred X1;Pred Y1;Pred X2;"
        "Pred Y2\r\n猫;16;12;0;0;0;0;8;6\r\n\r\nb;4;2;1;1;1;1;2,5;2\r\n",
    ],
    ids=["clean", "no header", "from a spreadsheet"],
)
def test_a_file_of_pairs(text):
    rows = csv.DictReader(io.StringIO(score("-", "--format=xyxy", "--csv", given=text).stdout))
    assert [(row["iou"], row["grade"]) for row in rows] == [("0.25", "poor"), ("0.5", "good")]


@pytest.mark.parametrize("gap", ["", "\n"], ids=["plain", "with a blank line"])
def test_a_long_file_keeps_its_columns_lines_and_non_finite_values(gap):
    header = "n," + ",".join(HEADER.strip().split(",")[::-1])
    text = (
        f"{header}\r\n"
        + "7,12,16,0,0,6,8,0,0\r\n" * 500
        + gap
        + "7,1,1,0,0,9,9,8,8\r\n7,1,1,0,0,0,0,8,8\r\n"
    )
    flags = ["--format=xyxy", "--metrics=iou", "--losses=log_iou", "--on-invalid=nan", "--csv"]
    rows = score("-", *flags, given=text).stdout.splitlines()
    assert rows[:2] == ["line,iou,log_iou_loss,grade", "2,0.25,1.3862943611198906,poor"]
    assert rows[-2:] == [f"{502 + len(gap)},0.0,inf,poor", f"{503 + len(gap)},nan,nan,invalid"]


def test_a_matrix_of_two_lists():
    text = HEADER + "0,0,4,4,0,0,4,2\n,,,,0,0,4,4\n,,,,9,9,10,10\n"
    assert json.loads(score("-", "--format=xyxy", "--matrix", "--json", given=text).stdout) == {
        "pred_line": [2, 2, 2],
        "target_line": [2, 3, 4],
        "iou": [0.5, 1, 0],
    }
    best = score("-", "--format=xyxy", "--matrix", "--top-k=1", "--csv", given=text).stdout
    assert best == "pred_line,target_line,iou\n2,3,1.0\n"


@pytest.mark.parametrize(
    ("arguments", "given", "message"),
    [
        (ONE_PAIR[1:], None, "Missing option '--format'"),
        (ONE_PAIR[:2], None, "give --pred and --target"),
        ([*ONE_PAIR, "--pred=9,0,8,6"], None, "--pred has a negative width"),
        ([*ONE_PAIR, "--pred=a,b"], None, "not numbers"),
        ([*ONE_PAIR, "--metrics=map"], None, "use one of iou"),
        (["--format=xyxy", "nowhere.csv"], None, "No such file"),
        (["--format=xywh", "-"], HEADER, "pred_x, pred_y, pred_w"),
        (["--format=xyxy", "-"], HEADER + "\n0,0,1,1,0,5,1,1\n", "line 3: target has a negative"),
        (["--format=xyxy", "-"], HEADER + "0,0,1,x,0,0,1,1\n", "line 2, column pred_y2"),
    ],
)
def test_bad_input_exits_2_with_the_cause(arguments, given, message):
    result = score(*arguments, given=given)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.slow
def test_an_unreachable_service_exits_3(dead_address):
    result = score(*ONE_PAIR, "--server", dead_address, "--timeout=2")
    assert result.exit_code == 3
    assert f"cannot reach boxscore at {dead_address}" in result.stderr


@pytest.mark.parametrize("command", [main, *main.commands.values()], ids=lambda each: each.name)
def test_every_help_has_an_example(command):
    assert "\n    boxscore " in command.get_help(click.Context(command)).partition("Example")[2]


@pytest.mark.parametrize(
    ("missing", "arguments", "extra"),
    [
        ("numba", ["score", *ONE_PAIR], "local"),
        ("httptools", ["serve"], "cpu-server"),
    ],
)
def test_a_missing_extra_says_what_to_install(missing, arguments, extra):
    script = f"import sys; sys.modules[{missing!r}] = None; import boxscore.__main__"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert f'pip install ".[{extra}]"' in done.stderr
