"""The built-in java_plugin rule, which loads but does not build."""

def java_plugin(**attrs):
    native.java_plugin(**attrs)
