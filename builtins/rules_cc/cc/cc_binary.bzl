"""The built-in cc_binary rule."""

def cc_binary(**attrs):
    native.cc_binary(**attrs)
