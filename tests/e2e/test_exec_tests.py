"""Running tests: their environment, results, caching and files."""

import re
import xml.etree.ElementTree as ET
from functools import partial

import pytest

from tests import host


def sh_test(ws, script, attrs=""):
    ws.write(
        {
            "p/BUILD": f'sh_test(name = "t", srcs = ["t.sh"], {attrs})',
            "p/t.sh": f"#!/bin/bash\necho >>{ws.scratch}/runs\n{script}\n",
        }
    )


def runs(ws):
    """How often the test has started."""
    return ws.read(ws.scratch / "runs").count("\n")


def log_files(ws):
    top = (ws.root / "bazel-testlogs/p/t").resolve()
    return sorted(str(p.relative_to(top)) for p in top.rglob("*") if p.suffix in (".log", ".xml"))


def status(result):
    return re.search(r"^//p:t +(?:\(.*?\) )?([A-Z]+)", result.text, re.MULTILINE)[1]


def test_the_environment_is_that_of_bazel(ws):
    ws.plan_for_linux()
    sh_test(
        ws,
        'touch "$TEST_SHARD_STATUS_FILE"; echo "=ARGV=$0 $*"; env | sed s/^/=/',
        'shard_count = 2, size = "small", args = ["a"], env = {"RULE": "1", "BOTH": "rule"}',
    )
    flags = ["--test_arg=b", "--test_env=FLAG=2", "--test_env=BOTH=flag", "--test_env=MINE"]
    flags += ["--test_filter=Suite.*", "--runs_per_test=2", "--incompatible_strict_action_env"]
    ws.run("test", "//p:t", *flags, env={"MINE": "3", "SECRET": "4"})

    # The shell's own, the user's, and those for Bazel's wrapper script. Bazel 7 sets no HOME.
    skipped = r"(_|SHLVL|OLDPWD|USER|HOME|BASH_FUNC.*|EXPERIMENTAL_SPLIT_XML_GENERATION"
    skipped += r"|TEST_UNDECLARED_OUTPUTS_(ZIP|MANIFEST|ANNOTATIONS))="
    log = ws.read("bazel-testlogs/p/t/shard_2_of_2_run_1_of_2/test.log")
    log = re.sub(r"_tmp/\w+", "_tmp/ID", re.sub(r"/[^=:\n]*/execroot/", "ROOT/", log))
    lines = [line for line in re.findall(r"^=(\w+=.*)", log, re.M) if not re.match(skipped, line)]
    if host.IS_WINDOWS:  # it has its own form of two, and Wine adds some
        assert {"TMP=/tmp", "TEMP=/tmp"} < set(lines)
        assert [
            line for line in lines if line.startswith(r"PATH=.:C:\Windows:C:\Windows\System32:")
        ]
        lines = [line for line in lines if not re.match("WINE|System|TE?MP=|PATH=", line)]
        lines += ["TMPDIR=/tmp", "PATH=.:/bin:/usr/bin:/usr/local/bin"]
    ws.agrees(lambda: sorted(lines))
    ws.agrees(lambda: log_files(ws))


def test_results_are_judged_as_by_bazel(ws):
    def verdict(script, attrs="", *flags):
        (ws.scratch / "runs").unlink(missing_ok=True)
        sh_test(ws, f"{script} # {flags}", attrs)
        result = ws.run("test", "//p:t", "--spawn_strategy=local", *flags, code=None)
        return [result.code, status(result), runs(ws)]

    third_time = f"[ $(wc -l <{ws.scratch}/runs) = 3 ]"
    ws.agrees(lambda: verdict(third_time, "flaky = True"))
    ws.agrees(lambda: log_files(ws))
    ws.agrees(lambda: verdict(third_time, "", "--flaky_test_attempts=2"))
    ws.agrees(lambda: verdict('touch "$TEST_PREMATURE_EXIT_FILE"'))
    ws.agrees(lambda: verdict("true", "shard_count = 2")[0])  # Bazel shows NO STATUS
    ws.agrees(lambda: verdict("true", "shard_count = 2", "--test_sharding_strategy=disabled"))
    ws.agrees(lambda: verdict("exec sleep 100", "", "--test_timeout=1"))
    repeated = ["--runs_per_test=3", "--local_test_jobs=1"]
    ws.agrees(lambda: verdict(third_time, "", *repeated))
    ws.agrees(lambda: verdict(third_time, "", *repeated, "--runs_per_test_detects_flakes"))


