"""Exploration: a chart that the fleet shares, and where on it each robot goes next."""
