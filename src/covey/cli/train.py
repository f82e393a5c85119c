"""`covey train`."""

import importlib.util
import sys
from pathlib import Path
from typing import Annotated

import typer

from covey.cli import options
from covey.errors import InputError


def train(
    config: Annotated[
        Path | None, typer.Argument(help="A training configuration; every key has a default.")
    ] = None,
    seed: options.Seed = 0,
    out: options.Out = None,
    force: options.Force = False,
) -> None:
    """Train the avoidance actor with DDPG, and write policy.npz."""
    from covey.learn.config import TrainingConfig
    from covey.output import claim_folder, write_whole
    from covey.scenario.profiles import load_profile
    from covey.scenario.yaml_file import read_model

    settings = read_model(config, TrainingConfig) if config else TrainingConfig()
    robot = load_profile(settings.model, config or Path())
    if importlib.util.find_spec("torch") is None:
        raise InputError("training needs torch: run pip install '.[train]' in covey's folder")
    from covey.learn import training

    folder = claim_folder(out, "train", force)
    log, most = ["step,seconds,arrived,crashed\n"], 0.0
    with options.progress_bar() as bar:
        steps = training.train(settings, robot, seed, folder / "policy.npz")
        for progress in bar.track(steps, settings.steps, description="Steps"):
            if score := progress.score:
                step, seconds = progress.step, progress.seconds
                print(f"step {step}: {score.arrived:.1%} arrive, {score.crashed:.1%} crash")
                log.append(f"{step},{seconds:.1f},{score.arrived:.4f},{score.crashed:.4f}\n")
                write_whole(folder / "progress.csv", "".join(log))
                most = max(most, score.arrived)
    if most < 0.2:
        print("warning: the policy rarely arrives; it may only spin or stand", file=sys.stderr)
    print(f"policy: {(folder / 'policy.npz').resolve()}")
