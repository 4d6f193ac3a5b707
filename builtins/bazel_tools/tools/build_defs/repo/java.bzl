"""Thyme has no Java rules. This lets a WORKSPACE that declares jars load."""

load(":unsupported.bzl", "unsupported")

java_import_external = unsupported("java_import_external")
