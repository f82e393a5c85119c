PYTHON ?= python3
PIP = -m pip install --quiet --disable-pip-version-check
# Tests start ROS; keep it on this machine.
CONFINED = ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST GZ_IP=127.0.0.1
# The test environment has its own ROS, which must not meet a sourced one.
DEV = env -u PYTHONPATH -u LD_LIBRARY_PATH -u AMENT_PREFIX_PATH $(CONFINED) .venv-dev/bin

GAZEBO = env -u PYTHONPATH -u LD_LIBRARY_PATH -u AMENT_PREFIX_PATH $(CONFINED) \
	micromamba run --prefix $(CURDIR)/.gazebo/conda

.PHONY: demo-gazebo test-gazebo demo test test-install lint bench

demo: .venv/installed
	.venv/bin/covey run demo

# The ROS tests run in real time, so they go after the others have stopped loading the CPU.
test: .venv-dev/installed
	$(DEV)/pytest -n 2 -m "not packaging" --ignore test/ros --ignore test/gazebo
	$(DEV)/pytest -n 2 test/ros

test-install: .venv-dev/installed
	$(DEV)/pytest -n 2 -m packaging

demo-gazebo: .gazebo/installed
	$(GAZEBO) .gazebo/venv/bin/covey run demo --backend gazebo --speed 3

test-gazebo: .gazebo/installed
	COVEY_NEEDS_GAZEBO=1 $(GAZEBO) .gazebo/venv/bin/pytest test/gazebo

bench: .venv-dev/installed
	$(DEV)/python $(PIP) --editable '.[peers]'
	$(DEV)/python benchmarks/run.py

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

# Without the sqlite pin, Gazebo's physics and sensor plugins fail to load. The ROS wheels go in
# a venv on top, so that their libraries do not overwrite conda's.
.gazebo/installed: setup.py
	rm -rf .gazebo
	micromamba create --yes --quiet --prefix $(CURDIR)/.gazebo/conda --channel conda-forge \
	  python=3.11 gz-sim=10.1 gz-transport-python gz-msgs-python mesalib 'sqlite>=3.46'
	$(GAZEBO) python -m venv --system-site-packages .gazebo/venv
	$(GAZEBO) .gazebo/venv/bin/python $(PIP) --editable '.[ros,train]' pytest
	touch $@
