"""The built-in ProguardSpecInfo."""

load("//java/private:built_in.bzl", "built_in")

ProguardSpecInfo = built_in.ProguardSpecInfo
