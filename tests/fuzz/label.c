/* Each line as a label, and all lines as the target patterns of a small workspace. */
#include "base/path.h"
#include "fuzz.h"
#include "load/load.h"
#include "load/pattern.h"

static bool fetch_nothing(UNUSED Task *task, Sym repo, UNUSED Str path, UNUSED Str *root, Diag *err)
{
    return diag_set(err, "repository-missing", NO_LOC, "there is no @%s", sym_cstr(repo));
}

static bool keep_name(UNUSED Task *task, UNUSED Sym from, Str name, Sym *out, UNUSED Diag *err)
{
    *out = sym_intern(name);
    return true;
}

static const Package *refuse_external(UNUSED Task *task, Diag *err)
{
    diag_set(err, "no-such-package", NO_LOC, "there is no //external");
    return NULL;
}

static Task *open_workspace(Arena *arena)
{
    static const RepoHooks hooks = {fetch_nothing, keep_name, refuse_external};
    static Layout layout;
    static Task *root;
    if (root)
        return root;
    const char *files[] = {"BUILD", "a/BUILD", "a/b/c/BUILD.bazel"};
    for (size_t i = 0; i < ARRAY_LEN(files); i++)
        fuzz_write(arena, files[i], STR("exports_files(['a', 'all', 'b/x'])"));
    layout.workspace = layout.working_dir = fuzz_dir();
    layout.output_base = path_join(arena_forever(), fuzz_dir(), STR("base"));
    root = graph_root_task(graph_new(&layout, 1));
    const Options *options = options_from_words((const char *[]){"build", NULL}, &(Diag){0});
    loader_set_repo_hooks(loader_new(root, options), &hooks);
    return root;
}

/* A label that is printed reads as the same label. */
static void read_label(Task *task, Arena *arena, Str text, PackageId base)
{
    Diag err = {0};
    Label label, again;
    if (!fuzz_check(arena, load_parse_label(task, text, base, &label, &err), &err))
        return;
    bool is_read = load_parse_label(task, label_str(label), base, &again, &err);
    assert(is_read && label_equal(label, again));
    Str path = label_exec_path(arena, label);
    assert(!path_is_under(path_normalize(arena, path), STR(".."), NULL));
}

void fuzz_label(Arena *arena, Str input)
{
    if (!fuzz_stays_near(str_concat(arena, STR("-"), input)))
        return;
    Task *task = open_workspace(arena);
    PatternOptions options = {{.path = SYM("a")}, .keep_going = true};
    StrList lines = {0};
    for (Str line; str_next(&input, '\n', &line);) {
        read_label(task, arena, line, options.base);
        vec_push(arena, &lines, line);
    }
    PatternResult result = {0};
    Diag err = {0};
    fuzz_check(arena, pattern_expand(task, arena, lines, options, &result, &err), &err);
    for (size_t i = 0; i < result.errors.count; i++)
        fuzz_check(arena, false, &result.errors.items[i]);
}
