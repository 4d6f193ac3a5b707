"""Thyme's built-in py_test."""

def py_test(**attrs):
    native.py_test(**attrs)
