"""The built-in java_test rule, which loads but does not build."""

def java_test(**attrs):
    native.java_test(**attrs)
