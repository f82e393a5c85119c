"""The keys of a scenario file and of a robot profile. Metres, radians, seconds."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from covey.control.params import MAX_ROBOTS, MAX_WAYPOINTS
from covey.errors import suggest
from covey.scenario.yaml_file import (
    Fraction,
    NonNegative,
    Number,
    Positive,
    Section,
    Whole,
)

VERSION = 1
MAX_OBSTACLES = 10_000
MAX_TIMEOUT = 36_000.0
GRAPHS = ("star", "ring", "chain", "complete")


def numbers(*names: str, optional: int = 0) -> BeforeValidator:
    """Return a check for a list of these numbers, of which the last may be left out as zeros."""

    def check(value: Any) -> Any:
        if not isinstance(value, list | tuple):
            raise ValueError(f"should be a list: [{', '.join(names)}]")
        if not len(names) - optional <= len(value) <= len(names):
            hint = " (write decimals with a point)" if len(value) > len(names) else ""
            raise ValueError(f"should be [{', '.join(names)}], but has {len(value)} values{hint}")
        return (*value, *[0.0] * (len(names) - len(value)))

    return BeforeValidator(check)


def _ros_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", name) or "__" in name:
        raise ValueError(
            f"{name!r:.80} is not a ROS name: start with a letter, then use at most 63 letters, "
            "digits and single underscores"
        )
    return name


def _topic(topic: str) -> str:
    parts = topic.replace("{name}", "robot").removeprefix("/").split("/")
    if not all(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", part) for part in parts):
        raise ValueError(f"{topic!r:.80} is not a ROS topic")
    if topic.startswith("/") and "{name}" not in topic:
        raise ValueError("every robot would read the same pose: put {name} in it, or drop the /")
    return topic


def _version(version: int) -> int:
    if version != VERSION:
        raise ValueError(f"this covey reads version {VERSION}, not {version}")
    return version


def _graph(value: Any) -> Any:
    if isinstance(value, str):
        if value not in GRAPHS:
            raise ValueError(f"unknown graph {value!r:.60}; {suggest(value, [*GRAPHS])}")
    elif not isinstance(value, list | tuple) or not all(
        isinstance(edge, list | tuple) and [type(end) for end in edge] == [str, str]
        for edge in value
    ):
        raise ValueError(f"should be {', '.join(GRAPHS)}, or a list of pairs of robot names")
    return value


Version = Annotated[Whole, AfterValidator(_version)]
Seed = Annotated[Whole, Field(ge=0, lt=2**63)]
Point = Annotated[tuple[Number, Number], numbers("x", "y")]
Pose = Annotated[tuple[Number, Number, Number], numbers("x", "y", "yaw")]
Circle = Annotated[tuple[Number, Number, Positive], numbers("x", "y", "radius")]
Box = Annotated[
    tuple[Number, Number, Positive, Positive, Number],
    numbers("x", "y", "size x", "size y", "yaw", optional=1),
]
Bounds = Annotated[tuple[Number, Number, Number, Number], numbers("west", "south", "east", "north")]
Keyframe = Annotated[tuple[NonNegative, NonNegative, Number], numbers("time", "speed", "heading")]
Span = Annotated[tuple[NonNegative, Positive], numbers("start", "duration")]
Family = Literal["clutter", "unexpected", "doors", "traps", "movers", "posts", "rooms"]


class Profile(Section):
    """A kind of robot. Lengths along the heading are measured from the axle."""

    version: Version = VERSION
    back: Annotated[Number, Field(lt=0)]  # rear of the body
    front: Positive  # front of the body
    side: Positive  # half the body's width
    wheel_side: Positive  # half the width over the wheels
    wheel_radius: Positive
    wheel_separation: Positive
    wheel_speed: Positive  # where each wheel clips
    acceleration: Positive  # of each wheel
    max_speed: Positive
    max_turn: Positive
    command_step: Positive  # commands are truncated to multiples of this
    lidar_offset: Number
    lidar_height: Positive
    turret_radius: Positive  # all that a teammate's lidar sees


class Robot(Section):
    """One member of the fleet."""

    name: Annotated[str, AfterValidator(_ros_name)]
    start: Pose


class Lidar(Section):
    """The simulated lidar; by default an LDS-01."""

    beams: Annotated[int, Field(ge=24, le=3600)] = 360
    rate: Annotated[Number, Field(ge=2, le=100)] = 5.0
    range_min: NonNegative = 0.12
    range_max: Annotated[Number, Field(ge=1, le=100)] = 3.5
    noise: Annotated[Number, Field(ge=0, le=0.5)] = 0.01
    dropout: Fraction = 0.01


class Gains(Section):
    """The gains of (27) and (28); by default the paper's for hardware."""

    k: Positive = 5.0
    gamma: Positive = 6.0
    iota: Positive = 0.4
    eta: NonNegative | None = None
    w: NonNegative = 0.0
    theta: NonNegative = 0.05


