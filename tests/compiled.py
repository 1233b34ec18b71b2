"""A cache of compiled GPU kernels, which all test processes and all checkouts share.

An entry is named by a hash of everything that goes into the compilation, so any change compiles
again. The folder may be deleted at any time.
"""

import hashlib
import os
import subprocess
import zlib
from functools import cache
from pathlib import Path

FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "boxscore-tests"


def cached(build, *inputs):
    """Returns the bytes that `build()` gives, or gave earlier for the same `inputs`."""
    path = FOLDER / hashlib.sha256(repr(inputs).encode()).hexdigest()
    try:
        return zlib.decompress(path.read_bytes())
    except (FileNotFoundError, zlib.error):  # Another process may be halfway through writing it.
        code = build()
        FOLDER.mkdir(parents=True, exist_ok=True)
        path.write_bytes(zlib.compress(code, 1))
        return code


@cache
def version_of(compiler):
    return subprocess.check_output([compiler, "--version"])


def run_compiler(command, check):
    """Stands in for `subprocess.run` where `HostModule` builds the kernels for the CPU."""
    *options, _include, host, _o, library = command
    sources = Path(host).read_text(), Path(library).with_name("kernels.cu").read_text()

    def build():
        subprocess.run(command, check=check)
        return Path(library).read_bytes()

    Path(library).write_bytes(cached(build, version_of(options[0]), options, sources))
