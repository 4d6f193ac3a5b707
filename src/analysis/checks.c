/* Whether an attribute may hold a dependency. */
#include "analysis/job.h"

#include "analysis/alias.h"
#include "analysis/rule/providers.h"
#include "load/macro.h"

static const Attr *edge_attr(const Edge *edge)
{
    return &edge->side->attrs[edge->attr];
}

#define EDGE_FAIL(job, edge, err, ...) \
    job_fail(job, (edge)->side, (edge)->attr, (edge)->target->label, err, __VA_ARGS__)

/* ---- Who may depend on it ---- */

bool check_visible(const Job *job, const Edge *edge, Diag *err)
{
    PackageId from = job->rule->macro ? job->rule->macro->home : job->rule->package->id;
    bool visible;
    if (!macro_is_visible(job->task, edge->target, job->rule, &visible, err))
        return false;
    if (visible)
        return true;

    /* An implicit dependency need only be visible to the file that defines the attribute. */
    const RuleClass *rule_class = job->rule->rule_class;
    bool is_aspect = edge->side == &job->of_aspect;
    if (!is_aspect && rule_class->native && !rule_attr_is_given(job->rule, edge->attr))
        return true;
    if (sym_cstr(edge_attr(edge)->name)[0] == '_') {
        from = label_package(edge_attr(edge)->file.id ? edge_attr(edge)->file
                             : is_aspect              ? job->aspect->file
                                                      : rule_class->file);
        if (!load_is_visible(job->task, edge->target, from, &visible, err))
            return false;
    }
    if (visible)
        return true;

    const char *label = label_cstr(edge->target->label);
    EDGE_FAIL(job, edge, err, "not-visible", "%s is not visible from %s", label,
              label_cstr(job->rule->label));
    const char *wanted = label_cstr(label_make(from, SYM("__pkg__")));
    if (edge->target->kind == TARGET_SOURCE_FILE)
        return diag_fix(err, "add exports_files([\"%s\"], visibility = [\"%s\"]) to %s",
                        sym_cstr(label_name(edge->target->label)), wanted,
                        label_cstr(edge->target->package->build_file));
    diag_note(err, edge->target->loc, "%s is declared here", label);
    return diag_fix(err, "add \"%s\" to its visibility", wanted);
}

static bool common_is_true(const Target *target, CommonAttr which)
{
    Value value = target->kind == TARGET_RULE ? rule_common_attr(target, which) : VALUE_UNSET;
    return value_is_set(value) && value_truth(value);
}

static bool check_testonly(const Job *job, const Edge *edge, const Configured *dep, Diag *err)
{
    if (job->aspect || !common_is_true(dep->target, COMMON_TESTONLY) ||
        common_is_true(job->rule, COMMON_TESTONLY))
        return true;
    EDGE_FAIL(job, edge, err, "testonly",
              "it is not for tests only, but depends on the testonly target %s",
              label_cstr(dep->label));
    return diag_fix(err, "add testonly = True to %s", label_cstr(job->rule->label));
}

static void warn_if_deprecated(const Job *job, const Edge *edge, const Configured *dep)
{
    const Target *target =
        dep->target->kind == TARGET_OUTPUT_FILE ? dep->target->generator : dep->target;
    if (common_is_true(edge->target, COMMON_DEPRECATION))
        target = edge->target;
    if (job->aspect || !common_is_true(target, COMMON_DEPRECATION) ||
        target->package == job->rule->package || common_is_true(job->rule, COMMON_DEPRECATION))
        return;
    report(SEVERITY_WARNING, "deprecated",
           job_loc(job, edge->side, edge->attr, edge->target->label),
           "%s depends on the deprecated target %s: " STR_FMT, label_cstr(job->rule->label),
           label_cstr(target->label),
           STR_ARG(string_str(rule_common_attr(target, COMMON_DEPRECATION))));
}

/* ---- Its files ---- */

static bool attr_takes_file(const Attr *attr, const File *file)
{
    for (size_t i = 0; i < attr->extensions.count; i++) {
        if (str_ends_with(file_path(file), attr->extensions.items[i]))
            return true;
    }
    return !attr->extensions.count || file->kind == FILE_TREE;
}

/* Counts the different files that the attribute takes, or all with no attribute, but stops at
 * `limit`, which is 1 or 2. So it seldom looks at more than a node or two of a deep set. */
static size_t count_files(Value depset, const Attr *attr, size_t limit)
{
    ArenaMark scratch = scratch_begin(NULL);
    ValueList stack = {0};
    IntMap seen = {0};
    const File *first = NULL;
    size_t count = 0;
    vec_push(scratch.arena, &stack, depset);
    while (stack.count && count < limit) {
        Value node = vec_pop(&stack);
        ValueSpan items = depset_items(node);
        for (size_t i = 0; i < items.count && count < limit; i++) {
            const File *file = value_as_file(items.items[i]);
            if ((attr && !attr_takes_file(attr, file)) ||
                (first && sym_equal(first->path, file->path)))
                continue;
            first = file;
            count++;
        }
        ValueSpan children = depset_children(node);
        for (size_t i = 0; i < children.count && count < limit; i++) {
            if (int_map_add(scratch.arena, &seen, children.items[i].bits))
                vec_push(scratch.arena, &stack, children.items[i]);
        }
    }
    arena_release(scratch);
    return count;
}

