# The learned formation law for Waffle Pis. See docs/laws.md.
version: 1
task: formation
