import os
import shutil

import pytest


@pytest.fixture(autouse=True)
def gazebo(monkeypatch, tmp_path):
    if not (shutil.which("gz") or os.environ.get("COVEY_NEEDS_GAZEBO")):
        pytest.skip("needs Gazebo: make test-gazebo")
    monkeypatch.setenv("ROS_DOMAIN_ID", "19")
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
