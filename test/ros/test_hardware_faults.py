"""Faults that users of real TurtleBot3s report, against stand-in bases."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hosts import as_a_robot
from lab import children, until
from support import SQUARE, write_scenario

ALONE, PAIR = SQUARE[:1], SQUARE[:2]


def switch(board, name, value=1):
    def throw():
        board[name][0] = value

    return throw


def shares_memory(pid):
    return "/dev/shm/fast" in Path(f"/proc/{pid}/maps").read_text()


@pytest.mark.parametrize("stack", ["safe", "paper"])
def test_a_dead_or_hung_node_stops_its_robot_within_half_a_second(hosts, lab, stack):
    # Discovery that is confined to localhost would force shared memory on every node.
    robot = as_a_robot(hosts[0])
    lab.set_up(ALONE, (50, 0))
    base = lab.bases("stamped", prefix=robot)
    up = lab.up("--autostart", "--stack", stack, prefix=robot)
    lab.wait_until_driving()
    assert shares_memory(base.pid)
    assert not any(shares_memory(children(up, node)[0]) for node in ("controller", "watchdog"))

    def send(node, number):
        return lambda: os.kill(children(up, node)[0], number)

    for node in ("controller", "watchdog"):
        assert lab.seconds_to_zero(send(node, signal.SIGSTOP)) < 0.5
        send(node, signal.SIGCONT)()
    assert lab.seconds_to_zero(send("controller", signal.SIGKILL)) < 0.5
    lab.start(robot)
    lab.wait_until_driving()
    began = time.monotonic()
    send("watchdog", signal.SIGKILL)()
    until(lambda: lab.board["zeroed_at"][0] > began, 5)
    assert lab.board["zeroed_at"][0] - began < 0.5


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_ending_covey_up_leaves_the_wheels_at_zero(lab, number):
    lab.set_up(ALONE, (50, 0))
    lab.bases()
    up = lab.up("--autostart")
    assert lab.seconds_to_zero(lambda: up.send_signal(number)) < 0.5


@pytest.mark.parametrize("stack", ["safe", "paper"])
def test_a_robot_stops_when_a_sense_or_its_battery_fails_and_says_why(lab, probe, stack):
    from diagnostic_msgs.msg import DiagnosticArray

    board = lab.set_up(ALONE, (50, 0))
    lab.bases()
    lab.up("--autostart", "--stack", stack)
    said = probe.collect(DiagnosticArray, "/diagnostics", 1)
    for name, value, words in (
        ("no_scan", 1, "no scans"),
        ("empty_scan", 1, "no scans"),
        ("no_odom", 1, "no pose"),
        ("voltage", 10.9, "battery low"),
    ):
        healthy = board[name][0]
        assert lab.seconds_to_zero(switch(board, name, value)) < 1
        probe.until(lambda words=words: said and words in said[-1].status[0].message, 5)
        board[name] = healthy
    lab.wait_until_driving()


def test_wild_and_reset_odometry_cause_no_lunge(lab, capfd):
    board = lab.set_up([(1, 2, 0.5)], (4, 2))
    lab.bases()
    lab.up("--autostart")
    for x, fault in ((1.5, "wild_odom"), (2.2, "reset_odom"), (3, "wild_odom")):
        until(lambda x=x: board["x"][0] > x, 180)
        board[fault] = 1
    assert lab.arrives(within=0.05)
    assert "odometry was reset" in capfd.readouterr().err


def test_a_restart_keeps_the_frame_and_waits_and_a_stop_stays_latched(lab):
    board = lab.set_up(PAIR, (3, 0))
    lab.bases()
    ups = [lab.up("--autostart", "--robot", "tb3_0")]
    until(lambda: board["commands"][0] > 100, 180)
    assert lab.stands_still(0.5), "its neighbour is not there yet"
    ups.append(lab.up("--autostart", "--robot", "tb3_1"))
    until(lambda: board["x"].min() > 0.8, 180)
    assert lab.covey("stop").returncode == 0
    assert lab.stands_still(0.5)

    for up in ups:
        lab.kill_everything_of(up)
    up, seen = lab.up("--autostart"), board["commands"].max()
    until(lambda: board["commands"].min() > seen + 120, 180)
    assert lab.stands_still(1)
    until(lambda: "stopped" in lab.covey("watch", "--seconds", 4).stdout)
    lab.start()
    assert lab.arrives(within=0.06)


def test_a_restarted_controller_waits_even_with_autostart(lab):
    board = lab.set_up(ALONE, (2.5, 0))
    lab.bases()
    up = lab.up("--autostart")
    until(lambda: board["x"][0] > 0.8, 180)
    os.kill(children(up, "controller")[0], signal.SIGKILL)
    until(lambda: "not started" in lab.covey("watch", "--seconds", 5).stdout, 180)
    assert lab.stands_still(1)
    assert board["x"][0] < 1.2
    lab.start()
    assert lab.arrives(within=0.05)


def test_a_robot_that_lost_its_frame_midway_does_not_autostart(lab):
    board = lab.set_up(PAIR, (9, 0))
    lab.bases()
    _, up = (lab.up("--autostart", "--robot", name) for name in lab.names)
    until(lambda: board["x"].min() > 0.9, 180)
    lab.end(up)
    lab.up("--autostart", "--fresh", "--robot", "tb3_1")
    x = board["x"][1]
    until(lambda: "not started" in lab.covey("watch", "--seconds", 5).stdout, 90)
    assert board["x"][1] == pytest.approx(x, abs=0.06)


def test_a_robot_carried_back_to_its_start_begins_again(lab):
    board = lab.set_up(ALONE, (2, 0), [{"box": [3, 0, 0.2, 9]}, {"box": [1, 1, 9, 0.2]}])
    lab.bases()
    up = lab.up("--autostart")
    assert lab.arrives()
    lab.end(up)
    for key, value in (("carried", 1), ("x", 0), ("y", 0), ("yaw", 0), ("carried", 0)):
        board[key] = value
        time.sleep(0.4)
    lab.up("--autostart")
    assert lab.arrives(within=0.05)


def test_conflicts_are_named_before_anything_moves(lab, probe):
    from geometry_msgs.msg import Twist

    board = lab.set_up(SQUARE[:3], (3, 0))
    other = write_scenario(lab.folder / "other.yaml", SQUARE[:3], (3, 1))
    probe.node.create_publisher(Twist, "/tb3_0/cmd_vel", 1)
    lab.bases()
    lab.up("--autostart", "--robot", "tb3_0")
    lab.up("--autostart", "--robot", "tb3_1", scenario=other)
    for _ in range(2):
        lab.up("--autostart", "--robot", "tb3_2")
    until(lambda: board["commands"].min() > 100, 180)
    for done in (lab.covey("check", "--live"), lab.covey("start")):
        lines = (done.stdout + done.stderr).replace("error: ", "")
        assert done.returncode == 1
        assert "tb3_0: a second publisher on cmd_vel (/probe)" in lines
        assert "tb3_1: a different scenario (not lab.yaml)" in lines
        assert "tb3_2: two robots have this name" in lines
    assert board["x"].tolist() == [0, 0, -1.25]


def test_check_live_names_each_fault_with_its_remedy(lab, probe):
    from geometry_msgs.msg import Twist
    from sensor_msgs.msg import LaserScan
    from std_msgs.msg import String

    from covey.ros.topics import LATCHED

    board = lab.set_up(SQUARE, (3, 0))
    board["voltage"][0], board["no_scan"][1] = 11.0, 1
    lab.bases("stamped", lab.names[:2])
    lab.up("--robot", "tb3_0", "--cmd-vel", "twist")
    probe.node.create_publisher(String, "/tb3_2/odom", 1)
    probe.node.create_subscription(Twist, "/tb3_2/cmd_vel", print, LATCHED)
    slow = probe.node.create_publisher(LaserScan, "/tb3_2/scan", 1)
    probe.node.create_timer(0.7, lambda: slow.publish(LaserScan(ranges=[1.0])))
    probe.until(lambda: board["alive"][0] and probe.node.count_publishers("/tb3_0/state"), 180)
    with ThreadPoolExecutor() as pool:
        checking = pool.submit(lab.covey, "check", "--live")
        probe.until(checking.done)
    assert checking.result().returncode == 1
    for line in (
        "tb3_0: error: battery low (11.0 V): charge it",
        "tb3_0: error: /tb3_0/cmd_vel type: the base wants geometry_msgs/msg/TwistStamped",
        "tb3_1: error: /tb3_1/scan is advertised but silent",
        "tb3_1: warning: no controller yet",
        "tb3_2: error: /tb3_2/odom has type std_msgs/msg/String",
        "tb3_2: warning: /tb3_2/scan rate is 1.",
        "tb3_2: error: /tb3_2/cmd_vel QoS",
        "tb3_3: error: /tb3_3/odom is missing",
        "tb3_3: error: no base listens on cmd_vel",
    ):
        assert line in checking.result().stdout


def test_torque_off_holds_the_robot_and_sounds_a_warning(lab, probe):
    pytest.importorskip("turtlebot3_msgs")
    from turtlebot3_msgs.msg import SensorState
    from turtlebot3_msgs.srv import Sound

    board, sounds, sensors = lab.set_up(ALONE, (50, 0)), [], SensorState(torque=True)
    publisher = probe.node.create_publisher(SensorState, "/tb3_0/sensor_state", 10)
    probe.node.create_timer(0.05, lambda: publisher.publish(sensors))

    def play(request, response):
        sounds.append(request.value)
        return response

    probe.node.create_service(Sound, "/tb3_0/sound", play)
    lab.bases()
    lab.up("--autostart")
    probe.until(lambda: board["v"][0] > 0.1, 180)
    sensors.torque = False
    probe.until(lambda: sounds and not board["v"][0], 10)
    with ThreadPoolExecutor() as pool:
        checking = pool.submit(lab.covey, "check", "--live")
        probe.until(checking.done)
    assert checking.result().stdout.count("tb3_0: error: torque is off") == 1
    sensors.torque = True
    probe.until(lambda: board["v"][0] > 0.1, 10)
    board["voltage"] = 10.9
    probe.until(lambda: len(sounds) == 2, 10)
    assert sounds == [3, 2]
