#include "analysis/toolchains.h"

#include "analysis/analysis.h"
#include "analysis/condition.h"
#include "analysis/config_edit.h"
#include "analysis/providers.h"
#include "analysis/registered.h"
#include "analysis/state.h"
#include "analysis/target.h"
#include "analysis/unused_types.h"
#include "base/regex.h"
#include "load/label_value.h"

/* Analyses a target that must be of one kind. `role` says what it was wanted as. */
static const Configured *get_with(Task *task, Label label, const Config *config,
                                  const Provider *provider, const char *kind, const char *role,
                                  Diag *err)
{
    const Configured *target = analysis_get(task, label, config, err);
    if (target && value_is_set(configured_provider(target, provider)))
        return target;
    if (target)
        diag_set(err, "missing-provider", NO_LOC, "%s is not a %s", label_cstr(label), kind);
    diag_note(err, NO_LOC, "%s is named as %s", label_cstr(label), role);
    return NULL;
}

/* ---- Platforms ---- */

static const Configured *get_platform(Task *task, Label label, const Config *config,
                                      const char *role, Diag *err)
{
    return get_with(task, label, config, &platform_info_provider, "platform", role, err);
}

static const void *compute_target_platform(Task *task, NodeKey key, Diag *err)
{
    const Config *config = config_by_id(key.config);
    return get_platform(task, config_label(config, FLAG_PLATFORMS), config,
                        "the target platform (--platforms)", err);
}

static void describe_target_platform(UNUSED NodeKey key, Buf *out)
{
    buf_add(out, STR("the target platform"));
}

static const NodeKind target_platform_node = {compute_target_platform, describe_target_platform};

NodeKey target_platform_key(const Config *config)
{
    return (NodeKey){&target_platform_node, NO_LABEL, config_id(config), 0};
}

typedef VEC(const Configured *) PlatformList;

static void add_platform(PlatformList *list, const Configured *platform)
{
    for (size_t i = 0; i < list->count; i++) {
        if (label_equal(list->items[i]->label, platform->label))
            return;
    }
    vec_push(arena_forever(), list, platform);
}

static const void *compute_exec_platforms(Task *task, NodeKey key, Diag *err)
{
    const Config *config = config_by_id(key.config);
    PlatformList *list = ARENA_NEW(arena_forever(), PlatformList);
    RegisteredWalk walk = {.task = task, .config = config, .platforms = true};
    for (;;) {
        const Target *target;
        if (!registered_next(&walk, &target, err))
            return NULL;
        const Configured *platform =
            target ? get_platform(task, target->label, config, "an execution platform", err)
                   : get_platform(task, config_label(config, FLAG_HOST_PLATFORM), config,
                                  "the host platform (--host_platform)", err);
        if (!platform)
            return NULL;
        add_platform(list, platform);
        if (!target)
            return list;
    }
}

static void describe_exec_platforms(UNUSED NodeKey key, Buf *out)
{
    buf_add(out, STR("the execution platforms"));
}

static const NodeKind exec_platforms_node = {compute_exec_platforms, describe_exec_platforms};

/* The first of the ConstraintValueInfos that does not hold on the platform, or NO_LABEL. */
static Label unmet_constraint(const Configured *platform, ValueSpan constraints)
{
    for (size_t i = 0; i < constraints.count; i++) {
        if (!platform_satisfies(platform, constraints.items[i]))
            return info_label(constraints.items[i]);
    }
    return NO_LABEL;
}

/* ---- The toolchain of one type, for one execution platform ---- */

typedef struct {
    Label declaration, implementation; /* NO_LABEL if none fits */
    bool is_by_flag;
    StrList rejections;
} Match;

typedef struct {
    Task *task;
    const Config *config;
    Label type;
    const Configured *target_platform, *exec_platform;
} Search;

static const Configured *get_type(Task *task, Label label, const Config *config, Diag *err)
{
    return get_with(task, label, config, &toolchain_type_info_provider, "toolchain_type",
                    "a toolchain type", err);
}

