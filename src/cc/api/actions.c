#include "cc/api/api.h"
#include "cc/debug_context.h"
#include "cc/file_types.h"

typedef struct {
    Object header;
    Value objects, pic_objects; /* lists */
} CompilationOutputs;

typedef struct {
    Object header;
    const File *executable;
    Value library_to_link;
} LinkingOutputs;

static const Member compilation_outputs_members[] = {
    MEMBER(CompilationOutputs, objects, MEMBER_LIST),
    MEMBER(CompilationOutputs, pic_objects, MEMBER_LIST),
    {0},
};

static const Member linking_outputs_members[] = {
    MEMBER(LinkingOutputs, executable, MEMBER_FILE),
    MEMBER(LinkingOutputs, library_to_link, MEMBER_VALUE),
    {0},
};

/* There are none, since --save_temps is refused. */
static bool list_temps(UNUSED Eval *ev, UNUSED Value self, UNUSED const Value *args, Value *result)
{
    *result = depset_empty(ORDER_DEFAULT);
    return true;
}

static const Builtin compilation_outputs_methods[] = {{"temps", list_temps}, {0}};

static const RecordType compilation_outputs_type = {
    {"CcCompilationOutputs", .methods = compilation_outputs_methods, RECORD_HOOKS},
    compilation_outputs_members};
static const RecordType linking_outputs_type = {{"CcLinkingOutputs", RECORD_HOOKS},
                                                linking_outputs_members};

static Value compilation_outputs_new(Heap *heap, Objects objects)
{
    CompilationOutputs *outputs = heap_new(heap, &compilation_outputs_type.type, sizeof *outputs);
    outputs->objects = list_of_files(heap, objects.plain);
    outputs->pic_objects = list_of_files(heap, objects.pic);
    return value_object(outputs);
}

static Value linking_outputs_new(Heap *heap, const File *executable, const Library *library)
{
    LinkingOutputs *outputs = heap_new(heap, &linking_outputs_type.type, sizeof *outputs);
    outputs->executable = executable;
    outputs->library_to_link = value_object(library);
    return value_object(outputs);
}

static FileList without_repeats(Arena *arena, FileList files)
{
    FileList unique = {0};
    IntMap seen = {0};
    for (size_t i = 0; i < files.count; i++) {
        if (int_map_add(arena, &seen, files.items[i]->path.id))
            vec_push(arena, &unique, files.items[i]);
    }
    return unique;
}

/* `value` is a CcCompilationOutputs, None or unset. */
static void add_objects(Arena *arena, Value value, Objects *objects)
{
    if (!value_is_given(value))
        return;
    const CompilationOutputs *outputs = value_as(value, &compilation_outputs_type.type);
    files_append(arena, &objects->plain, outputs->objects);
    files_append(arena, &objects->pic, outputs->pic_objects);
}

static const Param create_outputs_params[] = {
    {"objects", T_DEPSET | T_NONE, P_NAMED}, {"pic_objects", T_DEPSET | T_NONE, P_NAMED}, {0}};

static bool create_outputs(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Objects objects = {0};
    if (!api_files(ev, args[0], "objects", &objects.plain) ||
        !api_files(ev, args[1], "pic_objects", &objects.pic))
        return false;
    *result = compilation_outputs_new(eval_heap(ev), objects);
    return true;
}

static const Param merge_outputs_params[] = {{"compilation_outputs", T_SEQUENCE, P_NAMED}, {0}};

static bool merge_outputs(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    ValueList parts;
    if (!api_items(ev, args[0], "compilation_outputs", &compilation_outputs_type.type, &parts))
        return false;
    Arena *arena = heap_arena(eval_heap(ev));
    Objects all = {0};
    for (size_t i = 0; i < parts.count; i++)
        add_objects(arena, parts.items[i], &all);
    all = (Objects){without_repeats(arena, all.plain), without_repeats(arena, all.pic)};
    *result = compilation_outputs_new(eval_heap(ev), all);
    return true;
}

static const Param debug_params[] = {{"compilation_outputs", 0, 0, &compilation_outputs_type.type},
                                     {0}};
static const Param merge_debug_params[] = {{"debug_contexts", T_SEQUENCE}, {0}};

/* The parameters that compile and both kinds of link start with. */
enum {
    ARG_ACTIONS,
    ARG_FEATURES,
    ARG_TOOLCHAIN,
    ARG_NAME,
    ARG_LANGUAGE,
    ARG_INPUTS,
    ARG_VARIABLES
};

