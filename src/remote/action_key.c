#include "remote/action_key.h"

#include "base/map.h"
#include "base/path.h"
#include "base/shell.h"
#include "remote/merkle.h"
#include "remote/messages.h"

#include <stdlib.h>

static int compare_pairs(const void *a, const void *b)
{
    return str_compare(pb_str((*(PbPair *const *)a)->name), pb_str((*(PbPair *const *)b)->name));
}

static PbPair *pair_of(Arena *arena, Str word)
{
    Str name, value;
    str_cut(word, '=', &name, &value);
    return PB_NEW(arena, Pair, pb_text(name), pb_text(value));
}

static void sort_pairs(PbPair **pairs, size_t count)
{
    if (count)
        qsort((void *)pairs, count, sizeof(PbPair *), compare_pairs);
}

/* Of two with one name, the later counts. */
static PbPlatform *platform_of(Arena *arena, StrList properties)
{
    PbPlatform *platform = PB_NEW(arena, Platform, .properties = NULL);
    StrMap seen = {0};
    for (size_t i = properties.count; i-- > 0;) {
        PbPair *pair = pair_of(arena, properties.items[i]);
        if (str_map_add(arena, &seen, pb_str(pair->name)))
            PB_ADD(arena, platform, properties, pair);
    }
    sort_pairs(platform->properties, platform->properties_count);
    return properties.count ? platform : NULL;
}

/* The API cannot name a path of the worker, or make a folder for the command. */
static bool needs_script(const Spawn *spawn)
{
    bool needs = spawn->dir.len || spawn->log.len;
    for (size_t i = 0; i < spawn->outputs.count; i++)
        needs |= spawn->outputs.items[i].kind != OUTPUT_FILE;
    for (size_t i = 0; i < spawn->argv.count; i++)
        needs |= spawn->argv.items[i].path.len > 0;
    for (size_t i = 0; i < spawn->env.count; i++)
        needs |= spawn->env.items[i].path.len > 0;
    return needs;
}

static void add_word(Buf *script, SpawnWord word)
{
    buf_add_char(script, ' ');
    if (word.text.len || !word.path.len)
        shell_quote(script, word.text);
    if (word.path.len && !path_is_absolute(word.path))
        buf_add(script, STR("\"$thyme_root\"/"));
    if (word.path.len)
        shell_quote(script, word.path);
}

/* The words after the last path stay arguments, as one argument may not be as long as all can be.
 */
static size_t scripted_words(const Spawn *spawn)
{
    size_t count = spawn->argv.count;
    while (count && !spawn->argv.items[count - 1].path.len)
        count--;
    return count;
}

static Str script_of(Arena *arena, const Spawn *spawn)
{
    Buf script = {.arena = arena};
    buf_add(&script, STR("set -e\nthyme_root=$PWD\n"));
    if (spawn->log.len)
        buf_add(&script, STR("exec 2>&1\nexport USER=\"${USER:-$(id -un 2>/dev/null)}\"\n"));
    buf_add(&script, STR("mkdir -p"));
    add_word(&script, (SpawnWord){.path = spawn->dir.len ? spawn->dir : STR(".")});
    for (size_t i = 0; i < spawn->outputs.count; i++)
        if (spawn->outputs.items[i].kind != OUTPUT_FILE)
            add_word(&script, (SpawnWord){.path = spawn->outputs.items[i].path});
    for (size_t i = 0; i < spawn->env.count; i++) {
        if (spawn->env.items[i].path.len) {
            buf_add(&script, STR("\nexport"));
            add_word(&script, spawn->env.items[i]);
        }
    }
    buf_add(&script, STR("\ncd"));
    add_word(&script, (SpawnWord){.path = spawn->dir.len ? spawn->dir : STR(".")});

    buf_add(&script, STR("\nexec"));
    for (size_t i = 0; i < scripted_words(spawn); i++)
        add_word(&script, spawn->argv.items[i]);
    buf_add(&script, STR(" \"$@\"\n"));
    return buf_str(&script);
}

static void add_arguments(Arena *arena, const Spawn *spawn, PbCommand *command)
{
    if (needs_script(spawn)) {
        const Str start[] = {STR("/bin/sh"), STR("-c"), script_of(arena, spawn), STR("sh")};
        for (size_t i = 0; i < ARRAY_LEN(start); i++)
            PB_ADD(arena, command, arguments, pb_text(start[i]));
    }
    for (size_t i = scripted_words(spawn); i < spawn->argv.count; i++)
        PB_ADD(arena, command, arguments, pb_text(spawn->argv.items[i].text));
}

static int compare_outputs(const void *a, const void *b)
{
    return str_compare(((const SpawnOutput *)a)->path, ((const SpawnOutput *)b)->path);
}

/* Version 2.0 of the API reads the two older lists, and later ones the newer. */
static void add_outputs(Arena *arena, const Spawn *spawn, PbCommand *command)
{
    size_t count = spawn->outputs.count;
    SpawnOutput *outputs = arena_copy(arena, spawn->outputs.items, count * sizeof *outputs);
    qsort(outputs, count, sizeof *outputs, compare_outputs);
    for (size_t i = 0; i < count; i++) {
        PbText path = pb_text(outputs[i].path);
        if (outputs[i].kind == OUTPUT_FILE)
            PB_ADD(arena, command, output_files, path);
        if (outputs[i].kind == OUTPUT_DIR)
            PB_ADD(arena, command, output_directories, path);
        if (outputs[i].kind != OUTPUT_SCRATCH)
            PB_ADD(arena, command, output_paths, path);
    }
}

static PbCommand *command_of(Arena *arena, const Spawn *spawn, PbPlatform *platform)
{
    PbCommand *command = PB_NEW(arena, Command, .platform = platform);
    add_arguments(arena, spawn, command);
    for (size_t i = 0; i < spawn->env.count; i++) {
        SpawnWord word = spawn->env.items[i];
        if (!word.path.len && !word.is_of_host)
            PB_ADD(arena, command, environment, pair_of(arena, word.text));
    }
    sort_pairs(command->environment, command->environment_count);
    add_outputs(arena, spawn, command);
    return command;
}

const ActionKey *action_key_of(Job *job, StrList default_properties)
{
    if (job->key)
        return job->key;
    const Spawn *spawn = &job->spawn;
    ActionKey *key = ARENA_NEW(&job->arena, ActionKey);
    merkle_build(&job->arena, spawn->staged, &key->folders);

    ArenaMark scratch = scratch_begin(&job->arena);
    Arena *arena = scratch.arena;
    PbPlatform *platform =
        platform_of(arena, spawn->properties.count ? spawn->properties : default_properties);
    key->command =
        blob_of_bytes(&job->arena, pb_encode(&job->arena, command_of(arena, spawn, platform)));
    PbAction *action =
        PB_NEW(arena, Action, pb_digest(arena, &key->command->digest),
               pb_digest(arena, &vec_last(&key->folders)->digest),
               .do_not_cache = spawn->no_cache || spawn->no_remote_cache, .platform = platform);
    if (spawn->timeout_ms)
        action->timeout = PB_NEW(arena, Time, .seconds = spawn->timeout_ms / 1000);
    key->for_cluster = blob_of_bytes(&job->arena, pb_encode(&job->arena, action));
    action->salt =
        pb_text(str_concat(arena, STR("thyme 1 "), digest_hash(arena, &spawn->host_tools)));
    key->for_host = blob_of_bytes(&job->arena, pb_encode(&job->arena, action));
    arena_release(scratch);
    return job->key = key;
}
