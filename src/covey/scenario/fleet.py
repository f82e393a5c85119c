"""A scenario, checked and worked out as far as it can be without reading its world."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from covey.assets import find, share
from covey.control.course import leg_headings, set_course
from covey.control.explore.tiles import SIDE
from covey.control.gains import Design, switching_gain
from covey.control.graph import nearest_links
from covey.control.leaderless.imitator import Imitator
from covey.control.params import LAWS, SETTINGS, STACKS, Params
from covey.control.policy import Actor
from covey.control.safe.memory import CELL
from covey.control.shapes import DEFAULT_SPACING
from covey.errors import InputError, suggest
from covey.jit import Array, Record, Records, records
from covey.output import MAP_FILES
from covey.scenario.checks import WIDEST_BOUNDS, check
from covey.scenario.imitator_file import load_imitator
from covey.scenario.profiles import load_profile
from covey.scenario.schema import ScenarioFile
from covey.scenario.shape import index_of, shape_of
from covey.scenario.yaml_file import changed, read_model

# Followers need speed in hand to regain their slots; less if the leader waits for them.
_CRUISE_SHARE = {"paper": 0.75, "safe": 0.9}
RADIO_NEIGHBOURS = 8
_SWITCHING_LIMIT = 0.3
# Jiang et al.'s K of 0.4, for their 0.7 m/s.
_GAIN_PER_SPEED = 0.4 / 0.7


@dataclass(frozen=True)
class Scenario:
    """A fleet and its mission. `file` holds the keys as written."""

    path: Path
    file: ScenarioFile
    robot: Record
    names: tuple[str, ...]
    starts: Array  # (robots, 3)
    offsets: Array  # (robots, 2), before turning
    headings: Array  # (waypoints,): how far the shape is turned on each leg
    linked: Array  # (robots, robots)

    @property
    def waypoints(self) -> Array:
        """The leader's, (legs, 2). An exploring fleet has one: its home."""
        return _waypoints(self.file)

    @property
    def design(self) -> Design:
        """The gains on this graph."""
        gains, eta = self.file.formation.gains, self.file.formation.gains.eta
        if eta is None:
            # Every robot is given the same h, so any Lipschitz bound holds for it. The paper's
            # would make the switching gain grow with the fleet, until no control rate is stable.
            eta = min(0.01, _SWITCHING_LIMIT / max(switching_gain(0, 1, self.offsets), 1e-9))
        w_bar, rate = switching_gain(gains.w, eta, self.offsets), self.file.control.rate
        return Design(self.linked, gains.k, gains.gamma, gains.iota, eta, w_bar, rate)

    @cached_property
    def hears(self) -> Array:
        """Which robots receive each other's messages, (robots, robots)."""
        links, count = self.file.radio.links, len(self.names)
        if self.file.formation.law == "learned":
            return np.zeros((count, count), bool)
        if links == "graph":
            return self.linked
        if links == "all" or count <= RADIO_NEIGHBOURS + 1:
            return ~np.eye(count, dtype=bool)
        # A star needs no links of its own, since news of the leader is passed along.
        needed = self.linked & (self.linked[1:, 1:].any())
        return nearest_links(self.offsets, RADIO_NEIGHBOURS) | needed

    @property
    def bounds(self) -> Array:
        """What an exploring fleet is to see: west, south, east, north."""
        around = np.tile(self.starts[0, :2], 2) + np.repeat([-0.5, 0.5], 2) * WIDEST_BOUNDS
        return np.array(self.file.mission.bounds or around)

    @property
    def chart_corner(self) -> Array:
        """Where the fleet's chart begins."""
        return (np.rint((self.bounds[:2] + self.bounds[2:]) / 2 / CELL) - SIDE // 2) * CELL

    @property
    def follows_a_leader(self) -> bool:
        """Whether the IEC law, with its gains and bounds, applies."""
        return len(self.names) > 1 and self.file.formation.law == "iec"

    @property
    def outputs(self) -> tuple[str, ...]:
        """The files that a run writes, beside the usual ones."""
        return MAP_FILES * self.file.mission.explore

    @property
    def drifts(self) -> bool:
        """Whether the built-in simulator gives poses as odometry would, rather than exactly."""
        return bool(self.file.faults.odometry_distance or self.file.faults.odometry_yaw)

    @property
    def least_spacing(self) -> float:
        """How far apart two robots must be for both to turn on the spot."""
        return 2 * math.hypot(max(-self.robot["back"], self.robot["front"]), self.robot["side"])

    @property
    def fingerprint(self) -> int:
        """A number that differs if anything differs that the controllers read."""
        keys = self.file.model_dump_json(exclude={"world", "faults", "model"})
        return zlib.crc32(keys.encode() + self.robot.tobytes())

    @property
    def ticks_per_message(self) -> int:
        """How often a robot sends its state."""
        return max(round(self.file.control.rate / self.file.radio.rate), 1)

    def pose_topic(self, name: str) -> str:
        """Return the full name of a robot's outside source of poses, or nothing."""
        topic = (self.file.pose_topic or "").replace("{name}", name)
        return f"/{name}/{topic}" if topic and not topic.startswith("/") else topic

    def params(self, actor: Actor, stack: str) -> Params:
        """Return what the controllers are told."""
        if stack not in STACKS:
            raise InputError(f"stack: unknown stack {stack!r}; {suggest(stack, [*STACKS])}")
        if self.file.mission.explore and (stack != "safe" or "memory" in self.file.control.without):
            raise InputError(f"{self.path}: mission.explore: needs the safe stack, with its memory")
        settings = self.settings(stack)
        if self.file.formation.law != "iec" and stack != "safe":
            raise InputError(
                f"{self.path}: formation.law: {self.file.formation.law} needs the safe stack"
            )
        imitator = self.imitator() if self.file.formation.law == "learned" else None
        settings["actor_period"], settings["plain"] = (
            actor.period,
            bool(imitator and imitator.plain),
        )
        return Params(settings, actor, stack == "safe", imitator)

    @property
    def imitator_path(self) -> Path:
        """Where the learned law's weights are."""
        if self.file.formation.policy:
            return self.path.parent / self.file.formation.policy
        return share() / "models" / f"formation_{Path(self.file.model).name}.npz"

    def imitator(self) -> Imitator:
        """Return the learned law, if it can hold this shape."""
        if not (self.file.formation.policy or self.imitator_path.exists()):
            raise InputError(f"{self.path}: formation.policy: none ships for this model; train one")
        imitator = load_imitator(self.imitator_path)
        sides = np.linalg.norm(self.offsets - np.roll(self.offsets, 1, 0), axis=1)
        least, most = imitator.spacings
        if np.ptp(sides) > 0.02 or not least - 0.02 < sides[0] < most + 0.02:
            raise InputError(
                f"{self.path}: formation: learned holds equal sides of {least:g} to {most:g} m"
            )
        return imitator

    def settings(self, stack: str = "safe") -> Records:
        """Return an array of one `SETTINGS`."""
        file, count, formation = self.file, len(self.names), self.file.formation
        top_speed = self.robot["max_speed"]
        together = count > 1 and not file.mission.split
        pace = _CRUISE_SHARE[stack] if formation.law == "iec" else 0.75
        values = {
            "robot": self.robot,
            "period": 1 / file.control.rate,
            "range_min": file.lidar.range_min,
            "range_max": file.lidar.range_max,
            "avoid_within": file.control.avoid_within,
            "cruise": file.mission.speed or top_speed * (pace if together else 1),
            "tolerance": file.mission.tolerance,
            "robots": count,
            "law": LAWS.index(formation.law),
            "gain": formation.gain or _GAIN_PER_SPEED * top_speed,
            "keyframes": len(file.mission.velocity),
            "circle": (formation.spacing or DEFAULT_SPACING) * (formation.shape == "circle"),
            "ticks_per_message": self.ticks_per_message,
            "relays": self.hears.sum() < count * (count - 1),
            "explores": file.mission.explore,
            "splits": file.mission.split,
            "returns": file.mission.return_home,
            "bounds": self.bounds,
            "chart": self.chart_corner,
            "turns": file.formation.frame == "route",
        } | {name: getattr(self.design, name) for name in ("k", "gamma", "iota", "w_bar")}
        for part in ("filter", "memory", "actor", "estimator", "correction"):
            values[f"use_{part}"] = part not in file.control.without
        settings = records(1, SETTINGS)
        for name, value in values.items():
            settings[name] = value
        settings["offsets"][0, :count] = self.offsets
        settings["starts"][0, :count] = self.starts
        settings["velocities"][0, : len(file.mission.velocity)] = np.reshape(
            file.mission.velocity, (-1, 3)
        )
        settings["linked"][0, :count, :count] = self.linked
        set_course(settings, file.robots[0].start, self.waypoints)
        return settings


def load_scenario(name: str | Path, changes: Sequence[str] = ()) -> Scenario:
    """Read and check a scenario: a path or a shipped one's name, with any `key=value` changes."""
    path = find("scenarios", name)
    file = read_model(path, ScenarioFile)
    return resolve(changed(file, changes) if changes else file, path)


def resolve(file: ScenarioFile, path: Path, robot: Record = None) -> Scenario:
    """Work out and check the scenario `file`, whose relative paths start at `path`."""
    robot = load_profile(file.model, path) if robot is None else robot
    starts = np.array([member.start for member in file.robots])
    headings = leg_headings(starts[0], _waypoints(file), file.formation.frame == "route")
    try:
        names = _names(file)
        offsets, linked = shape_of(file, names, starts, headings[0])
        scenario = Scenario(path, file, robot, names, starts, offsets, headings, linked)
        check(scenario)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return scenario


def _waypoints(file: ScenarioFile) -> Array:
    return np.array(file.mission.waypoints or [file.robots[0].start[:2]])


def _names(file: ScenarioFile) -> tuple[str, ...]:
    names = tuple(member.name for member in file.robots)
    for k, name in enumerate(names):
        if name in names[:k]:
            raise InputError(f"robots[{k}].name: {name!r} is used twice")
    for name in file.faults.silent:
        index_of(name, names, "faults.silent")
    for key in ("lost", "cut_off"):
        for name in (name for spell in getattr(file.faults, key) for name in spell.robots):
            index_of(name, names, f"faults.{key}")
    return names
