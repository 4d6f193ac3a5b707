"""Shell and Python programs and tests, and their runfiles."""

import subprocess

import pytest

from tests import host

LIST_RUNFILES = "find -L . -type f ! -name 'MANIFEST' ! -name '_repo_mapping' | LC_ALL=C sort"

BASH_PREAMBLE = """\
#!/bin/bash
set -euo pipefail
library=bazel_tools/tools/bash/runfiles/runfiles.bash
source "${RUNFILES_DIR:-$0.runfiles}/$library" 2>/dev/null  # Bazel's may complain of `tr`
"""

EXTERNAL = {
    "WORKSPACE": 'workspace(name = "proj")\nlocal_repository(name = "ext", path = "ext")\n',
    "ext/WORKSPACE": "",
    "ext/BUILD": """
        exports_files(["far.txt"])
        py_library(name = "far", srcs = ["src/far/module.py"], imports = ["src"],
                   visibility = ["//visibility:public"])
    """,
    "ext/far.txt": "far\n",
    "ext/src/far/module.py": "WORD = 'far'\n",
}


def test_a_shell_test_gets_its_arguments_environment_and_runfiles(ws):
    ws.plan_for_linux()
    ws.write({
        **EXTERNAL,
        "p/near.txt": "near\n",
        "p/lib.sh": "",
        "p/t.sh": BASH_PREAMBLE + f"""\
printf 'arg %s\\n' "$@"
echo "$FIXED $PASSED $TEST_SIZE $TEST_TIMEOUT"
cat "$(rlocation proj/p/near.txt)" "$(rlocation ext/far.txt)" "$(rlocation proj/p/made.txt)"
echo "absent: $(rlocation proj/nothing || true)"
cd "$TEST_SRCDIR" && {LIST_RUNFILES}
""",
        "p/BUILD": """
            genrule(name = "g", outs = ["made.txt"], cmd = "echo made >$@")
            sh_library(name = "lib", srcs = ["lib.sh"], data = [":g"])
            sh_test(
                name = "t",
                size = "large",
                srcs = ["t.sh"],
                args = ["a 'b c'", "$(location near.txt)", "$(execpath :g)", "$(COMPILATION_MODE)",
                    "$$x"],
                data = ["near.txt", ":g", "@ext//:far.txt"],
                env = {"FIXED": "$(rootpath :g)"},
                env_inherit = ["PASSED"],
                deps = [":lib", "@bazel_tools//tools/bash/runfiles"],
            )
        """,
    })  # fmt: skip
    ws.run("test", "//p:t", env={"PASSED": "passed"})
    ws.agrees(lambda: ws.read("bazel-testlogs/p/t/test.log").split("-\n")[-1].splitlines())


def test_a_starlark_test_gets_its_links_and_providers(ws):
    ws.write({
        "WORKSPACE": 'workspace(name = "proj")',
        "data.txt": "",
        "defs.bzl": f"""
            def _impl(ctx):
                script = ctx.actions.declare_file("sub/run.sh")
                ctx.actions.write(script, '''#!/bin/sh
            echo "$FIXED $PASSED $1"
            cd .. && {LIST_RUNFILES}
            ''', is_executable = True)
                data = ctx.files.data[0]
                return [
                    DefaultInfo(executable = script, runfiles = ctx.runfiles(
                        symlinks = {{"a/b": data}}, root_symlinks = {{"top/c": script}})),
                    testing.TestEnvironment({{"FIXED": "fixed"}}, ["PASSED"]),
                    testing.ExecutionInfo({{"no-sandbox": "1"}}),
                ]

            probe_test = rule(_impl, test = True,
                attrs = {{"data": attr.label_list(allow_files = True)}})
        """,
        "BUILD": """
            load(":defs.bzl", "probe_test")
            probe_test(name = "t", data = ["data.txt"], args = ["$(location data.txt)"])
            test_suite(name = "suite", tests = [":t"])
        """,
    })  # fmt: skip
    ws.run("test", ":suite", env={"PASSED": "passed"})
    ws.agrees(lambda: ws.read("bazel-testlogs/t/test.log").split("-\n")[-1].splitlines())


def test_the_bash_library_works_from_a_manifest_alone(ws):
    ws.write({
        "WORKSPACE": 'workspace(name = "proj")',
        "d d.txt": "data\n",
        "a.sh": "#!/bin/bash\n"
        'source "$(grep -m1 "^bazel_tools/.*runfiles.bash " "$RUNFILES_MANIFEST_FILE" |'
        ' cut -d" " -f2)"\n'
        'cat "$(rlocation "proj/d d.txt")"; runfiles_export_envvars; echo "${RUNFILES_DIR##*/}"\n',
        "BUILD": 'sh_binary(name = "a", srcs = ["a.sh"], data = ["d d.txt"],'
        ' deps = ["@bazel_tools//tools/bash/runfiles"])',
    })  # fmt: skip
    ws.run("build", ":a")
    manifest = ws.root / f"bazel-bin/a{host.EXE}.runfiles_manifest"
    if host.IS_WINDOWS:  # Linux's Bash knows no drives
        manifest.write_text(manifest.read_text().replace(" Z:/", " /"))
    env = {"PATH": "/usr/bin:/bin", "RUNFILES_MANIFEST_FILE": str(manifest)}
    said = subprocess.check_output([ws.root / "a.sh"], env=env, text=True)
    assert said == f"data\na{host.EXE}.runfiles\n"


