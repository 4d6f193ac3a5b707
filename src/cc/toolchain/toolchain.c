#include "cc/toolchain/toolchain.h"

#include "analysis/providers.h"
#include "base/path.h"
#include "cc/support/strings.h"
#include "cc/toolchain/features.h"
#include "load/load.h"

static const CcToolchain *as_toolchain(Value value)
{
    return value_as(value, &cc_toolchain_type.type);
}

static const CcFeatures *as_features(Value value)
{
    return value_as(value, &cc_features_type);
}

static bool needs_pic(UNUSED Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = value_bool(as_features(args[0])->pic_for_libraries);
    return true;
}

static bool runtime_lib(Value features, Value files, Value *result)
{
    bool is_used = cc_feature_enabled(as_features(features), "static_link_cpp_runtimes");
    *result = is_used && value_is_set(files) ? files : depset_empty(ORDER_DEFAULT);
    return true;
}

static bool static_runtime_lib(UNUSED Eval *ev, Value self, const Value *args, Value *result)
{
    return runtime_lib(args[0], as_toolchain(self)->files.static_runtime, result);
}

static bool dynamic_runtime_lib(UNUSED Eval *ev, Value self, const Value *args, Value *result)
{
    return runtime_lib(args[0], as_toolchain(self)->files.dynamic_runtime, result);
}

static const Param features_param[] = {
    {"feature_configuration", 0, P_NAMED | P_REQUIRED, &cc_features_type},
    {0},
};

static const Builtin toolchain_methods[] = {
    {"needs_pic_for_dynamic_libraries", needs_pic, features_param},
    {"static_runtime_lib", static_runtime_lib, features_param},
    {"dynamic_runtime_lib", dynamic_runtime_lib, features_param},
    {0},
};

static const Member toolchain_members[] = {
    {"all_files", MEMBER_DEPSET, offsetof(CcToolchain, files.all)},
    MEMBER(CcToolchain, ar_executable, MEMBER_VALUE),
    MEMBER(CcToolchain, built_in_include_directories, MEMBER_LIST),
    MEMBER(CcToolchain, compiler, MEMBER_VALUE),
    MEMBER(CcToolchain, compiler_executable, MEMBER_VALUE),
    MEMBER(CcToolchain, cpu, MEMBER_VALUE),
    MEMBER(CcToolchain, dynamic_runtime_solib_dir, MEMBER_VALUE),
    MEMBER(CcToolchain, gcov_executable, MEMBER_VALUE),
    MEMBER(CcToolchain, ld_executable, MEMBER_VALUE),
    MEMBER(CcToolchain, libc, MEMBER_VALUE),
    MEMBER(CcToolchain, nm_executable, MEMBER_VALUE),
    MEMBER(CcToolchain, objcopy_executable, MEMBER_VALUE),
    MEMBER(CcToolchain, objdump_executable, MEMBER_VALUE),
    MEMBER(CcToolchain, preprocessor_executable, MEMBER_VALUE),
    MEMBER(CcToolchain, strip_executable, MEMBER_VALUE),
    MEMBER(CcToolchain, sysroot, MEMBER_VALUE),
    MEMBER(CcToolchain, target_gnu_system_name, MEMBER_VALUE),
    MEMBER(CcToolchain, toolchain_id, MEMBER_VALUE),
    {0},
};

const Provider cc_toolchain_info_provider = BUILTIN_PROVIDER("CcToolchainInfo", NULL);
const RecordType cc_toolchain_type = {
    {"CcToolchainInfo", .methods = toolchain_methods, .constructor = &cc_toolchain_info_provider,
     RECORD_HOOKS},
    toolchain_members,
};

static Value frozen_string(Str text)
{
    return string_of_sym(sym_intern(text));
}

/* Empty if the configuration does not name the tool. */
static Value tool_path(Arena *arena, const CcToolchain *toolchain, const char *name)
{
    NamedStrings paths = toolchain->config->tool_paths;
    for (size_t i = 0; i < paths.count; i++) {
        if (str_is(paths.items[i].name, name))
            return frozen_string(path_join(arena, toolchain->dir, paths.items[i].value));
    }
    return frozen_string(STR(""));
}

static void set_tool_paths(Arena *arena, CcToolchain *toolchain)
{
    toolchain->ar_executable = tool_path(arena, toolchain, "ar");
    toolchain->compiler_executable = tool_path(arena, toolchain, "gcc");
    toolchain->gcov_executable = tool_path(arena, toolchain, "gcov");
    toolchain->ld_executable = tool_path(arena, toolchain, "ld");
    toolchain->nm_executable = tool_path(arena, toolchain, "nm");
    toolchain->objcopy_executable = tool_path(arena, toolchain, "objcopy");
    toolchain->objdump_executable = tool_path(arena, toolchain, "objdump");
    toolchain->preprocessor_executable = tool_path(arena, toolchain, "cpp");
    toolchain->strip_executable = tool_path(arena, toolchain, "strip");
}

