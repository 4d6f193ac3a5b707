"""The built-in java_import rule, which loads but does not build."""

def java_import(**attrs):
    native.java_import(**attrs)