def test_python_targets_pass_on_sources_and_imports(ws):
    ws.plan_for_linux()
    ws.write({
        **EXTERNAL,
        "lib/deep/words.py": "WORD = 'near'\n",
        "lib/vendor/plain.py": "WORD = 'plain'\n",
        "lib/ext.so": "",
        "lib/BUILD": """
            py_library(name = "lib", srcs = glob(["**/*.py"]), imports = ["vendor", ".."],
                data = ["ext.so"],
                       srcs_version = "PY3", deps = ["@ext//:far"],
                       visibility = ["//visibility:public"])
        """,
        "app/start.py": """
            import sys, far.module, plain, lib.deep.words
            with open(sys.argv[1], "w") as out:
                print(far.module.WORD, plain.WORD, lib.deep.words.WORD, __name__, file=out)
        """,
        "app/defs.bzl": """
            def _impl(ctx):
                for dep in ctx.attr.deps:
                    info = dep[PyInfo]
                    print("//%s:%s" % (dep.label.package, dep.label.name),
                          sorted([f.short_path for f in info.transitive_sources.to_list()]),
                          info.imports.to_list(), info.uses_shared_libraries,
                          info.has_py3_only_sources,
                          sorted([f.short_path for f in dep.files.to_list()]),
                          sorted(dep.default_runfiles.empty_filenames.to_list()))
                return [PyInfo(transitive_sources = depset(), imports = depset(["mine"]))]

            probe = rule(_impl, attrs = {"deps": attr.label_list(providers = [PyInfo])})
        """,
        "app/BUILD": """
            load(":defs.bzl", "probe")
            py_binary(name = "app", srcs = ["start.py"], main = "start.py",
                deps = ["//lib", ":own"])
            probe(name = "own")
            probe(name = "t", deps = [":app", "//lib"])
            genrule(name = "g", outs = ["out.txt"], tools = [":app"], cmd = "$(location :app) $@")
        """,
    })  # fmt: skip
    ws.agrees(lambda: ws.run("build", "//app:t", "//app:g").prints())
    ws.agrees(lambda: ws.read("bazel-bin/app/out.txt"))


def test_any_folder_name_stays_text_in_the_launcher(ws):
    folder = host.pick('q"u', "qu") + " %main% é's"  # no name on Windows has that quote
    ws.write({
        f"{folder}/module.py": "WORD = 'found'\n",
        "main.py": "import module; print(module.WORD)\n",
        "BUILD": f'py_binary(name = "main", srcs = glob(["**/*.py"], exclude = ["bazel-*/**"]),'
        f" imports = [{folder!r}])",
    })  # fmt: skip
    assert ws.run("run", ":main").out == "found\n"


def test_a_python_program_in_data_brings_its_init_files(ws):
    ws.write({
        "WORKSPACE": 'workspace(name = "proj")',
        "a/b/tool.py": "import a.b; print(a.b.__file__.endswith('__init__.py'))\n",
        "a/b/BUILD": 'py_binary(name = "tool", srcs = ["tool.py"], visibility = ["//:__pkg__"])',
        "t.sh": f"#!/bin/sh\ncd / && $OLDPWD/a/b/tool{host.EXE} | grep True\n",
        "BUILD": 'sh_test(name = "t", srcs = ["t.sh"], data = ["//a/b:tool"])',
    })  # fmt: skip
    ws.run("test", ":t")
    ws.run("test", "--incompatible_default_to_explicit_init_py", ":t", code=3)


def test_a_runfile_wins_over_a_link_with_its_path(ws):
    ws.write(
        {
            "r.bzl": """
                def _r(ctx):
                    own, other = ctx.files.data
                    return DefaultInfo(runfiles = ctx.runfiles([own], symlinks = {"own": other}))
                r = rule(_r, attrs = {"data": attr.label_list(allow_files = True)})
                """,
            "BUILD": """
                load(":r.bzl", "r")
                r(name = "r", data = ["own", "other"])
                sh_binary(name = "p", srcs = ["p.sh"], data = [":r"])
                """,
            "p.sh": "#!/bin/sh\ncat own\n",
            "own": "own",
            "other": "other",
        }
    )
    ws.agrees(lambda: ws.run("run", ":p").out)


@pytest.mark.parametrize("flags", [[], ["--noenable_runfiles"]])
def test_the_bash_launcher_loads_the_runfiles_library(ws, flags):
    ws.write(
        {
            "BUILD": """
                sh_binary(name = "p", srcs = ["it's.sh"], data = ["d"], use_bash_launcher = True,
                          env_inherit = ["HOME"])
                sh_test(name = "t", srcs = ["it's.sh"], data = ["d"], use_bash_launcher = True)
                """,
            "it's.sh": '#!/bin/bash -e\nrunfiles_export_envvars\ncat "$(rlocation __main__/d)"\n',
            "d": "data",
        }
    )
    ws.run("test", *flags, ":t", ":p")
    assert ws.read("bazel-testlogs/t/test.log") == "data"
    assert ws.run("run", *flags, ":p").out == "data"
    assert host.run([ws.root / "bazel-bin/p"], cwd=ws.scratch).stdout == "data"
