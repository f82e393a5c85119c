"""Many worlds, each with the same number of robots, stepped together."""

import math
from collections.abc import Sequence

import numpy as np

from covey.control.drive import advance, respond
from covey.control.plane import wrap
from covey.jit import Array, Record, Records, compiled, records
from covey.scenario.scenery import Body
from covey.scenario.schema import Faults, Lidar
from covey.sim.bodies import BASE, BODY, EDGE, WORLD, list_near, update_body
from covey.sim.contact import FAR, measure_clearance
from covey.sim.lidar import LIDAR, scan
from covey.sim.noise import streams, uniform


class Simulator:
    """Robots among obstacles. `bases` is (worlds, robots) of `BASE`; `ranges` adds the beams."""

    def __init__(
        self,
        robot: Record,
        lidar: Lidar,
        faults: Faults,
        worlds: int,
        robots: int,
        dt: float,
    ) -> None:
        self.dt = dt
        self.bases = records((worlds, robots), BASE)
        self.ranges = np.zeros((worlds, robots, lidar.beams), np.float32)
        self.worlds = records(worlds, WORLD)
        self.bodies = records((worlds, 1), BODY)
        # The bodies of each world, in the order that `bases["nearest"]` counts them.
        self.listed: list[list[Body]] = [[] for _ in range(worlds)]
        self._edges = records((worlds, 1), EDGE)
        self._near = np.zeros((worlds, robots, 1), np.int32)
        self._robot = np.array([robot])
        self._faults = faults
        sensor = (1 / lidar.rate, lidar.range_min, lidar.range_max, lidar.noise, lidar.dropout)
        self._lidar = np.array([(*sensor, faults.scan_gaps, faults.scan_gap_length)], LIDAR)
        angles = np.arange(lidar.beams) * math.tau / lidar.beams
        self._beams = np.column_stack([np.cos(angles), np.sin(angles)])

    def load(self, world: int, bodies: Sequence[Body], starts: Array, seed: int) -> None:
        """Start `world` again with these obstacles, and robots at `starts` (robots, 3)."""
        changing = [body for body in bodies if body.speed or body.appears_within]
        fixed = [body for body in bodies if not (body.speed or body.appears_within)]
        listed = self.listed[world] = changing + fixed
        ends = np.cumsum([0, *(len(body.edges) for body in listed)])
        self.bodies = _widened(self.bodies, len(listed))
        self._edges = _widened(self._edges, ends[-1])
        self._near = _widened(self._near, ends[-1])
        for k, body in enumerate(listed):
            motion = (body.appears_within, *body.travel, body.speed, not body.appears_within)
            self.bodies[world, k] = (ends[k], ends[k + 1], *motion, 0, 0, 0)
        table = np.concatenate([np.zeros((0, 5)), *(body.edges for body in listed)])
        edges = self._edges[world, : ends[-1]]
        for column, name in enumerate(("ax", "ay", "bx", "by", "radius")):
            edges[name] = table[:, column]
        edges["body"] = np.repeat(np.arange(len(listed)), np.diff(ends))
        self.worlds[world] = (0, ends[-1], len(changing))
        bases = self.bases[world]
        bases["stream"] = streams(seed, 0, len(bases))
        bases["scans"] = 0
        bases["drift_x"][1:], bases["drift_y"][1:] = self._faults.drift
        # Each robot's odometry errs by the full amounts, in directions of its own.
        signs = np.random.default_rng([seed, 4]).choice([-1, 1], (2, len(bases)))
        bases["distance_error"] = signs[0] * self._faults.odometry_distance
        bases["yaw_error"] = signs[1] * self._faults.odometry_yaw
        for index, start in enumerate(starts):
            self.place(world, index, start)

    def place(self, world: int, index: int, pose: Sequence[float] | Array) -> None:
        """Put one robot at rest at `pose`. It scans at the next `step`, even one of no length."""
        base = self.bases[world, index]
        base["x"], base["y"], base["yaw"] = base["believed"] = pose
        base["v"] = base["w"] = base["next_scan"] = 0
        base["near_count"] = -1

    def step(self, commands: Array, count: int = 1) -> None:
        """Hold `commands` (worlds, robots, 2) for `count` steps, then measure and scan."""
        _step(
            self._robot,
            self._lidar,
            self.worlds,
            self.bodies,
            self._edges,
            self.bases,
            self._near,
            self._beams,
            self.ranges,
            commands,
            self.dt,
            count,
        )

    def sense(self) -> None:
        """Measure and scan without moving, after `load` or `place`."""
        self.step(np.zeros((*self.bases.shape, 2)), 0)

    def state(self) -> dict[str, Array]:
        """Return all that changes after `load`."""
        changing = self.bodies[np.arange(self.bodies.shape[1]) < self.worlds["changing"][:, None]]
        return {
            "bases": self.bases,
            "worlds": self.worlds,
            "ranges": self.ranges,
            "bodies": changing,
        }

    def restore(self, state: dict[str, Array]) -> None:
        """Undo `state`, once the same worlds have been loaded."""
        for name in ("bases", "worlds", "ranges"):
            getattr(self, name)[...] = state[name]
        changing = np.arange(self.bodies.shape[1]) < self.worlds["changing"][:, None]
        self.bodies[changing] = state["bodies"]
        self.bases["near_count"] = -1