def test_a_premature_exit_is_a_failure_from_bazel_8(ws):
    sh_test(ws, 'touch "$TEST_PREMATURE_EXIT_FILE"')
    ws.write({"MODULE.bazel": ""})
    ws.run("--era=8.0", "test", "//p:t", code=3)
    assert "exited prematurely" in ws.read("bazel-testlogs/p/t/test.log")


def test_a_pass_is_reused_until_something_that_it_saw_changes(ws):
    sh_test(ws, "true", 'data = ["data"], tags = ["local"]')
    ws.write({"p/data": "1"})

    def ran(*flags, **env):
        before = runs(ws)
        result = ws.run("test", "//p:t", *flags, env=env)
        assert ("(cached)" in result.text) == (runs(ws) == before)
        return runs(ws) - before

    ws.run("test", "//p:t")
    assert [ran(), ran(UNSEEN="1"), ran("--nocache_test_results"), ran()] == [0, 0, 1, 0]
    ws.write({"p/data": "2"})
    assert [ran(), ran("--test_arg=x"), ran("--test_arg=x"), ran()] == [1, 1, 0, 1]
    assert [ran("--test_env=V", V=value) for value in "112"] == [1, 0, 1]
    (ws.root / "bazel-testlogs/p/t/test.log").unlink()
    assert ran("--test_env=V", V="2") == 1


@pytest.mark.parametrize(
    "script, attrs, flags, code, expected",
    [
        ("false", "", [], 3, 2),
        ("false", "", ["--cache_test_results=yes"], 3, 1),
        ("true", 'tags = ["external"]', [], 0, 2),
        ("true", "", ["--runs_per_test=2"], 0, 4),
    ],
)
def test_what_is_run_again(ws, script, attrs, flags, code, expected):
    sh_test(ws, script, attrs)
    for _ in range(2):
        ws.run("test", "//p:t", "--spawn_strategy=local", *flags, code=code)
    assert runs(ws) == expected


def test_a_test_that_writes_no_xml_gets_one_that_parses(ws):
    sh_test(ws, r"printf '<a> & ]]> \xff\x01 caf\xc3\xa9'; exit 4")
    ws.run("test", "//p:t", code=3)
    suite = ET.parse(ws.root / "bazel-testlogs/p/t/test.xml").find("testsuite")
    assert (suite.get("name"), suite.get("errors")) == (f"p/t{host.EXE}", "1")
    assert suite.find("testcase/error").get("message") == "exited with error code 4"
    assert suite.find("system-out").text == "<a> & ]]> ?? café"


@pytest.mark.parametrize("strategy", ["sandboxed", "local"])
def test_its_own_files_are_kept_and_its_scratch_folder_starts_empty(ws, strategy):
    sh_test(
        ws,
        'set -e; echo "<mine/>" >"$XML_OUTPUT_FILE"; echo kept >"$TEST_UNDECLARED_OUTPUTS_DIR/x"\n'
        'mkdir "$TEST_TMPDIR/new"',
    )
    for _ in range(2):
        ws.run("test", "//p:t", "--nocache_test_results", f"--spawn_strategy={strategy}")
    assert ws.read("bazel-testlogs/p/t/test.xml") == "<mine/>\n"
    assert ws.read("bazel-testlogs/p/t/test.outputs/x") == "kept\n"


def test_an_exclusive_test_runs_alone_and_last(ws):
    ws.write(
        {
            "t.sh": f"#!/bin/sh\nexec >>{ws.scratch}/runs; echo $1; sleep 0.2; echo $1",
            "BUILD": """
                [sh_test(name = n, srcs = ["t.sh"], args = [n], tags = tags) for n, tags in
                    [("a", ["exclusive"]), ("b", ["exclusive"]), ("c", []), ("d", [])]]
                """,
        }
    )
    ws.run("test", ":all", "--jobs=4", "--local_cpu_resources=4")
    assert ws.read(ws.scratch / "runs").split()[4:] == ["a", "a", "b", "b"]


