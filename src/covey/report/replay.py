"""Plays a controller's recorded inputs through `tick` again."""

from dataclasses import dataclass
from pathlib import Path

from covey.control.policy import Policy
from covey.errors import InputError
from covey.onboard.description import Description, policy_digest
from covey.onboard.pilot import Pilot
from covey.report.bag import read_bag
from covey.scenario.yaml_file import validate_json


@dataclass
class Replay:
    """How one robot's commands compare with those recorded."""

    name: str
    ticks: int = 0
    moving: int = 0
    differing: int = 0


def replay(path: Path, policy: Policy) -> Replay:
    """Replay the MCAP file that one controller wrote."""
    pilot, result, command = None, Replay(""), None
    for name, topic, _, message in read_bag(path, "description", "inputs", "cmd_request"):
        if topic == "description":
            description = validate_json(message.data, Description, f"{path}: {name}")
            if description.policy != policy_digest(policy):
                raise InputError(f"{path}: recorded with another policy; name it with --policy")
            pilot, result = (
                Pilot(description.resolved(), name, policy, description.stack),
                Replay(name),
            )
        elif topic == "inputs" and pilot:
            try:
                pilot.restore(message.data)
            except (ValueError, IndexError) as error:
                raise InputError(f"{path}: /{name}/inputs: not those of this covey") from error
            command = pilot.step()[0]
        elif command is not None:
            recorded = message.linear.x, message.angular.z
            result.ticks += 1
            result.moving += any(recorded)
            result.differing += recorded != tuple(command)
            command = None
    if not result.ticks:
        raise InputError(f"{path}: holds no inputs; only a controller's own recording replays")
    return result
