import numpy as np
import pytest
from support import scenario

from covey.control.signals import MESSAGE
from covey.jit import records
from covey.sim.radio import Radio


def listen(steps=100, **keys):
    """Send the time as `yaw` ten times a second; return what was held at each step."""
    radio, held = Radio(scenario(**keys), 0), []
    for time in np.arange(1, steps) / 10:
        messages = records(4, MESSAGE)
        messages["yaw"] = time
        radio.send(time, messages)
        radio.deliver(time)
        held.append(radio.heard.copy())
    return np.array(held)


def test_delay():
    assert listen(faults={"radio_delay": 0.3})["yaw"][-1, 1, 0] == pytest.approx(9.6)


def test_loss():
    stale = np.diff(listen(2000, faults={"radio_loss": 0.3})["yaw"][:, 1, 0]) == 0
    assert stale.mean() == pytest.approx(0.3, abs=0.03)


def test_outage():
    gaps = np.diff(listen(faults={"radio_outages": [[3, 2]]})["yaw"][:, 1, 0])
    assert gaps.max() == pytest.approx(2.1)


def test_only_linked_robots_that_are_not_silent_are_heard():
    keys = {"radio": {"links": "graph"}, "formation": {"graph": "chain"}}
    heard = listen(faults={"silent": ["tb3_3"]}, **keys)["yaw"][-1] > 0
    assert np.argwhere(heard).tolist() == [[0, 1], [1, 0], [1, 2], [2, 1], [3, 2]]


def test_report_error():
    heard = listen(faults={"report_error": 0.2})[-1, 0, 1:]
    assert np.hypot(heard["x"], heard["y"]) == pytest.approx([0.2] * 3)
