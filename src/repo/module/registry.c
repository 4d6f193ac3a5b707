#include "repo/module/registry.h"

#include "base/path.h"
#include "net/url.h"
#include "repo/module/lockfile.h"
#include "repo/network.h"

#define CENTRAL_REGISTRY "https://bcr.bazel.build"

StrList registry_list(Task *task, Str only)
{
    StrList given =
        only.len ? (StrList){&only, 1} : options_list(task_options(task), FLAG_REGISTRY);
    StrList urls = {0};
    for (size_t i = 0; i < given.count; i++) {
        Str url = str_replace(arena_forever(), given.items[i], STR("%workspace%"),
                              task_layout(task)->workspace);
        str_drop_suffix(&url, STR("/"));
        vec_push(task_arena(task), &urls, url);
    }
    if (!urls.count)
        vec_push(task_arena(task), &urls, STR(CENTRAL_REGISTRY));
    return urls;
}

Str registry_entry_url(Arena *arena, const RegistryEntry *entry, Str file)
{
    return str_format(arena, STR_FMT "/modules/%s/" STR_FMT "/" STR_FMT, STR_ARG(entry->registry),
                      sym_cstr(entry->name), STR_ARG(entry->version), STR_ARG(file));
}

static bool mode_is(Task *task, const char *mode)
{
    return str_is(options_string(task_options(task), FLAG_LOCKFILE_MODE), mode);
}

/* A kept answer is "+TEXT", or "-" for absence. */
static bool read_site(Task *task, Str url, const Checksum *checksum, Str *text, bool *found,
                      Diag *err)
{
    Arena *arena = task_arena(task);
    Fingerprint key = fingerprint_add_str(fingerprint_of(url),
                                          checksum->kind ? checksum_hex(arena, checksum) : STR(""));
    Str path = str_format(arena, STR_FMT "/@registries/%s", STR_ARG(task_layout(task)->external),
                          hex_encode(arena, &key, sizeof key).ptr);
    if (mode_is(task, "refresh")) {
        task_forbid_seal(task);
    } else if (fs_read(arena, path, text, &(Diag){0}) && text->len) {
        *found = str_drop_prefix(text, STR("+"));
        return true;
    }
    *text = STR("");
    if (!repo_read_url(task, arena, url, checksum, text, found, err))
        return false;
    Str parts[] = {*found ? STR("+") : STR("-"), *text};
    return fs_write_derived(path, parts, ARRAY_LEN(parts), err);
}

/* metadata.json changes as versions come and go, so no lockfile lists it. */
static bool read_guarded(Task *task, Str url, Str *text, bool *found, Diag *err)
{
    const Lockfile *lock = lockfile_get(task, err);
    if (!lock)
        return false;
    const MapValue *locked = str_map_find(&lock->hashes, url);
    if (!locked && mode_is(task, "error") && !str_ends_with(url, STR("/metadata.json"))) {
        diag_set(err, "lockfile-out-of-date", (Loc){sym_intern(lock->path), 1, 1},
                 "the lockfile lacks %s, and --lockfile_mode=error is set",
                 url_shown(task_arena(task), url).ptr);
        return diag_fix(err, "update it with `bazel mod deps`, or pass --lockfile_mode=update");
    }
    Checksum checksum = {0};
    if (locked && strcmp(locked->constant, LOCKED_ABSENT) == 0) {
        *found = false;
        if (!mode_is(task, "refresh"))
            return true;
    } else if (locked && !checksum_parse_sha256(str_from(locked->constant), &checksum, err)) {
        return diag_locate(err, (Loc){sym_intern(lock->path), 1, 1});
    }
    return read_site(task, url, &checksum, text, found, err);
}

bool registry_read(Task *task, Str url, Str *text, bool *found, Diag *err)
{
    Arena *arena = task_arena(task);
    Str path;
    if (url_file_path(arena, url, &path))
        return repo_read_url(task, arena, url, NULL, text, found, err);
    if (url_is_http(url))
        return read_guarded(task, url, text, found, err);
    diag_usage(err, "bad-registry", options_loc(task_options(task), FLAG_REGISTRY),
               "a registry needs an https, http or file URL, so '%s' cannot be read",
               url_shown(arena, url).ptr);
    return diag_fix(err, "for a folder, write file:///ABSOLUTE/PATH or file://%%workspace%%/PATH");
}

bool registry_read_json(Task *task, Str url, json_t **object, Diag *err)
{
    Str text = {0};
    bool found;
    *object = NULL;
    if (!registry_read(task, url, &text, &found, err))
        return false;
    if (!found || !str_trim(text).len)
        return true;
    text = str_skip_bom(text);
    json_error_t fault;
    json_t *json = json_loadb(text.ptr, text.len, 0, &fault);
    if (json_is_object(json)) {
        *object = json;
        return true;
    }
    diag_set(err, "bad-registry", NO_LOC, "%s:%d is not a JSON object: %s",
             url_shown(task_arena(task), url).ptr, json ? 1 : fault.line,
             json ? "it is an array" : fault.text);
    json_decref(json);
    return false;
}

bool registry_yanked(Task *task, const RegistryEntry *entry, Str *reason, Diag *err)
{
    Arena *arena = task_arena(task);
    const Lockfile *lock = lockfile_get(task, err);
    if (!lock)
        return false;
    /* A version that was selected when the lockfile was written stays as it was then. */
    Str source = registry_entry_url(arena, entry, STR("source.json"));
    if (!mode_is(task, "refresh") && str_map_find(&lock->hashes, source)) {
        Str key = str_format(arena, "%s@" STR_FMT, sym_cstr(entry->name), STR_ARG(entry->version));
        const MapValue *locked = str_map_find(&lock->yanked, key);
        *reason = str_from(locked ? locked->constant : NULL);
        return true;
    }
    json_t *metadata;
    Str url = str_format(arena, STR_FMT "/modules/%s/metadata.json", STR_ARG(entry->registry),
                         sym_cstr(entry->name));
    if (!registry_read_json(task, url, &metadata, err))
        return false;
    const char *text = json_string_value(json_object_get(
        json_object_get(metadata, "yanked_versions"), str_cstr(arena, entry->version)));
    *reason = text ? str_copy(arena_forever(), str_from(text)) : (Str){0};
    json_decref(metadata);
    return true;
}
