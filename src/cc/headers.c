#include "cc/headers.h"

#include "analysis/rule/coverage.h"
#include "base/path.h"
#include "cc/file_types.h"
#include "cc/support/strings.h"
#include "cc/toolchain/spawn.h"

/* The rule's attribute of that name, if it has one. */
static size_t attr_named(const RuleContext *ctx, const char *name)
{
    return ctx->in.aspect
               ? NO_ATTR
               : rule_class_find_attr(ctx->in.rule->rule_class, sym_intern(str_from(name)));
}

static bool check_prefix(RuleContext *ctx, const char *name, Str prefix, Diag *err)
{
    for (Str rest = prefix, part; str_next(&rest, '/', &part);) {
        if (str_is(part, ".."))
            return ctx_fail(ctx, attr_named(ctx, name), err, "%s must not contain '..'", name);
    }
    return true;
}

/* From the top of the repository. */
static Str prefix_to_strip(RuleContext *ctx, Str written)
{
    Str base = sym_str(label_package(ctx->label).path);
    while (str_drop_prefix(&written, STR("/")))
        base = STR("");
    return path_normalize(ctx->arena, path_join(ctx->arena, base, written));
}

/* Appends each header's link and then the header, and gives the folder that holds the links. */
static bool link_headers(RuleContext *ctx, const CompileSpec *spec, FileList *headers, Str *dir,
                         Diag *err)
{
    Arena *arena = ctx->arena;
    if (!check_prefix(ctx, "include_prefix", spec->include_prefix, err) ||
        !check_prefix(ctx, "strip_include_prefix", spec->strip_include_prefix, err))
        return false;
    if (path_is_absolute(spec->include_prefix))
        return ctx_fail(ctx, attr_named(ctx, "include_prefix"), err,
                        "include_prefix must be a relative path");

    Str strip = prefix_to_strip(ctx, spec->strip_include_prefix);
    Str root = path_join(arena, STR("_virtual_includes"), spec->name);
    for (size_t i = 0; i < spec->public_headers.count; i++) {
        const File *header = spec->public_headers.items[i];
        Str path = cc_path_in_repository(header), rest;
        if (!path_is_under(path, strip, &rest))
            return ctx_fail(ctx, attr_named(ctx, "strip_include_prefix"), err,
                            "the header '" STR_FMT "' is not under the prefix to strip, '" STR_FMT
                            "'",
                            STR_ARG(path), STR_ARG(strip));
        Str name = path_join(arena, root, path_join(arena, spec->include_prefix, rest));
        const File *link = ctx_declare(ctx, path_normalize(arena, name),
                                       header->kind == FILE_TREE ? FILE_TREE : FILE_OUTPUT);
        if (!cc_symlink(ctx, "Symlink", link, header, err))
            return false;
        if (ctx_is_instrumented(ctx))
            ctx_add_coverage_note(ctx, "alias", file_path(link), file_path(header));
        vec_push(arena, headers, link);
        vec_push(arena, headers, header);
    }
    Str package = package_exec_path(arena, label_package(ctx->label));
    *dir = path_join(arena, config_bin_dir(ctx->in.config), path_join(arena, package, root));
    return true;
}

void cc_add_output_folders(const RuleContext *ctx, Str dir, StrList *folders)
{
    Str genfiles = config_genfiles_dir(ctx->in.config), bin = config_bin_dir(ctx->in.config);
    if (!str_equal(genfiles, bin))
        vec_push(ctx->arena, folders, path_join(ctx->arena, genfiles, dir));
    vec_push(ctx->arena, folders, path_join(ctx->arena, bin, dir));
}

static StrList repository_roots(RuleContext *ctx)
{
    Str root = package_exec_path(ctx->arena, (PackageId){.repo = label_package(ctx->label).repo});
    StrList roots = {0};
    vec_push(ctx->arena, &roots, root.len ? root : STR("."));
    cc_add_output_folders(ctx, root, &roots);
    return roots;
}

static void set_folders(RuleContext *ctx, const CcFeatures *features, const CompileSpec *spec,
                        Str link_dir, CompilationContext *context)
{
    Arena *arena = ctx->arena;
    StrList quote = repository_roots(ctx), includes = {0};
    strings_append(arena, &quote, spec->quote_includes);
    strings_append(arena, &includes, spec->includes);
    if (link_dir.len)
        vec_push(arena, &includes, link_dir);

    context->quote_includes = shared_set(quote);
    context->framework_includes = shared_set(spec->framework_includes);
    if (label_package(ctx->label).repo.id &&
        cc_feature_enabled(features, "external_include_paths")) {
        strings_append(arena, &quote, spec->system_includes);
        strings_append(arena, &quote, includes);
        context->external_includes = shared_set(quote);
    } else {
        context->includes = shared_set(includes);
        context->system_includes = shared_set(spec->system_includes);
    }
}

CompilationContext *cc_own_context(RuleContext *ctx, const CcFeatures *features,
                                   const CompileSpec *spec, Diag *err)
{
    FileList public_headers = {0};
    Str link_dir = {0};
    if (!spec->include_prefix.len && !spec->strip_include_prefix.len)
        public_headers = spec->public_headers;
    else if (!link_headers(ctx, spec, &public_headers, &link_dir, err))
        return NULL;

    FileList all = {0};
    file_list_extend(ctx->arena, &all, public_headers);
    file_list_extend(ctx->arena, &all, spec->textual_headers);
    file_list_extend(ctx->arena, &all, spec->private_headers);
    file_list_extend(ctx->arena, &all, spec->additional_inputs);

    CompilationContext *context = compilation_context_new(ctx->heap);
    context->headers = set_of_files(ctx->heap, all, NULL, 0);
    context->direct_public_headers = list_of_files(ctx->heap, public_headers);
    context->direct_private_headers = list_of_files(ctx->heap, spec->private_headers);
    context->direct_textual_headers = list_of_files(ctx->heap, spec->textual_headers);
    context->defines = shared_set(spec->defines);
    context->local_defines = shared_set(spec->local_defines);
    set_folders(ctx, features, spec, link_dir, context);
    return context;
}
