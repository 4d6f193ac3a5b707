/* The programs of this machine that a command starts. */
#include "base/path.h"
#include "exec/discovery.h"
#include "os/machine.h"
#include "os/traits.h"

enum { LONGEST_FIRST_LINE = 256 }; /* what Linux reads of a script */

typedef struct {
    Build *build;
    const Spawn *spawn;
    Arena *arena;
    FileEntries *files;
} Search;

static FileEntry *add_file(const Search *search, Str path)
{
    FileEntry *entry = file_table_entry(&search->build->table, path);
    vec_push(search->arena, search->files, entry);
    return entry;
}

/* Returns its path, or an empty one if it is not there. */
static Str add_at(const Search *search, Str path)
{
    StrList names = path_program_names(search->arena, path);
    for (size_t i = 0; i < names.count; i++) {
        FileEntry *entry = add_file(search, names.items[i]);
        file_table_observe(&search->build->table, entry);
        if (entry->executable)
            return entry->path;
    }
    return (Str){0};
}

/* Likewise. A relative path with a folder is that of an input, and is not added. */
static Str add_program(const Search *search, Str name)
{
    Str found = {0};
    if (path_is_absolute(name)) {
        found = add_at(search, name);
        /* On Windows, a file with no program's ending is tried last. */
        return found.len || !*os_traits.program_suffixes[0] ? found : add_file(search, name)->path;
    }
    if (path_dirname(name).len)
        return name;

    Str rest = spawn_env_get(search->spawn->env, STR("PATH"));
    if (!rest.ptr)
        rest = str_from(os_traits.default_path);
    for (Str dir; !found.len && str_next(&rest, os_path_list_separator(), &dir);)
        if (path_is_absolute(dir))
            found = add_at(search, path_join(search->arena, dir, name));
    return found;
}

static Str next_word(Str *line)
{
    Str word;
    str_cut(str_trim(*line), ' ', &word, line);
    return word;
}

static void add_interpreter(const Search *search, Str script)
{
    char start[LONGEST_FIRST_LINE];
    size_t length = 0;
    OsFile file;
    if (os_open(search->build->site->root_dir, str_cstr(search->arena, script), OS_OPEN_READ,
                &file))
        return;
    os_read(file, start, sizeof start, &length);
    os_close(file);

    Str line, rest;
    str_cut((Str){start, length}, '\n', &line, &rest);
    if (!str_drop_prefix(&line, STR("#!")))
        return;
    Str name = next_word(&line);
    if (str_is(path_basename(name), "env")) {
        do
            name = next_word(&line);
        while (str_starts_with(name, STR("-")) || str_find_char(name, '=') != STR_NPOS);
    }
    if (name.len)
        add_program(search, name);
}

void discover_program(Build *build, Task *task, FileEntries *files)
{
    const Spawn *spawn = &task->job.spawn;
    const Search search = {build, spawn, &task->job.arena, files};
    SpawnWord first = spawn->argv.items[0];
    Str program = first.path.len ? first.path : add_program(&search, first.text);
    if (program.len)
        add_interpreter(&search, program);

    for (size_t i = 0; i < spawn->inputs.count; i++) {
        if (plan_file(build->plan, spawn->inputs.items[i])->kind != FILE_RUNFILES)
            continue;
        Str tool = plan_file_path(build->plan, spawn->inputs.items[i]);
        if (str_drop_suffix(&tool, STR(".runfiles")) && !str_equal(tool, program))
            add_interpreter(&search, tool);
    }
}
