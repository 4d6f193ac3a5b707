/* Whether the wheel's Python can import each extension module: by its suffix, by the name of its
 * init function, and by the Python DLL that it is linked with. */
#include "base/path.h"
#include "tools/audit/artifact.h"

#include <ctype.h>

/* Of CPython 3, of its successor from 3.15 on, of names beyond ASCII, of HPy and of cffi. */
static const char *const init_prefixes[] = {"PyInit_", "PyModExport_", "PyInitU_", "HPyInit_",
                                            "_cffi_pypyinit_"};

static bool has(Str text, const char *part)
{
    return str_find(text, str_from(part)) != STR_NPOS;
}

static Str module_of(const Member *member, Str *suffix)
{
    Str file = path_basename(member->name), stem, rest;
    str_cut(file, '.', &stem, &rest);
    *suffix = str_skip(file, stem.len);
    return str_is(stem, "__init__") ? path_basename(path_dirname(member->name)) : stem;
}

/* The module that an exported symbol initialises, or empty. */
static Str initialised_by(Str symbol)
{
    for (size_t i = 0; i < ARRAY_LEN(init_prefixes); i++) {
        if (str_drop_prefix(&symbol, str_from(init_prefixes[i])))
            return symbol;
    }
    return STR("");
}

/* The init function of that module, or else the first of any. */
static const BinarySymbol *find_init(const Binary *binary, Str module, bool *matches)
{
    const BinarySymbol *first = NULL;
    for (size_t i = 0; i < binary->defined.count; i++) {
        const BinarySymbol *symbol = &binary->defined.items[i];
        Str name = initialised_by(symbol->name), old_name = symbol->name;
        *matches = str_equal(name, module) || str_starts_with(symbol->name, STR("PyInitU_")) ||
                   (str_drop_prefix(&old_name, STR("init")) && str_equal(old_name, module));
        if (*matches)
            return symbol;
        if (name.len > 0 && !first)
            first = symbol;
    }
    *matches = false;
    return first;
}

static bool makes_a_module(const Binary *binary)
{
    return binary_find(binary->undefined, STR("PyModule_Create2")) ||
           binary_find(binary->undefined, STR("PyModuleDef_Init"));
}

bool artifact_is_extension(const Artifact *artifact, const Member *member)
{
    Str suffix, module = module_of(member, &suffix);
    if (member->binary.kind != BINARY_SHARED || member->installed.len == 0)
        return false;
    bool matches;
    const BinarySymbol *init = find_init(&member->binary, module, &matches);
    if (matches && initialised_by(init->name).len > 0)
        return true;
    /* A library that others link may hold their init functions. */
    Str key = library_key(artifact->arena, member->binary.format, path_basename(member->name));
    bool is_library = str_map_find(&artifact->needed, key) || str_ends_with(suffix, STR(".dll")) ||
                      has(suffix, ".so.") ||
                      (str_starts_with(module, STR("lib")) && str_is(suffix, ".so"));
    return !is_library && (init || makes_a_module(&member->binary));
}

static void check_init(Artifact *artifact, const Member *member)
{
    Str suffix, module = module_of(member, &suffix);
    bool matches;
    const BinarySymbol *init = find_init(&member->binary, module, &matches);
    if (matches)
        return;
    Finding *f =
        finding_add(artifact->findings, FINDING_EXTENSION_INIT, artifact->loc, member->name,
                    "Python cannot import '%s': it exports no PyInit_" STR_FMT, member->name.ptr,
                    STR_ARG(module));
    if (!init) {
        diag_note(&f->diag, NO_LOC, "It makes a module, but exports no init function at all");
        diag_fix(&f->diag, "declare that function with PyMODINIT_FUNC, and keep it global in any "
                           "version script or DEF file");
        return;
    }
    diag_note(&f->diag, NO_LOC, "It exports %s", init->name.ptr);
    diag_fix(&f->diag, "give the module in the source the file's name, or name the file");
    finding_paste(f, NO_LOC, STR_FMT STR_FMT, STR_ARG(initialised_by(init->name)), STR_ARG(suffix));
}

