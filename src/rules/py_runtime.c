/* Which interpreter runs a program: that of a toolchain, or of the flags that came before those. */
#include "load/load.h"
#include "rules/py_target.h"

#define DEFAULT_SHEBANG "#!/usr/bin/env python3"

static bool has_era(const RuleContext *ctx, EraFeature feature)
{
    return options_era_has(task_options(ctx->in.task), feature);
}

Str py_default_major_version(const RuleContext *ctx)
{
    return has_era(ctx, ERA_PY3_IS_DEFAULT) ? STR("PY3") : STR("PY2");
}

static bool wants_python2(RuleContext *ctx, bool *wants, Diag *err)
{
    size_t attr =
        ctx_string(ctx, PY_PYTHON_VERSION).len ? PY_PYTHON_VERSION : PY_DEFAULT_PYTHON_VERSION;
    Str version = ctx_string(ctx, attr);
    if (attr == PY_DEFAULT_PYTHON_VERSION && version.len &&
        !has_era(ctx, ERA_DEFAULT_PYTHON_VERSION)) {
        ctx_fail(ctx, attr, err, "it is now called python_version");
        return era_explain(options_era(task_options(ctx->in.task)), ERA_DEFAULT_PYTHON_VERSION,
                           err);
    }
    if (str_starts_with(version, STR("PY")) && !str_is(version, "PY2") && !str_is(version, "PY3"))
        return ctx_fail(ctx, attr, err, "'" STR_FMT "' is not PY2, PY3 or a version such as 3.12",
                        STR_ARG(version));
    /* In a tool's configuration, this flag has the value of --host_force_python. */
    Str forced = config_string(ctx->in.config, FLAG_FORCE_PYTHON);
    if (forced.len && (config_is_exec(ctx->in.config) || !has_era(ctx, ERA_PY3_IS_DEFAULT)))
        version = forced;
    *wants = str_is(version.len ? version : py_default_major_version(ctx), "PY2");
    if (!*wants || !has_era(ctx, ERA_PY2_IS_REFUSED))
        return true;
    ctx_fail(ctx, attr, err, "Python 2 is not supported from Bazel 7 on");
    diag_fix(err, "port it to Python 3, or pass --noincompatible_python_disable_py2");
    return starlark_era_explain(ERA_PY2_IS_REFUSED, err);
}

static Value field_of(Value instance, const char *name)
{
    return provider_of(instance) ? struct_get(instance, sym_intern(str_from(name))) : VALUE_UNSET;
}

static Str text_of(Value info, const char *name)
{
    Value text = field_of(info, name);
    return value_is_string(text) ? string_str(text) : STR("");
}

static bool is_runtime_info(Value value)
{
    const Provider *provider = value_is_given(value) ? provider_of(value) : NULL;
    return provider && provider->name && strcmp(provider->name, "PyRuntimeInfo") == 0;
}

static void read_info(Value info, PyRuntime *runtime)
{
    *runtime = (PyRuntime){
        .path = text_of(info, "interpreter_path"),
        .missing = text_of(info, "_missing"),
        .shebang = text_of(info, "stub_shebang"),
        .version = text_of(info, "_version"),
        .info = info,
    };
    Value files = field_of(info, "files");
    if (value_has_type(files, T_DEPSET))
        runtime->files = files;
    files = field_of(info, "coverage_files");
    if (value_has_type(files, T_DEPSET))
        runtime->coverage_files = files;
    /* The default toolchain has a script for other rules to run, which a launcher can do without.
     */
    Str program = text_of(info, "_program");
    if (!program.len)
        runtime->file = value_as_file(field_of(info, "interpreter"));
    else if (!str_is(program, "python3"))
        runtime->path = program;
}

static bool from_python_top(RuleContext *ctx, const Configured *top, PyRuntime *runtime, Diag *err)
{
    for (size_t i = 0; i < top->provider_count; i++) {
        if (is_runtime_info(top->providers[i])) {
            read_info(top->providers[i], runtime);
            return true;
        }
    }
    return ctx_fail(ctx, NO_ATTR, err, "--python_top names %s, which is no py_runtime",
                    label_cstr(top->written_label));
}

static bool from_toolchain(RuleContext *ctx, bool python2, PyRuntime *runtime, Diag *err)
{
    Value toolchain = ctx_toolchain(ctx, LABEL(PY_TOOLCHAIN_TYPE));
    /* Before toolchains, one interpreter ran the programs of both versions. */
    if (!has_era(ctx, ERA_PYTHON_TOOLCHAINS))
        python2 = !is_runtime_info(field_of(toolchain, "py3_runtime"));
    const char *field = python2 ? "py2_runtime" : "py3_runtime";
    Value info = field_of(toolchain, field);
    if (!is_runtime_info(info)) {
        ctx_fail(ctx, NO_ATTR, err, "the Python toolchain %s has no %s",
                 label_cstr(ctx->in.groups[0].toolchains.items[0].toolchain->label), field);
        return diag_fix(err, "give it one, or name a Python with --python");
    }
    read_info(info, runtime);
    return true;
}

bool py_runtime_find(RuleContext *ctx, PyRuntime *runtime, Diag *err)
{
    bool python2 = false;
    if (!wants_python2(ctx, &python2, err))
        return false;
    const Configured *top = ctx_dep(ctx, PY_PYTHON_TOP);
    bool uses_toolchains = has_era(ctx, ERA_PYTHON_TOOLCHAINS);
    if (top && uses_toolchains) {
        ctx_fail(ctx, NO_ATTR, err, "--python_top has no effect while Python toolchains are on");
        return diag_fix(err, "register that py_runtime in a toolchain, or pass "
                             "--noincompatible_use_python_toolchains");
    }

    Str path = config_string(ctx->in.config, FLAG_PYTHON_PATH);
    *runtime = (PyRuntime){.path = path.len ? path : STR("python")};
    if (uses_toolchains || config_string(ctx->in.config, FLAG_PYTHON).len) {
        if (!from_toolchain(ctx, python2, runtime, err))
            return false;
    } else if (top && !from_python_top(ctx, top, runtime, err)) {
        return false;
    }
    if (!runtime->shebang.len)
        runtime->shebang = STR(DEFAULT_SHEBANG);
    return true;
}
