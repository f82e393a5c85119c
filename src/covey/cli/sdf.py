"""`covey sdf`."""

from typing import Annotated

import typer

from covey.cli import options


def sdf(
    scenario: options.ScenarioName,
    classic: Annotated[bool, typer.Option("--classic", help="For Gazebo Classic.")] = False,
    wheel_odometry: options.WheelOdometry = False,
    seed: options.Seed = 0,
    out: options.Out = None,
    force: options.Force = False,
) -> None:
    """Write a scenario as a Gazebo world, with its configuration for ros_gz_bridge."""
    from covey.gazebo.export import export
    from covey.gazebo.robot import Flavour
    from covey.output import claim_folder
    from covey.scenario.fleet import load_scenario
    from covey.sim.stage import Stage

    loaded = load_scenario(scenario)
    Stage(loaded, seed)
    folder = claim_folder(out, loaded.path.stem, force)
    world, _ = export(loaded, seed, 1.0, Flavour(classic, wheel_odometry), folder)
    print(f"world: {world.path.resolve()}")
