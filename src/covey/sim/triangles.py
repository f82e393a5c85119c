"""Jiang et al.'s set-up: many triangles on open floor, driven by a law alone, with no filter."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from covey.control.drive import within_limits
from covey.control.leaderless.distance import arm_of, pull, to_steered_point, to_wheels
from covey.control.leaderless.imitator import Imitator
from covey.control.leaderless.picture import GLIMPSE, VIEW, glimpse_at, view_of
from covey.control.params import SETTINGS
from covey.control.plane import rotate
from covey.control.safe.sight import SIGHT, add_scan
from covey.control.scan import SCAN, take_scan
from covey.control.signals import OWN
from covey.jit import Array, Record, Records, compiled, layout, records
from covey.scenario.schema import Faults, Lidar
from covey.sim.mission import read_sensors
from covey.sim.simulator import Simulator

DT = 0.05
_EYE = layout(scans=int, scan=SCAN, sight=SIGHT, glimpse=GLIMPSE)


class Trials(NamedTuple):
    """Starts (runs, 3, 3), and each run's commanded heading and spacing."""

    starts: Array
    headings: Array
    spacings: Array


def draw_trials(random: np.random.Generator, count: int, radius: float, spacings: Array) -> Trials:
    """Draw poses in a disc, at least a third of its radius apart, as in the authors' code."""
    places = np.zeros((count, 3), complex)
    while (again := abs(places - np.roll(places, 1, 1)).min(1) < radius / 3).any():
        sizes, angles = random.random((2, again.sum(), 3))
        places[again] = radius * np.sqrt(sizes) * np.exp(1j * math.tau * angles)
    yaws, headings = random.uniform(0, math.tau, (count, 3)), random.uniform(0, math.tau, count)
    return Trials(
        np.dstack([places.real, places.imag, yaws]), headings, random.choice(spacings, count)
    )


class Triangles:
    """`views` and `expert` are what each robot sees now, and what the distance law would do."""

    def __init__(
        self, robot: Record, lidar: Lidar, trials: Trials, speed: float, plain: bool, seed: int
    ) -> None:
        self.trials, self._speed, self._plain, rows = trials, speed, plain, 3 * len(trials.starts)
        self._simulator = Simulator(robot, lidar, Faults(), len(trials.starts), 3, DT)
        for run, starts in enumerate(trials.starts):
            self._simulator.load(run, (), starts, seed + run)
        self._simulator.sense()
        self._settings = records(1, SETTINGS)
        self._settings[["robot", "range_min", "range_max"]][0] = (
            robot,
            lidar.range_min,
            lidar.range_max,
        )
        self._own, self._eyes = records(rows, OWN), records(rows, _EYE)
        self._own["beams"], self._own["angle_step"] = lidar.beams, math.tau / lidar.beams
        self.bases, self.views, self.time = self._simulator.bases, records(rows, VIEW), 0.0

    def look(self, headings: Array) -> Records:
        """Return each robot's `VIEW`."""
        read_sensors(self.bases.reshape(-1), self.time, self._own)
        ranges = self._simulator.ranges.reshape(len(self._own), -1)
        orders = headings, self.trials.spacings
        _look(self._settings, self._own, ranges, self._eyes, *orders, self._plain, self.views)
        return self.views

    def expert(self, headings: Array, gains: Array) -> Array:
        """Return the distance law's wheel speeds (rows, 2), as shares of the commanded speed."""
        wheels, orders = np.empty((*self.bases.shape, 2)), (headings, self.trials.spacings, gains)
        _expert(self._settings, self.bases, *orders, self._speed, wheels)
        return wheels.reshape(-1, 2)

    def step(self, wheels: Array) -> None:
        """Drive for one period."""
        commands = np.empty((len(wheels), 2))
        _commands(self._settings, self._speed * wheels.astype(float), commands)
        self._simulator.step(commands.reshape(-1, 3, 2))
        self.time += DT

    def errors(self) -> Array:
        """Return each pair's distance less the spacing (runs, 3), between the steered points."""
        bases, arm = self.bases, arm_of(self._settings["robot"][0])
        points = bases["x"] + 1j * bases["y"] + arm * np.exp(1j * bases["yaw"])
        return abs(points - np.roll(points, -1, 1)) - self.trials.spacings[:, None]

    def drive(
        self, law: Imitator | Array, seconds: float, turn: Callable[[float], float] = lambda _: 0.0
    ) -> dict[str, Array]:
        """Drive under an imitator, or the distance law with these gains. Return the history."""
        history = []
        for _ in range(round(seconds / DT)):
            headings, bases = self.trials.headings + turn(self.time), self.bases
            learned = isinstance(law, Imitator)
            wheels = law(self.look(headings)) if learned else self.expert(headings, law)  # type: ignore[operator,arg-type]
            off = np.angle(np.exp(1j * (bases["yaw"] - headings[:, None])))
            speeds = np.moveaxis(self._speed * wheels.reshape(-1, 3, 2), 2, 0)
            history.append(
                np.array(
                    [self.errors(), off, bases["x"], bases["y"], bases["clearance"], *speeds],
                    np.float32,
                )
            )
            self.step(wheels)
        names = "error", "heading_error", "x", "y", "clearance", "left", "right"
        return dict(zip(names, np.swapaxes(history, 0, 1), strict=True))


