"""What a controller says about itself, so that a recording needs no other file."""

import hashlib
from pathlib import Path

import numpy as np

from covey.control.drive import ROBOT
from covey.control.policy import Policy
from covey.scenario.fleet import Scenario, resolve
from covey.scenario.schema import VERSION, Profile, ScenarioFile, Version, World
from covey.scenario.yaml_file import Section


class Description(Section):
    """Published once, latched, as JSON on `/NAME/description`. The version is the recording's."""

    version: Version = VERSION
    name: str
    stack: str
    title: str
    scenario: ScenarioFile
    profile: Profile
    policy: str

    def resolved(self) -> Scenario:
        """Return the scenario that the controller ran."""
        values = tuple(getattr(self.profile, name) for name in ROBOT.names or ())
        return resolve(self.scenario, Path(f"{self.title}.yaml"), np.array([values], ROBOT)[0])


def policy_digest(policy: Policy) -> str:
    """Return a short name that differs between policies."""
    return hashlib.sha256(b"".join(w.tobytes() for w in policy.weights)).hexdigest()[:16]


def describe(scenario: Scenario, name: str, stack: str, policy: Policy) -> Description:
    """Return the description of one robot's controller."""
    formation = scenario.file.formation
    if formation.policy:
        formation = formation.model_copy(update={"policy": str(scenario.imitator_path.resolve())})
    return Description(
        name=name,
        stack=stack,
        title=scenario.path.stem,
        scenario=scenario.file.model_copy(update={"world": World(), "formation": formation}),
        profile=Profile(**dict(zip(ROBOT.names or (), scenario.robot.tolist(), strict=True))),
        policy=policy_digest(policy),
    )
