#include "analysis/rule/locations.h"

#include "analysis/rule/state.h"
#include "base/path.h"
#include "base/shell.h"

void locations_add(Arena *arena, Locations *locations, Label label, Value files)
{
    MapValue *slot = int_map_put(arena, &locations->by_label, label.id, NULL);
    if (!slot->pointer) {
        slot->pointer = ARENA_NEW(arena, ValueList);
        vec_push(arena, &locations->labels, label_str(label));
    }
    ValueList *sets = slot->pointer;
    if (value_is_set(files))
        vec_push(arena, sets, files);
}

void locations_add_target(Arena *arena, Locations *locations, const Configured *target,
                          bool as_tool)
{
    Value files = as_tool && target->executable ? value_object(target->executable) : target->files;
    locations_add(arena, locations, target->written_label, files);
    if (!label_equal(target->written_label, target->label))
        locations_add(arena, locations, target->label, files);
}

static void add_attr(RuleContext *ctx, Locations *locations, size_t attr, bool with_data)
{
    const RuleClass *rule_class = ctx->in.rule->rule_class;
    Str name = sym_str(rule_class->attrs[attr].name);
    bool is_data = str_is(name, "data");
    bool as_tool = is_data || str_is(name, "deps") || str_is(name, "tools") ||
                   str_is(name, "implementation_deps");
    bool counts = rule_class->native || (is_data ? with_data : as_tool || str_is(name, "srcs"));
    DepList deps = ctx_deps(ctx, attr);
    for (size_t i = 0; counts && i < deps.count; i++)
        locations_add_target(ctx->arena, locations, deps.items[i], as_tool);
}

static const Locations *rule_locations(RuleContext *ctx, bool with_data)
{
    Locations **known = &ctx->state->locations[with_data];
    if (*known)
        return *known;
    *known = ARENA_NEW(ctx->arena, Locations);
    const Target *rule = ctx->in.rule;
    for (size_t i = 0; !ctx->in.aspect && i < rule->outputs.count; i++)
        locations_add(ctx->arena, *known, rule->outputs.items[i].file->label,
                      value_object(ctx->state->declared.items[i].file));
    for (size_t i = 0; i < rule->rule_class->attr_count; i++)
        add_attr(ctx, *known, i, with_data);
    return *known;
}

/* False if the label is unknown. */
static bool gather(Arena *arena, const Locations *locations, Label label, FileList *files)
{
    const MapValue *slot = locations ? int_map_find(&locations->by_label, label.id) : NULL;
    if (!slot)
        return false;
    const ValueList *sets = slot->pointer;
    for (size_t i = 0; i < sets->count; i++) {
        const File *file = value_as_file(sets->items[i]);
        if (file)
            vec_push(arena, files, file);
        else
            files_append(arena, files, sets->items[i]);
    }
    return true;
}

typedef enum { PATH_DEFAULT, PATH_EXEC, PATH_ROOT, PATH_RLOCATION } PathForm;

typedef struct {
    Str function, label;
    PathForm form;
    bool many;
} Call;

static bool parse_call(Str text, Call *call)
{
    static const char *const names[] = {
        [PATH_DEFAULT] = "location",
        [PATH_EXEC] = "execpath",
        [PATH_ROOT] = "rootpath",
        [PATH_RLOCATION] = "rlocationpath",
    };
    if (!str_cut(text, ' ', &call->function, &call->label))
        return false;
    call->label = str_trim(call->label);
    Str singular = call->function;
    call->many = str_drop_suffix(&singular, STR("s"));
    for (size_t form = 0; form < ARRAY_LEN(names); form++) {
        call->form = (PathForm)form;
        if (str_is(singular, names[form]))
            return true;
    }
    return false;
}

bool location_is_call(Str call)
{
    Call parsed;
    return parse_call(call, &parsed);
}

Str path_callable(Arena *arena, Str path)
{
    return str_find_char(path, '/') == STR_NPOS ? str_concat(arena, STR("./"), path) : path;
}

