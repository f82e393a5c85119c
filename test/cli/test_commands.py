import csv
import json
import subprocess
import sys

import pytest
from support import covey, write_scenario

from covey.output import write_whole


def result(folder):
    return json.loads((folder / "result.json").read_text())


def test_run_writes_a_folder_and_says_where(tmp_path):
    done = covey("run", cwd=tmp_path)
    (folder,) = (tmp_path / "runs").iterdir()
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("arrived after")
    assert str(folder / "report.html") in done.stdout
    with (folder / "trajectory.csv").open() as file:
        header, *rows = csv.reader(file)
    assert header[:9] == ["t", "robot", "x", "y", "yaw", "v", "w", "mode", "error"]
    assert rows[1][:5] == ["0.0000", "tb3_1", "-0.60000", "-1.90000", "0.50000"]
    assert float(rows[-1][0]) == result(folder)["time"] == pytest.approx((len(rows) / 4 - 1) / 20)


def test_a_failed_mission_exits_1_and_is_not_overwritten_unasked(tmp_path):
    short = write_scenario(tmp_path / "short.yaml", mission={"timeout": 1})
    assert covey("run", short, "--out", tmp_path).returncode == 1
    refused = covey("run", "--out", tmp_path)
    assert (refused.returncode, result(tmp_path)["outcome"]) == (2, "timeout")
    assert "--force" in refused.stderr
    assert covey("run", "--out", tmp_path, "--force").returncode == 0


@pytest.mark.parametrize("command", ["run", "eval", "check", "train"])
def test_bad_input_exits_2_with_one_line(tmp_path, command):
    (tmp_path / "bad.yaml").write_text("verison: 1")
    done = covey(command, "bad.yaml", cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr == "covey: bad.yaml: unknown key 'verison'; did you mean 'version'?\n"
    assert not (tmp_path / "runs").exists()


def test_eval_runs_every_mission_the_same_with_any_number_of_jobs(tmp_path):
    files = [
        write_scenario(tmp_path / "easy.yaml", obstacles=[{"circle": [1.5, 0.1, 0.2]}]),
        write_scenario(tmp_path / "short.yaml", mission={"timeout": 1}),
    ]
    for jobs in "12":
        done = covey("eval", *files, "--jobs", jobs, "--trajectories", "--out", tmp_path / jobs)
        assert done.returncode == 0, done.stderr
    summary = json.loads((tmp_path / "1/summary.json").read_text())
    assert summary["results"] == {"easy": "arrived", "short": "timeout"}
    assert result(tmp_path / "1/easy") == result(tmp_path / "2/easy")
    assert covey("report", tmp_path / "1/easy").returncode == 0
    assert (tmp_path / "1/easy/report.html").stat().st_size > 1e6


def test_eval_keeps_the_other_results_when_one_world_is_bad(tmp_path):
    bad = write_scenario(tmp_path / "bad.yaml", world={"file": "gone.world"})
    done = covey("eval", bad, write_scenario(tmp_path / "good.yaml"), "--out", tmp_path / "out")
    assert done.returncode == 2
    assert "bad.yaml: world.file" in done.stderr
    assert result(tmp_path / "out/good")["outcome"] == "arrived"


def test_check_shows_the_conditions():
    done = covey("check", "paper_10m_random")
    assert done.returncode == 0
    assert "(34): k = 6 > 3.5\n(35): gamma = 9 > 4.88\n" in done.stdout


def test_a_mission_imports_neither_torch_nor_ros(tmp_path):
    program = (
        "import sys; from covey.cli import app; app(['run'], standalone_mode=False); "
        "print('imported', {'torch', 'rclpy', 'numba'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert output.endswith("imported {'numba'}\n")


def test_a_failed_write_keeps_the_old_file(tmp_path):
    write_whole(tmp_path / "a", "old")
    with pytest.raises(UnicodeError):
        write_whole(tmp_path / "a", "new \udc80")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_force_leaves_a_users_own_map_and_policy_alone(tmp_path):
    path = write_scenario(tmp_path / "s.yaml", [(0, 0, 0)], (0.5, 0))
    for name in ("map.yaml", "policy.npz"):
        (tmp_path / name).write_text("mine")
    assert covey("run", path, "--out", tmp_path, "--force").returncode == 0
    assert (tmp_path / "map.yaml").read_text() == (tmp_path / "policy.npz").read_text() == "mine"


def test_check_does_not_load_numba():
    code = "import sys; from covey.cli import check; check.check('demo')"
    code += "; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("False\n")