/* Tells from the rule alone, so that nothing else of another type's toolchain is loaded. */
static bool may_have_type(const Search *search, const Target *target, bool *may, Diag *err)
{
    size_t attr = target->kind == TARGET_RULE && target->rule_class->native
                      ? rule_class_find_attr(target->rule_class, SYM("toolchain_type"))
                      : NO_ATTR;
    Label written;
    *may = attr == NO_ATTR || !value_as_label(rule_attr(target, attr), &written) ||
           label_equal(written, search->type);
    if (*may)
        return true;
    const Configured *type = get_type(search->task, written, search->config, err);
    if (!type)
        return diag_locate(err, rule_attr_loc(search->task, target, attr, written));
    *may = label_equal(type->label, search->type);
    return *may || unused_types_check(search->task, target, type->label, err);
}

/* Leaves `reason` empty if the toolchain fits. */
static bool find_rejection(const Search *search, const DeclaredToolchain *declared, Str *reason,
                           Diag *err)
{
    ValueSpan settings = sequence_items(declared->target_settings);
    for (size_t i = 0; i < settings.count; i++) {
        Label label;
        value_as_label(settings.items[i], &label);
        const Condition *condition =
            graph_get(search->task, condition_key(label, search->config), err);
        if (!condition)
            return false;
        if (condition->mismatch.len) {
            *reason = str_format(arena_forever(), "its setting %s does not match: " STR_FMT,
                                 label_cstr(label), STR_ARG(condition->mismatch));
            return true;
        }
    }
    const struct {
        const char *role;
        const Configured *platform;
        Value constraints;
    } sides[] = {{"target", search->target_platform, declared->target_constraints},
                 {"execution", search->exec_platform, declared->exec_constraints}};
    for (size_t i = 0; i < ARRAY_LEN(sides) && !reason->len; i++) {
        Label unmet = unmet_constraint(sides[i].platform, sequence_items(sides[i].constraints));
        if (unmet.id)
            *reason = str_format(arena_forever(), "the %s platform %s lacks %s", sides[i].role,
                                 label_cstr(sides[i].platform->label), label_cstr(unmet));
    }
    Value wanted =
        declared->follows_target ? platform_constraints(search->target_platform) : VALUE_UNSET;
    Value setting, value;
    for (size_t at = 0; !reason->len && dict_next(wanted, &at, &setting, &value);) {
        Label label;
        if (value_as_label(value, &label) && !platform_has_constraint(search->exec_platform, label))
            *reason = str_format(arena_forever(), "the execution platform %s lacks the target's %s",
                                 label_cstr(search->exec_platform->label), label_cstr(label));
    }
    return true;
}

static bool try_toolchain(const Search *search, const Target *target, Match *match, Diag *err)
{
    bool may;
    if (!may_have_type(search, target, &may, err))
        return false;
    if (!may)
        return true;
    const Configured *rule =
        get_with(search->task, target->label, search->config, &declared_toolchain_provider,
                 "toolchain", "a registered toolchain", err);
    if (!rule)
        return false;
    const DeclaredToolchain *declared = configured_declared_toolchain(rule);
    if (!label_equal(declared->type, search->type))
        return true;

    Str reason = {0};
    if (!find_rejection(search, declared, &reason, err))
        return diag_locate(err, rule->target->loc);
    if (reason.len) {
        vec_push(
            arena_forever(), &match->rejections,
            str_format(arena_forever(), "%s is rejected: %s", label_cstr(rule->label), reason.ptr));
    } else {
        match->declaration = rule->label;
        match->implementation = declared->implementation;
    }
    return true;
}

