"""Robot profiles: the shipped ones by name, or a user's own file."""

from pathlib import Path

import numpy as np

from covey.assets import shipped
from covey.control.drive import ROBOT
from covey.errors import InputError, suggest
from covey.jit import Record
from covey.scenario.schema import Profile
from covey.scenario.yaml_file import read_model


def load_profile(model: str, owner: Path = Path()) -> Record:
    """Return the `ROBOT` record for `model`: a name, or a path relative to the file `owner`."""
    known = shipped("robots")
    path = known.get(model, owner.parent / model)
    if not path.is_file():
        raise InputError(f"{owner}: model: no profile {model!r}; {suggest(model, [*known])}")
    profile = read_model(path, Profile)
    return np.rec.array([tuple(getattr(profile, name) for name in ROBOT.names or ())], ROBOT)[0]