static bool path_in_form(RuleContext *ctx, const File *file, PathForm form, Str *path, Diag *err)
{
    Task *task = ctx->in.task;
    if (form == PATH_EXEC) {
        *path = file_path(file);
    } else if (form == PATH_ROOT &&
               options_era_has(task_options(task), ERA_LEGACY_EXTERNAL_RUNFILES)) {
        *path = file_root_relative_path(file);
    } else {
        *path = file_short_path(ctx->arena, file);
    }
    if (form == PATH_RLOCATION && !str_drop_prefix(path, STR("../"))) {
        Str workspace;
        if (!task_repo_hooks(task)->workspace_name(task, &workspace, err))
            return false;
        *path = path_join(ctx->arena, workspace, *path);
    }
    *path = path_callable(ctx->arena, *path);
    return true;
}

bool ctx_rlocation_path(RuleContext *ctx, const File *file, Str *path, Diag *err)
{
    return path_in_form(ctx, file, PATH_RLOCATION, path, err);
}

static bool sorted_paths(RuleContext *ctx, FileList files, PathForm form, StrList *paths, Diag *err)
{
    StrMap seen = {0};
    for (size_t i = 0; i < files.count; i++) {
        Str path;
        if (!path_in_form(ctx, files.items[i], form, &path, err))
            return false;
        if (str_map_add(ctx->arena, &seen, path))
            vec_push(ctx->arena, paths, path);
    }
    str_list_sort(paths);
    return true;
}

static bool fail_unknown(const Locations *known, const Call *call, Label label, Diag *err)
{
    diag_set(err, "unknown-location", NO_LOC,
             "$(" STR_FMT " " STR_FMT ") names %s, which is no dependency or output of this rule",
             STR_ARG(call->function), STR_ARG(call->label), label_cstr(label));
    diag_fix(err, "add \"" STR_FMT "\" to srcs, data or tools", STR_ARG(call->label));
    return diag_suggest_nearest(err, label_str(label), known->labels);
}

static bool check_count(const Call *call, StrList paths, Diag *err)
{
    if (!paths.count)
        return diag_set(err, "empty-location", NO_LOC, "$(" STR_FMT " " STR_FMT ") names no file",
                        STR_ARG(call->function), STR_ARG(call->label));
    if (paths.count == 1 || call->many)
        return true;
    diag_set(err, "ambiguous-location", NO_LOC,
             "$(" STR_FMT " " STR_FMT ") names %zu files, such as " STR_FMT " and " STR_FMT,
             STR_ARG(call->function), STR_ARG(call->label), paths.count, STR_ARG(paths.items[0]),
             STR_ARG(paths.items[1]));
    return diag_fix(err, "write $(" STR_FMT "s " STR_FMT ")", STR_ARG(call->function),
                    STR_ARG(call->label));
}

/* No file of Windows has a double quote in its name. */
static void cmd_quote(Buf *out, Str path)
{
    bool is_plain = true;
    for (size_t i = 0; i < path.len; i++)
        is_plain &= !strchr(" &()^,;=", path.ptr[i]);
    buf_format(out, is_plain ? STR_FMT : "\"" STR_FMT "\"", STR_ARG(path));
}

bool location_expand(RuleContext *ctx, const LocationScope *scope, Str text, Buf *out, Diag *err)
{
    Call call;
    bool is_call = parse_call(text, &call);
    assert(is_call);
    if (call.form == PATH_DEFAULT)
        call.form = scope->exec_paths ? PATH_EXEC : PATH_ROOT;

    Label label;
    if (!load_parse_label(ctx->in.task, call.label, label_package(ctx->label), &label, err))
        return false;
    const Locations *own = rule_locations(ctx, scope->with_data);
    FileList files = {0};
    bool known = gather(ctx->arena, own, label, &files);
    if (!gather(ctx->arena, scope->extra, label, &files) && !known)
        return fail_unknown(own, &call, label, err);

    StrList paths = {0};
    if (!sorted_paths(ctx, files, call.form, &paths, err) || !check_count(&call, paths, err))
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        if (i)
            buf_add_char(out, ' ');
        (scope->for_cmd ? cmd_quote : shell_quote)(out, paths.items[i]);
    }
    return true;
}
