"""The built-in cc_shared_library rule."""

def cc_shared_library(**attrs):
    native.cc_shared_library(**attrs)
