"""Thyme's built-in py_binary."""

def py_binary(**attrs):
    native.py_binary(**attrs)
