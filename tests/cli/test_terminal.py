import io
import sys

from boxscore.cli import terminal
from tests.servers import eventually


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_long_work_shows_its_name_and_then_its_share(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    with terminal.progress_bar("Reading [bold]a\x1b.json") as advance:
        eventually(lambda: r"Reading [bold]a\x1b.json" in screen.getvalue())
        advance(3, 4)
        eventually(lambda: "75%" in screen.getvalue())
