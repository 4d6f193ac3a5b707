#include "load/visibility.h"

#include "base/path.h"
#include "load/label_value.h"
#include "load/loader.h"

static struct {
    OsOnce once;
    Label public_label, private_label;
    Value public_list, private_list;
} known;

static void make_known(void)
{
    known.public_label = LABEL("//visibility:public");
    known.private_label = LABEL("//visibility:private");
    known.public_list = list_new(heap_frozen(), (Value[]){label_value(known.public_label)}, 1);
    known.private_list = list_new(heap_frozen(), (Value[]){label_value(known.private_label)}, 1);
}

Value visibility_public(void)
{
    os_once(&known.once, make_known);
    return known.public_list;
}

Value visibility_private(void)
{
    os_once(&known.once, make_known);
    return known.private_list;
}

Value visibility_with(Value labels, PackageId home)
{
    os_once(&known.once, make_known);
    ValueSpan items = sequence_items(labels);
    Label own = label_make(home, SYM("__pkg__")), label;
    Value list = list_new(heap_frozen(), NULL, 0);
    bool has_own = false;
    for (size_t i = 0; i < items.count && value_as_label(items.items[i], &label); i++) {
        if (label_equal(label, known.public_label))
            return known.public_list;
        if (!label_equal(label, known.private_label))
            list_append(heap_frozen(), list, items.items[i]);
        has_own |= label_equal(label, own);
    }
    if (!has_own)
        list_append(heap_frozen(), list, label_value(own));
    return list;
}

bool visibility_check(Eval *ev, Value labels)
{
    os_once(&known.once, make_known);
    ValueSpan items = sequence_items(labels);
    Label label;
    for (size_t i = 0; i < items.count && value_as_label(items.items[i], &label); i++) {
        Str name = sym_str(label_name(label));
        if (!package_id_equal(label_package(label), label_package(known.public_label)) ||
            label_equal(label, known.public_label) || label_equal(label, known.private_label) ||
            str_is(name, "__pkg__") || str_is(name, "__subpackages__"))
            continue;
        diag_set(eval_diag(ev), "bad-visibility", NO_LOC, "there is no visibility '%s'",
                 label_cstr(label));
        diag_fix(eval_diag(ev), "use //visibility:public or //visibility:private");
        Str names[] = {label_str(known.public_label), label_str(known.private_label)};
        return diag_suggest_nearest(eval_diag(ev), label_str(label), (StrList){names, 2});
    }
    return true;
}

static bool read_spec(Eval *ev, Str written, Sym repo, PackageSpec *spec)
{
    Str text = written;
    spec->is_negative = str_drop_prefix(&text, STR("-"));
    if (!spec->is_negative && (str_is(text, "public") || str_is(text, "private"))) {
        spec->form = str_is(text, "public") ? SPEC_ALL : SPEC_NONE;
        return true;
    }
    if (str_is(text, "//...") && !starlark_era_has(ERA_GROUPS_NAME_ONE_REPO)) {
        spec->form = SPEC_ALL;
        return true;
    }
    if ((!str_starts_with(text, STR("//")) && !str_starts_with(text, STR("@"))) ||
        str_find_char(text, ':') != STR_NPOS) {
        diag_set(eval_diag(ev), "bad-package-name", NO_LOC, "'" STR_FMT "' names no packages",
                 STR_ARG(written));
        return diag_fix(eval_diag(ev), "write \"//a\", \"//a/...\", \"public\" or \"private\"");
    }

    spec->form = str_ends_with(text, STR("/...")) ? SPEC_BENEATH : SPEC_PACKAGE;
    if (spec->form == SPEC_BENEATH)
        text.len -= str_ends_with(text, STR("//...")) ? strlen("...") : strlen("/...");
    Label label;
    text = str_concat(heap_arena(eval_heap(ev)), text, STR(":__pkg__"));
    if (!load_parse_label(eval_task(ev), text, (PackageId){.repo = repo}, &label, eval_diag(ev)))
        return false;
    spec->package = label_package(label);
    return true;
}

