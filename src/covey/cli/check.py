"""`covey check`."""

from typing import TYPE_CHECKING, Annotated

import typer

from covey.cli import options

if TYPE_CHECKING:
    from covey.scenario.fleet import Scenario


def check(
    scenario: options.ScenarioName,
    live: Annotated[bool, typer.Option("--live", help="Check the robots, not the world.")] = False,
    policy: options.PolicyPath = None,
    seed: options.Seed = 0,
) -> None:
    """Validate a scenario, its world, its gains and the policy; or with --live, the robots."""
    from covey.scenario.fleet import load_scenario
    from covey.scenario.policy_file import load_policy
    from covey.scenario.world import build_world, is_cramped

    loaded, actor = load_scenario(scenario), load_policy(policy)
    widths = " x ".join(str(len(bias)) for bias in actor.biases[:-1])
    if live:
        raise typer.Exit(_check_live(loaded))
    scenery = build_world(loaded, seed)
    # The simulator is slow to load, and only needed to tell near from touching.
    if is_cramped(loaded, scenery):
        from covey.sim.stage import Stage

        Stage(loaded, seed)
    print(f"fleet: {len(loaded.names)} x {loaded.file.model}, led by {loaded.names[0]}")
    print(f"world: {len(scenery.bodies)} bodies, {sum(len(b.edges) for b in scenery.bodies)} edges")
    for note in scenery.notes:
        print(f"note: {note}")
    print(f"policy: hidden layers {widths}")
    loaded.params(actor, "safe")
    if loaded.file.formation.law != "iec":
        print(f"graph: {loaded.linked.sum() // 2} links, rigid")
    if loaded.follows_a_leader:
        design = loaded.design
        print("graph: Assumption 1 holds; L1 spans {:.3g} to {:.3g}".format(*design.spectrum))
        print(f"(34): k = {design.k:g} > {design.k_needed:.3g}")
        print(f"(35): gamma = {design.gamma:g} > {design.gamma_needed:.3g}")
        print(f"(36): iota = {design.iota:g} < {design.iota_limit:.4g}")
        print(f"rate: {design.rate:g} Hz > {design.rate_needed:.3g} Hz")
        print(
            f"(57): error <= {design.error_bounds(1).max():.3g} x the disturbance's rate of change"
        )
    print(f"{loaded.path}: ok")


def _check_live(scenario: "Scenario") -> bool:
    """Print a line for each robot and fault. Return whether any is an error."""
    from covey.deploy.processes import require_ros

    require_ros()
    from covey.ros.operator import Operator
    from covey.ros.process import running
    from covey.ros.survey import survey

    with running(Operator, []) as node:
        findings = survey(node, scenario)
    for finding in findings:
        print(f"{finding.robot}: {finding.level}: {finding.text}")
    return any(finding.level == "error" for finding in findings)
