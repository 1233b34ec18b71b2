"""Fuzzes one target with atheris: `python -m tests.fuzz wire|readers SECONDS`."""

import sys
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import atheris

# numba reads the bytecode of what it compiles, so the server is left as it is.
with atheris.instrument_imports(include=["boxscore"], exclude=["boxscore_server"]):
    import boxscore.qa.formats

    for reader in walk_packages(boxscore.qa.formats.__path__, "boxscore.qa.formats."):
        import_module(reader.name)
    from tests.fuzz.targets import TARGETS

name, seconds = sys.argv[1:]
target, seeds = TARGETS[name]
corpus = Path("build/fuzz", name)
corpus.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(seeds()):
    (corpus / f"seed-{number}").write_bytes(seed)
    target(seed)
flags = [
    f"-max_total_time={seconds}",
    "-max_len=4096",
    "-timeout=30",
    "-artifact_prefix=build/fuzz/",
]
atheris.Setup([sys.argv[0], str(corpus), *flags], target)
atheris.Fuzz()
