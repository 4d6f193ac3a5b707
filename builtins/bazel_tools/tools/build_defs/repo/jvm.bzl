"""Thyme has no Java rules. This lets a WORKSPACE that declares jars load."""

load(":unsupported.bzl", "unsupported")

jvm_import_external = unsupported("jvm_import_external")
jvm_maven_import_external = unsupported("jvm_maven_import_external")
