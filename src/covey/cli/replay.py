"""`covey replay`."""

from pathlib import Path
from typing import Annotated

import typer

from covey.cli import options
from covey.errors import InputError


def replay(
    bag: Annotated[
        Path, typer.Argument(help="A bag from `covey up --record`, or a folder of them.")
    ],
    policy: options.PolicyPath = None,
) -> None:
    """Run recorded inputs through the controller again, and compare the commands."""
    from covey.report import replay as player
    from covey.report.bag import bag_files
    from covey.scenario.policy_file import load_policy

    actor = load_policy(policy)
    results = [player.replay(file, actor) for file in bag_files(bag)]
    if not results:
        raise InputError(f"{bag}: holds no .mcap file")
    for result in results:
        print("{name}: {ticks} ticks, {moving} moving, {differing} differ".format(**vars(result)))
    raise typer.Exit(any(result.differing for result in results))