/* clang-format off */
#define ACTION_PARAMS                                                                              \
    [ARG_ACTIONS] = {"actions", 0, P_NAMED | P_REQUIRED},                                          \
    [ARG_FEATURES] = FEATURES_PARAM,                                                               \
    [ARG_TOOLCHAIN] = TOOLCHAIN_PARAM,                                                             \
    [ARG_NAME] = {"name", T_STRING, P_NAMED | P_REQUIRED},                                         \
    [ARG_LANGUAGE] = {"language", T_STRING | T_NONE, P_NAMED},                                     \
    [ARG_INPUTS] = {"additional_inputs", T_ITEMS, P_NAMED},                                        \
    [ARG_VARIABLES] = {"variables_extension", T_DICT, P_NAMED},                                    \
    {"grep_includes", T_NONE, P_NAMED, &file_type} /* for include scanning, which is never done */
/* clang-format on */

enum { ACTION_PARAM_COUNT = ARG_VARIABLES + 2 };

static RuleContext *begin_action(Eval *ev, const Value *args)
{
    if (value_is_given(args[ARG_LANGUAGE]) && !str_is(string_str(args[ARG_LANGUAGE]), "c++")) {
        eval_fail(ev, "only the language 'c++' is supported");
        return NULL;
    }
    if (!label_check_name(string_str(args[ARG_NAME]), eval_diag(ev)))
        return NULL;
    return api_rule_context(ev, args[ARG_ACTIONS]);
}

/* ---- compile ---- */

enum {
    COMPILE_SRCS = ACTION_PARAM_COUNT,
    COMPILE_PUBLIC_HDRS,
    COMPILE_PRIVATE_HDRS,
    COMPILE_TEXTUAL_HDRS,
    COMPILE_INCLUDES,
    COMPILE_QUOTE_INCLUDES,
    COMPILE_SYSTEM_INCLUDES,
    COMPILE_FRAMEWORK_INCLUDES,
    COMPILE_DEFINES,
    COMPILE_LOCAL_DEFINES,
    COMPILE_COPTS,
    COMPILE_CONLYOPTS,
    COMPILE_CXXOPTS,
    COMPILE_DEPS,
    COMPILE_IMPLEMENTATION_DEPS,
    COMPILE_INCLUDE_PREFIX,
    COMPILE_STRIP_INCLUDE_PREFIX,
    COMPILE_NO_PIC,
    COMPILE_NO_PLAIN,
};

static const Param compile_params[] = {
    ACTION_PARAMS,
    [COMPILE_SRCS] = {"srcs", T_SEQUENCE, P_NAMED},
    [COMPILE_PUBLIC_HDRS] = {"public_hdrs", T_SEQUENCE, P_NAMED},
    [COMPILE_PRIVATE_HDRS] = {"private_hdrs", T_SEQUENCE, P_NAMED},
    [COMPILE_TEXTUAL_HDRS] = {"textual_hdrs", T_ITEMS, P_NAMED},
    [COMPILE_INCLUDES] = {"includes", T_ITEMS, P_NAMED},
    [COMPILE_QUOTE_INCLUDES] = {"quote_includes", T_SEQUENCE, P_NAMED},
    [COMPILE_SYSTEM_INCLUDES] = {"system_includes", T_SEQUENCE, P_NAMED},
    [COMPILE_FRAMEWORK_INCLUDES] = {"framework_includes", T_SEQUENCE, P_NAMED},
    [COMPILE_DEFINES] = {"defines", T_SEQUENCE, P_NAMED},
    [COMPILE_LOCAL_DEFINES] = {"local_defines", T_SEQUENCE, P_NAMED},
    [COMPILE_COPTS] = {"user_compile_flags", T_SEQUENCE, P_NAMED},
    [COMPILE_CONLYOPTS] = {"conly_flags", T_SEQUENCE, P_NAMED},
    [COMPILE_CXXOPTS] = {"cxx_flags", T_SEQUENCE, P_NAMED},
    [COMPILE_DEPS] = {"compilation_contexts", T_SEQUENCE, P_NAMED},
    [COMPILE_IMPLEMENTATION_DEPS] = {"implementation_compilation_contexts", T_SEQUENCE, P_NAMED},
    [COMPILE_INCLUDE_PREFIX] = {"include_prefix", T_STRING, P_NAMED},
    [COMPILE_STRIP_INCLUDE_PREFIX] = {"strip_include_prefix", T_STRING, P_NAMED},
    [COMPILE_NO_PIC] = {"disallow_pic_outputs", T_BOOL, P_NAMED},
    [COMPILE_NO_PLAIN] = {"disallow_nopic_outputs", T_BOOL, P_NAMED},
    {0},
};

