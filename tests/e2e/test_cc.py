"""Building and running C and C++ with the machine's own compilers."""

import re
import shutil

import pytest

from tests import host
from tools.aquery import ActionGraph

SAYS = '#include <stdio.h>\n{includes}\nint main(void) {{ printf("%d\\n", {value}); }}\n'


def program(value, *headers):
    return SAYS.format(value=value, includes="\n".join(f'#include "{h}"' for h in headers))


def output_of(path):
    return host.output_of([path], cwd="/")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_detected_compiler_builds_static_and_dynamic_programs(ws, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"no {compiler}")
    ws.write(
        {
            "p/BUILD": """
                genrule(name = "gen", outs = ["gen.c"], cmd = "echo 'int one = 1;' >$@")
                cc_library(name = "one", srcs = [":gen"], hdrs = ["inc/one.h"],
                           strip_include_prefix = "inc", include_prefix = "num")
                cc_library(name = "two", srcs = ["two.cc"], hdrs = ["two.h"],
                           implementation_deps = [":one"], defines = select({
                               "@rules_cc//cc/compiler:clang": ["FAMILY=20"],
                               "@rules_cc//cc/compiler:gcc": ["FAMILY=10"],
                               "@rules_cc//cc/compiler:mingw-gcc": ["FAMILY=30"]}))
                cc_binary(name = "static", srcs = ["main.c"], deps = [":two"])
                cc_binary(name = "dynamic", srcs = ["main.c"], deps = [":two"], linkstatic = False)
                """,
            "p/inc/one.h": "extern int one;",
            "p/two.h": "int two(void);",
            "p/two.cc": """
                #include <new>
                extern "C" {
                #include "num/one.h"
                int two(void) { int *n = new int(one + 1), result = *n; delete n; return result; }
                }
                """,
            "p/main.c": program("FAMILY + two()", "p/two.h"),
        }
    )
    built = ws.run("build", "//p:all", "//p:static.stripped", env={"CC": compiler})
    assert "WARNING" not in built.err
    static, dynamic = (ws.root / f"bazel-bin/p/{name}{host.EXE}" for name in ["static", "dynamic"])
    expected = {"gcc": host.pick("12\n", "32\n"), "clang": "22\n"}[compiler]
    for path in [static, dynamic, static.with_suffix(".stripped")]:
        assert output_of(path) == expected
    library = host.pick(rb"libp_Slibtwo\.so", rb"two_\w+\.dll")
    assert re.search(library, dynamic.read_bytes())
    assert not re.search(library, static.read_bytes())


def test_only_headers_that_were_included_cause_a_compile(ws):
    ws.write(
        {
            "BUILD": 'cc_binary(name = "m", srcs = ["m.c", "used.h", "unused.h"])',
            "m.c": program("N", "used.h"),
            "used.h": "#define N 1",
            "unused.h": "",
        }
    )
    ws.run("build", ":m")
    ws.write({"unused.h": "#error"})
    assert "INFO: 0 processes" in ws.run("build", ":m").err
    ws.write({"used.h": "#define N 2"})
    assert ws.run("run", ":m").out == "2\n"


def test_the_headers_of_implementation_deps_are_not_passed_on(ws):
    ws.write(
        {
            "BUILD": """
                cc_library(name = "secret", hdrs = ["secret.h"])
                cc_library(name = "lib", implementation_deps = [":secret"])
                cc_binary(name = "m", srcs = ["m.c"], deps = [":lib"])
                """,
            "secret.h": "",
            "m.c": program("0", "secret.h"),
        }
    )
    failed = ws.run("build", ":m", "--spawn_strategy=local", code=1)
    assert "Compiling m.c" in failed.err
    assert "secret.h" in failed.err and host.pick("undeclared", "no declared input") in failed.err


def test_shared_and_imported_libraries_load_from_runfiles(ws):
    ten = host.pick("libten.so", "ten.dll")
    ws.write(
        {
            "BUILD": f"""
                cc_library(name = "count", srcs = ["count.c"])
                cc_library(name = "twice", srcs = ["twice.c"], deps = [":count"])
                cc_shared_library(name = "count_so", deps = [":count"])
                cc_shared_library(name = "twice_so", deps = [":twice"],
                                  dynamic_deps = [":count_so"])
                cc_binary(name = "{ten}", srcs = ["ten.c"], linkshared = True)
                cc_import(name = "ten", shared_library = ":{ten}")
                cc_test(name = "t", srcs = ["t.c"], deps = [":twice", ":count", ":ten"],
                        dynamic_deps = [":twice_so"], linkstatic = True)
                """,
            "count.c": "int count(void) { static int n; return ++n; }",
            "twice.c": "int count(void); void twice(void) { count(); count(); }",
            "ten.c": "int ten(void) { return 10; }",
            "t.c": """
                int count(void), ten(void);
                void twice(void);
                int main(void) { twice(); return count() + ten() != 13; }
                """,
        }
    )
    assert "PASSED" in ws.run("test", ":t").text


