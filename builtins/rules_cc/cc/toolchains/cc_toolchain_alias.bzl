"""The built-in cc_toolchain_alias rule."""

def cc_toolchain_alias(**attrs):
    native.cc_toolchain_alias(**attrs)
