"""Exploration of buildings: python benchmarks/exploration.py DATA.

DATA holds Nav2's maps in maps/, and ROBOTIS's turtlebot3_gazebo in turtlebot3_worlds/jazzy/.
"""

import json
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from inputs import offices

from covey.scenario.fleet import load_scenario
from covey.scenario.policy_file import load_policy
from covey.sim.mission import Mission

FLEETS = {"one": (1, True), "four, split": (4, True), "four, in formation": (4, False)}
FURNITURE = ["mailbox", "table_marble", "trash_can", "cafe_table", "fuel.gazebosim.org"]

Case = tuple[str, dict[str, Any], tuple[float, float], str]


def cases(data: Path) -> Iterator[Case]:
    """Give the name, world, leader's start and fleet of each run."""
    depot, sandbox, warehouse = (
        {"file": str(data / f"maps/{name}.yaml")} for name in ("depot", "tb3_sandbox", "warehouse")
    )
    house = {
        "file": str(data / "turtlebot3_worlds/jazzy/worlds/turtlebot3_house.world"),
        "skip": FURNITURE,
    }
    for fleet in FLEETS:
        for start in ((3, 7), (12, 4), (27.5, 8.5)):
            yield "depot", depot, start, fleet
    for fleet in list(FLEETS)[1:]:
        yield "sandbox", sandbox, (0.55, 0.55), fleet
        yield "warehouse", warehouse, (4.35, 22.59), fleet
        yield "house", house, (-2.5, 2.5), fleet
        for seed in range(3):
            yield f"offices {seed}", {"obstacles": offices(seed)}, (3, 3), fleet


def explore(case: Case) -> str:
    """Run one, and say how it went."""
    name, world, (x, y), fleet = case
    count, split = FLEETS[fleet]
    mission = {"explore": True, "split": split, "timeout": 7200}
    if name == "house":  # Its front door is open.
        mission["bounds"] = [-7.6, -5.4, 7.6, 5.4]
    keys = {
        "robots": [{"name": f"r{k}", "start": [x - k // 2, y - k % 2, 0]} for k in range(count)],
        "formation": {"shape": "square", "spacing": 1},
        "mission": mission,
        "world": world,
    }
    scenario = load_scenario("rooms", [f"{key}={json.dumps(value)}" for key, value in keys.items()])
    result = Mission(scenario, load_policy(), "safe", 900_000).run().result
    figures = {key: result[key] for key in ("outcome", "contacts", "coverage", "time_to_95")}
    return f"{name} from ({x}, {y}), {fleet}: {figures}"


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        for line in pool.map(explore, cases(Path(sys.argv[1]).resolve())):
            print(line, flush=True)
