"""Drives a fleet of TurtleBot3s in formation through unknown space."""

__version__ = "0.1.0"
