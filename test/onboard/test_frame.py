import math

import pytest

from covey.onboard.frame import OdometryFrame, compose

START = (1.0, 2.0, math.pi / 2)


def drive(readings, frame=None, since=0):
    frame = frame or OdometryFrame(START, 0.26, 1.82)
    for k, reading in enumerate(readings):
        frame.update(reading, since + 0.05 * k)
    return frame


def straight(origin, count):
    return [compose(origin, (0.01 * k, 0, 0)) for k in range(count)]


@pytest.mark.parametrize("origin", [(0, 0, 0), (0.03, 0.29, 1.44), START])
def test_the_first_reading_is_the_start_pose(origin):
    assert drive(straight(origin, 101)).pose == pytest.approx((1, 3, math.pi / 2))


@pytest.mark.parametrize("wild", [(1705, 0, 0), (0.5, 0, 3), (math.nan, 0, 0)])
@pytest.mark.parametrize("when", [0, 50])
def test_one_wild_sample_is_ignored(wild, when):
    readings = straight((0, 0, 0), 101)
    readings.insert(when, wild)
    assert drive(readings).pose == pytest.approx((1, 3, math.pi / 2))


@pytest.mark.parametrize("outage", [0, 30])
def test_a_reset_is_anchored_again(outage):
    frame = drive(straight((0, 0, 0), 101))
    drive(straight((0, 0, 0), 101), frame, 5.05 + outage)
    assert frame.pose == pytest.approx((1, 4, math.pi / 2))
    assert (frame.resets, frame.ignored) == (1, 0)


def test_yaw_may_wrap():
    frame = drive([(0, 0, math.remainder(3 + 0.05 * k, math.tau)) for k in range(11)])
    assert (frame.pose[2], frame.ignored) == (pytest.approx(math.pi / 2 + 0.5), 0)


def test_the_first_fix_is_taken_at_once_and_later_ones_gently():
    frame = drive([(0, 0, 0)])
    frame.fix((5, 5, 0), at_once=False)
    frame.fix((5.3, 5, 0), at_once=False)
    assert drive([(0, 0, 0)] * 20, frame, 0.05).pose == pytest.approx((5.04, 5, 0))
    assert drive([(0, 0, 0)] * 200, frame, 1.05).pose == pytest.approx((5.3, 5, 0))
