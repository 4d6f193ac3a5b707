"""The built-in cc_test rule."""

def cc_test(**attrs):
    native.cc_test(**attrs)
