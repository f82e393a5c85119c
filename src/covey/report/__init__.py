"""A run's folder and the page made from it."""
