"""Choosing a C++ toolchain with --crosstool_top, and CROSSTOOL files."""

import pytest

from tests.versions import use_version
from tools.aquery import ActionGraph
from tools.compare_aquery import commands


@pytest.fixture(autouse=True)
def for_linux(ws):
    ws.plan_for_linux()


SUITE = {
    "BUILD": """
        cc_binary(name = "app", srcs = ["app.c"])
        genrule(name = "use", outs = ["out"], tools = [":app"], cmd = "touch $@")
        """,
    "tc/config.bzl": """
        load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "tool_path")

        def _config(ctx):
            tools = "gcc ar ld cpp gcov nm objdump strip".split(" ")
            return cc_common.create_cc_toolchain_config_info(
                ctx = ctx, toolchain_identifier = "id", host_system_name = "h",
                target_system_name = "t", target_cpu = "c", target_libc = "l", compiler = "cc",
                abi_version = "a", abi_libc_version = "al",
                tool_paths = [tool_path(name, ctx.label.name + "/" + name) for name in tools],
            )

        config = rule(_config, provides = [CcToolchainConfigInfo])
        """,
    "tc/BUILD": """
        load(":config.bzl", "config")

        package(default_visibility = ["//visibility:public"])
        filegroup(name = "none")

        [(config(name = name), cc_toolchain(
            name = name + "_cc", toolchain_config = name, all_files = "none",
            compiler_files = "none", dwp_files = "none", linker_files = "none",
            objcopy_files = "none", strip_files = "none",
        )) for name in ["plain", "named", "arm", "tools"]]

        cc_toolchain_suite(name = "suite", toolchains = {
            "k8": ":plain_cc", "k8|named": ":named_cc", "arm": ":arm_cc"})
        cc_toolchain_suite(name = "host_suite", toolchains = {"k8": ":tools_cc"})
        """,
}


def compilers(ws, *flags):
    """The compiler of the program, and that of the same program as a tool."""
    query = ["aquery", "--output=jsonproto", "--host_cpu=k8", *flags, "deps(:use + :app)"]
    found = {}
    for action in ActionGraph(ws.run(*query).out).actions:
        if action.mnemonic == "CppCompile":
            is_tool = "-exec" in action.outputs[0] or "/host/" in action.outputs[0]
            found["tool" if is_tool else "program"] = action.arguments[0]
    return found


def test_flags_choose_from_a_suite_as_in_bazel(ws):
    ws.write(SUITE)
    by_flag = ["--noincompatible_enable_cc_toolchain_resolution", "--crosstool_top=//tc:suite"]
    for flags in [
        ["--cpu=k8"],
        ["--cpu=arm"],
        ["--cpu=k8", "--compiler=named"],
        ["--cpu=k8", "--compiler=named", "--host_crosstool_top=//tc:host_suite"],
    ]:
        ws.agrees(lambda flags=flags: compilers(ws, *by_flag, *flags))


@pytest.mark.parametrize("version", ["6.5.0", "7.7.1"])
def test_what_chooses_the_toolchain_follows_the_era(ws, version):
    """CC_TOOLCHAIN_RESOLUTION."""
    use_version(ws, version)
    ws.write(SUITE)
    resolution = "incompatible_enable_cc_toolchain_resolution"
    for override in [[], [f"--{resolution}"], [f"--no{resolution}"]]:
        found = compilers(ws, "--crosstool_top=//tc:suite", "--cpu=k8", *override)
        ws.agrees(lambda found=found: found["program"] == "tc/plain/gcc")


def test_the_flag_chooses_before_bazel_7_and_warns_from_then_on(ws):
    ws.write(SUITE)
    flags = ["--crosstool_top=//tc:suite", "--cpu=k8"]
    assert compilers(ws, "--era=6.5", *flags)["program"] == "tc/plain/gcc"
    assert compilers(ws, "--era=6.5")["program"].startswith("/")
    warned = ws.run("build", "--nobuild", *flags, ":app")
    assert "--noincompatible_enable_cc_toolchain_resolution" in warned.err


