#include "tools/doctor/exam.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/machine.h"
#include "plan/expand.h"

static void add_variables(Exam *exam, FlagId flag)
{
    const OptionUses *uses = &options_expansion(exam->options)->uses;
    for (size_t i = 0; i < uses->count; i++) {
        const OptionUse *use = &uses->items[i];
        Variable variable = {.loc = use->loc};
        if (use->kind == USE_FLAG && use->id == flag &&
            str_cut(use->value, '=', &variable.name, &variable.value)) {
            variable.value = str_copy(exam->arena, variable.value);
            vec_push(exam->arena, &exam->variables, variable);
        }
    }
}

Exam exam_begin(Arena *arena, const DoctorRequest *request, Findings *findings)
{
    Exam exam = {arena,         request->layout, request->options, request->test_options,
                 request->plan, request->faults, findings,         variables_of_environment(arena)};
    add_variables(&exam, FLAG_ACTION_ENV);
    add_variables(&exam, FLAG_REPO_ENV);
    return exam;
}

typedef struct {
    Exam *exam;
    bool *seen_sets, *seen_files, *seen_actions;
    U32List pending; /* sets */
} Walk;

static void reach_set(Walk *walk, SetId set)
{
    if (set && !walk->seen_sets[set]) {
        walk->seen_sets[set] = true;
        vec_push(walk->exam->arena, &walk->pending, set);
    }
}

static void reach_action(Walk *walk, ActionId id)
{
    if (!id || walk->seen_actions[id])
        return;
    walk->seen_actions[id] = true;
    const PlanAction *action = plan_action(walk->exam->plan, id);
    reach_set(walk, action->inputs);
    reach_set(walk, action->prunable);
    reach_set(walk, action->links);
    reach_set(walk, action->root_links);
}

void exam_gather_actions(Exam *exam)
{
    const Plan *plan = exam->plan;
    Walk walk = {exam, ARENA_ARRAY(exam->arena, bool, plan_set_count(plan)),
                 ARENA_ARRAY(exam->arena, bool, plan_file_count(plan)),
                 ARENA_ARRAY(exam->arena, bool, plan_action_count(plan))};
    IdSpan requested = plan_requested(plan);
    for (size_t i = 0; i < requested.count; i++)
        reach_set(&walk, plan_target(plan, requested.items[i])->wanted);
    /* What a failed target would have needed is not known. */
    for (ActionId id = 1; exam->analysis_faults && id < plan_action_count(plan); id++)
        reach_action(&walk, id);

    while (walk.pending.count) {
        SetId set = vec_pop(&walk.pending);
        IdSpan items = plan_set_items(plan, set), children = plan_set_children(plan, set);
        bool has_links = plan_set(plan, set)->items == ITEMS_LINKS;
        for (size_t i = 0; i < children.count; i++)
            reach_set(&walk, children.items[i]);
        for (size_t i = 0; i < items.count; i++) {
            FileId file = has_links ? plan_link(plan, items.items[i])->file : items.items[i];
            walk.seen_files[file] = true;
            reach_action(&walk, plan_file(plan, file)->producer);
        }
    }
    for (ActionId id = 1; id < plan_action_count(plan); id++) {
        if (walk.seen_actions[id])
            vec_push(exam->arena, &exam->actions, id);
    }
    for (FileId id = 1; id < plan_file_count(plan); id++) {
        if (walk.seen_files[id])
            vec_push(exam->arena, &exam->files, id);
    }
}

bool exam_action_is(const Exam *exam, ActionId action, const char *mnemonic)
{
    return str_is(plan_str(exam->plan, plan_action(exam->plan, action)->mnemonic), mnemonic);
}

StrList exam_command(Arena *arena, const Exam *exam, ActionId action)
{
    PlanCommand command;
    Diag ignored;
    return plan_expand(arena, exam->plan, action, &(ExpandOptions){.inline_params = true}, &command,
                       &ignored)
               ? command.argv
               : (StrList){0};
}

