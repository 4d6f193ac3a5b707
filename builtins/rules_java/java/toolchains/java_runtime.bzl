"""The built-in java_runtime rule, which loads but does not build."""

def java_runtime(**attrs):
    native.java_runtime(**attrs)
