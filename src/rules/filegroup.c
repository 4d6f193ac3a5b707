#include "analysis/rule/context.h"
#include "analysis/rule/providers.h"
#include "rules/plain.h"

enum {
    FILEGROUP_SRCS,
    FILEGROUP_DATA,
    FILEGROUP_OUTPUT_GROUP,
    FILEGROUP_PATH,
    FILEGROUP_OUTPUT_LICENSES,
    FILEGROUP_ATTR_COUNT
};

static const AttrDef filegroup_attrs[FILEGROUP_ATTR_COUNT] = {
    [FILEGROUP_SRCS] = {"srcs", ATTR_LABEL_LIST, ATTR_ALLOW_FILES,
                        .doc = "Targets whose files make up the group."},
    [FILEGROUP_DATA] = {"data", ATTR_LABEL_LIST, ATTR_ALLOW_FILES,
                        .doc = "Files that users of the group need when they run."},
    [FILEGROUP_OUTPUT_GROUP] = {"output_group", ATTR_STRING,
                                .doc = "Take this output group from each of srcs."},
    [FILEGROUP_PATH] = {"path", ATTR_STRING, .doc = "Has no effect, as in Bazel."},
    [FILEGROUP_OUTPUT_LICENSES] = {"output_licenses", ATTR_STRING_LIST,
                                   .doc = "Has no effect, as in Bazel."},
};

static bool filegroup_analyse(RuleContext *ctx, Diag *err)
{
    Str group = ctx_string(ctx, FILEGROUP_OUTPUT_GROUP);
    if (str_ends_with(group, STR("_INTERNAL_")))
        return ctx_fail(ctx, FILEGROUP_OUTPUT_GROUP, err, "the group '" STR_FMT "' is internal",
                        STR_ARG(group));

    DepsetBuilder files = {.arena = ctx->arena};
    DepList srcs = ctx_deps(ctx, FILEGROUP_SRCS);
    for (size_t i = 0; i < srcs.count; i++)
        depset_add_child(&files, group.len
                                     ? configured_output_group(srcs.items[i], sym_intern(group))
                                     : srcs.items[i]->files);
    ctx->files = depset_build(&files, ctx->heap, ORDER_DEFAULT);
    ctx->executable = files_single(ctx->files);

    RunfilesBuilder for_default = {.arena = ctx->arena}, for_data = {.arena = ctx->arena};
    ctx_add_data_runfiles(ctx, FILEGROUP_DATA, &for_default);
    ctx_add_dep_runfiles(ctx, FILEGROUP_SRCS, &for_default);
    ctx->default_runfiles = runfiles_build(&for_default, ctx->heap);
    runfiles_add_files(&for_data, ctx->files);
    ctx_add_data_runfiles(ctx, FILEGROUP_DATA, &for_data);
    ctx->data_runfiles = runfiles_build(&for_data, ctx->heap);
    return true;
}

const RuleDef filegroup_rule = {
    .name = "filegroup",
    .attrs = filegroup_attrs,
    .attr_count = FILEGROUP_ATTR_COUNT,
    .analyse = filegroup_analyse,
    .doc = "Gives a set of files one name.",
};