/* "311" of cp311, "313t" of cp313t; empty for abi3, none and other implementations. */
static Str cpython_abi(Str abi_tag)
{
    return str_drop_prefix(&abi_tag, STR("cp")) ? abi_tag : STR("");
}

static Str linux_triple(Arena *arena, const WheelPlatform *platform)
{
    Str machine = platform->machine;
    const char *libc = platform->is_musl ? "musl" : "gnu";
    if (str_is(machine, "armv7l"))
        return str_format(arena, "arm-linux-%seabihf", libc);
    if (str_is(machine, "i686"))
        machine = STR("i386");
    else if (str_drop_prefix(&machine, STR("ppc")))
        machine = str_concat(arena, STR("powerpc"), machine);
    return str_format(arena, STR_FMT "-linux-%s", STR_ARG(machine), libc);
}

/* Those that the CPython of an ABI tag imports, the most specific first. */
static StrList suffixes_of(Arena *arena, WheelPlatform platform, Str abi_tag)
{
    StrList suffixes = {0};
    Str abi = cpython_abi(abi_tag);
    if (platform.format == BINARY_PE) {
        str_drop_suffix(&abi, STR("m"));
        if (abi.len > 0)
            vec_push(arena, &suffixes,
                     str_format(arena, ".cp" STR_FMT "-" STR_FMT ".pyd", STR_ARG(abi),
                                STR_ARG(platform.tag)));
        vec_push(arena, &suffixes, STR(".pyd"));
        return suffixes;
    }
    /* Up to 3.10, Python on musl called itself gnu. */
    for (bool goes_on = abi.len > 0; goes_on; platform.is_musl = false) {
        vec_push(arena, &suffixes,
                 str_format(arena, ".cpython-" STR_FMT "-%s.so", STR_ARG(abi),
                            linux_triple(arena, &platform).ptr));
        goes_on = platform.is_musl;
    }
    if (str_starts_with(abi_tag, STR("abi3")) && !str_is(abi_tag, "abi3"))
        vec_push(arena, &suffixes, str_format(arena, "." STR_FMT ".so", STR_ARG(abi_tag)));
    vec_push(arena, &suffixes, STR(".abi3.so"));
    vec_push(arena, &suffixes, STR(".so"));
    return suffixes;
}

/* With the ABI tag `none`, the Python tags say which versions there may be. */
static StrList importable_suffixes(const Artifact *artifact)
{
    StrList all = {0}, tags = artifact->abi_tags;
    bool has_no_abi = str_is(tags.items[0], "none");
    tags = has_no_abi ? artifact->python_tags : tags;
    for (size_t i = 0; i < tags.count; i++) {
        Str tag = tags.items[i];
        if (has_no_abi && tag.len > 3 && str_drop_prefix(&tag, STR("py")))
            tag = str_concat(artifact->arena, STR("cp"), tag);
        StrList some = suffixes_of(artifact->arena, artifact->platforms.items[0], tag);
        for (size_t k = 0; k < some.count; k++) {
            if (!str_list_has(all, some.items[k]))
                vec_push(artifact->arena, &all, some.items[k]);
        }
    }
    return all;
}

static void report_suffix(Artifact *artifact, const Member *member, StrList suffixes)
{
    Str suffix, name = member->name;
    module_of(member, &suffix);
    Finding *f = finding_add(artifact->findings, FINDING_EXTENSION_SUFFIX, artifact->loc, name,
                             "Python will not import '%s', because of its suffix", name.ptr);
    diag_note(&f->diag, NO_LOC, "%s looks only for %s",
              artifact->is_wheel ? "The Python of the wheel's tags" : "Python on that system",
              str_join(artifact->arena, suffixes, STR(", ")).ptr);
    if (has(suffix, "-")) {
        diag_fix(&f->diag, "build it for that Python, or tag the wheel for the one that it is for");
        return;
    }
    diag_fix(&f->diag, "name it");
    finding_paste(f, NO_LOC, STR_FMT STR_FMT, STR_ARG(str_prefix(name, name.len - suffix.len)),
                  STR_ARG(vec_last(&suffixes)));
}

