"""A robot in SDF, from its profile, in boxes, cylinders and balls."""

import math
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from covey.gazebo.elements import add, add_inertia, add_ros_plugin, add_solid, add_system
from covey.jit import Record
from covey.scenario.schema import Lidar

POSE_RATE = 40
_DARK, _BLUE = (0.1, 0.1, 0.1), (0.0, 0.45, 0.7)
_GROUND_CLEARANCE, _TURRET_HEIGHT = 0.012, 0.05
# Kilograms for each square metre of body: 1.8 for a Waffle Pi.
_DENSITY = 25.0


@dataclass(frozen=True)
class Flavour:
    """Which Gazebo the files are for, and where a robot's `odom` comes from."""

    classic: bool = False
    wheel_odometry: bool = False


def add_robot(
    parent: Element,
    name: str,
    robot: Record,
    lidar: Lidar,
    pose: tuple[float, ...],
    flavour: Flavour,
) -> None:
    """Add a robot whose topics are under `/name`, with the middle of its axle at `pose`."""
    x, y, yaw = pose
    model = add(parent, "model", {"name": name}, pose=(x, y, 0, 0, 0, yaw))
    base = add(model, "link", {"name": "base"})
    _add_body(base, robot)
    _add_lidar(base, name, robot, lidar, flavour)
    radius, half = robot["wheel_radius"], robot["wheel_separation"] / 2
    tyre = {"cylinder": {"radius": radius, "length": 2 * (robot["wheel_side"] - half)}}
    for side, offset in (("left", half), ("right", -half)):
        wheel = add(model, "link", {"name": f"{side}_wheel"}, pose=(0, offset, radius, 0, 0, 0))
        add_inertia(wheel, 0.1, radius)
        add_solid(wheel, "tyre", tyre, (0, 0, 0, math.pi / 2, 0, 0), _DARK, 2.0)
        # A cylinder meets the floor at its rims, which changes the track. A ball does not.
        contact = wheel.find("collision/geometry")
        assert contact is not None
        contact.clear()
        add(contact, "sphere", radius=radius)
        joint = {"name": side, "type": "revolute"}
        add(model, "joint", joint, parent="base", child=f"{side}_wheel", axis={"xyz": (0, 1, 0)})
    drive = {"left_joint": "left", "right_joint": "right", "wheel_separation": 2 * half}
    if flavour.classic:
        _add_classic_plugins(model, name, robot, drive, flavour)
    else:
        _add_systems(model, base, name, robot, drive)


def _add_body(base: Element, robot: Record) -> None:
    length, width = robot["front"] - robot["back"], 2 * robot["side"]
    top = robot["lidar_height"] - _TURRET_HEIGHT / 2
    add_inertia(base, _DENSITY * length * width, 0.6 * width, 0.5 * robot["lidar_offset"], 0.04)
    body = {"box": {"size": (length, width, top - _GROUND_CLEARANCE)}}
    middle = (robot["front"] + robot["back"]) / 2
    add_solid(base, "body", body, (middle, 0, (top + _GROUND_CLEARANCE) / 2, 0, 0, 0), _BLUE)
    turret = {"cylinder": {"radius": robot["turret_radius"], "length": _TURRET_HEIGHT}}
    add_solid(
        base, "turret", turret, (robot["lidar_offset"], 0, robot["lidar_height"], 0, 0, 0), _DARK
    )
    caster = (robot["back"] + 0.02, 0, 0.01, 0, 0, 0)
    add_solid(base, "caster", {"sphere": {"radius": 0.01}}, caster, _DARK, 0.0)


def _add_lidar(base: Element, name: str, robot: Record, lidar: Lidar, flavour: Flavour) -> None:
    kind = "ray" if flavour.classic else "gpu_lidar"
    pose = (robot["lidar_offset"], 0, robot["lidar_height"], 0, 0, 0)
    attributes = {"name": "lidar", "type": kind}
    sensor = add(base, "sensor", attributes, pose=pose, always_on=True, update_rate=lidar.rate)
    last = math.tau * (1 - 1 / lidar.beams)
    add(
        sensor,
        "ray" if flavour.classic else "lidar",
        scan={"horizontal": {"samples": lidar.beams, "min_angle": 0, "max_angle": last}},
        range={"min": max(lidar.range_min, robot["turret_radius"] + 0.01), "max": lidar.range_max},
        noise={"type": "gaussian", "mean": 0, "stddev": lidar.noise},
    )
    if flavour.classic:
        add_ros_plugin(
            sensor, "ray_sensor", name, "~/out:=scan", output_type="sensor_msgs/LaserScan"
        )
    else:
        add(sensor, "topic").text = f"/{name}/scan"


def _add_systems(
    model: Element, base: Element, name: str, robot: Record, drive: dict[str, object]
) -> None:
    add_system(
        model,
        "DiffDrive",
        **drive,
        wheel_radius=robot["wheel_radius"],
        max_linear_velocity=robot["wheel_speed"],
        min_linear_velocity=-robot["wheel_speed"],
        max_linear_acceleration=robot["acceleration"],
        min_linear_acceleration=-robot["acceleration"],
        max_angular_acceleration=2 * robot["acceleration"] / robot["wheel_separation"],
        min_angular_acceleration=-2 * robot["acceleration"] / robot["wheel_separation"],
        topic=f"/{name}/cmd_vel",
        odom_topic=f"/{name}/wheel_odom",
        odom_publish_frequency=POSE_RATE,
    )
    add_system(
        model, "OdometryPublisher", odom_topic=f"/{name}/truth", odom_publish_frequency=POSE_RATE
    )
    add(base, "sensor", {"name": "bumper", "type": "contact"}, contact={"collision": "body"})
    # The scoped name of every collision holds this word.
    add_system(model, "TouchPlugin", target="collision", namespace=name, time=0.001, enabled=True)


def _add_classic_plugins(
    model: Element, name: str, robot: Record, drive: dict[str, object], flavour: Flavour
) -> None:
    add_ros_plugin(
        model,
        "diff_drive",
        name,
        "",
        **drive,
        wheel_diameter=2 * robot["wheel_radius"],
        max_wheel_torque=20,
        max_wheel_acceleration=robot["acceleration"],
        update_rate=POSE_RATE,
        publish_odom=True,
        robot_base_frame="base",
        odometry_source=0 if flavour.wheel_odometry else 1,
    )
    add_ros_plugin(model, "p3d", name, "odom:=truth", body_name="base", update_rate=POSE_RATE)
