"""Building SDF. Text goes through ElementTree, so it stays text."""

from collections.abc import Iterable
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement


def _text(value: Any) -> str:
    if isinstance(value, tuple | list):
        return " ".join(map(_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value + 0.0:.9g}" if isinstance(value, float) else str(value)


def add(
    parent: Element, tag: str, attributes: dict[str, str] | None = None, /, **children: Any
) -> Element:
    """Add and return an element. A child given as a dict has children of its own."""
    element = SubElement(parent, tag, attributes or {})
    for name, value in children.items():
        if isinstance(value, dict):
            add(element, name, **value)
        else:
            add(element, name).text = _text(value)
    return element


def add_solid(
    link: Element,
    name: str,
    geometry: dict[str, Any],
    pose: Iterable[float],
    colour: tuple[float, ...],
    friction: float | None = None,
) -> None:
    """Add a shape both as a collision and as a visual, which is what a GPU lidar sees."""
    shape = {"pose": tuple(map(float, pose)), "geometry": geometry}
    collision = add(link, "collision", {"name": name}, **shape)
    if friction is not None:
        add(collision, "surface", friction={"ode": {"mu": friction, "mu2": friction}})
    material = {"ambient": (*colour, 1), "diffuse": (*colour, 1)}
    add(link, "visual", {"name": f"{name}_visual"}, **shape, material=material)


def add_inertia(link: Element, mass: float, radius: float, x: float = 0.0, z: float = 0.0) -> None:
    """Give a link the inertia of a ball."""
    moment = 0.4 * mass * radius**2
    inertia = {"ixx": moment, "iyy": moment, "izz": moment, "ixy": 0, "ixz": 0, "iyz": 0}
    add(link, "inertial", pose=(x, 0, z, 0, 0, 0), mass=mass, inertia=inertia)


def add_system(parent: Element, name: str, **settings: Any) -> Element:
    """Add one of Gazebo Sim's systems, such as `DiffDrive`."""
    words = "".join(f"-{letter.lower()}" if letter.isupper() else letter for letter in name)
    file = "gz-sim-touchplugin-system" if name == "TouchPlugin" else f"gz-sim{words}-system"
    return add(
        parent, "plugin", {"filename": file, "name": f"gz::sim::systems::{name}"}, **settings
    )


def add_ros_plugin(
    parent: Element, name: str, namespace: str, remap: str, **settings: Any
) -> Element:
    """Add one of Gazebo Classic's `gazebo_ros` plugins, such as `diff_drive`."""
    ros = {"namespace": f"/{namespace}"} | ({"remapping": remap} if remap else {})
    attributes = {"filename": f"libgazebo_ros_{name}.so", "name": name}
    return add(parent, "plugin", attributes, ros=ros, **settings)


def document(root: Element) -> str:
    """Return an element as the text of a file."""
    ElementTree.indent(root)
    return '<?xml version="1.0"?>\n' + ElementTree.tostring(root, "unicode") + "\n"
