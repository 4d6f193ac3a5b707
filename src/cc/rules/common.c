#include "cc/rules/common.h"

#include "base/path.h"
#include "base/shell.h"
#include "cc/coverage.h"
#include "cc/file_types.h"
#include "cc/headers.h"
#include "cc/support/strings.h"

const CcFeatures *cc_rule_features(RuleContext *ctx, const char *extra, Diag *err)
{
    const CcToolchain *toolchain = cc_toolchain_find(ctx, err);
    if (!toolchain)
        return NULL;
    StrList enabled = {0}, disabled = {0}, requested = {0};
    ctx_features(ctx, &enabled, &disabled);
    strings_append(ctx->arena, &requested, enabled);
    if (extra)
        vec_push(ctx->arena, &requested, str_from(extra));

    const CcFeatures *features =
        cc_features_configure(toolchain, ctx->in.config, requested, disabled, err);
    if (!features)
        diag_locate(err, ctx->in.rule->loc);
    return features;
}

static bool is_runfiles_library(Label label)
{
    if (!str_is(sym_str(label_name(label)), "runfiles"))
        return false;
    Str text = label_str(label);
    return str_is(text, "@@bazel_tools//tools/cpp/runfiles:runfiles") ||
           (str_starts_with(text, STR("@@rules_cc")) &&
            str_ends_with(text, STR("//cc/runfiles:runfiles")));
}

void cc_deps_add(Arena *arena, CcDeps *all, DepList deps)
{
    for (size_t i = 0; i < deps.count; i++) {
        const CcInfo *info = cc_info_of(deps.items[i]);
        if (!info)
            continue;
        vec_push(arena, &all->contexts, cc_info_compilation(info));
        vec_push(arena, &all->linker_inputs, cc_info_linker_inputs(info));
        all->has_runfiles_library |= is_runfiles_library(deps.items[i]->label);
    }
}

void cc_define_current_repository(RuleContext *ctx, const CcDeps *deps, CompileSpec *spec)
{
    if (!deps->has_runfiles_library && !starlark_era_has(ERA_CURRENT_REPOSITORY_EVERYWHERE))
        return;
    vec_push(ctx->arena, &spec->local_defines,
             str_format(ctx->arena, "BAZEL_CURRENT_REPOSITORY=\"%s\"",
                        sym_cstr(label_package(ctx->label).repo)));
}

/* False if it is of no use in `srcs`. */
static bool sort_source(Arena *arena, const File *file, CcAttrs *out)
{
    CcFileType type = cc_file_type(file);
    if (type == CC_FILE_HEADER) {
        vec_push(arena, &out->compile.private_headers, file);
    } else if (cc_type_is_source(type) || file->kind == FILE_TREE) {
        vec_push(arena, &out->compile.sources, file);
    } else if (type == CC_FILE_OBJECT || type == CC_FILE_NOPIC_OBJECT) {
        vec_push(arena, &out->prebuilt_objects.plain, file);
        if (type == CC_FILE_OBJECT)
            vec_push(arena, &out->prebuilt_objects.pic, file);
    } else if (cc_type_is_prebuilt(type)) {
        vec_push(arena, &out->prebuilt_libraries, file);
    } else {
        return false;
    }
    return true;
}

static bool read_srcs(RuleContext *ctx, CcAttrs *out, Diag *err)
{
    IntMap givers = {0}; /* by path: the target that gave the file */
    DepList srcs = ctx_deps(ctx, CC_SRCS);
    for (size_t i = 0; i < srcs.count; i++) {
        const Configured *src = srcs.items[i];
        ValueList files = depset_flatten(ctx->arena, src->files);
        bool is_useful = files.count == 0;
        for (size_t j = 0; j < files.count; j++) {
            const File *file = value_as_file(files.items[j]);
            MapValue *giver = int_map_put(ctx->arena, &givers, file->path.id, NULL);
            const Configured *other = giver->constant;
            giver->constant = src;
            if (other && cc_type_is_source(cc_file_type(file)) &&
                !label_equal(other->label, src->label))
                return ctx_fail(ctx, CC_SRCS, err, "'" STR_FMT "' is there twice, from %s and %s",
                                STR_ARG(file_path(file)), label_cstr(other->label),
                                label_cstr(src->label));
            is_useful |=
                other ? cc_file_type(file) != CC_FILE_OTHER : sort_source(ctx->arena, file, out);
        }
        if (!is_useful) {
            ctx_fail(ctx, CC_SRCS, err, "%s gives no C or C++ source, header, object or library",
                     label_cstr(src->written_label));
            return diag_fix(err, "a file that is only included belongs in the textual_hdrs of a "
                                 "cc_library, and one that is read at run time in data");
        }
    }
    return true;
}

static bool expand(RuleContext *ctx, const CcFeatures *features, size_t attr, uint32_t more,
                   StrList *out, Diag *err)
{
    uint32_t how = EXPAND_VARIABLES | EXPAND_LOCATIONS | EXPAND_EXEC_PATHS | more;
    return !sequence_items(ctx_attr(ctx, attr)).count ||
           ctx_expand(ctx, attr, how, features->make_variables, out, err);
}

bool cc_read_defines(RuleContext *ctx, const CcFeatures *features, size_t attr, StrList *out,
                     Diag *err)
{
    StrList written = {0};
    if (!expand(ctx, features, attr, 0, &written, err))
        return false;
    for (size_t i = 0; i < written.count; i++) {
        size_t before = out->count;
        if (!shell_split(ctx->arena, written.items[i], out, err))
            return ctx_fail(ctx, attr, err, STR_FMT, STR_ARG(err->message));
        if (out->count != before + 1) {
            ctx_fail(ctx, attr, err, "'" STR_FMT "' must be exactly one word",
                     STR_ARG(written.items[i]));
            return diag_fix(err, "give each macro a string of its own, and quote spaces as in a "
                                 "shell: \"NAME='a b'\"");
        }
    }
    return true;
}