static bool read_compile_lists(Eval *ev, const Value *args, CompileSpec *spec)
{
    FileList *files[] = {&spec->sources, &spec->public_headers, &spec->private_headers,
                         &spec->textual_headers};
    StrList *strings[] = {
        &spec->includes, &spec->quote_includes, &spec->system_includes, &spec->framework_includes,
        &spec->defines,  &spec->local_defines,  &spec->copts,           &spec->conlyopts,
        &spec->cxxopts};
    ContextList *contexts[] = {&spec->deps, &spec->implementation_deps};
    bool ok = api_files(ev, args[ARG_INPUTS], "additional_inputs", &spec->additional_inputs);
    size_t at = COMPILE_SRCS;
    for (size_t i = 0; ok && i < ARRAY_LEN(files); i++, at++)
        ok = api_files(ev, args[at], compile_params[at].name, files[i]);
    for (size_t i = 0; ok && i < ARRAY_LEN(strings); i++, at++)
        ok = api_strings(ev, args[at], compile_params[at].name, strings[i]);
    for (size_t i = 0; ok && i < ARRAY_LEN(contexts); i++, at++)
        ok = api_contexts(ev, args[at], compile_params[at].name, contexts[i]);
    return ok;
}

static bool compile(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RuleContext *ctx = begin_action(ev, args);
    CompileSpec spec = {
        .name = string_str(args[ARG_NAME]),
        .include_prefix = api_string(args[COMPILE_INCLUDE_PREFIX]),
        .strip_include_prefix = api_string(args[COMPILE_STRIP_INCLUDE_PREFIX]),
        .no_pic_objects = api_bool(args[COMPILE_NO_PIC], false),
        .no_plain_objects = api_bool(args[COMPILE_NO_PLAIN], false),
        .variables = args[ARG_VARIABLES],
    };
    if (!ctx || !read_compile_lists(ev, args, &spec))
        return false;
    spec.sources = without_repeats(ctx->arena, spec.sources);
    spec.public_headers = without_repeats(ctx->arena, spec.public_headers);
    for (size_t i = 0; i < spec.sources.count; i++) {
        const File *source = spec.sources.items[i];
        if (source->kind != FILE_TREE && !cc_type_is_source(cc_file_type(source)))
            return eval_fail(ev, "'" STR_FMT "' in srcs is no C, C++ or assembly source",
                             STR_ARG(file_path(source)));
    }

    Compiled compiled;
    if (!cc_compile(ctx, api_features(args[ARG_FEATURES]), &spec, &compiled, eval_diag(ev)))
        return false;
    const Value pair[] = {value_object(compiled.context),
                          compilation_outputs_new(ctx->heap, compiled.objects)};
    *result = tuple_new(ctx->heap, pair, ARRAY_LEN(pair));
    return true;
}

/* ---- Both kinds of link ---- */

enum { LINK_OBJECTS = ACTION_PARAM_COUNT, LINK_FLAGS, LINK_DEPS, LINK_STAMP, LINK_PARAM_COUNT };

/* clang-format off */
#define LINK_PARAMS                                                                                \
    ACTION_PARAMS,                                                                                 \
    [LINK_OBJECTS] = {"compilation_outputs", T_NONE, P_NAMED, &compilation_outputs_type.type},     \
    [LINK_FLAGS] = {"user_link_flags", T_SEQUENCE, P_NAMED},                                       \
    [LINK_DEPS] = {"linking_contexts", T_SEQUENCE, P_NAMED},                                       \
    [LINK_STAMP] = {"stamp", T_INT | T_BOOL, P_NAMED} /* has an effect only with a linkstamp */
/* clang-format on */

static bool read_link_common(Eval *ev, const Value *args, LinkCommon *common, ValueList *deps)
{
    *common = (LinkCommon){.name = string_str(args[ARG_NAME]), .variables = args[ARG_VARIABLES]};
    add_objects(heap_arena(eval_heap(ev)), args[LINK_OBJECTS], &common->objects);
    return api_strings(ev, args[LINK_FLAGS], "user_link_flags", &common->flags) &&
           api_files(ev, args[ARG_INPUTS], "additional_inputs", &common->additional_inputs) &&
           api_linker_inputs(ev, args[LINK_DEPS], "linking_contexts", deps);
}