static bool explain_if_asked(const Search *search, const Match *match, Diag *err)
{
    Str patterns = options_string(task_options(search->task), FLAG_TOOLCHAIN_RESOLUTION_DEBUG);
    if (!patterns.len)
        return true;
    const RegexFilter *filter = regex_filter_compile(patterns, err);
    if (!filter)
        return diag_note(err, NO_LOC, "in --toolchain_resolution_debug");
    if (!regex_filter_passes(filter, label_str(search->type)))
        return true;
    Diag text = {0};
    diag_set(&text, "toolchain-resolution", NO_LOC, "for %s, from %s to %s: %s",
             label_cstr(search->type), label_cstr(search->exec_platform->label),
             label_cstr(search->target_platform->label),
             match->declaration.id ? label_cstr(match->declaration) : "no toolchain fits");
    for (size_t i = 0; i < match->rejections.count; i++)
        diag_note(&text, NO_LOC, "%s", match->rejections.items[i].ptr);
    report_diag(SEVERITY_INFO, &text);
    return true;
}

/* Before platforms chose the C++ toolchain, --crosstool_top did, whatever was registered. But if
 * that is left at this machine's toolchain, it cannot be what a build for another platform wants.
 */
static bool is_chosen_by_flag(const Search *search)
{
    const Config *config = search->config;
    if (starlark_era_has(ERA_CC_TOOLCHAIN_RESOLUTION) ||
        !label_equal(search->type, LABEL("@@bazel_tools//tools/cpp:toolchain_type")))
        return false;
    return label_equal(config_label(config, FLAG_PLATFORMS),
                       config_label(config, FLAG_HOST_PLATFORM)) ||
           !label_equal(config_label(config, FLAG_CROSSTOOL_TOP),
                        LABEL("@@bazel_tools//tools/cpp:toolchain"));
}

/* A key's label is the type, and its `extra` the label of the execution platform. */
static const void *compute_match(Task *task, NodeKey key, Diag *err)
{
    Search search = {task, config_by_id(key.config), key.label};
    search.target_platform = graph_get(task, target_platform_key(search.config), err);
    search.exec_platform = analysis_get(task, (Label){key.extra}, search.config, err);
    if (!search.target_platform || !search.exec_platform)
        return NULL;

    Match *match = ARENA_NEW(arena_forever(), Match);
    if (is_chosen_by_flag(&search)) {
        match->declaration = match->implementation =
            config_label(search.config, FLAG_CROSSTOOL_TOP);
        match->is_by_flag = true;
        return match;
    }
    RegisteredWalk walk = {.task = task, .config = search.config, .type = search.type};
    while (!match->declaration.id) {
        const Target *target;
        if (!registered_next(&walk, &target, err))
            return NULL;
        if (!target)
            break;
        if (!try_toolchain(&search, target, match, err)) {
            diag_locate(err, walk.loc);
            return NULL;
        }
    }
    return explain_if_asked(&search, match, err) ? match : NULL;
}

static void describe_match(NodeKey key, Buf *out)
{
    buf_format(out, "the choice of a toolchain of type %s", label_cstr(key.label));
}

static const NodeKind match_node = {compute_match, describe_match};

/* ---- An execution group: one platform with a toolchain of each type ---- */

/* The bytes behind a key's `extra` are this, then the target's constraints as Values. A key's
 * label is the platform that the group is bound to. */
typedef const ExecGroup *GroupHead;

typedef struct {
    Task *task;
    const Config *config;
    const ExecGroup *def;
    ValueList constraints; /* ConstraintValueInfos */
    Label *types;          /* of def->toolchains, behind any alias */

    const Configured *platform; /* the best so far */
    const Match **matches;
    size_t match_count;
    StrList rejections;
    Label missing_type;
    bool has_choice; /* of several execution platforms */
} Resolution;

static bool add_constraint(Resolution *r, Label label, Diag *err)
{
    const Configured *value =
        get_with(r->task, label, r->config, &constraint_value_info_provider, "constraint_value",
                 "a constraint of exec_compatible_with", err);
    if (value)
        vec_push(task_arena(r->task), &r->constraints,
                 configured_provider(value, &constraint_value_info_provider));
    return value != NULL;
}

