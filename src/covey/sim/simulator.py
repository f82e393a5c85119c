"""Many worlds, each with the same number of robots, stepped together."""

import math
from collections.abc import Sequence

import numpy as np

from covey.control.drive import advance, respond
from covey.control.plane import wrap
from covey.jit import Array, Record, Records, inner, records
from covey.scenario.scenery import Body
from covey.scenario.schema import Faults, Lidar
from covey.sim.bodies import BASE, BODY, WORLD, update_body
from covey.sim.contact import FAR, measure_clearance, sweep_of
from covey.sim.edges import ABSENT, BLOCK, RADIUS, ROWS, list_near, look, shortlist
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
        far: float = FAR,
    ) -> None:
        self.dt, self._far = dt, far
        self.bases = records((worlds, robots), BASE)
        self.ranges = np.zeros((worlds, robots, lidar.beams), np.float32)
        self.worlds = records(worlds, WORLD)
        self.bodies = records((worlds, 1), BODY)
        # The bodies of each world, in the order that `bases["nearest"]` counts them.
        self.listed: list[list[Body]] = [[] for _ in range(worlds)]
        self._edges = np.zeros((worlds, ROWS, 0))
        self._near = np.zeros((worlds, robots, 0), np.int32)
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
        padded = -(-ends[-1] // BLOCK) * BLOCK
        self.bodies = _widened(self.bodies, len(changing))
        self._edges = _widened(self._edges, padded)
        self._near = _widened(self._near, 2 * padded // BLOCK)
        for k, body in enumerate(changing):
            motion = (body.appears_within, *body.travel, body.speed, not body.appears_within)
            self.bodies[world, k] = (ends[k], ends[k + 1], *motion, 0, 0, 0)
        table = np.concatenate([np.zeros((0, 5)), *(body.edges for body in listed)]).T
        self._edges[world, RADIUS] = ABSENT
        owners = np.repeat(np.arange(len(listed)), np.diff(ends))
        self._edges[world, :, : ends[-1]] = np.vstack([table, owners, table])
        self.worlds[world] = (0, padded, len(changing), ends[len(changing)])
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

    def repeat(self, sources: Array, seed: int) -> None:
        """Give world k the obstacles of world `sources[k]`, and every robot new noise."""
        for table in (self.worlds, self.bodies, self._edges):
            table[...] = table[sources]
        self.listed = [self.listed[source] for source in sources.tolist()]
        self.bases["stream"] = streams(seed, 0, self.bases.size).reshape(self.bases.shape)

    def place(self, world: int, index: int, pose: Sequence[float] | Array) -> None:
        """Put one robot at rest at `pose`. It scans at the next `step`, even one of no length."""
        base = self.bases[world, index]
        base["x"], base["y"], base["yaw"] = base["believed"] = pose
        base["v"] = base["w"] = base["next_scan"] = 0
        base["near_count"] = -1

    def step(self, commands: Array, count: int = 1) -> None:
        """Hold `commands` (worlds, robots, 2) for `count` steps, then measure and scan."""
        self._advance(commands, count, False)

    def _advance(self, commands: Array, count: int, only_placed: bool) -> None:
        width = self._edges.shape[2]
        _step(
            self._robot,
            self._lidar,
            self.worlds,
            self.bodies,
            self._edges,
            self.bases,
            self._near.reshape(*self.bases.shape, self._near.shape[2] // 2, 2),
            np.empty((3, width), np.float32),
            np.empty(width + 1, np.uint32),
            self._beams,
            self.ranges,
            commands,
            self.dt,
            count,
            self._far,
            only_placed,
        )

    def sense(self, only_placed: bool = False) -> None:
        """Measure and scan without moving, after `load` or `place`."""
        self._advance(np.zeros((1, 1, 2)), 0, only_placed)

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


@inner
def _drive(robot: Record, base: Record, command_v: float, command_w: float, dt: float) -> None:
    v, w = respond(robot, base.v, base.w, command_v, command_w, dt)
    x, y, yaw = advance(base.x, base.y, base.yaw, (base.v + v) / 2, (base.w + w) / 2, dt)
    base.x, base.y, base.yaw = x + base.drift_x * dt, y + base.drift_y * dt, wrap(yaw)
    believed, speed = base.believed, (base.v + v) / 2
    if base.distance_error or base.yaw_error:
        turn = (base.w + w) / 2 + base.yaw_error * speed
        x, y, yaw = advance(
            believed[0], believed[1], believed[2], speed * (1 + base.distance_error), turn, dt
        )
    believed[0], believed[1], believed[2] = x + base.drift_x * dt, y + base.drift_y * dt, wrap(yaw)
    base.v, base.w = v, w


@inner
def _schedule_scan(lidar: Record, base: Record, time: float, dt: float) -> None:
    base.scans, base.scan_time, wait = base.scans + 1, time, lidar.period
    for axis in range(3):
        base.scan_pose[axis] = base.believed[axis]
    if lidar.gaps and uniform(base) < lidar.gaps:
        wait += uniform(base) * max(lidar.gap_length - wait, 0.0)
    late = time - base.next_scan
    base.next_scan = time + wait - (late if late < dt - 1e-9 else 0.0)


@inner
def _step(
    robots: Records,
    lidars: Records,
    worlds: Records,
    all_bodies: Records,
    all_edges: Array,
    all_bases: Records,
    all_near: Array,
    seen: Array,
    listed: Array,
    beams: Array,
    ranges: Array,
    commands: Array,
    dt: float,
    count: int,
    far: float,
    only_placed: bool,
) -> None:
    robot, lidar = robots[0], lidars[0]
    touch = far + sweep_of(robot) + abs(robot.lidar_offset)
    reach = max(lidar.range_max + abs(robot.lidar_offset), touch)
    for w in range(len(worlds)):
        world, edges, bases = worlds[w], all_edges[w], all_bases[w]
        for _ in range(count):
            for i in range(len(bases)):
                _drive(robot, bases[i], commands[w, i, 0], commands[w, i, 1], dt)
        for i in range(len(bases)):
            base = bases[i]
            if base.near_count < 0 or not only_placed:
                base.cos, base.sin = math.cos(base.yaw), math.sin(base.yaw)
                base.lidar_x = base.x + robot.lidar_offset * base.cos
                base.lidar_y = base.y + robot.lidar_offset * base.sin
        world.steps += count
        time = world.steps * dt
        for k in range(world.changing):
            update_body(all_bodies[w, k], edges, bases, time)
        for i in range(len(bases)):
            base, near = bases[i], all_near[w, i]
            if only_placed and base.near_count >= 0:
                continue
            list_near(base, world, edges, reach, near)
            for run in range(base.near_count):
                look(
                    edges,
                    near[run, 0],
                    near[run, 1],
                    base.lidar_x,
                    base.lidar_y,
                    base.yaw,
                    len(beams),
                    seen,
                )
            found = shortlist(seen, near, base.near_count, touch, False, listed)
            measure_clearance(robot, bases, i, edges, seen, listed[:found], far)
            if time >= base.next_scan - 1e-9:
                found = shortlist(seen, near, base.near_count, lidar.range_max, True, listed)
                scan(robot, lidar, bases, i, edges, seen, listed[:found], beams, ranges[w, i])
                _schedule_scan(lidar, base, time, dt)
