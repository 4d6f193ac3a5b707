"""The built-in java_binary rule, which loads but does not build."""

def java_binary(**attrs):
    native.java_binary(**attrs)
