"""How time and memory grow with the job."""

import multiprocessing
import time
from collections.abc import Iterator
from pathlib import Path

from inputs import write_scenario

from covey import api
from covey.control.signals import MESSAGE
from covey.scenario.policy_file import load_policy
from covey.sim.mission import Mission


def _measure(path: Path) -> str:
    api.run(api.load("demo", ["mission.timeout=5"]))
    began = time.process_time()
    run = api.run(path)
    ran = time.process_time()
    size = run.save(path.with_suffix("")).stat().st_size
    memory = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1000
    return (
        f"{run.result['outcome']} after {run.result['time']:.0f} s; {ran - began:.2f} s to run, "
        f"{time.process_time() - ran:.2f} s to save a page of {size / 1e6:.1f} MB; {memory:.0f} MB"
    )


def growth(folder: Path) -> Iterator[str]:
    """Run the usual job, and ten times each part of it, each in a new process."""
    jobs = {
        "usual": {},
        "robots": {"robots": 40},
        "obstacles": {"posts": 200},
        "length": {"laps": 10},
    }
    jobs |= {"usual map": {"area": 1}, "map area": {"area": 10}}
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for label, keys in jobs.items():
            times = "" if "usual" in label else "ten times the "
            yield f"{times}{label}: {pool.apply(_measure, [write_scenario(folder, **keys)])}"


def fleets(folder: Path) -> Iterator[str]:
    """Measure what each robot costs as the fleet grows."""
    api.run("demo")
    for count in (10, 30, 100):
        mission = Mission(api.load(write_scenario(folder, count)), load_policy(), "safe", 0)
        began, result = time.process_time(), mission.run().result
        seconds = count * result["time"]
        cost, heard = time.process_time() - began, mission.stage.radio.delivered * MESSAGE.itemsize
        yield (
            f"{count} robots: {result['outcome']} in {result['time']:.0f} s; a robot second takes "
            f"{1000 * cost / seconds:.2f} ms, and it hears {heard / seconds / 1000:.0f} kB"
        )
