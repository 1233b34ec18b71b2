"""Builds the GPU's kernels for the CPU, and runs their threads in turn."""

import ctypes
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from boxscore_server.engine.gpu.source import FOLDER, THREADS_PER_BLOCK, Arguments


class HostModule:
    def __init__(self, source: str) -> None:
        compiler = shlex.split(os.environ.get("CXX", "c++"))
        options = ["-std=c++17", "-O1", "-ffp-contract=off", "-shared", "-fPIC"]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "kernels.cu").write_text(source)
            paths = [f"-I{folder}", f"{FOLDER}/host.cpp", "-o", f"{folder}/kernels.so"]
            subprocess.run([*compiler, *options, *paths], check=True)
            self.library = ctypes.CDLL(paths[-1])

    def launch(self, kernel: str, blocks: int, arguments: Arguments) -> None:
        self.library.launch(
            self.library[kernel], blocks, THREADS_PER_BLOCK, ctypes.byref(arguments)
        )
