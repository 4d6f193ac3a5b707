"""Thyme's built-in rules for wheels."""

load("//python/thyme:wheel.bzl", _PyWheelInfo = "PyWheelInfo", _py_package = "py_package", _py_wheel = "py_wheel", _py_wheel_dist = "py_wheel_dist")

PyWheelInfo = _PyWheelInfo
py_package = _py_package
py_wheel_dist = _py_wheel_dist
py_wheel_rule = _py_wheel

def py_wheel(name, twine = None, twine_binary = None, publish_args = [], dist_folder = None, **attrs):
    """NAME.dist is a folder with the wheel. NAME.publish runs `twine`, or else the Python's own."""
    if twine_binary:
        fail("twine_binary is not supported; name the pip package in `twine`")
    _py_wheel(name = name, **attrs)
    common = {key: attrs.get(key) for key in ("target_compatible_with", "testonly", "visibility")}
    _py_wheel_dist(name = name + ".dist", wheel = name, out = dist_folder or name + "_dist", tags = ["manual"], **common)
    native.py_binary(
        name = name + ".publish",
        main_module = "twine",
        args = ["upload"] + publish_args + ["$(rootpath :%s)" % name],
        data = [name],
        deps = [twine] if twine else [],
        tags = ["manual"],
        **common
    )
