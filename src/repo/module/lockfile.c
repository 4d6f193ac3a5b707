#include "repo/module/lockfile.h"

#include "base/path.h"
#include "load/load.h"

#include <jansson.h>

static void copy_strings(json_t *object, StrMap *map)
{
    Arena *forever = arena_forever();
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        if (json_is_string(value))
            str_map_put(forever, map, str_copy(forever, str_from(key)), NULL)->constant =
                str_cstr(forever, str_from(json_string_value(value)));
    }
}

static const void *compute_lockfile(Task *task, UNUSED NodeKey key, Diag *err)
{
    Lockfile *lock = ARENA_NEW(arena_forever(), Lockfile);
    lock->path = path_join(arena_forever(), task_layout(task)->workspace, STR("MODULE.bazel.lock"));
    if (str_is(options_string(task_options(task), FLAG_LOCKFILE_MODE), "off") ||
        task_file_kind(task, lock->path) != OS_KIND_FILE)
        return lock;
    Str text;
    if (!task_read_file(task, task_arena(task), lock->path, &text, err))
        return NULL;
    text = str_skip_bom(text);
    if (!str_trim(text).len)
        return lock;

    json_error_t fault;
    json_t *json = json_loadb(text.ptr, text.len, JSON_ALLOW_NUL, &fault);
    if (!json) {
        diag_set(err, "bad-lockfile",
                 (Loc){sym_intern(lock->path), (uint32_t)MAX(fault.line, 1), 1},
                 "this is not JSON: %s", fault.text);
        diag_fix(err, "mend or delete the file, or pass --lockfile_mode=off");
        return NULL;
    }
    copy_strings(json_object_get(json, "registryFileHashes"), &lock->hashes);
    copy_strings(json_object_get(json, "selectedYankedVersions"), &lock->yanked);
    json_decref(json);
    return lock;
}

static void describe_lockfile(UNUSED NodeKey key, Buf *out)
{
    buf_add(out, STR("MODULE.bazel.lock"));
}

static const NodeKind lockfile_kind = {compute_lockfile, describe_lockfile};

const Lockfile *lockfile_get(Task *task, Diag *err)
{
    return graph_get(task, (NodeKey){&lockfile_kind}, err);
}
