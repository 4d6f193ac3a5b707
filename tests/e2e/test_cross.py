"""What follows a target platform, and how its compiler is chosen. No cross compiler is needed."""

import os

from tests import host

WINDOWS = "--platforms=@bazel_tools//cross:windows_x86_64"

SHOW = {
    "defs.bzl": """
        def _show(ctx):
            print(ctx.label.name, ctx.attr.text, ctx.bin_dir.path.split("-ST-")[0])

        show = rule(_show, attrs = {"text": attr.string()})

        def _to_arm(settings, attr):
            return {"//command_line_option:platforms": "//:arm"}

        to_arm = transition(implementation = _to_arm, inputs = [],
                            outputs = ["//command_line_option:platforms"])

        uses = rule(lambda ctx: None, attrs = {
            "tool": attr.label(cfg = "exec"), "moved": attr.label(cfg = to_arm)})
        """,
    "BUILD": """
        load(":defs.bzl", "show", "uses")
        platform(name = "arm",
                 constraint_values = ["@platforms//os:linux", "@platforms//cpu:arm64"])
        platform(name = "odd", constraint_values = ["@platforms//os:qnx", "@platforms//cpu:arm64"])
        CPUS = ["k8", "aarch64", "x64_windows", "mine"]
        [config_setting(name = cpu, values = {"cpu": cpu}) for cpu in CPUS]
        [show(name = name, text = select({cpu: cpu for cpu in CPUS}))
         for name in ["top", "tool", "moved"]]
        uses(name = "user", tool = "tool", moved = "moved")
        """,
}


def test_the_cpu_follows_the_platform_unless_it_is_given(ws):
    ws.keep_cpu_name()
    ws.write(SHOW)
    assert ws.run("build", WINDOWS, ":top", ":user").prints() == [
        "moved aarch64 bazel-out/aarch64-fastbuild",
        f"tool {host.CPU} bazel-out/{host.CPU}-opt-exec",
        "top x64_windows bazel-out/x64_windows-fastbuild/bin",
    ]
    assert "/x64_windows-fastbuild/" in ws.run("info", WINDOWS, "bazel-bin").out
    given = ws.run("build", WINDOWS, "--cpu=mine", ":top", ":user").prints()
    assert [line.split()[1] for line in given] == ["mine", host.CPU, "mine"]
    assert ws.run("build", "--platforms=//:odd", ":top").prints()[0].startswith(f"top {host.CPU} ")


def test_running_for_another_machine_names_the_emulator(ws):
    ws.write({"BUILD": 'sh_test(name = "t", srcs = ["t.sh"])', "t.sh": "#!/bin/sh"})
    test = ["test", "--platforms=@bazel_tools//cross:linux_aarch64", ":t"]
    ws.lend("env")
    advice = "--run_under='qemu-aarch64 -L /usr/aarch64-linux-gnu'"
    warned = ws.run(*test).err
    assert "[foreign-target]" in warned
    assert (advice in warned) != host.IS_WINDOWS  # qemu runs no Linux program on Windows
    assert "[foreign-target]" not in ws.run(*test, "--run_under=env").err
    assert "[foreign-target]" not in ws.run("test", ":t").err


LIBRARY = {"BUILD": 'cc_library(name = "l", srcs = ["l.c"])', "l.c": ""}


def repositories(ws):
    external = ws.run("info", "output_base").out.strip() + "/external"
    return {name.split("~")[-1] for name in os.listdir(external) if "local_config_cc_" in name}


def test_a_plain_build_looks_for_no_other_compiler(ws):
    ws.write(LIBRARY)
    ws.run("build", "--nobuild", ":l")
    made = {name for name in repositories(ws) if "." not in name}
    assert made == {"local_config_cc_toolchains", *host.pick([], ["local_config_cc_mingw"])}


def test_a_compiler_is_missed_by_name_and_noticed_once_installed(ws):
    ws.write(LIBRARY)
    tools = ws.scratch / "bin"
    tools.mkdir()
    only = f"--repo_env=PATH={host.spelled(tools)}"
    err = ws.run("build", WINDOWS, only, ":l", code=1).err
    on_linux = ["[no-toolchain]", "g++-mingw-w64-x86-64-posix"]
    assert all(part in err for part in host.pick(on_linux, ["neither Visual C++ nor MinGW"]))

    listing = "#include <...> search starts here:\\r\\n /mingw\\r\\nEnd of search list."
    host.program(tools / "x86_64-w64-mingw32-gcc", f"#!/bin/sh\nprintf '{listing}' >&2")
    planned = ws.run("aquery", WINDOWS, only, ":l").out
    assert f"{tools}/x86_64-w64-mingw32-gcc" in planned
    assert f"{tools}/x86_64-w64-mingw32-ar" in planned

    # One that is asked for never gives way to another.
    for flags in [[WINDOWS + "_clang_cl"], [WINDOWS, "--compiler=clang-cl"]]:
        assert "clang-cl was not found" in ws.run("build", *flags, only, ":l", code=1).err
    assert "Visual C++ was not found" in ws.run("build", WINDOWS + "_msvc", ":l", code=1).err
