"""C++ command lines and providers, compared with Bazel's.

The toolchains are written out here and never run, so the answers hold on any machine.
"""

import json

from tools.aquery import ActionGraph
from tools.compare_aquery import commands

TOOLCHAINS = {
    "tc/config.bzl": """
        load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "action_config",
             "artifact_name_pattern", "env_entry", "env_set", "feature", "feature_set",
             "flag_group", "flag_set", "make_variable", "tool", "tool_path", "with_feature_set")

        BOTH = ["c-compile", "c++-link-executable"]

        def flag(name, **rest):
            groups = [flag_group(flags = ["-" + name])]
            return feature(name, flag_sets = [flag_set(BOTH, flag_groups = groups)], **rest)

        def _config(ctx):
            tools = "gcc ar ld cpp gcov nm objdump strip".split(" ")
            return cc_common.create_cc_toolchain_config_info(
                ctx = ctx, toolchain_identifier = "odd", target_system_name = "odd",
                target_cpu = "odd", target_libc = "glibc-9", compiler = "oddcc",
                builtin_sysroot = "/sys root",
                tool_paths = [tool_path(name, "bin/" + name) for name in tools],
                make_variables = [make_variable("ODD", "yes"), make_variable("CC_FLAGS", "-x")],
                artifact_name_patterns = [artifact_name_pattern("executable", "", ".exe"),
                                          artifact_name_pattern("object_file", "", ".obj")],
                action_configs = [action_config(
                    "c-compile",
                    tools = [tool("/with/b", [with_feature_set(["b"])]), tool("plain")],
                    flag_sets = [flag_set(flag_groups = [flag_group(["-first", "100%%"])])],
                )],
                features = [
                    flag("a", implies = ["b"]),
                    flag("b"),
                    flag("needs_b", requires = [feature_set(["b"]), feature_set(["never"])]),
                    flag("never", requires = [feature_set(["opt"])]),
                    flag("spoiled", implies = ["never", "left_over"]),
                    flag("left_over"),
                    flag("on", enabled = True),
                    flag("default_compile_flags", enabled = True),
                    feature("opt"),
                    feature("static_link_cpp_runtimes"),
                    feature("mixed", enabled = True, flag_sets = [flag_set(
                        ["c-compile"],
                        [with_feature_set(not_features = ["b"])],
                        [flag_group(["%{source_file}:%{preprocessor_defines}"],
                                    iterate_over = "preprocessor_defines"),
                         flag_group(["-no-pic"], expand_if_not_available = "pic")],
                    )], env_sets = [env_set(["c-compile"], [env_entry("S", "<%{source_file}>")])]),
                ],
            )

        config = rule(_config, provides = [CcToolchainConfigInfo])
        """,
    "tc/BUILD": """
        load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")
        load(":config.bzl", "config")

        config(name = "odd_config")

        cc_toolchain_config(
            name = "unix_config", cpu = "k8", compiler = "gcc", toolchain_identifier = "unix",
            host_system_name = "h", target_system_name = "t", target_libc = "l",
            abi_version = "a", abi_libc_version = "al",
            tool_paths = {name: "/bin/" + name for name in (
                "gcc ar ld cpp gcov nm objdump objcopy strip llvm-cov parse_headers".split(" "))},
            compile_flags = ["-all"], cxx_flags = ["-cxx"], conly_flags = ["-conly"],
            opt_compile_flags = ["-opt"], dbg_compile_flags = ["-dbg"],
            link_flags = ["-link"], opt_link_flags = ["-optlink"], link_libs = ["-libs"],
            unfiltered_compile_flags = ["-last"], supports_start_end_lib = True,
        )

        filegroup(name = "none")

        [(cc_toolchain(
            name = name + "_cc", toolchain_config = name + "_config", all_files = "none",
            compiler_files = "none", dwp_files = "none", linker_files = "none",
            objcopy_files = "none", strip_files = "none", supports_header_parsing = True,
            static_runtime_lib = "librt.a", dynamic_runtime_lib = "librt.so",
        ), toolchain(
            name = name, toolchain = name + "_cc",
            toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
        )) for name in ["odd", "unix"]]
        """,
}

