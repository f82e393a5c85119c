"""A scenario, checked and worked out as far as it can be without reading its world."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from covey.assets import find
from covey.control.course import leg_headings, set_course
from covey.control.gains import Design, switching_gain
from covey.control.graph import adjacency, named_edges, unreached
from covey.control.params import SETTINGS, STACKS, Params
from covey.control.policy import Actor
from covey.control.shapes import DEFAULT_SPACING, shape_offsets
from covey.errors import InputError, suggest
from covey.jit import Array, Record, records
from covey.scenario.profiles import load_profile
from covey.scenario.scenery import place
from covey.scenario.schema import ScenarioFile
from covey.scenario.yaml_file import changed, read_model

# Followers need speed in hand to regain their slots; less if the leader waits for them.
_CRUISE_SHARE = {"paper": 0.75, "safe": 0.9}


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
    def design(self) -> Design:
        """The gains on this graph."""
        gains = self.file.formation.gains
        w_bar = switching_gain(gains.w, gains.eta, self.offsets)
        rate = self.file.control.rate
        return Design(self.linked, gains.k, gains.gamma, gains.iota, gains.eta, w_bar, rate)

    @property
    def hears(self) -> Array:
        """Which robots receive each other's messages, (robots, robots)."""
        everyone = ~np.eye(len(self.names), dtype=bool)
        return everyone if self.file.radio.links == "all" else self.linked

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
        file, count = self.file, len(self.names)
        top_speed = self.robot["max_speed"]
        values = {
            "robot": self.robot,
            "period": 1 / file.control.rate,
            "actor_period": actor.period,
            "range_min": file.lidar.range_min,
            "range_max": file.lidar.range_max,
            "avoid_within": file.control.avoid_within,
            "cruise": file.mission.speed or top_speed * (_CRUISE_SHARE[stack] if count > 1 else 1),
            "tolerance": file.mission.tolerance,
            "robots": count,
            "turns": file.formation.frame == "route",
        } | {name: getattr(self.design, name) for name in ("k", "gamma", "iota", "w_bar")}
        for part in ("filter", "memory", "actor", "estimator"):
            values[f"use_{part}"] = part not in file.control.without
        settings = records(1, SETTINGS)
        for name, value in values.items():
            settings[name] = value
        settings["offsets"][0, :count] = self.offsets
        settings["linked"][0, :count, :count] = self.linked
        set_course(settings, file.robots[0].start, np.array(file.mission.waypoints))
        return Params(settings, actor, stack == "safe")


def load_scenario(name: str | Path, changes: Sequence[str] = ()) -> Scenario:
    """Read and check a scenario: a path or a shipped one's name, with any `key=value` changes."""
    path = find("scenarios", name)
    file = read_model(path, ScenarioFile)
    return resolve(changed(file, changes) if changes else file, path)


def resolve(file: ScenarioFile, path: Path, robot: Record = None) -> Scenario:
    """Work out and check the scenario `file`, whose relative paths start at `path`."""
    robot = load_profile(file.model, path) if robot is None else robot
    starts = np.array([member.start for member in file.robots])
    headings = leg_headings(
        starts[0], np.array(file.mission.waypoints), file.formation.frame == "route"
    )
    try:
        names = _names(file)
        offsets = _offsets(file, starts, headings[0])
        scenario = Scenario(
            path, file, robot, names, starts, offsets, headings, _graph(file, names)
        )
        _check_room(scenario)
        _check_rates(scenario)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return scenario


def _names(file: ScenarioFile) -> tuple[str, ...]:
    names = tuple(member.name for member in file.robots)
    for k, name in enumerate(names):
        if name in names[:k]:
            raise InputError(f"robots[{k}].name: {name!r} is used twice")
    for name in file.faults.silent:
        _index(name, names, "faults.silent")
    return names


def _index(name: str, names: tuple[str, ...], key: str) -> int:
    if name not in names:
        raise InputError(f"{key}: no robot is named {name!r}; {suggest(name, [*names])}")
    return names.index(name)


def _offsets(file: ScenarioFile, starts: Array, heading: float) -> Array:
    formation = file.formation
    if formation.shape:
        return shape_offsets(formation.shape, len(starts), formation.spacing or DEFAULT_SPACING)
    if formation.offsets is None:
        return place(starts[:, :2] - starts[0, :2], 0, 0, -heading)
    if len(formation.offsets) != len(starts):
        raise InputError(
            f"formation.offsets: {len(formation.offsets)} offsets for {len(starts)} robots; "
            "give one each, the leader's [0, 0] first"
        )
    if any(formation.offsets[0]):
        raise InputError("formation.offsets[0]: offsets are from the leader, so its own is [0, 0]")
    return np.array(formation.offsets)


def _graph(file: ScenarioFile, names: tuple[str, ...]) -> Array:
    graph, key = file.formation.graph, "formation.graph"
    if isinstance(graph, str):
        edges = named_edges(graph, len(names))
    else:
        edges = [(_index(a, names, key), _index(b, names, key)) for a, b in graph]
    for i, j in edges:
        if i == j:
            raise InputError(f"{key}: {names[i]} is linked to itself")
    linked = adjacency(edges, len(names))
    if cut_off := ", ".join(names[k] for k in unreached(linked)):
        raise InputError(f"{key}: no path joins {cut_off} to the leader (Assumption 1)")
    return linked


def _check_room(scenario: Scenario) -> None:
    robot, names, formation = scenario.robot, scenario.names, scenario.file.formation
    needed = scenario.least_spacing
    apart = np.linalg.norm(scenario.offsets[:, None] - scenario.offsets, axis=2)
    for i, j in np.argwhere(np.triu(apart < needed, 1)):
        key = "formation.offsets" if formation.offsets else "robots"
        raise InputError(
            f"{'formation.spacing' if formation.shape else key}: {names[i]} and {names[j]} would "
            f"be {apart[i, j]:.2f} m apart, and need {needed:.2f} m to turn"
        )
    speed = scenario.file.mission.speed
    if speed and speed > robot["max_speed"]:
        raise InputError(f"mission.speed: {speed} is above the robot's {robot['max_speed']} m/s")


def _check_rates(scenario: Scenario) -> None:
    lidar = scenario.file.lidar
    if lidar.range_min >= lidar.range_max:
        raise InputError("lidar.range_min: should be less than range_max")
    design = scenario.design
    if len(scenario.names) > 1 and (violations := design.violations()):
        better = design.suggestion()
        advice = f"try gains: {{k: {better.k}, gamma: {better.gamma}, iota: {better.iota}}}"
        if better.rate > 200:
            advice = "no gains pass at any control.rate: use a star, or lower eta and w"
        elif better.rate > design.rate:
            advice += f" with control: {{rate: {better.rate}}}"
        raise InputError(f"formation.gains: {', '.join(violations)}; {advice}")
