"""What a scenario's keys must satisfy together."""

from typing import TYPE_CHECKING

import numpy as np

from covey.errors import InputError

if TYPE_CHECKING:
    from covey.scenario.fleet import Scenario

WIDEST_BOUNDS = 99.0


def check(scenario: "Scenario") -> None:
    """Refuse a fleet that has no room, unstable gains, or bounds that it cannot chart."""
    _check_room(scenario)
    _check_rates(scenario)
    _check_bounds(scenario)


def _check_room(scenario: "Scenario") -> None:
    robot, names, formation = scenario.robot, scenario.names, scenario.file.formation
    needed = scenario.least_spacing
    apart = np.linalg.norm(scenario.offsets[:, None] - scenario.offsets, axis=2)
    for i, j in np.argwhere(np.triu(apart < needed, 1)):
        key = "formation.offsets" if formation.offsets else "robots"
        raise InputError(
            f"{'formation.spacing' if formation.shape else key}: {names[i]} and {names[j]} would "
            f"be {apart[i, j]:.2f} m apart, and need {needed:.2f} m to turn"
        )
    mission = scenario.file.mission
    for key, speed in (
        ("speed", mission.speed or 0),
        *(("velocity", v[1]) for v in mission.velocity),
    ):
        if speed > robot["max_speed"]:
            raise InputError(
                f"mission.{key}: {speed} is above the robot's {robot['max_speed']} m/s"
            )
    if mission.explore and formation.law != "iec":
        raise InputError("mission.explore: needs a leader, and so formation.law: iec")


def _check_rates(scenario: "Scenario") -> None:
    lidar = scenario.file.lidar
    if lidar.range_min >= lidar.range_max:
        raise InputError("lidar.range_min: should be less than range_max")
    design = scenario.design
    if scenario.follows_a_leader and (violations := design.violations()):
        better = design.suggestion()
        advice = f"try gains: {{k: {better.k}, gamma: {better.gamma}, iota: {better.iota}}}"
        if better.rate > 200:
            advice = "no gains pass at any control.rate: use a star, or lower eta and w"
        elif better.rate > design.rate:
            advice += f" with control: {{rate: {better.rate}}}"
        raise InputError(f"formation.gains: {', '.join(violations)}; {advice}")


def _check_bounds(scenario: "Scenario") -> None:
    low, high = scenario.bounds.reshape(2, 2)
    if not ((low < scenario.starts[0, :2]) & (scenario.starts[0, :2] < high)).all():
        raise InputError(
            "mission.bounds: [west, south, east, north] should hold the leader's start"
        )
    if (high - low).max() > WIDEST_BOUNDS + 1e-6:
        raise InputError(f"mission.bounds: wider than the limit of {WIDEST_BOUNDS:.0f} m")
