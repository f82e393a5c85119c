import os

import pytest

from covey.deploy.nodes import confinement
from covey.scenario.policy_file import load_policy

os.environ.update(confinement())


@pytest.fixture(scope="session")
def policy():
    return load_policy()