static bool has_taken_file(const Attr *attr, const Configured *dep)
{
    return (attr->flags & ATTR_ALLOW_FILES) && count_files(dep->files, attr, 1);
}

static const char *extensions_text(const Job *job, const Attr *attr)
{
    return str_join(job->arena, attr->extensions, STR(", ")).ptr;
}

static bool check_file(const Job *job, const Edge *edge, const Configured *dep, Diag *err)
{
    const Attr *attr = edge_attr(edge);
    if (!(attr->flags & ATTR_ALLOW_FILES)) {
        EDGE_FAIL(job, edge, err, "misplaced-file",
                  "the file %s is misplaced here: the attribute takes only rules",
                  label_cstr(dep->label));
        return false;
    }
    return has_taken_file(attr, dep) ||
           EDGE_FAIL(job, edge, err, "misplaced-file",
                     "the file %s is misplaced here (expected %s)", label_cstr(dep->label),
                     extensions_text(job, attr));
}

static bool check_rule_files(const Job *job, const Edge *edge, const Configured *dep, Diag *err)
{
    const Attr *attr = edge_attr(edge);
    if (!(attr->flags & ATTR_ALLOW_FILES))
        return true;
    if ((attr->flags & ATTR_SINGLE_FILE) && count_files(dep->files, NULL, 2) != 1)
        return EDGE_FAIL(job, edge, err, "not-a-single-file", "%s must produce a single file",
                         label_cstr(dep->label));

    bool is_built_in = edge->side == &job->own && job->rule->rule_class->native;
    if (is_built_in && (attr->providers.count || depset_is_empty(dep->files)))
        return true;
    if ((!attr->extensions.count && !(attr->flags & ATTR_NON_EMPTY)) || has_taken_file(attr, dep))
        return true;
    if (!attr->extensions.count)
        return EDGE_FAIL(job, edge, err, "no-usable-file", "%s does not produce any file",
                         label_cstr(dep->label));
    return EDGE_FAIL(job, edge, err, "no-usable-file",
                     "%s does not produce any file that the attribute takes (expected %s)",
                     label_cstr(dep->label), extensions_text(job, attr));
}

/* ---- Its kind and providers ---- */

static bool has_all(const Configured *dep, ProviderSet set)
{
    for (size_t i = 0; i < set.count; i++) {
        if (!configured_has_provider(dep, set.providers[i]))
            return false;
    }
    return true;
}

static const char *missing_providers_text(const Job *job, const Attr *attr, const Configured *dep)
{
    StrList alternatives = {0};
    for (size_t i = 0; i < attr->providers.count; i++) {
        ProviderSet set = attr->providers.items[i];
        StrList names = {0};
        for (size_t j = 0; j < set.count; j++) {
            if (!configured_has_provider(dep, set.providers[j]))
                vec_push(job->arena, &names, str_from(set.providers[j]->name));
        }
        vec_push(job->arena, &alternatives, str_join(job->arena, names, STR(" and ")));
    }
    return str_join(job->arena, alternatives, STR(", or ")).ptr;
}

static bool check_rule_kind(const Job *job, const Edge *edge, const Configured *dep, Diag *err)
{
    const Attr *attr = edge_attr(edge);
    const char *kind = sym_cstr(dep->target->rule_class->name);
    if ((!attr->providers.count && !attr->allowed_rules.count) ||
        str_list_has(attr->allowed_rules, str_from(kind)))
        return true;
    for (size_t i = 0; i < attr->providers.count; i++) {
        if (has_all(dep, attr->providers.items[i]))
            return true;
    }
    if (edge->side == &job->own && job->rule->rule_class->native && has_taken_file(attr, dep))
        return true;
    if (!attr->providers.count)
        return EDGE_FAIL(
            job, edge, err, "misplaced-rule", "the %s rule %s is misplaced here (expected %s)",
            kind, label_cstr(dep->label), str_join(job->arena, attr->allowed_rules, STR(", ")).ptr);
    return EDGE_FAIL(job, edge, err, "missing-provider",
                     "the %s rule %s does not have mandatory providers: %s", kind,
                     label_cstr(dep->label), missing_providers_text(job, attr, dep));
}

static bool check_executable(const Job *job, const Edge *edge, const Configured *dep, Diag *err)
{
    return !(edge_attr(edge)->flags & ATTR_EXECUTABLE) || dep->executable ||
           EDGE_FAIL(job, edge, err, "not-executable",
                     "%s does not refer to a valid executable target", label_cstr(dep->label));
}

bool check_edge(const Job *job, const Edge *edge, const Configured *dep, Diag *err)
{
    if (!check_visible(job, edge, err))
        return false;
    /* The rest is checked between an alias's dependent and its actual target. */
    if (rule_class_is_alias(job->rule->rule_class))
        return true;

    warn_if_deprecated(job, edge, dep);
    switch (dep->target->kind) {
    case TARGET_PACKAGE_GROUP:
        return EDGE_FAIL(job, edge, err, "misplaced-rule",
                         "the package group %s is misplaced here: it belongs only in visibility",
                         label_cstr(dep->label));
    case TARGET_RULE:
        return check_testonly(job, edge, dep, err) && check_rule_kind(job, edge, dep, err) &&
               check_rule_files(job, edge, dep, err) && check_executable(job, edge, dep, err);
    default:
        return check_file(job, edge, dep, err);
    }
}
