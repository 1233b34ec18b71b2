"""Runs the calls in docs/guides/other-languages.md, and expects the replies that it shows."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import Error

from tests.browsers import chromium
from tests.servers import ROOT, Server


def blocks(heading, server=None):
    """The code under a heading by language, pointed at `server`."""
    page = (ROOT / "docs/guides/other-languages.md").read_text()
    text = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    if server:
        text = text.replace("http://localhost:8051", server.url)
        text = text.replace("localhost:50051", server.address)
    return dict(re.findall(r"```(\w+)\n(.*?)```", text, re.S))


def shell(script, folder):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.check_output(["sh", "-ec", script], cwd=folder, env=env, text=True)


@pytest.mark.parametrize("tool", ["curl", "grpcurl"])
def test_command_line_clients(tool, program, server, tmp_path):
    program(tool)
    code = blocks(tool, server)
    assert json.loads(shell(code["sh"], tmp_path)) == json.loads(code["json"])


def test_the_readmes_lines_for_reviewers_and_labeling_tools(program, server, tmp_path):
    program("curl")
    scripts = re.findall(
        r"```sh\n((?:boxscore|curl).*?)```", (ROOT / "README.md").read_text(), re.S
    )
    commands, call = (one.replace("http://localhost:8051", server.url) for one in scripts)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    assert shell(commands, tmp_path).startswith("PASSED")
    assert {"fix.html", "merged.json"} < {path.name for path in tmp_path.iterdir()}
    assert json.loads(shell(call, tmp_path))["verdict"]["passed"]


def test_node_with_only_the_proto(program, server, tmp_path):
    program("npm")
    code = blocks("Node", server)
    shutil.copy(ROOT / "proto/boxscore/v1/boxscore.proto", tmp_path)
    (tmp_path / "package.json").write_text("{}")
    (tmp_path / "score.mjs").write_text(code["js"])
    shell(f"{code['sh'].strip()} --no-audit --no-fund --ignore-scripts --prefer-offline", tmp_path)
    assert json.loads(shell("node score.mjs", tmp_path)) == json.loads(code["json"])


@pytest.fixture
def other_origin(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def test_fetch_works_from_a_listed_origin_only(program, server, other_origin):
    command = blocks("Browser")["sh"].replace("http://localhost:3000", other_origin)
    with chromium(program) as browser, Server(*shlex.split(command)[2:]) as listing:
        tab = browser.new_page()
        tab.goto(other_origin)
        code = blocks("Browser", listing)
        with tab.expect_console_message(lambda message: message.type == "log") as printed:
            tab.evaluate(f"async () => {{ {code['js']} }}")
        assert json.loads(printed.value.text) == json.loads(code["json"])
        no_match = re.sub(r"candidate: .*", "candidate: [],", code["js"])
        with tab.expect_console_message(lambda message: message.type == "log") as printed:
            tab.evaluate(f"async () => {{ {no_match} }}")
        assert json.loads(printed.value.text)["passed"] is False
        with pytest.raises(Error, match="Failed to fetch"):
            tab.evaluate(f"async () => {{ {blocks('Browser', server)['js']} }}")


def test_cvat_exports_to_findings(tmp_path):
    for name, label in (("gold", "bus"), ("vendor", "car")):
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as archive:
            archive.writestr(
                "annotations.xml",
                f"""<annotations><version>1.1</version>
                  <image id="0" name="street.jpg" width="800" height="600">
                    <box label="car" xtl="10" ytl="10" xbr="50" ybr="30"/>
                    <box label="{label}" xtl="60" ytl="10" xbr="110" ybr="40"/>
                  </image>
                </annotations>""",
            )
    shell(blocks("Labeling tools")["sh"], tmp_path)
    _, finding = (tmp_path / "findings.csv").read_text().splitlines()
    assert {"street.jpg", "wrong_label", "bus", "car"} <= set(finding.split(","))
    assert "street.jpg" in (tmp_path / "report.html").read_text()