static Value make_variables(const CcToolchain *toolchain)
{
    const CcConfig *config = toolchain->config;
    Str glibc = config->libc;
    str_drop_prefix(&glibc, STR("glibc-"));
    const struct {
        const char *name;
        Value value;
    } fixed[] = {
        {"CC", toolchain->compiler_executable},
        {"AR", toolchain->ar_executable},
        {"NM", toolchain->nm_executable},
        {"LD", toolchain->ld_executable},
        {"STRIP", toolchain->strip_executable},
        {"OBJCOPY", toolchain->objcopy_executable},
        {"C_COMPILER", toolchain->compiler},
        {"GLIBC_VERSION", frozen_string(glibc)},
        {"ABI_GLIBC_VERSION", frozen_string(config->abi_libc)},
        {"ABI", frozen_string(config->abi)},
        {"CROSSTOOLTOP", frozen_string(toolchain->dir)},
    };

    Heap *heap = heap_frozen();
    Value dict = dict_new(heap);
    dict_set(heap, dict, frozen_string(STR("STACK_FRAME_UNLIMITED")), frozen_string(STR("")));
    for (size_t i = 0; i < config->make_variables.count; i++) {
        NamedString variable = config->make_variables.items[i];
        if (!str_is(variable.name, "CC_FLAGS")) /* it depends on the features */
            dict_set(heap, dict, frozen_string(variable.name), frozen_string(variable.value));
    }
    for (size_t i = 0; i < ARRAY_LEN(fixed); i++)
        dict_set(heap, dict, frozen_string(str_from(fixed[i].name)), fixed[i].value);
    return dict;
}

/* Resolves the %prefix% that a built-in include folder may start with. */
static bool resolve_include_dir(RuleContext *ctx, const CcToolchain *toolchain, Str written,
                                Str *out, Diag *err)
{
    Str rest = written, base = toolchain->dir;
    size_t package_end = str_find(written, STR(")%"));
    if (package_end != STR_NPOS && str_drop_prefix(&rest, STR("%package("))) {
        Str package = str_slice(written, written.len - rest.len, package_end);
        Label label;
        if (!load_parse_label(ctx->in.task, str_concat(ctx->arena, package, STR(":all")),
                              label_package(toolchain->label), &label, err))
            return diag_locate(err, ctx->in.rule->loc);
        base = package_exec_path(ctx->arena, label_package(label));
        rest = str_skip(written, package_end + 2);
        str_drop_prefix(&rest, STR("/"));
    } else if (toolchain->config->sysroot.len && str_drop_prefix(&rest, STR("%sysroot%/"))) {
        base = toolchain->config->sysroot;
    } else if (str_drop_prefix(&rest, STR("%workspace%/"))) {
        base = STR("");
    } else if (!str_drop_prefix(&rest, STR("%crosstool_top%/")) &&
               str_starts_with(rest, STR("%"))) {
        ctx_fail(ctx, NO_ATTR, err, "cannot resolve the include folder '" STR_FMT "'",
                 STR_ARG(written));
        return diag_fix(err, "start it with %%workspace%%/, %%crosstool_top%%/, "
                             "%%package(//name)%%/ or, with a builtin_sysroot, %%sysroot%%/");
    }
    *out = path_normalize(ctx->arena, path_join(ctx->arena, base, rest));
    return true;
}

const CcToolchain *cc_toolchain_new(RuleContext *ctx, const CcConfig *config,
                                    const ToolchainParts *parts, Diag *err)
{
    CcToolchain *toolchain = heap_new(heap_frozen(), &cc_toolchain_type.type, sizeof *toolchain);
    toolchain->config = config;
    toolchain->label = parts->label;
    toolchain->dir = package_exec_path(arena_forever(), label_package(parts->label));
    toolchain->files = parts->files;
    toolchain->supports = parts->supports;
    toolchain->compiler = frozen_string(config->compiler);
    toolchain->cpu = frozen_string(config->cpu);
    toolchain->libc = frozen_string(config->libc);
    toolchain->target_gnu_system_name = frozen_string(config->target_system);
    toolchain->toolchain_id = frozen_string(config->identifier);
    toolchain->dynamic_runtime_solib_dir =
        frozen_string(str_concat(ctx->arena, STR("_solib_"), config->cpu));
    if (config->sysroot.len)
        toolchain->sysroot = frozen_string(config->sysroot);
    set_tool_paths(ctx->arena, toolchain);
    toolchain->make_variables = make_variables(toolchain);

    StrList dirs = {0};
    for (size_t i = 0; i < config->include_dirs.count; i++) {
        Str dir = {0};
        if (!resolve_include_dir(ctx, toolchain, config->include_dirs.items[i], &dir, err))
            return NULL;
        vec_push(ctx->arena, &dirs, dir);
    }
    toolchain->built_in_include_directories = shared_list(dirs);
    return toolchain;
}

const CcToolchain *cc_toolchain_find(RuleContext *ctx, Diag *err)
{
    Value info = ctx_toolchain(ctx, LABEL(CC_TOOLCHAIN_TYPE));
    Value cc = value_is_set(info) ? struct_get(info, SYM("cc")) : VALUE_UNSET;
    const CcToolchain *toolchain = value_is_set(cc) ? as_toolchain(cc) : NULL;
    if (!toolchain) {
        ctx_fail(ctx, NO_ATTR, err, "the toolchain registered for C++ is not a cc_toolchain");
        diag_fix(err, "name a cc_toolchain in the 'toolchain' attribute of the toolchain() rule");
    }
    return toolchain;
}

void cc_toolchain_provide(RuleContext *ctx, const CcToolchain *toolchain)
{
    const Sym names[] = {SYM("cc"), SYM("cc_provider_in_toolchain")};
    const Value values[] = {value_object(toolchain), VALUE_TRUE};
    ctx_provide(ctx, value_object(toolchain));
    ctx_provide(ctx, struct_new(ctx->heap, value_object(&toolchain_info_provider), names, values,
                                ARRAY_LEN(names)));
    ctx_provide(ctx, template_variable_info_new(ctx->heap, toolchain->make_variables));
    if (value_is_set(toolchain->files.all))
        ctx->files = toolchain->files.all;
}
