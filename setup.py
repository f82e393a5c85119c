"""The metadata stays here, where both colcon and pip read it."""

from glob import glob

from setuptools import find_packages, setup

SHARED = {
    "config/robots": "*.yaml",
    "config/scenarios": "*.yaml",
    "config/training": "*.yaml",
    "config/sites": "*.yaml",
    "models/inspection": "*.npz",
    "launch": "*.launch.py",
    "models": "*.*",
    "models/burger": "*",
    "models/pioneer": "*",
    "models/waffle_pi": "*",
    "worlds": "*.sdf",
}
ROS_MESSAGES = ("sensor", "geometry", "nav", "visualization", "diagnostic")

setup(
    name="covey",
    version="0.1.0",
    description="Drives a fleet of TurtleBot3s in formation through unknown space",
    license="Apache-2.0",
    package_dir={"": "src"},
    packages=find_packages("src"),
    package_data={"covey": ["py.typed"], "covey.report": ["templates/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/covey"]),
        ("share/covey", ["package.xml"]),
        ("lib/covey", sorted(glob("scripts/*"))),
        *((f"share/covey/{name}", sorted(glob(f"{name}/{kind}"))) for name, kind in SHARED.items()),
    ],
    entry_points={"console_scripts": ["covey = covey.cli:main"]},
    install_requires=[
        "jinja2>=3.0",
        "llvmlite>=0.40",
        "mcap>=1.3",
        "numba>=0.57.1,!=0.58.0",
        "numpy>=1.21.5",
        "pillow>=10.1",
        "plotly>=5.18",
        "pycollada>=0.8",
        "pydantic>=2.5",
        "rich>=13",
        "rosbags>=0.10",
        "ruamel.yaml>=0.17",
        "shapely>=2.0",
        "trimesh>=4.6",
        "typer>=0.16",
    ],
    extras_require={
        "train": ["torch==2.13.0", "gymnasium>=1.1", "pettingzoo>=1.25", "tensorboardX>=2.6"],
        "ros": [
            "ros-jazzy-rclpy[fastrtps]==7.1.6",
            *(f"ros-jazzy-{name}-msgs" for name in ROS_MESSAGES),
        ],
        "peers": ["ir-sim>=2.12", "stable-baselines3>=2.7", "vmas>=1.5"],
        "dev": [
            "build",
            "colcon-bash",
            "colcon-core",
            "colcon-python-setup-py",
            "colcon-recursive-crawl",
            "colcon-ros",
            "import-linter>=2.18",
            "mypy",
            "playwright",
            "pytest",
            "pytest-xdist",
            "ruff",
            "stable-baselines3>=2.7",
            "tensorboard",
        ],
    },
    zip_safe=False,
)
