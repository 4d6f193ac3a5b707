/* Whether each needed library will be found: in the wheel, in the system that the tag promises, or
 * in a package that the wheel requires. */
#include "base/fs.h"
#include "base/path.h"
#include "base/shell.h"
#include "tools/audit/artifact.h"
#include "tools/audit/manylinux.h"

/* Libraries that other packages load first, by the start of their names. */
static const struct {
    const char *libraries, *packages; /* a part of a package's name is enough */
} providers[] = {
    {"libtensorflow_ _pywrap_tensorflow", "tensorflow tf-nightly"},
    {"libtorch libc10 libshm torch c10", "torch"},
    {"libarrow libparquet arrow parquet", "pyarrow"},
};

/* NVIDIA's libraries are too large to ship, and its driver's may not be shipped. */
static const char driver_libraries[] = "libcuda.so libnvidia- nvcuda.dll nvml.dll";
static const char cuda_libraries[] =
    "libcudart libcublas libcudnn libcufft libcufile libcupti libcurand libcusolver libcusparse "
    "libcutensor libnccl libnpp libnv cudart cublas cudnn cufft cupti curand cusolver cusparse "
    "nvinfer nvjitlink nvrtc";
static const char cuda_packages[] = "nvidia- cuda torch tensorrt";

/* A package may have an extension for each of these, and try them in turn. */
static const char parallel_runtimes[] = "libgomp libiomp libomp libtbb tbb libmpi msmpi";

static const char visual_cxx_libraries[] = "msvcp140 vcomp140 concrt140 vccorlib140 mfc140";
static const char mingw_libraries[] = "libstdc++-6.dll libgcc_s_ libwinpthread-1.dll";

typedef struct {
    Artifact *artifact;
    StrMap by_file;  /* from a library_key to a Member that is a native binary */
    StrMap by_place; /* the same by installed path */
    StrMap reached;  /* keys of the libraries that some binary's own search finds */
    StrMap reported;
} Search;

static bool requires_any(const Artifact *artifact, const char *parts)
{
    for (Str rest = str_from(parts), part; str_next(&rest, ' ', &part);) {
        for (size_t i = 0; i < artifact->requirements.count; i++) {
            if (str_find(artifact->requirements.items[i].name, part) != STR_NPOS)
                return true;
        }
    }
    return false;
}

static Str key_of(const Search *search, const Member *member, Str name)
{
    return library_key(search->artifact->arena, member->binary.format, name);
}

static bool is_on_own_path(const Search *search, const Member *member, Str needed)
{
    Arena *arena = search->artifact->arena;
    Str origin = STR("$ORIGIN"), place = member->installed.len ? member->installed : member->name;
    StrList entries =
        member->binary.format == BINARY_PE ? (StrList){&origin, 1} : member->binary.run_paths;
    for (size_t i = 0; i < entries.count; i++) {
        Str folder = entries.items[i];
        if ((run_path_resolve(arena, folder, place, &folder) || path_is_absolute(folder)) &&
            str_map_find(&search->by_place,
                         key_of(search, member, path_join(arena, folder, needed))))
            return true;
    }
    return false;
}

static bool is_of_the_system(const Artifact *artifact, const Member *member, Str needed)
{
    if (member->binary.format == BINARY_PE)
        return windows_provides(needed);
    if (artifact->is_wheel && artifact->platforms.items[0].is_musl)
        return str_starts_with_any(needed, "libc.so libc.musl- ld-musl- libz.so.1");
    return manylinux_provides(needed);
}

static bool is_provided_elsewhere(const Artifact *artifact, Str key)
{
    for (size_t i = 0; i < ARRAY_LEN(providers); i++) {
        if (str_starts_with_any(key, providers[i].libraries) &&
            requires_any(artifact, providers[i].packages))
            return true;
    }
    return str_starts_with_any(key, driver_libraries) ||
           (str_starts_with_any(key, cuda_libraries) && requires_any(artifact, cuda_packages));
}

