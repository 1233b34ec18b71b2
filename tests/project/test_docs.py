import re
import subprocess
import sys

import pytest

from boxscore.core import limits
from boxscore_server.process.command import serve
from tests.servers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def named(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=named)
def test_the_python_runs_and_prints_what_its_comments_say(page, server, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    code = "\n".join(blocks(page, "python")).replace("localhost:50051", server.address)
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    for promised in re.findall(r"print\(.*\)  # (.*)", code):
        assert promised in done.stdout.splitlines()


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]*)[^)]*\)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_the_operations_page_lists_every_setting_limit_and_series(server):
    text = (ROOT / "docs/reference/operations.md").read_text()
    series = re.findall(r"# TYPE (boxscore_\w+)", server.http("/metrics")[1].decode())
    names = [option.opts[0] for option in serve.params] + list(limits.per_request())
    names += [name for name in series if not re.search("_process_|_created$", name)]
    assert [name for name in names if f"`{name}`" not in text] == []