def test_a_suite_with_no_such_key_lists_those_it_has(ws):
    ws.write(SUITE)
    build = ["build", "--era=6.5", "--nobuild", ":app"]
    failed = ws.run(*build, "--crosstool_top=//tc:suite", "--cpu=mips", code=1)
    assert "no toolchain for 'mips'; it has k8, k8|named, arm" in failed.err
    failed = ws.run(*build, "--crosstool_top=//tc:none", code=1)
    assert "//tc:none is not a cc_toolchain_suite" in failed.err


def test_a_wrapper_that_only_all_files_lists_is_an_input(ws):
    ws.write(SUITE)
    build = ws.read("tc/BUILD").replace('all_files = "none"', 'all_files = "plain/gcc"')
    ws.write({"tc/BUILD": build, "app.c": ""})
    command = ["build", "--era=6.5", "--crosstool_top=//tc:suite", "--cpu=k8", ":app"]
    for word in ["first", "second"]:
        wrapper = f'#!/bin/sh\necho {word} >&2\nexec gcc -nostdinc "$@"'
        ws.write({"tc/plain/gcc": wrapper})
        assert word in ws.run(*command, "--output_groups=compilation_outputs").err


CROSSTOOL_BUILD = """
    filegroup(name = "none")
    cc_toolchain(name = "cc", cpu = "local", all_files = "none", compiler_files = "none",
                 dwp_files = "none", linker_files = "none", objcopy_files = "none",
                 strip_files = "none", static_runtime_libs = ["none"],
                 dynamic_runtime_libs = ["none"], supports_param_files = 0)
    cc_toolchain_suite(name = "suite", toolchains = {"local|compiler": ":cc"})
    """

CROSSTOOL = """
    default_toolchain { cpu: "k8" toolchain_identifier: "mine" }
    toolchain {
      toolchain_identifier: "mine" target_cpu: "local" compiler: "compiler"
      tool_path { name: "gcc" path: "bin/gcc" } tool_path { name: "strip" path: "bin/strip" }
      %s
    }
    """


def with_crosstool(ws, body):
    files = {"tc/BUILD": CROSSTOOL_BUILD, "tc/CROSSTOOL": CROSSTOOL % body}
    ws.write(files | {"BUILD": 'cc_binary(name = "app", srcs = ["app.c"])'})
    return ["--era=0.17", "--crosstool_top=//tc:suite", "--cpu=k8", ":app"]


def test_all_of_the_text_format_is_read(ws):
    body = r"""compiler_flag: ["-a", '-b' "c"], compiler_flag: "\x2dd\055\"é\"";  # a comment
               feature < name: "f" enabled: True flag_set: { action: "c-compile"
                         flag_group [{ flag: "-e" }, { flag: "-f" }] } >"""
    flags = with_crosstool(ws, body)
    path = ws.root / "tc/CROSSTOOL"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    graph = ActionGraph(ws.run("aquery", "--output=jsonproto", *flags).out)
    words = commands(graph)["bazel-out/k8-fastbuild/bin/_objs/app/app.o"]
    start = words.index("tc/bin/gcc")
    assert words[start + 1 : start + 4] == ["-a", "-bc", '-d-"é"']
    assert words[-6:-3] == ["-e", "-f", "-c"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('compiler_flg: "-a"', "CROSSTOOL:5:3: a CToolchain has no field 'compiler_flg'"),
        ('compiler_flag "-a"', "CROSSTOOL:5:17: expected ':'"),
        ('compiler_flag: "-a', "CROSSTOOL:5:18: the string has no closing quote"),
        ("needsPic: yes", "expected true or false"),
        ("feature {", "but the file ends"),
        (
            'feature { name: "a" implies: "b" }',
            "CROSSTOOL:2:1: in the toolchain 'mine': 'a' refers",
        ),
        ('feature { name: "a" flag_set { flag_group {} } }', "the flag_group on line 5 needs"),
        ("feature { flag_set {" + "flag_group {" * 10000, "nested more than 32 deep"),
    ],
    ids=lambda text: text[:24],
)
def test_a_faulty_crosstool_file_is_reported_on_its_line(ws, body, message):
    assert message in ws.run("build", "--nobuild", *with_crosstool(ws, body), code=1).err