/* Each folder counts among the sources and among the outputs. */
static bool read_includes(RuleContext *ctx, const CcFeatures *features, StrList *out, Diag *err)
{
    Arena *arena = ctx->arena;
    StrList written = {0};
    if (!expand(ctx, features, CC_INCLUDES, 0, &written, err))
        return false;
    for (size_t i = 0; i < written.count; i++) {
        if (path_is_absolute(written.items[i])) {
            report(SEVERITY_WARNING, "absolute-include", ctx->in.rule->loc,
                   "%s: the absolute path '" STR_FMT "' in includes has no effect",
                   label_cstr(ctx->label), STR_ARG(written.items[i]));
            continue;
        }
        Str package = package_exec_path(arena, label_package(ctx->label));
        Str dir = path_normalize(arena, path_join(arena, package, written.items[i]));
        if (!dir.len || path_is_under(dir, STR(".."), NULL)) {
            ctx_fail(ctx, CC_INCLUDES, err, "'" STR_FMT "' is %s the root of the workspace",
                     STR_ARG(written.items[i]), dir.len ? "above" : "at");
            return diag_fix(err, "name a folder below it; #include \"...\" already searches it");
        }
        vec_push(arena, out, dir);
        cc_add_output_folders(ctx, dir, out);
    }
    return true;
}

static FileList linker_scripts(RuleContext *ctx)
{
    FileList scripts = {0};
    DepList deps = ctx_deps(ctx, CC_DEPS);
    for (size_t i = 0; i < deps.count; i++) {
        ValueList files = depset_flatten(ctx->arena, deps.items[i]->files);
        for (size_t j = 0; j < files.count; j++) {
            const File *file = value_as_file(files.items[j]);
            if (cc_file_type(file) == CC_FILE_LINKER_SCRIPT)
                vec_push(ctx->arena, &scripts, file);
        }
    }
    return scripts;
}

static bool read_nocopts(RuleContext *ctx, const CcFeatures *features, const Regex **out, Diag *err)
{
    Str written = ctx_string(ctx, CC_NOCOPTS);
    if (!written.len)
        return true;
    if (!starlark_era_has(ERA_NOCOPTS)) {
        ctx_fail(ctx, CC_NOCOPTS, err,
                 "options cannot be taken away; turn off the feature that "
                 "adds them");
        return starlark_era_explain(ERA_NOCOPTS, err);
    }
    StrList pattern = {0};
    if (!ctx_expand(ctx, CC_NOCOPTS, EXPAND_VARIABLES, features->make_variables, &pattern, err))
        return false;
    *out = regex_compile(pattern.items[0], true, err);
    return *out || ctx_fail(ctx, CC_NOCOPTS, err, STR_FMT, STR_ARG(err->message));
}

bool cc_read_attrs(RuleContext *ctx, const CcFeatures *features, CcAttrs *out, Diag *err)
{
    *out = (CcAttrs){.compile.name = sym_str(label_name(ctx->label)),
                     .compile.is_instrumented = cc_is_instrumented(ctx),
                     .compile.additional_inputs = ctx_files(ctx, CC_ADDITIONAL_COMPILER_INPUTS),
                     .linker_scripts = linker_scripts(ctx)};
    CompileSpec *spec = &out->compile;
    bool keeps_words = cc_feature_enabled(features, "no_copts_tokenization") ||
                       str_list_has(features->requested, STR("no_copts_tokenization"));
    uint32_t split = keeps_words ? EXPAND_SPLIT_VARIABLE : EXPAND_SPLIT;
    return read_srcs(ctx, out, err) && expand(ctx, features, CC_COPTS, split, &spec->copts, err) &&
           expand(ctx, features, CC_CONLYOPTS, split, &spec->conlyopts, err) &&
           expand(ctx, features, CC_CXXOPTS, split, &spec->cxxopts, err) &&
           expand(ctx, features, CC_LINKOPTS, EXPAND_SPLIT, &out->linkopts, err) &&
           read_nocopts(ctx, features, &spec->nocopts, err) &&
           cc_read_defines(ctx, features, CC_DEFINES, &spec->defines, err) &&
           cc_read_defines(ctx, features, CC_LOCAL_DEFINES, &spec->local_defines, err) &&
           read_includes(ctx, features, &spec->system_includes, err);
}

Objects objects_concat(Arena *arena, Objects first, Objects second)
{
    Objects all = {0};
    file_list_extend(arena, &all.plain, first.plain);
    file_list_extend(arena, &all.plain, second.plain);
    file_list_extend(arena, &all.pic, first.pic);
    file_list_extend(arena, &all.pic, second.pic);
    return all;
}

Value cc_provide_compile_groups(RuleContext *ctx, const CcFeatures *features,
                                const CompileSpec *spec, const Compiled *compiled, Objects objects)
{
    ctx_add_output_group(ctx, "compilation_prerequisites_INTERNAL_",
                         set_of_files(ctx->heap, spec->sources, &compiled->headers_seen, 1));
    FileList files = {0};
    file_list_extend(ctx->arena, &files, features->pic_for_libraries ? objects.pic : objects.plain);
    file_list_extend(ctx->arena, &files, compiled->header_checks);
    Value set = set_of_files(ctx->heap, files, NULL, 0);
    ctx_add_output_group(ctx, "compilation_outputs", set);
    return set;
}
