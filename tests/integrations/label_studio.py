"""A real Label Studio on loopback with its default settings, and the work that tests do in it."""

import hashlib
import os
import secrets
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
import requests

from tests.servers import eventually
from tests.tiers import leave_out_of_the_fast_tier

CONFIG = """<View>
  <Image name="image" value="$image"/>
  <RectangleLabels name="label" toName="image">
    <Label value="car"/><Label value="bus"/><Label value="person"/>
  </RectangleLabels>
</View>"""
DATA = {"image": "s3://pictures/street.jpg", "batch": 7, "note": "Straße"}


def region(id, label, x, y, width, height, rotation=0):
    value = {"x": x, "y": y, "width": width, "height": height, "rotation": rotation}
    return {
        "id": id,
        "type": "rectanglelabels",
        "from_name": "label",
        "to_name": "image",
        "original_width": 800,
        "original_height": 600,
        "value": value | {"rectanglelabels": [label]},
    }


TRUTH = [
    region("t1", "car", 10, 10, 20, 20),
    region("t2", "bus", 50, 10, 30, 30),
    region("t3", "person", 10, 60, 10, 30),
]
# The car is a match with IoU 0.8, the bus is called a car, and the person is left out.
FLAWED = [region("a1", "car", 10, 10, 20, 16), region("a2", "car", 50, 10, 30, 30)]


class Api:
    def __init__(self, url, token):
        self.url, self.token = url, token

    def __call__(self, method, path, body=None):
        headers = {"Authorization": f"Token {self.token}"}
        reply = requests.request(method, self.url + path, json=body, headers=headers, timeout=60)
        assert reply.ok, reply.text
        return reply.json() if reply.content else None


_SHARED = pytest.StashKey()


@pytest.fixture(scope="module")
def api(pytestconfig, tmp_path_factory):
    """The one Label Studio of this process, whichever module imports the fixture."""
    leave_out_of_the_fast_tier()
    if not (program := os.environ.get("BOXSCORE_LABEL_STUDIO")):
        pytest.skip("BOXSCORE_LABEL_STUDIO names no label-studio program")
    if _SHARED not in pytestconfig.stash:
        stack = ExitStack()
        pytestconfig.add_cleanup(stack.close)
        folder = tmp_path_factory.mktemp("studio")
        pytestconfig.stash[_SHARED] = stack.enter_context(running(program, folder))
    return pytestconfig.stash[_SHARED]


@contextmanager
def running(program, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Most of a first start goes into making the database, so a new one is kept for later runs.
    install = hashlib.sha256(f"{program} {Path(program).stat().st_mtime}".encode()).hexdigest()
    cache = Path.home() / ".cache/boxscore-tests" / f"label-studio-{install[:16]}"
    database, kept = folder / "label_studio.sqlite3", next(cache.glob("*.sqlite3"), None)
    if kept:
        shutil.copy(kept, database)
    api = Api(f"http://127.0.0.1:{port}", kept.stem if kept else secrets.token_hex(20))
    settings = {
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
        "BASE_DATA_DIR": str(folder),
    }
    env = {f"LABEL_STUDIO_{name}": value for name, value in settings.items()}
    env |= {"PATH": os.environ["PATH"], "HOME": str(folder)}
    flags = ["--no-browser", "--internal-host=127.0.0.1", f"--port={port}"]
    user = ["--username=user@example.com", f"--password={secrets.token_hex(12)}"]
    token = [f"--user-token={api.token}", "--enable-legacy-api-token"]
    log = folder / "log.txt"

    def is_up():
        assert process.poll() is None, log.read_text()
        with suppress(requests.ConnectionError):
            return requests.get(f"{api.url}/health", timeout=60).ok

    with log.open("w") as output:
        command = [program, "start", *flags, *user, *token]
        process = subprocess.Popen(command, env=env, cwd=folder, stdout=output, stderr=output)
    try:
        eventually(is_up, 400)
        if not kept:
            cache.mkdir(0o700, parents=True, exist_ok=True)
            copy = shutil.copy(database, cache / f"{api.token}.part")
            copy.rename(copy.with_suffix(".sqlite3"))
        yield api
    finally:
        process.kill()
        process.wait()
