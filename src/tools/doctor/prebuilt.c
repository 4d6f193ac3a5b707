#include "tools/doctor/prebuilt.h"

#include "base/fs.h"
#include "base/path.h"
#include "os/machine.h"
#include "probe/compiler.h"
#include "probe/run.h"
#include "tools/doctor/fixes.h"

enum { TIMEOUT_S = 60 };

/* Old functions that only return a string look like any other, so what the library itself takes
 * from libstdc++ counts too. */
static CxxAbi abi_of(const Binary *binary)
{
    bool offers[CXX_ABI_NEW + 1] = {0}, uses[CXX_ABI_NEW + 1] = {0};
    const BinarySymbols *lists[] = {&binary->defined, &binary->undefined};
    for (size_t list = 0; list < ARRAY_LEN(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            const BinarySymbol *symbol = &lists[list]->items[i];
            if (!cxx_is_mangled(symbol->name))
                continue;
            if (cxx_is_standard(symbol->name))
                uses[cxx_symbol_abi(symbol->name)] = true;
            else if (!symbol->is_weak)
                offers[cxx_symbol_abi(symbol->name)] = true;
        }
    }
    if (offers[CXX_ABI_OLD] != offers[CXX_ABI_NEW])
        return offers[CXX_ABI_OLD] ? CXX_ABI_OLD : CXX_ABI_NEW;
    return offers[CXX_ABI_EITHER] && uses[CXX_ABI_OLD] && !uses[CXX_ABI_NEW] ? CXX_ABI_OLD
                                                                             : CXX_ABI_EITHER;
}

const Prebuilt *prebuilt_read(Exam *exam, Str disk_path)
{
    const MapValue *known = str_map_find(&exam->prebuilts, disk_path);
    if (known)
        return known->constant;
    Diag ignored;
    Prebuilt *prebuilt = ARENA_NEW(exam->arena, Prebuilt);
    prebuilt->shown = exam_shown(exam, disk_path);
    if (binary_read(exam->arena, disk_path, &prebuilt->binary, &ignored) &&
        prebuilt->binary.format != BINARY_UNKNOWN)
        prebuilt->abi = abi_of(&prebuilt->binary);
    else
        prebuilt = NULL;
    str_map_put(exam->arena, &exam->prebuilts, str_copy(exam->arena, disk_path), NULL)->constant =
        prebuilt;
    return prebuilt;
}

static bool is_library_name(Str path)
{
    Str extension = path_extension(path);
    return str_is(extension, "a") || str_is(extension, "so") || str_is(extension, "lo") ||
           str_is(extension, "o") || str_is(extension, "lib") || str_is(extension, "dll") ||
           str_find(path_basename(path), STR(".so.")) != STR_NPOS;
}

/* What a compiler prints for these arguments, or nothing. */
static Str answer(Exam *exam, Str compiler, const char *arguments)
{
    StrList argv = {0};
    vec_push(exam->arena, &argv, exam_program(exam, compiler));
    for (Str rest = str_from(arguments), word; str_next(&rest, ' ', &word);)
        vec_push(exam->arena, &argv, word);
    ProbeOutput output;
    Diag ignored;
    return argv.items[0].len && probe_run(exam->arena, argv, TIMEOUT_S, &output, &ignored) &&
                   !output.code
               ? output.out
               : STR("");
}

static StrList own_library_dirs(Exam *exam, Str linker)
{
    const MapValue *known = str_map_find(&exam->library_dirs, linker);
    if (known)
        return *(const StrList *)known->constant;
    StrList *dirs = ARENA_NEW(exam->arena, StrList);
    for (Str rest = answer(exam, linker, "-print-search-dirs"), line;
         str_next(&rest, '\n', &line);) {
        if (!str_drop_prefix(&line, STR("libraries: =")))
            continue;
        for (Str dir; str_next(&line, os_path_list_separator(), &dir);)
            vec_push(exam->arena, dirs, path_normalize(exam->arena, str_trim(dir)));
    }
    str_map_put(exam->arena, &exam->library_dirs, str_copy(exam->arena, linker), NULL)->constant =
        dirs;
    return *dirs;
}

static Str find_in(Arena *arena, StrList dirs, Str name)
{
    bool is_whole = str_drop_prefix(&name, STR(":"));
    for (size_t i = 0; i < dirs.count; i++) {
        for (const char *const *end = (const char *const[]){".so", ".a", NULL}; *end; end++) {
            Str file = is_whole ? name : str_format(arena, "lib" STR_FMT "%s", STR_ARG(name), *end);
            Str path = path_join(arena, dirs.items[i], file);
            if (fs_kind(path) == OS_KIND_FILE)
                return path;
        }
    }
    return STR("");
}

static bool is_of_the_runtime(Str name)
{
    static const char *const names[] = {"stdc++", "c++",     "c++abi", "m",    "dl",
                                        "rt",     "pthread", "c",      "util", "atomic"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        if (str_is(name, names[i]))
            return true;
    }
    return str_starts_with(name, STR(":libstdc++"));
}

static void add_prebuilt(Arena *arena, Exam *exam, Str path, Prebuilts *found)
{
    const Prebuilt *prebuilt = path.len ? prebuilt_read(exam, path) : NULL;
    if (prebuilt)
        vec_push(arena, found, prebuilt);
}