static bool read_needs(Resolution *r, Str bytes, Diag *err)
{
    memcpy((void *)&r->def, bytes.ptr, sizeof(GroupHead));
    for (size_t i = 0; i < r->def->exec_compatible_with.count; i++) {
        if (!add_constraint(r, r->def->exec_compatible_with.items[i], err))
            return false;
    }
    for (size_t at = sizeof(GroupHead); at < bytes.len; at += sizeof(Value)) {
        Value value;
        Label label;
        memcpy(&value, bytes.ptr + at, sizeof value);
        if (value_as_label(value, &label) && !add_constraint(r, label, err))
            return false;
    }
    r->types = ARENA_ARRAY(task_arena(r->task), Label, r->def->toolchains.count);
    for (size_t i = 0; i < r->def->toolchains.count; i++) {
        const Configured *type =
            get_type(r->task, r->def->toolchains.items[i].type, r->config, err);
        if (!type)
            return false;
        r->types[i] = type->label;
    }
    return true;
}

/* Of the platforms that have every mandatory type, the first with the most types wins. */
static bool try_platform(Resolution *r, const Configured *platform, Diag *err)
{
    Arena *arena = task_arena(r->task);
    Label unmet =
        unmet_constraint(platform, (ValueSpan){r->constraints.items, r->constraints.count});
    if (unmet.id) {
        vec_push(arena, &r->rejections,
                 str_format(arena, "the execution platform %s lacks %s",
                            label_cstr(platform->label), label_cstr(unmet)));
        return true;
    }
    const Match **matches = ARENA_ARRAY(arena, const Match *, r->def->toolchains.count);
    size_t count = 0;
    for (size_t i = 0; i < r->def->toolchains.count; i++) {
        NodeKey key = {&match_node, r->types[i], config_id(r->config), platform->label.id};
        const Match *match = matches[i] = graph_get(r->task, key, err);
        if (!match)
            return false;
        count += match->declaration.id != 0;
        if (match->declaration.id || !r->def->toolchains.items[i].mandatory)
            continue;
        r->missing_type = r->types[i];
        for (size_t j = 0; j < match->rejections.count; j++) {
            if (!str_list_has(r->rejections, match->rejections.items[j]))
                vec_push(arena, &r->rejections, match->rejections.items[j]);
        }
        return true;
    }
    if (!r->platform || count > r->match_count) {
        r->platform = platform;
        r->matches = matches;
        r->match_count = count;
    }
    return true;
}

static bool fail_unresolved(const Resolution *r, Diag *err)
{
    if (r->missing_type.id) {
        diag_set(err, "no-toolchain", NO_LOC, "no matching toolchain of type %s was found",
                 label_cstr(r->missing_type));
        bool is_cc = str_is(label_str(r->missing_type), "@@bazel_tools//tools/cpp:toolchain_type");
        diag_fix(err, "add one with register_toolchains() or --extra_toolchains%s",
                 is_cc ? "; for Windows or Linux arm64, installing g++-mingw-w64-x86-64-posix or "
                         "g++-aarch64-linux-gnu is enough"
                       : "");
    } else {
        diag_set(err, "no-execution-platform", NO_LOC,
                 "no execution platform meets exec_compatible_with");
        diag_fix(err, "add one with register_execution_platforms() or --extra_execution_platforms");
    }
    for (size_t i = 0; i < r->rejections.count; i++)
        diag_note(err, NO_LOC, "%s", r->rejections.items[i].ptr);
    return false;
}

static bool choose_platform(Resolution *r, Label bound, Diag *err)
{
    const PlatformList *all =
        graph_get(r->task, (NodeKey){&exec_platforms_node, NO_LABEL, config_id(r->config), 0}, err);
    if (!all)
        return false;
    r->has_choice = all->count > 1;
    for (size_t i = 0; i < all->count; i++) {
        if (label_equal(all->items[i]->label, bound) && !try_platform(r, all->items[i], err))
            return false;
    }
    if (r->platform)
        return true;
    for (size_t i = 0; i < all->count; i++) {
        if (!try_platform(r, all->items[i], err))
            return false;
        if (r->platform && r->match_count == r->def->toolchains.count)
            break;
    }
    return r->platform || fail_unresolved(r, err);
}

