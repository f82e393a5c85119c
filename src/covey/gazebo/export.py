"""The files that a standard Gazebo installation needs, and those that ship with covey."""

from pathlib import Path
from xml.etree.ElementTree import Element

from covey.assets import share, shipped
from covey.gazebo.elements import add, document
from covey.gazebo.links import bridge_config, links
from covey.gazebo.robot import Flavour, add_robot
from covey.gazebo.world import WorldFile, write_world
from covey.output import write_whole
from covey.scenario.fleet import Scenario, load_scenario
from covey.scenario.profiles import load_profile
from covey.scenario.schema import Lidar

# gazebo_ros publishes /clock at 10 Hz by default, which is slower than the controllers tick.
_CLASSIC_PARAMETERS = "gazebo:\n  ros__parameters:\n    publish_rate: 100.0\n"


def export(
    scenario: Scenario, seed: int, speed: float, flavour: Flavour, folder: Path
) -> tuple[WorldFile, Path]:
    """Write the world, and the configuration of `ros_gz_bridge` or of `gazebo_ros`."""
    world = write_world(scenario, seed, speed, flavour, folder / "world.sdf")
    if flavour.classic:
        path, text = folder / "gazebo_ros.yaml", _CLASSIC_PARAMETERS
    else:
        path, text = (
            folder / "bridge.yaml",
            bridge_config(links(scenario, seed, flavour.wheel_odometry)),
        )
    write_whole(path, text)
    return world, path


def write_shipped(root: Path) -> None:
    """Write `worlds/` and the robots in `models/` under `root`."""
    (root / "worlds").mkdir(exist_ok=True)
    for name in shipped("scenarios"):
        if name.startswith("paper"):
            write_world(load_scenario(name), 0, 1.0, Flavour(), root / "worlds" / f"{name}.sdf")
    for name in shipped("robots"):
        folder = root / "models" / name
        folder.mkdir(parents=True, exist_ok=True)
        model, config = Element("sdf", version="1.7"), Element("model")
        add_robot(model, name, load_profile(name), Lidar(), (0, 0, 0), Flavour())
        add(config, "name").text = name
        add(config, "sdf", {"version": "1.7"}).text = "model.sdf"
        write_whole(folder / "model.sdf", document(model))
        write_whole(folder / "model.config", document(config))


if __name__ == "__main__":
    write_shipped(share())
