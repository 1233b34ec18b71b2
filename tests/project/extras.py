"""Installs each extra from a wheel and from a git URL, outside the checkout, and uses it.

`python -m tests.project.extras [PYTHON]`. The git URL gives the last commit, not the working tree.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
TORCH = os.environ.get("TORCH", "torch")

START = f"""
import sys, subprocess, importlib.util, socket, boxscore
assert sys.prefix in boxscore.__file__
def has(name): return importlib.util.find_spec(name) is not None
def run(*words): subprocess.run([sys.prefix + "/bin/boxscore", *words], check=True)
def check(client):
    assert client.score([0, 0, 8, 6], [0, 0, 16, 12], format="xyxy").scores["iou"] == [0.25]
sample = {str(ROOT / "examples/sample")!r}
"""
SDK = """
run("convert", sample + "/gold.json", "gold.xml")
assert len(boxscore.read("gold.xml")) == 72
"""
LOCAL = """
check(boxscore.Client.local())
run("merge", sample + "/team.csv", "-o", "m.json", "--html=m.html", "--images", sample + "/images")
"""
TABLES = """
run("convert", sample + "/gold.json", "gold.parquet")
assert len(boxscore.read("gold.parquet")) == 72
"""
TRAINING = """
import torch, boxscore.torch
pred = torch.tensor([0.0, 0, 8, 6], requires_grad=True)
boxscore.torch.box_loss(pred, torch.tensor([0.0, 0, 16, 12]), "iou", format="xyxy").backward()
assert pred.grad[2] == -1 / 32
"""
SERVICE = """
import urllib.request
with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as two:
    port, http = one.getsockname()[1], two.getsockname()[1]
flags = f"--port={port}", f"--http-port={http}"
with subprocess.Popen([sys.prefix + "/bin/boxscore", "serve", *flags]) as server:
    try:
        boxscore.Client(f"127.0.0.1:{port}").score([0] * 4, [0] * 4, format="xyxy", timeout=120)
        check(boxscore.Client(f"127.0.0.1:{port}"))
        assert b"<html" in urllib.request.urlopen(f"http://127.0.0.1:{http}/").read()
    finally:
        server.terminate()
"""
WATCHER = """
import os
with socket.socket() as unused:
    unused.bind(("127.0.0.1", 0))
    flags = f"--url=http://127.0.0.1:{{unused.getsockname()[1]}}", "--project=1", "--once"
    command = [sys.prefix + "/bin/boxscore", "watch", "{tool}", *flags]
    done = subprocess.run(command, env=os.environ | {{"{variable}": "token"}}, capture_output=True)
assert done.returncode == 3 and b"cannot reach" in done.stderr, done.stderr
"""
LABEL_STUDIO = WATCHER.format(tool="label-studio", variable="LABEL_STUDIO_API_KEY")
CVAT = WATCHER.format(tool="cvat", variable="CVAT_ACCESS_TOKEN")
NO_TORCH, NO_NUMBA = 'assert not has("torch")\n', 'assert not has("numba")\n'
USES = {
    "": SDK + NO_TORCH + NO_NUMBA,
    "[tables]": TABLES + NO_TORCH + NO_NUMBA,
    "[local]": LOCAL + NO_TORCH,
    "[label-studio]": LOCAL + LABEL_STUDIO + NO_TORCH,
    "[cvat]": LOCAL + CVAT + NO_TORCH,
    "[cpu-server]": SERVICE + NO_TORCH,
    "[torch]": LOCAL + TRAINING,
    "[server]": SERVICE + TRAINING,
}


def run(folder, *command):
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=folder, env=clean, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}")


def main(python=sys.executable):
    with tempfile.TemporaryDirectory() as wheels:
        run(wheels, sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
        (wheel,) = Path(wheels).glob("*.whl")
        for extra, use in USES.items():
            for url in (wheel.as_uri(), f"git+file://localhost{ROOT}"):
                with tempfile.TemporaryDirectory() as folder:
                    wanted = [f"boxscore{extra} @ {url}", *[TORCH] * (TRAINING in use)]
                    run(folder, python, "-m", "venv", "venv")
                    run(folder, "venv/bin/pip", "install", "--no-compile", *wanted)
                    run(folder, "venv/bin/python", "-c", START + use)
                print(f"boxscore{extra} works from {url}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
