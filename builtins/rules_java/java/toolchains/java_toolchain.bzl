"""The built-in java_toolchain rule, which loads but does not build."""

def java_toolchain(**attrs):
    native.java_toolchain(**attrs)
