"""Workspaces load these names on every system, but call them only on Windows."""

def _refuse(*_args, **_kwargs):
    fail("detecting MSVC is not supported yet")

find_msvc_tool = _refuse
find_vc_path = _refuse
setup_vc_env_vars = _refuse
