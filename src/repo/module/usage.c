/* The directives of MODULE.bazel that use extensions and repository rules. */
#include "repo/module/directive.h"

/* What use_extension() gives, and with a `tag` what its attributes are. */
typedef struct {
    Object header;
    ModUsage *usage;
    bool is_dev;
    Sym tag;
} Proxy;

static const Type extension_proxy_type, tag_proxy_type;

/* A usage that does not count is not the file's, so all that is added to it is lost. */
static ModUsage *usage_for(Eval *ev, ModBuilder *builder, Str file, Str name, Value dev_dependency)
{
    bool counts = directive_counts(builder, dev_dependency);
    for (size_t i = 0; counts && i < builder->file->usages.count; i++) {
        ModUsage *usage = builder->file->usages.items[i];
        if (str_equal(usage->file, file) && str_equal(usage->name, name))
            return usage;
    }
    ModUsage *usage = ARENA_NEW(arena_forever(), ModUsage);
    *usage = (ModUsage){.file = file, .name = name, .loc = directive_loc(ev)};
    if (counts)
        vec_push(arena_forever(), &builder->file->usages, usage);
    return usage;
}

static const Param use_extension_params[] = {
    {"extension_bzl_file", T_STRING, P_REQUIRED},
    {"extension_name", T_STRING, P_REQUIRED},
    {"dev_dependency", T_BOOL, P_NAMED},
    {"isolate", T_BOOL, P_NAMED},
    {0},
};

static bool call_use_extension(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    ModBuilder *builder = directive_begin(ev, result);
    Str file = directive_string(args[0]), name = directive_string(args[1]);
    LabelParts parts;
    if (!label_split(file, &parts, eval_diag(ev)))
        return false;
    if (!repo_name_is_valid(name))
        return eval_fail(ev, "'%s' is not the name of an extension", name.ptr);
    if (value_same(args[3], VALUE_TRUE) && directive_counts(builder, args[2]))
        return diag_set(eval_diag(ev), "unsupported-argument", NO_LOC,
                        "use_extension(isolate = True) is not supported");
    Proxy *proxy = heap_new(eval_heap(ev), &extension_proxy_type, sizeof *proxy);
    proxy->usage = usage_for(ev, builder, file, name, args[2]);
    proxy->is_dev = value_same(args[2], VALUE_TRUE);
    proxy->usage->has_non_dev_use |= !proxy->is_dev;
    *result = value_object(proxy);
    return true;
}

static bool proxy_get_attr(Eval *ev, Value self, Sym name, Value *result)
{
    const Proxy *proxy = value_as(self, &extension_proxy_type);
    Proxy *tag = heap_new(eval_heap(ev), &tag_proxy_type, sizeof *tag);
    tag->usage = proxy->usage;
    tag->is_dev = proxy->is_dev;
    tag->tag = name;
    *result = value_object(tag);
    return true;
}

static bool tag_call(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    const Proxy *proxy = value_as(self, &tag_proxy_type);
    if (args->positional_count)
        return eval_fail(ev, "the tag %s takes only keyword arguments", sym_cstr(proxy->tag));
    ModTag tag = {proxy->tag, keywords_snapshot(args), proxy->is_dev, directive_loc(ev)};
    vec_push(arena_forever(), &proxy->usage->tags, tag);
    *result = VALUE_NONE;
    return true;
}

static const Type extension_proxy_type = {.name = "module_extension_proxy",
                                          .get_attr = proxy_get_attr};
static const Type tag_proxy_type = {.name = "tag_callable", .call = tag_call};

/* ---- use_repo(), override_repo() and inject_repo() ---- */

static const Param link_params[] = {
    {"extension_proxy", 0, P_REQUIRED | P_POSITIONAL, &extension_proxy_type},
    {"args", 0, P_REST},
    {"kwargs", 0, P_KEYWORDS},
    {0},
};

