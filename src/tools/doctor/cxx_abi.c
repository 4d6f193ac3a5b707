/* A prebuilt library of one C++ ABI, linked with code of the other.
 *
 * That is sound as long as no string or list passes between them, as with a library that has a C
 * interface. Nothing is compiled, so the sources are searched for the names of the library's
 * functions whose symbols show the ABI. */
#include "base/path.h"
#include "tools/doctor/prebuilt.h"
#include "tools/doctor/sources.h"

/* Following a source's includes reads many files. */
enum { MOST_FOLLOWED = 200, MOST_FOLLOWED_IN_DOUBT = 20 };

typedef struct Function {
    const BinarySymbol *symbol;
    bool is_defined;
    bool shows_abi; /* otherwise it counts only if a header has it return a string */
    StrList parts;
    const struct Function *next; /* of the same own name */
} Function;

typedef struct {
    const Prebuilt *library;
    VEC(const Function *) functions;
    StrMap by_name;
    bool has_c_functions;
    IntMap seen_compiles;
    size_t followed_count;

    /* The first use that is not certain, and whether there has been an error, for targets and
     * tools. */
    struct {
        const Compile *compile;
        const Function *function;
        ActionId link;
    } doubt;
    bool has_error[2];
} Interface;

static void add_functions(Exam *exam, Interface *interface, BinarySymbols symbols, bool is_defined)
{
    for (size_t i = 0; i < symbols.count; i++) {
        const BinarySymbol *symbol = &symbols.items[i];
        interface->has_c_functions |= is_defined && !symbol->is_weak && symbol->name.ptr[0] != '_';
        if (symbol->is_weak || !cxx_is_mangled(symbol->name) || cxx_is_standard(symbol->name))
            continue;
        Function function = {symbol, is_defined, cxx_symbol_abi(symbol->name) != CXX_ABI_EITHER};
        if (!function.shows_abi && interface->library->abi == CXX_ABI_NEW)
            continue;
        function.parts = cxx_name_parts(exam->arena, cxx_demangle(exam->arena, symbol->name));
        if (function.parts.count == 0)
            continue;
        MapValue *first =
            str_map_put(exam->arena, &interface->by_name, vec_last(&function.parts), NULL);
        function.next = first->constant;
        first->constant = arena_copy(exam->arena, &function, sizeof function);
        vec_push(exam->arena, &interface->functions, first->constant);
    }
}

static bool is_declared(const Included *included, const Function *function)
{
    bool shows_abi = function->shows_abi;
    for (size_t i = 0; !shows_abi && i < included->files.count; i++)
        shows_abi =
            str_map_find(&included->files.items[i]->string_makers, vec_last(&function->parts));
    for (size_t i = 0; shows_abi && i < function->parts.count; i++) {
        if (!included_mentions(included, function->parts.items[i]))
            return false;
    }
    return shows_abi;
}

static bool names_header_of(const Source *source, Str scope)
{
    for (size_t i = 0; i < source->includes.count; i++) {
        for (Str rest = source->includes.items[i], name; source_next_name(&rest, &name);) {
            if (str_equal(name, scope))
                return true;
        }
    }
    return false;
}

/* Where the library's headers cannot be read, its outermost scope must do. */
static bool is_called(const Interface *interface, const Included *included,
                      const Function *function)
{
    Str scope = function->parts.items[0];
    return is_declared(included, function) ||
           (function->shows_abi && (included->has_generated || !interface->has_c_functions) &&
            (included_mentions(included, scope) ||
             names_header_of(included->files.items[0], scope)));
}

static void report_mix(Exam *exam, const Interface *interface, ActionId link,
                       const Compile *compile, const Function *function, bool is_certain)
{
    const Prebuilt *library = interface->library;
    Finding *f =
        finding_add(exam->findings, FINDING_CXX11_ABI_MISMATCH, compile_abi_loc(exam, compile),
                    library->shown, STR_FMT " would link %s with code of the other C++ ABI",
                    STR_ARG(exam_owner_label(exam, link)), library->shown.ptr);
    compile_abi_note(exam, f, compile);
    diag_note(&f->diag, NO_LOC, "%s has the %s ABI. It %s%s", library->shown.ptr,
              cxx_abi_word(library->abi), function->is_defined ? "defines" : "needs",
              symbol_line(exam->arena, function->symbol->name).ptr);
    if (!is_certain) {
        f->severity = SEVERITY_WARNING;
        diag_note(&f->diag, NO_LOC, "The link fails if that source comes to use such a function");
    }
    compile_abi_fix(exam, f, compile, library->shown, library->abi);
}

static const Function *find_call(Exam *exam, Interface *interface, const Compile *compile,
                                 const Source *source, Included *included)
{
    for (size_t i = 0; i < source->names.count; i++) {
        const MapValue *first = str_map_find(&interface->by_name, source->names.items[i]);
        for (const Function *f = first ? first->constant : NULL; f; f = f->next) {
            if (included->files.count == 0 && interface->followed_count++ >= MOST_FOLLOWED)
                return NULL;
            if (included->files.count == 0)
                *included = source_included(exam, compile);
            if (is_called(interface, included, f))
                return f;
        }
    }
    return NULL;
}

