"""Turns a list of nodes into `ros2 launch` actions. Only launch files import this."""

from typing import Any

from launch.actions import Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from covey.deploy.nodes import NodeSpec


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
            on_exit=Shutdown() if node.decisive else None,
        )
        for node in nodes
    ]
