"""`covey train`."""

import os
import sys
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from covey.cli import options
from covey.errors import InputError

if TYPE_CHECKING:
    from covey.control.policy import Policy
    from covey.deploy.training import TrainerSettings
    from covey.learn.checkpoint import Plan
    from covey.learn.imitation_config import ImitationConfig


class Backend(str, Enum):
    """Where the learners run, and where their experience comes from."""

    SIM = "sim"
    ROS = "ros"
    GAZEBO = "gazebo"
    ROBOT = "robot"


def train(
    config: Annotated[
        str | None, typer.Argument(help="A configuration file, or a shipped one's name.")
    ] = None,
    learners: Annotated[int | None, typer.Option(min=1, help="By default 4.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the run in --out.")] = False,
    policy: Annotated[Path | None, typer.Option(help="Fine-tune this actor.")] = None,
    changes: options.Changes = None,
    device: Annotated[str, typer.Option(help="Torch's: cpu, cuda, cuda:1.")] = "cpu",
    threads: Annotated[
        int | None,
        typer.Option(min=1, max=1024, help="By default one a learner, if there are cores."),
    ] = None,
    backend: Annotated[
        Backend, typer.Option(help="sim is in this process; the others run a node a learner.")
    ] = Backend.SIM,
    scenario: Annotated[str, typer.Option(help="With nodes: names the learners.")] = "",
    robot: Annotated[
        str, typer.Option(help="With nodes: only this one; others run elsewhere.")
    ] = "",
    seed: Annotated[int | None, typer.Option(min=0, max=2**31 - 1, help="By default 0.")] = None,
    out: options.Out = None,
    force: options.Force = False,
) -> None:
    """Train the avoidance actor with consensus DDPG, or the formation law, and write policy.npz."""
    from covey.assets import find
    from covey.deploy.training import TrainerSettings
    from covey.learn.checkpoint import NAME, Plan, load_checkpoint
    from covey.learn.config import is_imitation, load_config, load_imitation
    from covey.learn.consensus import edge_weights
    from covey.output import TRAINING_FILES, claim_folder
    from covey.scenario.fleet import load_scenario
    from covey.scenario.policy_file import load_policy
    from covey.scenario.yaml_file import changed

    if config and is_imitation(config):
        if learners or resume or policy or scenario or robot or backend is not Backend.SIM:
            raise InputError(f"{config}: the formation law trains in one process, from nothing")
        recipe = load_imitation(config, tuple(changes or ()))
        options.require("torch", "training")
        _imitate(
            recipe,
            seed or 0,
            claim_folder(out, "train", force, also=TRAINING_FILES),
            device,
            threads,
        )
        return
    fleet = load_scenario(scenario) if scenario else None
    count = len(fleet.names) if fleet else learners
    keys = (*(changes or ()), *([f"learners={count}"] if count else ()))
    settings = load_config(config, keys)
    if resume and not out:
        raise InputError("--resume: say which run, with --out")
    if resume and out and (out / NAME).exists():
        stored = load_checkpoint(out)[0]
        settings = settings if config else changed(stored.config, keys)
        seed = stored.seed if seed is None else seed
    edge_weights(settings.consensus, settings.learners)
    given = load_policy(policy) if policy else None
    options.require("torch", "training")
    if policy and out and force and out.resolve() in policy.resolve().parents:
        raise InputError(f"--policy: {policy} would be replaced; choose another --out")
    if backend is Backend.SIM:
        resume = resume and out is not None and (out / NAME).exists()
    folder = claim_folder(out, "train", force, resume, TRAINING_FILES)
    if backend is Backend.SIM:
        threads = threads or min(settings.learners, len(os.sched_getaffinity(0)))
        _here(Plan(config=settings, seed=seed or 0, threads=threads), given, folder, device)
    else:
        source = "sim" if backend is Backend.ROS else backend.value
        path = find("training", config or "default")
        nodes = TrainerSettings(path, keys, fleet, source, seed or 0, policy, folder, device)
        _in_nodes(nodes, settings.learners, robot, force, resume)
    if load_policy(folder / "policy.npz").training["validation"]["arrived"] < 0.2:
        print("warning: the policy rarely arrives; it may only spin or stand", file=sys.stderr)
    print(f"policy: {(folder / 'policy.npz').resolve()}")


def _imitate(
    config: "ImitationConfig", seed: int, folder: Path, device: str, threads: int | None
) -> None:
    from covey.learn import imitation

    for line in imitation.train(config, seed, folder, device, threads or 1):
        print(line, flush=True)
    print(f"policy: {(folder / 'policy.npz').resolve()}")


def _here(plan: "Plan", given: "Policy | None", folder: Path, device: str) -> None:
    # Idle threads must soon sleep, or they starve each other on a busy machine.
    os.environ.setdefault("GOMP_SPINCOUNT", "20000")
    from covey.learn.training import Training
    from covey.lifetime import interruptions

    training = Training(plan, given, folder, device)
    with interruptions() as interrupted, options.progress_bar() as bar:
        task = bar.add_task("Steps", total=training.plan.config.steps)
        while not (training.finished or interrupted.is_set()):
            if score := training.step():
                step = training.peers.step
                print(
                    f"step {step}: {score.arrived:.1%} arrive, {score.crashed:.1%} crash",
                    flush=True,
                )
            bar.update(task, completed=training.peers.step)
        training.save()
        training.close()
    print(f"report: {(folder / 'report.html').resolve()}")
    if not training.finished:
        print(f"stopped at step {training.peers.step}; go on with --resume --out {folder}")
        raise typer.Exit(1)


def _in_nodes(
    settings: "TrainerSettings", learners: int, robot: str, force: bool, resume: bool
) -> None:
    """Run the trainers, then copy the best of their policies to the run's own folder."""
    from covey.deploy.processes import require_ros, run_nodes
    from covey.deploy.training import claim_folders, training_nodes
    from covey.learn.validation import Score
    from covey.output import write_whole
    from covey.scenario.policy_file import load_policy

    require_ros()
    nodes = training_nodes(settings, learners, robot)
    paths = [folder / "policy.npz" for folder in claim_folders(nodes, force, resume)]
    run_nodes(nodes)
    scores = {p: Score(**load_policy(p).training["validation"]) for p in paths if p.exists()}
    if not scores:
        raise typer.Exit(1)
    write_whole(
        settings.out / "policy.npz", max(scores, key=lambda p: scores[p].merit).read_bytes()
    )
