#include "base/path.h"
#include "cc/link/dll.h"
#include "cc/link/partition.h"
#include "cc/rules/common.h"
#include "cc/rules/rules.h"
#include "load/load.h"

enum {
    SHARED_DEPS,
    SHARED_ROOTS,
    SHARED_DYNAMIC_DEPS,
    SHARED_STATIC_DEPS,
    SHARED_EXPORTS_FILTER,
    SHARED_LIB_NAME,
    SHARED_USER_LINK_FLAGS,
    SHARED_ADDITIONAL_LINKER_INPUTS,
    SHARED_WIN_DEF_FILE,
    SHARED_ATTR_COUNT,
};

static const AttrDef shared_attrs[SHARED_ATTR_COUNT] = {
    [SHARED_DEPS] = {"deps", ATTR_LABEL_LIST, .provider = &cc_info_provider,
                     .doc = "The libraries to take in whole, and to export."},
    [SHARED_ROOTS] = {"roots", ATTR_LABEL_LIST, .provider = &cc_info_provider,
                      .doc = "The name of deps before Bazel 7."},
    [SHARED_DYNAMIC_DEPS] = {"dynamic_deps", ATTR_LABEL_LIST,
                             .provider = &cc_shared_library_info_provider,
                             .doc = "Shared libraries to use in place of the deps they export."},
    [SHARED_STATIC_DEPS] = {"static_deps", ATTR_STRING_LIST, .doc = "Has no effect, as in Bazel."},
    [SHARED_EXPORTS_FILTER] = {"exports_filter", ATTR_STRING_LIST,
                               .doc = "Further libraries in it that it exports: labels, "
                                      "PACKAGE:__pkg__ or PACKAGE:__subpackages__."},
    [SHARED_LIB_NAME] = {"shared_lib_name", ATTR_STRING, .doc = "The name of the file."},
    [SHARED_USER_LINK_FLAGS] = {"user_link_flags", ATTR_STRING_LIST,
                                .doc = "Options for its own link."},
    [SHARED_ADDITIONAL_LINKER_INPUTS] = {"additional_linker_inputs", ATTR_LABEL_LIST,
                                         ATTR_ALLOW_FILES,
                                         .doc = "Files that user_link_flags name."},
    [SHARED_WIN_DEF_FILE] = CC_WIN_DEF_FILE_ATTR,
};

typedef struct {
    RuleContext *ctx;
    VEC(Label) filter;
    ValueList inputs;
    LibraryList loaded;      /* prebuilt shared libraries, which its users need too */
    Value exports, taken_in; /* dicts by label text, for their order */
} Contents;

static bool read_filter(Contents *contents, Diag *err)
{
    RuleContext *ctx = contents->ctx;
    StrList written = ctx_strings(ctx, SHARED_EXPORTS_FILTER);
    for (size_t i = 0; i < written.count; i++) {
        Label label;
        if (!load_parse_label(ctx->in.task, written.items[i], label_package(ctx->label), &label,
                              err))
            return ctx_fail(ctx, SHARED_EXPORTS_FILTER, err, STR_FMT, STR_ARG(err->message));
        vec_push(ctx->arena, &contents->filter, label);
    }
    return true;
}

static bool pattern_covers(Label pattern, Label label)
{
    PackageId above = label_package(pattern), package = label_package(label);
    Str name = sym_str(label_name(pattern));
    if (str_is(name, "__subpackages__"))
        return sym_equal(above.repo, package.repo) &&
               path_is_under(sym_str(package.path), sym_str(above.path), NULL);
    return str_is(name, "__pkg__") ? package_id_equal(above, package) : label_equal(pattern, label);
}

static void note_label(RuleContext *ctx, Value labels, Label label)
{
    Value text = string_new(ctx->heap, partition_label_text(ctx->arena, label));
    dict_set(ctx->heap, labels, text, VALUE_NONE);
}

