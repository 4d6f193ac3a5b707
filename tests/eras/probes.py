"""A probe for each row of the era table, by the row's name. A row may have more, as NAME/detail."""

import hashlib
import io
import json
import tarfile

from tests.eras.probe import FAILS, Probe, built, language, package, rule

# ---- Options ----

SHOW_DEFINE = 'say(ctx.var.get("who", "nobody"))'

OPTIONS = {
    "TOOLS_BAZEL_RC": rule(
        "tools", "nobody", SHOW_DEFINE, files={"tools/bazel.rc": "build --define=who=tools"}
    ),
    "ONE_USER_RC": rule(
        "nobody",
        "home",
        SHOW_DEFINE,
        files={".bazelrc": "build --define=a=b", "../home/.bazelrc": "build --define=who=home"},
    ),
    "UNDEFINED_CONFIGS": rule(
        "nobody", FAILS, SHOW_DEFINE, command=("build", "--config=none", "//:p"), is_explained=False
    ),
}

# ---- The language ----

LANGUAGE = {
    "RANGE_IS_LIST": language("list", "range", "type(range(3))"),
    "SLASH_DIVIDES_INTS": language("-4", FAILS, "-7 / 2", thyme_instead_of_failing="-3.5"),
    "DYNAMIC_NAMES": language(
        "[1, 3]",
        FAILS,
        "[f(False), f(True)]",
        """
        x = 1
        def f(assigns):
            if assigns:
                x = 3
            return x
        """,
    ),
    "STRING_IS_ITERABLE": language('["a", "b"]', FAILS, '[c for c in "ab"]'),
    "LOOSE_ARGUMENT_ORDER": language(
        "(1, 2, 3, 4)",
        FAILS,
        'f(1, *[2], c = 3, **{"d": 4})',
        "def f(a, b, c, d):\n    return (a, b, c, d)",
    ),
    "DICT_PLUS": language(
        '({"a": 3, "b": 2}, {"a": 1})',
        FAILS,
        "f()",
        """
        def f():
            first = {"a": 1}
            both = first
            both += {"b": 2, "a": 3}
            return (both, first)
        """,
    ),
    "LATE_LOAD": language("3", FAILS, "x + y", 'x = 1\nload(":y.bzl", "y")', {"y.bzl": "y = 2"}),
    "TRANSITIVE_LOADS": language(
        "2", FAILS, "y", 'load(":x.bzl", "y")', {"x.bzl": 'load(":y.bzl", "y")', "y.bzl": "y = 2"}
    ),
    "DEPSET_UNION": language(
        "[2, 4, 1, 3, 5]",
        FAILS,
        "((depset([1]) + depset([2]) + [3] | depset([4])).union([5, 1])).to_list()",
    ),
    "DEPSET_UNION/orders": language(
        "[[3, 2, 1, 4], [1, 4, 3, 2], [1, 4, 3, 2], [9, 1, 3, 2, 4]]",
        FAILS,
        "[add(depset([1], order = o), o) for o in ['postorder', 'preorder', 'topological']] + "
        "[add(depset([1], transitive = [depset([9])]), 'default')]",
        """
        def add(start, order):
            return (start + depset([3], order = order) + [4] + depset([2], order = order)).to_list()
        """,
    ),
    "DEPSET_IS_ITERABLE": language(
        "([2, 1], 2, True, [1, 2])",
        FAILS,
        "([x for x in d], len(d), 1 in d, sorted(d))",
        "d = depset([2, 1, 2])",
    ),
    "OLD_OCTAL": language("493", FAILS, "0755"),
    "JOIN_TAKES_ANY": language("1,None,a", FAILS, '",".join([1, None, "a"])'),
    "NAMED_OPERANDS": language("2", FAILS, "len(x = [1, 2])"),
    "DEPSET_HOLDS_MUTABLE": language("1", FAILS, "len(depset(direct = [([],)]).to_list())"),
    "LOOSE_ESCAPES": language("4", FAILS, r'len("\.\/")'),
    "DEPSET_ITEMS": language("[1]", FAILS, "depset(items = depset([1])).to_list()"),
    "STRUCT_METHODS": language('{"a":1}', FAILS, "struct(a = 1).to_json()"),
    "SET_TYPE": language("set([2, 1, 3])", FAILS, "set([2, 1, 2]) | set([3])"),
    "SET_TYPE/methods": language(
        "[set([3, 1]), set([2]), set([2, 4]), set([3, 2, 1, 5]), set([1]), set(), True, False, "
        'False, 3, set([2, 7]), True, 2, "[2,7]", True, False]',
        FAILS,
        "f()",
        """
        def f():
            a, b = set([3, 2, 1]), set({1: 0, 3: 0, 4: 0})
            found = [a & b, a - b, a ^ b, a.union([1], (5,)), a.intersection(b, [1]), a - a]
            found += [a.issuperset([1, 1]), a.issubset(b), a.isdisjoint(b)]
            same = a
            same |= set([7, 8])
            a.symmetric_difference_update([8, 9])
            a.difference_update([9])
            a.add(2)
            a.discard(0)
            a.remove(1)
            found += [a.pop(), a, 7 in a, len(a), json.encode(a)]
            return found + [a == set([7, 2]), bool(set())]
        """,
    ),
}

