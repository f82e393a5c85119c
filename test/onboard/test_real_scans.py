"""Recordings of a real LDS-01, with their dropouts and gaps, through the whole tick."""

import numpy as np
import pytest
from support import SHARED, needs_shared, scenario

from covey.control.signals import Reason
from covey.onboard.pilot import Pilot


@needs_shared
@pytest.mark.parametrize("name", ["wall_follower", "wall_follower_demo"])
def test_real_scans(policy, name):
    from rosbags.highlevel import AnyReader

    with AnyReader([SHARED / "data/scans" / f"{name}.bag"]) as reader:
        wanted = [connection for connection in reader.connections if connection.topic == "/scan"]
        scans = [
            (t * 1e-9, reader.deserialize(raw, c.msgtype)) for c, t, raw in reader.messages(wanted)
        ]
    pilot = Pilot(scenario([(0, 0, 0)], (5, 0)), "tb3_0", policy, "safe")
    own, arrived, stops = pilot.sensed.own, None, 0
    own["pose_age"] = 0
    for now in np.arange(scans[0][0], scans[-1][0], 0.05):
        while scans[0][0] <= now:
            arrived, scan = scans.pop(0)
            pilot.set_scan(scan.ranges)
            own["angle_min"], own["angle_step"] = scan.angle_min, scan.angle_increment
            own["scans"] += 1
        own["time"], own["scan_age"] = now, now - arrived
        command, trace = pilot.step()
        assert (abs(command) < (0.261, 1.821)).all()
        assert pilot.state["scan"]["nearest"][0] == scan.ranges[scan.ranges > 0].min()
        assert (trace["reason"][0] == Reason.NO_SCAN) == (now - arrived >= 0.6)
        if now - arrived >= 0.6:
            assert not command.any()
            stops += 1
    assert stops
