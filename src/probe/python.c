#include "probe/python.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/machine.h"
#include "probe/binary.h"
#include "probe/run.h"

#include <jansson.h>

enum { TIMEOUT_S = 120 };

/* Also for Python 2.7, which old TensorFlow is configured with. -c puts the working directory in
 * sys.path, where a project's own json.py may lie. */
static const char question[] =
    "import sys\n"
    "sys.path[:] = [p for p in sys.path if p]\n"
    "import json, os, site, struct, sysconfig\n"
    "var = sysconfig.get_config_var\n"
    "try:\n"
    "    from importlib.machinery import EXTENSION_SUFFIXES as suffixes\n"
    "    name = sys.implementation.name\n"
    "except ImportError:\n"
    "    suffixes, name = [var('SO')], 'cpython'\n"
    "try:\n"
    "    glibc = os.confstr('CS_GNU_LIBC_VERSION').split()[1]\n"
    "except Exception:\n"
    "    glibc = ''\n"
    "old = 'mu' if var('Py_UNICODE_SIZE') == 4 else 'm' if sys.version_info < (3, 8) else ''\n"
    "print(json.dumps({\n"
    "    'executable': sys.executable, 'name': name, 'version': sys.version_info[:3],\n"
    "    'platform': sysconfig.get_platform(), 'bits': struct.calcsize('P') * 8,\n"
    "    'flags': getattr(sys, 'abiflags', 't' if var('Py_GIL_DISABLED') else old),\n"
    "    'soabi': var('SOABI') or '', 'suffixes': suffixes, 'glibc': glibc,\n"
    "    'prefix': getattr(sys, 'base_prefix', sys.prefix),\n"
    "    'include': var('INCLUDEPY') or '', 'lib': var('LIBDIR') or '',\n"
    "    'site': getattr(site, 'getsitepackages', lambda: [sysconfig.get_path('purelib')])()}))\n";

/* One processor under the names of @platforms, of wheel tags and of GNU triplets. */
typedef struct {
    const char *cpu, *linux_tag, *triplet, *windows_tag;
} Machine;

static const Machine machines[] = {
    {"x86_64", "linux_x86_64", "x86_64-linux-gnu", "win_amd64"},
    {"aarch64", "linux_aarch64", "aarch64-linux-gnu", "win_arm64"},
    {"x86_32", "linux_i686", "i386-linux-gnu", "win32"},
    {"armv7", "linux_armv7l", "arm-linux-gnueabihf"},
    {"ppc64le", "linux_ppc64le", "powerpc64le-linux-gnu"},
    {"s390x", "linux_s390x", "s390x-linux-gnu"},
    {"riscv64", "linux_riscv64", "riscv64-linux-gnu"},
};

static Str existing(Str path)
{
    return path.len && fs_kind(path) != OS_KIND_ABSENT ? path : STR("");
}

static void set_tags(Arena *arena, PythonFacts *facts, Str abi_flags)
{
    facts->python_tag = str_format(arena, "cp%d%d", facts->major, facts->minor);
    facts->abi_tag = str_concat(arena, facts->python_tag, abi_flags);
}

static PythonFacts assume(Arena *arena, int major, int minor, Str abi_flags, Str os, Str cpu)
{
    PythonFacts facts = {
        .implementation = STR("cpython"), .major = major, .minor = minor, .os = os, .cpu = cpu};
    set_tags(arena, &facts, abi_flags);
    bool is_windows = str_is(os, "windows");
    facts.platform_tag = str_format(arena, STR_FMT "_" STR_FMT, STR_ARG(os), STR_ARG(cpu));
    for (const Machine *m = machines; m < machines + ARRAY_LEN(machines); m++) {
        if (!str_is(cpu, m->cpu))
            continue;
        if (is_windows && m->windows_tag) {
            facts.platform_tag = str_from(m->windows_tag);
            vec_push(arena, &facts.suffixes,
                     str_format(arena, ".%s-%s.pyd", facts.abi_tag.ptr, m->windows_tag));
        } else if (str_is(os, "linux")) {
            facts.platform_tag = str_from(m->linux_tag);
            vec_push(arena, &facts.suffixes,
                     str_format(arena, ".cpython-%s-%s.so", facts.abi_tag.ptr + 2, m->triplet));
        }
    }
    if (!is_windows)
        vec_push(arena, &facts.suffixes, STR(".abi3.so"));
    vec_push(arena, &facts.suffixes, is_windows ? STR(".pyd") : STR(".so"));
    return facts;
}

