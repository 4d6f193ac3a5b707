#include "cli/tables.h"

#include "cli/command.h"
#include "cli/front.h"
#include "load/attr_value.h"

/* The commands that take a flag with these IN_ bits. "startup" stands for the place before them. */
static json_t *takers(uint32_t where)
{
    json_t *names = json_array();
    if (where & scope_startup()->flags)
        json_array_append_new(names, json_string(scope_startup()->command));
    size_t count;
    const Command *commands = command_table(&count);
    for (size_t i = 0; i < count; i++) {
        if (where & scope_find(str_from(commands[i].name))->flags)
            json_array_append_new(names, json_string(commands[i].name));
    }
    return names;
}

static json_t *list_commands(void)
{
    json_t *list = json_array();
    size_t count;
    const Command *commands = command_table(&count);
    for (const Command *row = commands; row < commands + count; row++)
        json_array_append_new(
            list, json_pack("{ss ss ss sb ss}", "name", row->name, "arguments", row->arguments,
                            "summary", row->summary, "needs_workspace", row->where == IN_WORKSPACE,
                            "rc_lines", scope_find(str_from(row->name))->sections));
    return list;
}

static json_t *list_missing_commands(void)
{
    json_t *list = json_array();
    StrList names = scope_commands(arena_forever());
    for (size_t i = 0; i < names.count; i++) {
        Diag unused;
        if (!command_find(names.items[i], &unused))
            json_array_append_new(list, json_text(names.items[i]));
    }
    return list;
}

static json_t *list_flags(void)
{
    json_t *list = json_array();
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        const Flag *flag = flag_info(id);
        const char short_name[] = {flag->short_name, 0};
        json_array_append_new(
            list, json_pack("{ss ss sb ss ss? sb so ss}", "name", flag->name, "short", short_name,
                            "switch", flag_is_switch(id), "value", flag_value_form(id), "default",
                            flag->default_text, "repeats", flag_accumulates(id), "commands",
                            takers(flag->commands), "help", flag->help));
    }
    return list;
}

static json_t *list_ignored_flags(void)
{
    json_t *list = json_array();
    ForeignFlag flag;
    for (ForeignCursor at = {0}; foreign_next(&at, &flag);)
        json_array_append_new(
            list,
            json_pack("{so ss so}", "name", json_text(flag.name), "reason", flag.group->reason,
                      "only", flag.group->is_fixed ? json_text(flag.values) : json_null()));
    return list;
}

static json_t *describe_attr(const AttrDef *attr)
{
    return json_pack("{ss ss ss? ss? sb sb ss?}", "name", attr->name, "type",
                     attr_type_phrase(attr->type), "default", attr->default_text, "values",
                     attr->values, "mandatory", (attr->flags & ATTR_MANDATORY) != 0, "supported",
                     !(attr->flags & ATTR_REFUSED), "help", attr->doc);
}

static json_t *describe_rule(NamedRule rule)
{
    const RuleClass *rule_class = rule.rule_class;
    const RuleDef *def = rule_class ? rule_class->native : NULL;
    json_t *fields =
        json_pack("{so sb}", "name", json_text(rule.name), "supported", !def || def->analyse);
    if (!def || !def->analyse)
        return fields;

    json_t *own = json_array(), *common = json_array();
    for (size_t i = 0; i < def->attr_count; i++) {
        if (def->attrs[i].name[0] != '_')
            json_array_append_new(own, describe_attr(&def->attrs[i]));
    }
    for (size_t i = rule_class->own_attr_count; i < rule_class->attr_count; i++)
        json_array_append_new(common, json_text(sym_str(rule_class->attrs[i].name)));
    json_object_update_new(fields, json_pack("{ss? so so}", "help", def->doc, "attributes", own,
                                             "common_attributes", common));
    return fields;
}

static json_t *list_rules(const Invocation *inv)
{
    Graph *graph = graph_new(&inv->layout, 1);
    NamedRules rules = loader_rules(front_new_loader(graph_root_task(graph), inv->options));
    graph_finish(graph);
    json_t *list = json_array();
    for (size_t i = 0; i < rules.count; i++)
        json_array_append_new(list, describe_rule(rules.items[i]));
    return list;
}

json_t *tables_as_json(const Invocation *inv)
{
    return json_pack("{so so so so so}", "commands", list_commands(), "missing_commands",
                     list_missing_commands(), "flags", list_flags(), "ignored_flags",
                     list_ignored_flags(), "rules", list_rules(inv));
}
