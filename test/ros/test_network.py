"""Each robot in its own network namespace, joined by a bridge that loses packets."""

import subprocess
import time

from hosts import inside
from lab import until
from support import SQUARE

COURSE = [{"circle": [1.4, 0.1, 0.2]}, {"box": [2.1, -1.35, 0.4, 0.4, 0.4]}]


def drop(host, percent):
    """Lose that share of what a host receives from the others."""
    address = f"10.77.0.{host.rpartition('-')[2]}"
    chance = f"numgen random mod 100 < {percent}" * (percent < 100)
    rule = f'iifname "eth0" ip saddr != {address} {chance} drop'
    chain = f"chain input {{ type filter hook input priority 0; {rule}; }}"
    rules = f"flush ruleset; table ip radio {{ {chain}; }}"
    subprocess.run(["ip", "netns", "exec", host, "nft", rules], check=True)


def test_the_fleet_arrives_through_loss_and_a_partition(hosts, lab):
    *robots, laptop = hosts
    board = lab.set_up(SQUARE, (4.4, 0), COURSE)
    for host, name in zip(robots, lab.names, strict=True):
        lab.bases("stamped", [name], inside(host))
        lab.up("--robot", name, prefix=inside(host))
    lab.start(inside(laptop))
    for host in hosts:
        drop(host, 30)
    until(lambda: board["x"][0] > 0.8, 120)
    for host in robots:
        drop(host, 100)
    time.sleep(5)
    assert not board["v"].any(), "a robot that is cut off stops"
    for host in robots:
        drop(host, 30)
    lab.wait_until_driving(slice(1, None))
    assert lab.covey("stop", prefix=inside(laptop)).returncode == 0
    assert lab.stands_still(1)
    lab.start(inside(laptop))
    assert lab.arrives()
