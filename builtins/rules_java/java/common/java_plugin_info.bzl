"""The built-in JavaPluginInfo."""

load("//java/private:built_in.bzl", "built_in")

JavaPluginInfo = built_in.JavaPluginInfo
