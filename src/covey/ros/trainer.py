"""One learner of a fleet, which shares its weights over topics and its experience with nobody."""

import time
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from covey.deploy.training import SOURCES, learner_names
from covey.errors import InputError
from covey.learn.checkpoint import Plan
from covey.learn.config import load_config
from covey.learn.packets import Codec
from covey.learn.training import Training
from covey.output import TRAINING_FILES, claim_folder
from covey.ros.apprentice import Apprentice
from covey.ros.process import CoveyNode, serve
from covey.ros.topics import DIAGNOSTICS
from covey.ros.weights import TopicLink
from covey.scenario.fleet import load_scenario
from covey.scenario.policy_file import load_policy
from covey.scenario.yaml_file import changed, validate

# After the last step, trainers only mix, for this many packets, so that they end as one.
_LAST_PACKETS = 6


class Trainer(CoveyNode):
    """The learner whose name is the node's namespace."""

    def __init__(self) -> None:
        super().__init__("trainer")
        changes = tuple(filter(None, self.setting("changes", "").splitlines()))
        config = load_config(self.setting("config", ""), changes)
        scenario_name, source = self.setting("scenario", ""), self.setting("source", "sim")
        names = learner_names(
            load_scenario(scenario_name) if scenario_name else None, config.learners
        )
        name = self._name = self.get_namespace().strip("/") or (source != "robot") * names[0]
        if name not in names:
            raise InputError(f"namespace: {name!r} is none of the learners, {', '.join(names)}")
        if source not in SOURCES:
            raise InputError(f"source: should be {', '.join(SOURCES)}, not {source!r}")
        keys = {"config": changed(config, [f"learners={len(names)}"]), "source": source}
        keys |= {"seed": self.setting("seed", 0), "learner": names.index(name)}
        given, out = self.setting("policy", ""), self.setting("out", "")
        policy = load_policy(Path(given)) if given else None
        resume = self.setting("resume", False)
        folder = claim_folder(
            Path(out, name) if out else None, f"train-{name}", resume=resume, also=TRAINING_FILES
        )
        training = Training(
            validate(keys, Plan, "trainer"), policy, folder, self.setting("device", "cpu")
        )
        self._training, peers, self._period = training, training.peers, self.setting("period", 2.0)
        codec = Codec(peers.learners.first_weights, peers.learners.export(), config.steps)
        neighbours = {index: names[index] for index in peers.neighbours}
        peers.link = self._link = TopicLink(self, name, neighbours, codec, self._period)
        self._robot = Apprentice(self, training) if source == "robot" else None
        self._diagnostics = self.create_publisher(DiagnosticArray, DIAGNOSTICS, 10)
        self._reported, self._rows, self._whole = 0.0, 0, True
        rate = 8e-6 * codec.size / max(self._period, 1e-3)
        self.get_logger().info(f"in {folder}; at most {rate:.1f} Mbit/s to each neighbour")

    def work(self) -> None:
        """Take a step."""
        training, self._whole = self._training, False
        if training.finished:
            self._settle()
            self.finished.set()
        elif not self._robot:
            training.step()
        elif not self._robot.learn():
            training.peers.mix()
            time.sleep(0.05)
        self._whole = True
        self._report()

    def _settle(self) -> None:
        peers, end = self._training.peers, time.monotonic() + _LAST_PACKETS * self._period
        if self._robot:
            self._robot.dismiss()
        while peers.neighbours and time.monotonic() < end and not self.finished.wait(0.05):
            peers.share()
            peers.mix()
        peers.learners.set_rows(peers.learners.rows(), targets=True)
        self._training.validate()

    def _report(self) -> None:
        rows, peers = self._training.journal.rows, self._training.peers
        step, _, arrived, crashed, *_ = rows[-1]
        said = f"step {step:.0f}: {arrived:.1%} arrive, {crashed:.1%} crash"
        if len(rows) > self._rows:
            self._rows = len(rows)
            self.get_logger().info(f"{said}; {peers.mixed} packets mixed")
        if time.monotonic() > self._reported + 1:
            self._reported = time.monotonic()
            dropped = [
                f"dropping {name}'s packets: {why}" for name, why in self._link.dropped.items()
            ]
            values = {"step": peers.step, "mixed": peers.mixed, "disagreement": peers.disagreement}
            status = DiagnosticStatus(
                level=DiagnosticStatus.WARN if dropped else DiagnosticStatus.OK,
                name=f"covey trainer: {self._name}",
                message="; ".join(dropped) or said,
                values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
            )
            report = DiagnosticArray(status=[status])
            report.header.stamp = self.get_clock().now().to_msg()
            self._diagnostics.publish(report)

    def close(self) -> None:
        """Stop the robot, and write the checkpoint and the report."""
        if self._robot:
            self._robot.dismiss()
        if self._whole:
            self._training.save()
        self._training.close()


def main() -> None:
    """Run the node."""
    serve(Trainer)


if __name__ == "__main__":
    main()
