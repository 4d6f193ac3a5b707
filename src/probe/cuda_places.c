#include "probe/cuda_places.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/machine.h"

enum { MAX_NOTED = 8 };

static const char header_patterns[] =
    ". include targets/*/include include/*-linux-gnu include/cuda extras/CUPTI/include "
    "include/cuda/CUPTI Library/include";
static const char library_patterns[] =
    ". lib64 targets/*/lib lib lib/*-linux-gnu lib/x64 extras/CUPTI/lib* Library/lib "
    "Library/lib/x64";

/* Higher for what should come first: this machine's processor, and then newer versions. */
static int compare_names(Str a, Str b)
{
    Str cpu = str_from(os_cpu_name());
    int is_native = (str_find(a, cpu) != STR_NPOS) - (str_find(b, cpu) != STR_NPOS);
    while (a.len && b.len && a.ptr[0] == b.ptr[0] && (a.ptr[0] < '0' || a.ptr[0] > '9')) {
        a = str_skip(a, 1);
        b = str_skip(b, 1);
    }
    return is_native ? is_native : release_compare(release_take(&a), release_take(&b));
}

static StrList matching_names(Arena *arena, Str dir, Str before, Str after)
{
    StrList names = {0};
    Listing listing = {0};
    Diag ignored;
    if (!fs_list(arena, dir, &listing, &ignored))
        return names;
    for (size_t i = 0; i < listing.count; i++) {
        Str name = listing.items[i].name, rest = name;
        if (!str_drop_prefix(&rest, before) || !str_ends_with(rest, after))
            continue;
        vec_push(arena, &names, name);
        for (size_t at = names.count - 1; at && compare_names(name, names.items[at - 1]) > 0;
             at--) {
            names.items[at] = names.items[at - 1];
            names.items[at - 1] = name;
        }
    }
    return names;
}

static void add_matches(Arena *arena, StrList *dirs, Str dir, Str pattern)
{
    if (fs_kind(dir) != OS_KIND_DIR)
        return;
    Str part, before, after;
    if (!str_next(&pattern, '/', &part)) {
        dir = str_copy(arena, path_normalize(arena, dir));
        if (!str_list_has(*dirs, dir))
            vec_push(arena, dirs, dir);
    } else if (!str_cut(part, '*', &before, &after)) {
        add_matches(arena, dirs, path_join(arena, dir, part), pattern);
    } else {
        StrList names = matching_names(arena, dir, before, after);
        for (size_t i = 0; i < names.count; i++)
            add_matches(arena, dirs, path_join(arena, dir, names.items[i]), pattern);
    }
}

void places_add(Arena *arena, StrList *dirs, Str root, const char *patterns)
{
    for (Str rest = str_from(patterns), pattern; root.len && str_next(&rest, ' ', &pattern);)
        add_matches(arena, dirs, root, pattern);
}

StrList places_of_variable(Arena *arena, const CudaSearch *search, const char *name)
{
    StrList dirs = {0};
    Str value = variables_value(search->variables, name);
    if (str_is(str_from(os_name()), "windows"))
        value = str_replace(arena, value, STR("\\"), STR("/"));
    places_add(arena, &dirs, value, ".");
    if (dirs.count)
        return dirs;
    for (Str rest = value, dir; str_next(&rest, ',', &dir);)
        places_add(arena, &dirs, dir, ".");
    return dirs;
}

/* A folder of libraries, and the prefix that it may belong to. */
static void add_library_dirs(Arena *arena, StrList *roots, Str list, char separator)
{
    for (Str rest = list, dir; str_next(&rest, separator, &dir);) {
        if (path_is_absolute(dir))
            places_add(arena, roots, str_trim(dir), ". ..");
    }
}

static void add_loader_dirs(Arena *arena, StrList *roots)
{
    Str dir = STR("/etc/ld.so.conf.d");
    StrList names = matching_names(arena, dir, STR(""), STR(".conf"));
    for (size_t i = 0; i < names.count; i++) {
        Str text;
        Diag ignored;
        if (fs_read(arena, path_join(arena, dir, names.items[i]), &text, &ignored))
            add_library_dirs(arena, roots, text, '\n');
    }
}

StrList places_roots(Arena *arena, const CudaSearch *search)
{
    if (variable_find(search->variables, "TF_CUDA_PATHS"))
        return places_of_variable(arena, search, "TF_CUDA_PATHS");

    StrList roots = {0};
    static const char *const prefixes[] = {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"};
    for (size_t i = 0; i < ARRAY_LEN(prefixes); i++) {
        StrList named = places_of_variable(arena, search, prefixes[i]);
        for (size_t j = 0; j < named.count; j++)
            places_add(arena, &roots, named.items[j], ".");
    }
    for (size_t i = 0; i < search->site_dirs.count; i++)
        places_add(arena, &roots, search->site_dirs.items[i], "nvidia/* tensorrt_libs");
    add_library_dirs(arena, &roots, variables_value(search->variables, "LD_LIBRARY_PATH"),
                     os_path_list_separator());

    StrList programs = places_of_variable(arena, search, "ProgramFiles");
    for (size_t i = 0; i < programs.count; i++) {
        Str dir = path_join(arena, programs.items[i], STR("NVIDIA GPU Computing Toolkit/CUDA"));
        places_add(arena, &roots, dir, "v*");
    }
    if (!programs.count) {
        places_add(arena, &roots, STR("/"),
                   "usr/local/cuda usr/local/cuda-* opt/cuda usr usr/local");
        add_loader_dirs(arena, &roots);
    }
    return roots;
}

static StrList below(Arena *arena, StrList roots, const char *patterns)
{
    StrList dirs = {0};
    for (size_t i = 0; i < roots.count; i++)
        places_add(arena, &dirs, roots.items[i], patterns);
    return dirs;
}

StrList places_of_headers(Arena *arena, StrList roots)
{
    return below(arena, roots, header_patterns);
}

StrList places_of_libraries(Arena *arena, StrList roots)
{
    return below(arena, roots, library_patterns);
}

bool places_wanted_release(const CudaSearch *search, const char *name, Release *out, Diag *err)
{
    const Variable *variable = variable_find(search->variables, name);
    *out = variable ? release_parse(str_trim(variable->value)) : (Release){0};
    if (!variable || out->count)
        return true;
    diag_set(err, "bad-cuda-version", variable->loc, "%s does not name a version",
             variable_text(arena_forever(), variable).ptr);
    return diag_fix(err, "write numbers with dots between, such as 12 or 12.4");
}

bool places_note(StrList dirs, Diag *err)
{
    if (!dirs.count)
        return false;
    StrList shown = {dirs.items, MIN(dirs.count, MAX_NOTED)};
    Str list = str_join(arena_forever(), shown, STR(", "));
    if (shown.count < dirs.count)
        return diag_note(err, NO_LOC, "looked in %s and %zu more", list.ptr,
                         dirs.count - shown.count);
    return diag_note(err, NO_LOC, "looked in %s", list.ptr);
}

Release places_cuda_release(int64_t number)
{
    return (Release){2, {(unsigned)(number / 1000), (unsigned)(number % 1000 / 10)}};
}