# ---- Packages ----

REPO = 'local_repository(name = "r", path = "r")'
ANALYSE_G = ("build", "--nobuild", "//:g")
SAY_OK = 'print("<" + "<ok>>")\n'


def declares(kind, output):
    text = f'{SAY_OK}{kind}(name = "g")'
    return package("ok", FAILS, text, command=("query", "//:" + output), is_explained=False)


PACKAGES = {
    "DEFAULTS_PACKAGE": Probe(
        "", FAILS, {}, ("query", "//tools/defaults:crosstool"), is_explained=False
    ),
    "PACKAGE_NAME_VARIABLE": Probe(
        "a/b @",
        FAILS,
        {
            "defs.bzl": "def name():\n    return PACKAGE_NAME",
            "a/b/BUILD": 'load("//:defs.bzl", "name")\n'
            'print("<" + "<%s %s>>" % (name(), REPOSITORY_NAME))',
        },
        ("query", "//a/b:all"),
    ),
    "LOAD_ACROSS_PACKAGES": language(
        "2", FAILS, "y", 'load("//:sub/y.bzl", "y")', {"sub/BUILD": "", "sub/y.bzl": "y = 2"}
    ),
    "STAR_ARGS_IN_BUILD": package("ok", FAILS, SAY_OK + 'x = len(dict(**{"a": 1}))'),
    "NATIVE_IN_BUILD": package("ok", FAILS, SAY_OK + 'native.filegroup(name = "g")'),
    "LATE_NAMES_IN_BUILD": package(
        "ok", FAILS, SAY_OK + "x = 1 if True else nowhere", is_explained=False
    ),
    "FULLY_LINKED_ARCHIVE": declares("objc_library", "g_fully_linked.a"),
    "STRIPPED_TEST": declares("cc_test", "g.stripped"),
    "UNAMBIGUOUS_LABELS": language("@//a:b", "//a:b", 'str(Label("//a:b"))'),
    "GROUPS_NAME_ONE_REPO": package(
        FAILS,
        "ok",
        SAY_OK + 'package_group(name = "all_of_them", packages = ["//..."])\n'
        'filegroup(name = "own", visibility = [":all_of_them"])',
        {"WORKSPACE": REPO, "r/WORKSPACE": "", "r/BUILD": 'filegroup(name="g", srcs=["@//:own"])'},
        command=("build", "--nobuild", "@r//:g"),
        is_explained=False,
    ),
    "CONFIG_SETTING_VISIBILITY": package(
        FAILS,
        "ok",
        SAY_OK + 'filegroup(name = "g", srcs = select({"//c": [], "//conditions:default": []}))',
        {
            "c/BUILD": 'config_setting(name = "c", values = {"define": "a=b"}, '
            'visibility = ["//visibility:private"])'
        },
        command=ANALYSE_G,
        is_explained=False,
    ),
    "EMPTY_GLOB_FAILS": package(FAILS, "ok", SAY_OK + 'glob(["*.none"])'),
}

# ---- Rules in Starlark ----

TOOL = {
    "tool.bzl": """
        def _impl(ctx):
            ctx.actions.write(ctx.outputs.executable, "#!/bin/sh", True)
            return [DefaultInfo(runfiles = ctx.runfiles(ctx.files.data))]
        tool = rule(_impl, attrs = {"data": attr.label_list(allow_files = True)}, executable = True)
        """,
    "t/BUILD": """
        load("//:tool.bzl", "tool")
        tool(name = "t", data = ["BUILD"], visibility = ["//visibility:public"])
        """,
}
ONE_TOOL = '"_tool": attr.label(default = Label("//t"), executable = True, cfg = "host")'
STRUCT_RULE = """
    def _impl(ctx):
        return struct(colour = "green")
    old = rule(_impl)
    """

