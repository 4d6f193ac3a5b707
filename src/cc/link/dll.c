#include "cc/link/dll.h"

#include "analysis/rule/spawn.h"
#include "base/path.h"
#include "cc/link/inputs.h"
#include "cc/toolchain/spawn.h"

bool cc_targets_windows(const CcFeatures *features)
{
    return cc_feature_enabled(features, "targets_windows");
}

bool cc_has_import_libraries(const CcFeatures *features)
{
    return cc_targets_windows(features) &&
           cc_feature_enabled(features, "supports_interface_shared_libraries");
}

/* Bazel writes Java's hash of the package, with its sign. */
Str dll_name_suffix(RuleContext *ctx, const CcFeatures *features, const File *own_def_file)
{
    if (own_def_file || str_is(config_string(features->config, FLAG_DYNAMIC_MODE), "off"))
        return STR("");
    PackageId package = label_package(ctx->label);
    Str text = str_concat(ctx->arena, sym_str(package.repo), sym_str(package.path));
    uint32_t hash = 0;
    for (size_t i = 0; i < text.len; i++)
        hash = hash * 31 + (uint8_t)text.ptr[i];
    bool is_negative = hash >> 31;
    return str_format(ctx->arena, "_%s%x", is_negative ? "-" : "", is_negative ? 0 - hash : hash);
}

static const File *declare_for_rule(RuleContext *ctx, const char *suffix)
{
    Str name = str_concat(ctx->arena, sym_str(label_name(ctx->label)), str_from(suffix));
    return ctx_declare(ctx, name, FILE_OUTPUT);
}

static const File *declare_beside(RuleContext *ctx, const File *sibling, Str name)
{
    Str dir = path_dirname(file_root_relative_path(sibling));
    return ctx_declare_in_bin(ctx, path_join(ctx->arena, dir, name), FILE_OUTPUT);
}

const File *dll_def_file(RuleContext *ctx, const CcFeatures *features, DllExports exports,
                         Diag *err)
{
    const File *all = declare_for_rule(ctx, ".gen.def");
    ActionSpec spec = {.kind = ACTION_DEF_FILE,
                       .mnemonic = STR("DefParser"),
                       .message = STR("Listing exports in %{output}"),
                       .inputs = exports.objects,
                       .outputs = {&all, 1, 1},
                       .command = {.arena = ctx->arena}};
    command_add(&spec.command, exports.name);
    if (!ctx_register(ctx, &spec, err))
        return NULL;
    ctx_add_output_group_of(ctx, "def_file", all);
    if (exports.own_def_file)
        return exports.own_def_file;
    if (cc_feature_enabled(features, "windows_export_all_symbols") &&
        !cc_feature_enabled(features, "no_windows_export_all_symbols"))
        return all;

    /* Microsoft's linker writes no import library for a DLL with no exports and no DEF file. */
    const File *empty = declare_for_rule(ctx, ".gen.empty.def");
    return ctx_write(ctx, empty, STR("EXPORTS\n"), false, err) ? empty : NULL;
}

bool dll_prepare_link(RuleContext *ctx, const CcFeatures *features, const File *own_def_file,
                      LinkSpec *spec, Diag *err)
{
    Str name = path_basename(file_path(spec->output));
    if (cc_feature_enabled(features, "generate_pdb_file")) {
        Str stem = str_prefix(name, MIN(str_rfind_char(name, '.'), name.len));
        const File *pdb =
            declare_beside(ctx, spec->output, str_concat(ctx->arena, stem, STR(".pdb")));
        vec_push(ctx->arena, &spec->additional_outputs, pdb);
        ctx_add_output_group_of(ctx, "pdb_file", pdb);
    }
    if (!spec->makes_library || !cc_targets_windows(features))
        return true;

    uint32_t mode = LINK_MAKES_LIBRARY | (spec->prefers_static ? LINK_PREFERS_STATIC : 0);
    Value taken_in = link_archived_objects(ctx->heap, spec->linker_inputs, mode);
    DllExports exports = {name, set_of_files(ctx->heap, spec->common.objects.plain, &taken_in, 1),
                          own_def_file};
    spec->common.def_file = dll_def_file(ctx, features, exports, err);
    return spec->common.def_file;
}

void cc_provide_interface_group(RuleContext *ctx, const Linked *linked)
{
    const File *import_library = linked->library->interface_library;
    ctx_add_output_group_of(ctx, "interface_library",
                            import_library ? import_library : linked->output);
}

bool dll_copy_beside(RuleContext *ctx, const CcFeatures *features, Linked *linked, Diag *err)
{
    if (!cc_feature_enabled(features, "copy_dynamic_libraries_to_binary"))
        return true;
    Str dir = path_dirname(file_path(linked->output));
    FileList beside = {0};
    StrMap by_name = {0};
    ValueList all = depset_flatten(ctx->arena, linked->runtime_files);
    for (size_t i = 0; i < all.count; i++) {
        const File *dll = value_as_file(all.items[i]), *copy = dll;
        Str name = path_basename(file_path(dll));
        MapValue *same = str_map_put(ctx->arena, &by_name, name, NULL);
        if (same->constant) {
            ctx_fail(ctx, NO_ATTR, err,
                     "it loads two DLLs of one name, '" STR_FMT "' and '" STR_FMT "'",
                     STR_ARG(file_path(same->constant)), STR_ARG(file_path(dll)));
            return diag_fix(err, "rename one, or link it statically");
        }
        same->constant = dll;
        if (!str_equal(path_dirname(file_path(dll)), dir)) {
            copy = declare_beside(ctx, linked->output, name);
            if (!cc_symlink(ctx, "Symlink", copy, dll, err))
                return false;
        }
        vec_push(ctx->arena, &beside, copy);
    }
    ctx_add_output_group(ctx, "runtime_dynamic_libraries",
                         set_of_files(ctx->heap, beside, NULL, 0));
    linked->runtime_files = set_of_files(ctx->heap, beside, &linked->runtime_files, 1);
    return true;
}
