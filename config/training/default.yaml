# Every key has a default, tuned for results. See docs/training.md.
version: 1
