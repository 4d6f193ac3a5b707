#include "rig.h"

#include "base/fs.h"
#include "base/path.h"

static Str in_full(Rig *rig, const char *text)
{
    return str_replace(rig->fx->arena, str_from(text), STR("out/"), STR("bazel-out/"));
}

static void on_started(void *context, const ExecCommand *command)
{
    Rig *rig = context;
    const Plan *plan = rig->request.plan;
    FileId output = plan_set_items(plan, plan_action(plan, command->action)->outputs).items[0];
    buf_add(&rig->started, path_basename(plan_file_path(plan, output)));
    buf_add_char(&rig->started, ' ');
}

static void on_finished(void *context, const ExecCommand *command, Str output, const Diag *err)
{
    Rig *rig = context;
    (void)command;
    if (!err)
        return;
    diag_render(err, SEVERITY_ERROR, false, &rig->errors);
    buf_add(&rig->errors, output);
}

Rig *rig_new(Fixture *fx)
{
    Rig *rig = ARENA_NEW(fx->arena, Rig);
    *rig = (Rig){
        .fx = fx,
        .layout = {.workspace = fixture_path(fx, "ws"),
                   .output_base = fixture_path(fx, "base"),
                   .external = fixture_path(fx, "base/external"),
                   .state = fixture_path(fx, "base/state")},
        .request = {.layout = &rig->layout,
                    .options = {.jobs = STR("1"), .build_runfile_links = true},
                    .listener = {rig, .started = on_started, .finished = on_finished}},
        .started = {.arena = fx->arena},
        .errors = {.arena = fx->arena},
    };
    rig_write(rig, "BUILD", "");
    return rig;
}

void rig_write(Rig *rig, const char *source, const char *text)
{
    fixture_write(rig->fx, str_format(rig->fx->arena, "ws/%s", source).ptr, str_from(text));
}

Str rig_path(Rig *rig, const char *file)
{
    return path_join(rig->fx->arena, fixture_path(rig->fx, "base/execroot/main"),
                     in_full(rig, file));
}

Str rig_read(Rig *rig, const char *file)
{
    return fixture_read(rig->fx, rig_path(rig, file).ptr);
}

static PlanWriter *writer_of(Rig *rig)
{
    if (!rig->writer) {
        rig->writer = plan_writer_new();
        plan_edit_info(rig->writer)->workspace_name = plan_add_str(rig->writer, STR("main"));
    }
    return rig->writer;
}

SetId rig_files(Rig *rig, const char *files)
{
    U32List ids = {0};
    for (Str rest = in_full(rig, files), name; str_next(&rest, ' ', &name);) {
        size_t root_len = str_starts_with(name, STR("bazel-out/")) ? strlen("bazel-out/") : 0;
        FileKind kind = !root_len                               ? FILE_SOURCE
                        : str_drop_suffix(&name, STR("/"))      ? FILE_TREE
                        : str_ends_with(name, STR(".runfiles")) ? FILE_RUNFILES
                                                                : FILE_OUTPUT;
        FileId id = plan_add_file(writer_of(rig), name, root_len, kind);
        vec_push(rig->fx->arena, &ids, id);
    }
    return plan_add_set(writer_of(rig), ITEMS_FILES, SET_LIST, (IdSpan){ids.items, ids.count},
                        (IdSpan){0});
}

SetId rig_words(Rig *rig, const char *words)
{
    StrList list = {0};
    for (Str rest = str_from(words), word; str_next(&rest, ' ', &word);)
        vec_push(rig->fx->arena, &list, word);
    return plan_add_word_list(writer_of(rig), list);
}

void rig_action(Rig *rig, PlanAction action, const char *const *args)
{
    PlanWriter *writer = writer_of(rig);
    VEC(PlanArg) list = {0};
    for (; args && *args; args++) {
        PlanArg arg = {ARG_STRING, .operand = plan_add_str(writer, in_full(rig, *args))};
        vec_push(rig->fx->arena, &list, arg);
    }
    PlanTarget target = {.label = plan_add_str(writer, STR("//:t")),
                         .build_file = plan_add_str(writer, fixture_path(rig->fx, "ws/BUILD")),
                         .line = 7,
                         .column = 3,
                         .flags = TARGET_REQUESTED,
                         .wanted = action.outputs};
    action.owner = plan_add_target(writer, &target);
    action.mnemonic = plan_add_str(writer, STR("Make"));
    action.args = plan_add_args(writer, list.items, list.count);
    plan_add_requested(writer, action.owner);
    ActionId id;
    assert_ok(plan_add_action(writer, &action, &id, &rig->fx->err), &rig->fx->err);
}

void rig_shell(Rig *rig, PlanAction action, const char *script)
{
    if (!action.env)
        action.env = rig_words(rig, "PATH=/usr/bin:/bin");
    rig_action(rig, action, (const char *[]){TEST_SHELL, "-ec", script, NULL});
}

void rig_simple(Rig *rig, const char *outputs, const char *inputs, const char *script)
{
    PlanAction action = {.outputs = rig_files(rig, outputs)};
    action.inputs = rig_files(rig, inputs);
    rig_shell(rig, action, script);
}

bool rig_try(Rig *rig)
{
    Fixture *fx = rig->fx;
    Str path = fixture_path(fx, "plan");
    if (rig->writer) {
        assert_ok(plan_writer_save(rig->writer, path, &fx->err), &fx->err);
        plan_writer_free(rig->writer);
        rig->writer = NULL;
    }
    Plan *plan = plan_open(path);
    assert_true(plan && plan_verify(plan));
    rig->request.plan = plan;
    rig->started.len = rig->errors.len = 0;
    bool ok = exec_run(fx->arena, &rig->request, &rig->result, &fx->err);
    plan_close(plan);
    return ok;
}

void rig_builds(Rig *rig, const char *started)
{
    assert_ok(rig_try(rig), &rig->fx->err);
    assert_str_is(buf_str(&rig->errors), "");
    assert_str_is(str_trim(buf_str(&rig->started)), started);
    assert_true(rig->result.built[0]);
}

void rig_fails(Rig *rig, const char *said)
{
    assert_ok(rig_try(rig), &rig->fx->err);
    assert_str_has(buf_str(&rig->errors), said);
    assert_str_has(buf_str(&rig->errors), "BUILD:7:3: ");
    assert_true(rig->result.failed_actions > 0);
}
