#include "cc/api/api.h"
#include "cc/file_types.h"
#include "load/label_value.h"

static const Param compilation_params[] = {
    {"headers", T_DEPSET | T_NONE, P_NAMED},
    {"includes", T_DEPSET | T_NONE, P_NAMED},
    {"quote_includes", T_DEPSET | T_NONE, P_NAMED},
    {"system_includes", T_DEPSET | T_NONE, P_NAMED},
    {"framework_includes", T_DEPSET | T_NONE, P_NAMED},
    {"defines", T_DEPSET | T_NONE, P_NAMED},
    {"local_defines", T_DEPSET | T_NONE, P_NAMED},
    {"direct_public_headers", T_SEQUENCE, P_NAMED},
    {"direct_private_headers", T_SEQUENCE, P_NAMED},
    {"direct_textual_headers", T_SEQUENCE, P_NAMED},
    {0},
};

static bool create_compilation_context(Eval *ev, UNUSED Value self, const Value *args,
                                       Value *result)
{
    CompilationContext *c = compilation_context_new(eval_heap(ev));
    Value *sets[] = {&c->headers,         &c->includes,           &c->quote_includes,
                     &c->system_includes, &c->framework_includes, &c->defines,
                     &c->local_defines};
    Value *lists[] = {&c->direct_public_headers, &c->direct_private_headers,
                      &c->direct_textual_headers};
    size_t at = 0;
    for (; at < ARRAY_LEN(sets); at++) {
        const Type *type = at == 0 ? &file_type : api_string_type();
        if (!api_set(ev, args[at], compilation_params[at].name, type, sets[at]))
            return false;
    }
    for (size_t i = 0; i < ARRAY_LEN(lists); i++, at++) {
        FileList files = {0};
        if (!api_files(ev, args[at], compilation_params[at].name, &files))
            return false;
        *lists[i] = list_of_files(eval_heap(ev), files);
    }
    *result = value_object(c);
    return true;
}

static const Param merge_compilation_params[] = {{"compilation_contexts", T_SEQUENCE, P_NAMED},
                                                 {0}};

static bool merge_compilation_contexts(Eval *ev, UNUSED Value self, const Value *args,
                                       Value *result)
{
    ContextList contexts = {0};
    if (!api_contexts(ev, args[0], "compilation_contexts", &contexts))
        return false;
    *result = value_object(compilation_contexts_merge(eval_heap(ev), contexts, (ContextList){0}));
    return true;
}

enum {
    LIBRARY_ACTIONS,
    LIBRARY_TOOLCHAIN,
    LIBRARY_ARCHIVE,
    LIBRARY_PIC_ARCHIVE,
    LIBRARY_SHARED,
    LIBRARY_INTERFACE,
    LIBRARY_OBJECTS,
    LIBRARY_PIC_OBJECTS,
    LIBRARY_ALWAYSLINK,
    LIBRARY_SHARED_LINK,
    LIBRARY_INTERFACE_LINK,
    LIBRARY_FEATURES,
};

static const Param library_params[] = {
    [LIBRARY_ACTIONS] = {"actions", 0, P_NAMED | P_REQUIRED},
    [LIBRARY_TOOLCHAIN] = {"cc_toolchain", T_NONE, P_NAMED, &cc_toolchain_type.type},
    [LIBRARY_ARCHIVE] = {"static_library", T_NONE, P_NAMED, &file_type},
    [LIBRARY_PIC_ARCHIVE] = {"pic_static_library", T_NONE, P_NAMED, &file_type},
    [LIBRARY_SHARED] = {"dynamic_library", T_NONE, P_NAMED, &file_type},
    [LIBRARY_INTERFACE] = {"interface_library", T_NONE, P_NAMED, &file_type},
    [LIBRARY_OBJECTS] = {"objects", T_SEQUENCE | T_NONE, P_NAMED},
    [LIBRARY_PIC_OBJECTS] = {"pic_objects", T_SEQUENCE | T_NONE, P_NAMED},
    [LIBRARY_ALWAYSLINK] = {"alwayslink", T_BOOL, P_NAMED},
    [LIBRARY_SHARED_LINK] = {"dynamic_library_symlink_path", T_STRING, P_NAMED},
    [LIBRARY_INTERFACE_LINK] = {"interface_library_symlink_path", T_STRING, P_NAMED},
    [LIBRARY_FEATURES] = {"feature_configuration", T_NONE, P_NAMED, &cc_features_type},
    {0},
};

