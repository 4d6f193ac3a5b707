"""BUILD files that call one macro, so that a repository rule need not write out targets."""

_TEXT = """\
load("%s", "%s")

package(default_visibility = ["//visibility:public"])

%s(
%s)
"""

def write_build_file(ctx, folder, file, macro, arguments, more = ""):
    """`file` is the label of the macro's .bzl file, and `more` is text to follow the call."""
    lines = "".join(["    %s = %r,\n" % pair for pair in arguments.items()])
    ctx.file(folder + "/BUILD.bazel", _TEXT % (file, macro, macro, lines) + more, executable = False)
