"""Thyme's built-in py_library."""

def py_library(**attrs):
    native.py_library(**attrs)