enum { LINK_OUTPUT_TYPE = LINK_PARAM_COUNT, LINK_STATICALLY, LINK_OUTPUTS };

static const Param link_params[] = {
    LINK_PARAMS,
    [LINK_OUTPUT_TYPE] = {"output_type", T_STRING, P_NAMED},
    [LINK_STATICALLY] = {"link_deps_statically", T_BOOL, P_NAMED},
    [LINK_OUTPUTS] = {"additional_outputs", T_SEQUENCE, P_NAMED},
    {0},
};

static bool link_all(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RuleContext *ctx = begin_action(ev, args);
    Str type = api_string(args[LINK_OUTPUT_TYPE]);
    LinkSpec spec = {.makes_library = str_is(type, "dynamic_library"),
                     .prefers_static = api_bool(args[LINK_STATICALLY], true)};
    ValueList deps;
    if (!ctx || !read_link_common(ev, args, &spec.common, &deps) ||
        !api_files(ev, args[LINK_OUTPUTS], "additional_outputs", &spec.additional_outputs))
        return false;
    if (type.len && !spec.makes_library && !str_is(type, "executable"))
        return eval_fail(ev, "output_type must be 'executable' or 'dynamic_library'");

    spec.linker_inputs = linker_inputs_join(ctx->heap, (ValueList){0}, deps);
    Linked linked;
    if (!cc_link(ctx, api_features(args[ARG_FEATURES]), &spec, &linked, eval_diag(ev)))
        return false;
    *result = linking_outputs_new(ctx->heap, linked.library ? NULL : linked.output, linked.library);
    return true;
}

enum { LIBRARY_ALWAYSLINK = LINK_PARAM_COUNT, LIBRARY_NO_ARCHIVES, LIBRARY_NO_SHARED };

static const Param library_params[] = {
    LINK_PARAMS,
    [LIBRARY_ALWAYSLINK] = {"alwayslink", T_BOOL, P_NAMED},
    [LIBRARY_NO_ARCHIVES] = {"disallow_static_libraries", T_BOOL, P_NAMED},
    [LIBRARY_NO_SHARED] = {"disallow_dynamic_library", T_BOOL, P_NAMED},
    {0},
};

static bool link_library(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RuleContext *ctx = begin_action(ev, args);
    LibrarySpec spec = {.alwayslink = api_bool(args[LIBRARY_ALWAYSLINK], false),
                        .no_archives = api_bool(args[LIBRARY_NO_ARCHIVES], false),
                        .no_shared_library = api_bool(args[LIBRARY_NO_SHARED], false)};
    ValueList deps;
    if (!ctx || !read_link_common(ev, args, &spec.common, &deps))
        return false;

    spec.dll_deps = linker_inputs_join(ctx->heap, (ValueList){0}, deps);
    const Library *library = NULL;
    bool has_objects = spec.common.objects.plain.count || spec.common.objects.pic.count;
    if (has_objects && !(spec.no_archives && spec.no_shared_library)) {
        library = cc_build_library(ctx, api_features(args[ARG_FEATURES]), &spec, eval_diag(ev));
        if (!library)
            return false;
    }
    Value input =
        value_object(linker_input_new(ctx->heap, ctx->label, (LibraryList){&library, !!library},
                                      spec.common.flags, spec.common.additional_inputs));
    Value inputs = linker_inputs_join(ctx->heap, (ValueList){&input, 1, 1}, deps);
    const Value pair[] = {linking_context_new(ctx->heap, inputs),
                          linking_outputs_new(ctx->heap, NULL, library)};
    *result = tuple_new(ctx->heap, pair, ARRAY_LEN(pair));
    return true;
}

const Builtin cc_action_functions[] = {
    {"create_compilation_outputs", create_outputs, create_outputs_params},
    {"merge_compilation_outputs", merge_outputs, merge_outputs_params},
    {"create_debug_context", debug_context_give, debug_params},
    {"merge_debug_context", debug_context_give, merge_debug_params},
    {"compile", compile, compile_params},
    {"link", link_all, link_params},
    {"create_linking_context_from_compilation_outputs", link_library, library_params},
    {0},
};
