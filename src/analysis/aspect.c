#include "analysis/aspect.h"

#include "analysis/config_edit.h"
#include "analysis/failure.h"
#include "analysis/job.h"
#include "analysis/rule/providers.h"
#include "analysis/setting.h"
#include "analysis/state.h"

/* ---- Parameters ---- */

/* Where parameters come from: a rule, or else texts. */
typedef struct {
    const Target *rule;
    const ResolvedAttr *attrs;
    StrList texts;
} ParameterSource;

static Value parameter_from_rule(const ParameterSource *source, const Attr *attr)
{
    size_t index = rule_class_find_attr(source->rule->rule_class, attr->name);
    if (index == NO_ATTR || source->rule->rule_class->attrs[index].type != attr->type)
        return VALUE_UNSET;
    return source->attrs[index].value;
}

static bool parameter_from_texts(StrList texts, const Attr *attr, Value *out, Diag *err)
{
    for (size_t i = 0; i < texts.count; i++) {
        Str name, text;
        str_cut(texts.items[i], '=', &name, &text);
        if (!str_equal(name, sym_str(attr->name)))
            continue;
        int64_t number;
        bool truth;
        if (attr->type == ATTR_STRING)
            *out = string_of_sym(sym_intern(text));
        else if (attr->type == ATTR_INT && str_to_int(text, &number) && number == (int32_t)number)
            *out = value_int((int32_t)number);
        else if (attr->type == ATTR_BOOL && parse_truth(text, &truth))
            *out = value_bool(truth);
        else
            return diag_set(err, "bad-aspect-parameter", NO_LOC,
                            "'" STR_FMT "' is not of the type of the parameter '%s'", STR_ARG(text),
                            sym_cstr(attr->name));
    }
    return true;
}

static bool check_parameter(Arena *arena, const Aspect *aspect, const Attr *attr, Value value,
                            Diag *err)
{
    if (!value_is_set(value) && (attr->flags & ATTR_MANDATORY))
        return diag_set(err, "bad-aspect-parameter", NO_LOC,
                        "the aspect %s needs a value for its parameter '%s'",
                        sym_cstr(aspect->name), sym_cstr(attr->name));
    ValueSpan allowed = sequence_items(attr->allowed_values);
    if (!value_is_set(value) || !allowed.count)
        return true;
    for (size_t i = 0; i < allowed.count; i++) {
        if (value_equal(allowed.items[i], value))
            return true;
    }
    Buf text = {.arena = arena};
    value_repr(value, &text);
    buf_add(&text, STR(" is not one of "));
    value_repr(attr->allowed_values, &text);
    return diag_set(err, "bad-aspect-parameter", NO_LOC,
                    "in the parameter '%s' of the aspect %s: %s", sym_cstr(attr->name),
                    sym_cstr(aspect->name), buf_str(&text).ptr);
}

static bool bind_parameters(Arena *arena, AspectUse *use, const ParameterSource *source, Diag *err)
{
    const Aspect *aspect = use->aspect;
    Value *values = ARENA_ARRAY(arena, Value, aspect->attr_count);
    bool any = false;
    for (size_t i = 0; i < aspect->attr_count; i++) {
        const Attr *attr = &aspect->attrs[i];
        Value value = VALUE_UNSET;
        if (sym_cstr(attr->name)[0] == '_')
            continue;
        if (source->rule)
            value = parameter_from_rule(source, attr);
        else if (!parameter_from_texts(source->texts, attr, &value, err))
            return false;
        if (!check_parameter(arena, aspect, attr, value, err))
            return false;
        if (!value_is_set(value) || value_equal(value, attr->default_value))
            continue;
        /* Equal parameters must have equal bits. */
        values[i] = value_is_string(value) ? string_of_sym(sym_intern(string_str(value))) : value;
        any = true;
    }
    use->parameters = any ? key_intern(values, aspect->attr_count * sizeof *values) : 0;
    return true;
}

Value aspect_attr_value(AspectUse use, size_t attr)
{
    Value value = VALUE_UNSET;
    if (use.parameters)
        memcpy(&value, key_bytes((uint32_t)use.parameters).ptr + attr * sizeof value, sizeof value);
    return value_is_set(value) ? value : use.aspect->attrs[attr].default_value;
}

/* ---- Paths ---- */

static bool path_has(AspectPath path, AspectUse use)
{
    for (size_t i = 0; i < path.count; i++) {
        if (path.items[i].aspect == use.aspect && path.items[i].parameters == use.parameters)
            return true;
    }
    return false;
}