/* The loader's cache holds the path of each library that it knows, as plain text. */
static bool is_on_this_machine(Arena *arena, Str needed)
{
    Diag unused;
    Str cache;
    return fs_read(arena, STR("/etc/ld.so.cache"), &cache, &unused) &&
           str_find(cache, (Str){str_concat(arena, STR("/"), needed).ptr, needed.len + 2}) !=
               STR_NPOS;
}

/* Whether a run path leaves the binary's own package for another in site-packages. */
static bool looks_in_other_packages(const Artifact *artifact, const Member *member)
{
    Str own, top, rest, folder;
    str_cut(member->installed, '/', &own, &rest);
    for (size_t i = 0; artifact->requirements.count && i < member->binary.run_paths.count; i++) {
        if (!run_path_resolve(artifact->arena, member->binary.run_paths.items[i], member->installed,
                              &folder))
            continue;
        str_cut(folder, '/', &top, &rest);
        if (top.len > 0 && !str_starts_with(top, own) && !str_is(top, "..") &&
            str_find(folder, STR("_solib_")) == STR_NPOS)
            return true;
    }
    return false;
}

static void note_run_path(Finding *f, const Member *member)
{
    StrList paths = member->binary.run_paths;
    if (member->binary.format == BINARY_ELF)
        diag_note(&f->diag, NO_LOC, "Its run path is %s",
                  paths.count ? str_join(arena_forever(), paths, STR(":")).ptr : "empty");
}

static void report_unreachable(const Search *search, const Member *member, const Member *library,
                               bool may_be_loaded)
{
    Artifact *artifact = search->artifact;
    Finding *f = finding_add(artifact->findings, FINDING_LIBRARY_UNREACHABLE, artifact->loc,
                             member->name, "'%s' needs '%s', but does not look there",
                             member->name.ptr, library->name.ptr);
    note_run_path(f, member);
    if (may_be_loaded) {
        f->severity = SEVERITY_WARNING;
        diag_note(&f->diag, NO_LOC, "It loads only if other code has loaded that library first");
    }
    if (member->binary.format == BINARY_PE) {
        diag_fix(&f->diag, "put the DLL beside it, or call os.add_dll_directory before the import");
        return;
    }
    Str way = path_relative(artifact->arena, path_dirname(member->installed),
                            path_dirname(library->installed));
    Buf command = {.arena = artifact->arena};
    buf_add(&command, STR("patchelf --add-rpath "));
    shell_quote(&command,
                path_join(artifact->arena, STR("$ORIGIN"), str_is(way, ".") ? STR("") : way));
    buf_add_char(&command, ' ');
    shell_quote(&command, member->name);
    diag_fix(&f->diag, "link it with that folder in its run path, or before packing run");
    finding_paste(f, NO_LOC, "%s", buf_str(&command).ptr);
}

static void suggest_repair(const Artifact *artifact, Finding *f, BinaryFormat format)
{
    if (!artifact->is_wheel) {
        diag_fix(&f->diag, "install that library, or put it %s",
                 format == BINARY_PE ? "beside this one" : "in a folder of the run path");
        return;
    }
    Buf command = {.arena = artifact->arena};
    buf_format(&command, "%s repair ", format == BINARY_PE ? "delvewheel" : "auditwheel");
    shell_quote(&command, artifact->path);
    diag_fix(&f->diag, "link it statically, or copy it into the wheel with");
    finding_paste(f, NO_LOC, "%s", buf_str(&command).ptr);
}

static bool may_be_optional(const Artifact *artifact, const Member *member, Str needed, Str key)
{
    for (size_t i = 0; str_starts_with_any(key, parallel_runtimes) && i < artifact->binaries.count;
         i++) {
        const Member *other = artifact->binaries.items[i];
        if (!str_list_has(other->binary.needed, needed) && artifact_is_extension(artifact, other))
            return artifact_is_extension(artifact, member);
    }
    return false;
}