TARGETS = {
    "WORKSPACE": 'local_repository(name = "ext", path = "ext")',
    ".bazelignore": "ext",
    "ext/WORKSPACE": "",
    "ext/e/BUILD": """
        package(default_visibility = ["//visibility:public"])
        cc_library(name = "e", srcs = ["e.cc", "libq.so"], includes = ["include"])
        cc_library(name = "v", hdrs = ["include/v.h"], strip_include_prefix = "/e/include")
        cc_test(name = "t", srcs = ["t.cc"], deps = [":e", "@bazel_tools//tools/cpp/runfiles"])
        """,
    "p/BUILD": """
        genrule(name = "gen", outs = ["g.cc", "g.h"], cmd = "touch $(OUTS)")
        cc_library(name = "base", hdrs = ["base.h"], textual_hdrs = ["t.inc"],
                   srcs = ["base.c", "a.S", "b.s", "x/dup.cc", "y/Dup.cc", "private.h"],
                   defines = ["BASE='a b'"], local_defines = ["LOCAL"], copts = ["-c1 -c2"],
                   conlyopts = ["-c3"], cxxopts = ["-$(C_COMPILER)"], linkopts = ["-lm -pie"],
                   includes = ["inc", "."], features = ["parse_headers"])
        cc_library(name = "virt", srcs = ["virt.cc"], hdrs = ["inc/sub/v.h"], deps = [":base"],
                   strip_include_prefix = "inc", include_prefix = "pre", linkopts = ["-lm"],
                   defines = ["D%d" % i for i in range(20)])
        cc_library(name = "always", srcs = ["g.cc", "g.h"], alwayslink = True, data = ["d.txt"],
                   deps = [":base", "@ext//e", "@ext//e:v"])
        cc_library(name = "hidden", srcs = ["hidden.cc"], defines = ["HID"], includes = ["hid"])
        cc_library(name = "sub/impl_x", srcs = ["impl.cc"], implementation_deps = [":hidden"],
                   deps = [":virt"], defines = ["OWN"], linkstatic = True)
        cc_library(name = "pre", srcs = ["libpe.so.1", "libpb.so", "libpc.pic.a", "libpd.lo",
                                         "libpa.a", "o.o", "libpb.a", "bare.so"])
        cc_library(name = "script", linkopts = ["-T $(location s.lds)"], deps = ["s.lds"])
        cc_import(name = "is", static_library = "libis.a", hdrs = ["is.h"], alwayslink = True,
                  includes = ["is"], linkopts = ["-lis"])
        cc_import(name = "id", shared_library = "libid.so", deps = [":is"])
        cc_import(name = "ii", interface_library = "libii.ifso", system_provided = True)
        ALL = [":always", ":sub/impl_x", ":pre", ":id", ":ii", ":script"]
        cc_binary(name = "bin", srcs = ["m.cc", "libown.so", "libown2.a", "own.o"], deps = ALL,
                  linkopts = ["-own"], malloc = ":hidden", features = ["generate_linkmap"])
        cc_test(name = "test", srcs = ["m.cc"], deps = ALL, data = [":hidden"])
        cc_binary(name = "libsh.so", srcs = ["m.cc"], deps = ALL, linkshared = True)
        cc_binary(name = "sh2", deps = [":base"], linkshared = True, linkstatic = False)
        cc_binary(name = "user", srcs = ["m.cc", ":libsh.so"], features = ["fully_static_link"])
        cc_shared_library(name = "s1", deps = [":virt"], user_link_flags = ["-s1"],
                          exports_filter = [":base"])
        cc_shared_library(name = "s2", deps = [":sub/impl_x"], dynamic_deps = [":s1"],
                          shared_lib_name = "libtwo.so.2")
        cc_binary(name = "dd", srcs = ["m.cc"], deps = [":sub/impl_x", ":always"],
                  dynamic_deps = [":s2"])
        """,
    "o/BUILD": """
        cc_library(name = "lib", srcs = ["lib.c"], defines = ["D%d" % i for i in range(20)],
                   copts = ["$(ODD) $(GLIBC_VERSION) $(CC) $(CC_FLAGS)"])
        cc_binary(name = "plain", srcs = ["m.c"], deps = [":lib"], features = ["needs_b", "-on"])
        cc_binary(name = "implied", srcs = ["m.c"], deps = [":lib"],
                  features = ["a", "needs_b", "spoiled", "unknown", "static_link_cpp_runtimes"])
        """,
}

