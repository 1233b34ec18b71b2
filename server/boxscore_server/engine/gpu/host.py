"""Builds the GPU's kernels for the CPU, so that they can be tested without a GPU."""

import ctypes
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from boxscore_server.engine.gpu.source import KERNELS_FOLDER, THREADS_PER_BLOCK, Arguments


class HostModule:
    """The kernels of one CUDA source, built for the CPU by the C++ compiler that $CXX names."""

    def __init__(self, source: str) -> None:
        compiler = shlex.split(os.environ.get("CXX", "c++"))
        options = ["-std=c++17", "-O1", "-ffp-contract=off", "-shared", "-fPIC"]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "kernels.cu").write_text(source)
            paths = [f"-I{folder}", f"{KERNELS_FOLDER}/host.cpp", "-o", f"{folder}/kernels.so"]
            subprocess.run([*compiler, *options, *paths], check=True)
            self.library = ctypes.CDLL(paths[-1])

    def launch(self, kernel: str, blocks: int, arguments: Arguments) -> None:
        """Runs the named kernel's threads one after another, and returns when all are done."""
        self.library.launch(
            self.library[kernel], blocks, THREADS_PER_BLOCK, ctypes.byref(arguments)
        )