static Str without_suffix(const Member *member, Str *suffix)
{
    module_of(member, suffix);
    return str_prefix(member->name, member->name.len - suffix->len);
}

/* A module may be there several times, for several Pythons. One that fits is enough; and if the
 * tags name no version, so are two that do not. */
static void check_suffixes(Artifact *artifact, Members extensions)
{
    StrList suffixes = importable_suffixes(artifact);
    bool is_for_any_version = str_is(artifact->abi_tags.items[0], "none") &&
                              artifact->python_tags.items[0].len <= strlen("py3");
    enum { ENOUGH = 2 };
    StrMap scores = {0};
    Str suffix;
    for (size_t i = 0; i < extensions.count; i++) {
        Str module = without_suffix(extensions.items[i], &suffix);
        str_map_put(artifact->arena, &scores, module, NULL)->number +=
            str_list_has(suffixes, suffix) ? ENOUGH : is_for_any_version;
    }
    for (size_t i = 0; i < extensions.count; i++) {
        if (str_map_find(&scores, without_suffix(extensions.items[i], &suffix))->number < ENOUGH)
            report_suffix(artifact, extensions.items[i], suffixes);
    }
}

/* A lone file has no tags, but its format says which system it is for. */
static void check_lone_suffix(Artifact *artifact, const Member *member)
{
    Str wanted = member->binary.format == BINARY_PE ? STR(".pyd") : STR(".so");
    if (!str_ends_with(member->name, wanted))
        report_suffix(artifact, member, (StrList){&wanted, 1});
}

static void check_python_dll(Artifact *artifact, const Member *member)
{
    Str suffix, abi = cpython_abi(artifact->abi_tags.items[0]);
    module_of(member, &suffix);
    str_drop_suffix(&abi, STR("m"));
    if (!str_is(suffix, ".pyd") && !has(suffix, str_cstr(artifact->arena, abi)))
        return;
    if (abi.len == 0 && !str_is(artifact->abi_tags.items[0], "abi3"))
        return;
    for (size_t i = 0; i < member->binary.needed.count; i++) {
        Str dll = member->binary.needed.items[i];
        Str version = library_key(artifact->arena, BINARY_PE, dll);
        if (!str_drop_prefix(&version, STR("python")) || !str_drop_suffix(&version, STR(".dll")) ||
            version.len < 2 || !isdigit((unsigned char)version.ptr[1]) || str_equal(version, abi))
            continue;
        Finding *f = finding_add(artifact->findings, FINDING_WRONG_PYTHON, artifact->loc,
                                 member->name, "'%s' is linked with %s", member->name.ptr, dll.ptr);
        diag_note(&f->diag, NO_LOC, "The tag " STR_FMT " calls for python" STR_FMT ".dll",
                  STR_ARG(artifact->abi_tags.items[0]), STR_ARG(abi.len ? abi : STR("3")));
        diag_fix(&f->diag, "build it for that Python, or tag the wheel for the one that it is for");
    }
}

static bool is_for_cpython(const Artifact *artifact)
{
    Str tag = artifact->python_tags.items[0];
    return str_starts_with(tag, STR("cp")) || str_starts_with(tag, STR("py"));
}

void audit_extensions(Artifact *artifact)
{
    Members extensions = {0};
    for (size_t i = 0; i < artifact->binaries.count; i++) {
        Member *member = artifact->binaries.items[i];
        if (member->is_neighbour || !artifact_is_extension(artifact, member))
            continue;
        vec_push(artifact->arena, &extensions, member);
        check_init(artifact, member);
        if (artifact->is_wheel)
            check_python_dll(artifact, member);
        else
            check_lone_suffix(artifact, member);
    }
    if (!artifact->is_wheel || !is_for_cpython(artifact))
        return;
    BinaryFormat format = artifact->platforms.items[0].format;
    if (format == BINARY_ELF || format == BINARY_PE)
        check_suffixes(artifact, extensions);
}
