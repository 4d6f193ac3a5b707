"""Thyme's Python half: the build backend, and the steps of `thyme wheel` that need PyPA's code."""
