"""`covey run`."""

from enum import Enum
from typing import Annotated

import typer

from covey.cli import options


class Backend(str, Enum):
    """Where the controllers run."""

    SIM = "sim"
    ROS = "ros"
    GAZEBO = "gazebo"


def run(
    scenario: options.ScenarioName = "demo",
    backend: Annotated[
        Backend, typer.Option(help="sim is in this process; ros and gazebo run the real nodes.")
    ] = Backend.SIM,
    stack: options.Stack = options.StackName.SAFE,
    policy: options.PolicyPath = None,
    seed: options.Seed = 0,
    speed: Annotated[
        float,
        typer.Option(min=0.01, max=1000, help="Unless sim: at most this many times real time."),
    ] = 1.0,
    wheel_odometry: options.WheelOdometry = False,
    out: options.Out = None,
    force: options.Force = False,
) -> None:
    """Run one mission, and write its trajectory, result and report."""
    from covey.deploy.nodes import bridge_node, gazebo_nodes, simulation_nodes
    from covey.deploy.processes import require_ros, run_nodes
    from covey.output import claim_folder
    from covey.report.page import write_report
    from covey.report.recording import SUCCESSES, read_json
    from covey.scenario.fleet import load_scenario
    from covey.scenario.policy_file import load_policy
    from covey.sim.mission import Mission

    loaded, actor = load_scenario(scenario), load_policy(policy)
    if backend is Backend.GAZEBO:
        from covey.gazebo.server import require_gazebo

        require_gazebo()
    if backend is not Backend.SIM:
        require_ros()
    with options.progress_bar() as bar:
        task = bar.add_task("Preparing (the first run compiles)", total=loaded.file.mission.timeout)
        mission = Mission(loaded, actor, stack.value, seed)
        folder = claim_folder(out, loaded.path.stem, force, also=loaded.outputs)
        # Also with ros: the nodes then find the compiled code, instead of each compiling it.
        mission.step()
        bar.update(task, description="Simulated seconds")

        def show(seconds: float) -> None:
            bar.update(task, completed=seconds)

        if backend is Backend.SIM:
            mission.run(show).save(folder)
            write_report(folder)
        elif backend is Backend.ROS:
            run_nodes(simulation_nodes(loaded, stack.value, policy, seed, speed, folder), show)
        else:
            nodes = gazebo_nodes(loaded, stack.value, policy, seed, folder, wheel_odometry)
            run_nodes([*nodes, bridge_node(loaded, seed, speed, folder, wheel_odometry)], show)
    result = read_json(folder / "result.json")
    for note in result["notes"]:
        print(f"note: {note}")
    reason = f": {result['reason']}" if result["reason"] else ""
    print(f"{result['outcome']} after {result['time']:.1f} s{reason}")
    print(
        f"contacts {result['contacts']}, least clearance {result['min_clearance']:.3f} m, "
        f"formation error {result['formation_rms']:.3f} m RMS"
    )
    if "coverage" in result:
        print(f"{result['coverage']:.1%} of the floor is in {(folder / 'map.yaml').resolve()}")
    print(f"report: {(folder / 'report.html').resolve()}")
    raise typer.Exit(result["outcome"] not in SUCCESSES)
