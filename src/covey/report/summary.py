"""What many missions add up to."""

import math
from collections import Counter
from statistics import median
from typing import Any

from covey.report.recording import SUCCESSES, VERSION

Results = dict[str, dict[str, Any]]


def wilson_interval(successes: int, count: int) -> tuple[float, float]:
    """Return the 95% Wilson interval of a share."""
    z = 1.959964
    centre = (successes + z * z / 2) / (count + z * z)
    half = z * math.sqrt(successes * (count - successes) / count + z * z / 4) / (count + z * z)
    return round(max(centre - half, 0.0), 4), round(centre + half, 4)


def summarise(results: Results) -> dict[str, Any]:
    """Return totals, the same for each `group`, and each mission's outcome."""
    groups: dict[str, list[dict[str, Any]]] = {}
    for result in results.values():
        groups.setdefault(result["group"], []).append(result)
    return {
        "version": VERSION,
        **_totals(list(results.values())),
        "groups": {name: _totals(members) for name, members in groups.items()},
        "results": {name: result["outcome"] for name, result in results.items()},
    }


def _totals(results: list[dict[str, Any]]) -> dict[str, Any]:
    arrived = [result for result in results if result["outcome"] in SUCCESSES]
    coverages = [result["coverage"] for result in results if "coverage" in result]
    return ({"least_coverage": min(coverages)} if coverages else {}) | {
        "missions": len(results),
        "arrived": len(arrived),
        "arrival_rate": len(arrived) / len(results),
        "arrival_interval": wilson_interval(len(arrived), len(results)),
        "outcomes": dict(Counter(result["outcome"] for result in results)),
        "at_fault": sum(result["at_fault"] > 0 for result in results),
        "min_clearance": min(result["min_clearance"] for result in results),
        "median_time": median(r["time"] for r in arrived) if arrived else None,
        "median_formation_rms": median(r["formation_rms"] for r in arrived) if arrived else None,
        "simulated_seconds": round(sum(result["time"] for result in results), 3),
    }


def as_table(summary: dict[str, Any]) -> str:
    """Return a summary as aligned text. Medians are over the missions that arrived."""
    rows = [["", "arrived", "95% interval", "at fault", "time", "RMS error", "otherwise"]]
    groups = list(summary["groups"].items())
    for name, totals in groups + [("all", summary)] * (len(groups) > 1):
        failures = [
            f"{n} {word}" for word, n in totals["outcomes"].items() if word not in SUCCESSES
        ]
        if "least_coverage" in totals:
            failures.append(f"least coverage {totals['least_coverage']:.1%}")
        rows.append(
            [
                name,
                "{arrived}/{missions}".format(**totals),
                "{:.1%} to {:.1%}".format(*totals["arrival_interval"]),
                str(totals["at_fault"]),
                f"{totals['median_time']:.0f} s" if totals["arrived"] else "",
                f"{totals['median_formation_rms']:.2f} m" if totals["arrived"] else "",
                ", ".join(failures),
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
