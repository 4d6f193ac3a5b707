"""Which targets a request builds, and which tests it runs."""

import re

import pytest

DEFS = """
    def _impl(ctx):
        print(ctx.label.name)
        out = ctx.actions.declare_file(ctx.label.name + ".sh")
        ctx.actions.write(out, "#!/bin/sh\\n", is_executable = True)
        return [DefaultInfo(executable = out)]

    foo_test = rule(_impl, test = True)
    bar_test = rule(_impl, test = True)
    program = rule(_impl, executable = True)
"""

BUILD = """
    load(":defs.bzl", "bar_test", "foo_test", "program")
    program(name = "bin", tags = ["x"])
    program(name = "manual_bin", tags = ["manual"])
    foo_test(name = "small", size = "small", tags = ["x"])
    foo_test(name = "large", size = "large", tags = ["x", "y"])
    bar_test(name = "slow", timeout = "eternal", tags = ["y"])
    bar_test(name = "manual", tags = ["manual"])
    alias(name = "other_small", actual = ":small", tags = ["manual"])
    test_suite(name = "implicit", tags = ["manual"])
    test_suite(name = "x_not_large", tags = ["x", "-large", "manual"])
    test_suite(name = "listed", tests = [":manual", ":slow"], tags = ["manual"])
    test_suite(name = "nested", tests = [":listed", ":small", ":large"], tags = ["small", "manual"])
"""

REQUESTS = [
    "build //...",
    "build //... --build_manual_tests",
    "build //... --build_tag_filters=x,-y",
    "build :bin :slow --build_tag_filters=-x",
    "build //... --build_tests_only --test_size_filters=small",
    "build :nested",
    "build -- :listed -:slow",
    "test //...",
    "test //... --build_manual_tests",
    "test //... --test_tag_filters=x,y,-x",
    "test //... --test_size_filters=-large --build_tests_only",
    "test //... --test_timeout_filters=short,eternal",
    "test //... --test_lang_filters=bar",
    "test //... --build_tag_filters=-x",
    "test :implicit",
    "test :x_not_large",
    "test :nested",
    "test :manual :large --test_tag_filters=-y",
    "test :other_small",
    "test -- :listed -:slow",
    "test -- //... -:listed",
]


def test_requests_cover_what_they_cover_in_bazel(ws):
    ws.write({"defs.bzl": DEFS, "BUILD": BUILD})

    def outcome(number, request):
        command, *args = request.split()
        # A new configuration each time, so that every target that is built prints its name.
        result = ws.run(command, f"--define=run={number}", *args, code=None)
        # Bazel lists an alias of a test that runs as a second test.
        passed = re.findall(r"^//:(?!other_)(\w+) .*PASSED", result.text, re.MULTILINE)
        return f"{request}: exit {result.code}, built {result.prints()}, ran {sorted(passed)}"

    ws.agrees(lambda: [outcome(*pair) for pair in enumerate(REQUESTS)])


@pytest.mark.parametrize(
    ("suites", "expected"),
    [
        ('test_suite(name = "s", tests = [":bin"])', "//:bin is neither a test nor a test_suite"),
        ('test_suite(name = "s", tests = [":smal"])', "did you mean"),
        (
            'test_suite(name = "s", tests = [":t"]); test_suite(name = "t", tests = [":s"])',
            "//:s -> //:t -> //:s",
        ),
    ],
)
def test_a_faulty_suite_is_refused_once(ws, suites, expected):
    ws.write({"defs.bzl": DEFS, "BUILD": f"{BUILD}    {suites}\n"})
    result = ws.run("test", "-k", ":s", ":small", code=1)
    assert result.err.count(expected) == 1 and "BUILD:13:" in result.err
    assert "PASSED" in result.text


def test_a_misspelt_size_is_a_usage_error(ws):
    ws.write({"defs.bzl": DEFS, "BUILD": BUILD})
    assert "did you mean 'small'" in ws.run("test", "//...", "--test_size_filters=smal", code=2).err


def test_run_under_builds_its_label(ws):
    build = BUILD + '    sh_binary(name = "wrap", srcs = ["wrapper.sh"], tags = ["manual"])\n'
    ws.write({"defs.bzl": DEFS, "BUILD": build, "wrapper.sh": '#!/bin/sh\necho "wrapped $1"\n'})
    assert "wrapped first" in ws.run("run", ":bin", "--run_under=//:wrap first").out
    assert "did you mean" in ws.run("run", ":bin", "--run_under=//:warp", code=1).err
