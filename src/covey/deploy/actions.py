"""Turns a list of nodes into `ros2 launch` actions. Only launch files import this."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction, Shutdown
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from covey.deploy.nodes import NodeSpec
from covey.errors import InputError


class Given(dict[str, str]):
    """The values of a launch file's arguments."""

    def path(self, name: str) -> Path | None:
        """Return an argument as a path, if it is not empty."""
        return Path(self[name]) if self[name] else None

    def flag(self, name: str) -> bool:
        """Return an argument that is true or false."""
        if self[name].lower() not in ("true", "false"):
            raise InputError(f"{name}: should be true or false, not {self[name]!r}")
        return self[name].lower() == "true"


def description(arguments: dict[str, tuple[str | None, str]], build: Callable[[Given], Any]) -> Any:
    """Declare `arguments`, each with its default and help, then start what `build` returns."""
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in arguments.items()
    ]
    start = OpaqueFunction(function=lambda context: build(Given(context.launch_configurations)))
    return LaunchDescription([*declared, start])


def include(package: str, file: str, arguments: dict[str, str]) -> Any:
    """Return an action that includes another package's launch file."""
    path = Path(get_package_share_directory(package), "launch", file)
    source = PythonLaunchDescriptionSource(str(path))
    return IncludeLaunchDescription(source, launch_arguments=arguments.items())


def node_actions(nodes: list[NodeSpec]) -> list[Any]:
    """Return an action that starts each node."""
    return [
        Node(
            package="covey",
            executable=node.executable,
            namespace=node.namespace,
            parameters=[
                {k: ParameterValue(v, value_type=type(v)) for k, v in node.parameters.items()}
            ],
            additional_env=node.environment,
            output="screen",
            respawn=node.respawn,
            respawn_delay=1.0,
            on_exit=Shutdown() if node.decisive else None,
        )
        for node in nodes
    ]