RULES = {
    "s/rules.bzl": """
        load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain",
             "use_cpp_toolchain")

        def paths(files):
            return [file.short_path if file else None for file in files]

        def _show(ctx):
            for dep in ctx.attr.deps:
                default = dep[DefaultInfo]
                facts = dict(files = paths(default.files.to_list()),
                             runfiles = sorted(paths(default.default_runfiles.files.to_list())),
                             data = sorted(paths(default.data_runfiles.files.to_list())))
                if CcInfo in dep:
                    c = dep[CcInfo].compilation_context
                    facts["headers"] = paths(c.headers.to_list())
                    facts["direct"] = [paths(c.direct_public_headers), paths(c.direct_headers),
                                       paths(c.direct_textual_headers)]
                    facts["sets"] = [s.to_list() for s in [c.includes, c.quote_includes,
                                     c.system_includes, c.defines, c.local_defines]]
                    facts["link"] = [
                        (str(input.owner), lib.alwayslink, paths(lib.pic_objects or []),
                         paths([lib.static_library, lib.pic_static_library, lib.dynamic_library,
                                lib.resolved_symlink_dynamic_library, lib.interface_library]))
                        for input in dep[CcInfo].linking_context.linker_inputs.to_list()
                        for lib in input.libraries]
                for name, value in facts.items():
                    print("//%s:%s" % (dep.label.package, dep.label.name), name, value)

        show = rule(_show, attrs = {"deps": attr.label_list()})

        def _build(ctx):
            cc = find_cpp_toolchain(ctx)
            features = cc_common.configure_features(ctx = ctx, cc_toolchain = cc,
                                                    requested_features = ["ubsan"])
            both = dict(feature_configuration = features, cc_toolchain = cc)
            common = dict(both, actions = ctx.actions)
            print(cc.compiler, cc.cpu, cc.libc, cc.compiler_executable, cc.sysroot,
                  cc.toolchain_id,
                  cc.needs_pic_for_dynamic_libraries(feature_configuration = features),
                  ctx.fragments.cpp.copts, ctx.fragments.cpp.linkopts)
            print([cc_common.is_enabled(feature_configuration = features, feature_name = name)
                   for name in ["ubsan", "asan", "pic", "c-compile"]])
            for action, variables in [
                ("c++-compile", cc_common.create_compile_variables(
                    source_file = "a.cc", output_file = "a.o", use_pic = True,
                    user_compile_flags = ["-u"], include_directories = depset(["i"]),
                    preprocessor_defines = depset(["D"]), **both)),
                ("c++-link-executable", cc_common.create_link_variables(
                    user_link_flags = ["-u"], library_search_directories = depset(["l"]),
                    must_keep_debug = False, **both)),
                ("c++-link-static-library", cc_common.create_link_variables(
                    output_file = "a.a", is_using_linker = False, **both)),
            ]:
                ask = dict(feature_configuration = features, action_name = action)
                print(cc_common.get_tool_for_action(**ask),
                      cc_common.get_memory_inefficient_command_line(variables = variables, **ask),
                      cc_common.get_environment_variables(variables = variables, **ask))

            made = CcInfo(
                compilation_context = cc_common.create_compilation_context(
                    defines = depset(["MADE"]), system_includes = depset(["made"])),
                linking_context = cc_common.create_linking_context(linker_inputs = depset([
                    cc_common.create_linker_input(
                        owner = ctx.label, user_link_flags = [flag],
                        libraries = depset([cc_common.create_library_to_link(**(common | lib))]))
                    for flag, lib in [("-one", {"static_library": ctx.files.libs[0]}),
                                      ("-two", {"dynamic_library": ctx.files.libs[1]})]])))
            deps = cc_common.merge_cc_infos(cc_infos = [made] + [d[CcInfo] for d in ctx.attr.deps])
            context, objects = cc_common.compile(
                name = "api", srcs = ctx.files.srcs, includes = ["inc"], local_defines = ["L"],
                compilation_contexts = [deps.compilation_context], **common)
            linking, _ = cc_common.create_linking_context_from_compilation_outputs(
                name = "api", compilation_outputs = objects, user_link_flags = ["-lib"],
                linking_contexts = [deps.linking_context], **common)
            program = cc_common.link(name = "program", linking_contexts = [linking],
                                     user_link_flags = ["-own"], **common)
            shared = cc_common.link(name = "shared", output_type = "dynamic_library",
                                    compilation_outputs = objects, link_deps_statically = False,
                                    linking_contexts = [deps.linking_context], **common)
            return [CcInfo(compilation_context = context, linking_context = linking),
                    DefaultInfo(files = depset([program.executable,
                                                shared.library_to_link.dynamic_library]))]

        build = rule(_build, fragments = ["cpp"], toolchains = use_cpp_toolchain(), attrs = {
            name: attr.label_list(allow_files = True) for name in ["srcs", "libs", "deps"]})
        """,
    "s/BUILD": """
        load(":rules.bzl", "build", "show")
        build(name = "api", srcs = ["a.cc"], libs = ["libx.a", "liby.so"], deps = ["//p:virt"])
        cc_binary(name = "user", deps = [":api"])
        show(name = "show", testonly = True, deps = [":api"] + ["//p:" + name for name in (
            "always sub/impl_x pre id bin test libsh.so s2 dd".split(" "))])
        """,
}


