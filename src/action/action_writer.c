#include "action/action_writer.h"

static PlanArg write_arg(SetWriter *sets, const Action *action, StoredArg stored)
{
    StrId text = set_writer_sym(sets, stored.text);
    if (!stored.detail)
        return (PlanArg){.op = ARG_STRING, .operand = text};

    const ArgDetail *detail = &action->details[stored.detail - 1];
    PlanArg arg = {.op = detail->op, .flags = detail->flags, .style = detail->style};
    arg.format = set_writer_sym(sets, detail->format);
    arg.name = set_writer_sym(sets, detail->name);
    arg.before = set_writer_sym(sets, detail->before);
    arg.after = set_writer_sym(sets, detail->after);
    switch ((ArgOp)detail->op) {
    case ARG_STRING:
    case ARG_FAILURE:
        arg.operand = text;
        break;
    case ARG_FILE:
        arg.operand = set_writer_file(sets, value_as_file(detail->operand));
        break;
    case ARG_PARAM_FILE:
        arg.operand = detail->count;
        break;
    case ARG_EACH:
    case ARG_JOINED: {
        Outcome set = set_writer_operand(sets, detail);
        if (set.failure)
            return (PlanArg){.op = ARG_FAILURE, .operand = set.failure};
        arg.operand = set.id;
        break;
    }
    }
    return arg;
}

bool action_write(PlanWriter *plan, SetWriter *sets, const Action *action, TargetId owner,
                  Diag *err)
{
    ArenaMark scratch = scratch_begin(NULL);
    PlanAction row = {.kind = action->kind, .flags = action->flags, .owner = owner};

    /* One statement each: ids follow the order of the calls, which an initialiser leaves open. */
    row.mnemonic = set_writer_sym(sets, action->mnemonic);
    row.message = set_writer_sym(sets, action->message);
    row.inputs = set_writer_files(sets, action->sets[ACTION_INPUTS]);
    row.prunable = set_writer_files(sets, action->sets[ACTION_PRUNABLE]);
    row.system_dirs = set_writer_words(sets, action->sets[ACTION_SYSTEM_DIRS]);
    row.env = set_writer_words(sets, action->sets[ACTION_ENV]);
    row.exec_info = set_writer_words(sets, action->sets[ACTION_EXEC_INFO]);
    row.links = set_writer_links(sets, action->sets[ACTION_LINKS]);
    row.root_links = set_writer_links(sets, action->sets[ACTION_ROOT_LINKS]);

    FileId *outputs = ARENA_ARRAY(scratch.arena, FileId, action->output_count);
    for (size_t i = 0; i < action->output_count; i++)
        outputs[i] = set_writer_file(sets, action->outputs[i]);
    IdSpan output_ids = {outputs, action->output_count};
    row.outputs = plan_add_set(plan, ITEMS_FILES, SET_LIST, output_ids, (IdSpan){0});
    row.depfile = action->has_depfile ? outputs[action->output_count - 1] : 0;

    PlanArg *args = ARENA_ARRAY(scratch.arena, PlanArg, action->arg_count);
    for (size_t i = 0; i < action->arg_count; i++)
        args[i] = write_arg(sets, action, action->args[i]);
    row.args = plan_add_args(plan, args, action->arg_count);
    arena_release(scratch);

    ActionId id;
    return plan_add_action(plan, &row, &id, err);
}