static bool check_prebuilt(Eval *ev, const PrebuiltLibrary *prebuilt, const CcToolchain *toolchain)
{
    bool is_shared = prebuilt->shared || prebuilt->interface;
    if (!is_shared && !prebuilt->archive && !prebuilt->pic_archive)
        return eval_fail(ev, "give at least one of static_library, pic_static_library, "
                             "dynamic_library and interface_library");
    if (is_shared && !toolchain)
        return eval_fail(ev, "a dynamic_library or interface_library needs cc_toolchain");
    if (prebuilt->shared && !cc_type_is_shared_library(cc_file_type(prebuilt->shared)))
        return eval_fail(ev, "'" STR_FMT "' does not end in .so, .so.VERSION, .dylib or .dll",
                         STR_ARG(file_path(prebuilt->shared)));
    const Str links[] = {prebuilt->shared_link, prebuilt->interface_link};
    for (size_t i = 0; i < ARRAY_LEN(links); i++) {
        if (links[i].len && !label_check_name(links[i], eval_diag(ev)))
            return false;
    }
    return true;
}

static bool create_library_to_link(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RuleContext *ctx = api_rule_context(ev, args[LIBRARY_ACTIONS]);
    const CcToolchain *toolchain = value_is_given(args[LIBRARY_TOOLCHAIN])
                                       ? value_as(args[LIBRARY_TOOLCHAIN], &cc_toolchain_type.type)
                                       : NULL;
    PrebuiltLibrary prebuilt = {
        .archive = api_file(args[LIBRARY_ARCHIVE]),
        .pic_archive = api_file(args[LIBRARY_PIC_ARCHIVE]),
        .shared = api_file(args[LIBRARY_SHARED]),
        .interface = api_file(args[LIBRARY_INTERFACE]),
        .alwayslink = api_bool(args[LIBRARY_ALWAYSLINK], false),
        .shared_link = api_string(args[LIBRARY_SHARED_LINK]),
        .interface_link = api_string(args[LIBRARY_INTERFACE_LINK]),
    };
    if (!ctx || !api_files(ev, args[LIBRARY_OBJECTS], "objects", &prebuilt.objects.plain) ||
        !api_files(ev, args[LIBRARY_PIC_OBJECTS], "pic_objects", &prebuilt.objects.pic) ||
        !check_prebuilt(ev, &prebuilt, toolchain))
        return false;
    const CcFeatures *features =
        value_is_given(args[LIBRARY_FEATURES]) ? api_features(args[LIBRARY_FEATURES]) : NULL;
    if (!features && toolchain) {
        features = cc_features_configure(toolchain, ctx->in.config, (StrList){0}, (StrList){0},
                                         eval_diag(ev));
        if (!features)
            return false;
    }
    const Library *library = cc_import_library(ctx, features, &prebuilt, eval_diag(ev));
    *result = value_object(library);
    return library;
}

static const Param linker_input_params[] = {
    {"owner", 0, P_NAMED | P_REQUIRED, &label_type},
    {"libraries", T_DEPSET | T_NONE, P_NAMED},
    {"user_link_flags", T_ITEMS, P_NAMED},
    {"additional_inputs", T_DEPSET | T_NONE, P_NAMED},
    {0},
};

/* Strings, or lists of them. */
static bool read_link_flags(Eval *ev, Value argument, StrList *flags)
{
    if (!value_is_given(argument) || value_is_depset(argument))
        return api_strings(ev, argument, "user_link_flags", flags);
    ValueSpan items = sequence_items(argument);
    for (size_t i = 0; i < items.count; i++) {
        Value item = items.items[i];
        if (!value_has_type(item, T_SEQUENCE))
            item = tuple_new(eval_heap(ev), &item, 1);
        if (!api_strings(ev, item, "user_link_flags", flags))
            return false;
    }
    return true;
}

static bool create_linker_input(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Label owner = NO_LABEL;
    ValueList given;
    StrList flags = {0};
    FileList files = {0};
    if (!eval_label(ev, args[0], &owner) ||
        !api_items(ev, args[1], "libraries", &library_type.type, &given) ||
        !read_link_flags(ev, args[2], &flags) ||
        !api_files(ev, args[3], "additional_inputs", &files))
        return false;
    LibraryList libraries = {0};
    for (size_t i = 0; i < given.count; i++)
        vec_push(heap_arena(eval_heap(ev)), &libraries, as_library(given.items[i]));
    *result = value_object(linker_input_new(eval_heap(ev), owner, libraries, flags, files));
    return true;
}