def test_a_link_too_long_for_a_command_line_uses_a_parameter_file(ws):
    ws.write(
        {
            "BUILD": """
                cc_binary(name = "it's m", srcs = ["m.c"],
                          linkopts = ["-Wl,--defsym=%s%d=1" % ("s" * 1000, i) for i in range(200)])
                """,
            "m.c": program("7"),
        }
    )
    assert ws.run("run", ":it's m").out == "7\n"


def test_headers_are_checked_only_when_the_flag_asks(ws):
    ws.write(
        {
            "BUILD": """
                cc_library(name = "lib", hdrs = ["lib.h"], features = ["parse_headers"])
                cc_binary(name = "m", srcs = ["m.c"], deps = [":lib"])
                """,
            "lib.h": "Unknown thing;",
            "m.c": program("0"),
        }
    )
    ws.run("build", ":m")
    assert "Unknown" in ws.run("build", ":m", "--process_headers_in_dependencies", code=1).err
    ws.write({"lib.h": "extern int thing;"})
    ws.run("build", ":m", "--process_headers_in_dependencies")


def test_the_runfiles_library_finds_data_under_test_and_by_itself(ws):
    ws.write(
        {
            "WORKSPACE": 'workspace(name = "w")',
            "BUILD": """
                load("@rules_cc//cc:cc_test.bzl", "cc_test")
                cc_test(name = "t", srcs = ["t.cc"], data = ["a b.txt"],
                        deps = ["@rules_cc//cc/runfiles"])
                """,
            "a b.txt": "x",
            "t.cc": """
                #include <cstdio>
                #include "rules_cc/cc/runfiles/runfiles.h"
                int main(int, char **argv) {
                  auto *files = rules_cc::cc::runfiles::Runfiles::Create(argv[0],
                                                                         BAZEL_CURRENT_REPOSITORY);
                  FILE *data = std::fopen(files->Rlocation("w/a b.txt").c_str(), "r");
                  std::printf("%c[%s]", std::fgetc(data), files->Rlocation("w/../x").c_str());
                }
                """,
        }
    )
    assert "x[]" in ws.run("test", ":t", "--test_output=all").text
    assert output_of(ws.root / f"bazel-bin/t{host.EXE}") == "x[]"


def test_detection_follows_the_environment_and_explains_a_missing_compiler(ws):
    ws.write({"BUILD": 'cc_library(name = "l", srcs = ["l.cc"])', "l.cc": ""})
    default = host.pick("-std=c++14", "-std=gnu++14")
    shown = ws.run("aquery", ":l", env={"BAZEL_CXXOPTS": "-std=c++17:-DA=1%:2%"}).out
    assert "-std=c++17" in shown and "-DA=1:2%" in shown and default not in shown
    assert default in ws.run("aquery", ":l").out
    assert (
        "CC=no-such-cc names no program"
        in ws.run("build", ":l", env={"CC": "no-such-cc"}, code=1).err
    )


def test_a_long_chain_of_libraries_keeps_its_order(ws):
    ws.write(
        {
            "BUILD": """
                [cc_library(name = "l%d" % i, srcs = ["l%d.a" % i], defines = ["D%d" % i],
                            deps = ["l%d" % (i - 1)] if i else []) for i in range(3000)]
                cc_binary(name = "m", srcs = ["m.c"], deps = ["l2999"])
                """
        }
    )
    graph = ActionGraph(ws.run("aquery", ":m", "--output=jsonproto").out)
    words = [word for action in graph.actions for word in action.arguments]
    assert [w for w in words if w[:3] == "-DD"] == [f"-DD{i}" for i in range(3000)]
    assert [w for w in words if re.fullmatch(r"l\d+\.a", w)] == [
        f"l{i}.a" for i in reversed(range(3000))
    ]


