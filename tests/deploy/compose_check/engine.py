"""Talks to a Docker engine, and starts one that leaves no trace on the machine."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.servers import eventually

# The engine writes to these folders whatever its flags say.
WITH_PRIVATE_FOLDERS = """for folder in /run /opt /etc/docker; do
    [ ! -d $folder ] || mount -t tmpfs private $folder
done; exec "$@" """


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}"
    return done.stdout.strip()


def succeeds(*command):
    return subprocess.run(command, capture_output=True).returncode == 0


def docker(*arguments, **options):
    return output_of("docker", *arguments, **options)


def is_running():
    return bool(shutil.which("docker")) and succeeds("docker", "version")


def wait_through_interrupts(process):
    """Returns the exit status. Ctrl-C reaches the process too, and it needs time to clean up."""
    while True:
        with suppress(KeyboardInterrupt):
            return process.wait()


@contextmanager
def started():
    """Starts an engine, and points DOCKER_HOST at it."""
    assert os.getpid() == 1, "an engine changes the network, so it must have namespaces of its own"
    output_of("ip", "link", "set", "lo", "up")
    # Docker sets no default rule against forwarding if that is already on. This is the worst case.
    Path("/proc/sys/net/ipv4/ip_forward").write_text("1")
    group = f"boxscore-check-{secrets.token_hex(4)}"
    with tempfile.TemporaryDirectory(prefix="boxscore-engine-") as folder:
        os.environ.pop("DOCKER_CONTEXT", None)
        os.environ["DOCKER_HOST"] = f"unix://{folder}/docker.sock"
        command = ["unshare", "--mount", "sh", "-ec", WITH_PRIVATE_FOLDERS, "sh", "dockerd"]
        command += [f"--data-root={folder}/data", f"--host={os.environ['DOCKER_HOST']}"]
        command += ["--exec-opt=native.cgroupdriver=cgroupfs", f"--cgroup-parent=/{group}"]
        log = Path(folder, "log")
        with log.open("w") as file:
            # In a session of its own, the engine outlives Ctrl-C and can remove the containers.
            daemon = subprocess.Popen(command, stdout=file, stderr=file, start_new_session=True)
        try:
            eventually(lambda: daemon.poll() is not None or is_running(), 120)
            assert daemon.poll() is None, log.read_text()
            yield
        finally:
            daemon.terminate()
            daemon.wait()
            groups = Path("/sys/fs/cgroup")
            for each in {
                each.resolve() for each in (*groups.glob(group), *groups.glob(f"*/{group}"))
            }:
                each.rmdir()
