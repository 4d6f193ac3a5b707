#include "exec/sandbox_hint.h"

#include "base/fs.h"
#include "base/path.h"
#include "exec/keys.h"
#include "plan/expand.h"

enum { MOST_WORDS_TRIED = 40 };

typedef struct {
    Job *job;
    const Plan *plan;
    StrMap inputs;
    StrList dirs; /* in which the command may have looked */
} Search;

static bool tells_of_absence(Str line)
{
    static const char *const phrases[] = {"No such file", "not found", "cannot find",
                                          "cannot open"};
    for (size_t i = 0; i < ARRAY_LEN(phrases); i++)
        if (str_find(line, str_from(phrases[i])) != STR_NPOS)
            return true;
    return false;
}

static void add_search_dirs(Search *search)
{
    Arena *arena = &search->job->arena;
    SpawnWords argv = search->job->spawn.argv;
    vec_push(arena, &search->dirs, STR(""));
    for (size_t i = 1; i < argv.count; i++) {
        Str word = argv.items[i].text, before = argv.items[i - 1].text;
        if (str_is(before, "-c"))
            vec_push(arena, &search->dirs, path_dirname(word));
        else if (str_is(before, "-iquote") || str_is(before, "-isystem") ||
                 str_drop_prefix(&word, STR("-I")))
            vec_push(arena, &search->dirs, word);
    }
}

static FileId generated_file(const Plan *plan, Str path)
{
    for (FileId file = 1; file < plan_file_count(plan); file++)
        if (plan_file(plan, file)->producer && str_equal(plan_file_path(plan, file), path))
            return file;
    return 0;
}

/* A file of the workspace or of the build that the word may name, and that is no input. */
static Str find_left_out(const Search *search, Str word)
{
    Arena *arena = &search->job->arena;
    for (size_t i = 0; i < search->dirs.count; i++) {
        Str path = path_normalize(arena, path_join(arena, search->dirs.items[i], word));
        if (!path.len || path_is_absolute(path) || str_starts_with(path, STR("..")) ||
            str_map_find(&search->inputs, path))
            continue;
        if (path_is_under(path, STR("bazel-out"), NULL)
                ? generated_file(search->plan, path) != 0
                : fs_kind(site_path(arena, search->job->site, path)) == OS_KIND_FILE)
            return path;
    }
    return STR("");
}

static Str next_word(Str *rest)
{
    static const char separators[] = " \t:'\"`<>,()";
    size_t start = 0;
    while (start < rest->len && strchr(separators, rest->ptr[start]))
        start++;
    size_t end = start;
    while (end < rest->len && !strchr(separators, rest->ptr[end]))
        end++;
    Str word = str_slice(*rest, start, end);
    *rest = str_skip(*rest, end);
    return word;
}

static Str search_output(Search *search)
{
    Job *job = search->job;
    U32List inputs = keys_with_runfiles(&job->arena, search->plan, job->spawn.inputs);
    for (size_t i = 0; i < inputs.count; i++)
        str_map_add(&job->arena, &search->inputs, plan_file_path(search->plan, inputs.items[i]));
    for (size_t i = 0; i < job->spawn.outputs.count; i++)
        str_map_add(&job->arena, &search->inputs, job->spawn.outputs.items[i].path);
    add_search_dirs(search);

    size_t tried = 0;
    for (Str lines = job->result.output, line; str_next(&lines, '\n', &line);) {
        if (!tells_of_absence(line))
            continue;
        for (Str word; (word = next_word(&line)).len && tried++ < MOST_WORDS_TRIED;) {
            Str path = find_left_out(search, word);
            if (path.len)
                return path;
        }
    }
    return STR("");
}

Str sandbox_hint(Job *job)
{
    if (str_find(job->result.output, STR("Read-only file system")) != STR_NPOS)
        diag_fix(&job->err,
                 "a sandboxed action may write only its outputs and scratch files; allow "
                 "a folder with --sandbox_writable_path=FOLDER, or tag the rule no-sandbox");
    Search search = {job, job->site->plan};
    Str path = search_output(&search);
    if (!path.len)
        return path;
    FileId file = generated_file(search.plan, path);
    diag_note(&job->err, NO_LOC,
              "'" STR_FMT "' is no declared input, so the sandbox does not have it", STR_ARG(path));
    if (!file)
        return path;
    TargetId owner = plan_action(search.plan, plan_file(search.plan, file)->producer)->owner;
    diag_fix(&job->err, "%s makes it: add that to this rule's srcs or deps",
             plan_str(search.plan, plan_target(search.plan, owner)->label).ptr);
    return STR("");
}