def _widened(table: Array, size: int) -> Array:
    if table.shape[-1] >= size:
        return table
    wider = np.zeros((*table.shape[:-1], size), table.dtype)
    wider[..., : table.shape[-1]] = table
    return wider


@compiled
def _drive(robot: Record, base: Record, command_v: float, command_w: float, dt: float) -> None:
    v, w = respond(robot, base.v, base.w, command_v, command_w, dt)
    x, y, yaw = advance(base.x, base.y, base.yaw, (base.v + v) / 2, (base.w + w) / 2, dt)
    base.x, base.y, base.yaw = x + base.drift_x * dt, y + base.drift_y * dt, wrap(yaw)
    believed, speed = base.believed, (base.v + v) / 2
    turn = (base.w + w) / 2 + base.yaw_error * speed
    x, y, yaw = advance(
        believed[0], believed[1], believed[2], speed * (1 + base.distance_error), turn, dt
    )
    believed[0], believed[1], believed[2] = x + base.drift_x * dt, y + base.drift_y * dt, wrap(yaw)
    base.v, base.w = v, w


@compiled
def _step(
    robots: Records,
    lidars: Records,
    worlds: Records,
    all_bodies: Records,
    all_edges: Records,
    all_bases: Records,
    near: Array,
    beams: Array,
    ranges: Array,
    commands: Array,
    dt: float,
    count: int,
) -> None:
    robot, lidar = robots[0], lidars[0]
    reach = max(lidar.range_max, FAR) + 1.0
    for w in range(len(worlds)):
        world, bodies, edges, bases = worlds[w], all_bodies[w], all_edges[w], all_bases[w]
        for i in range(len(bases)):
            for _ in range(count):
                _drive(robot, bases[i], commands[w, i, 0], commands[w, i, 1], dt)
        world.steps += count
        time = world.steps * dt
        for k in range(world.changing):
            update_body(bodies[k], edges, bases, time)
        for i in range(len(bases)):
            base = bases[i]
            list_near(base, world, edges, bodies, reach, near[w, i])
            measure_clearance(robot, bases, i, edges, bodies, near[w, i])
            if time >= base.next_scan - 1e-9:
                scan(robot, lidar, bases, i, edges, bodies, near[w, i], beams, ranges[w, i])
                base.scans += 1
                base.scan_time = time
                for axis in range(3):
                    base.scan_pose[axis] = base.believed[axis]
                wait = lidar.period
                if uniform(base) < lidar.gaps:
                    wait += uniform(base) * max(lidar.gap_length - wait, 0.0)
                late = time - base.next_scan
                base.next_scan = time + wait - (late if late < dt - 1e-9 else 0.0)
