"""An rviz configuration and an rqt perspective for a scenario's robots."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from covey.output import write_whole
from covey.scenario.fleet import Scenario

_PLOTS = (("formation_error", "formation_bound"), ("disturbance",), ("clearance",))


def rviz_config(scenario: Scenario) -> dict[str, Any]:
    """Return the markers and the goal tool, seen from above the mission."""
    places = np.vstack([scenario.starts[:, :2], scenario.waypoints])
    x, y = ((places.min(0) + places.max(0)) / 2).tolist()
    extent = float(np.ptp(places, axis=0).max()) + 6

    def plugin(kind: str, **keys: Any) -> dict[str, Any]:
        return {"Class": f"rviz_default_plugins/{kind}", **keys}

    def topic(name: str) -> dict[str, Any]:
        return {"Value": name, "Depth": 5, "Reliability Policy": "Reliable"}

    grid = plugin("Grid", Name="Grid", Enabled=True) | {"Plane Cell Count": 200}
    fleet = plugin("MarkerArray", Name="Fleet", Enabled=True, Topic=topic("/covey/markers"))
    explored = plugin("Map", Name="Map", Enabled=True, Topic=topic("/covey/map"))
    return {
        "Panels": [{"Class": "rviz_common/Displays", "Name": "Displays"}],
        "Visualization Manager": {
            "Class": "",
            "Global Options": {"Fixed Frame": "map", "Frame Rate": 20},
            "Displays": [grid, fleet, *[explored] * scenario.file.mission.explore],
            "Tools": [plugin("MoveCamera"), plugin("SetGoal", Topic=topic("/goal_pose"))],
            "Views": {
                "Current": plugin("TopDownOrtho", Name="Above", X=x, Y=y, Scale=800 / extent)
            },
        },
    }


def rqt_perspective(scenario: Scenario) -> dict[str, Any]:
    """Return plots of formation error with its bound, the disturbance estimate and clearance."""

    def group(keys: dict[str, Any], **groups: Any) -> dict[str, Any]:
        # rqt evaluates each repr. Robots' names are ROS names, so they stay text.
        values = {key: {"type": "repr", "repr": repr(value)} for key, value in keys.items()}
        return {"keys": values, "groups": groups}

    plots = {}
    for number, topics in enumerate(_PLOTS, 1):
        fields = [f"/{name}/{topic}/data" for topic in topics for name in scenario.names]
        plots[f"plugin__rqt_plot__Plot__{number}"] = group({}, plugin=group({"topics": fields}))
    running = {"running-plugins": {"rqt_plot/Plot": list(range(1, len(plots) + 1))}}
    return group({}, pluginmanager=group(running, **plots))


def write_displays(scenario: Scenario, folder: Path) -> tuple[Path, Path]:
    """Write both files, and return their paths. rviz reads JSON as YAML."""
    paths = folder / "covey.rviz", folder / "covey.perspective"
    for path, content in zip(
        paths, (rviz_config(scenario), rqt_perspective(scenario)), strict=True
    ):
        write_whole(path, json.dumps(content, indent=2))
    return paths