class Formation(Section):
    """The shape, and the graph that holds it. With no shape, the fleet keeps its starting one."""

    law: Literal["iec", "distance", "learned"] = "iec"
    distances: Annotated[tuple[tuple[str, str, Positive], ...], Field(min_length=1)] | None = None
    gain: Positive | None = None
    policy: str | None = None
    offsets: tuple[Point, ...] | None = None
    shape: Literal["square", "line", "column", "wedge", "circle"] | None = None
    spacing: Positive | None = None
    frame: Literal["world", "route"] = "world"
    graph: Annotated[str | tuple[tuple[str, str], ...], BeforeValidator(_graph)] | None = None
    gains: Gains = Field(default_factory=Gains)

    @model_validator(mode="after")
    def _one_shape(self) -> "Formation":
        if len(given := [k for k in ("offsets", "shape", "distances") if getattr(self, k)]) > 1:
            raise ValueError(f"give {given[0]} or {given[1]}, not both")
        if self.spacing and not self.shape and (given or self.law == "iec"):
            raise ValueError("spacing needs a shape")
        if self.distances and self.graph:
            raise ValueError("distances are a graph already: leave graph out")
        for key, law in (("distances", "distance"), ("gain", "distance"), ("policy", "learned")):
            if getattr(self, key) and self.law != law:
                raise ValueError(f"{key} needs law: {law}")
        return self


