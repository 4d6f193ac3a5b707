#include "repo/definition.h"

#include "load/label_value.h"

const char repo_host_kind;

/* Every rule takes these, and only `ctx.attr` ever shows them. */
static const struct {
    const char *name;
    AttrType type;
} inert_attrs[] = {
    {"visibility", ATTR_STRING_LIST},    {"tags", ATTR_STRING_LIST},
    {"features", ATTR_STRING_LIST},      {"testonly", ATTR_BOOL},
    {"deprecation", ATTR_STRING},        {"generator_name", ATTR_STRING},
    {"generator_function", ATTR_STRING}, {"generator_location", ATTR_STRING},
};

static size_t find_attr(AttrList attrs, Sym name)
{
    for (size_t i = 0; i < attrs.count; i++)
        if (sym_equal(attrs.items[i].name, name))
            return i;
    return NO_ATTR;
}

static bool make_attrs(Eval *ev, Value declared, AttrList *attrs)
{
    Arena *forever = arena_forever();
    vec_push(forever, attrs, attr_make(SYM("name"), ATTR_STRING, ATTR_MANDATORY));
    vec_push(forever, attrs, attr_make(SYM("repo_mapping"), ATTR_STRING_DICT, 0));
    if (value_is_given(declared) && !attrs_from_dict(ev, declared, attrs))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(inert_attrs); i++) {
        Sym name = sym_intern(str_from(inert_attrs[i].name));
        if (find_attr(*attrs, name) == NO_ATTR)
            vec_push(forever, attrs, attr_make(name, inert_attrs[i].type, 0));
    }
    return true;
}

enum { RULE_IMPLEMENTATION, RULE_ATTRS, RULE_LOCAL, RULE_ENVIRON, RULE_CONFIGURE, RULE_REMOTABLE };

static const Param repository_rule_params[] = {
    [RULE_IMPLEMENTATION] = {"implementation", T_CALLABLE, P_REQUIRED},
    [RULE_ATTRS] = {"attrs", T_DICT | T_NONE, P_NAMED},
    [RULE_LOCAL] = {"local", T_BOOL, P_NAMED},
    [RULE_ENVIRON] = {"environ", T_SEQUENCE, P_NAMED},
    [RULE_CONFIGURE] = {"configure", T_BOOL, P_NAMED},
    [RULE_REMOTABLE] = {"remotable", T_BOOL, P_NAMED},
    {"doc", T_STRING | T_NONE, P_NAMED},
    {0},
};

static bool repository_rule(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    RepoRule *rule = heap_new(eval_heap(ev), &repo_rule_type, sizeof *rule);
    rule->file = eval_frame(ev, 0).module_host;
    rule->implementation = args[RULE_IMPLEMENTATION];
    rule->local = value_same(args[RULE_LOCAL], VALUE_TRUE);
    rule->configure = value_same(args[RULE_CONFIGURE], VALUE_TRUE);

    StrList environ;
    if (!eval_strings(ev, args[RULE_ENVIRON], "environ", &environ) ||
        !make_attrs(ev, args[RULE_ATTRS], &rule->attrs))
        return false;
    /* That allows remote execution, and does not ask for it. So this attribute changes nothing. */
    if (value_same(args[RULE_REMOTABLE], VALUE_TRUE))
        vec_push(arena_forever(), &rule->attrs,
                 attr_make(SYM("exec_properties"), ATTR_STRING_DICT, 0));
    for (size_t i = 0; i < environ.count; i++)
        vec_push(arena_forever(), &rule->environ, str_copy(arena_forever(), environ.items[i]));
    *result = value_object(rule);
    return true;
}

const Builtin repository_rule_builtin = {"repository_rule", repository_rule,
                                         repository_rule_params};

static void rule_visit(void *self, Visitor *visitor)
{
    visitor->visit(visitor, &((RepoRule *)self)->implementation);
}

static void rule_repr(Value self, Buf *out)
{
    const RepoRule *rule = value_as(self, &repo_rule_type);
    if (rule->name.id)
        buf_format(out, "<starlark repository rule %s%%%s>", label_cstr(rule->file->label),
                   sym_cstr(rule->name));
    else
        buf_add(out, STR("<anonymous starlark repository rule>"));
}

static bool rule_bind_global(UNUSED Eval *ev, Value self, Sym name)
{
    RepoRule *rule = value_as(self, &repo_rule_type);
    if (!value_is_frozen(self) && !rule->name.id)
        rule->name = name;
    return true;
}

static bool rule_call(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    const RepoRule *rule = value_as(self, &repo_rule_type);
    RepoHost *host = eval_host(ev, &repo_host_kind);
    if (!host || !host->declare)
        return eval_fail(ev, "a repository rule can be called only from WORKSPACE, a macro that "
                             "it calls, or a module extension");
    if (!rule->name.id || !value_is_frozen(self))
        return eval_fail(ev, "a repository rule must be assigned to a global of a .bzl file "
                             "before it is called");
    *result = VALUE_NONE;
    return host->declare(host, ev, rule, args);
}

const Type repo_rule_type = {
    .name = "repository_rule",
    .visit = rule_visit,
    .repr = rule_repr,
    .call = rule_call,
    .bind_global = rule_bind_global,
};

bool repo_name_is_valid(Str name)
{
    for (size_t i = 0; i < name.len; i++) {
        char c = name.ptr[i];
        bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
        if (!letter && !(c >= '0' && c <= '9') && c != '_' && c != '-' && c != '.')
            return false;
    }
    return name.len && !str_is(name, ".") && !str_is(name, "..");
}

