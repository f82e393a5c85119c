"""The built-in simulator and the referee of a mission."""
