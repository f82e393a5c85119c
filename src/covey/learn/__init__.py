"""Training of the avoidance actor. The only package that imports torch."""
