"""The cc_static_library rule, whose targets load and are refused when a build needs them."""

def cc_static_library(**attrs):
    native.cc_static_library(**attrs)
