#include "repo/workspace.h"

#include "base/path.h"
#include "load/label_value.h"
#include "repo/overlay.h"
#include "repo/state.h"
#include "repo/toolchain_table.h"

typedef struct {
    const RepoDef *def;
    uint32_t chunk;
} Declared;

/* One file, as far as it has been evaluated. */
typedef struct {
    Str path, text;
    uint32_t chunks_done;
    const Module *last;
    bool finished;
} Progress;

struct Workspace {
    RepoHost host; /* first, so that the host leads back here */
    Scope *scope;
    Progress main_file;
    uint32_t chunk; /* the running one, counted over all files */
    bool may_name;  /* whether workspace() may be called now */
    bool complete;

    Str name;
    IntMap declared; /* from Sym to Declared */
    StrList repo_names;
    VEC(Registration) registrations[2]; /* toolchains, execution platforms */
    VEC(ExternalBinding) bindings;
};

static const Dialect dialect = {
    .file_kind = "WORKSPACE files",
    .forbid_def = true,
    .forbid_top_level_flow = true,
    .allow_rebinding = true,
    .allow_late_load = true,
};

/* Labels in declarations are relative to //external, whichever file makes the call. */
static LabelReader declaration_reader(void)
{
    return (LabelReader){.base = {.path = SYM("external")}};
}

static bool check_mapping(Eval *ev, Value mapping)
{
    Value from, to;
    for (size_t at = 0; dict_next(mapping, &at, &from, &to);) {
        Str key = string_str(from), value = string_str(to);
        if (!str_starts_with(key, STR("@")) || !str_starts_with(value, STR("@")))
            return eval_fail(ev,
                             "both names in the repo_mapping entry \"" STR_FMT "\": \"" STR_FMT
                             "\" must start with '@'",
                             STR_ARG(key), STR_ARG(value));
    }
    return true;
}

static bool declare(RepoHost *host, Eval *ev, const RepoRule *rule, const CallArgs *args)
{
    Workspace *workspace = (Workspace *)host;
    LabelReader reader = declaration_reader();
    const RepoDef *def = repo_def_from_call(ev, rule, args, &reader);
    if (!def || !check_mapping(ev, def->values[REPO_ATTR_MAPPING]))
        return false;
    dict_set(heap_frozen(), host->existing, string_of_sym(def->name), repo_def_summary(def));

    Arena *forever = arena_forever();
    MapValue *slot = int_map_put(forever, &workspace->declared, def->name.id, NULL);
    if (!slot->pointer) {
        slot->pointer = ARENA_NEW(forever, Declared);
        *(Declared *)slot->pointer = (Declared){def, workspace->chunk};
        vec_push(forever, &workspace->repo_names, sym_str(def->name));
    }
    Declared *declared = slot->pointer;
    if (declared->chunk == workspace->chunk)
        declared->def = def;
    return true;
}

/* ---- The functions of the file ---- */

static Workspace *calling_workspace(Eval *ev, const char *function)
{
    RepoHost *host = eval_host(ev, &repo_host_kind);
    if (host && host->declare == declare)
        return (Workspace *)host;
    eval_fail(ev, "%s() can be called only from WORKSPACE or a macro that it calls", function);
    return NULL;
}

static bool declare_second_copy(Eval *ev, Value name);

static bool call_workspace(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Workspace *workspace = calling_workspace(ev, "workspace");
    if (!workspace)
        return false;
    if (!workspace->may_name) {
        eval_fail(ev, "workspace() can be used only at the top of the WORKSPACE file");
        return diag_fix(eval_diag(ev), "move it above the first load()");
    }
    Str name = string_str(args[0]);
    if (!repo_name_is_valid(name))
        return eval_fail(ev,
                         "'" STR_FMT "' is not a valid workspace name: use only letters, "
                         "digits, '_', '-' and '.'",
                         STR_ARG(name));
    workspace->name = str_copy(arena_forever(), name);
    *result = VALUE_NONE;
    return starlark_era_has(ERA_OWN_NAME_IS_MAIN) || declare_second_copy(ev, args[0]);
}

