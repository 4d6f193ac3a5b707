"""The built-in cc_library rule."""

def cc_library(**attrs):
    native.cc_library(**attrs)
