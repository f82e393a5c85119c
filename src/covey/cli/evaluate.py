"""`covey eval`."""

import json
import os
from typing import Annotated

import typer

from covey.cli import options
from covey.errors import InputError


def evaluate(
    scenarios: Annotated[
        list[str], typer.Argument(metavar="SCENARIO...", help="Files, folders or shipped names.")
    ],
    stack: options.Stack = options.StackName.SAFE,
    policy: options.PolicyPath = None,
    seed: options.Seed = 0,
    runs: Annotated[
        int, typer.Option(min=1, max=100_000, help="Runs of each, with seeds counting from --seed.")
    ] = 1,
    jobs: Annotated[int, typer.Option(min=1, help="Processes.")] = os.cpu_count() or 1,
    trajectories: Annotated[
        bool, typer.Option("--trajectories", help="Also keep what `covey report` needs.")
    ] = False,
    changes: options.Changes = None,
    out: options.Out = None,
    force: options.Force = False,
) -> None:
    """Run many missions, and summarise how they ended."""
    from covey.output import claim_folder, write_whole
    from covey.report.summary import as_table, summarise
    from covey.scenario.policy_file import load_policy
    from covey.sim.campaign import Campaign, plan

    trials, actor = plan(scenarios, seed, runs, changes or []), load_policy(policy)
    folder = claim_folder(out, "eval", force)
    for trial in trials:
        claim_folder(folder / trial.name, trial.name, force, also=trial.scenario.outputs)
    results, errors = {}, []
    campaign = Campaign(actor, stack.value, folder, trajectories)
    with campaign.run(trials, jobs) as finished, options.progress_bar() as bar:
        for trial, result in bar.track(finished, len(trials), description="Missions"):
            if isinstance(result, InputError):
                errors.append(str(result))
            else:
                results[trial.name] = result | {"group": trial.group}
    if results:
        summary = summarise(results) | {
            "stack": stack.value,
            "set": changes or [],
            "errors": errors,
        }
        write_whole(folder / "summary.json", json.dumps(summary, indent=2) + "\n")
        print(as_table(summary))
        print(f"summary: {(folder / 'summary.json').resolve()}")
    if errors:
        raise InputError("\n".join(dict.fromkeys(errors)))