/* `key = value` names the module's side first in use_repo, and second in the other two. */
static bool add_link(Eval *ev, ModBuilder *builder, ModUsage *usage, ModLink link, Value key,
                     Value value)
{
    if (!value_is_string(value))
        return eval_fail(ev, "a repository's name must be a string, not %s",
                         value_type_name(value));
    bool is_import = link.kind == LINK_IMPORT;
    link.in_module = directive_string(is_import ? key : value);
    link.in_extension = directive_string(is_import ? value : key);
    link.loc = directive_loc(ev);
    if (!directive_check_repo_name(ev, link.in_extension) ||
        (is_import && !directive_claim_name(ev, builder, link.in_module)))
        return false;
    if (is_import || builder->takes_dev)
        vec_push(arena_forever(), &usage->links, link);
    return true;
}

static bool add_links(Eval *ev, ModLink link, const Value *args, Value *result)
{
    ModBuilder *builder = directive_begin(ev, result);
    ModUsage *usage = ((const Proxy *)value_as(args[0], &extension_proxy_type))->usage;
    ValueSpan names = sequence_items(args[1]);
    for (size_t i = 0; i < names.count; i++)
        if (!add_link(ev, builder, usage, link, names.items[i], names.items[i]))
            return false;
    Value key, value;
    for (size_t at = 0; dict_next(args[2], &at, &key, &value);)
        if (!add_link(ev, builder, usage, link, key, value))
            return false;
    return true;
}

static bool call_use_repo(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    return add_links(ev, (ModLink){.kind = LINK_IMPORT}, args, result);
}

static bool call_override_repo(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    return add_links(ev, (ModLink){.kind = LINK_OVERRIDE}, args, result);
}

static bool call_inject_repo(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    return add_links(ev, (ModLink){.kind = LINK_INJECT}, args, result);
}

/* ---- use_repo_rule() ---- */

typedef struct {
    Object header;
    Str file;
    Sym name;
} RuleProxy;

static const Type rule_proxy_type;

static bool call_use_repo_rule(Eval *ev, UNUSED Value self, const Value *args, Value *result)
{
    directive_begin(ev, result);
    RuleProxy *proxy = heap_new(eval_heap(ev), &rule_proxy_type, sizeof *proxy);
    proxy->file = directive_string(args[0]);
    proxy->name = sym_intern(string_str(args[1]));
    *result = value_object(proxy);
    return true;
}

static bool rule_proxy_call(Eval *ev, Value self, const CallArgs *args, Value *result)
{
    static const Param params[] = {{"name", T_STRING, P_REQUIRED | P_NAMED},
                                   {"dev_dependency", T_BOOL, P_NAMED},
                                   {"kwargs", 0, P_KEYWORDS},
                                   {0}};
    const RuleProxy *proxy = value_as(self, &rule_proxy_type);
    ModBuilder *builder = directive_begin(ev, result);
    Value bound[ARRAY_LEN(params)];
    if (!eval_bind(ev, sym_cstr(proxy->name), params, args, bound))
        return false;
    Str name = directive_string(bound[0]);
    if (!directive_claim_name(ev, builder, name))
        return false;

    RepoCall call = {proxy->file, proxy->name, .loc = directive_loc(ev)};
    call = repo_call_with(&call, heap_snapshot(bound[2]));
    repo_call_set_str(&call, "name", name);
    ModUsage *usage = usage_for(ev, builder, STR(""), STR("_repo_rules"), bound[1]);
    vec_push(arena_forever(), &usage->calls, call);
    vec_push(arena_forever(), &usage->links, (ModLink){name, name, LINK_IMPORT, call.loc});
    return true;
}

static const Type rule_proxy_type = {.name = "repo_rule_proxy", .call = rule_proxy_call};

const Builtin usage_directives[] = {
    {"inject_repo", call_inject_repo, link_params},
    {"override_repo", call_override_repo, link_params},
    {"use_extension", call_use_extension, use_extension_params},
    {"use_repo", call_use_repo, link_params},
    {"use_repo_rule", call_use_repo_rule,
     (const Param[]){{"repo_rule_bzl_file", T_STRING, P_REQUIRED},
                     {"repo_rule_name", T_STRING, P_REQUIRED},
                     {0}}},
    {0},
};