RULES = {
    "DATA_CONFIGURATION": rule("ok", FAILS, 'say("ok")', '"data": attr.label_list(cfg = "data")'),
    "FILE_TYPE": rule(
        '["a.in"]',
        FAILS,
        'say([f.basename for f in FileType([".in"]).filter(ctx.files.srcs)])',
        '"srcs": attr.label_list(allow_files = FileType([".in", ".txt"]))',
        'srcs = ["a.in", "b.txt"]',
    ),
    "OLD_ARGS_ADD": built(
        "-I a -I b xa,xb b a",
        FAILS,
        """
        args = ctx.actions.args()
        args.add(["a", "b"], before_each = "-I")
        args.add(depset(["a", "b"]), join_with = ",", format = "x%s")
        args.add(["a", "b"], map_fn = reversed)
        ctx.actions.write(out, args)
        """,
    ),
    "ATTR_LICENSE": rule("ok", FAILS, 'say("ok")', '"terms": attr.license()'),
    "OUTPUT_ATTR_DEFAULT": rule("ok", FAILS, 'say("ok")', '"outs": attr.output_list(default = [])'),
    "OLD_ATTR_PARAMS": rule(
        "a.in",
        FAILS,
        "say(ctx.file.src.basename)",
        '"src": attr.label(allow_files = True, single_file = True), '
        '"words": attr.string_list(non_empty = True)',
        'src = "a.in", words = ["w"]',
    ),
    "OLD_ACTIONS": built(
        "hello world d/first d/second d/first.x",
        FAILS,
        """
        first = ctx.new_file("d/first")
        second = ctx.new_file(first, "second")
        third = ctx.new_file(ctx.bin_dir, first, ".x")
        ctx.file_action(first, "hello NAME ")
        ctx.template_action(template = first, output = second, substitutions = {"NAME": "world"})
        copy = [second.path, third.path]
        ctx.action(inputs = [second], outputs = [third], executable = "/bin/cp", arguments = copy)
        names = " ".join([file.short_path for file in [first, second, third]])
        command = "(cat %s; echo %s) >%s" % (third.path, names, out.path)
        ctx.action(inputs = [third], outputs = [out], command = command)
        """,
    ),
    "TOOLS_IN_INPUTS": built(
        "BUILD",
        FAILS,
        """
        tool = ctx.executable._tool
        command = "cd %s.runfiles/*/t && ls BUILD >$OLDPWD/%s" % (tool.path, out.path)
        ctx.actions.run_shell(inputs = [tool], outputs = [out], command = command)
        """,
        attrs=ONE_TOOL,
        files=TOOL,
        is_explained=False,
    ),
    "TARGET_OUTPUT_GROUP": rule(
        "[]",
        FAILS,
        'say(ctx.attr.dep.output_group("none").to_list())',
        '"dep": attr.label()',
        'dep = ":g"',
        'filegroup(name = "g")',
    ),
    "LEGACY_PROTO_PROVIDER": rule(
        '["a.proto"]',
        FAILS,
        "say([file.basename for file in ctx.attr.dep.proto.transitive_sources.to_list()])",
        '"dep": attr.label()',
        'dep = ":a"',
        'proto_library(name = "a", srcs = ["a.proto"])',
        {
            "WORKSPACE": 'local_repository(name = "com_google_protobuf", path = "pb")',
            "pb/WORKSPACE": "",
            "pb/BUILD": 'exports_files(["protoc"])',
            "pb/protoc": "#!/bin/sh",
        },
    ),
    "RUN_SHELL_LIST": built(
        "words",
        FAILS,
        'ctx.actions.run_shell(outputs = [out], command = ["/bin/sh", "-c", "echo words >" + out.path])',  # noqa: E501
    ),
    "STRUCT_PROVIDERS": rule(
        "green",
        FAILS,
        "say(ctx.attr.dep.colour)",
        '"dep": attr.label()',
        'dep = "//o"',
        command=("build", "--nobuild", "--nocheck_visibility", "//:p"),
        files={
            "old.bzl": STRUCT_RULE,
            "o/BUILD": 'load("//:old.bzl", "old")\nold(name = "o")',
        },
    ),
}

# ---- Configurations and outputs ----

GENRULES = """
    genrule(name = "g", outs = ["g.txt"], cmd = "touch $@")
    genrule(name = "b", outs = ["b.txt"], cmd = "touch $@", output_to_bindir = 1)
    """