U32List exam_inputs(Arena *arena, const Exam *exam, ActionId action)
{
    U32List inputs = {0};
    plan_flatten(arena, exam->plan, plan_action(exam->plan, action)->inputs, &inputs);
    return inputs;
}

static void read_compile_word(Compile *compile, Str previous, Str word)
{
    if (str_is(previous, "-c") || str_is(previous, "/c"))
        compile->source = word;
    compile->is_msvc_style |= str_starts_with(word, STR("/Fo"));
    compile->is_for_gpu |=
        (str_is(previous, "-x") && (str_is(word, "cuda") || str_is(word, "rocm"))) ||
        str_starts_with(word, STR("-nvcc_options"));
    if (str_starts_with(word, STR("-stdlib=")))
        compile->uses_libcxx = str_is(word, "-stdlib=libc++");
    if ((str_is(previous, "-D") || str_drop_prefix(&word, STR("-D"))) &&
        str_drop_prefix(&word, STR(CXX_ABI_MACRO)))
        compile->stated_abi = str_is(word, "=0") ? CXX_ABI_OLD : CXX_ABI_NEW;
}

const Compile *exam_compile(Exam *exam, ActionId action)
{
    if (!exam_action_is(exam, action, "CppCompile"))
        return NULL;
    const MapValue *known = int_map_find(&exam->compiles, action);
    if (known)
        return known->constant;
    Compile *compile = ARENA_NEW(exam->arena, Compile);
    *compile =
        (Compile){action, .is_for_tool = plan_action(exam->plan, action)->flags & ACTION_FOR_TOOL};
    ArenaMark scratch = scratch_begin(exam->arena);
    StrList argv = exam_command(scratch.arena, exam, action);
    for (size_t i = 1; i < argv.count; i++)
        read_compile_word(compile, argv.items[i - 1], argv.items[i]);
    compile->compiler = str_copy(exam->arena, argv.count ? argv.items[0] : STR(""));
    compile->source = str_copy(exam->arena, compile->source);
    arena_release(scratch);

    Str extension = path_extension(compile->source);
    compile->is_cxx = !str_is(extension, "c") && !str_is(extension, "s") &&
                      !str_is(extension, "S") && !str_is(extension, "asm");
    int_map_put(exam->arena, &exam->compiles, action, NULL)->constant = compile;
    return compile;
}

Compiles exam_linked_compiles(Arena *arena, Exam *exam, ActionId link)
{
    Compiles compiles = {0};
    U32List inputs = exam_inputs(arena, exam, link);
    for (size_t i = 0, own_count = inputs.count; i < inputs.count; i++) {
        ActionId producer = plan_file(exam->plan, inputs.items[i])->producer;
        const Compile *compile = exam_compile(exam, producer);
        if (compile)
            vec_push(arena, &compiles, compile);
        else if (i < own_count && exam_action_is(exam, producer, "CppArchive"))
            plan_flatten(arena, exam->plan, plan_action(exam->plan, producer)->inputs, &inputs);
    }
    return compiles;
}

static const PlanTarget *owner_of(const Exam *exam, ActionId action)
{
    return plan_target(exam->plan, plan_action(exam->plan, action)->owner);
}

Str exam_owner_label(const Exam *exam, ActionId action)
{
    return plan_str(exam->plan, owner_of(exam, action)->label);
}

Loc exam_owner_loc(const Exam *exam, ActionId action)
{
    const PlanTarget *owner = owner_of(exam, action);
    return (Loc){sym_intern(plan_str(exam->plan, owner->build_file)), owner->line, owner->column};
}

bool exam_is_generated(Str path)
{
    return str_starts_with(path, STR("bazel-out/"));
}

