"""Training. Only `networks` and what builds on it import torch; tasks and settings do not."""