MISTAKES = {
    'cc_library(name = "@", srcs = ["x.txt"])': "//:x.txt gives no C or C++ source",
    'cc_library(name = "@", srcs = ["a.c", ":group"])': "'a.c' is there twice",
    'cc_library(name = "@", defines = ["A B"])': "'A B' must be exactly one word",
    'cc_library(name = "@", includes = [".."])': "above the root of the workspace",
    'cc_library(name = "@", hdrs = ["a.h"], strip_include_prefix = "inc")': "is not under",
    'cc_library(name = "@", hdrs = ["a.h"], include_prefix = "../x")': "must not contain '..'",
    'cc_library(name = "@", srcs = ["a.c", "lib@.a"])': "has the name of the one that is built",
    'cc_library(name = "@", linkstamp = "a.c")': "linkstamp",
    'cc_import(name = "@", interface_library = "a.ifso")': "nothing provides the library",
    'cc_import(name = "@", shared_library = "a.c")': "does not end in .so",
    'cc_shared_library(name = "@")': "needs at least one library",
    'cc_shared_library(name = "@", deps = [":top"], dynamic_deps = [":so"])': "already exported",
    'cc_binary(name = "@", deps = [":low"], dynamic_deps = [":so"])': "does not export it",
}


def test_mistakes_are_reported_on_their_line(ws):
    lines = [text.replace("@", f"bad{i}") for i, text in enumerate(MISTAKES)]
    lines += [
        'filegroup(name = "group", srcs = ["a.c"])',
        'cc_library(name = "low", srcs = ["a.c"])',
        'cc_library(name = "top", srcs = ["a.c"], deps = [":low"])',
        'cc_shared_library(name = "so", deps = [":top"])',
    ]
    ws.write({"BUILD": "\n".join(lines)})
    errors = ws.run("build", "--nobuild", "-k", ":all", code=1).err.splitlines()
    for number, message in enumerate(MISTAKES.values(), 1):
        assert [e for e in errors if f"BUILD:{number}:" in e and message in e], message


TOOLCHAIN_MISTAKES = {
    '[feature("a", implies = ["sysrot"])]': "did you mean 'sysroot'",
    '[feature("a"), feature("a")]': "'a' is defined twice",
    '[flags("50%")]': "starts no variable",
    '[flags("%{nothing}")]': "'nothing', which this action does not have",
    '[feature(n, True, provides = ["x"]) for n in ["a", "b"]]': "both provide 'x'",
    '[feature("thin_lto", True)]': "'thin_lto' is not supported yet",
    '[feature("no_legacy_features")]': "no tool for the action 'c-compile'",
    '[feature("a", flag_sets = ["-x"])]': "a string where the result of flag_set() belongs",
}


@pytest.mark.parametrize("features", TOOLCHAIN_MISTAKES, ids=range(len(TOOLCHAIN_MISTAKES)))
def test_a_faulty_toolchain_is_explained(ws, features):
    ws.write(
        {
            "config.bzl": f"""
                load("@rules_cc//cc:cc_toolchain_config_lib.bzl", "feature", "flag_group",
                     "flag_set", "tool_path")
                def flags(flag):
                    return feature("f", True, [flag_set(["c-compile"], [], [flag_group([flag])])])
                config = rule(lambda ctx: cc_common.create_cc_toolchain_config_info(
                    ctx = ctx, toolchain_identifier = "t", compiler = "c", features = {features},
                    tool_paths = [tool_path("gcc", "gcc")]))
                """,
            "BUILD": """
                load(":config.bzl", "config")
                config(name = "config")
                cc_toolchain(name = "cc", toolchain_config = ":config", all_files = "BUILD",
                             compiler_files = "BUILD", linker_files = "BUILD")
                toolchain(name = "t", toolchain = ":cc",
                          toolchain_type = "@rules_cc//cc:toolchain_type")
                cc_library(name = "l", srcs = ["l.c"])
                """,
        }
    )
    failed = ws.run("build", "--nobuild", "--extra_toolchains=//:t", ":l", code=1)
    assert TOOLCHAIN_MISTAKES[features] in failed.err


def test_the_attributes_that_later_rules_cc_added(ws):
    ws.write(
        {
            "BUILD": """
                cc_import(name = "i", hdrs = ["inc/i.h"], strip_include_prefix = "inc",
                          defines = ["FROM_RULE=$(TWO)"])
                cc_test(name = "t", srcs = ["t.c"], deps = [":i"], copts = ["@$(location options)"],
                        additional_compiler_inputs = ["options"])
                cc_library(name = "m", module_interfaces = ["m.cppm"])
                """,
            "inc/i.h": "#define FROM_HEADER 1\n",
            "options": "-DFROM_FILE=3",
            "t.c": '#include "i.h"\nint main(void) { return FROM_HEADER + FROM_RULE - FROM_FILE; }',
        }
    )
    ws.run("test", "--define=TWO=2", ":t")
    ws.write({"options": "-DFROM_FILE=0"})
    ws.run("test", "--define=TWO=2", ":t", code=3)
    assert "in module_interfaces attribute" in ws.run("build", ":m", code=1).err
