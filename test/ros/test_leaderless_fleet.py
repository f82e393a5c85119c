import numpy as np
from support import covey

from covey.report.recording import read_trajectory

NAMES = ["tb3_0", "tb3_1", "tb3_2"]


def test_the_learned_law_holds_a_triangle_and_listens_to_no_other_robot(lab, probe, tmp_path):
    run = lab.spawn(
        "-m", "covey", "run", "triangle", "--backend", "ros", "--speed", 9, "--out", tmp_path
    )
    probe.until(
        lambda: (
            probe.node.count_publishers("/tb3_1/trace")
            and probe.node.count_subscribers("/tb3_1/scan") > 1
        ),
        200,
    )

    def topics():
        if ("controller", "/tb3_1") not in probe.node.get_node_names_and_namespaces():
            return []
        return [
            name
            for name, _ in probe.node.get_subscriber_names_and_types_by_node("controller", "/tb3_1")
        ]

    probe.until(lambda: "/covey/order" in topics())
    assert "/tb3_1/scan" in topics()
    assert not [name for name in topics() if "tb3_0" in name or "tb3_2" in name]
    assert run.wait(300) == 0
    track = read_trajectory(tmp_path / "trajectory.csv", NAMES)
    points = (track["x"] + 1j * track["y"])[-300:]
    assert abs(abs(points - np.roll(points, 1, 1)) - 1).max() < 0.06
    assert covey("report", tmp_path).returncode == 0
