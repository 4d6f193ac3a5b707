#include "exec/strategy.h"

#include "base/path.h"
#include "os/machine.h"

/* A system that ignores case in the names of files does so in those of variables too. */
void job_finish(Job *job, SpawnStatus status)
{
    JobInbox *inbox = job->inbox;
    os_mutex_lock(&inbox->lock);
    job->status = status;
    job->next = inbox->first;
    inbox->first = job;
    os_cond_signal(&inbox->filled); /* before the unlock, after which the inbox may be gone */
    os_mutex_unlock(&inbox->lock);
}

Job *job_inbox_take(JobInbox *inbox, uint32_t timeout_ms)
{
    os_mutex_lock(&inbox->lock);
    if (!inbox->first)
        os_cond_wait_for(&inbox->filled, &inbox->lock, timeout_ms);
    Job *first = inbox->first;
    inbox->first = NULL;
    os_mutex_unlock(&inbox->lock);
    return first;
}

static SpawnWord *find_variable(SpawnWords env, Str name)
{
    for (size_t i = 0; i < env.count; i++) {
        Str text = env.items[i].text;
        if (text.len > name.len && text.ptr[name.len] == '=' &&
            path_equal(str_prefix(text, name.len), name))
            return &env.items[i];
    }
    return NULL;
}

void spawn_env_set(Arena *arena, SpawnWords *env, SpawnWord word)
{
    SpawnWord *old = find_variable(*env, str_prefix(word.text, str_find_char(word.text, '=')));
    if (old)
        *old = word;
    else
        vec_push(arena, env, word);
}

void spawn_env_add(Arena *arena, SpawnWords *env, StrList words)
{
    for (size_t i = 0; i < words.count; i++) {
        Str word = words.items[i];
        if (str_find_char(word, '=') == STR_NPOS) {
            const char *value = os_getenv(str_cstr(arena, word));
            if (!value)
                continue;
            word = str_format(arena, STR_FMT "=%s", STR_ARG(word), value);
        }
        spawn_env_set(arena, env, (SpawnWord){word});
    }
}

Str spawn_env_get(SpawnWords env, Str name)
{
    const SpawnWord *word = find_variable(env, name);
    return word ? str_skip(word->text, name.len + 1) : (Str){0};
}

Fingerprint spawn_words_key(Fingerprint so_far, SpawnWords words)
{
    for (size_t i = 0; i < words.count; i++)
        so_far = fingerprint_add_str(fingerprint_add_str(so_far, words.items[i].text),
                                     words.items[i].path);
    return fingerprint_add(so_far, &words.count, sizeof words.count);
}

StrList spawn_words_at(Arena *arena, SpawnWords words, Str root)
{
    StrList list = {0};
    vec_reserve(arena, &list, words.count);
    for (size_t i = 0; i < words.count; i++) {
        SpawnWord word = words.items[i];
        Str path = word.path.len ? path_join(arena, root, word.path) : word.path;
        list.items[list.count++] = str_concat(arena, word.text, path);
    }
    return list;
}
