"""Teaching a team: imitation of the planner, then POCA across sites, MAML, or one new site."""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np
import torch

from covey.errors import InputError
from covey.inspection.observation import SIZE, Observer
from covey.inspection.poca import Poca, Rollout
from covey.inspection.policy import Header, TeamPolicy
from covey.inspection.site import FIRST_TRAINING_SEED, HORIZON, Site, random_site
from covey.inspection.sweep import first_choices
from covey.inspection.teams import run_for
from covey.inspection.world import COLLISION_PENALTY, Worlds
from covey.jit import Array

TRAINING_SITES, EPISODES = 1000, 8
_TASKS, _LONGEST_EPISODE = 4, 200
_REWARD_SCALE, _CRITIC_RATE = 0.05, 1e-3
# After imitation the actions' spread is this, and steps must be small beside it.
_TAUGHT_SPREAD, _TAUGHT_RATE, _BARE_RATE = (0.15, 0.15, 0.15, 0.04, 0.04), 2e-5, 3e-4


@dataclass(frozen=True)
class Recipe:
    """A way of training. `additions` are the map's advice and a warm start by imitating it."""

    meta: bool = False
    additions: bool = True
    messages: str = "all"
    penalty: float = COLLISION_PENALTY
    steps: int = 160_000  # of a team


