"""Jiang, Chen and Guo's two formation laws, which need no leader, shared frame or radio."""
