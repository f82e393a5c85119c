"""The one table of topics between Gazebo and ROS, for covey's bridge and for `ros_gz_bridge`."""

import json
from typing import NamedTuple

from covey.gazebo.world import obstacle_joints
from covey.scenario.fleet import Scenario

TO_ROS, TO_GAZEBO = "GZ_TO_ROS", "ROS_TO_GZ"


class Link(NamedTuple):
    """One bridged topic. The fields are named as `ros_gz_bridge` names them."""

    ros_topic_name: str
    gz_topic_name: str
    ros_type_name: str
    gz_type_name: str
    direction: str


def links(scenario: Scenario, seed: int, wheel_odometry: bool) -> list[Link]:
    """Return every topic that the fleet and the referee need."""
    table = [Link("/clock", "/clock", "rosgraph_msgs/msg/Clock", "gz.msgs.Clock", TO_ROS)]
    for name in scenario.names:
        for ros, gazebo, kind, gz_kind, direction in (
            ("scan", "scan", "sensor_msgs/msg/LaserScan", "LaserScan", TO_ROS),
            ("odom", "wheel_odom" if wheel_odometry else "truth", _ODOMETRY, "Odometry", TO_ROS),
            ("truth", "truth", _ODOMETRY, "Odometry", TO_ROS),
            ("touched", "touched", "std_msgs/msg/Bool", "Boolean", TO_ROS),
            ("cmd_vel", "cmd_vel", "geometry_msgs/msg/Twist", "Twist", TO_GAZEBO),
        ):
            table.append(
                Link(f"/{name}/{ros}", f"/{name}/{gazebo}", kind, f"gz.msgs.{gz_kind}", direction)
            )
    for topic in obstacle_joints(scenario, seed):
        table.append(Link(topic, topic, "std_msgs/msg/Float64", "gz.msgs.Double", TO_GAZEBO))
    return table


def bridge_config(table: list[Link]) -> str:
    """Return the text of `ros_gz_bridge`'s `config_file`. It reads JSON as YAML."""
    return json.dumps([link._asdict() for link in table], indent=2) + "\n"


_ODOMETRY = "nav_msgs/msg/Odometry"
