PYTHON ?= python3
PIP = -m pip install --quiet --disable-pip-version-check
# Tests start ROS; keep it on this machine.
CONFINED = ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST GZ_IP=127.0.0.1
# The test environment has its own ROS, which must not meet a sourced one.
DEV = env -u PYTHONPATH -u LD_LIBRARY_PATH -u AMENT_PREFIX_PATH $(CONFINED) .venv-dev/bin

.PHONY: demo test test-install lint

demo: .venv/installed
	.venv/bin/covey run demo

# The ROS tests run in real time, so they go after the others have stopped loading the CPU.
test: .venv-dev/installed
	$(DEV)/pytest -n 2 -m "not packaging" --ignore test/ros
	$(DEV)/pytest -n 2 test/ros

test-install: .venv-dev/installed
	$(DEV)/pytest -n 2 -m packaging

lint: .venv-dev/installed
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy
	$(DEV)/lint-imports

.venv/installed: setup.py
	$(PYTHON) -m venv .venv
	.venv/bin/python $(PIP) --no-compile --editable .
	touch $@

.venv-dev/installed: setup.py
	$(PYTHON) -m venv .venv-dev
	$(DEV)/python $(PIP) --editable '.[train,ros,dev]'
	touch $@