static bool call_bind(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    Workspace *workspace = calling_workspace(ev, "bind");
    if (!workspace || !label_check_name(string_str(args[0]), eval_diag(ev)))
        return false;
    ExternalBinding binding = {.name = sym_intern(string_str(args[0])),
                               .loc = eval_frame(ev, 0).loc};
    LabelReader reader = declaration_reader();
    if (value_is_given(args[1]) && !value_as_label(args[1], &binding.actual) &&
        !label_read(eval_task(ev), &reader, string_str(args[1]), &binding.actual, eval_diag(ev)))
        return false;

    Heap *heap = heap_frozen();
    Value summary = dict_new(heap);
    dict_set(heap, summary, string_of_sym(SYM("name")), string_of_sym(binding.name));
    dict_set(heap, summary, string_of_sym(SYM("kind")), string_of_sym(SYM("bind")));
    if (binding.actual.id) {
        dict_set(heap, summary, string_of_sym(SYM("actual")),
                 string_new(heap, label_str(binding.actual)));
        vec_push(arena_forever(), &workspace->bindings, binding);
    }
    dict_set(heap, workspace->host.existing, string_of_sym(binding.name), summary);
    *result = VALUE_NONE;
    return true;
}

/* The repository that defines the rule of the repository that the pattern points into. */
static Str rule_source(const Workspace *workspace, const BzlFile *caller, Str pattern)
{
    Str apparent, rest;
    if (!str_drop_prefix(&pattern, STR("@")))
        return (Str){0};
    str_cut(pattern, '/', &apparent, &rest);
    Sym repo = workspace_resolve(workspace, label_package(caller->label).repo, apparent);
    const RepoDef *def = workspace_find(workspace, repo);
    return def ? sym_str(label_package(def->rule->file->label).repo) : (Str){0};
}

static bool register_patterns(Eval *ev, const char *function, bool platforms, Value patterns)
{
    Workspace *workspace = calling_workspace(ev, function);
    StrList list;
    if (!workspace || !eval_strings(ev, patterns, function, &list))
        return false;
    const BzlFile *caller = eval_caller_module(ev);
    for (size_t i = 0; i < list.count; i++) {
        Str pattern = list.items[i];
        Str rest = pattern;
        str_drop_prefix(&rest, STR("-"));
        if (!str_starts_with(rest, STR("//")) && !str_starts_with(rest, STR("@")))
            return eval_fail(ev, "%s() needs patterns that start with // or @, not '" STR_FMT "'",
                             function, STR_ARG(pattern));
        Registration registration = {
            .pattern = str_copy(arena_forever(), pattern),
            .repo = label_package(caller->label).repo,
            .loc = eval_frame(ev, eval_depth(ev) - 1).loc,
            .lacks_type = toolchain_table_test(rule_source(workspace, caller, rest)),
        };
        vec_push(arena_forever(), &workspace->registrations[platforms], registration);
    }
    return true;
}

static bool call_register_toolchains(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = VALUE_NONE;
    return register_patterns(ev, "register_toolchains", false, args[0]);
}

static bool call_register_platforms(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    *result = VALUE_NONE;
    return register_patterns(ev, "register_execution_platforms", true, args[0]);
}

static const Param pattern_params[] = {{"patterns", 0, P_REST}, {0}};

static const Builtin workspace_builtin = {
    "workspace", call_workspace, (const Param[]){{"name", T_STRING, P_REQUIRED | P_NAMED}, {0}}};

static const Builtin shared_builtins[] = {
    {"bind", call_bind,
     (const Param[]){{"name", T_STRING, P_REQUIRED | P_NAMED},
                     {"actual", T_STRING | T_NONE, P_NAMED, &label_type},
                     {"visibility", T_SEQUENCE | T_NONE, P_NAMED},
                     {0}}},
    {"register_toolchains", call_register_toolchains, pattern_params},
    {"register_execution_platforms", call_register_platforms, pattern_params},
    {0},
};

/* A rule that needs no load. It is written in Starlark all the same, and loaded when called. */
typedef struct {
    Object header;
    const char *name, *file;
    EraFeature era;
} NativeRule;

static const Type native_rule_type;

static bool native_rule_call(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    const NativeRule *rule = value_as(self, &native_rule_type);
    if (!calling_workspace(ev, rule->name))
        return false;
    const BzlFile *file = load_bzl(eval_task(ev), label_from_literal(rule->file), eval_diag(ev));
    return file && eval_call(ev, module_get(file->module, str_from(rule->name)), args, result);
}

static const Type native_rule_type = {.name = "repository_rule", .call = native_rule_call};

#define OLD_RULE(name, file, era)                                                                 \
    {                                                                                             \
        OBJECT_STATIC(&native_rule_type), name, "@@bazel_tools//tools/build_defs/repo:" file, era \
    }
