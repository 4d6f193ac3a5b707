/* aquery's formats for people: --output=text and --output=summary. */
#include "base/shell.h"
#include "plan/expand.h"
#include "query/aquery_view.h"

static void add_list(Buf *out, const char *heading, StrList items)
{
    str_list_sort(&items);
    buf_format(out, "  %s: [", heading);
    buf_add(out, str_join(out->arena, items, STR(", ")));
    buf_add(out, STR("]\n"));
}

static void add_files(Buf *out, const char *heading, const Plan *plan, U32List files,
                      bool mark_trees)
{
    StrList paths = {0};
    for (size_t i = 0; i < files.count; i++) {
        Str path = plan_file_path(plan, files.items[i]);
        if (mark_trees && plan_file(plan, files.items[i])->kind == FILE_TREE)
            path = str_concat(out->arena, path, STR(" (TreeArtifact)"));
        vec_push(out->arena, &paths, path);
    }
    add_list(out, heading, paths);
}

static void add_words(Buf *out, StrList words)
{
    for (size_t i = 0; i < words.count; i++) {
        buf_add(out, i ? STR(" \\\n    ") : STR(""));
        shell_quote(out, words.items[i]);
    }
}

static void add_exec_info(Buf *out, StrList entries)
{
    str_list_sort(&entries);
    for (size_t i = 0; i < entries.count; i++) {
        Str key, value = {0};
        str_cut(entries.items[i], '=', &key, &value);
        buf_add(out, i ? STR(", ") : STR("  ExecutionInfo: {"));
        shell_quote(out, key);
        buf_add(out, STR(": "));
        shell_quote(out, value);
    }
    buf_add(out, entries.count ? STR("}\n") : STR(""));
}

static void add_base64(Buf *out, Str bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.len; at += 3) {
        size_t count = MIN(bytes.len - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)(unsigned char)bytes.ptr[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            buf_add_char(out, i <= count ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
}

static void add_written_file(Buf *out, const ActionView *view)
{
    if (view->action->kind == ACTION_WRITE)
        buf_format(out, "  IsExecutable: %s\n",
                   view->action->flags & ACTION_EXECUTABLE ? "true" : "false");
    if (view->has_content) {
        buf_add(out, STR("  FileWriteContents: ["));
        add_base64(out, view->content);
        buf_add(out, STR("]\n"));
    }
    if (view->action->kind != ACTION_TEMPLATE)
        return;
    buf_format(out, "  Template: %s\n  Substitutions: [\n", view->template_source.ptr);
    for (size_t i = 0; i + 1 < view->substitutions.count; i += 2)
        buf_format(out, "    {" STR_FMT ": " STR_FMT "}\n", STR_ARG(view->substitutions.items[i]),
                   STR_ARG(view->substitutions.items[i + 1]));
    buf_add(out, STR("  ]\n"));
}

static void add_command(Buf *out, const ActionView *view)
{
    if (view->env.count)
        add_list(out, "Environment", view->env);
    if (view->arguments.count) {
        buf_add(out, STR("  Command Line: (exec "));
        add_words(out, view->arguments);
        buf_add(out, STR(")\n"));
    }
    for (size_t i = 0; i < view->param_files.count; i++) {
        buf_format(out, "  Params File Content (%s):\n    ", view->param_files.items[i].path.ptr);
        add_words(out, view->param_files.items[i].arguments);
        buf_add_char(out, '\n');
    }
    add_exec_info(out, view->exec_info);
}

static void add_action(Buf *out, const ActionReport *report, ActionId id, const ActionView *view)
{
    const Plan *plan = report->plan;
    Str message = plan_action_message(out->arena, plan, id);
    buf_format(out, "action '" STR_FMT "'\n  Mnemonic: %s\n  Target: %s\n  Configuration: %s\n",
               STR_ARG(message), plan_str(plan, view->action->mnemonic).ptr,
               plan_str(plan, view->owner->label).ptr, plan_str(plan, view->owner->config).ptr);
    if (view->owner->aspect)
        buf_format(out, "  AspectDescriptors: [%s()]\n", plan_str(plan, view->owner->aspect).ptr);
    buf_format(out, "  ActionKey: %s\n", view->key.ptr);
    if (report->artifacts) {
        U32List outputs = {0};
        plan_flatten(out->arena, plan, view->action->outputs, &outputs);
        add_files(out, "Inputs", plan, action_view_inputs(out->arena, plan, view->action), false);
        add_files(out, "Outputs", plan, outputs, true);
    }
    add_command(out, view);
    add_written_file(out, view);
    buf_add_char(out, '\n');
}

bool action_print_text(const ActionReport *report, Diag *err)
{
    Arena lasting = {0}, each = {0};
    ShapeCache *shapes = shape_cache_new(&lasting, report->plan);
    bool ok = true;
    for (size_t i = 0; ok && i < report->actions.count; i++) {
        ActionView view;
        ok = action_view(&each, report, shapes, report->actions.items[i], &view, err);
        if (ok) {
            Buf text = {.arena = &each};
            add_action(&text, report, report->actions.items[i], &view);
            report->write(report->context, buf_str(&text));
        }
        arena_reset(&each);
    }
    arena_free(&each);
    arena_free(&lasting);
    return ok;
}

static void add_tally(Buf *out, const char *heading, StrList names)
{
    str_list_sort(&names);
    buf_format(out, "\n%s:\n", heading);
    for (size_t first = 0, end = 0; first < names.count; first = end) {
        while (end < names.count && str_equal(names.items[end], names.items[first]))
            end++;
        buf_format(out, "  %s: %zu\n", names.items[first].ptr, end - first);
    }
}

bool action_print_summary(const ActionReport *report, Diag *err UNUSED)
{
    const Plan *plan = report->plan;
    size_t count = report->actions.count;
    Arena arena = {0};
    StrList mnemonics = {0}, configs = {0};
    for (size_t i = 0; i < count; i++) {
        const PlanAction *action = plan_action(plan, report->actions.items[i]);
        vec_push(&arena, &mnemonics, plan_str(plan, action->mnemonic));
        vec_push(&arena, &configs, plan_str(plan, plan_target(plan, action->owner)->config));
    }
    Buf text = {.arena = &arena};
    buf_format(&text, "%zu total action%s.\n", count, count == 1 ? "" : "s");
    if (count) {
        add_tally(&text, "Mnemonics", mnemonics);
        add_tally(&text, "Configurations", configs);
    }
    report->write(report->context, buf_str(&text));
    arena_free(&arena);
    return true;
}