PythonFacts python_assume(Arena *arena, int major, int minor, Str os, Str cpu)
{
    return assume(arena, major, minor, major == 3 && minor < 8 ? STR("m") : STR(""), os, cpu);
}

static void set_windows_libraries(Arena *arena, PythonFacts *facts)
{
    facts->lib_dir = existing(path_join(arena, facts->prefix, STR("libs")));
    facts->import_library = existing(
        str_format(arena, STR_FMT "/libs/python%d%d%s.lib", STR_ARG(facts->prefix), facts->major,
                   facts->minor, str_ends_with(facts->abi_tag, STR("t")) ? "t" : ""));
}

/* ---- A Python that runs here ---- */

static Str text_of(Arena *arena, const json_t *value)
{
    return str_copy(arena, str_from(json_string_value(value)));
}

static Str path_of(Arena *arena, const json_t *value)
{
    Str path = text_of(arena, value);
    return str_starts_with(path, STR("/")) ? path : str_replace(arena, path, STR("\\"), STR("/"));
}

static Str as_tag(Arena *arena, Str text)
{
    return str_replace(arena, str_replace(arena, text, STR("-"), STR("_")), STR("."), STR("_"));
}

static void read_platform(Arena *arena, const json_t *answer, PythonFacts *out)
{
    out->platform_tag = as_tag(arena, text_of(arena, json_object_get(answer, "platform")));
    /* sysconfig names the kernel's machine, also under a 32-bit interpreter. */
    if (json_integer_value(json_object_get(answer, "bits")) == 32) {
        if (str_is(out->platform_tag, "linux_x86_64"))
            out->platform_tag = STR("linux_i686");
        else if (str_is(out->platform_tag, "linux_aarch64"))
            out->platform_tag = STR("linux_armv7l");
    }
    out->os = str_starts_with(out->platform_tag, STR("win")) ? STR("windows") : str_from(os_name());
    out->cpu = str_from(os_cpu_name());
    for (const Machine *m = machines; m < machines + ARRAY_LEN(machines); m++) {
        if (str_is(out->platform_tag, m->linux_tag) || str_is(out->platform_tag, m->windows_tag))
            out->cpu = str_from(m->cpu);
    }
}

static void read_answer(Arena *arena, const json_t *answer, PythonFacts *out)
{
    const json_t *version = json_object_get(answer, "version"), *item;
    *out = (PythonFacts){
        .executable = path_of(arena, json_object_get(answer, "executable")),
        .runs_here = true,
        .implementation = text_of(arena, json_object_get(answer, "name")),
        .major = (int)json_integer_value(json_array_get(version, 0)),
        .minor = (int)json_integer_value(json_array_get(version, 1)),
        .micro = (int)json_integer_value(json_array_get(version, 2)),
        .glibc = text_of(arena, json_object_get(answer, "glibc")),
        .prefix = path_of(arena, json_object_get(answer, "prefix")),
        .lib_dir = existing(path_of(arena, json_object_get(answer, "lib"))),
    };
    read_platform(arena, answer, out);
    set_tags(arena, out, text_of(arena, json_object_get(answer, "flags")));
    if (str_is(out->implementation, "pypy")) {
        out->python_tag = str_format(arena, "pp%d%d", out->major, out->minor);
        out->abi_tag = as_tag(arena, text_of(arena, json_object_get(answer, "soabi")));
    }
    Str include = path_of(arena, json_object_get(answer, "include"));
    if (include.len && existing(path_join(arena, include, STR("Python.h"))).len)
        out->include_dir = include;
    if (str_is(out->os, "windows"))
        set_windows_libraries(arena, out);
    for (size_t i = 0; (item = json_array_get(json_object_get(answer, "suffixes"), i)); i++)
        vec_push(arena, &out->suffixes, text_of(arena, item));
    for (size_t i = 0; (item = json_array_get(json_object_get(answer, "site"), i)); i++)
        vec_push(arena, &out->site_dirs, path_of(arena, item));
}