class Trainer:
    """A learner, and the team steps that it has used. In training, moves are not masked."""

    def __init__(self, recipe: Recipe, seed: int, start: TeamPolicy | None = None) -> None:
        torch.set_num_threads(1)
        torch.manual_seed(seed)
        self.recipe, self.steps, self._seed = recipe, 0, seed
        self._random, self.poca = np.random.default_rng([seed, 15]), Poca(SIZE)
        if start:
            try:
                self.poca.load_state_dict({k: torch.from_numpy(a) for k, a in start.arrays.items()})
            except RuntimeError as error:
                raise InputError(
                    "policy: its critic is missing, or not that of this covey"
                ) from error
        self._rate = _TAUGHT_RATE if recipe.additions else _BARE_RATE
        self._optimiser = self.poca.optimiser(self._rate, _CRITIC_RATE)

    def policy(self, poca: Poca | None = None) -> TeamPolicy:
        """Return the present policy."""
        arrays = {k: v.numpy().copy() for k, v in (poca or self.poca).state_dict().items()}
        about = asdict(self.recipe) | {"seed": self._seed, "steps": self.steps}
        header = Header.model_validate(
            {"messages": self.recipe.messages, "mapped": self.recipe.additions, "training": about}
        )
        return TeamPolicy(header, arrays)

    def roll_out(
        self, sites: Sequence[Site], poca: Poca | None = None, taught: bool = False
    ) -> tuple[Rollout, Array]:
        """Run an episode on each site, by the policy or if `taught` by the planner, with noise.

        Also return the actions before the noise.
        """
        worlds, flies, poca = (
            Worlds(sites, False, self.recipe.penalty),
            sites[0].flies,
            poca or self.poca,
        )
        observer, policy = (
            Observer(worlds, self.recipe.messages, self.recipe.additions),
            self.policy(poca),
        )
        spread, seen, rows = (
            poca.log_spreads(flies).detach().exp().numpy(),
            [observer.observe()],
            [],
        )
        for _ in range(min(sites[0].steps, _LONGEST_EPISODE)):
            means = first_choices(observer.sweep.advice) if taught else policy(seen[-1], flies)
            actions = means + spread * self._random.standard_normal(means.shape).clip(-3, 3)
            rows.append((means, actions, _REWARD_SCALE * worlds.step(actions)))
            seen.append(observer.observe())
        self.steps += len(sites) * len(rows)
        means, actions, rewards = (
            np.array(column, np.float32) for column in zip(*rows, strict=True)
        )
        return Rollout(np.array(seen), actions, rewards, flies), means

    def imitate(self, sites: Sequence[Site], updates: int) -> None:
        """Copy the planner on these sites, and teach the critic what that earns."""
        poca = self.poca
        with torch.no_grad():
            for actor in poca.actors:
                actor.get_parameter("log_spread").copy_(torch.tensor(_TAUGHT_SPREAD).log())
        rollout, wanted = self.roll_out(sites, taught=True)
        seen, labels = (
            torch.from_numpy(a).flatten(0, 1) for a in (rollout.observations[:-1], wanted)
        )
        optimiser = poca.optimiser(1.0, _CRITIC_RATE)
        for update in range(updates):
            optimiser.param_groups[0]["lr"] = 0.01 * (1 + math.cos(math.pi * update / updates))
            rows = torch.randint(len(seen), (128,))
            loss = (poca.means(seen[rows], rollout.flies) - labels[rows]).square().mean()
            if update % 200 == 0:
                samples = poca.digest(rollout)
            if update % 5 == 0:
                loss += poca.critic_loss(
                    type(samples)(*(column[rows] for column in samples)), rollout.flies
                )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()

    def improve(self, sites: Sequence[Site]) -> None:
        """Make one POCA update from an episode on each site."""
        self.poca.update(self.roll_out(sites)[0], self._optimiser)

    def improve_for_adapting(self, tasks: Sequence[Site], outer: torch.optim.Optimizer) -> None:
        """Make one first-order MAML update: the paper's Algorithm 1."""
        outer.zero_grad()
        for site in tasks:
            adapted, sites = copy.deepcopy(self.poca), [site] * (EPISODES // 2)
            adapted.update(
                self.roll_out(sites, adapted)[0], adapted.optimiser(self._rate, _CRITIC_RATE)
            )
            loss = adapted.loss(adapted.digest(self.roll_out(sites, adapted)[0]), site.flies) / len(
                tasks
            )
            slopes = torch.autograd.grad(loss, [*adapted.parameters()])
            for weight, slope in zip(self.poca.parameters(), slopes, strict=True):
                weight.grad = slope if weight.grad is None else weight.grad + slope
        outer.step()

    def _draw(self, count: int) -> list[Site]:
        return [
            random_site(FIRST_TRAINING_SEED + int(k))
            for k in self._random.integers(TRAINING_SITES, size=count)
        ]

    def train(self) -> TeamPolicy:
        """Follow the recipe on the training sites."""
        if self.recipe.additions:
            self.imitate(self._draw(min(self.recipe.steps // HORIZON, 100)), 2000)
        outer = self.poca.optimiser(4 * self._rate, 2 * _CRITIC_RATE)
        while self.steps < self.recipe.steps:
            if self.recipe.meta:
                self.improve_for_adapting(self._draw(_TASKS), outer)
            else:
                self.improve(self._draw(2 * EPISODES))
        return self.policy()


def adapt(
    start: TeamPolicy | None, site: Site, steps: int, seed: int
) -> Iterator[tuple[int, TeamPolicy]]:
    """Train on one site, yielding the steps used and the policy, at first and after each update.

    With no `start`, it learns from nothing, beginning with imitation on that site.
    """
    header = start.header if start else Header()
    trainer = Trainer(Recipe(additions=header.mapped, messages=header.messages), seed, start)
    yield 0, trainer.policy()
    while trainer.steps < steps:
        if start or trainer.steps:
            trainer.improve([site] * EPISODES)
        else:
            trainer.imitate([site] * EPISODES, 600)
        yield trainer.steps, trainer.policy()


def merit(policy: TeamPolicy, site: Site) -> float:
    """Return the mean coverage during an episode without noise: more, and sooner, is better."""
    steps = min(site.steps, _LONGEST_EPISODE)
    seen = run_for(policy, Worlds([site]), steps).seen
    return float(np.where(seen < 0, 0, 1 - seen / (steps + 1)).mean())
