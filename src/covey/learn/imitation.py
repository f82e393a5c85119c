"""Teaching the network the distance law, first on the law's own runs and then on the network's."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from covey.control.leaderless.imitator import FILTERS, HEAD, Imitator
from covey.control.leaderless.picture import PIXELS, draw
from covey.jit import Array, Records, compiled
from covey.learn.imitation_config import ImitationConfig
from covey.learn.networks import usable_device, use_threads
from covey.report.study import Chart, Line, Study
from covey.scenario.imitator_file import save_imitator
from covey.scenario.profiles import load_profile
from covey.sim.triangles import DT, Triangles, judge

_LOGGED = 200


class Network(nn.Module):
    """The paper's CNN."""

    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv2d(a, b, k, s, p) for k, s, p, a, b in FILTERS)
        self.hidden, self.wheels = nn.Linear(*HEAD[:2]), nn.Linear(*HEAD[1:])
        for layer in self.filters:
            # Images are nearly blank, so default weights would pass on next to nothing.
            nn.init.kaiming_normal_(layer.get_parameter("weight"))
            nn.init.zeros_(layer.get_parameter("bias"))

    def forward(self, images: Tensor, extras: Tensor) -> Tensor:
        """Return wheel speeds for images (batch, 50, 50, 1)."""
        signal = images.permute(0, 3, 1, 2)
        for layer in self.filters:
            signal = layer(signal).relu_()
        features = torch.cat([signal.permute(0, 2, 3, 1).flatten(1), extras], 1)
        return self.wheels(self.hidden(features).relu_())

    def export(self, config: ImitationConfig) -> Imitator:
        """Return it without torch."""
        values = [tensor.detach().cpu().numpy() for tensor in self.parameters()]
        weights = [w.transpose(2, 3, 1, 0) if w.ndim == 4 else w.T for w in values[::2]]
        arrays = (tuple(a.copy(order="C") for a in group) for group in (weights, values[1::2]))
        spacings = min(config.spacings), max(config.spacings)
        return Imitator(next(arrays), next(arrays), config.image == "plain", spacings)


@compiled
def fill_batch(
    views: Records, labels: Array, picks: Array, plain: bool, batch: tuple[Array, ...]
) -> None:
    """Draw the picked samples into images, extras and labels. Unless `plain`, half are mirrored."""
    images, extras, wheels = batch
    for k in range(len(picks)):
        view, side = views[picks[k]], 1 if plain or k % 2 else -1
        draw(view, plain, float(side), images[k].reshape(PIXELS, PIXELS))
        extras[k, 0], extras[k, 1] = side * view.extras[0], view.extras[1]
        wheels[k, 0], wheels[k, 1] = (
            labels[picks[k], int(side < 0)],
            labels[picks[k], int(side > 0)],
        )


def _gather(
    config: ImitationConfig, runs: Triangles, policy: Imitator | None
) -> Iterator[tuple[Records, Array]]:
    """Drive by the policy if there is one, and label what is seen with the law's answer."""
    trials = runs.trials
    # Dots are drawn in units of the spacing, so the gain is given in them too.
    gains = config.gain / (
        np.ones_like(trials.spacings) if config.image == "plain" else trials.spacings
    )
    for step in range(round(config.seconds / DT)):
        labels, kept = runs.expert(trials.headings, gains), step % config.keep_every == 0
        if kept or policy:
            views = runs.look(trials.headings)
        if kept:
            yield views.copy(), labels.astype(np.float32)
        runs.step(policy(views) if policy else labels)


def train(
    config: ImitationConfig, seed: int, folder: Path, device: str = "cpu", threads: int = 1
) -> Iterator[str]:
    """Write `policy.npz` after each round, and the report at the end. Yield lines of progress."""
    torch.manual_seed(seed)
    use_threads(threads)
    robot, place, plain = load_profile(config.model), usable_device(device), config.image == "plain"
    network, random = Network().to(place), np.random.default_rng([seed, 7])
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    samples: list[tuple[Records, Array]] = []
    policy, losses, total = None, [], config.rounds * config.updates
    for number in range(config.rounds):
        samples += _gather(config, config.triangles(robot, config.runs, seed, 8, number), policy)
        views, labels = (np.concatenate(column) for column in zip(*samples, strict=True))
        samples = [(views, labels)]
        for update in range(number * config.updates, (number + 1) * config.updates):
            share = (1 + math.cos(math.pi * update / total)) / 2 * min((update + 1) / 200, 1)
            optimiser.param_groups[0]["lr"] = config.rate * (
                config.final_rate + (1 - config.final_rate) * share
            )
            shapes = (PIXELS, PIXELS, 1), (2,), (2,)
            batch = tuple(np.zeros((config.batch, *shape), np.float32) for shape in shapes)
            fill_batch(views, labels, random.integers(len(views), size=config.batch), plain, batch)
            images, extras, wanted = (torch.from_numpy(part).to(place) for part in batch)
            loss = torch.linalg.vector_norm(network(images, extras) - wanted, dim=1).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(config.speed * loss.item())
        policy = network.export(config)
        curve = [
            round(float(part.mean()), 5)
            for part in np.array_split(losses, min(_LOGGED, len(losses)))
        ]
        about = {
            "seed": seed,
            "config": config.model_dump(mode="json"),
            "loss": curve,
            "updates": len(losses),
        }
        save_imitator(replace(policy, training=about), folder / "policy.npz")
        yield f"round {number + 1}: {len(views):,} samples, loss {curve[-1]:.4f} m/s"
    assert policy
    runs = config.triangles(robot, 30, 0, 9)
    figures = judge(runs.drive(policy, 60), runs.trials.spacings)
    facts = {
        "Within 5%": f"{np.mean(figures['worst_pair'] < 0.05):.0%} of 30 new runs",
        "Formation error": f"{np.median(figures['formation_error']):.2%}",
        "Convergence": f"{np.median(figures['convergence']):.1f} s",
        "Heading error": f"{np.median(figures['orientation_error']):.4f} rad",
    }
    study = Study("Imitation", facts)
    line = Line("loss", np.linspace(0, total, len(curve)), curve)
    study.add(
        "Loss", "Distance from the law's wheel speeds.", Chart("updates", "m/s", [line], log="y")
    )
    study.write(folder)
    yield "; ".join(f"{name.lower()} {value}" for name, value in facts.items())
