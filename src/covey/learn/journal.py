"""What a training run shows of itself: `progress.csv`, TensorBoard's logs and the report."""

from pathlib import Path

import numpy as np
from tensorboardX import SummaryWriter

from covey.output import write_whole
from covey.report.study import Chart, Line, Study

_COLUMNS = ("step", "seconds", "arrived", "crashed", "reward", "disagreement")
_TAGS = ("validation/arrived", "validation/crashed", "train/reward", "consensus/disagreement")


class Journal:
    """One row for each validation. TensorBoard forgets whatever came after the `rows` given."""

    def __init__(self, folder: Path, rows: list[list[float]]) -> None:
        self._folder, self.rows = folder, rows
        purge = int(rows[-1][0]) + 1 if rows else 0
        self._board = SummaryWriter(str(folder / "tensorboard"), purge_step=purge)

    def add(self, *row: float) -> None:
        """Record a value for each column."""
        self.rows.append(list(row))
        lines = ("{:.0f},{:.1f},{:.4f},{:.4f},{:.4f},{:.2e}\n".format(*row) for row in self.rows)
        write_whole(self._folder / "progress.csv", ",".join(_COLUMNS) + "\n" + "".join(lines))
        for tag, value in zip(_TAGS, row[2:], strict=True):
            self._board.add_scalar(tag, value, row[0])
        self._board.flush()

    def close(self, facts: dict[str, str]) -> None:
        """Write the report, headed by `facts`."""
        self._board.close()
        step, _, arrived, crashed, reward, disagreement = np.transpose(self.rows)
        study, axis = Study("Training", facts), "steps of each robot"
        lines = [Line("arrived", step, 100 * arrived), Line("crashed", step, 100 * crashed)]
        study.add("Validation", "Episodes without noise.", Chart(axis, "% of episodes", lines))
        lines = [Line("reward", step[1:], reward[1:])]
        study.add("Reward", "While exploring.", Chart(axis, "mean a step", lines))
        if disagreement.any():
            lines = [Line("disagreement", step[1:], disagreement[1:])]
            text = "How far mixing moves the weights, as a share of their size."
            study.add("Consensus", text, Chart(axis, "disagreement", lines))
        study.write(self._folder)
