"""Finds the scenarios, robot profiles and policies that ship with covey."""

from functools import cache
from pathlib import Path

from covey.errors import InputError, suggest


@cache
def share() -> Path:
    """Return the checkout, or `share/covey` of the prefix that pip or colcon installed into."""
    for parent in Path(__file__).resolve().parents:
        for folder in (parent, parent / "share" / "covey"):
            if (folder / "config" / "robots" / "waffle_pi.yaml").is_file():
                return folder
    raise FileNotFoundError("covey's share folder is missing: install the package again")


def shipped(kind: str) -> dict[str, Path]:
    """Return the files under `config/<kind>` by name."""
    return {path.stem: path for path in sorted((share() / "config" / kind).glob("*.yaml"))}


def find(kind: str, name: str | Path) -> Path:
    """Return the file `name`, or else the shipped one of that name under `config/<kind>`."""
    known, path = shipped(kind), Path(name)
    if not path.is_file() and str(name) in known:
        return known[str(name)]
    if not path.exists() and not path.suffix:
        raise InputError(f"{name}: no such file or shipped name; {suggest(str(name), [*known])}")
    return path


def default_policy() -> Path:
    """Return the path of the trained avoidance actor."""
    return share() / "models" / "avoid.npz"