#define NATIVE_RULE(name, file) OLD_RULE(name, file, ERA_ALWAYS)

static const NativeRule native_rules[] = {
    NATIVE_RULE("local_repository", "local.bzl"),
    NATIVE_RULE("new_local_repository", "local.bzl"),
    NATIVE_RULE("local_config_platform", "host_platform.bzl"),
    NATIVE_RULE("android_sdk_repository", "unsupported.bzl"),
    NATIVE_RULE("android_ndk_repository", "unsupported.bzl"),
    OLD_RULE("http_archive", "http.bzl", ERA_NATIVE_HTTP_ARCHIVE),
    OLD_RULE("new_http_archive", "native.bzl", ERA_NATIVE_HTTP_ARCHIVE),
    OLD_RULE("http_file", "native.bzl", ERA_NATIVE_HTTP_ARCHIVE),
    OLD_RULE("http_jar", "native.bzl", ERA_NATIVE_HTTP_ARCHIVE),
    OLD_RULE("git_repository", "native.bzl", ERA_NATIVE_GIT_REPOSITORY),
    OLD_RULE("new_git_repository", "native.bzl", ERA_NATIVE_GIT_REPOSITORY),
    OLD_RULE("maven_jar", "unsupported.bzl", ERA_NATIVE_MAVEN_JAR),
    OLD_RULE("maven_server", "unsupported.bzl", ERA_NATIVE_MAVEN_JAR),
};

static bool declare_second_copy(Eval *ev, Value name)
{
    const Sym names[] = {SYM("name"), SYM("path")};
    const Value values[] = {name, string_new(eval_heap(ev), STR("."))};
    Value ignored;
    return eval_call(ev, value_object(&native_rules[0]),
                     &(CallArgs){.names = names, .named = values, .named_count = 2}, &ignored);
}

Workspace *workspace_new(Loader *loader)
{
    Workspace *workspace = ARENA_NEW(arena_forever(), Workspace);
    workspace->host = (RepoHost){.declare = declare, .existing = dict_new(heap_frozen())};
    workspace->chunk = 1;
    workspace->scope = scope_new();

    scope_define(workspace->scope, STR("workspace"),
                 builtin_new(heap_frozen(), &workspace_builtin, VALUE_UNSET));
    for (const Builtin *builtin = shared_builtins; builtin->name; builtin++) {
        Value function = builtin_new(heap_frozen(), builtin, VALUE_UNSET);
        scope_define(workspace->scope, str_from(builtin->name), function);
        loader_add_native(loader, builtin->name, function);
    }
    for (size_t i = 0; i < ARRAY_LEN(native_rules); i++) {
        Value rule = value_object(&native_rules[i]);
        scope_define_in_era(workspace->scope, str_from(native_rules[i].name), rule,
                            native_rules[i].era);
        loader_add_native_in_era(loader, native_rules[i].name, rule, native_rules[i].era);
    }
    return workspace;
}

/* ---- Evaluation ---- */

Str workspace_find_file(Task *task)
{
    static const char *const names[] = {"WORKSPACE.bazel", "WORKSPACE"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        Str path = path_join(arena_forever(), task_layout(task)->workspace, str_from(names[i]));
        if (task_file_kind(task, path) == OS_KIND_FILE)
            return path;
    }
    return (Str){0};
}

static Program *compile_next_chunk(const Workspace *workspace, const Progress *file, Diag *err)
{
    Source source = {
        .file = sym_intern(file->path),
        .text = file->text,
        .dialect = &dialect,
        .scope = workspace->scope,
        .arena = arena_forever(),
        .chunk = file->chunks_done + 1,
        .previous = file->last,
    };
    return program_compile(&source, err);
}

static bool run_chunk(Task *task, Workspace *workspace, Progress *file, const Program *program,
                      Diag *err)
{
    bool has_loads = program_load_count(program) > 0;
    workspace->chunk += has_loads;
    workspace->may_name = file == &workspace->main_file && !has_loads;
    workspace->host.base.task = task;

    BzlFile *module_host = ARENA_NEW(arena_forever(), BzlFile);
    module_host->label = label_make((PackageId){0}, SYM("WORKSPACE"));
    Eval *ev = eval_begin((EvalHost){&repo_host_kind, &workspace->host});
    bool ok = load_run_program(ev, program, &(LabelReader){0}, module_host, &file->last);
    if (!ok)
        *err = *eval_diag(ev);
    eval_end(ev);
    file->chunks_done++;
    file->finished = program_is_last_chunk(program);
    return ok;
}