/* An aspect can require only those defined before it, which bounds the recursion. */
static bool path_add(Arena *arena, AspectPath *path, const Aspect *aspect,
                     const ParameterSource *source, Diag *err)
{
    AspectUse use = {aspect, 0};
    if (!bind_parameters(arena, &use, source, err))
        return false;
    if (path_has(*path, use))
        return true;
    for (size_t i = 0; i < aspect->required_aspects.count; i++) {
        if (!path_add(arena, path, aspect->required_aspects.items[i], source, err))
            return false;
    }
    vec_push(arena, path, use);
    return true;
}

bool aspect_path_add_for_rule(Arena *arena, AspectPath *path, const Aspect *aspect,
                              const Target *rule, const ResolvedAttr *attrs, Diag *err)
{
    return path_add(arena, path, aspect, &(ParameterSource){rule, attrs}, err);
}

bool aspect_path_add_with_texts(Arena *arena, AspectPath *path, const Aspect *aspect, StrList texts,
                                Diag *err)
{
    return path_add(arena, path, aspect, &(ParameterSource){.texts = texts}, err);
}

static bool advertises(ProviderSet advertised, ProviderChoice wanted)
{
    for (size_t c = 0; c < wanted.count; c++) {
        size_t found = 0;
        for (size_t w = 0; w < wanted.items[c].count; w++) {
            size_t a = 0;
            while (a < advertised.count && advertised.providers[a] != wanted.items[c].providers[w])
                a++;
            found += a < advertised.count;
        }
        if (found == wanted.items[c].count)
            return true;
    }
    return false;
}

static bool needs_first(const Aspect *aspect, const Aspect *other)
{
    for (size_t i = 0; i < aspect->required_aspects.count; i++) {
        if (aspect->required_aspects.items[i] == other)
            return true;
    }
    return false;
}

static bool sees(const Aspect *aspect, const Aspect *earlier)
{
    return needs_first(aspect, earlier) ||
           advertises(earlier->provides, aspect->required_aspect_providers);
}

/* The aspects that `keep` marks, and each that stands in `relation` to a later one that is kept. */
static AspectPath path_closure(Arena *arena, AspectPath path, bool *keep,
                               bool (*relation)(const Aspect *later, const Aspect *earlier))
{
    for (size_t later = path.count; later-- > 0;) {
        for (size_t i = 0; keep[later] && i < later; i++)
            keep[i] = keep[i] || relation(path.items[later].aspect, path.items[i].aspect);
    }
    AspectPath kept = {0};
    for (size_t i = 0; i < path.count; i++) {
        if (keep[i])
            vec_push(arena, &kept, path.items[i]);
    }
    return kept;
}

void aspect_path_propagate(Arena *arena, AspectPath *path, AspectPath applied, Sym attr)
{
    if (!applied.count)
        return;
    bool *keep = ARENA_ARRAY(arena, bool, applied.count);
    for (size_t i = 0; i < applied.count; i++) {
        StrList along = applied.items[i].aspect->attr_aspects;
        keep[i] = str_list_has(along, sym_str(attr)) || str_list_has(along, STR("*"));
    }
    AspectPath travelling = path_closure(arena, applied, keep, needs_first);
    for (size_t i = 0; i < travelling.count; i++) {
        if (!path_has(*path, travelling.items[i]))
            vec_push(arena, path, travelling.items[i]);
    }
}

/* Those that apply to a rule, or to one of its output files. Bazel 7 does not hold a requested
 * target to required_providers. */
static AspectPath path_for_target(Arena *arena, AspectPath path, const Target *target,
                                  bool is_requested)
{
    bool is_file = target->kind == TARGET_OUTPUT_FILE;
    const RuleClass *rule_class = is_file ? target->generator->rule_class : target->rule_class;
    AspectPath kept = {0};
    for (size_t i = 0; rule_class && i < path.count; i++) {
        const Aspect *aspect = path.items[i].aspect;
        if ((!is_file || aspect->apply_to_generating_rules) &&
            (is_requested || !aspect->required_providers.count ||
             advertises(rule_class->provides, aspect->required_providers)))
            vec_push(arena, &kept, path.items[i]);
    }
    return kept;
}

static uint32_t path_intern(AspectPath path)
{
    return key_intern(path.items, path.count * sizeof *path.items);
}

static AspectPath path_of_key(Arena *arena, NodeKey key)
{
    Str bytes = key_bytes(key.extra);
    size_t count = bytes.len / sizeof(AspectUse);
    return (AspectPath){arena_copy(arena, bytes.ptr, bytes.len), count, count};
}

/* ---- One aspect on one rule ---- */

static const void *compute_aspect(Task *task, NodeKey key, Diag *err)
{
    const Target *rule = load_target(task, key.label, err);
    return rule ? job_run_aspect(task, key, rule, path_of_key(task_arena(task), key), err) : NULL;
}