static bool ask(Arena *arena, Str program, PythonFacts *out, Diag *err)
{
    Str words[] = {program, STR("-c"), str_from(question)};
    ProbeOutput output;
    if (!probe_run(arena, (StrList){words, ARRAY_LEN(words)}, TIMEOUT_S, &output, err))
        return false;
    /* A sitecustomize.py may have printed lines of its own before it. */
    Str last = str_trim(output.out);
    last = str_skip(last, str_rfind_char(last, '\n') + 1);
    json_t *answer = output.code ? NULL : json_loadb(last.ptr, last.len, 0, NULL);
    bool ok = json_is_string(json_object_get(answer, "executable"));
    if (ok)
        read_answer(arena, answer, out);
    json_decref(answer);
    if (ok)
        return true;
    diag_set(err, "python-unusable", NO_LOC,
             "'" STR_FMT "' does not answer as a Python does (exit %d)", STR_ARG(program),
             output.code);
    if (str_trim(output.err).len)
        diag_note(err, NO_LOC, STR_FMT, STR_ARG(str_trim(output.err)));
    return false;
}

/* ---- A Python for another system ---- */

static int header_number(Str header, const char *macro)
{
    size_t at = str_find(header, str_from(macro));
    Str line, rest;
    int64_t number = 0;
    if (at == STR_NPOS)
        return 0;
    str_cut(str_skip(header, at + strlen(macro)), '\n', &line, &rest);
    return str_to_int(str_trim(line), &number) ? (int)number : 0;
}

static Str find_entry(Arena *arena, Str dir, Str prefix, Str holding)
{
    Listing entries = {0};
    Diag absent;
    if (!fs_list(arena, dir, &entries, &absent))
        return STR("");
    for (size_t i = entries.count; i-- > 0;) {
        Str path = path_join(arena, dir, entries.items[i].name);
        if (str_starts_with(entries.items[i].name, prefix) &&
            existing(path_join(arena, path, holding)).len)
            return path;
    }
    return STR("");
}

/* lib/python3.11/config-3.11-aarch64-linux-gnu is named for the machine. */
static Str linux_cpu(Arena *arena, Str standard_library)
{
    Str config = find_entry(arena, standard_library, STR("config-"), STR(""));
    for (const Machine *m = machines; m < machines + ARRAY_LEN(machines); m++) {
        if (str_ends_with(config, str_from(m->triplet)))
            return str_from(m->cpu);
    }
    return STR("");
}

/* The headers are the same for every processor, so only the program tells one from the usual. */
static Str windows_cpu(Arena *arena, Str program)
{
    Binary binary;
    Diag damage;
    if (!binary_read(arena, program, &binary, &damage) || binary.format != BINARY_PE)
        return STR("x86_64");
    return str_is(binary.machine, "i686") ? STR("x86_32") : binary.machine;
}