/* A header may call the function, and what a generated source does is not known yet. */
static const Function *find_possible_call(Exam *exam, Interface *interface, const Compile *compile,
                                          Included *included)
{
    bool is_unknown = exam_is_generated(compile->source) && !interface->has_c_functions;
    if (included->files.count == 0 && interface->seen_compiles.count <= MOST_FOLLOWED_IN_DOUBT)
        *included = source_included(exam, compile);
    for (size_t i = 0; (is_unknown || included->files.count) && i < interface->functions.count;
         i++) {
        const Function *function = interface->functions.items[i];
        if (is_unknown ? function->shows_abi : is_declared(included, function))
            return function;
    }
    return NULL;
}

static void check_compile(Exam *exam, Interface *interface, ActionId link, const Compile *compile)
{
    CxxAbi abi = compile_abi(exam, compile);
    if (abi == CXX_ABI_EITHER || abi == interface->library->abi ||
        interface->has_error[compile->is_for_tool] ||
        !int_map_add(exam->arena, &interface->seen_compiles, compile->action))
        return;
    if (interface->seen_compiles.count == 1) {
        add_functions(exam, interface, interface->library->binary.undefined, false);
        add_functions(exam, interface, interface->library->binary.defined, true);
    }
    Included included = {0};
    const Source *source = source_of(exam, compile->source);
    const Function *call = source ? find_call(exam, interface, compile, source, &included) : NULL;
    if (call) {
        interface->has_error[compile->is_for_tool] = true;
        report_mix(exam, interface, link, compile, call, true);
    } else if (!interface->doubt.function) {
        interface->doubt.function = find_possible_call(exam, interface, compile, &included);
        interface->doubt.compile = compile;
        interface->doubt.link = link;
    }
}

/* Between two prebuilt libraries the symbols tell all. */
static void check_pair(Exam *exam, ActionId link, const Prebuilt *user, const Prebuilt *owner)
{
    const BinarySymbol *needed, *defined;
    if (!cxx_find_twins(user->binary.undefined, owner->binary.defined, &needed, &defined))
        return;
    Finding *f =
        finding_add(exam->findings, FINDING_CXX11_ABI_MISMATCH, exam_owner_loc(exam, link),
                    user->shown, STR_FMT " would link %s and %s, which have different C++ ABIs",
                    STR_ARG(exam_owner_label(exam, link)), user->shown.ptr, owner->shown.ptr);
    diag_note(&f->diag, NO_LOC, "The first needs%s", symbol_line(exam->arena, needed->name).ptr);
    diag_note(&f->diag, NO_LOC, "The second defines%s",
              symbol_line(exam->arena, defined->name).ptr);
    diag_fix(&f->diag, "no flag helps: rebuild " STR_FMT " with",
             STR_ARG(path_basename(user->shown)));
    finding_paste(f, NO_LOC, "-D" CXX_ABI_MACRO "=%d", owner->abi == CXX_ABI_NEW);
}

typedef struct {
    IntMap by_library;
    VEC(Interface *) all;
    StrMap seen_pairs;
} Interfaces;

static Interface *interface_of(Exam *exam, Interfaces *interfaces, const Prebuilt *library)
{
    MapValue *slot = int_map_put(exam->arena, &interfaces->by_library, pointer_key(library), NULL);
    if (!slot->pointer) {
        slot->pointer = arena_copy(exam->arena, &(Interface){library}, sizeof(Interface));
        vec_push(exam->arena, &interfaces->all, slot->pointer);
    }
    return slot->pointer;
}

static void check_link(Arena *scratch, Exam *exam, Interfaces *interfaces, ActionId link)
{
    Prebuilts libraries = prebuilts_of_link(scratch, exam, link);
    Compiles compiles = {0};
    for (size_t i = 0; i < libraries.count; i++) {
        const Prebuilt *library = libraries.items[i];
        if (library->abi == CXX_ABI_EITHER)
            continue;
        compiles = compiles.count ? compiles : exam_linked_compiles(scratch, exam, link);
        for (size_t k = 0; k < compiles.count; k++)
            check_compile(exam, interface_of(exam, interfaces, library), link, compiles.items[k]);
        for (size_t k = 0; k < libraries.count; k++) {
            const Prebuilt *other = libraries.items[k];
            if (other->abi != CXX_ABI_EITHER && other->abi != library->abi &&
                str_map_add(
                    exam->arena, &interfaces->seen_pairs,
                    str_format(exam->arena, "%s\n%s", other->shown.ptr, library->shown.ptr)))
                check_pair(exam, link, other, library);
        }
    }
}

void doctor_cxx_abi(Exam *exam)
{
    Interfaces interfaces = {0};
    Arena scratch = {0};
    for (size_t i = 0; i < exam->actions.count; i++) {
        if (exam_action_is(exam, exam->actions.items[i], "CppLink"))
            check_link(&scratch, exam, &interfaces, exam->actions.items[i]);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    for (size_t i = 0; i < interfaces.all.count; i++) {
        const Interface *it = interfaces.all.items[i];
        if (it->doubt.function && !it->has_error[it->doubt.compile->is_for_tool])
            report_mix(exam, it, it->doubt.link, it->doubt.compile, it->doubt.function, false);
    }
}
