"""The built-in java_common."""

load("//java/private:built_in.bzl", "built_in")

java_common = built_in.java_common