static void describe_aspect(NodeKey key, Buf *out)
{
    Str bytes = key_bytes(key.extra);
    AspectUse last;
    memcpy(&last, bytes.ptr + bytes.len - sizeof last, sizeof last);
    buf_format(out, "the aspect %s on %s", sym_cstr(last.aspect->name), label_cstr(key.label));
}

static const NodeKind aspect_node = {compute_aspect, describe_aspect};

/* Leaves out the earlier aspects that this one cannot see, so that all its users share one node. */
static NodeKey aspect_key(Arena *arena, const Target *rule, const Config *config, AspectPath path,
                          size_t index)
{
    bool *keep = ARENA_ARRAY(arena, bool, path.count);
    keep[index] = true;
    return (NodeKey){&aspect_node, rule->label, config_id(config),
                     path_intern(path_closure(arena, path, keep, sees))};
}

/* ---- Views ---- */

static const NodeKind view_node, requested_view_node;

typedef struct {
    const Configured *plain;
    const Target *rule; /* that the aspects run on */
    AspectPath path;
} View;

static void await_aspects(Task *task, const View *view)
{
    for (size_t i = 0; i < view->path.count; i++)
        graph_await(task,
                    aspect_key(task_arena(task), view->rule, view->plain->config, view->path, i));
}

static const Configured *merge_aspects(Task *task, NodeKey from, const View *view, Diag *err)
{
    const Configured *plain = view->plain;
    Configured *merged = configured_copy(plain);
    const Configured **deps =
        ARENA_ARRAY(arena_forever(), const Configured *, plain->dep_count + view->path.count);
    for (size_t i = 0; i < plain->dep_count; i++)
        deps[i] = plain->deps[i];
    merged->deps = deps;

    for (size_t i = 0; i < view->path.count; i++) {
        NodeKey key = aspect_key(task_arena(task), view->rule, plain->config, view->path, i);
        const Configured *result = graph_get(task, key, err);
        if (!result) {
            failure_record(task, from, key, err);
            return NULL;
        }
        if (result->incompatible) {
            merged->incompatible = result->incompatible;
            continue;
        }
        if (!configured_add_aspect(merged, result, err)) {
            diag_locate(err, view->rule->loc);
            return NULL;
        }
        deps[merged->dep_count++] = result;
    }
    return merged;
}

static const void *finish_view(Task *task, NodeKey key, void *state, Diag *err)
{
    return merge_aspects(task, key, state, err);
}

static const void *start_aspects(Task *task, NodeKey key, UNUSED void *state, Diag *err)
{
    const Configured *plain = graph_get(task, target_key(key.label, config_by_id(key.config)), err);
    if (!plain || plain->incompatible)
        return plain;
    Arena *arena = task_arena(task);
    const Target *target = plain->target;
    View *view = ARENA_NEW(arena, View);
    view->plain = plain;
    view->rule = target->kind == TARGET_OUTPUT_FILE ? target->generator : target;
    view->path =
        path_for_target(arena, path_of_key(arena, key), target, key.kind == &requested_view_node);
    if (!view->path.count)
        return plain;
    await_aspects(task, view);
    return graph_continue(task, finish_view, view);
}

static const void *compute_view(Task *task, NodeKey key, UNUSED Diag *err)
{
    graph_await(task, target_key(key.label, config_by_id(key.config)));
    return graph_continue(task, start_aspects, NULL);
}

static void describe_view(NodeKey key, Buf *out)
{
    buf_format(out, "%s, with aspects", label_cstr(key.label));
}

static const NodeKind view_node = {compute_view, describe_view};
static const NodeKind requested_view_node = {compute_view, describe_view};

NodeKey aspect_view_key(const Target *target, const Config *config, AspectPath path)
{
    NodeKey plain = target_key_of(target, config);
    if (!path.count || !plain.config)
        return plain;
    return (NodeKey){&view_node, target->label, plain.config, path_intern(path)};
}

NodeKey aspect_requested_view_key(const Target *target, const Config *config, AspectPath path)
{
    NodeKey key = aspect_view_key(target, config, path);
    if (key.kind == &view_node)
        key.kind = &requested_view_node;
    return key;
}

bool aspect_await_base(Task *task, const Target *rule, const Config *config, AspectPath path)
{
    for (size_t i = 0; i + 1 < path.count; i++)
        graph_await(task, aspect_key(task_arena(task), rule, config, path, i));
    return path.count > 1;
}

const Configured *aspect_base(Task *task, const Target *rule, const Config *config, AspectPath path,
                              Diag *err)
{
    NodeKey key = target_key_settled(rule, config);
    View view = {graph_get(task, key, err), rule, path};
    view.path.count--;
    return view.plain && view.path.count ? merge_aspects(task, key, &view, err) : view.plain;
}