static Value merged_linking_context(Heap *heap, ValueList sets)
{
    return linking_context_new(heap, linker_inputs_join(heap, (ValueList){0}, sets));
}

static const Param linking_params[] = {
    {"linker_inputs", T_DEPSET | T_NONE, P_NAMED},
    {"libraries_to_link", T_ITEMS, P_NAMED, .era = ERA_OLD_CC_LINKING_API},
    {"user_link_flags", T_ITEMS, P_NAMED, .era = ERA_OLD_CC_LINKING_API},
    {"additional_inputs", T_ITEMS, P_NAMED, .era = ERA_OLD_CC_LINKING_API},
    {0},
};

/* The old arguments make one linker input, which belongs to the running rule. */
static bool create_old_linking_context(Eval *ev, const Value *args, Value *result)
{
    const RuleContext *ctx = eval_rule_context(ev);
    if (!ctx || !starlark_era_has(ERA_OLD_CC_LINKING_API))
        return eval_fail(ev, "create_linking_context() needs the argument 'linker_inputs'");
    Value input = VALUE_UNSET, parts[] = {label_value(ctx->label), args[1], args[2], args[3]};
    if (!create_linker_input(ev, VALUE_UNSET, parts, &input))
        return false;
    Value inputs = linker_inputs_join(ctx->heap, (ValueList){&input, 1, 1}, (ValueList){0});
    *result = linking_context_new(ctx->heap, inputs);
    return true;
}

static bool create_linking_context(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    if (!value_is_given(args[0]))
        return create_old_linking_context(ev, args, result);
    if (value_is_given(args[1]) || value_is_given(args[2]) || value_is_given(args[3]))
        return eval_fail(ev, "give either 'linker_inputs' or the other arguments, not both");
    Value inputs;
    if (!api_set(ev, args[0], "linker_inputs", &linker_input_type.type, &inputs))
        return false;
    DepsetOrder order = depset_order(inputs);
    if (order != ORDER_DEFAULT && order != ORDER_TOPOLOGICAL)
        return eval_fail(ev, "linker_inputs must have the order 'topological' or 'default'");
    *result = merged_linking_context(eval_heap(ev), (ValueList){&inputs, 1, 1});
    return true;
}

static const Param merge_linking_params[] = {{"linking_contexts", T_SEQUENCE, P_NAMED}, {0}};

static bool merge_linking_contexts(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    ValueList sets;
    if (!api_linker_inputs(ev, args[0], "linking_contexts", &sets))
        return false;
    *result = merged_linking_context(eval_heap(ev), sets);
    return true;
}

static const Param merge_params[] = {
    {"direct_cc_infos", T_SEQUENCE, P_NAMED}, {"cc_infos", T_SEQUENCE, P_NAMED}, {0}};

static bool merge_cc_infos(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Heap *heap = eval_heap(ev);
    ContextList contexts[2] = {0};
    ValueList sets = {0};
    for (size_t i = 0; i < ARRAY_LEN(contexts); i++) {
        ValueList infos;
        if (!api_items(ev, args[i], merge_params[i].name, &cc_info_type.type, &infos))
            return false;
        for (size_t j = 0; j < infos.count; j++) {
            const CcInfo *info = value_as(infos.items[j], &cc_info_type.type);
            vec_push(heap_arena(heap), &contexts[i], cc_info_compilation(info));
            vec_push(heap_arena(heap), &sets, cc_info_linker_inputs(info));
        }
    }
    *result = cc_info_new(heap, compilation_contexts_merge(heap, contexts[0], contexts[1]),
                          linker_inputs_join(heap, (ValueList){0}, sets));
    return true;
}

const Builtin cc_context_functions[] = {
    {"create_compilation_context", create_compilation_context, compilation_params},
    {"merge_compilation_contexts", merge_compilation_contexts, merge_compilation_params},
    {"create_library_to_link", create_library_to_link, library_params},
    {"create_linker_input", create_linker_input, linker_input_params},
    {"create_linking_context", create_linking_context, linking_params},
    {"merge_linking_contexts", merge_linking_contexts, merge_linking_params},
    {"merge_cc_infos", merge_cc_infos, merge_params},
    {0},
};
