"""Another machine on the engine's network: a network namespace at the end of a veth link."""

import json
import os
import secrets
import subprocess
import sys
from pathlib import Path

import pytest

from tests.deploy.compose_check.engine import output_of

# These addresses are reserved for tests of networks, so no real network uses them.
ENGINE_ADDRESS, NEIGHBOUR_ADDRESS = "198.18.51.1", "198.18.51.2"
STACK_PORTS = (50051, 8051, 9090, 3000)
PRINT_THOSE_THAT_ANSWER = """
import socket, sys
from concurrent.futures import ThreadPoolExecutor

def answers(target):
    host, port = target.split(":")
    with socket.socket() as probe:
        probe.settimeout(3)
        return probe.connect_ex((host, int(port))) == 0

with ThreadPoolExecutor(len(sys.argv)) as pool:
    print(*(t for t, is_open in zip(sys.argv[1:], pool.map(answers, sys.argv[1:])) if is_open))
"""


class Neighbour:
    def __init__(self, process_id):
        self.enter = ("nsenter", f"--net=/proc/{process_id}/ns/net")

    def run(self, *command, **options):
        return output_of(*self.enter, *command, **options)

    def what_answers(self, stack):
        """Tries each of the stack's ports, by each way in, and names those that take the call."""
        targets = {}
        for name, container in stack.containers().items():
            settings = container["NetworkSettings"]
            for address in filter(
                None, (net["IPAddress"] for net in settings["Networks"].values())
            ):
                targets |= {f"{address}:{port}": f"{name}:{port} by route" for port in STACK_PORTS}
            for port, bindings in settings["Ports"].items():
                for binding in bindings or []:
                    label = f"{name}:{port.removesuffix('/tcp')}"
                    targets[f"{ENGINE_ADDRESS}:{binding['HostPort']}"] = f"{label} as published"
                    targets[f"127.0.0.1:{binding['HostPort']}"] = (
                        f"{label} by the engine's loopback"
                    )
        assert targets
        answered = self.run(sys.executable, "-c", PRINT_THOSE_THAT_ANSWER, *targets).split()
        return sorted(targets[target] for target in answered)


def shares_the_network_of(container):
    """Says whether the engine's bridge is here, and not in a virtual or remote machine."""
    (network,) = container["NetworkSettings"]["Networks"].values()
    links = {link["ifname"] for link in json.loads(output_of("ip", "--json", "link"))}
    return f"br-{network['NetworkID'][:12]}" in links


@pytest.fixture
def neighbour(stack):
    """Makes the neighbour, whose only route is through the engine's machine."""
    container = stack.containers()["prometheus-1"]
    if sys.platform != "linux" or os.geteuid() or not shares_the_network_of(container):
        pytest.skip("a second host needs root, and an engine that runs in this machine's network")
    # The namespace and its link go when this process does, which is when its input closes.
    holder = ["unshare", "--net", "sh", "-c", "echo; exec cat"]
    with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline(), "cannot make a network namespace"
        neighbour, link = Neighbour(process.pid), f"boxscore{secrets.token_hex(3)}"
        peer = ("peer", "name", "eth0", "netns", str(process.pid))
        output_of("ip", "link", "add", link, "up", "type", "veth", *peer)
        output_of("ip", "address", "add", f"{ENGINE_ADDRESS}/30", "dev", link)
        neighbour.run("ip", "address", "add", f"{NEIGHBOUR_ADDRESS}/30", "dev", "eth0")
        neighbour.run("ip", "link", "set", "eth0", "up")
        neighbour.run("ip", "route", "add", "default", "via", ENGINE_ADDRESS)
        # With its own loopback down, it then sends even 127.0.0.1 to the engine's machine.
        neighbour.run("tee", Path("/proc/sys/net/ipv4/conf/eth0/route_localnet"), input="1")
        yield neighbour
        # The kernel would take a moment to remove it, and the next neighbour has the same address.
        output_of("ip", "link", "delete", link)
