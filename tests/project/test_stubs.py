import subprocess
import sys

import pytest

from boxscore.core.vocabulary import BOX_FORMATS, LOSSES
from boxscore_server.geometry.box_formats import GEOMETRIES
from boxscore_server.geometry.metrics import FORMULAS
from tests.servers import ROOT


def test_the_committed_stubs_are_what_the_proto_generates(tmp_path):
    subprocess.run([sys.executable, ROOT / "proto/generate_stubs.py", tmp_path], check=True)
    fresh = sorted(tmp_path.glob("boxscore/v1/*"))
    assert len(fresh) == 3
    for stub in fresh:
        committed = ROOT / "client" / stub.relative_to(tmp_path)
        assert committed.read_text() == stub.read_text(), "run `make stubs`"


@pytest.mark.slow
def test_the_committed_gradients_are_what_autograd_derives(tmp_path):
    subprocess.run([sys.executable, ROOT / "server/derive.py", tmp_path / "fresh.py"], check=True)
    committed = ROOT / "server/boxscore_server/geometry/derived.py"
    assert committed.read_text() == (tmp_path / "fresh.py").read_text(), "run `make derived`"


def test_every_name_in_the_proto_is_implemented():
    assert (list(BOX_FORMATS), list(LOSSES)) == (list(GEOMETRIES), list(FORMULAS))
