#include "query/aquery_view.h"

#include "base/map.h"
#include "plan/expand.h"
#include "plan/property.h"

static bool expand(Arena *arena, const Plan *plan, ActionId id, bool inline_params, StrList *words,
                   Diag *err)
{
    PlanCommand command;
    if (!plan_expand(arena, plan, id, &(ExpandOptions){.inline_params = inline_params}, &command,
                     err))
        return false;
    *words = command.argv;
    return true;
}

U32List action_view_inputs(Arena *arena, const Plan *plan, const PlanAction *action)
{
    U32List files = {0};
    IntMap seen = {0};
    plan_flatten(arena, plan, action->inputs, &files);
    plan_flatten(arena, plan, action->prunable, &files);
    size_t kept = 0;
    for (size_t i = 0; i < files.count; i++) {
        FileId id = files.items[i];
        if (plan_file(plan, id)->kind != FILE_HOST && int_map_add(arena, &seen, id))
            files.items[kept++] = id;
    }
    files.count = kept;
    return files;
}

static bool writes_args(const Plan *plan, const PlanAction *action)
{
    return action->kind == ACTION_WRITE && action->args.count &&
           plan_args(plan, action)->op == ARG_PARAM_FILE;
}

static bool find_param_files(Arena *arena, const Plan *plan, ActionView *view, Diag *err)
{
    U32List inputs = {0};
    plan_flatten(arena, plan, view->action->inputs, &inputs);
    for (size_t i = 0; i < inputs.count; i++) {
        ActionId producer = plan_file(plan, inputs.items[i])->producer;
        if (!producer || !writes_args(plan, plan_action(plan, producer)))
            continue;
        ViewParamFile file = {plan_file_path(plan, inputs.items[i])};
        if (!expand(arena, plan, producer, true, &file.arguments, err))
            return false;
        vec_push(arena, &view->param_files, file);
    }
    return true;
}

/* A variable that is inherited has no value until the action runs. */
static StrList fixed_variables(Arena *arena, const Plan *plan, SetId env)
{
    StrList all = {0}, fixed = {0};
    plan_flatten_strings(arena, plan, env, &all);
    for (size_t i = 0; i < all.count; i++) {
        if (str_find_char(all.items[i], '=') != STR_NPOS)
            vec_push(arena, &fixed, all.items[i]);
    }
    return fixed;
}

bool action_view(Arena *arena, const ActionReport *report, ShapeCache *shapes, ActionId action,
                 ActionView *out, Diag *err)
{
    const Plan *plan = report->plan;
    const PlanAction *row = plan_action(plan, action);
    Fingerprint shape = shape_of_action(shapes, action);
    *out =
        (ActionView){row, plan_target(plan, row->owner), hex_encode(arena, &shape, sizeof shape)};
    out->env = fixed_variables(arena, plan, row->env);
    plan_flatten_strings(arena, plan, row->exec_info, &out->exec_info);
    for (size_t i = 0; i < out->exec_info.count; i++)
        str_drop_prefix(&out->exec_info.items[i], STR(PLAN_PROPERTY_PREFIX));

    if (row->kind == ACTION_SPAWN && report->command_lines)
        return expand(arena, plan, action, true, &out->arguments, err) &&
               (!report->param_files || find_param_files(arena, plan, out, err));
    if (row->kind == ACTION_WRITE && report->written_contents) {
        StrList words;
        if (!expand(arena, plan, action, false, &words, err))
            return false;
        out->has_content = true;
        out->content = words.count ? words.items[0] : STR("");
    }
    if (row->kind == ACTION_TEMPLATE) {
        U32List inputs = action_view_inputs(arena, plan, row);
        Str path = inputs.count ? plan_file_path(plan, inputs.items[0]) : STR("");
        out->template_source = str_concat(arena, STR("ARTIFACT: "), path);
        return expand(arena, plan, action, true, &out->substitutions, err);
    }
    return true;
}
