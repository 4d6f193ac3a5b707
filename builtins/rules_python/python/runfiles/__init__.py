from .runfiles import *  # noqa: F403