def shell_test(holds, otherwise, script, attrs="", **more):
    """Runs a test that needs no rule but its own."""
    files = {
        "defs.bzl": f"""
            def _impl(ctx):
                ctx.actions.write(ctx.outputs.executable, '#!/bin/sh\\n' + {script!r}, True)
                return [DefaultInfo(runfiles = ctx.runfiles(ctx.files.data))]
            attrs = {{"data": attr.label_list(allow_files = True)}}
            a_test = rule(_impl, attrs = attrs, test = True)
            """,
        "BUILD": f'load(":defs.bzl", "a_test")\na_test(name = "t", {attrs})',
        **more.pop("files", {}),
    }
    command = ("test", "--test_output=all", "--spawn_strategy=local", "//:t")
    return Probe(holds, otherwise, files, command, is_explained=False, **more)


OUTPUTS = {
    "GENFILES_FOLDER": rule(
        '["genfiles", "bin", "genfiles", "genfiles"]',
        '["bin", "bin", "bin", "bin"]',
        'roots = [file.root.path for file in ctx.files.srcs] + [ctx.genfiles_dir.path, ctx.var["GENDIR"]]\n'  # noqa: E501
        'say([root.split("/")[-1] for root in roots])',
        '"srcs": attr.label_list(allow_files = True)',
        'srcs = ["g.txt", ":b"]',
        GENRULES,
    ),
    "GENFILES_LINK": package(
        "g.txt",
        "",
        GENRULES,
        command=("build", "--spawn_strategy=standalone", "//:g"),
        show='cd bazel-genfiles && echo "<<$(ls g.txt)>>"',
    ),
    "HOST_CONFIGURATION": rule(
        "True",
        "False",
        'say(ctx.executable._tool.path == "bazel-out/host/bin/t/t")',
        ONE_TOOL,
        files=TOOL,
    ),
    "HOST_FEATURES": rule(
        "[]",
        '["green"]',
        'if ctx.label.name == "tool":\n    say(ctx.features)',
        '"tool": attr.label(cfg = "exec")',
        'tool = ":tool"',
        'probe(name = "tool")',
        command=("build", "--nobuild", "--features=green", "//:p"),
    ),
    "BAZEL_TOOLS_PLATFORMS": rule(
        "yes",
        FAILS,
        "say(ctx.attr.word)",
        '"word": attr.string()',
        'word = select({":linux": "yes"})',
        'config_setting(name = "linux", constraint_values = ["@bazel_tools//platforms:linux"])',
    ),
    "LEGACY_EXTERNAL_RUNFILES": shell_test(
        "both",
        "one",
        'test -e ../*r/BUILD && if test -e external/*r/BUILD; then echo "<<both>>"; '
        'else echo "<<one>>"; fi',
        'data = ["@r//:BUILD"]',
        files={
            "MODULE.bazel": 'use_repo_rule("@bazel_tools//tools/build_defs/repo:local.bzl", '
            '"local_repository")(name = "r", path = "r")',
            "r/WORKSPACE": "",
            "r/BUILD": 'exports_files(["BUILD"])',
        },
    ),
    "LOCAL_FALLBACK": package(
        "ok",
        FAILS,
        'genrule(name = "g", outs = ["o"], cmd = "echo ok >$@", local = 1)',
        command=("build", "--spawn_strategy=sandboxed", "//:g"),
        show='echo "<<$(cat bazel-bin/o)>>"',
        is_explained=False,
    ),
    "CHECK_SHARDING_SUPPORT": shell_test(FAILS, "ok", 'echo "<<ok>>"', "shard_count = 2"),
    "CHECK_PREMATURE_EXIT": shell_test(
        FAILS, "ok", 'echo "<<ok>>"; touch "$TEST_PREMATURE_EXIT_FILE"'
    ),
}

# ---- Repositories ----


def archive(name):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        tar.addfile(tarfile.TarInfo(name))
    return data.getvalue()


ARCHIVE = archive("top/inside.txt")
DOWNLOAD = f'urls = ["file://ROOT/a.tar"], sha256 = "{hashlib.sha256(ARCHIVE).hexdigest()}"'

NO_SOURCE = json.dumps({"url": "file:///none", "integrity": f"sha256-{'A' * 43}="})
TWO_LEVELS = package(
    FAILS,
    "ok",
    SAY_OK,
    {
        ".bazelrc": "common --registry=file://ROOT/registry --check_direct_dependencies=off",
        "MODULE.bazel": 'bazel_dep(name="a", version="1")\nbazel_dep(name="b", version="1")',
        "registry/modules/a/1/MODULE.bazel": 'module(name="a", version="1", compatibility_level=1)',
        "registry/modules/a/2/MODULE.bazel": 'module(name="a", version="2")',
        "registry/modules/b/1/MODULE.bazel": """
            module(name="b", version="1")
            bazel_dep(name="a", version="2")
        """,
        **{f"registry/modules/{name}/source.json": NO_SOURCE for name in ["a/1", "a/2", "b/1"]},
    },
)

