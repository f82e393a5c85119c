"""Each way of installing, used outside the checkout after the source is gone."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

pytestmark = pytest.mark.packaging


@pytest.fixture
def source(tmp_path):
    unwanted = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "runs")
    return shutil.copytree(ROOT, tmp_path / "src" / "covey", ignore=unwanted)


def shell(folder, script):
    done = subprocess.run(["bash", "-ec", script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def outcome(folder):
    assert (folder / "out" / "report.html").is_file()
    return json.loads((folder / "out" / "result.json").read_text())["outcome"]


def test_a_wheel_runs_the_demo_without_torch_or_ros(tmp_path, source):
    installed = shell(
        tmp_path,
        f"""
        '{sys.executable}' -m build --outdir dist '{source}' >&2
        rm -r src
        '{sys.executable}' -m venv env
        env/bin/pip install --no-compile dist/*.whl >&2
        env/bin/covey run --out out >&2
        env/bin/pip list --format freeze
        """,
    )
    assert outcome(tmp_path) == "arrived"
    assert "covey==" in installed
    assert "torch" not in installed
    assert "rclpy" not in installed


def test_a_colcon_build_runs_the_demo(tmp_path, source):
    where = shell(
        tmp_path,
        f"""
        export PATH='{Path(sys.executable).parent}':$PATH
        colcon build --base-paths src >&2
        rm -r src build
        source install/setup.bash
        install/covey/bin/covey run --out out >&2
        python -c 'from covey.assets import share; print(share())'
        """,
    )
    prefix = tmp_path / "install" / "covey"
    assert outcome(tmp_path) == "arrived"
    assert where.strip() == str(prefix / "share" / "covey")
    assert (prefix / "share/covey/launch/sim.launch.py").is_file()
    assert (prefix / "share/ament_index/resource_index/packages/covey").is_file()
    for script in (ROOT / "scripts").iterdir():
        assert shutil.which(script.name, path=prefix / "lib" / "covey")
