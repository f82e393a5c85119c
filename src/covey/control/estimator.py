"""The intermediate estimator (IEC), equation (27), for one axis or for arrays of them."""

from typing import TypeVar

from covey.jit import Array, compiled

_Value = TypeVar("_Value", float, Array)


@compiled
def estimate(
    position_estimate: _Value,
    disturbance_estimate: _Value,
    position: _Value,
    applied: _Value,
    gamma: float,
    iota: float,
    dt: float,
) -> tuple[_Value, _Value]:
    """Return x-hat and f-hat one Euler step on. Start them at `position` and at zero.

    `applied` is h(x-hat) + u: the velocity that the wheels were really given, whichever law was
    driving. Anything else winds the estimate up. The paper's third line has a stray dot; without
    it, (27) is exactly f-hat' = iota Gamma (x - x-hat), which needs no intermediate variable.
    """
    innovation = gamma * (position - position_estimate)
    return (
        position_estimate + dt * (applied + disturbance_estimate + innovation),
        disturbance_estimate + dt * iota * innovation,
    )