Str exam_disk_path(const Exam *exam, Str path)
{
    if (str_drop_prefix(&path, STR("external/")))
        return path_join(exam->arena, exam->layout->external, path);
    if (!exam_is_generated(path))
        return path_join(exam->arena, exam->layout->workspace, path);
    Str name = plan_str(exam->plan, plan_info(exam->plan)->workspace_name);
    return path_join(exam->arena, layout_exec_root(exam->arena, exam->layout, name), path);
}

Str exam_program(const Exam *exam, Str word)
{
    return str_find_char(word, '/') != STR_NPOS
               ? exam_disk_path(exam, word)
               : fs_which(exam->arena, word, variables_value(&exam->variables, "PATH"));
}

/* Repository rules bring in a library of the machine with a genrule that copies it, at times under
 * its name less the version. */
static Str copied_file(const Exam *exam, ActionId action, Str name)
{
    StrList argv = exam_command(exam->arena, exam, action);
    Str script = argv.count ? vec_last(&argv) : STR("");
    if (str_find(script, STR("cp ")) == STR_NPOS && str_find(script, STR("ln ")) == STR_NPOS)
        return STR("");
    for (size_t start = 0, end = 0; start < script.len; start = ++end) {
        while (end < script.len && !strchr(" \t\n\"';&", script.ptr[end]))
            end++;
        Str word = str_slice(script, start, end);
        if (!str_starts_with(path_basename(word), name) || exam_is_generated(word))
            continue;
        Str path = exam_disk_path(exam, word);
        if (fs_kind(path) == OS_KIND_FILE)
            return str_copy(exam->arena, path);
    }
    return STR("");
}

Str exam_origin(const Exam *exam, FileId file)
{
    for (;;) {
        Str path = plan_file_path(exam->plan, file);
        ActionId producer = plan_file(exam->plan, file)->producer;
        if (!producer)
            return exam_disk_path(exam, path);
        if (exam_action_is(exam, producer, "Genrule"))
            return copied_file(exam, producer, path_basename(path));
        if (plan_action(exam->plan, producer)->kind != ACTION_SYMLINK)
            return STR("");
        U32List inputs = exam_inputs(exam->arena, exam, producer);
        if (!inputs.count) {
            StrList text = exam_command(exam->arena, exam, producer);
            return text.count && path_is_absolute(text.items[0]) ? text.items[0] : STR("");
        }
        file = inputs.items[0];
    }
}

Str exam_shown(const Exam *exam, Str disk_path)
{
    Str rest;
    if (path_is_under(disk_path, exam->layout->workspace, &rest) ||
        path_is_under(disk_path, exam->layout->output_base, &rest))
        disk_path = rest;
    size_t generated = str_find(disk_path, STR("/bazel-out/"));
    return str_copy(exam->arena, str_skip(disk_path, generated == STR_NPOS ? 0 : generated + 1));
}

Str exam_target_os(const Exam *exam)
{
    Str os = exam->plan ? plan_str(exam->plan, plan_info(exam->plan)->os) : STR("");
    return os.len ? os : str_from(os_name());
}

Str exam_target_cpu(const Exam *exam)
{
    Str cpu = exam->plan ? plan_str(exam->plan, plan_info(exam->plan)->cpu) : STR("");
    return cpu.len ? cpu : str_from(os_cpu_name());
}

bool exam_is_cross(const Exam *exam)
{
    return !str_is(exam_target_os(exam), os_name()) ||
           !str_is(exam_target_cpu(exam), os_cpu_name());
}

const OptionUse *exam_find_use(const Exam *exam, const FlagId *flags, Str text)
{
    const OptionUses *uses = &options_expansion(exam->options)->uses;
    for (size_t i = uses->count; i-- > 0;) {
        const OptionUse *use = &uses->items[i];
        for (const FlagId *flag = flags; use->kind == USE_FLAG && *flag != FLAG_COUNT; flag++) {
            Str value = use->value;
            if (use->id == *flag && str_drop_prefix(&value, text) &&
                (value.len == 0 || str_ends_with(text, STR("="))))
                return use;
        }
    }
    return NULL;
}
