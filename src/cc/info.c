#include "cc/info.h"

#include "cc/debug_context.h"
#include "cc/legacy.h"
#include "cc/support/strings.h"

static Value concat_lists(Heap *heap, Value a, Value b)
{
    ValueSpan first = sequence_items(a), second = sequence_items(b);
    Value all = list_new(heap, first.items, first.count);
    for (size_t i = 0; i < second.count; i++)
        list_append(heap, all, second.items[i]);
    return all;
}

static bool get_direct_headers(Eval *ev, Value self, Value *result)
{
    const CompilationContext *context = value_as(self, &compilation_context_type.type);
    *result = concat_lists(eval_heap(ev), context->direct_public_headers,
                           context->direct_private_headers);
    return true;
}

static const Field compilation_fields[] = {
    {"direct_headers", get_direct_headers},
    {0},
};

static const Member compilation_members[] = {
    MEMBER(CompilationContext, headers, MEMBER_DEPSET),
    MEMBER(CompilationContext, quote_includes, MEMBER_DEPSET),
    MEMBER(CompilationContext, includes, MEMBER_DEPSET),
    MEMBER(CompilationContext, system_includes, MEMBER_DEPSET),
    MEMBER(CompilationContext, framework_includes, MEMBER_DEPSET),
    MEMBER(CompilationContext, external_includes, MEMBER_DEPSET),
    MEMBER(CompilationContext, defines, MEMBER_DEPSET),
    MEMBER(CompilationContext, local_defines, MEMBER_DEPSET),
    MEMBER(CompilationContext, validation_artifacts, MEMBER_DEPSET),
    MEMBER(CompilationContext, direct_public_headers, MEMBER_LIST),
    MEMBER(CompilationContext, direct_private_headers, MEMBER_LIST),
    MEMBER(CompilationContext, direct_textual_headers, MEMBER_LIST),
    {0},
};

static const Member library_members[] = {
    MEMBER(Library, static_library, MEMBER_FILE),
    MEMBER(Library, pic_static_library, MEMBER_FILE),
    MEMBER(Library, dynamic_library, MEMBER_FILE),
    MEMBER(Library, interface_library, MEMBER_FILE),
    MEMBER(Library, resolved_symlink_dynamic_library, MEMBER_FILE),
    MEMBER(Library, resolved_symlink_interface_library, MEMBER_FILE),
    MEMBER(Library, objects, MEMBER_LIST),
    MEMBER(Library, pic_objects, MEMBER_LIST),
    MEMBER(Library, alwayslink, MEMBER_BOOL),
    {0},
};

static const Member linker_input_members[] = {
    MEMBER(LinkerInput, owner, MEMBER_LABEL),
    MEMBER(LinkerInput, libraries, MEMBER_LIST),
    MEMBER(LinkerInput, user_link_flags, MEMBER_LIST),
    MEMBER(LinkerInput, additional_inputs, MEMBER_LIST),
    {0},
};

static const Member linking_members[] = {MEMBER(LinkingContext, linker_inputs, MEMBER_DEPSET), {0}};

static const Member cc_info_members[] = {
    MEMBER(CcInfo, compilation_context, MEMBER_VALUE),
    MEMBER(CcInfo, linking_context, MEMBER_VALUE),
    {0},
};

/* Depsets hash their items, so equal hashes for all would make flattening quadratic. */
static uint32_t hash_linker_input(Value self)
{
    return label_hash(as_linker_input(self)->owner);
}

static uint32_t hash_library(Value self)
{
    const Library *library = as_library(self);
    const File *files[] = {library->static_library, library->pic_static_library,
                           library->dynamic_library, library->interface_library};
    uint32_t hash = 0;
    for (size_t i = 0; i < ARRAY_LEN(files); i++)
        hash ^= files[i] ? sym_hash(files[i]->path) : 0;
    return hash;
}

const RecordType compilation_context_type = {
    {"CompilationContext", .fields = compilation_fields, RECORD_HOOKS}, compilation_members};
const RecordType library_type = {{"LibraryToLink", .hash = hash_library, RECORD_HOOKS},
                                 library_members};
const RecordType linker_input_type = {{"LinkerInput", .hash = hash_linker_input, RECORD_HOOKS},
                                      linker_input_members};
const RecordType linking_context_type = {
    {"LinkingContext", .fields = legacy_linking_fields, RECORD_HOOKS}, linking_members};

static const Builtin cc_info_methods[] = {{"debug_context", debug_context_give}, {0}};
const RecordType cc_info_type = {
    {"CcInfo", .constructor = &cc_info_provider, .methods = cc_info_methods, RECORD_HOOKS},
    cc_info_members};

static const CompilationContext empty_compilation = {OBJECT_STATIC(&compilation_context_type.type)};
static const LinkingContext empty_linking = {OBJECT_STATIC(&linking_context_type.type)};

static Value cc_info_wrap(Heap *heap, Value compilation, Value linking)
{
    CcInfo *info = heap_new(heap, &cc_info_type.type, sizeof *info);
    info->compilation_context =
        value_is_given(compilation) ? compilation : value_object(&empty_compilation);
    info->linking_context = value_is_given(linking) ? linking : value_object(&empty_linking);
    return value_object(info);
}

static bool construct_cc_info(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = cc_info_wrap(eval_heap(ev), args[0], args[1]);
    return true;
}

