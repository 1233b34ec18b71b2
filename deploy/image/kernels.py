"""Kernels that are compiled into the image. Run as a script, it compiles them.

numba compiles for the very CPU that it finds, and ignores code cached for any other. So the image
holds kernels for broad classes of CPU, and numba is told which class it runs on.
"""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from llvmlite import binding as llvm

BAKED = Path(__file__).with_name("baked")

X86_64_V2 = {"cx16", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3"}
X86_64_V3 = X86_64_V2 | {"avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"}
TARGETS: dict[str, set[str]] = {"x86-64-v3": X86_64_V3, "generic": set()}
"""LLVM's name for each class, best first, and the features that its code may use."""


def best_target(features: Mapping[str, bool]) -> str:
    return next(name for name, needs in TARGETS.items() if all(map(features.get, needs)))


def install(folder: Path) -> None:
    """Gives numba this CPU's kernels in `folder`, since it reads no cache that it cannot write."""
    target = best_target(llvm.get_host_cpu_features())
    shutil.copytree(BAKED / target, folder, dirs_exist_ok=True)
    os.environ.update(_variables(target, folder))


def bake() -> None:
    script = "from boxscore_server.engine.cpu.worker import compile_all; compile_all()"
    for target in TARGETS if platform.machine() == "x86_64" else ["generic"]:
        variables = os.environ | _variables(target, BAKED / target)
        subprocess.run([sys.executable, "-c", script], env=variables, check=True)


def _variables(target: str, folder: Path) -> dict[str, str]:
    # With no list of features, numba would add all those of the machine that it runs on.
    return {"NUMBA_CPU_NAME": target, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(folder)}


if __name__ == "__main__":
    bake()
