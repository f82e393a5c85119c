"""Many worlds, each with the same number of robots, stepped together."""

import math
from collections.abc import Sequence

import numpy as np

from covey.control.drive import advance, arc, respond
from covey.control.plane import wrap
from covey.jit import Array, Record, Records, inner, records
from covey.scenario.scenery import Body
from covey.scenario.schema import Faults, Lidar
from covey.sim.bodies import BASE, BODY, WORLD, changing_body, put_body, update_body
from covey.sim.contact import FAR, bulk_of, measure_clearance
from covey.sim.edges import ROWS, Look, blank_look, look, tabulate
from covey.sim.lanes import WIDTH, aligned
from covey.sim.lidar import LIDAR, beam_lines, scan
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
        self._boxes, self._look = np.zeros((worlds, 4, 0)), blank_look(robots)
        self._robot, self._everyone = np.array([robot]), np.ones((worlds, robots), bool)
        self._faults = faults
        sensor = (1 / lidar.rate, lidar.range_min, lidar.range_max, lidar.noise, lidar.dropout)
        self._lidar = np.array([(*sensor, faults.scan_gaps, faults.scan_gap_length)], LIDAR)
        self._lines = beam_lines(lidar.beams)

    def load(self, world: int, bodies: Sequence[Body], starts: Array, seed: int) -> None:
        """Start `world` again with these obstacles, and robots at `starts` (robots, 3)."""
        changing = [body for body in bodies if body.speed or body.appears_within]
        fixed = [body for body in bodies if not (body.speed or body.appears_within)]
        self.listed[world] = changing + fixed
        table, boxes = tabulate(changing, fixed)
        heirs = np.flatnonzero(self.worlds["table"] == world)
        heirs = heirs[heirs != world]
        self.worlds["table"][heirs] = heirs[:1]
        self.bodies = _widened(self.bodies, len(changing))
        self._edges = _widened(self._edges, table.shape[1])
        self._boxes = _widened(self._boxes, boxes.shape[1])
        self._edges[world, :, : table.shape[1]] = table
        self._boxes[world, :, : boxes.shape[1]] = boxes
        self._look = blank_look(self._edges.shape[2] + self.bases.shape[1])
        self.worlds[world] = (0, world, table.shape[1] // WIDTH, len(changing))
        firsts = np.cumsum([0, *(len(body.edges) for body in changing)])
        for k, body in enumerate(changing):
            self.bodies[world, k] = changing_body(body, firsts[k])
        self._put_bodies(world)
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

    def _put_bodies(self, world: int) -> None:
        for body in self.bodies[world, : self.worlds["changing"][world]]:
            put_body(body, self._edges[world])

    def repeat(self, sources: Array, seed: int) -> None:
        """Give world k the obstacles of world `sources[k]`, and every robot new noise."""
        for table in (self.worlds, self.bodies, self._edges, self._boxes):
            table[...] = table[sources]
        self.worlds["table"] = np.where(self.worlds["changing"], np.arange(len(sources)), sources)
        self.listed = [self.listed[source] for source in sources.tolist()]
        self.bases["stream"] = streams(seed, 0, self.bases.size).reshape(self.bases.shape)

    def place(self, world: int, index: int, pose: Sequence[float] | Array) -> None:
        """Put one robot at rest at `pose`. It scans at the next `step`, even one of no length."""
        base = self.bases[world, index]
        base["x"], base["y"], base["yaw"] = base["believed"] = pose
        base["v"] = base["w"] = base["next_scan"] = 0

    def step(self, commands: Array, count: int = 1) -> None:
        """Hold `commands` (worlds, robots, 2) for `count` steps, then measure and scan."""
        self._advance(commands, count, self._everyone)

    def sense(self, wanted: Array | None = None) -> None:
        """Measure and scan without moving, after `load` or `place`: for all, or the `wanted`."""
        self._advance(np.zeros((1, 1, 2)), 0, self._everyone if wanted is None else wanted)

    def _advance(self, commands: Array, count: int, wanted: Array) -> None:
        _step(
            self._robot,
            self._lidar,
            self.worlds,
            self.bodies,
            self._edges,
            self._boxes,
            self.bases,
            *self._look,
            self._lines,
            self.ranges,
            commands,
            self.dt,
            count,
            self._far,
            wanted,
        )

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
        for world in np.flatnonzero(self.worlds["changing"]).tolist():
            self._put_bodies(world)


def _widened(table: Array, size: int) -> Array:
    if table.shape[-1] >= size:
        return table
    wider = aligned((*table.shape[:-1], size), table.dtype)
    wider[..., : table.shape[-1]] = table
    return wider


@inner
def _drive(
    robot: Record, base: Record, command_v: float, command_w: float, dt: float, count: int
) -> None:
    """Hold a command for `count` steps, and bring all that follows from the pose up to date."""
    v, w, yaw, believed = base.v, base.w, base.yaw, base.believed
    odometry, errs = (believed[0], believed[1], believed[2]), base.distance_error or base.yaw_error
    # The way that it has come is kept in its own frame, so one sine serves all the steps.
    x = y = 0.0
    for _ in range(count):
        next_v, next_w = respond(robot, v, w, command_v, command_w, dt)
        speed, turn, v, w = (v + next_v) / 2, (w + next_w) / 2, next_v, next_w
        ahead, left, cos, sin = arc(speed, turn, dt)
        x, y = cos * (x + ahead) + sin * (y + left), cos * (y + left) - sin * (x + ahead)
        yaw += turn * dt
        if errs:
            felt = speed * (1 + base.distance_error), turn + base.yaw_error * speed
            odometry = advance(*odometry, *felt, dt)
    cos, sin = math.cos(yaw), math.sin(yaw)
    drift_x, drift_y = base.drift_x * dt * count, base.drift_y * dt * count
    x, y = base.x + cos * x - sin * y + drift_x, base.y + sin * x + cos * y + drift_y
    base.x, base.y, base.v, base.w, base.cos, base.sin = x, y, v, w, cos, sin
    base.lidar_x, base.lidar_y = x + robot.lidar_offset * cos, y + robot.lidar_offset * sin
    base.yaw = yaw = wrap(yaw)
    if errs:
        x, y, yaw = odometry[0] + drift_x, odometry[1] + drift_y, wrap(odometry[2])
    believed[0], believed[1], believed[2] = x, y, yaw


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
    all_boxes: Array,
    all_bases: Records,
    seen: Array,
    listed: Array,
    counts: Array,
    lines: Array,
    ranges: Array,
    commands: Array,
    dt: float,
    count: int,
    far: float,
    wanted: Array,
) -> None:
    robot, lidar, sight = robots[0], lidars[0], Look(seen, listed, counts)
    bulk = bulk_of(robot)
    for w in range(len(worlds)):
        world, bases, busy = worlds[w], all_bases[w], False
        for i in range(len(bases)):
            if wanted[w, i]:
                v, turn = (commands[w, i, 0], commands[w, i, 1]) if count else (0.0, 0.0)
                _drive(robot, bases[i], v, turn, dt, count)
                busy = True
        if not busy:
            continue
        world.steps += count
        time, edges, boxes = world.steps * dt, all_edges[world.table], all_boxes[world.table]
        for k in range(world.changing):
            update_body(all_bodies[w, k], edges, bases, time)
        for i in range(len(bases)):
            if wanted[w, i]:
                base = bases[i]
                due = time >= base.next_scan - 1e-9
                look(base, edges, boxes, world.blocks, lidar.range_max * due, far + bulk, sight)
                measure_clearance(robot, bulk, bases, i, edges, sight, far)
                if due:
                    scan(robot, lidar, bases, i, sight, lines, ranges[w, i])
                    _schedule_scan(lidar, base, time, dt)