/* With one execution platform, binding the toolchain to it would only analyse it twice. */
static NodeKey implementation_key(const Resolution *r, const Match *match)
{
    NodeKey key = target_key(match->implementation, r->config);
    key.extra = r->has_choice ? r->platform->label.id : 0;
    return key;
}

static bool get_implementation(const Resolution *r, const Match *match, const Configured **out,
                               Diag *err)
{
    const Configured *toolchain = *out = graph_get(r->task, implementation_key(r, match), err);
    if (toolchain && (toolchain->incompatible ||
                      value_is_set(configured_provider(toolchain, &toolchain_info_provider))))
        return true;
    if (match->is_by_flag) {
        if (toolchain)
            diag_set(err, "missing-provider", toolchain->target->loc,
                     "%s is not a cc_toolchain_suite", label_cstr(toolchain->label));
        return diag_note(err, options_loc(task_options(r->task), FLAG_CROSSTOOL_TOP),
                         "%s is the value of --%scrosstool_top", label_cstr(match->implementation),
                         config_is_exec(r->config) ? "host_" : "");
    }
    if (toolchain)
        diag_set(err, "missing-provider", toolchain->target->loc,
                 "%s does not return platform_common.ToolchainInfo", label_cstr(toolchain->label));
    Diag unused = {0};
    const Target *declaration = load_target(r->task, match->declaration, &unused);
    diag_locate(err, declaration->loc);
    return diag_note(err, NO_LOC, "%s is the toolchain of %s", label_cstr(match->implementation),
                     label_cstr(match->declaration));
}

static const void *finish_group(Task *task, UNUSED NodeKey key, void *state, Diag *err)
{
    const Resolution *r = state;
    GroupChoice *choice = ARENA_NEW(arena_forever(), GroupChoice);
    choice->group.name = r->def->name;
    choice->group.platform = r->platform;
    choice->target_platform = graph_get(task, target_platform_key(r->config), err);
    if (!choice->target_platform)
        return NULL;
    for (size_t i = 0; i < r->def->toolchains.count; i++) {
        ResolvedToolchain resolved = {r->def->toolchains.items[i].type, NULL};
        if (r->matches[i]->declaration.id &&
            !get_implementation(r, r->matches[i], &resolved.toolchain, err))
            return NULL;
        vec_push(arena_forever(), &choice->group.toolchains, resolved);
        /* A type that was named through an alias answers to both names. */
        if (!label_equal(resolved.type, r->types[i])) {
            resolved.type = r->types[i];
            vec_push(arena_forever(), &choice->group.toolchains, resolved);
        }
    }
    return choice;
}

static const void *compute_group(Task *task, NodeKey key, Diag *err)
{
    Resolution *r = ARENA_NEW(task_arena(task), Resolution);
    r->task = task;
    r->config = config_by_id(key.config);
    if (!read_needs(r, key_bytes(key.extra), err) || !choose_platform(r, key.label, err))
        return NULL;
    for (size_t i = 0; i < r->def->toolchains.count; i++) {
        if (r->matches[i]->declaration.id)
            graph_await(task, implementation_key(r, r->matches[i]));
    }
    graph_await(task, target_platform_key(r->config));
    return graph_continue(task, finish_group, r);
}

static void describe_group(UNUSED NodeKey key, Buf *out)
{
    buf_add(out, STR("its toolchains"));
}

static const NodeKind group_node = {compute_group, describe_group};

NodeKey group_key(Arena *scratch, const Config *config, const ExecGroup *group,
                  ValueSpan constraints, Label bound)
{
    Buf bytes = {.arena = scratch};
    buf_add_bytes(&bytes, (const void *)&group, sizeof(GroupHead));
    if (constraints.count)
        buf_add_bytes(&bytes, constraints.items, constraints.count * sizeof(Value));
    return (NodeKey){&group_node, bound, config_id(config), key_intern(bytes.ptr, bytes.len)};
}
