"""The actions that run nvcc."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain")
load("@bazel_tools//tools/cuda:toolkit.bzl", "CudaToolkitInfo")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load(":archs.bzl", "flags_of_archs", "flags_of_capabilities")
load(":settings.bzl", "SettingInfo")

_STANDARDS = {"98": "03", "0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23"}

def _is_plain(word):
    return all([c.isalnum() or c in "_-+=./:@%" for c in word.elems()])

def _for_host(word):
    """nvcc splits this option at commas, drops one level of backslashes, and gives it to a shell."""
    if not _is_plain(word):
        word = "'" + word.replace("'", "'\\''") + "'"
        word = word.replace("\\", "\\\\").replace(",", "\\,").replace('"', '\\"')
    return "-Xcompiler=" + word

def _define(define):
    return "-D" + define if _is_plain(define) else _for_host("-D" + define)

def _quote_include(folder):
    return _for_host("-iquote" + folder)

def _split_standard(words):
    """The last C++ standard among the words, as nvcc spells it, and the other words."""
    standard, others = [], []
    for word in words:
        if word.startswith("-std=") or word.startswith("--std="):
            year = word.partition("++")[2]
            standard = ["-std=c++" + _STANDARDS.get(year, year)]
        else:
            others.append(word)
    return standard, others

def _setting(target):
    return [word for word in target[SettingInfo].value if word]

def nvcc_of(ctx):
    """What the target's runs of nvcc share. The host's flags are those of a C++ compile."""
    if not ctx.attr._enable[SettingInfo].value:
        fail("--@rules_cuda//cuda:enable is off; give %s target_compatible_with = requires_cuda() to have it skipped" % ctx.label)
    toolkit = ctx.attr._toolkit[CudaToolkitInfo]
    cc_toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = cc_toolchain,
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features,
    )
    asked = {"feature_configuration": features, "action_name": ACTION_NAMES.cpp_compile}
    variables = cc_common.create_compile_variables(
        cc_toolchain = cc_toolchain,
        feature_configuration = features,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts,
        use_pic = True,
    )
    skipped = ["-c"] + _setting(ctx.attr._cc_host_compile_flags_to_skip)
    host_flags = [word for word in cc_common.get_memory_inefficient_command_line(variables = variables, **asked) if word not in skipped]
    host_standard, host_flags = _split_standard(host_flags + _setting(ctx.attr._host_copts) + ctx.attr.host_copts)
    own_standard, copts = _split_standard(_setting(ctx.attr._copts) + ctx.attr.copts)

    archs = flags_of_archs(ctx.attr.archs or [ctx.attr._archs[SettingInfo].value])
    common = ["-ccbin", toolkit.host_compiler or cc_common.get_tool_for_action(**asked)]
    common += (archs or flags_of_capabilities(toolkit.capabilities)) + (own_standard or host_standard)
    return struct(
        toolkit = toolkit,
        cc_toolchain = cc_toolchain,
        features = features,
        common = common + [_for_host(word) for word in host_flags],
        copts = copts,
        files = depset(transitive = [toolkit.files, cc_toolchain.all_files]),
        env = cc_common.get_environment_variables(variables = variables, **asked),
    )

def _output(ctx, nvcc, name):
    """Declares an object, and gives the Args that make it. Its folder also takes nvcc's own files."""
    output = ctx.actions.declare_file("_objs/%s/%s" % (ctx.label.name, name))
    args = ctx.actions.args()
    args.add_all(nvcc.common)
    args.add_all([flag + "=" + output.path if flag == "--frandom-seed" else flag for flag in nvcc.toolkit.flags])
    return output, args

def compile(ctx, nvcc, source, context, defines, rdc):
    """Gives the object. It is position-independent, and so serves every kind of link."""
    stem = source.short_path.replace("../", "external/").removeprefix(ctx.label.package + "/")
    name = stem + (".rdc" if rdc else "")
    output, args = _output(ctx, nvcc, name + ".o")
    dependencies = ctx.actions.declare_file("_objs/%s/%s.d" % (ctx.label.name, name))
    args.add_all(["-x", "cu"] + (["-rdc=true"] if rdc else []))
    args.add_all(defines, map_each = _define)
    args.add_all(context.quote_includes, map_each = _quote_include)
    args.add_all(context.includes, format_each = "-I%s")
    args.add_all(depset(transitive = [context.system_includes, context.external_includes]), before_each = "-isystem")
    args.add_all(ctx.attr.ptxasopts, before_each = "-Xptxas")
    args.add_all(nvcc.copts + ["-MD", "-MF", dependencies, "-c", source, "-o", output])
    ctx.actions.run(
        executable = nvcc.toolkit.nvcc,
        arguments = [args],
        inputs = depset([source], transitive = [nvcc.files]),
        outputs = [output],
        env = nvcc.env,
        use_default_shell_env = True,
        mnemonic = "CudaCompile",
        progress_message = "Compiling " + source.short_path,
        dependency_file = dependencies,
        headers = context.headers,
        system_include_dirs = nvcc.toolkit.include_dirs + list(nvcc.cc_toolchain.built_in_include_directories),
    )
    return output

def link_device_code(ctx, nvcc, objects):
    """Gives the object that holds the linked device code of a depset of relocatable objects."""
    output, args = _output(ctx, nvcc, "device_link.o")
    args.add_all(ctx.attr.linkopts + ["--device-link"])
    args.add_all(objects)
    args.add("-o", output)
    ctx.actions.run(
        executable = nvcc.toolkit.nvcc,
        arguments = [args],
        inputs = depset(nvcc.toolkit.device_runtime, transitive = [objects, nvcc.files]),
        outputs = [output],
        env = nvcc.env,
        use_default_shell_env = True,
        mnemonic = "CudaDeviceLink",
        progress_message = "Linking the device code of %{label}",
    )
    return output