REPOSITORIES = {
    "NATIVE_HTTP_ARCHIVE": rule(
        '["inside.txt", "a.tar"]',
        FAILS,
        "say([file.basename for file in ctx.files.srcs])",
        '"srcs": attr.label_list(allow_files = True)',
        'srcs = ["@a//:inside.txt", "@f//file"]',
        files={
            "WORKSPACE": f"""
                new_http_archive(name = "a", {DOWNLOAD}, strip_prefix = "top",
                                 build_file = "a.BUILD")
                http_file(name = "f", {DOWNLOAD})
                """,
            "a.BUILD": 'exports_files(["inside.txt"])',
            "a.tar": ARCHIVE,
        },
    ),
    "NATIVE_GIT_REPOSITORY": Probe(
        "ok",
        FAILS,
        {
            "WORKSPACE": 'git_repository(name = "g", remote = "file://ROOT/g", tag = "v1")',
            "g/WORKSPACE": "",
            "g/BUILD": SAY_OK + 'filegroup(name = "f")',
        },
        ("query", "@g//:f"),
        prepare="cd g && git init -q && git add . && "
        "git -c user.name=a -c user.email=a@example.org commit -qm a && git tag v1",
    ),
    "NATIVE_MAVEN_JAR": Probe(
        "ok", FAILS, {"WORKSPACE": 'maven_jar(name = "j", artifact = "a:b:1")', "BUILD": SAY_OK}
    ),
    "OWN_NAME_IS_MAIN": rule(
        "a.in",
        "external/own/a.in",
        "say(ctx.files.srcs[0].path)",
        '"srcs": attr.label_list(allow_files = True)',
        'srcs = ["@own//:a.in"]',
        'exports_files(["a.in"])',
        {"WORKSPACE": 'workspace(name = "own")'},
    ),
    "MODULES": language("@@//:a", "@//:a", 'str(Label("//:a"))', files={"MODULE.bazel": ""}),
    "WORKSPACE": Probe("ok", "", {"WORKSPACE": SAY_OK, "MODULE.bazel": ""}),
    "PLUS_IN_REPO_NAMES": language(
        "m+",
        "m~",
        'Label("@m//:a").repo_name',
        files={
            "MODULE.bazel": 'bazel_dep(name = "m")\nlocal_path_override(module_name="m", path="m")',
            "m/MODULE.bazel": 'module(name = "m")',
        },
    ),
    "COMPATIBILITY_LEVELS": TWO_LEVELS,
    "COMPATIBILITY_LEVELS_IN_9": TWO_LEVELS,
}

# ---- Python ----


def program(holds, otherwise, attrs):
    text = f'{SAY_OK}py_binary(name = "g", srcs = ["g.py"], {attrs})'
    return package(holds, otherwise, text, command=ANALYSE_G)


PYTHON = {
    "DEFAULT_PYTHON_VERSION": program("ok", FAILS, 'default_python_version = "PY3"'),
    "PY3_IS_DEFAULT": rule(
        "PY3",
        "PY2",
        "say(ctx.attr.version)",
        '"version": attr.string()',
        'version = select({":three": "PY3", "//conditions:default": "PY2"})',
        'config_setting(name = "three", '
        'flag_values = {"@bazel_tools//tools/python:python_version": "PY3"})',
    ),
    "PYTHON_TOOLCHAINS": package(
        FAILS,
        "ok",
        f'{SAY_OK}py_binary(name = "g", srcs = ["g.py"])\n'
        'py_runtime(name = "r", files = [], interpreter_path = "/bin/sh", python_version = "PY3")',
        command=(*ANALYSE_G, "--python_top=//:r"),
        is_explained=False,
    ),
    "PY2_IS_REFUSED": program(FAILS, "ok", 'python_version = "PY2"'),
    "LEGACY_PY_PROVIDER": rule(
        '["a.py"]',
        FAILS,
        "say([file.basename for file in ctx.attr.dep.py.transitive_sources.to_list()])",
        '"dep": attr.label()',
        'dep = ":a"',
        'py_library(name = "a", srcs = ["a.py"])',
    ),
}

PROBES = OPTIONS | LANGUAGE | PACKAGES | RULES | OUTPUTS | REPOSITORIES | PYTHON