RepoDef *repo_def_from_call(Eval *ev, const RepoRule *rule, const CallArgs *args,
                            const LabelReader *reader)
{
    Value *values = ARENA_ARRAY(arena_forever(), Value, rule->attrs.count);
    if (!attrs_bind(ev, sym_str(rule->name), rule->attrs, args, reader, values))
        return NULL;
    Str name = string_str(values[REPO_ATTR_NAME]);
    if (!repo_name_is_valid(name)) {
        diag_set(eval_diag(ev), "invalid-repository-name", eval_argument_loc(ev, SYM("name")),
                 "'" STR_FMT "' is not a valid repository name", STR_ARG(name));
        diag_fix(eval_diag(ev), "use only letters, digits, '_', '-' and '.'");
        return NULL;
    }
    RepoDef *def = ARENA_NEW(arena_forever(), RepoDef);
    def->name = def->original_name = sym_intern(name);
    def->rule = rule;
    def->values = values;
    def->loc = eval_frame(ev, eval_depth(ev) - 1).loc;
    def->origin = eval_frame(ev, 0).loc;
    return def;
}

static Value attr_at(const RepoDef *def, size_t index)
{
    if (index == REPO_ATTR_NAME)
        return string_of_sym(def->name);
    Value given = def->values[index];
    return value_is_set(given) ? given : def->rule->attrs.items[index].default_value;
}

Value repo_def_attr(const RepoDef *def, Sym name)
{
    size_t index = find_attr(def->rule->attrs, name);
    return index == NO_ATTR ? VALUE_UNSET : attr_at(def, index);
}

Value repo_def_struct(Heap *heap, const RepoDef *def)
{
    AttrList attrs = def->rule->attrs;
    Sym *names = ARENA_ARRAY(heap_arena(heap), Sym, attrs.count);
    Value *values = ARENA_ARRAY(heap_arena(heap), Value, attrs.count);
    size_t count = 0;
    for (size_t i = 0; i < attrs.count; i++) {
        if (i == REPO_ATTR_MAPPING)
            continue;
        names[count] = attrs.items[i].name;
        values[count++] = attr_at(def, i);
    }
    return struct_new(heap, VALUE_UNSET, names, values, count);
}

/* Labels show as strings there, and lists as tuples. */
static Value summary_value(Value value)
{
    Label label;
    if (value_as_label(value, &label))
        return string_new(heap_frozen(), label_str(label));
    if (!value_has_type(value, T_LIST))
        return value;
    ValueSpan items = sequence_items(value);
    ArenaMark scratch = scratch_begin(NULL);
    Value *shown = ARENA_ARRAY(scratch.arena, Value, items.count);
    for (size_t i = 0; i < items.count; i++)
        shown[i] = value_as_label(items.items[i], &label)
                       ? string_new(heap_frozen(), label_str(label))
                       : items.items[i];
    Value tuple = tuple_new(heap_frozen(), shown, items.count);
    arena_release(scratch);
    return tuple;
}

Value repo_def_summary(const RepoDef *def)
{
    Heap *heap = heap_frozen();
    Value summary = dict_new(heap);
    dict_set(heap, summary, string_of_sym(SYM("name")), string_of_sym(def->original_name));
    dict_set(heap, summary, string_of_sym(SYM("kind")), string_of_sym(def->rule->name));
    for (size_t i = REPO_ATTR_MAPPING + 1; i < def->rule->attrs.count; i++) {
        Sym name = def->rule->attrs.items[i].name;
        Value value = attr_at(def, i);
        if (value_is_given(value) && sym_cstr(name)[0] != '_')
            dict_set(heap, summary, string_of_sym(name), summary_value(value));
    }
    return summary;
}

Fingerprint repo_def_fingerprint(const RepoDef *def)
{
    Buf text = {0};
    buf_format(&text, "%s %s%%%s", sym_cstr(def->original_name), label_cstr(def->rule->file->label),
               sym_cstr(def->rule->name));
    for (size_t i = 0; i < def->rule->attrs.count; i++) {
        buf_add_char(&text, '\n');
        if (i != REPO_ATTR_MAPPING)
            value_repr(attr_at(def, i), &text);
    }
    Fingerprint fingerprint = fingerprint_add_str(def->rule->file->fingerprint, buf_str(&text));
    buf_free(&text);
    return fingerprint;
}

static const RepoHost *declaring_host(Eval *ev, const char *function)
{
    const RepoHost *host = eval_host(ev, &repo_host_kind);
    if (host && host->declare)
        return host;
    eval_fail(ev,
              "native.%s() can be called only while a BUILD file, WORKSPACE or a module "
              "extension is evaluated",
              function);
    return NULL;
}

static bool existing_rule(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    const RepoHost *host = declaring_host(ev, "existing_rule");
    if (!host)
        return false;
    Value summary = dict_get(host->existing, args[0]);
    *result = value_is_set(summary) ? summary : VALUE_NONE;
    return true;
}

static bool existing_rules(Eval *ev, UNUSED Value self, UNUSED const Value *args, Value *result)
{
    const RepoHost *host = declaring_host(ev, "existing_rules");
    if (!host)
        return false;
    /* A copy, since the caller may declare more while it walks this. */
    *result = dict_new(eval_heap(ev));
    Value name, summary;
    for (size_t at = 0; dict_next(host->existing, &at, &name, &summary);)
        dict_set(eval_heap(ev), *result, name, summary);
    return true;
}

const Builtin repo_existing_builtins[] = {
    {"existing_rule", existing_rule, (const Param[]){{"name", T_STRING, P_REQUIRED}, {0}}},
    {"existing_rules", existing_rules, NULL},
    {0},
};
