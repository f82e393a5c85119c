"""Times covey through each interface, on small and large inputs, and beside its peers.

python benchmarks/run.py [GROUP...]

Groups whose needs are missing are skipped. The peers come with pip install '.[peers]'.
"""

import importlib.util
import shutil
import sys
import tempfile
from pathlib import Path

import interfaces
import peers
import scaling
import training

GROUPS = {
    "commands": (interfaces.commands, ()),
    "files": (interfaces.files, ()),
    "tick": (interfaces.ticks, ()),
    "gymnasium": (interfaces.environments, ("gymnasium",)),
    "inspection": (interfaces.inspection, ()),
    "ros": (interfaces.nodes, ("rclpy",)),
    "gazebo": (interfaces.gazebo, ("rclpy", "gz")),
    "scaling": (scaling.growth, ()),
    "fleet": (scaling.fleets, ()),
    "vmas": (peers.beside_vmas, ("vmas", "gymnasium")),
    "irsim": (peers.beside_irsim, ("irsim",)),
    "training": (training.beside_stable_baselines, ("stable_baselines3",)),
}


def main() -> None:
    """Print a line for each measurement."""
    if unknown := set(sys.argv[1:]) - set(GROUPS):
        sys.exit(f"no group is named {unknown.pop()}; choose from {', '.join(GROUPS)}")
    for name in sys.argv[1:] or GROUPS:
        measure, needs = GROUPS[name]
        print(f"== {name}")
        if missing := [module for module in needs if importlib.util.find_spec(module) is None]:
            print(f"skipped: needs {', '.join(missing)}")
            continue
        folder = Path(tempfile.mkdtemp())
        try:
            for line in measure(folder):
                print(line, flush=True)
        finally:
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
