#include "analysis/registered.h"

#include "analysis/state.h"
#include "load/load.h"
#include "load/pattern.h"

#include <stdlib.h>

#define PYTHON_TYPES STR("@@bazel_tools//tools/python:")

typedef struct Expansion {
    VEC(const Target *) targets;
} Expansion;

/* By name, but a package comes after those below it. */
static int compare_precedence(const void *left, const void *right)
{
    Label a = (*(const Target *const *)left)->label, b = (*(const Target *const *)right)->label;
    Str rest_a = sym_str(label_package(a).path), rest_b = sym_str(label_package(b).path);
    for (;;) {
        Str folder_a, folder_b;
        bool has_a = str_next(&rest_a, '/', &folder_a), has_b = str_next(&rest_b, '/', &folder_b);
        if (!has_a || !has_b)
            return has_a != has_b ? has_b - has_a : label_compare(a, b);
        if (!str_equal(folder_a, folder_b))
            return str_compare(folder_a, folder_b);
    }
}

/* A key's `config` is the Sym of the repository, and its `extra` that of the pattern. */
static const void *expand(Task *task, NodeKey key, const char *kind, Diag *err)
{
    Str text = sym_str((Sym){key.extra});
    PatternOptions options = {.base = {.repo = {key.config}}};
    PatternResult result = {0};
    if (!pattern_expand(task, task_arena(task), (StrList){&text, 1, 1}, options, &result, err))
        return NULL;
    Expansion *expansion = ARENA_NEW(arena_forever(), Expansion);
    for (size_t i = 0; i < result.matches.count; i++) {
        const Target *target = result.matches.items[i].target;
        if (result.matches.items[i].is_explicit ||
            (target->kind == TARGET_RULE && str_is(sym_str(target->rule_class->name), kind)))
            vec_push(arena_forever(), &expansion->targets, target);
    }
    if (expansion->targets.count)
        qsort((void *)expansion->targets.items, expansion->targets.count, sizeof(Target *),
              compare_precedence);
    return expansion;
}

static const void *expand_toolchains(Task *task, NodeKey key, Diag *err)
{
    return expand(task, key, "toolchain", err);
}

static const void *expand_platforms(Task *task, NodeKey key, Diag *err)
{
    return expand(task, key, "platform", err);
}

static void describe_pattern(NodeKey key, Buf *out)
{
    buf_format(out, "the registration of %s", sym_cstr((Sym){key.extra}));
}

static const NodeKind toolchain_pattern_node = {expand_toolchains, describe_pattern};
static const NodeKind platform_pattern_node = {expand_platforms, describe_pattern};

/* Leaves the pattern's text NULL past the last one. */
static bool registration_at(const RegisteredWalk *walk, size_t index, Registration *out, Diag *err)
{
    FlagId flag = walk->platforms ? FLAG_EXTRA_EXECUTION_PLATFORMS : FLAG_EXTRA_TOOLCHAINS;
    StrList extra = config_list(walk->config, flag);
    *out = (Registration){0};
    /* The Python of --python comes before all. It is fetched only for the types that it has. */
    if (!walk->platforms && config_string(walk->config, FLAG_PYTHON).len && index-- == 0) {
        bool is_python = walk->type.id && str_starts_with(label_str(walk->type), PYTHON_TYPES);
        *out =
            (Registration){is_python ? STR("@local_config_chosen_python//:all") : STR(""),
                           SYM("bazel_tools"), options_loc(task_options(walk->task), FLAG_PYTHON)};
        return true;
    }
    if (index < extra.count) {
        out->pattern = extra.items[walk->platforms ? index : extra.count - 1 - index];
        out->loc = options_loc(task_options(walk->task), flag);
        return true;
    }
    const Registration *all;
    size_t count;
    if (!task_repo_hooks(walk->task)->registrations(walk->task, walk->platforms, &all, &count, err))
        return false;
    if (index - extra.count >= count)
        return true;
    const Registration *found = &all[index - extra.count];
    *out = *found;
    if (walk->type.id && found->lacks_type && found->lacks_type(found, walk->type))
        out->pattern = STR("");
    return true;
}

bool registered_next(RegisteredWalk *walk, const Target **target, Diag *err)
{
    *target = NULL;
    while (!walk->expansion || walk->next_target == walk->expansion->targets.count) {
        Registration registration;
        if (!registration_at(walk, walk->next_pattern++, &registration, err))
            return false;
        if (!registration.pattern.ptr)
            return true;
        if (!registration.pattern.len)
            continue;

        NodeKey key = {walk->platforms ? &platform_pattern_node : &toolchain_pattern_node, NO_LABEL,
                       registration.repo.id, sym_intern(registration.pattern).id};
        walk->expansion = graph_get(walk->task, key, err);
        walk->next_target = 0;
        walk->loc = registration.loc;
        if (!walk->expansion) {
            err->exit_code = EXIT_BUILD_FAILED;
            diag_locate(err, registration.loc);
            return diag_note(err, NO_LOC, "in the registered %s " STR_FMT,
                             walk->platforms ? "execution platforms" : "toolchains",
                             STR_ARG(registration.pattern));
        }
    }
    *target = walk->expansion->targets.items[walk->next_target++];
    return true;
}