static bool run_rest(Task *task, Workspace *workspace, Progress *file, Diag *err)
{
    while (!file->finished) {
        const Program *program = compile_next_chunk(workspace, file, err);
        if (!program || !run_chunk(task, workspace, file, program, err))
            return false;
    }
    return true;
}

static bool run_builtin_file(Task *task, Workspace *workspace, Str name, Diag *err)
{
    Progress file = {0};
    return overlay_read(task, SYM("bazel_tools"), name, &file.path, &file.text, err) &&
           run_rest(task, workspace, &file, err);
}

static bool open_main_file(Task *task, Workspace *workspace, Str path, Diag *err)
{
    if (workspace->main_file.path.len)
        return true;
    static const char *const from_bzl[] = {"Label", "select"};
    for (size_t i = 0; i < ARRAY_LEN(from_bzl); i++)
        scope_define(workspace->scope, str_from(from_bzl[i]),
                     load_bzl_global(task, str_from(from_bzl[i])));
    scope_define(workspace->scope, STR("__workspace_dir__"),
                 string_new(heap_frozen(), task_layout(task)->workspace));
    workspace->main_file.path = path;
    workspace->main_file.finished = !path.len;
    return !path.len ||
           task_read_file(task, arena_forever(), path, &workspace->main_file.text, err);
}

bool workspace_evaluate_head(Task *root, Str file, Diag *err)
{
    Workspace *workspace = repo_state(root)->workspace;
    Progress *main_file = &workspace->main_file;
    if (!open_main_file(root, workspace, file, err))
        return false;
    if (main_file->finished || main_file->chunks_done)
        return true;
    const Program *program = compile_next_chunk(workspace, main_file, err);
    return program &&
           (program_load_count(program) > 0 || run_chunk(root, workspace, main_file, program, err));
}

bool workspace_evaluate(Task *root, Str file, Diag *err)
{
    Workspace *workspace = repo_state(root)->workspace;
    if (workspace->complete)
        return true;
    /* The prefix follows the head so that the head alone is cheap. As a later chunk it yields to
     * the head's declarations, so the order does not show. */
    if (!workspace_evaluate_head(root, file, err) ||
        !run_builtin_file(root, workspace, STR("tools/workspace/prefix.WORKSPACE"), err) ||
        !run_rest(root, workspace, &workspace->main_file, err) ||
        !run_builtin_file(root, workspace, STR("tools/workspace/suffix.WORKSPACE"), err))
        return false;
    workspace->complete = true;
    return true;
}

/* ---- Results ---- */

bool workspace_is_complete(const Workspace *workspace)
{
    return workspace->complete;
}

Str workspace_name(const Workspace *workspace)
{
    return workspace->name;
}

const RepoDef *workspace_find(const Workspace *workspace, Sym name)
{
    const MapValue *slot = int_map_find(&workspace->declared, name.id);
    return slot ? ((const Declared *)slot->constant)->def : NULL;
}

StrList workspace_repo_names(const Workspace *workspace)
{
    return workspace->repo_names;
}

Sym workspace_resolve(const Workspace *workspace, Sym from, Str apparent)
{
    const RepoDef *def = workspace_find(workspace, from);
    Value mapping = def ? def->values[REPO_ATTR_MAPPING] : VALUE_UNSET;
    if (value_is_set(mapping)) {
        ArenaMark scratch = scratch_begin(NULL);
        Value mapped = dict_get_str(mapping, str_concat(scratch.arena, STR("@"), apparent));
        arena_release(scratch);
        if (value_is_set(mapped))
            apparent = str_skip(string_str(mapped), 1);
    }
    bool is_main = str_equal(apparent, workspace->name) && starlark_era_has(ERA_OWN_NAME_IS_MAIN);
    return is_main ? (Sym){0} : sym_intern(apparent);
}

const Registration *workspace_registrations(const Workspace *workspace, bool platforms,
                                            size_t *count)
{
    *count = workspace->registrations[platforms].count;
    return workspace->registrations[platforms].items;
}

const ExternalBinding *workspace_bindings(const Workspace *workspace, size_t *count)
{
    *count = workspace->bindings.count;
    return workspace->bindings.items;
}
