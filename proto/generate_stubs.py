"""Generates the Python stubs: `python proto/generate_stubs.py [FOLDER]`."""

import re
import sys
from pathlib import Path

from grpc_tools import protoc

PROTO = Path(__file__).parent

# protoc makes its output refuse any runtime older than itself, which would lock out users who
# pin protobuf or grpcio. The stubs use nothing new, and the tests run them on the oldest runtime.
RUNTIME_CHECKS = re.compile(
    r"^from google\.protobuf import runtime_version .*?\n"
    r"|^_runtime_version\.Validate.*?^\)\n"
    r"|^import warnings\n"
    r"|^GRPC_GENERATED_VERSION.*?^    \)\n",
    re.MULTILINE | re.DOTALL,
)


def generate(folder: Path) -> None:
    """Runs protoc, and writes the stubs to `folder`/boxscore/v1 without their version checks."""
    outputs = [f"--{kind}_out={folder}" for kind in ("python", "pyi", "grpc_python")]
    if protoc.main(["protoc", f"-I{PROTO}", *outputs, "boxscore/v1/boxscore.proto"]):
        sys.exit("protoc failed")
    for stub in folder.glob("boxscore/v1/*_pb2*.py"):
        stub.write_text(RUNTIME_CHECKS.sub("", stub.read_text()))


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if sys.argv[1:] else PROTO.parent / "client")
