"""`make compose-check`: runs the checks on the user's Docker engine, or else on one of its own."""

import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

from tests.deploy.compose_check import engine, images
from tests.servers import ROOT

NAMESPACES = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
IN_NAMESPACES = "--in-namespaces"


def run_checks(pytest_arguments):
    """Returns pytest's exit status. The project's name is new, so no other stack is touched."""
    project = f"boxscore-check-{secrets.token_hex(4)}"
    print(f"Engine: Docker {engine.docker('version', '--format={{.Server.Version}}')}", flush=True)
    if program := os.environ.get("BOXSCORE_LABEL_STUDIO"):
        print(f"Watchers: on the real Label Studio {program}, and on a stand-in for CVAT")
    else:
        print("Watchers: only on a stand-in for CVAT, since BOXSCORE_LABEL_STUDIO is not set")
    command = [sys.executable, "-m", "pytest", "-v", "-n0", "-p", f"{__package__}.neighbour"]
    command += sorted(Path(__file__).parent.glob("*_checks.py"))
    with images.provided(project):
        variables = os.environ | {"BOXSCORE_CHECK_PROJECT": project}
        with subprocess.Popen([*command, *pytest_arguments], cwd=ROOT, env=variables) as checks:
            return engine.wait_through_interrupts(checks)


def main(arguments):
    if arguments[:1] == [IN_NAMESPACES]:
        with engine.started():
            return run_checks(arguments[1:])
    if engine.is_running():
        images.build_stand_ins(images.missing_bases())
        return run_checks(arguments)
    if os.geteuid() != 0 or not shutil.which("dockerd"):
        sys.exit("No Docker engine answers. Start one, or install dockerd and run this as root.")
    print("No Docker engine answers, so one starts in namespaces of its own.", flush=True)
    # The builds need the package registries, which the namespaces cannot reach.
    images.build_stand_ins(images.BASES)
    command = [*NAMESPACES, sys.executable, "-m", __package__, IN_NAMESPACES, *arguments]
    with subprocess.Popen(command, cwd=ROOT) as inner:
        return engine.wait_through_interrupts(inner)


sys.exit(main(sys.argv[1:]))