static void add_from_flags(Arena *arena, Exam *exam, ActionId link, const StrMap *input_names,
                           Prebuilts *found)
{
    StrList argv = exam_command(arena, exam, link), dirs = {0};
    for (size_t i = 1; i < argv.count; i++) {
        Str dir = argv.items[i];
        if (str_drop_prefix(&dir, STR("-L")) && dir.len && !exam_is_generated(dir))
            vec_push(arena, &dirs, exam_disk_path(exam, dir));
    }
    for (size_t i = 1; i < argv.count; i++) {
        Str name = argv.items[i];
        if (path_is_absolute(name) && is_library_name(name))
            add_prebuilt(arena, exam, name, found);
        if (!str_drop_prefix(&name, STR("-l")) || !name.len || is_of_the_runtime(name))
            continue;
        Str file = name.ptr[0] == ':' ? str_skip(name, 1)
                                      : str_format(arena, "lib" STR_FMT ".so", STR_ARG(name));
        if (str_map_find(input_names, file))
            continue;
        Str path = find_in(arena, dirs, name);
        add_prebuilt(arena, exam,
                     path.len ? path : find_in(arena, own_library_dirs(exam, argv.items[0]), name),
                     found);
    }
}

Prebuilts prebuilts_of_link(Arena *arena, Exam *exam, ActionId link)
{
    Prebuilts found = {0};
    StrMap names = {0};
    U32List inputs = exam_inputs(arena, exam, link);
    for (size_t i = 0; i < inputs.count; i++) {
        Str path = plan_file_path(exam->plan, inputs.items[i]);
        if (!is_library_name(path))
            continue;
        if (!str_ends_with(path, STR(".o")))
            str_map_add(arena, &names, path_basename(path));
        add_prebuilt(arena, exam, exam_origin(exam, inputs.items[i]), &found);
    }
    add_from_flags(arena, exam, link, &names, &found);
    return found;
}

CxxAbi compile_abi(Exam *exam, const Compile *compile)
{
    if (!compile->is_cxx || compile->is_msvc_style || compile->uses_libcxx)
        return CXX_ABI_EITHER;
    if (compile->stated_abi)
        return compile->stated_abi;
    const MapValue *known = str_map_find(&exam->default_abis, compile->compiler);
    if (known)
        return (CxxAbi)known->number;
    int64_t value;
    Str macros = answer(exam, compile->compiler, "-E -dM -xc++ -include cstddef -");
    CxxAbi abi = !macro_number(macros, CXX_ABI_MACRO, &value) ? CXX_ABI_EITHER
                 : value                                      ? CXX_ABI_NEW
                                                              : CXX_ABI_OLD;
    str_map_put(exam->arena, &exam->default_abis, compile->compiler, NULL)->number = abi;
    return abi;
}

/* In a command --cxxopt comes after --copt, and a target's own copts after both. */
static const OptionUse *deciding_use(const Exam *exam, const Compile *compile)
{
    const FlagId flags[] = {compile->is_for_tool ? FLAG_HOST_CXXOPT : FLAG_CXXOPT,
                            compile->is_for_tool ? FLAG_HOST_COPT : FLAG_COPT};
    for (size_t i = 0; i < ARRAY_LEN(flags); i++) {
        const OptionUse *use =
            exam_find_use(exam, (FlagId[]){flags[i], FLAG_COUNT}, STR("-D" CXX_ABI_MACRO "="));
        if (use)
            return str_ends_with(use->value, STR("=0")) == (compile->stated_abi == CXX_ABI_OLD)
                       ? use
                       : NULL;
    }
    return NULL;
}

Loc compile_abi_loc(const Exam *exam, const Compile *compile)
{
    const OptionUse *use = deciding_use(exam, compile);
    return use && use->loc.line ? use->loc : exam_owner_loc(exam, compile->action);
}

void compile_abi_note(Exam *exam, Finding *finding, const Compile *compile)
{
    const OptionUse *use = deciding_use(exam, compile);
    diag_note(&finding->diag, NO_LOC, "%s is compiled%s with the %s ABI, %s", compile->source.ptr,
              compile->is_for_tool ? " for a tool" : "", cxx_abi_word(compile_abi(exam, compile)),
              !compile->stated_abi ? "which is the compiler's default"
              : !use ? str_format(exam->arena, "by the copts, defines or toolchain of " STR_FMT,
                                  STR_ARG(exam_owner_label(exam, compile->action)))
                           .ptr
              : use->loc.line ? "by this flag"
                              : "by a flag of the command line");
}

void compile_abi_fix(Exam *exam, Finding *finding, const Compile *compile, Str library,
                     CxxAbi wanted)
{
    const OptionUse *use = deciding_use(exam, compile);
    Str flag = str_format(exam->arena, "-D" CXX_ABI_MACRO "=%d", wanted == CXX_ABI_NEW);
    const char *lead = str_format(exam->arena, "rebuild " STR_FMT " with the %s ABI, or ",
                                  STR_ARG(path_basename(library)),
                                  cxx_abi_word(wanted == CXX_ABI_NEW ? CXX_ABI_OLD : CXX_ABI_NEW))
                           .ptr;
    if (use) {
        fix_change_use(finding, lead, use, flag);
    } else if (!compile->stated_abi) {
        fix_add_flag(exam, finding, lead, compile->is_for_tool ? "host_cxxopt" : "cxxopt", flag);
    } else if (!finding_paste_edit(
                   finding, lead, exam_owner_loc(exam, compile->action),
                   str_format(exam->arena, CXX_ABI_MACRO "=%d", wanted != CXX_ABI_NEW),
                   str_skip(flag, 2))) {
        diag_fix(&finding->diag, "%schange the macro there to", lead);
        finding_paste(finding, NO_LOC, "%s", flag.ptr);
    }
}

Str symbol_line(Arena *arena, Str symbol)
{
    return str_concat(arena, STR("\n      "), cxx_brief_name(arena, cxx_demangle(arena, symbol)));
}
