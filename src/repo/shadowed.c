#include "repo/shadowed.h"

#include "repo/ctx/ctx.h"
#include "repo/diff.h"
#include "repo/overlay.h"

/* Rules give the number of folders to strip in many ways, and it is nearly always one of these. */
enum { MOST_STRIPPED = 1 };

static void report_file(const RepoDef *def, const FileDiff *file)
{
    for (unsigned strip = 0; strip <= MOST_STRIPPED; strip++) {
        Str name = diff_strip(file->old_name.len ? file->old_name : file->new_name, strip);
        if (name.len && overlay_hides(def->name, name)) {
            report(SEVERITY_WARNING, "patch-is-shadowed", file->loc,
                   "this change to '" STR_FMT "' has no effect: Thyme has its own copy of that "
                   "file of '@%s'",
                   STR_ARG(name), sym_cstr(def->name));
            return;
        }
    }
}

void shadowed_report(Task *task, const RepoDef *def)
{
    Value patches = repo_def_attr(def, SYM("patches"));
    if (!value_is_set(patches) || !value_has_type(patches, T_SEQUENCE))
        return;
    RepoCtx ctx = repo_ctx_make(task, def->name, (Str){0});
    ValueSpan items = sequence_items(patches);
    for (size_t i = 0; i < items.count; i++) {
        Label label;
        Str path, text;
        Diff diff = {0};
        Diag ignored = {0}; /* the rule reports it, if it runs */
        if (!value_as_label(items.items[i], &label) ||
            !repo_ctx_label_path(&ctx, label, &path, &ignored) ||
            !task_read_file(task, ctx.arena, path, &text, &ignored) ||
            !diff_parse(ctx.arena, sym_intern(path), text, &diff, &ignored))
            continue;
        for (size_t f = 0; f < diff.count; f++)
            report_file(def, &diff.items[f]);
    }
}
