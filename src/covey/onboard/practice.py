"""A real robot gathering experience: it drives to one nearby goal after another, behind its filter.

Nothing here learns. It runs the newest actor that it was given, so no trainer can delay a command.
"""

import math

import numpy as np

from covey.control.drive import within_limits
from covey.control.formation import steer
from covey.control.observation import SIZE, begin
from covey.control.policy import GOAL_RADIUS, PATIENCE, Policy, to_command, wander
from covey.control.scan import observe_scan
from covey.control.signals import Mode, Reason
from covey.jit import Array, Record, Records, layout, records

# Goals are within this distance of the robot's start, and beyond `_FENCE` it is steered back.
REACH, _FENCE = 2.5, 3.0
_ROOM, _PLACES = 0.3, 256
# Being held back by the filter for this long counts as the crash that it would have been.
_PINNED = 1.0
_BACK_OFF, _RECOVERY = 1.0, 3.5
_OVERRULED = (Reason.OBSTACLE, Reason.TEAMMATE, Reason.MOVER, Reason.BRAKING)

EXPERIENCE = layout(
    number=float,  # consecutive, unless something came between two steps
    observation=(float, SIZE),
    action=(float, 2),
    reached=(float, SIZE),
    progress=float,
    swerve=float,
    throttle=float,
    clearance=float,
    overruled=float,  # the share of ticks in which the filter changed the command
    arrived=float,
    crashed=float,
    ended=float,
)


class Practice:
    """Call `step` after each tick, and feed `command` to the next as teleoperation."""

    def __init__(self, robot: Record, start: Array, seed: int) -> None:
        self.actor: Policy | None = None
        self.spread, self.command = 0.0, (0.0, 0.0)
        self._robot, self._home, self._random = robot, start[:2], np.random.default_rng(seed)
        self._places, self._goal = start[None, :2], start[:2]
        self._noise, self._pending = np.zeros((1, 2)), records(1, EXPERIENCE)
        self._acted = self._began = self._recovering_since = -math.inf
        self._overruled: list[bool] = []
        self._distance = self._pinned = 0.0
        self._under_way = False

    def step(self, state: Record, trace: Record) -> Records | None:
        """Take the tick's `STATE` and `TRACE`. Return an `EXPERIENCE` when one is complete."""
        now = float(state["time"])
        if self.actor is None or trace["mode"] != Mode.TELEOP:
            self.command, self._under_way = (0.0, 0.0), False
            return None
        self._overruled.append(trace["reason"] in _OVERRULED)
        if now < self._acted + self.actor.period - state["dt"] / 2:
            return None
        position, finished = np.array([state["x"], state["y"]]), None
        strayed = math.dist(position, self._home) > _FENCE
        if self._under_way:
            finished = self._finish(state, position, strayed)
            self._under_way = not finished["ended"][0]
        crashed = finished is not None and finished["crashed"][0]
        if crashed or (strayed and now > self._recovering_since + _RECOVERY):
            self._recovering_since = now
            visible = self._free_points(state["scan"])
            self._goal = visible[np.linalg.norm(visible - self._home, axis=1).argmin()]
        self._acted, self._overruled = now, []
        if now <= self._recovering_since + _RECOVERY:
            self._recover(state, self._goal - position)
        else:
            if not self._under_way:
                self._begin(state, position)
            self._act(state, position, self.actor)
        return finished

    def _observe(self, state: Record, position: Array) -> Array:
        observation, yaw = np.empty(SIZE, np.float32), state["yaw"]
        dx, dy = self._goal - position
        begin(observation, dx, dy, yaw, max(self.command[0], 0.0), self.command[1])
        lidar = position + self._robot["lidar_offset"] * np.array([math.cos(yaw), math.sin(yaw)])
        observe_scan(observation, state["scan"], lidar[0], lidar[1], yaw)
        return observation

    def _free_points(self, scan: Record) -> Array:
        """Return points that a scan shows to have room, and the lidar's own."""
        beams = self._random.integers(len(scan["ranges"]), size=64)
        angles = scan["yaw"] + beams * math.tau / len(scan["ranges"])
        # No return may be a dropout, so such a beam is only as long as its neighbours.
        around = scan["ranges"][(beams[:, None] + range(-2, 3)) % len(scan["ranges"])]
        lengths = np.where(around > 0, around, REACH).min(1) * self._random.random(64) ** 0.5
        centre = np.array([scan["x"], scan["y"]])
        points = centre + lengths[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        hits = np.column_stack([scan["xs"], scan["ys"]])[scan["ranges"] > 0]
        room = np.linalg.norm(points[:, None] - hits, axis=2).min(1, initial=math.inf)
        return np.vstack([points[room > _ROOM], centre])

    def _begin(self, state: Record, position: Array) -> None:
        """Choose a goal among places seen before, so that some lie behind obstacles."""
        points = self._free_points(state["scan"])
        points = points[np.linalg.norm(points - self._home, axis=1) < REACH]
        self._places = self._random.permutation(np.vstack([self._places, points]))[:_PLACES]
        self._goal = self._places[np.argmax(np.linalg.norm(self._places - position, axis=1) > 0.6)]
        self._began, self._pinned, self._under_way = float(state["time"]), 0.0, True
        self._pending["number"] += 1

    def _act(self, state: Record, position: Array, actor: Policy) -> None:
        observation, pending = self._observe(state, position), self._pending[0]
        self._noise = wander(self._noise, self._random)
        action = (actor.actions(observation[None]) + self.spread * self._noise).clip(-1, 1)
        v, w = within_limits(self._robot, *to_command(action, actor.max_speed, actor.max_turn)[0])
        pending["observation"], pending["action"] = observation, action[0]
        pending["number"], pending["swerve"] = pending["number"] + 1, w - self.command[1]
        pending["throttle"] = v / actor.max_speed
        self.command, self._distance = (v, w), math.dist(position, self._goal)

    def _finish(self, state: Record, position: Array, strayed: bool) -> Records:
        finished, distance = self._pending.copy(), math.dist(position, self._goal)
        overruled, now = float(np.mean(self._overruled)), state["time"]
        held = overruled > 0.5 and abs(state["v"]) < 0.3 * self.command[0]
        self._pinned = (self._pinned + now - self._acted) * held
        crashed, arrived = self._pinned >= _PINNED, distance < GOAL_RADIUS
        finished["reached"] = self._observe(state, position)
        finished["progress"], finished["overruled"] = self._distance - distance, overruled
        finished["clearance"] = state["scan"]["clearance"]
        finished["arrived"], finished["crashed"] = arrived, crashed and not arrived
        finished["ended"] = arrived or crashed or strayed or now - self._began > PATIENCE
        return finished

    def _recover(self, state: Record, way: Array) -> None:
        """Back off, then head for open floor. None of this is experience."""
        self._under_way = False
        if state["time"] < self._recovering_since + _BACK_OFF and self._pinned >= _PINNED:
            self.command = (-0.1, 0.0)
        else:
            vx, vy = 0.15 * way / max(float(np.linalg.norm(way)), 0.2)
            self.command = steer(self._robot, state["yaw"], vx, vy, False)