def test_the_first_failure_ends_the_run_without_test_keep_going(ws):
    sh_test(ws, "false")
    ws.run("test", "//p:t", "--runs_per_test=5", "--jobs=1", "--notest_keep_going", code=3)
    assert runs(ws) == 1


def test_run_under_takes_a_command_or_a_target(ws):
    sh_test(ws, 'echo "under $UNDER"')
    ws.lend("env")
    ws.write(
        {
            "BUILD": 'sh_binary(name = "wrap", srcs = ["wrap.sh"])',
            "wrap.sh": '#!/bin/sh\nexport UNDER="$1"; shift; exec "$@"',
        }
    )
    for under, word in [("env 'UNDER=a b'", "a b"), ("//:wrap c", "c")]:
        ws.run("test", "//p:t", f"--run_under={under}")
        assert ws.read("bazel-testlogs/p/t/test.log") == f"under {word}\n"


def test_a_script_has_rlocation_without_loading_it(ws):
    asks = 'for f in __main__/p/t.sh /abs __main__/none; do echo "=$(rlocation $f)"; done'
    sh_test(ws, asks)

    def answers(*flags):
        ws.run("test", *flags, "//p:t")
        found = re.findall(r"^=(.*)", ws.read("bazel-testlogs/p/t/test.log"), re.MULTILINE)
        return [re.sub(r".*(\.runfiles/|/p/t.sh$)", r"...\1", line) for line in found]

    ws.agrees(answers)
    ws.agrees(lambda: answers("--noenable_runfiles"))
    ws.run("run", "--script_path=go.sh", "//p:t")
    done = host.run([ws.root / "go.sh"])
    assert "=/abs\n" in done.stdout and done.stderr == ""


def test_the_callers_umask_and_open_files_reach_no_command(ws):
    report = 'echo "$(umask) $(test -e /dev/fd/9 && echo open || echo closed)"'
    escaped = report.replace("$", "$$")
    sh_test(ws, f"echo; {report}")
    ws.write(
        {
            "BUILD": f"genrule(name = 'g', outs = ['out'], cmd = '{escaped} >$@')",
            "WORKSPACE": 'load(":r.bzl", "r")\nr(name = "r")',
            "r.bzl": f"""
                def _r(ctx):
                    print(ctx.execute(["sh", "-c", '{report}']).stdout)
                    ctx.file("BUILD", "filegroup(name = 'r')")
                r = repository_rule(_r)
                """,
        }
    )
    ws.tool[:0] = ["bash", "-c", 'umask 077; exec "$@" 9</dev/null', "bash"]
    ws.agrees(lambda: ws.run("test", "//:g", "//p:t", "@r").prints())
    ws.agrees(lambda: ws.read("bazel-bin/out"))
    ws.agrees(lambda: ws.read("bazel-testlogs/p/t/test.log").splitlines()[-1])


def test_tag_filters_also_know_a_tests_size_timeout_and_switches(ws):
    ws.write(
        {
            "BUILD": """
                sh_test(name = "small", srcs = ["t.sh"], size = "small")
                sh_test(name = "local", srcs = ["t.sh"], local = True)
                sh_test(name = "flaky", srcs = ["t.sh"], flaky = True, timeout = "long")
                genrule(name = "gen", outs = ["out"], cmd = "touch $@", local = True)
                """,
            "t.sh": "#!/bin/sh\n",
        }
    )

    def chosen(*command):
        text = ws.run(*command, "--show_result=9", "//:all", code=None).text
        return sorted(set(re.findall(r"^Target //:(\w+)", text, re.MULTILINE)))

    for words in ["small", "medium", "short,long", "local", "flaky", "noflaky", "-nolocal"]:
        ws.agrees(partial(chosen, "build", "--build_tests_only", f"--test_tag_filters={words}"))
        ws.agrees(partial(chosen, "build", f"--build_tag_filters={words}"))
