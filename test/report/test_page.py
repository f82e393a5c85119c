import json
import os
import shutil

import pytest
from support import shipped

from covey.errors import InputError
from covey.report.page import write_report
from covey.report.summary import wilson_interval
from covey.sim.mission import Mission

HOSTILE = "</script><img src=x onerror='document.title=1'>"


@pytest.fixture(scope="module")
def run(tmp_path_factory, policy):
    folder = tmp_path_factory.mktemp("run")
    recording = Mission(shipped("demo"), policy, "paper", 0).run()
    recording.result.update(scenario=HOSTILE, notes=[HOSTILE])
    recording.save(folder)
    return folder, recording


def test_the_report_works_offline_in_a_browser(run):
    if not shutil.which("chromium") and not os.environ.get("CI"):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    folder, recording = run
    url, problems, requests = write_report(folder).as_uri(), [], []
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(offline=True)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        assert page.inner_text("h1") == f"{HOSTILE} arrived"
        assert page.inner_text("#clock") == f"{recording.result['time']:.1f} s"
        for chart in ("error", "disturbance", "clearance"):
            assert page.locator(f"#{chart} .scatterlayer .trace").count() == 4
        assert page.locator("#error .shapelayer path").count() == 4
        peak = page.evaluate("Math.max(...document.getElementById('error').data[1].y)")
        assert peak == pytest.approx(recording.samples["error"][:, 1].max(), abs=1e-3)

        picture = "document.getElementById('floor').toDataURL()"
        at_the_end = page.evaluate(picture)
        page.fill("#time", str(recording.samples["mode"][:, 0].tolist().index(2)))
        assert page.evaluate(picture) != at_the_end
        assert page.inner_text("#robots li") == "tb3_0 avoid, leading"
        page.fill("#time", "0")
        page.click("#play")
        page.wait_for_function("document.getElementById('time').valueAsNumber > 20")
        browser.close()
    assert problems == []
    assert requests == [url]


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("trajectory.csv", lambda text: text[:-40], "trajectory.csv: "),
        ("result.json", lambda text: text[:-40], "result.json: not JSON"),
        ("scene.json", lambda text: json.dumps({"version": 2}), "version: this covey reads 1"),
    ],
)
def test_a_damaged_run_is_named(run, tmp_path, name, damage, message):
    folder = shutil.copytree(run[0], tmp_path / "run")
    (folder / name).write_text(damage((folder / name).read_text()))
    with pytest.raises(InputError, match=message):
        write_report(folder)


def test_wilson_interval():
    assert wilson_interval(81, 263) == (0.2553, 0.3662)
    assert wilson_interval(0, 20) == (0, 0.1611)
