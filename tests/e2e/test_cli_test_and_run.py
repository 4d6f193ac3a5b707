"""What `test` prints and returns, and how `run` starts a program."""

import re

from tests import host

TESTS = {
    "BUILD": """
        sh_test(name = "pass", srcs = ["pass.sh"])
        sh_test(name = "fail", srcs = ["fail.sh"])
        sh_test(name = "shards", srcs = ["shards.sh"], shard_count = 2)
        sh_test(name = "unbuilt", srcs = ["pass.sh"], data = [":bad"])
        sh_test(
            name = "elsewhere",
            srcs = ["pass.sh"],
            target_compatible_with = ["@platforms//:incompatible"],
        )
        genrule(name = "bad", outs = ["bad.out"], cmd = "exit 1")
    """,
    "pass.sh": "#!/bin/sh\necho passing\n",
    "fail.sh": "#!/bin/sh\necho failing\nexit 1\n",
    "shards.sh": "#!/bin/sh\ntouch $TEST_SHARD_STATUS_FILE\nexit $TEST_SHARD_INDEX\n",
}

BAZELS_OWN = re.compile("$|There were tests whose|INFO: From Testing|PASSED: ")


def summary(ws, *args):
    """The exit code and the lines of standard output, less times, paths and their order."""
    result = ws.run("test", *args, code=None)
    text = re.sub(r"\d+\.\ds", "TIME", re.sub(r"/\S*/testlogs/", "", result.out))
    return result.code, sorted(line for line in text.splitlines() if not BAZELS_OWN.match(line))


def test_the_summary_is_that_of_bazel(ws):
    ws.write(TESTS)
    ws.agrees(lambda: summary(ws, ":pass"))
    ws.agrees(lambda: summary(ws, ":pass", ":fail", "--test_output=errors"))
    ws.agrees(lambda: summary(ws, ":pass", "--test_output=all"))
    ws.agrees(lambda: summary(ws, ":pass", ":fail", "--test_summary=terse"))
    ws.agrees(lambda: summary(ws, ":fail", "--test_summary=none"))
    ws.agrees(lambda: summary(ws, ":all", "-k"))
    ws.agrees(lambda: summary(ws, ":pass", "--nobuild"))
    ws.agrees(lambda: summary(ws, ":pass", "--test_tag_filters=absent"))


def test_a_flaky_test_passes_and_shows_its_failure(ws):
    script = f"#!/bin/sh\n[ -e {ws.scratch}/tried ] && exit\ntouch {ws.scratch}/tried\nexit 1\n"
    ws.write({"BUILD": 'sh_test(name = "t", srcs = ["t.sh"], flaky = True, local = True)'})
    ws.write({"t.sh": script})
    ws.agrees(lambda: summary(ws, ":t"))


def test_logs_can_be_streamed_or_limited(ws):
    ws.write(TESTS)
    assert "passing\n" in ws.run("test", ":pass", "--test_output=streamed").out
    limited = ws.run("test", ":fail", "--test_output=errors", "--max_test_output_bytes=3", code=3)
    assert "failing" not in limited.out and "test.log" in limited.out


PROGRAM = {
    "pkg/BUILD": """
        sh_binary(name = "p", srcs = ["p.sh"], args = ["first"], env = {"MINE": "it's set"})
    """,
    "pkg/p.sh": """
        #!/bin/bash
        echo "${PWD##*/bin/}"
        echo "$BUILD_WORKSPACE_DIRECTORY $BUILD_WORKING_DIRECTORY"
        echo "$MINE, $YOURS, ${RUNFILES_DIR-unset}"
        printf '[%s]' "$@"
        exit 42
    """,
}
ARGUMENTS = ["two words", "", "--flag", "$(id) 'quoted'"]
ENV = {"YOURS": "kept", "RUNFILES_DIR": "/of/another/program"}


def test_run_starts_the_program_as_bazel_does(ws):
    ws.plan_for_linux()
    ws.write(PROGRAM)
    ws.agrees(lambda: ws.run("run", ":p", "--", *ARGUMENTS, cwd="pkg", env=ENV, code=42).out)


def test_a_written_script_does_what_run_does(ws):
    ws.write(PROGRAM)
    expected = ws.run("run", "//pkg:p", "--", *ARGUMENTS, "last", env=ENV, code=42).out
    script = ws.root / host.pick("go.sh", "go.bat")
    assert ws.run("run", "//pkg:p", f"--script_path={script.name}", "--", *ARGUMENTS).out == ""
    done = host.run([*host.pick([], ["cmd", "/c"]), host.spelled(script), "last"], env=ENV)
    assert (done.returncode, ws.translate(done.stdout)) == (42, expected)


def test_the_program_may_build_in_its_own_workspace(ws):
    ws.write(
        {
            "BUILD": 'sh_binary(name = "p", srcs = ["p.sh"])',
            "p.sh": '#!/bin/sh\ncd "$BUILD_WORKSPACE_DIRECTORY" && exec "$@"\n',
        }
    )
    result = ws.run("run", ":p", "--", *ws.tool, "--noblock_for_lock", "build", ":p")
    assert result.err.count("Build completed successfully") == 2
