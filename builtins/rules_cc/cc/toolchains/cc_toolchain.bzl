"""The built-in cc_toolchain rule."""

def cc_toolchain(**attrs):
    native.cc_toolchain(**attrs)