static Value noted_labels(Heap *heap, Value labels)
{
    Value list = list_new(heap, NULL, 0), label, none;
    for (size_t at = 0; dict_next(labels, &at, &label, &none);)
        list_append(heap, list, label);
    return list;
}

static const Library *as_alwayslink(Heap *heap, const Library *library)
{
    Library *copy = library_new(heap);
    copy->static_library = library->static_library;
    copy->pic_static_library = library->pic_static_library;
    copy->objects = library->objects;
    copy->pic_objects = library->pic_objects;
    copy->alwayslink = true;
    return copy;
}

/* As in Bazel, an input with no library is dropped, and its options with it. */
static void take_in(Contents *contents, const PartitionEntry *entry)
{
    RuleContext *ctx = contents->ctx;
    const LinkerInput *input = entry->input;
    ValueSpan given = sequence_items(input->libraries);
    if (!given.count)
        return;

    LibraryList libraries = {0};
    bool has_code = false;
    for (size_t i = 0; i < given.count; i++) {
        const Library *library = as_library(given.items[i]);
        bool has_archive = library->static_library || library->pic_static_library;
        if (!has_archive)
            vec_push(ctx->arena, &contents->loaded, library);
        else if (entry->is_top)
            library = as_alwayslink(ctx->heap, library);
        vec_push(ctx->arena, &libraries, library);
        has_code |= has_archive;
    }
    StrList flags = {0};
    ValueSpan words = sequence_items(input->user_link_flags);
    for (size_t i = 0; i < words.count; i++)
        vec_push(ctx->arena, &flags, string_str(words.items[i]));
    FileList files = {0};
    files_append(ctx->arena, &files, input->additional_inputs);
    vec_push(ctx->arena, &contents->inputs,
             value_object(linker_input_new(ctx->heap, input->owner, libraries, flags, files)));
    if (!has_code)
        return;

    for (size_t i = 0; i < contents->filter.count; i++) {
        if (pattern_covers(contents->filter.items[i], input->owner))
            note_label(ctx, contents->exports, input->owner);
    }
    if (!entry->may_repeat && config_bool(ctx->in.config, FLAG_LINK_STATIC_LIBRARIES_ONCE))
        note_label(ctx, contents->taken_in, input->owner);
}

static bool choose_contents(Contents *contents, Partition *partition, Diag *err)
{
    RuleContext *ctx = contents->ctx;
    bool has_roots = ctx_deps(ctx, SHARED_ROOTS).count;
    if (has_roots && ctx_deps(ctx, SHARED_DEPS).count)
        return ctx_fail(ctx, SHARED_ROOTS, err, "this is the old name of deps; give only one");
    size_t attr = has_roots ? SHARED_ROOTS : SHARED_DEPS;
    DepList roots = ctx_deps(ctx, attr);
    if (!roots.count)
        return ctx_fail(ctx, attr, err, "a shared library needs at least one library in it");

    CcDeps deps = {0};
    cc_deps_add(ctx->arena, &deps, roots);
    Value all = linker_inputs_join(ctx->heap, (ValueList){0}, deps.linker_inputs);
    if (!read_filter(contents, err) ||
        !partition_inputs(ctx, SHARED_DYNAMIC_DEPS, roots, all, partition, err))
        return false;

    for (size_t i = 0; i < partition->entries.count; i++) {
        const PartitionEntry *entry = &partition->entries.items[i];
        if (entry->is_taken_in)
            take_in(contents, entry);
        else
            vec_push(ctx->arena, &contents->inputs, value_object(entry->input));
    }
    for (size_t i = 0; i < roots.count; i++) {
        Label label = roots.items[i]->label;
        const MapValue *other =
            str_map_find(&partition->exporters, partition_label_text(ctx->arena, label));
        if (other)
            return ctx_fail(ctx, attr, err, "%s is already exported by %s", label_cstr(label),
                            label_cstr(((const LinkerInput *)other->constant)->owner));
        note_label(ctx, contents->exports, label);
    }
    return true;
}

