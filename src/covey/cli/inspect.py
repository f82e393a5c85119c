"""`covey inspect`."""

import os
from contextlib import ExitStack
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from covey.cli import options
from covey.errors import InputError

if TYPE_CHECKING:
    from covey.inspection.policy import TeamPolicy
    from covey.inspection.site import Site
    from covey.inspection.world import Worlds


class Method(str, Enum):
    """Who steers the team."""

    SWEEP = "sweep"
    NBV = "nbv"
    META = "meta"
    RANDOMIZED = "randomized"


def inspect(
    site: Annotated[
        str, typer.Argument(help="A site file, a shipped one's name, or random.")
    ] = "yard",
    method: Annotated[
        Method | None, typer.Option(help="By default sweep, or with --adapt meta.")
    ] = None,
    policy: Annotated[Path | None, typer.Option(help="A learned team policy of your own.")] = None,
    adapt: Annotated[
        bool, typer.Option("--adapt", help="First train on a simulation of the site.")
    ] = False,
    adapt_steps: Annotated[
        int, typer.Option(min=1, help="The team steps that it may take.")
    ] = 20_000,
    rviz: Annotated[
        bool, typer.Option("--rviz", help="Publish the run on /covey/markers.")
    ] = False,
    speed: Annotated[float, typer.Option(min=0.01, help="With --rviz: times real time.")] = 4.0,
    seed: options.Seed = 0,
    out: options.Out = None,
    force: options.Force = False,
) -> None:
    """Inspect the surfaces of unknown structures with wheeled robots and quadcopters."""
    from covey.inspection.policy import load_team_policy, shipped_policy
    from covey.inspection.site import load_site, random_site
    from covey.inspection.survey import survey
    from covey.output import claim_folder

    name = (method or (Method.META if adapt or policy else Method.SWEEP)).value
    learned = name in ("meta", "randomized")
    if (adapt or policy) and not learned:
        raise InputError(f"--method {name} is a planner: it takes no --policy, and cannot --adapt")
    place = random_site(seed) if site == "random" and not Path(site).is_file() else load_site(site)
    team = load_team_policy(policy or shipped_policy(name)) if learned else None
    if adapt:
        options.require("torch", "adapting")
    with ExitStack() as stack:
        if rviz:
            from covey.deploy.nodes import confinement
            from covey.deploy.processes import require_ros

            require_ros()
            os.environ.update(confinement())
        folder = claim_folder(out, place.name, force, also=("missed.csv", *["policy.npz"] * adapt))
        if team and adapt:
            team = _adapted(team, place, adapt_steps, seed)
            team.save(folder / "policy.npz")
        bar, viewer = stack.enter_context(options.progress_bar()), None
        task = bar.add_task("Cells (the first run compiles)", total=len(place.cells))
        if rviz:
            from covey.ros.inspection import Viewer
            from covey.ros.process import running

            viewer = stack.enter_context(running(lambda: Viewer(speed), []))

        def watch(worlds: "Worlds") -> None:
            bar.update(task, completed=int((worlds.seen >= 0).sum()))
            if viewer:
                viewer.show(worlds)

        run = survey(place, team or name, seed, watch)
    result = run.save(
        folder, method=(policy.name if policy else name) + ", adapted" * adapt, seed=seed
    )
    print(
        "{outcome} after {time:.1f} s: {coverage:.1%} of {cells} cells; {unreachable} unreachable, "
        "{out_of_time} out of time; {collisions} collisions".format(**result)
    )
    print(f"report: {(folder / 'report.html').resolve()}")
    raise typer.Exit(result["collisions"] > 0)


def _adapted(start: "TeamPolicy", site: "Site", steps: int, seed: int) -> "TeamPolicy":
    """Return whichever policy on the way does best there, which may be the first."""
    from covey.inspection.training import adapt, merit

    with options.progress_bar() as bar:
        task, scored = bar.add_task("Adapting", total=steps), []
        for used, policy in adapt(start, site, steps, seed):
            scored.append((merit(policy, site), -used, policy))
            bar.update(task, completed=used)
    return max(scored, key=lambda entry: entry[:2])[2]