def command_lines(ws, query, *flags):
    result = ws.run("aquery", "--output=jsonproto", "--include_param_files", query, *flags)
    found = commands(ActionGraph(result.out))
    return {output: " | ".join(words) for output, words in sorted(found.items())}


def test_command_lines_and_providers_are_bazels(ws):
    ws.plan_for_linux()
    ws.write(TOOLCHAINS | TARGETS | RULES)
    ws.write({".bazelrc": "build --nocheck_visibility --notrim_test_configuration --cpu=k8"})
    unix = "--extra_toolchains=//tc:unix"
    options = ["-c", "opt", "--copt=-C", "--cxxopt=-X", "--conlyopt=-O", "--linkopt=-L"]
    options += [r"--per_file_copt=p/.*,-virt@-P\,Q,-R", "--features=asan", "--stripopt=-S"]
    old_ways = ["--force_pic", "--nostart_end_lib", "--dynamic_mode=off", "--strip=never"]
    old_ways += ["--noincompatible_remove_legacy_whole_archive", "--custom_malloc=//p:virt"]

    ws.agrees(lambda: ws.run("build", "--nobuild", unix, "--copt=-C", "//s:show").prints())
    ws.agrees(lambda: command_lines(ws, "//p:all + //s:all + @ext//e:all", unix))
    ws.agrees(lambda: command_lines(ws, "//p:base + //p:virt + //p:bin + //p:s1", unix, *options))
    ws.agrees(lambda: command_lines(ws, "//p:test + //p:libsh.so", unix, *old_ways))
    ws.agrees(lambda: command_lines(ws, "//o:all", "--extra_toolchains=//tc:odd"))


def test_a_lone_variable_is_split_and_a_filter_may_hold_a_comma(ws):
    ws.write(
        {
            "BUILD": """
                cc_library(
                    name = "a",
                    srcs = ["aa.c"],
                    copts = ["$(TWO)", "-DX_$(TWO)"],
                    features = ["no_copts_tokenization"],
                )
                """,
            "aa.c": "",
        }
    )
    ws.plan_for_linux()
    flags = ["--define=TWO=-DX_A -DX_B", r"--per_file_copt=:a{2\,3}\.c@-DX_C"]
    graph = json.loads(
        ws.run("aquery", "--output=jsonproto", *flags, "mnemonic(CppCompile, :a)").out
    )
    ws.agrees(lambda: [word for word in graph["actions"][0]["arguments"] if "-DX_" in word])
