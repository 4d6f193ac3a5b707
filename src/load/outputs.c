/* The output files that a rule declares while its package loads. */
#include "base/path.h"
#include "load/attr_value.h"
#include "load/builder.h"
#include "load/label_value.h"
#include "load/rule_values.h"

typedef struct {
    Eval *ev;
    Arena *arena;
    Builder *builder;
    Target *rule;
    VEC(RuleOutput) outputs;
} Declaring;

static bool fail_nested(const Declaring *d, const Target *file, const Target *below)
{
    Diag *err = eval_diag(d->ev);
    diag_set(err, "output-conflict", NO_LOC, "'%s' is an output file, and also a folder of '%s'",
             sym_cstr(label_name(file->label)), sym_cstr(label_name(below->label)));
    const Target *other = file->generator == d->rule ? below->generator : file->generator;
    if (other != d->rule)
        diag_note(err, other->loc, "%s declares the other", label_cstr(other->label));
    return diag_fix(err, "rename one of them");
}

static bool check_nesting(const Declaring *d, const Target *file)
{
    Builder *builder = d->builder;
    Str name = sym_str(label_name(file->label));
    MapValue *below = str_map_find(&builder->output_folders, name);
    if (below)
        return fail_nested(d, file, below->constant);
    for (Str folder = path_dirname(name); folder.len > 0; folder = path_dirname(folder)) {
        const Target *above = builder_find(builder, sym_intern(folder));
        if (above && above->kind == TARGET_OUTPUT_FILE)
            return fail_nested(d, above, file);
        str_map_put(task_arena(builder->base.task), &builder->output_folders, folder, NULL)
            ->constant = file;
    }
    return true;
}

static bool declare(Declaring *d, Sym key, Sym name)
{
    Target *file;
    if (sym_equal(name, label_name(d->rule->label))) {
        /* The label stays the rule's. */
        report(SEVERITY_WARNING, "rule-and-file", d->rule->loc,
               "%s is both a rule and its output file; rename the rule",
               label_cstr(d->rule->label));
        file = ARENA_NEW(arena_forever(), Target);
        *file = (Target){TARGET_OUTPUT_FILE, d->rule->label, d->rule->package, d->rule->loc};
    } else {
        file = builder_add(d->builder, TARGET_OUTPUT_FILE, name, d->rule->loc, eval_diag(d->ev));
        if (!file)
            return false;
    }
    file->generator = d->rule;
    vec_push(d->arena, &d->outputs, (RuleOutput){key, file});
    return check_nesting(d, file);
}

static bool placeholder_text(const Declaring *d, Str placeholder, Str *text)
{
    Str name = sym_str(label_name(d->rule->label));
    if (str_is(placeholder, "dirname") || str_is(placeholder, "basename")) {
        Str base = path_basename(name);
        *text = placeholder.ptr[0] == 'b' ? base : str_prefix(name, name.len - base.len);
        return true;
    }

    size_t index = rule_class_find_attr(d->rule->rule_class, sym_intern(placeholder));
    Value value = index == NO_ATTR ? VALUE_NONE : rule_attr(d->rule, index);
    if (value_has_type(value, T_LIST) && sequence_items(value).count == 1)
        value = sequence_items(value).items[0];
    Label label;
    if (value_is_string(value)) {
        *text = string_str(value);
    } else if (value_as_label(value, &label)) {
        *text = sym_str(label_name(label));
        size_t dot = str_rfind_char(path_basename(*text), '.');
        if (dot != STR_NPOS && !attr_is_output(&d->rule->rule_class->attrs[index]))
            text->len -= path_basename(*text).len - dot;
    } else {
        return eval_fail(d->ev,
                         "%%{" STR_FMT "} in the rule's outputs must name an attribute that holds "
                         "one string or label, with no select()",
                         STR_ARG(placeholder));
    }
    return true;
}

static bool declare_from_template(Declaring *d, Str key, Str template)
{
    Buf name = {.arena = d->arena};
    for (size_t at; (at = str_find(template, STR("%{"))) != STR_NPOS;) {
        Str placeholder, rest, text = {0};
        if (!str_cut(str_skip(template, at + 2), '}', &placeholder, &rest))
            break;
        if (!placeholder_text(d, placeholder, &text))
            return false;
        buf_add(&name, str_prefix(template, at));
        buf_add(&name, text);
        template = rest;
    }
    buf_add(&name, template);
    return declare(d, sym_intern(key), sym_intern(buf_str(&name)));
}

/* A built-in rule's template may start with "ROW:", the row of the era table that it needs. */
static bool is_in_era(Str *template)
{
    Str row, rest;
    EraFeature era;
    if (!str_cut(*template, ':', &row, &rest) || !era_find_feature(row, &era))
        return true;
    *template = rest;
    return starlark_era_has(era);
}

/* It may also start with "ATTRIBUTE?", which the rule must have been given. */
static bool is_called_for(const Target *rule, Str *template)
{
    Str attr, rest;
    if (!str_cut(*template, '?', &attr, &rest))
        return true;
    *template = rest;
    return rule_attr_is_given(rule, rule_class_find_attr(rule->rule_class, sym_intern(attr)));
}

static bool declare_implicit(Declaring *d)
{
    const RuleClass *rule_class = d->rule->rule_class;
    if (rule_class->native) {
        for (Str rest = str_from(rule_class->native->implicit_outputs), template;
             str_next(&rest, ' ', &template);) {
            if (is_in_era(&template) && is_called_for(d->rule, &template) &&
                !declare_from_template(d, template, template))
                return false;
        }
        return true;
    }

    Value templates = rule_class->outputs, key, template;
    if (!value_is_set(templates))
        return true;
    if (!value_has_type(templates, T_DICT) &&
        !rule_call_with_attrs(d->ev, d->rule, templates, &templates))
        return false;
    bool is_valid = value_has_type(templates, T_DICT);
    for (size_t at = 0; is_valid && dict_next(templates, &at, &key, &template);) {
        is_valid = value_is_string(key) && value_is_string(template);
        if (is_valid && !declare_from_template(d, string_str(key), string_str(template)))
            return false;
    }
    return is_valid || eval_fail(d->ev, "the outputs of %s must be a dict of strings",
                                 sym_cstr(rule_class->name));
}

static bool declare_explicit(Declaring *d)
{
    const RuleClass *rule_class = d->rule->rule_class;
    for (size_t i = 0; i < rule_class->own_attr_count; i++) {
        const Attr *attr = &rule_class->attrs[i];
        if (!attr_is_output(attr))
            continue;
        Value value = rule_attr(d->rule, i);
        ValueSpan items =
            attr->type == ATTR_OUTPUT ? (ValueSpan){&value, 1} : sequence_items(value);
        Label label;
        for (size_t j = 0; j < items.count && value_as_label(items.items[j], &label); j++) {
            if (!declare(d, (Sym){0}, label_name(label)))
                return diag_locate(eval_diag(d->ev), eval_argument_loc(d->ev, attr->name));
        }
    }
    return true;
}

bool rule_declare_outputs(Eval *ev, Builder *builder, Target *rule)
{
    Declaring d = {ev, heap_arena(eval_heap(ev)), builder, rule};
    if (!declare_implicit(&d) || !declare_explicit(&d))
        return false;
    rule->outputs.count = rule->outputs.capacity = d.outputs.count;
    if (d.outputs.count > 0)
        rule->outputs.items =
            arena_copy(arena_forever(), d.outputs.items, d.outputs.count * sizeof(RuleOutput));
    return true;
}
