"""The built-in JavaInfo."""

load("//java/private:built_in.bzl", "built_in")

JavaInfo = built_in.JavaInfo