static void provide(const Contents *contents, const Partition *partition, const Linked *linked)
{
    RuleContext *ctx = contents->ctx;
    const File *output = linked->output;
    ctx->files = set_of_files(ctx->heap, (FileList){&output, 1, 1}, NULL, 0);
    ctx_add_output_group(ctx, "main_shared_library_output", ctx->files);
    cc_provide_interface_group(ctx, linked);

    RunfilesBuilder runfiles = {.arena = ctx->arena};
    runfiles_add_file(&runfiles, output);
    runfiles_add_file(&runfiles, linked->library->dynamic_library);
    runfiles_add_files(&runfiles, linked->runtime_files);
    ctx_add_dep_runfiles(ctx, SHARED_DYNAMIC_DEPS, &runfiles);
    ctx->default_runfiles = ctx->data_runfiles = runfiles_build(&runfiles, ctx->heap);

    LibraryList libraries = {0};
    vec_push(ctx->arena, &libraries, linked->library);
    for (size_t i = 0; i < contents->loaded.count; i++)
        vec_push(ctx->arena, &libraries, contents->loaded.items[i]);
    const Sym names[] = {SYM("dynamic_deps"), SYM("exports"), SYM("link_once_static_libs"),
                         SYM("linker_input")};
    const Value values[] = {
        partition->shared_libraries,
        noted_labels(ctx->heap, contents->exports),
        noted_labels(ctx->heap, contents->taken_in),
        value_object(
            linker_input_new(ctx->heap, ctx->label, libraries, (StrList){0}, (FileList){0})),
    };
    ctx_provide(ctx, struct_new(ctx->heap, value_object(&cc_shared_library_info_provider), names,
                                values, ARRAY_LEN(names)));
}

static bool analyse_shared_library(RuleContext *ctx, Diag *err)
{
    const CcFeatures *features = cc_rule_features(ctx, "force_no_whole_archive", err);
    Contents contents = {ctx, .exports = dict_new(ctx->heap), .taken_in = dict_new(ctx->heap)};
    Partition partition;
    if (!features || !choose_contents(&contents, &partition, err))
        return false;

    Str file_name = ctx_string(ctx, SHARED_LIB_NAME);
    if (file_name.len && !label_check_name(file_name, err))
        return ctx_fail(ctx, SHARED_LIB_NAME, err, STR_FMT, STR_ARG(err->message));
    Str name = sym_str(label_name(ctx->label));
    if (!file_name.len)
        file_name = cc_artifact_name(ctx->arena, features->toolchain->config,
                                     ARTIFACT_DYNAMIC_LIBRARY, name);
    LinkSpec spec = {
        .common = {.name = name,
                   .additional_inputs = ctx_files(ctx, SHARED_ADDITIONAL_LINKER_INPUTS)},
        .linker_inputs = linker_inputs_join(ctx->heap, contents.inputs, (ValueList){0}),
        .makes_library = true,
        .prefers_static = true,
        .output = ctx_declare(ctx, file_name, FILE_OUTPUT),
    };
    Linked linked;
    if (!ctx_expand(ctx, SHARED_USER_LINK_FLAGS, EXPAND_LOCATIONS | EXPAND_EXEC_PATHS, VALUE_UNSET,
                    &spec.common.flags, err) ||
        !dll_prepare_link(ctx, features, ctx_file(ctx, SHARED_WIN_DEF_FILE), &spec, err) ||
        !cc_link(ctx, features, &spec, &linked, err))
        return false;
    provide(&contents, &partition, &linked);
    return true;
}

const RuleDef cc_shared_library_rule = {
    .name = "cc_shared_library",
    .attrs = shared_attrs,
    .attr_count = SHARED_ATTR_COUNT,
    .toolchain_type = CC_TOOLCHAIN_TYPE,
    .provides = &cc_shared_library_info_provider,
    .analyse = analyse_shared_library,
    .doc = "A shared library that stands in for the libraries it exports.",
};
