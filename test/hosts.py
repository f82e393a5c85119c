"""Hosts in network namespaces of their own."""

import os
import shutil
import subprocess

import pytest


def ip(*words):
    subprocess.run(["ip", *words], check=True)


def bridged_hosts():
    """Five hosts on a bridge in a sixth namespace; nothing reaches the machine's own network."""
    if not os.environ.get("CI") and (
        os.geteuid() or not (shutil.which("ip") and shutil.which("nft"))
    ):
        pytest.skip("needs root, iproute2 and nftables")
    switch, *names = (f"covey-{os.getpid()}-{k}" for k in range(6))
    try:
        for name in (switch, *names):
            ip("netns", "add", name)
        ip("-n", switch, "link", "add", "br0", "up", "type", "bridge", "mcast_snooping", "0")
        for k, name in enumerate(names):
            ip("-n", switch, "link", "add", f"p{k}", "type", "veth", "peer", "eth0", "netns", name)
            ip("-n", switch, "link", "set", f"p{k}", "master", "br0", "up")
            ip("-n", name, "address", "add", f"10.77.0.{k + 1}/24", "dev", "eth0")
            for device in ("lo", "eth0"):
                ip("-n", name, "link", "set", device, "up")
            ip("-n", name, "route", "add", "224.0.0.0/4", "dev", "eth0")
        yield names
    finally:
        for name in (switch, *names):
            subprocess.run(["ip", "netns", "delete", name], check=False)


def as_a_robot(host):
    """Return a command's prefix, for ROS's default discovery and transports."""
    return ("ip", "netns", "exec", host, "env", "ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET")


def inside(host):
    # Without shared memory, which would bypass the network.
    return (*as_a_robot(host), "FASTDDS_BUILTIN_TRANSPORTS=UDPv4")
