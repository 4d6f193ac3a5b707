"""The repository, such as @cuda, by which projects of rules_cuda name the toolkit's libraries."""

load("@bazel_tools//tools/cuda:configure.bzl", "TARGETS")

_ALIAS = 'alias(name = "{0}", actual = "@bazel_tools//tools/cuda:{0}", visibility = ["//visibility:public"])\n'

def _cuda_toolkit(repository_ctx):
    path = repository_ctx.attr.toolkit_path
    if path:
        fail("toolkit_path is not supported; leave it out, and run `thyme configure --cuda_path=%s`" % path)
    repository_ctx.file("BUILD", "".join([_ALIAS.format(name) for name in TARGETS]))

cuda_toolkit = repository_rule(_cuda_toolkit, attrs = {"toolkit_path": attr.string()})
