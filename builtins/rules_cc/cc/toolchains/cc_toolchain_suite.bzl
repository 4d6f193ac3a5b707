"""The built-in cc_toolchain_suite rule."""

def cc_toolchain_suite(**attrs):
    native.cc_toolchain_suite(**attrs)