static bool inspect(Arena *arena, Str prefix, Str program, PythonFacts *out, Diag *err)
{
    Str include = path_join(arena, prefix, STR("include")), header, abi_flags = STR("");
    bool is_windows = str_ends_with(program, STR(".exe"));
    if (!is_windows)
        include = find_entry(arena, include, STR("python"), STR("patchlevel.h"));
    if (!include.len ||
        !fs_read(arena, path_join(arena, include, STR("patchlevel.h")), &header, err))
        return diag_set(err, "python-unusable", NO_LOC,
                        "'" STR_FMT "' does not run here, and " STR_FMT
                        "/include has no headers to know it by",
                        STR_ARG(program), STR_ARG(prefix));
    int major = header_number(header, "#define PY_MAJOR_VERSION");
    int minor = header_number(header, "#define PY_MINOR_VERSION");
    Str library = path_join(arena, prefix, STR("Lib")), cpu;
    if (is_windows) {
        cpu = windows_cpu(arena, program);
    } else {
        abi_flags = path_basename(include);
        str_drop_prefix(&abi_flags, str_format(arena, "python%d.%d", major, minor));
        library = str_format(arena, STR_FMT "/lib/python%d.%d%s", STR_ARG(prefix), major, minor,
                             str_is(abi_flags, "t") ? "t" : "");
        cpu = linux_cpu(arena, library);
    }
    if (!major || !cpu.len)
        return diag_set(err, "python-unusable", NO_LOC,
                        "the files of " STR_FMT " do not say which Python it is, for which machine",
                        STR_ARG(prefix));

    *out = assume(arena, major, minor, abi_flags, is_windows ? STR("windows") : STR("linux"), cpu);
    out->micro = header_number(header, "#define PY_MICRO_VERSION");
    out->executable = program;
    out->prefix = prefix;
    out->include_dir = include;
    out->lib_dir = existing(path_join(arena, prefix, STR("lib")));
    if (is_windows)
        set_windows_libraries(arena, out);
    vec_push(arena, &out->site_dirs, path_join(arena, library, STR("site-packages")));
    return true;
}

/* ---- Finding one ---- */

static Str interpreter_in(Arena *arena, Str prefix)
{
    static const char *const places[] = {"bin/python3", "bin/python", "python.exe",
                                         "Scripts/python.exe"};
    for (size_t i = 0; i < ARRAY_LEN(places); i++) {
        Str path = path_join(arena, prefix, str_from(places[i]));
        if (fs_kind(path) == OS_KIND_FILE)
            return path;
    }
    return STR("");
}

bool python_probe(Arena *arena, Str path, PythonFacts *out, Diag *err)
{
    Str program = fs_kind(path) == OS_KIND_DIR ? interpreter_in(arena, path) : existing(path);
    if (!program.len)
        return diag_set(err, "python-not-found", NO_LOC, "there is no Python at " STR_FMT,
                        STR_ARG(path));
    bool is_for_windows = str_ends_with(program, STR(".exe"));
    Str prefix = is_for_windows ? path_dirname(program) : path_dirname(path_dirname(program));
    if (is_for_windows && !str_is(str_from(os_name()), "windows"))
        return inspect(arena, prefix, program, out, err);
    if (ask(arena, program, out, err))
        return true;

    /* One for this machine that does not run is broken, not foreign. */
    Diag unknown;
    return err->exit_code != EXIT_INTERRUPTED && inspect(arena, prefix, program, out, &unknown) &&
           !(str_is(out->cpu, os_cpu_name()) && str_is(out->os, os_name()));
}

bool python_is_version(Str request)
{
    int64_t number;
    for (Str rest = request, part; str_next(&rest, '.', &part);) {
        if (!str_to_int(part, &number))
            return false;
    }
    return request.len > 0;
}

/* pyenv's shim for a version fails unless that version is the selected one. */
static Str behind_shim(Arena *arena, Str found, Str version)
{
    Str root = path_dirname(found);
    if (!str_drop_suffix(&root, STR("/shims")))
        return found;
    Str prefix = find_entry(arena, path_join(arena, root, STR("versions")),
                            str_concat(arena, version, STR(".")), STR("bin/python"));
    return prefix.len ? path_join(arena, prefix, STR("bin/python")) : found;
}

Str python_find(Arena *arena, Str request, Str search_path)
{
    if (path_is_absolute(request))
        return existing(request);
    if (python_is_version(request)) {
        Str major, minor, micro;
        bool has_minor = str_cut(request, '.', &major, &minor);
        if (has_minor && str_cut(minor, '.', &minor, &micro))
            request = str_prefix(request, major.len + 1 + minor.len);
        Str found = fs_which(arena, str_concat(arena, STR("python"), request), search_path);
        return has_minor ? behind_shim(arena, found, request) : found;
    }
    Str found = fs_which(arena, request.len ? request : STR("python3"), search_path);
    return found.len || request.len ? found : fs_which(arena, STR("python"), search_path);
}
