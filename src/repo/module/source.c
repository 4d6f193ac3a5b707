/* From a registry's source.json to the call of a repository rule. */
#include "base/path.h"
#include "net/url.h"
#include "repo/module/registry.h"

typedef struct {
    Task *task;
    Arena *arena;
    const RegistryEntry *entry;
    Str url;                  /* of source.json */
    json_t *source, *general; /* source.json; bazel_registry.json, or NULL */
    RepoCall call;
} Reading;

typedef struct {
    const char *key, *attr;
} Plain;

static Str text_of(json_t *object, const char *key)
{
    return str_from(json_string_value(json_object_get(object, key)));
}

static bool fail(const Reading *r, const char *fault, Diag *err)
{
    return diag_set(err, "bad-registry", NO_LOC, "%s %s", url_shown(r->arena, r->url).ptr, fault);
}

/* A value of the wrong type is passed on, for the rule to refuse. */
static void copy_plain(Reading *r, const Plain *rows)
{
    for (; rows->key; rows++) {
        json_t *value = json_object_get(r->source, rows->key);
        if (json_is_string(value))
            repo_call_set_str(&r->call, rows->attr, str_from(json_string_value(value)));
        else if (json_is_integer(value))
            repo_call_set(&r->call, rows->attr,
                          value_int64(heap_frozen(), json_integer_value(value)));
        else if (json_is_boolean(value))
            repo_call_set(&r->call, rows->attr, value_bool(json_is_true(value)));
    }
}

static Value frozen(Str text)
{
    return string_new(heap_frozen(), text);
}

static Value list_of_one(Value item)
{
    return list_new(heap_frozen(), &item, 1);
}

static Value entry_url(const Reading *r, const char *folder, const char *name)
{
    return frozen(
        registry_entry_url(r->arena, r->entry, str_format(r->arena, "%s%s", folder, name)));
}

static void add_patches(Reading *r)
{
    Value patches = dict_new(heap_frozen());
    const char *name;
    json_t *integrity;
    json_object_foreach(json_object_get(r->source, "patches"), name, integrity)
    {
        dict_set(heap_frozen(), patches, entry_url(r, "patches/", name),
                 frozen(str_from(json_string_value(integrity))));
    }
    repo_call_set(&r->call, "remote_patches", patches);
    copy_plain(r, (const Plain[]){{"patch_strip", "remote_patch_strip"}, {0}});
}

static void add_overlay(Reading *r)
{
    Value urls = dict_new(heap_frozen()), integrities = dict_new(heap_frozen());
    const char *name;
    json_t *integrity;
    json_object_foreach(json_object_get(r->source, "overlay"), name, integrity)
    {
        Value path = frozen(str_from(name));
        dict_set(heap_frozen(), urls, path, list_of_one(entry_url(r, "overlay/", name)));
        dict_set(heap_frozen(), integrities, path, frozen(str_from(json_string_value(integrity))));
    }
    repo_call_set(&r->call, "remote_file_urls", urls);
    repo_call_set(&r->call, "remote_file_integrity", integrities);
}

/* The registry's mirrors, the URL itself, and then the version's own mirrors. */
static void add_urls(Reading *r)
{
    StrList urls = {0};
    Str url = text_of(r->source, "url");
    size_t scheme_end = str_find(url, STR("://"));
    Str rest = scheme_end == STR_NPOS ? url : str_skip(url, scheme_end + strlen("://"));
    str_drop_prefix(&rest, STR("/"));
    size_t i;
    json_t *item;
    json_array_foreach(json_object_get(r->general, "mirrors"), i, item)
    {
        Str mirror = str_from(json_string_value(item));
        str_drop_suffix(&mirror, STR("/"));
        vec_push(r->arena, &urls,
                 str_format(r->arena, STR_FMT "/" STR_FMT, STR_ARG(mirror), STR_ARG(rest)));
    }
    vec_push(r->arena, &urls, url);
    json_array_foreach(json_object_get(r->source, "mirror_urls"), i, item)
    {
        vec_push(r->arena, &urls, str_from(json_string_value(item)));
    }
    repo_call_set(&r->call, "urls", list_of_strings(heap_frozen(), urls));
}

static bool read_archive(Reading *r, Diag *err)
{
    if (!text_of(r->source, "url").len || !text_of(r->source, "integrity").len)
        return fail(r, "needs both \"url\" and \"integrity\"", err);
    r->call = repo_call_builtin("http.bzl", "http_archive", r->call.loc);
    copy_plain(r, (const Plain[]){{"integrity", "integrity"},
                                  {"strip_prefix", "strip_prefix"},
                                  {"archive_type", "type"},
                                  {0}});
    add_urls(r);
    add_patches(r);
    add_overlay(r);
    return true;
}

static bool read_git(Reading *r, UNUSED Diag *err)
{
    r->call = repo_call_builtin("git.bzl", "git_repository", r->call.loc);
    copy_plain(r, (const Plain[]){{"remote", "remote"},
                                  {"commit", "commit"},
                                  {"tag", "tag"},
                                  {"shallow_since", "shallow_since"},
                                  {"init_submodules", "init_submodules"},
                                  {"verbose", "verbose"},
                                  {"strip_prefix", "strip_prefix"},
                                  {0}});
    add_patches(r);
    return true;
}

static bool read_local_path(Reading *r, Diag *err)
{
    Str path = text_of(r->source, "path"), registry = {0};
    if (!path.len)
        return fail(r, "needs \"path\"", err);
    path = path_join(r->arena, text_of(r->general, "module_base_path"), path);
    if (!path_is_absolute(path) && !url_file_path(r->arena, r->entry->registry, &registry))
        return fail(r, "has a relative path, which only a file: registry may have", err);
    r->call = repo_call_builtin("local.bzl", "local_repository", r->call.loc);
    repo_call_set_str(&r->call, "path",
                      path_normalize(r->arena, path_join(r->arena, registry, path)));
    return true;
}

static bool read_source(Reading *r, Diag *err)
{
    if (!r->source)
        return fail(r, "is absent", err);
    Str type = text_of(r->source, "type");
    if (!type.len || str_is(type, "archive"))
        return read_archive(r, err);
    if (str_is(type, "git_repository"))
        return read_git(r, err);
    if (str_is(type, "local_path"))
        return read_local_path(r, err);
    return fail(r, "has a \"type\" other than archive, git_repository and local_path", err);
}

bool registry_source(Task *task, const RegistryEntry *entry, RepoCall *call, Diag *err)
{
    Arena *arena = task_arena(task);
    Reading r = {task, arena, entry, registry_entry_url(arena, entry, STR("source.json"))};
    r.call.loc = (Loc){sym_intern(url_shown(arena, r.url)), 1, 1};
    Str general = str_concat(arena, entry->registry, STR("/bazel_registry.json"));
    bool ok = registry_read_json(task, r.url, &r.source, err) &&
              registry_read_json(task, general, &r.general, err) && read_source(&r, err);
    json_decref(r.source);
    json_decref(r.general);
    *call = r.call;
    return ok;
}