def judge(history: dict[str, Array], spacings: Array) -> dict[str, Array]:
    """Return each run's figures, by the paper's definitions over the last 20 s.

    Convergence is the last time that any pair is outside the 5% band.
    """
    relative, end = abs(history["error"]) / spacings[:, None], slice(-round(20 / DT), None)
    outside = relative.max(2) >= 0.05
    return {
        "worst_pair": relative[end].mean(0).max(1),
        "formation_error": relative[end].mean((0, 2)),
        "orientation_error": abs(history["heading_error"][end]).mean((0, 2)),
        "convergence": DT * (len(outside) - outside[::-1].argmax(0)) * outside.any(0),
        "touched": history["clearance"].min((0, 2)) <= 0,
    }


@compiled
def _look(
    all_settings: Records,
    owns: Records,
    ranges: Array,
    eyes: Records,
    headings: Array,
    spacings: Array,
    plain: bool,
    views: Records,
) -> None:
    settings = all_settings[0]
    for row in range(len(owns)):
        own, eye, pose = owns[row], eyes[row], owns[row].scan_pose
        if own.scans != eye.scans:
            eye.scans, eye.sight.newest = own.scans, 0
            take_scan(eye.scan, settings, own, ranges[row], (pose[0], pose[1], pose[2]))
            add_scan(eye.sight, eye.scan)
            glimpse_at(settings.robot, eye.sight, settings.range_max, plain, eye.glimpse)
        heading, spacing = headings[row // 3], spacings[row // 3]
        view_of(settings.robot, eye.glimpse, own.pose[2], heading, spacing, plain, views[row])


@compiled
def _expert(
    settings: Records,
    teams: Records,
    headings: Array,
    spacings: Array,
    gains: Array,
    speed: float,
    wheels: Array,
) -> None:
    robot = settings[0].robot
    for run in range(len(teams)):
        for i in range(3):
            me, (ux, uy) = teams[run, i], rotate(speed, 0.0, headings[run])
            for j in (i + 1, i + 2):
                other = teams[run, j % 3]
                dx, dy = rotate(robot.lidar_offset, 0.0, other.yaw)
                dx, dy = to_steered_point(
                    robot, me.yaw, headings[run], other.x + dx - me.x, other.y + dy - me.y
                )
                px, py = pull(gains[run], dx, dy, spacings[run])
                ux, uy = ux + px, uy + py
            v, w = to_wheels(robot, me.yaw, ux, uy)
            turn = w * robot.wheel_separation / 2
            wheels[run, i, 0], wheels[run, i, 1] = (v - turn) / speed, (v + turn) / speed


@compiled
def _commands(settings: Records, wheels: Array, commands: Array) -> None:
    robot = settings[0].robot
    for row in range(len(wheels)):
        left, right = wheels[row]
        v, w = within_limits(robot, (left + right) / 2, (right - left) / robot.wheel_separation)
        commands[row, 0], commands[row, 1] = v, w
