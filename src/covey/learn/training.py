"""A training run in its folder: it steps, validates, keeps the best policy, and can resume."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from covey.control.policy import Policy
from covey.errors import InputError
from covey.jit import Array
from covey.learn.checkpoint import NAME, Plan, continued, load_checkpoint, save_checkpoint
from covey.learn.journal import Journal
from covey.learn.networks import usable_device, use_threads
from covey.learn.peers import Peers
from covey.learn.task import AvoidTask, Step, blank_policy
from covey.learn.validation import TASKS, Score, Validation
from covey.output import locked
from covey.scenario.policy_file import load_policy, save_policy
from covey.scenario.profiles import load_profile

_CHECKPOINT_SECONDS = 20.0


class Training:
    """Continues the run in `folder` if it holds a checkpoint. Call `close` at the end.

    `given` is a policy to fine-tune. With a `robot` source there is no `task`: call `learn`.
    """

    def __init__(self, plan: Plan, given: Policy | None, folder: Path, device: str = "cpu") -> None:
        self._began, self._lock, state = time.monotonic(), locked(folder), None
        if (folder / NAME).exists():
            stored, given, state = load_checkpoint(folder)
            plan = continued(stored, plan, folder)
        self.plan, self._given, self._folder, config = plan, given, folder, plan.config
        use_threads(plan.threads)
        robot = load_profile(config.model)
        actor = given or blank_policy(config, robot)
        indices = range(config.learners) if plan.learner is None else [plan.learner]
        rows = {"sim": config.rows, "gazebo": config.robots, "robot": 1}[plan.source]
        self.peers = Peers(config, actor, indices, rows, plan.seed, usable_device(device))
        self._validation = Validation(config, robot, actor)
        self.task: AvoidTask | None = None
        seed = plan.seed, 2, indices[0]
        if plan.source == "sim":
            self.task = TASKS[config.task](config, robot, actor, config.worlds * len(indices), seed)
        elif plan.source == "gazebo":
            from covey.learn.in_gazebo import GAZEBO_TASKS

            self.task = GAZEBO_TASKS[config.task](config, robot, actor, seed, folder)
        self._reward, self.best, self.best_step = np.zeros(2), Score(-1, 0), 0
        self.journal = Journal(folder, self._restore(state) if state else [])
        self._saved = time.monotonic()
        # The checkpoint comes before any other file, so that a kill at any time can be resumed.
        if not state:
            self.save()
        if not self.journal.rows:
            self.validate()

    @property
    def finished(self) -> bool:
        """Whether the last step has been taken."""
        return self.peers.step >= self.plan.config.steps

    def step(self) -> Score | None:
        """Act in the task and learn from it."""
        assert self.task
        observations = self.task.observations
        actions = self.peers.act(observations)
        return self.learn(observations, actions, self.task.step(actions))

    def learn(self, observations: Array, actions: Array, step: Step) -> Score | None:
        """Learn from one step. Return the score, if a validation was due."""
        self.peers.learn(observations, actions, step)
        self._reward += step.reward.sum(), len(actions)
        every, score = self.plan.config.validate_every, None
        if self.peers.step // every > self.journal.rows[-1][0] // every or self.finished:
            score = self.validate()
        if time.monotonic() > self._saved + _CHECKPOINT_SECONDS:
            self.save()
        return score

    def validate(self) -> Score:
        """Score the present policy, and export it if it is the best so far."""
        plan, peers = self.plan, self.peers
        policy = peers.learners.export(None if peers.neighbours else 0)
        score = self._validation.score(policy)
        if score.merit >= self.best.merit:
            self.best, self.best_step = score, peers.step
            about = {"seed": plan.seed, "step": peers.step, "validation": score._asdict()}
            about |= {"config": plan.config.model_dump(mode="json")}
            about |= {"fine_tuned": True} if self._given else {}
            save_policy(replace(policy, training=about), self._folder / "policy.npz")
        reward, seconds = self._reward[0] / max(self._reward[1], 1), time.monotonic() - self._began
        self.journal.add(peers.step, seconds, *score, reward, peers.disagreement)
        self._reward[:] = 0
        return score

    def save(self) -> None:
        """Write the checkpoint."""
        task = self.task.state() if self.task and self.plan.source == "sim" else {}
        state = self.peers.state() | {f"task_{name}": array for name, array in task.items()}
        state["journal"], state["reward"] = np.array(self.journal.rows), self._reward
        state["seconds"] = np.array(time.monotonic() - self._began)
        save_checkpoint(self._folder, self.plan, self._given, state)
        self._saved = time.monotonic()

    def _restore(self, state: dict[str, Array]) -> list[list[float]]:
        try:
            self.peers.restore(state)
            if self.task and self.plan.source == "sim":
                self.task.restore({k[5:]: a for k, a in state.items() if k.startswith("task_")})
            self._reward[:], self._began = state["reward"], self._began - float(state["seconds"])
            # The policy file can be newer than the checkpoint.
            if (path := self._folder / "policy.npz").exists():
                about = load_policy(path).training
                self.best, self.best_step = Score(**about["validation"]), about["step"]
            return list(state["journal"].reshape(-1, 6).tolist())
        except (KeyError, ValueError, TypeError, RuntimeError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{self._folder / NAME}: does not fit its header: {cause}") from error

    def close(self) -> None:
        """Write the report, and free the folder and the task."""
        if self.task:
            self.task.close()
        config, best = self.plan.config, self.best
        self.journal.close(
            {
                "Exported": f"step {self.best_step:,} of {self.peers.step:,}",
                "Arrives": f"{best.arrived:.1%}",
                "Crashes": f"{best.crashed:.1%}",
                "Time": f"{time.monotonic() - self._began:.0f} s",
                "Learners": str(config.learners),
                "Experience": self.plan.source,
                "Seed": str(self.plan.seed),
            }
        )
        self._lock.close()
