"""A controller's side of training: it takes actors from its trainer, and gives back experience."""

import math
import secrets
from typing import Any

from std_msgs.msg import Float64MultiArray, UInt8MultiArray

from covey.errors import InputError
from covey.jit import Records
from covey.onboard.pilot import Pilot
from covey.onboard.practice import Practice
from covey.ros.inbox import Inbox
from covey.ros.messages import pack
from covey.ros.process import CoveyNode
from covey.ros.topics import BACKLOG, NEWEST
from covey.scenario.fleet import Scenario
from covey.scenario.policy_file import decode_policy

# The robot stands still when its trainer has sent no actor for this long.
_ABANDONED = 30.0


class Practising:
    """Drives in place of the mission, through the tick's teleoperation input."""

    def __init__(self, node: CoveyNode, inbox: Inbox, scenario: Scenario, pilot: Pilot) -> None:
        if not (pilot.params.safe and pilot.params.settings["use_filter"][0]):
            raise InputError(f"{scenario.path}: practice needs the safe stack, with its filter")
        self._node, self._pilot, self._heard = node, pilot, -math.inf
        start = scenario.starts[pilot.index]
        self._practice = Practice(scenario.robot, start, secrets.randbits(32))
        self._experience = node.create_publisher(Float64MultiArray, "experience", BACKLOG)
        inbox.subscribe(UInt8MultiArray, "actor", self._on_actor, NEWEST)

    def _on_actor(self, message: Any) -> None:
        """Take a policy file's bytes. None at all mean that training is over."""
        practice, practice.actor = self._practice, None
        try:
            if message.data:
                actor = decode_policy(message.data.tobytes(), "actor")
                spread = actor.training.get("spread")
                practice.spread = spread if isinstance(spread, float) and 0 < spread < 10 else 0.0
                practice.actor, self._heard = actor, self._node.now()
        except InputError as error:
            self._node.get_logger().warning(f"dropped: {error}", throttle_duration_sec=10)

    def fill(self, now: float) -> None:
        """Bring the pilot's view up to `now`."""
        if now - self._heard > _ABANDONED:
            self._practice.actor = None
        own = self._pilot.sensed.own
        own["teleop"], own["teleop_age"] = self._practice.command, 0.0

    def follow(self, trace: Records) -> None:
        """Take in the tick that has just been sent to the wheels."""
        if (finished := self._practice.step(self._pilot.state[0], trace[0])) is not None:
            self._experience.publish(pack(finished))