PackageGroup *package_group_read(Eval *ev, Value specs, Sym repo)
{
    StrList texts;
    if (!eval_strings(ev, specs, "packages", &texts))
        return NULL;
    PackageGroup *group = ARENA_NEW(arena_forever(), PackageGroup);
    for (size_t i = 0; i < texts.count; i++) {
        PackageSpec spec = {0};
        if (!read_spec(ev, texts.items[i], repo, &spec))
            return NULL;
        vec_push(arena_forever(), &group->specs, spec);
    }
    return group;
}

static bool is_beneath(PackageId package, PackageId top)
{
    return sym_equal(package.repo, top.repo) &&
           path_is_under(sym_str(package.path), sym_str(top.path), NULL);
}

bool package_group_lists(const PackageGroup *group, PackageId package)
{
    bool listed = false;
    for (size_t i = 0; i < group->specs.count; i++) {
        const PackageSpec *spec = &group->specs.items[i];
        bool matches = spec->form == SPEC_ALL ||
                       (spec->form == SPEC_PACKAGE && package_id_equal(package, spec->package)) ||
                       (spec->form == SPEC_BENEATH && is_beneath(package, spec->package));
        if (matches && spec->is_negative)
            return false;
        listed |= matches;
    }
    return listed;
}

typedef struct {
    Arena *arena;
    VEC(Label) labels;
    IntMap seen;
} GroupQueue;

static void queue_group(GroupQueue *queue, Label label)
{
    if (int_map_add(queue->arena, &queue->seen, label.id))
        vec_push(queue->arena, &queue->labels, label);
}

/* Whether the list admits the package by itself. Queues the groups that it names. */
static bool list_admits(Value visibility, PackageId from, GroupQueue *groups)
{
    ValueSpan items = sequence_items(visibility);
    Label label;
    for (size_t i = 0; i < items.count && value_as_label(items.items[i], &label); i++) {
        if (label_equal(label, known.public_label))
            return true;
        Str name = sym_str(label_name(label));
        if (str_is(name, "__pkg__")) {
            if (package_id_equal(from, label_package(label)))
                return true;
        } else if (str_is(name, "__subpackages__")) {
            if (is_beneath(from, label_package(label)))
                return true;
        } else if (!label_equal(label, known.private_label)) {
            queue_group(groups, label);
        }
    }
    return false;
}

static bool groups_admit(Task *task, GroupQueue *groups, PackageId from, bool *visible, Diag *err)
{
    for (size_t at = 0; !*visible && at < groups->labels.count; at++) {
        Label label = groups->labels.items[at];
        const Target *group = load_target(task, label, err);
        if (!group)
            return false;
        if (group->kind != TARGET_PACKAGE_GROUP) {
            diag_set(err, "bad-visibility", NO_LOC, "%s is not a package_group", label_cstr(label));
            return diag_fix(err, "to admit its package, write \"%s:__pkg__\"",
                            package_id_cstr(groups->arena, label_package(label)));
        }
        *visible = package_group_lists(group->package_group, from);
        ValueSpan includes = sequence_items(group->package_group->includes);
        for (size_t i = 0; i < includes.count && value_as_label(includes.items[i], &label); i++)
            queue_group(groups, label);
    }
    return true;
}

bool load_is_visible(Task *task, const Target *target, PackageId from, bool *visible, Diag *err)
{
    const Target *declared = target->kind == TARGET_OUTPUT_FILE ? target->generator : target;
    *visible = (!declared->macro && package_id_equal(from, target->package->id)) ||
               !options_bool(task_options(task), FLAG_CHECK_VISIBILITY);
    if (*visible)
        return true;

    os_once(&known.once, make_known);
    Arena arena = {0};
    GroupQueue groups = {.arena = &arena};
    *visible = list_admits(target->visibility, from, &groups);
    bool ok = groups_admit(task, &groups, from, visible, err);
    arena_free(&arena);
    if (ok)
        return true;
    if (err->loc.file.id)
        return diag_note(err, target->loc, "needed for the visibility of %s",
                         label_cstr(target->label));
    diag_note(err, NO_LOC, "It is named in the visibility of %s.", label_cstr(target->label));
    return diag_locate(err, target->loc);
}
