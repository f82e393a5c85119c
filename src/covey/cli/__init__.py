"""The `covey` command. Each module is one subcommand, and imports what it needs when it runs."""

import sys

import typer

from covey.cli import (
    check,
    evaluate,
    inspect,
    orders,
    replay,
    report,
    reproduce,
    run,
    sdf,
    train,
    up,
    watch,
)
from covey.errors import InputError

app = typer.Typer(
    help="Drive a fleet of TurtleBot3s in formation through unknown space.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("run")(run.run)
app.command("eval")(evaluate.evaluate)
app.command("train")(train.train)
app.command("inspect")(inspect.inspect)
app.command("reproduce")(reproduce.reproduce)
app.command("up")(up.up)
app.command("start")(orders.start)
app.command("stop")(orders.stop)
app.command("watch")(watch.watch)
app.command("check")(check.check)
app.command("report")(report.report)
app.command("replay")(replay.replay)
app.command("sdf")(sdf.sdf)


def main() -> None:
    """Run a subcommand. Exits 0 on success, 1 if the mission failed and 2 on bad input."""
    try:
        app(prog_name="covey")
    except (InputError, OSError) as error:
        print(f"covey: {error}", file=sys.stderr)
        sys.exit(2)