class Mission(Section):
    """Where the leader goes, how the fleet moves, or that it explores."""

    waypoints: Annotated[tuple[Point, ...], Field(max_length=MAX_WAYPOINTS)] = ()
    velocity: Annotated[tuple[Keyframe, ...], Field(max_length=MAX_WAYPOINTS)] = ()
    explore: bool = False
    bounds: Bounds | None = None
    split: bool = False
    return_home: bool = False
    tolerance: Annotated[Number, Field(ge=0.02)] = 0.3
    timeout: Annotated[Positive, Field(le=MAX_TIMEOUT)] = 240.0
    speed: Annotated[Number, Field(ge=0.02)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _exploring_takes_longer(cls, value: Any) -> Any:
        if isinstance(value, dict) and value.get("explore") and value.get("timeout") is None:
            return value | {"timeout": 7200.0}
        return value

    @model_validator(mode="after")
    def _one_kind(self) -> "Mission":
        if bool(self.waypoints) + bool(self.velocity) + self.explore != 1:
            raise ValueError("give one of waypoints, velocity and explore: true")
        times = [frame[0] for frame in self.velocity]
        if times and (times[0] or len(times) < 2 or times != sorted(set(times))):
            raise ValueError("velocity: give two or more, at times that rise from 0")
        if times and times[-1] >= self.timeout:
            raise ValueError(
                f"velocity: goes on until the timeout of {self.timeout:g} s; raise that"
            )
        if not self.explore and (self.bounds or self.split or self.return_home):
            raise ValueError("bounds, split and return_home need explore: true")
        return self


class Control(Section):
    """The controller's rate and its switch to avoidance."""

    rate: Annotated[Number, Field(ge=10, le=200)] = 20.0
    avoid_within: Annotated[Positive, Field(le=3)] = 0.5
    without: tuple[Literal["filter", "memory", "actor", "estimator", "correction"], ...] = ()


class Radio(Section):
    """Who hears whom, and how often."""

    rate: Annotated[Number, Field(ge=2, le=200)] = 10.0
    links: Literal["near", "all", "graph"] = "near"


class Obstacle(Section):
    """A circle or a box, which may appear suddenly or shuttle to and fro."""

    circle: Circle | None = None
    box: Box | None = None
    appears_within: Positive | None = None
    to: Point | None = None
    speed: Annotated[Positive, Field(le=5)] | None = None

    @model_validator(mode="after")
    def _complete(self) -> "Obstacle":
        if (self.circle is None) == (self.box is None):
            raise ValueError("give either circle or box")
        if (self.to is None) != (self.speed is None):
            raise ValueError("a moving obstacle needs both to and speed")
        return self


class Generate(Section):
    """A seeded world. With no seed of its own it takes the run's."""

    family: Family
    seed: Seed | None = None


class World(Section):
    """What simulators put around the robots. No controller reads it."""

    file: str | None = None
    model_paths: tuple[str, ...] = ()
    skip: tuple[Annotated[str, Field(min_length=1)], ...] = ()
    generate: Generate | None = None
    obstacles: Annotated[tuple[Obstacle, ...], Field(max_length=MAX_OBSTACLES)] = ()


def _range(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


class Spell(Section):
    """Something that befalls `robots`, or one at random, at a time or within a range of times."""

    robots: tuple[str, ...] = ()
    at: Annotated[tuple[NonNegative, NonNegative], BeforeValidator(_range)]
    lasts: Positive | None = None

    @model_validator(mode="after")
    def _in_order(self) -> "Spell":
        if self.at[0] > self.at[1]:
            raise ValueError("at: should be a time, or [earliest, latest]")
        return self


class Faults(Section):
    """What simulators do wrong on purpose."""

    radio_loss: Fraction = 0.0
    radio_delay: Annotated[NonNegative, Field(le=10)] = 0.0
    radio_outages: tuple[Span, ...] = ()
    silent: tuple[str, ...] = ()
    lost: Annotated[tuple[Spell, ...], Field(max_length=MAX_ROBOTS)] = ()
    cut_off: Annotated[tuple[Spell, ...], Field(max_length=60)] = ()
    report_error: NonNegative = 0.0
    scan_gaps: Fraction = 0.0
    scan_gap_length: Positive = 1.3
    drift: Point = (0.0, 0.0)
    odometry_distance: Annotated[NonNegative, Field(le=0.5)] = 0.0
    odometry_yaw: Annotated[NonNegative, Field(le=1)] = 0.0

    @property
    def touch_radio(self) -> bool:
        """Whether any message may be lost, delayed or changed."""
        spells = self.radio_outages, self.silent, self.lost, self.cut_off
        return any((self.radio_loss, self.radio_delay, self.report_error, *spells))


class ScenarioFile(Section):
    """A whole scenario, as written."""

    version: Version = VERSION
    robots: Annotated[tuple[Robot, ...], Field(min_length=1, max_length=MAX_ROBOTS)]
    model: str = "waffle_pi"
    pose_topic: Annotated[str, AfterValidator(_topic)] | None = None
    lidar: Lidar = Field(default_factory=Lidar)
    formation: Formation = Field(default_factory=Formation)
    mission: Mission
    control: Control = Field(default_factory=Control)
    radio: Radio = Field(default_factory=Radio)
    world: World = Field(default_factory=World)
    faults: Faults = Field(default_factory=Faults)
