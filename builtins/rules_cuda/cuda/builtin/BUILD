# Thyme's own implementation. Load the rules from //cuda:defs.bzl.
