"""The built-in java_library rule, which loads but does not build."""

def java_library(**attrs):
    native.java_library(**attrs)
