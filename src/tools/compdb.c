#include "tools/compdb.h"

#include "base/json.h"
#include "base/map.h"
#include "base/path.h"
#include "plan/expand.h"

typedef struct {
    Arena *arena;
    const Plan *plan;
    const Layout *layout;
    Str exec_root;
    StrMap sources; /* that have an entry */
    json_t *entries;
} Database;

/* Clang's tools refuse these options of GCC, which do not change what a file means. */
static bool is_for_gcc_only(Str word)
{
    return str_is(word, "-fno-canonical-system-headers");
}

static Str compiled_file(StrList argv)
{
    for (size_t i = 0; i + 1 < argv.count; i++) {
        if (str_is(argv.items[i], "-c") || str_is(argv.items[i], "/c"))
            return argv.items[i + 1];
    }
    return STR("");
}

/* An editor opens a source where it lies, and not through the execution root's links. */
static Str opened_path(const Database *db, Str source)
{
    Str rest;
    if (path_is_under(source, STR("external"), &rest))
        return path_join(db->arena, db->layout->external, rest);
    bool is_generated = path_is_under(source, STR("bazel-out"), NULL);
    return path_join(db->arena, is_generated ? db->exec_root : db->layout->workspace, source);
}

static bool add_entry(Database *db, ActionId id, Diag *err)
{
    ArenaMark scratch = scratch_begin(db->arena);
    PlanCommand command;
    bool ok = plan_expand(scratch.arena, db->plan, id, &(ExpandOptions){.inline_params = true},
                          &command, err);
    Str source = ok ? compiled_file(command.argv) : STR("");
    if (source.len && str_map_add(db->arena, &db->sources, str_copy(db->arena, source))) {
        json_t *arguments = json_array();
        for (size_t i = 0; i < command.argv.count; i++) {
            if (!is_for_gcc_only(command.argv.items[i]))
                json_array_append_new(arguments, json_text(command.argv.items[i]));
        }
        json_array_append_new(
            db->entries, json_pack("{sososo}", "directory", json_text(db->exec_root), "file",
                                   json_text(opened_path(db, source)), "arguments", arguments));
    }
    arena_release(scratch);
    return ok;
}

static bool add_entries(Database *db, bool for_tools, Diag *err)
{
    for (ActionId id = 1; id < plan_action_count(db->plan); id++) {
        const PlanAction *action = plan_action(db->plan, id);
        if (str_is(plan_str(db->plan, action->mnemonic), "CppCompile") &&
            !(action->flags & ACTION_FOR_TOOL) == !for_tools && !add_entry(db, id, err))
            return false;
    }
    return true;
}

bool compdb_write(const Plan *plan, const Layout *layout, Buf *out, size_t *count, Diag *err)
{
    Arena arena = {0};
    Str exec_root =
        layout_exec_root(&arena, layout, plan_str(plan, plan_info(plan)->workspace_name));
    Database db = {&arena, plan, layout, exec_root, .entries = json_array()};
    bool ok = add_entries(&db, false, err) && add_entries(&db, true, err);
    *count = json_array_size(db.entries);
    ok = ok && json_append(out, json_incref(db.entries), JSON_INDENT(1), err);
    json_decref(db.entries);
    arena_free(&arena);
    return ok;
}
