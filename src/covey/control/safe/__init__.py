"""The safe stack: what it sees, remembers and plans, and the filter that has the last word."""