static const Param cc_info_params[] = {
    {"compilation_context", T_NONE, P_NAMED, &compilation_context_type.type},
    {"linking_context", T_NONE, P_NAMED, &linking_context_type.type},
    {"debug_context", T_NONE, P_NAMED, &debug_context_type.type},
    {0},
};

static const Builtin cc_info_constructor = {"CcInfo", construct_cc_info, cc_info_params};
const Provider cc_info_provider = BUILTIN_PROVIDER("CcInfo", &cc_info_constructor);

CompilationContext *compilation_context_new(Heap *heap)
{
    return heap_new(heap, &compilation_context_type.type, sizeof(CompilationContext));
}

/* The member at `offset` of each context. */
static void gather(Arena *arena, ContextList contexts, size_t offset, ValueList *sets)
{
    for (size_t i = 0; i < contexts.count; i++)
        vec_push(arena, sets, *(const Value *)((const char *)contexts.items[i] + offset));
}

/* Its own node is taken apart, so that a library adds one node and not two. */
static void inherit_files(Heap *heap, CompilationContext *context, ContextList deps, size_t offset)
{
    Value *own = (Value *)((char *)context + offset);
    ValueList sets = {0};
    gather(heap_arena(heap), deps, offset, &sets);
    ValueSpan items = depset_items(*own), children = depset_children(*own);
    for (size_t i = 0; i < children.count; i++)
        vec_push(heap_arena(heap), &sets, children.items[i]);
    *own = depset_new(heap, ORDER_DEFAULT, items.items, items.count, sets.items, sets.count);
}

void compilation_context_inherit(Heap *heap, CompilationContext *context, ContextList deps)
{
    static const size_t folder_sets[] = {
        offsetof(CompilationContext, quote_includes),
        offsetof(CompilationContext, includes),
        offsetof(CompilationContext, system_includes),
        offsetof(CompilationContext, framework_includes),
        offsetof(CompilationContext, external_includes),
    };
    Arena *arena = heap_arena(heap);
    ValueList sets = {0};
    for (size_t i = 0; i < ARRAY_LEN(folder_sets); i++, sets.count = 0) {
        Value *own = (Value *)((char *)context + folder_sets[i]);
        vec_push(arena, &sets, *own);
        gather(arena, deps, folder_sets[i], &sets);
        *own = string_sets_join(heap, sets);
    }

    gather(arena, deps, offsetof(CompilationContext, defines), &sets);
    vec_push(arena, &sets, context->defines);
    context->defines = string_sets_join(heap, sets);

    inherit_files(heap, context, deps, offsetof(CompilationContext, headers));
    inherit_files(heap, context, deps, offsetof(CompilationContext, validation_artifacts));
}

const CompilationContext *compilation_contexts_merge(Heap *heap, ContextList exported,
                                                     ContextList others)
{
    CompilationContext *merged = compilation_context_new(heap);
    ContextList all = {0};
    for (size_t i = 0; i < exported.count; i++) {
        const CompilationContext *context = exported.items[i];
        vec_push(heap_arena(heap), &all, context);
        merged->direct_public_headers =
            concat_lists(heap, merged->direct_public_headers, context->direct_public_headers);
        merged->direct_private_headers =
            concat_lists(heap, merged->direct_private_headers, context->direct_private_headers);
        merged->direct_textual_headers =
            concat_lists(heap, merged->direct_textual_headers, context->direct_textual_headers);
    }
    for (size_t i = 0; i < others.count; i++)
        vec_push(heap_arena(heap), &all, others.items[i]);
    compilation_context_inherit(heap, merged, all);
    return merged;
}

Library *library_new(Heap *heap)
{
    return heap_new(heap, &library_type.type, sizeof(Library));
}

const LinkerInput *linker_input_new(Heap *heap, Label owner, LibraryList libraries, StrList flags,
                                    FileList additional_inputs)
{
    LinkerInput *input = heap_new(heap, &linker_input_type.type, sizeof *input);
    input->owner = owner;
    input->user_link_flags = shared_list(flags);
    input->additional_inputs = list_of_files(heap, additional_inputs);
    if (libraries.count)
        input->libraries = list_new(heap, NULL, 0);
    for (size_t i = 0; i < libraries.count; i++)
        list_append(heap, input->libraries, value_object(libraries.items[i]));
    return input;
}

Value linker_inputs_join(Heap *heap, ValueList inputs, ValueList deps)
{
    return depset_new(heap, ORDER_TOPOLOGICAL, inputs.items, inputs.count, deps.items, deps.count);
}

Value linking_context_new(Heap *heap, Value linker_inputs)
{
    if (depset_is_empty(linker_inputs))
        return value_object(&empty_linking);
    LinkingContext *context = heap_new(heap, &linking_context_type.type, sizeof *context);
    context->linker_inputs = linker_inputs;
    return value_object(context);
}

Value cc_info_new(Heap *heap, const CompilationContext *compilation, Value linker_inputs)
{
    return cc_info_wrap(heap, value_object(compilation), linking_context_new(heap, linker_inputs));
}

const CcInfo *cc_info_of(const Configured *target)
{
    Value info = configured_provider(target, &cc_info_provider);
    return value_is_set(info) ? value_as(info, &cc_info_type.type) : NULL;
}

const CompilationContext *cc_info_compilation(const CcInfo *info)
{
    return value_as(info->compilation_context, &compilation_context_type.type);
}

Value cc_info_linker_inputs(const CcInfo *info)
{
    return as_linking_context(info->linking_context)->linker_inputs;
}
