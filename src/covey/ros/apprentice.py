"""A trainer's side of a real robot: it hands out actors, and turns reports into transitions."""

import math
from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np
from std_msgs.msg import Float64MultiArray, UInt8MultiArray

from covey.jit import Records, records
from covey.learn.task import Step, earned, reward_weights
from covey.learn.training import Training
from covey.onboard.practice import EXPERIENCE
from covey.ros.inbox import Inbox
from covey.ros.messages import blob, unpack
from covey.ros.process import CoveyNode
from covey.ros.topics import BACKLOG, NEWEST
from covey.scenario.policy_file import encode_policy

_ACTOR_PERIOD = 5.0


class Apprentice:
    """The robot in the node's namespace, whose controller is practising."""

    def __init__(self, node: CoveyNode, training: Training) -> None:
        self._node, self._training, self._inbox = node, training, Inbox(node)
        self._weights, self._sent = reward_weights(training.plan.config), -math.inf
        self._waiting: deque[Records] = deque()
        self._actor = node.create_publisher(UInt8MultiArray, "actor", NEWEST)
        self._inbox.subscribe(Float64MultiArray, "experience", self._on_experience, BACKLOG)

    def _on_experience(self, message: Any) -> None:
        if unpack(message, report := records(1, EXPERIENCE)):
            self._waiting.append(report)

    def learn(self) -> bool:
        """Learn from the next step that the robot has taken, and return whether there was one."""
        peers, now = self._training.peers, self._node.now()
        if now > self._sent + _ACTOR_PERIOD and self._actor.get_subscription_count():
            actor = replace(peers.learners.export(), training={"spread": peers.spread})
            self._actor.publish(blob(encode_policy(actor, quick=True)))
            self._sent = now
        self._inbox.deliver()
        if len(self._waiting) < 2:
            return False
        report = self._waiting.popleft()
        arrived, crashed = report["arrived"] > 0, report["crashed"] > 0
        # A return must not run on across a pause or a lost message.
        ended = (report["ended"] > 0) | (self._waiting[0]["number"] != report["number"] + 1)
        facts = report[
            ["progress", "swerve", "throttle", "clearance", "overruled", "arrived", "crashed"]
        ][0].tolist()
        reward = np.array([earned(self._weights[0], *facts)])
        seen, reached = (report[key].astype(np.float32) for key in ("observation", "reached"))
        self._training.learn(seen, report["action"], Step(reached, reward, arrived, crashed, ended))
        return True

    def dismiss(self) -> None:
        """Tell the robot to stand still."""
        self._actor.publish(blob(b""))
