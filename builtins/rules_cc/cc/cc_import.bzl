"""The built-in cc_import rule."""

def cc_import(**attrs):
    native.cc_import(**attrs)
