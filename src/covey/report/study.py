"""A page of charts and tables that opens offline: a training run, or a paper's experiments."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from covey.report.html import write_page

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4fbb", "#1f2933")
_POINTS = 2000


def _listed(values: Any) -> list[Any]:
    array = np.asarray(values)
    if array.dtype.kind != "f":
        return list(array.tolist())
    return [float(f"{value:.5g}") if np.isfinite(value) else None for value in array.tolist()]


@dataclass(frozen=True)
class Line:
    """One series. `band` is its low and high; `style` is solid, dash, dot, bar, box or shape."""

    name: str
    x: Any
    y: Any
    band: tuple[Any, Any] | None = None
    style: str = "solid"
    colour: int | None = None

    def traces(self, index: int) -> list[dict[str, Any]]:
        """Return it as Plotly wants it."""
        colour = _COLOURS[(index if self.colour is None else self.colour) % len(_COLOURS)]
        every = 1 if self.style in ("shape", "box") else len(self.y) // _POINTS + 1
        x, y = _listed(self.x[::every]), _listed(self.y[::every])
        trace = {"name": self.name, "showlegend": bool(self.name), "x": x, "y": y}
        low, high = (np.asarray(edge)[::every] for edge in self.band or ((), ()))
        if self.style in ("bar", "box"):
            above, below = (
                (_listed(high - self.y), _listed(self.y - low)) if self.band else ((), ())
            )
            errors = {"error_y": {"array": above, "arrayminus": below}} if self.band else {}
            return [trace | {"type": self.style, "marker": {"color": colour}} | errors]
        area = {"mode": "none", "fill": "toself", "hoverinfo": "skip", "showlegend": False}
        if self.style == "shape":
            return [trace | area | {"fillcolor": "#9aa5b1"}]
        trace |= {"mode": "lines", "line": {"color": colour, "dash": self.style, "width": 1.8}}
        if not self.band:
            return [trace]
        outline = {"x": x + x[::-1], "y": _listed(high) + _listed(low[::-1])}
        return [area | outline | {"fillcolor": colour, "opacity": 0.15}, trace]


@dataclass(frozen=True)
class Chart:
    """Series on one pair of axes. A `plan` has the same scale on both."""

    x_title: str
    y_title: str
    lines: Sequence[Line]
    plan: bool = False
    log: str = ""  # the axes that are logarithmic

    def figure(self) -> dict[str, Any]:
        """Return it as Plotly wants it."""
        x, y = ({"title": {"text": text}} for text in (self.x_title, self.y_title))
        axes: dict[str, dict[str, Any]] = {"xaxis": x, "yaxis": y}
        for name in self.log:
            axes[f"{name}axis"]["type"] = "log"
        axes["yaxis"] |= {"scaleanchor": "x"} if self.plan else {}
        legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
        return {
            "data": [trace for k, line in enumerate(self.lines) for trace in line.traces(k)],
            "layout": axes | {"margin": {"l": 60, "r": 10, "t": 30, "b": 45}, "legend": legend},
        }


@dataclass
class Study:
    """A page under construction."""

    title: str
    facts: dict[str, str]
    intro: str = ""
    sections: list[dict[str, Any]] = field(default_factory=list)

    def add(
        self, heading: str, text: str, *charts: Chart, table: Sequence[Sequence[str]] = ()
    ) -> None:
        """Add a section. A table's first row is its head."""
        figures = [chart.figure() for chart in charts]
        self.sections.append({"heading": heading, "text": text, "figures": figures, "table": table})

    def write(self, folder: Path) -> Path:
        """Write `report.html`, and return its path."""
        return write_page("study.html", folder, study=self)
