"""Gives the engine the stack's images, without pulling any.

An image is built on its real base if the engine has that. Otherwise the base is made from Debian's
packages with buildah, whose store keeps the layers so that the next run is quick.
"""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.deploy.compose_check.engine import docker, output_of, succeeds
from tests.servers import ROOT

DOCKERFILES = (ROOT / "Dockerfile").read_text() + (ROOT / "deploy/Dockerfile").read_text()
BASES = dict(re.findall(r"^ARG (\w+_IMAGE)=(\S+)$", DOCKERFILES, re.MULTILINE))
"""The registry's image for each build argument that names a base."""

DEBIAN = "localhost/boxscore-base"
BOXSCORE = "localhost/boxscore-check"
PROGRAMS = "localhost/boxscore-check-programs"
STAND_INS = {
    "prometheus": (
        "Debian's prometheus",
        """USER 65534
        CMD ["prometheus", "--storage.tsdb.path=/prometheus"]""",
    ),
    "haproxy": (
        "Debian's haproxy",
        """USER 99
        STOPSIGNAL SIGUSR1
        CMD ["haproxy", "-W", "-db", "-f", "/usr/local/etc/haproxy/haproxy.cfg"]""",
    ),
    "grafana": (
        "BusyBox's web server, with one page on Grafana's port",
        """USER 472
        WORKDIR /tmp
        CMD echo stand-in >index.html; trap 'exit 0' TERM; busybox httpd -f -p 3000 & wait""",
    ),
}
"""What stands in for each service's base, and the lines that make it start as the real one does."""


def missing_bases():
    return {
        argument: image
        for argument, image in BASES.items()
        if not succeeds("docker", "image", "inspect", image)
    }


def build_stand_ins(missing):
    """Builds in buildah's store what takes the place of the missing bases."""
    if not missing:
        return
    if os.geteuid() != 0 or not (shutil.which("buildah") and shutil.which("debootstrap")):
        pulls = "".join(f"\n  docker pull {image}" for image in missing.values())
        sys.exit(f"Run this as root with buildah and debootstrap, or pull these yourself:{pulls}")
    print("Building images from Debian's packages. The first time takes minutes.", flush=True)
    if not succeeds("buildah", "inspect", "--type=image", DEBIAN):
        output_of("make", "image-base", cwd=ROOT)
    if "BASE_IMAGE" in missing:
        output_of("make", "image", f"BASE_IMAGE={DEBIAN}", f"IMAGE={BOXSCORE}", cwd=ROOT)
    build = ["buildah", "build", "--format=docker", "--layers", "--pull-never"]
    output_of(*build, f"--tag={PROGRAMS}", Path(__file__).parent)


@contextmanager
def provided(project):
    """Gives the engine the images PROJECT:boxscore, PROJECT:prometheus and so on, for a while."""
    missing = missing_bases()
    try:
        if "BASE_IMAGE" in missing:
            print("For Debian's image stands: a system from debootstrap", flush=True)
            _load(BOXSCORE, f"{project}:boxscore")
        else:
            docker("build", f"--tag={project}:boxscore", ROOT)
        if missing.keys() - {"BASE_IMAGE"}:
            _load(PROGRAMS, f"{project}:programs")
        arguments = []
        for service, (description, lines) in STAND_INS.items():
            if (argument := f"{service.upper()}_IMAGE") in missing:
                print(f"For {missing[argument]} stands: {description}", flush=True)
                base = f"{project}:{service}-base"
                docker("build", f"--tag={base}", "-", input=f"FROM {project}:programs\n{lines}")
                arguments.append(f"--build-arg={argument}={base}")
        for service in STAND_INS:
            names = (f"--target={service}", f"--tag={project}:{service}")
            docker("build", *names, *arguments, ROOT / "deploy")
        yield
    finally:
        if tags := docker("images", "--format={{.Repository}}:{{.Tag}}", project).split():
            docker("rmi", *tags)


def _load(image, tag):
    """Copies an image from buildah's store to the engine."""
    # If it were given by name, the engine would get that name too.
    id = output_of("buildah", "images", "--quiet", image)
    push = ["buildah", "push", "--quiet", id, f"docker-archive:/dev/stdout:{tag}"]
    with subprocess.Popen(push, stdout=subprocess.PIPE) as archive:
        docker("load", stdin=archive.stdout)