static void report_missing(Search *search, const Member *member, Str needed, Str key)
{
    Artifact *artifact = search->artifact;
    if (!str_map_add(artifact->arena, &search->reported, key))
        return;
    const WheelPlatform *platform = artifact->is_wheel ? &artifact->platforms.items[0] : NULL;
    Finding *f = finding_add(artifact->findings, FINDING_LIBRARY_MISSING, artifact->loc, needed,
                             "'%s' needs %s, which is %s", member->name.ptr, needed.ptr,
                             platform ? "not in the wheel" : "not to be found");
    note_run_path(f, member);
    if (platform)
        diag_note(&f->diag, NO_LOC, "A system of the tag " STR_FMT " need not have it",
                  STR_ARG(platform->tag));
    suggest_repair(artifact, f, member->binary.format);

    /* Bazel's own libraries have the package in their names, and no system has them. */
    bool is_of_the_build =
        str_starts_with(key, STR("lib")) && str_find(key, STR("_Slib")) != STR_NPOS;
    bool promises_nothing = platform && str_starts_with(platform->tag, STR("linux_"));
    if (str_starts_with_any(key, mingw_libraries)) {
        diag_fix(&f->diag, "link MinGW's runtime statically, with this line in .bazelrc");
        finding_paste(f, NO_LOC, "build --linkopt=-static");
    } else if (str_starts_with(key, STR("libpython")) && !promises_nothing) {
        diag_fix(&f->diag,
                 "do not link an extension with libpython: the interpreter has its symbols");
        f->paste = STR("");
    } else if (!is_of_the_build &&
               (promises_nothing || str_starts_with_any(key, visual_cxx_libraries) ||
                str_starts_with_any(key, cuda_libraries) ||
                may_be_optional(artifact, member, needed, key) ||
                looks_in_other_packages(artifact, member))) {
        f->severity = SEVERITY_WARNING;
    }
}

static void check_needed(Search *search, const Member *member, Str needed)
{
    Artifact *artifact = search->artifact;
    Str key = key_of(search, member, needed);
    if (is_of_the_system(artifact, member, needed) || is_on_own_path(search, member, needed))
        return;
    const MapValue *found = str_map_find(&search->by_file, key);
    if (!found) {
        if (!is_provided_elsewhere(artifact, key) &&
            (artifact->is_wheel || !is_on_this_machine(artifact->arena, needed)))
            report_missing(search, member, needed, key);
        return;
    }
    /* A library is loaded for some other binary, whose search and whose libraries then serve it. */
    bool is_reached = str_map_find(&search->reached, key);
    bool is_loaded_by_another =
        str_map_find(&artifact->needed, key_of(search, member, path_basename(member->name)));
    if (is_loaded_by_another || member->installed.len == 0 ||
        (member->binary.format == BINARY_PE && artifact->loads_libraries))
        return;
    bool may_be_loaded = is_reached || artifact->loads_libraries;
    if (!may_be_loaded || str_map_add(artifact->arena, &search->reported, key))
        report_unreachable(search, member, found->pointer, may_be_loaded);
}

void audit_needed_libraries(Artifact *artifact)
{
    Search search = {artifact};
    Members native = {0};
    for (size_t i = 0; i < artifact->binaries.count; i++) {
        Member *member = artifact->binaries.items[i];
        if (!artifact_is_native(artifact, &member->binary))
            continue;
        Str file = key_of(&search, member, path_basename(member->name));
        Str place =
            key_of(&search, member, member->installed.len ? member->installed : member->name);
        str_map_put(artifact->arena, &search.by_file, file, NULL)->pointer = member;
        str_map_add(artifact->arena, &search.by_place, place);
        if (!member->is_neighbour)
            vec_push(artifact->arena, &native, member);
    }
    for (size_t i = 0; i < native.count; i++) {
        StrList needed = native.items[i]->binary.needed;
        for (size_t k = 0; k < needed.count; k++) {
            if (is_on_own_path(&search, native.items[i], needed.items[k]))
                str_map_add(artifact->arena, &search.reached,
                            key_of(&search, native.items[i], needed.items[k]));
        }
    }
    for (size_t i = 0; i < native.count; i++) {
        StrList needed = native.items[i]->binary.needed;
        for (size_t k = 0; k < needed.count; k++)
            check_needed(&search, native.items[i], needed.items[k]);
    }
}
