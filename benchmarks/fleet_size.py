"""The cost of a robot as the fleet grows: python benchmarks/fleet_size.py."""

import time

import numpy as np

from covey.control.shapes import shape_offsets
from covey.control.signals import MESSAGE
from covey.scenario.fleet import load_scenario
from covey.scenario.policy_file import load_policy
from covey.sim.mission import Mission


def mission_of(count: int) -> Mission:
    """Return a square that drives 10 m through a grid of posts as wide as itself."""
    starts = shape_offsets("square", count, 1.25)
    robots = [{"name": f"tb3_{k}", "start": [x, y, 0]} for k, (x, y) in enumerate(starts.tolist())]
    rows = np.arange(0.4, starts[:, 1].min() - 1, -2.3).tolist()
    posts = [{"circle": [x, y - x / 5, 0.2]} for x in (2.5, 5.0) for y in rows]
    changes = f"robots={robots}", f"world={{obstacles: {posts}}}", "mission={waypoints: [[20, 0]]}"
    return Mission(load_scenario("clutter", changes), load_policy(), "safe", 0)


if __name__ == "__main__":
    mission_of(2).step()
    for count in (10, 30, 100):
        mission, began = mission_of(count), time.process_time()
        result = mission.run().result
        seconds = count * result["time"]
        cost, heard = (
            (time.process_time() - began) / seconds,
            mission.stage.radio.delivered / seconds,
        )
        print(
            f"{count} robots: {result['outcome']} in {result['time']:.0f} s; a robot's second takes "
            f"{1000 * cost:.2f} ms, and it hears {heard * MESSAGE.itemsize / 1000:.0f} kB"
        )
