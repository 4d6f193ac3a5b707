/* rule(parent = ...): what a rule takes over from the one that it extends. */
#include "load/attr_value.h"
#include "load/definition.h"
#include "load/loader.h"

const RuleClass *read_parent(Eval *ev, Value value)
{
    const RuleClass *parent = NULL;
    if (!check_rule_extension(ev, "'parent'") || !deferred_rule_class(ev, value, &parent))
        return NULL;
    if (!parent)
        eval_fail(ev, "'parent' takes a rule, but got a value of type %s", value_type_name(value));
    else if (parent->native)
        diag_set(eval_diag(ev), "not-supported", eval_argument_loc(ev, SYM("parent")),
                 "extending the built-in rule %s is not supported", sym_cstr(parent->name));
    else if (parent->flags & (RULE_FINAL | RULE_ANALYSIS_TEST) || parent->build_setting ||
             value_is_set(parent->outputs))
        eval_fail(ev, "the rule %s cannot be extended", sym_cstr(parent->name));
    else
        return parent;
    return NULL;
}

/* A child may give a public attribute of labels another default, and more aspects. */
static bool override_attr(Eval *ev, Attr *inherited, const Attr *own)
{
    const char *name = sym_cstr(own->name);
    if (attr_is_private(own))
        return eval_fail(ev, "the parent has the private attribute '%s' too; rename it", name);
    if (own->type != inherited->type || (own->type != ATTR_LABEL && own->type != ATTR_LABEL_LIST))
        return eval_fail(ev,
                         "the parent has the attribute '%s'; only a label or a list of labels "
                         "can be overridden, by one of the same type",
                         name);
    if (own->flags || own->transition || own->providers.count)
        return eval_fail(ev, "only the default and the aspects of '%s' can be overridden", name);
    if (value_truth(own->default_value))
        inherited->default_value = own->default_value;
    AspectList aspects = {0};
    const AspectList *lists[] = {&inherited->aspects, &own->aspects};
    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        for (size_t j = 0; j < lists[i]->count; j++)
            vec_push(arena_forever(), &aspects, lists[i]->items[j]);
    }
    inherited->aspects = aspects;
    return true;
}

bool inherit_rule_attrs(Eval *ev, const RuleClass *parent, AttrList *attrs)
{
    AttrList all = {0};
    for (size_t i = 0; i < parent->own_attr_count; i++) {
        vec_push(arena_forever(), &all, parent->attrs[i]);
        if (!vec_last(&all).file.id)
            vec_last(&all).file = parent->file;
    }
    for (size_t i = 0; i < attrs->count; i++) {
        size_t index = attr_list_find(all, attrs->items[i].name);
        if (index == NO_ATTR)
            vec_push(arena_forever(), &all, attrs->items[i]);
        else if (!override_attr(ev, &all.items[index], &attrs->items[i]))
            return false;
    }
    *attrs = all;
    return true;
}

static void inherit_exec_groups(RuleClass *child)
{
    ExecGroupList theirs = child->parent->exec_groups, *own = &child->exec_groups;
    for (size_t i = 0; i < theirs.count; i++) {
        size_t at = 0;
        while (at < own->count && !sym_equal(own->items[at].name, theirs.items[i].name))
            at++;
        if (at == own->count)
            vec_push(arena_forever(), own, (ExecGroup){theirs.items[i].name});
        exec_group_merge(&own->items[at], &theirs.items[i]);
    }
}

bool inherit_rule_needs(Eval *ev, RuleClass *child)
{
    const RuleClass *parent = child->parent;
    if (child->transition && parent->transition)
        return diag_set(eval_diag(ev), "not-supported", eval_argument_loc(ev, SYM("cfg")),
                        "a cfg on both a rule and its parent is not supported");
    if (parent->transition)
        child->transition = parent->transition;
    inherit_exec_groups(child);

    VEC(const Provider *) provides = {0};
    const ProviderSet sets[] = {parent->provides, child->provides};
    for (size_t i = 0; i < ARRAY_LEN(sets); i++) {
        for (size_t j = 0; j < sets[i].count; j++)
            vec_push(arena_forever(), &provides, sets[i].providers[j]);
    }
    child->provides = (ProviderSet){provides.items, provides.count};
    return true;
}
