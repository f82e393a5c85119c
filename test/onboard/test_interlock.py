import numpy as np
import pytest

from covey.control.signals import MESSAGE, Reason
from covey.errors import InputError
from covey.jit import records
from covey.onboard.interlock import Interlock
from covey.onboard.logbook import read_entry, view_of

FRESH, SILENT = np.zeros(2), np.full(2, np.inf)


def pair(**said):
    heard = records(2, MESSAGE)
    for key, value in ({"scenario": 7, "ready": 1} | said).items():
        heard[key][1] = value
    return Interlock(("a", "b"), [1], 7), heard


def test_it_needs_a_start_and_then_every_neighbour_and_holds_a_robot_that_is_cut_off():
    lock, heard = pair(ready=0)
    assert lock.check(heard, FRESH)[0] == Reason.NOT_STARTED
    lock.order_start(heard)
    assert lock.check(heard, FRESH) == (Reason.NO_NEIGHBOUR, "b")
    heard["ready"] = 1
    assert lock.check(heard, SILENT) == (Reason.NO_NEIGHBOUR, "b")
    assert lock.check(heard, FRESH)[0] == lock.check(heard, FRESH + 2)[0] == Reason.NONE
    assert lock.check(heard, FRESH + 4)[0] == Reason.NO_NEIGHBOUR


def test_a_teammates_stop_spreads_until_a_start_lifts_it():
    lock, heard = pair(stop=42)
    lock.started = True
    assert lock.check(heard, FRESH)[0] == lock.check(heard, SILENT)[0] == Reason.STOPPED
    lock.order_start(heard)
    assert lock.check(heard, FRESH)[0] == Reason.NONE
    heard["stop"] = 43
    assert lock.check(heard, FRESH)[0] == Reason.STOPPED


def test_a_teammate_with_another_scenario_is_named():
    lock, heard = pair(scenario=8)
    lock.order_start(heard)
    assert lock.check(heard, FRESH) == (Reason.OTHER_SCENARIO, "b")


def test_the_battery_rides_out_a_dip_and_does_not_flutter():
    lock, _ = pair()
    low = []
    for readings in ([0, np.nan, 12], [10.5], [11] * 30, [11.3] * 30, [12.4] * 30):
        for voltage in readings:
            lock.measure_battery(voltage)
        low.append(Reason.LOW_BATTERY in lock.faults)
    assert low == [False, False, True, True, False]


def test_a_damaged_logbook_is_refused_rather_than_taken_for_a_new_mission(tmp_path):
    assert read_entry(tmp_path / "a.json") is None
    (tmp_path / "a.json").write_text('{"version": 1')
    with pytest.raises(InputError, match="--fresh"):
        read_entry(tmp_path / "a.json")


def test_teammates_on_open_floor_do_not_change_the_view():
    ranges = np.zeros(360)
    ranges[88:93], ranges[178:183] = 1.2, 1.2
    assert view_of(ranges).tolist() == [3.0] * 12
    ranges[:30] = 1.0
    assert view_of(ranges)[0] == 1.0
