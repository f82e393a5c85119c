"""Four stand-in bases, one of each lidar, with `covey up` and the operator's commands."""

import json
import re
import shutil
import time

import numpy as np
import pytest
from lab import until
from support import SQUARE, covey

from covey.report.recording import read_trajectory

COURSE = [{"circle": [1.4, 0.1, 0.2]}, {"box": [2.1, -1.35, 0.4, 0.4, 0.4]}]


@pytest.mark.parametrize(("kind", "clock"), [("twist", -3600), ("stamped", 3600)])
def test_the_fleet_drives_a_course_and_its_recording_reports_and_replays(lab, kind, clock):
    from rosbags.rosbag2 import Reader

    board, bags = lab.set_up(SQUARE, (4.4, 0), COURSE), lab.folder / "bags"
    board["clock"][1] = clock
    lab.bases(kind)
    up = lab.up("--record", bags)
    until(lambda: board["commands"].min() > 60, 180)
    checked = lab.covey("check", "--live")
    assert checked.returncode == 0, checked.stdout
    offset = re.search(r"tb3_1: warning: clock offset \((\S+) s\)", checked.stdout)[1]
    assert float(offset) == pytest.approx(clock, abs=3)
    assert board["x"].tolist() == [0, 0, -1.25, -1.25]
    lab.start()
    assert lab.arrives()
    assert lab.end(up) == 0

    assert covey("report", bags).returncode == 0
    assert json.loads((bags / "result.json").read_text())["outcome"] == "arrived"
    believed = read_trajectory(bags / "trajectory.csv", lab.names)
    assert believed["x"][-1] == pytest.approx(board["x"], abs=0.1)
    points = np.array(json.loads((bags / "scene.json").read_text())["bodies"][0]["edges"])
    assert (abs(np.hypot(points[:, 0] - 1.4, points[:, 1] - 0.1) - 0.2) < 0.05).sum() > 15
    assert covey("report", next(bags.glob("tb3_3-*")), "--out", lab.folder / "one").returncode == 0
    assert len(json.loads((lab.folder / "one/result.json").read_text())["notes"]) == 3
    replayed = covey("replay", bags)
    assert replayed.returncode == 0, replayed.stdout + replayed.stderr
    assert replayed.stdout.count(" 0 differ") == 4
    assert " 0 moving" not in replayed.stdout
    with Reader(next(bags.glob("tb3_2-*"))) as reader:
        assert sum(1 for _ in reader.messages()) == reader.message_count > 1000
        assert reader.topics["/tb3_2/scan"].msgtype == "sensor_msgs/msg/LaserScan"


def test_an_operator_watches_and_steers(lab, probe):
    from diagnostic_msgs.msg import DiagnosticArray
    from geometry_msgs.msg import PoseStamped, Twist
    from nav_msgs.msg import Path
    from std_msgs.msg import Float32, String
    from visualization_msgs.msg import MarkerArray

    from covey.ros.messages import set_pose, twist

    def send(kind, topic, message):
        publisher = probe.node.create_publisher(kind, topic, 1)
        probe.until(publisher.get_subscription_count)
        time.sleep(0.3)
        publisher.publish(message)
        return publisher

    def goal(x, y, frame="map"):
        message = PoseStamped()
        message.header.frame_id = frame
        set_pose(message.pose, x, y, 0)
        return message

    board = lab.set_up(SQUARE[:2], (30, 0), [{"box": [3.6, 0, 0.2, 9]}])
    lab.bases()
    up = lab.up("--autostart", "--monitor", "--record", lab.folder / "bags")
    lab.wait_until_driving()

    send(PoseStamped, "/goal_pose", goal(1.5, 0.5))
    lab.targets = np.array([[1.5, 0.5], [1.5, -0.75]])
    assert lab.arrives()
    send(PoseStamped, "/goal_pose", goal(-9, 0, "odom"))
    send(String, "/covey/formation", String(data="column 0.1"))
    send(String, "/covey/formation", String(data="column 0.9"))
    send(Path, "/covey/path", Path(poses=[goal(2, 0.8), goal(2.6, 0.8)]))
    lab.targets = np.array([[2.6, 0.8], [1.7, 0.8]])
    assert lab.arrives()

    keyboard = send(Twist, "/covey/teleop", twist(0.26, 0))
    timer = probe.node.create_timer(0.1, lambda: keyboard.publish(twist(0.26, 0)))
    probe.until(lambda: board["x"][0] > 3.2)
    markers = probe.collect(MarkerArray, "/covey/markers")
    diagnostics = probe.collect(DiagnosticArray, "/diagnostics")
    topics = ("formation_error", "formation_bound", "disturbance", "clearance")
    numbers = [probe.collect(Float32, f"/tb3_1/{topic}") for topic in topics]
    probe.until(lambda: len(markers) > 10 and all(numbers) and len(diagnostics) > 4)
    timer.cancel()
    assert board["least_clearance"].min() > 0.02
    error, bound, disturbance, clearance = (values[-1].data for values in numbers)
    assert error == pytest.approx(
        np.hypot(board["x"][0] - 0.9 - board["x"][1], board["y"][0] - board["y"][1]), abs=0.2
    )
    assert bound == pytest.approx(0.05 * (2 / 0.12 / 0.4) ** 0.5, abs=1e-3)
    assert disturbance < 0.05
    assert 0.3 < clearance < 1.2
    drawn = {(marker.ns, marker.id): marker for marker in markers[-1].markers}
    assert {group for group, _ in drawn} == {
        "bodies",
        "labels",
        "slots",
        "links",
        "trails",
        "scans",
    }
    assert drawn["bodies", 0].pose.position.x == pytest.approx(board["x"][0] - 0.064, abs=0.1)
    assert np.median([point.x for point in drawn["scans", 0].points]) == pytest.approx(3.5, abs=0.1)
    statuses = {status.hardware_id: status for array in diagnostics for status in array.status}
    leader = {pair.key: pair.value for pair in statuses["tb3_0"].values}
    assert (leader["mode"], leader["battery"]) == ("teleop", "12.2")
    assert float(leader["link_age"]) < 1
    table = lab.covey("watch", "--seconds", 4).stdout
    assert "teleop" in table
    assert "12.2" in table

    lab.kill_everything_of(up)
    cut = shutil.copytree(lab.folder / "bags", lab.folder / "cut")
    for file in cut.rglob("*.mcap"):
        file.write_bytes(file.read_bytes()[:-100])
    for bags in (lab.folder / "bags", cut):
        assert covey("report", bags).returncode == 0
        assert read_trajectory(bags / "trajectory.csv", lab.names)["x"][-1, 0] > 3.2
        assert covey("replay", bags).stdout.count(" 0 differ") == 2


def test_a_pose_topic_overrules_drifting_odometry_and_a_wrong_start(lab):
    board = lab.set_up([(0, 0.5, 0.3)], (2, 0))
    board["mocap"], board["odom_scale"] = 1, 0.12
    text = json.loads(lab.scenario.read_text()) | {"pose_topic": "/mocap/{name}"}
    text["robots"][0]["start"] = [5, 5, 2]
    lab.scenario.write_text(json.dumps(text))
    lab.bases()
    lab.up("--autostart")
    assert lab.arrives(within=0.04)
